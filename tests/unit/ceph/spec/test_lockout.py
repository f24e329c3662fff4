"""Options that would shut everyone out, by whichever way they come."""

import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from plugins.module_utils._ceph.cluster_wide.config import ConfigState, ConfigStep
from plugins.module_utils._ceph.programs import admin as program
from plugins.module_utils._ceph.spec.cluster import CephClusterSpec
from plugins.module_utils._core.errors import DaytwoError, Refusal
from plugins.module_utils._core.objects import dotted, merged
from plugins.module_utils._core.resources import as_stored
from plugins.module_utils._core.validation import validate
from tests.unit.ceph.world import REF, SPEC, decide, edited, monitors, remembering, reporting, running
from tests.unit.support.applying_cluster import ApplyingCluster
from tests.unit.support.small_cluster import SmallCluster, manifest


def refused(**spec):
    return [dotted(each.path) for each in validate(CephClusterSpec, merged(SPEC, spec))[1] if each.fatal]


@pytest.mark.parametrize(
    ("section", "name", "value"),
    [
        ("global", "auth_client_required", "none"),
        ("mon", "auth service required", "none"),
        ("mon.a", "auth-cluster-required", ""),
        ("global", "auth_supported", "none"),
        ("global", "ms_type", "async+rdma"),
        ("client", "ms_public_type", "simple"),
        ("global", "ms_mon_service_mode", "tls"),
        ("global", "ms_bind_msgr2", "False"),
        ("osd", "admin_socket", "/tmp/osd.asok"),
    ],
)
def test_a_locking_option_is_refused_by_name(section, name, value):
    assert refused(cephConfig={section: {name: value}}) == [f"cephConfig.{section}.{name}"]


def test_harmless_values_of_those_options_pass():
    options = {
        "auth_client_required": "cephx, none",
        "auth_cluster_required": "cephx",
        "ms_cluster_type": "async+rdma",
        "ms_client_mode": "secure crc",
        "ms_service_mode": "secure",
        "ms_bind_msgr2": "True",
        "ms_bind_msgr1": "false",
    }
    assert refused(cephConfig={"global": options, "client": {"admin_socket": "/tmp/$name.asok"}}) == []


def test_two_ends_must_share_a_mode():
    crc = {"client": {"ms_mon_client_mode": "crc"}}
    assert refused(cephConfig=crc) == []
    assert refused(cephConfig={**crc, "mon": {"ms_mon_service_mode": "secure"}})
    assert refused(cephConfig=crc, network={"connections": {"encryption": {"enabled": True}}})


def test_such_an_option_cannot_come_from_a_secret():
    given = {"global": {"ms_type": {"name": "s", "key": "k"}}}
    assert refused(cephConfigFromSecret=given) == ["cephConfigFromSecret.global.ms_type"]


LOCKING_FILE = '[global]\n; auth_supported = none\nauth service \\\nrequired = "none" # faster\n'


def test_an_override_among_the_manifests_is_refused_when_they_are_read():
    cluster = manifest("ceph.rook.io/v1", "CephCluster", "c", spec=SPEC)
    override = manifest("v1", "ConfigMap", "rook-config-override", data={"config": LOCKING_FILE})
    result = SmallCluster().run(ConfigStep(), [cluster, override])
    assert "sets auth_service_required in [global]" in result["msg"]


def test_an_override_that_was_edited_in_the_cluster_restarts_nothing():
    for healing in (False, True):
        with pytest.raises(Refusal, match=r"auth_service_required in \[global\] is unsafe"):
            monitors(replace(running(), override=LOCKING_FILE, healing=healing))
    assert monitors(replace(remembering(running(), override=LOCKING_FILE), override=LOCKING_FILE)).actions


def test_a_heal_does_not_set_one_that_an_earlier_release_accepted():
    given = merged(SPEC, {"cephConfig": {"global": {"auth_client_required": "none"}}})
    cluster = replace(remembering(running(), spec=given), spec=as_stored(REF, given, CephClusterSpec).spec)
    plan = decide(ConfigStep(), ConfigState, replace(cluster, given_spec=given, healing=True))
    assert "auth_client_required" not in str(plan.actions[0])
    assert "global/auth_client_required is not set" in plan.warnings[0]


class Monitors:
    """Ceph's options behind an open connection. No new client gets in while `fatal` is set."""

    def __init__(self, **options):
        self.options, self.is_down = options, False

    def mon_command(self, text, _input):
        command = json.loads(text)
        if command.get("name") == "misspelt" and command["prefix"] == "config set":
            return -22, b"", "unrecognized config option"
        if command["prefix"] == "config set":
            self.options[command["name"]] = command["value"]
        if command["prefix"] == "config rm":
            self.options.pop(command["name"], None)
        return 0, b"[]", ""

    def run_tool(self, *_arguments):
        return {"code": -13 if "fatal" in self.options or self.is_down else 0}


def set_options(ceph, monkeypatch, options):
    """Returns the error, and what the record holds afterwards."""
    cluster = edited(running(), cephConfig={"global": options})
    cluster = reporting(cluster, config={f"global {name}": value for name, value in ceph.options.items()})
    (action,) = decide(ConfigStep(), ConfigState, cluster).actions

    def in_the_pod(_client, _pod, _container, _command, stdin, _seconds):
        return json.dumps(program.run(ceph, json.loads(stdin.splitlines()[1])))

    monkeypatch.setattr("plugins.module_utils._ceph.model.admin.run_in_pod", in_the_pod)
    monkeypatch.setattr(program, "run_tool", ceph.run_tool)
    api = ApplyingCluster(manifest("v1", "Secret", "daytwo-cephcluster-c"))
    with pytest.raises(DaytwoError) as error:
        replace(action, admin=replace(action.admin, pods=[{}])).perform(SimpleNamespace(client=api))
    return str(error.value), remembering(cluster, **api.record("daytwo-cephcluster-c"))


@pytest.mark.parametrize(("last", "expected"), [("size", "no new client could connect"), ("misspelt", "unrecognized")])
def test_a_change_after_which_no_client_connects_is_undone(monkeypatch, last, expected):
    ceph = Monitors(size="3")
    message, cluster = set_options(ceph, monkeypatch, {"fatal": "1", last: "2"})
    assert expected in message
    assert (ceph.options, cluster.record.values["config"]) == ({"size": "3"}, {})
    assert decide(ConfigStep(), ConfigState, cluster).actions
    healed = decide(ConfigStep(), ConfigState, replace(cluster, healing=True))
    assert (healed.actions, "are not tried again" in healed.warnings[0]) == ([], True)


def test_a_cluster_that_is_only_slow_does_not_get_its_options_blamed(monkeypatch):
    ceph = Monitors()
    ceph.is_down = True
    message, cluster = set_options(ceph, monkeypatch, {"size": "2"})
    assert "with or without the change" in message
    assert not cluster.record.rejected_config


@pytest.mark.parametrize(("given", "expected"), [({}, "true"), ({"prometheusEndpointSSLVerify": False}, "false")])
def test_the_dashboard_checks_prometheuss_certificate_unless_told_not_to(given, expected):
    cluster = edited(running(), dashboard={"enabled": True, "prometheusEndpoint": "https://prometheus", **given})
    (action,) = decide(ConfigStep(), ConfigState, cluster).actions
    assert action.values["mgr mgr/dashboard/PROMETHEUS_API_SSL_VERIFY"] == expected
