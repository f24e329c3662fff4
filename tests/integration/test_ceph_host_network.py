"""One cluster, from the manifest in Rook's architecture chapter. The tests run in order."""

import re

import pytest
import yaml

from tests.integration import ceph_support as support
from tests.integration.ceph_support import NAMESPACE, ceph
from tests.integration.plan_check import play
from tests.integration.support import eventually, fetch, four_runs, get, names, ok, peer_data, refusal, secret
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long
OPTION_SECRET = "keystone-sesame-42"


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    text = re.search(r"^apiVersion: ceph.rook.io/v1\n.*?\n\n", peer_data("spec/001_*").read_text(), re.M | re.S)[0]
    path = tmp_path_factory.mktemp("printed") / "cluster.yaml"
    path.write_text(text)
    return path


@pytest.fixture(scope="module")
def stored(printed):
    """The cluster exists, and holds this content."""
    check, _real = four_runs(printed, conditional=True)
    assert check.writes == []
    return support.write_object()


@pytest.fixture
def manifest(printed, stored):
    return yaml.safe_load(printed.read_text())


def test_the_printed_manifest_becomes_a_healthy_cluster(stored, printed):
    support.assert_healthy(monitors=3, osds=3)
    assert support.read_object() == stored
    assert support.dashboard_login() == 201
    assert support.dashboard_login("not-the-password") == 400
    assert "ceph_osd_up" in eventually(lambda: fetch(f"http://{support.service_address('rook-ceph-mgr')}/metrics"))
    status = ok(play("status", manifests=printed))
    assert "3/3 mons, mgr a, 3/3 OSDs up, Ceph 18.2" in status.output
    assert status.writes == []


def test_names_are_rooks_and_only_osds_are_privileged(stored):
    daemons = ["mgr-a", "mon-a", "mon-b", "mon-c", "osd-0", "osd-1", "osd-2", "tools"]
    assert names(NAMESPACE, "deployments,jobs,leases") == [f"rook-ceph-{each}" for each in daemons]
    endpoints = get(NAMESPACE, "configmap/rook-ceph-mon-endpoints")["data"]
    assert endpoints["data"] == "a=10.213.0.11:6789,b=10.213.0.12:6789,c=10.213.0.13:6789"
    assert secret(NAMESPACE, "rook-ceph-mon").keys() == {"fsid", "mon-secret", "ceph-username", "ceph-secret"}
    assert len(support.pods("app=rook-ceph-osd,ceph-osd-id=1,rook_cluster=rook-ceph,ceph_daemon_id=1")) == 1
    privileged = {
        pod["metadata"]["labels"]["app"]
        for pod in support.pods("app")
        for container in pod["spec"]["containers"] + pod["spec"].get("initContainers", [])
        if container["securityContext"].get("privileged")
    }
    assert privileged == {"rook-ceph-osd"}


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (
            {"dataDirHostPath": "/var/lib/other"},
            "dataDirHostPath cannot change: the monitors' data is under /var/lib/rook",
        ),
        ({"mon": {"count": 5}}, "mon.count is 5, but 4 nodes can take one"),
    ],
)
def test_impossible_edits_are_refused(manifest, edit, expected):
    manifest["spec"] |= edit
    assert expected in refusal(play("apply", manifests=[manifest]))


def test_options_converge_are_hidden_and_are_reset(manifest, printed):
    ceph("config", "set", "global", "mon_osd_down_out_interval", "900")
    before = support.daemon_uids()
    manifest["spec"] |= {
        "cephConfig": {"osd": {"osd memory target": "1G"}, "osd/class:hdd": {"osd_recovery_sleep": "0.5"}},
        "cephConfigFromSecret": {"client.rgw": {"rgw_keystone_admin_user": {"name": "keystone", "key": "user"}}},
        "healthCheck": {"muteHealthWarning": {"OSDMAP_FLAGS": {"policy": "mute"}}},
        "mgr": {"modules": [{"name": "iostat", "enabled": False}]},
    }
    manifest["spec"]["storage"]["nearFullRatio"] = 0.8
    keystone = {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": "keystone", "namespace": NAMESPACE},
        "stringData": {"user": OPTION_SECRET},
    }
    check, real = four_runs([manifest, keystone])
    assert ceph("config", "get", "osd", "osd_memory_target") in (2**30, str(2**30))
    assert OPTION_SECRET in support.toolbox("ceph", "config", "dump")
    assert "iostat" not in ceph("mgr", "dump")["modules"]
    assert round(ceph("osd", "dump")["nearfull_ratio"], 2) == 0.8

    reset = ok(play("apply", "-vvvv", "--diff", manifests=printed))
    options = {each["name"] for each in ceph("config", "dump")}
    assert "mon_osd_down_out_interval" in options
    assert not options & {"osd_memory_target", "osd_recovery_sleep", "rgw_keystone_admin_user"}
    assert support.daemon_uids() == before
    hidden = [
        OPTION_SECRET,
        secret(NAMESPACE, "rook-ceph-mon")["ceph-secret"],
        *secret(NAMESPACE, "rook-ceph-dashboard-password").values(),
    ]
    assert not [value for value in hidden if value in check.output + real.output + reset.output]


def test_an_unknown_option_is_named_and_does_no_lasting_harm(manifest, printed):
    manifest["spec"]["cephConfig"] = {"global": {"osd_pool_defualt_size": "2"}}
    assert "osd_pool_defualt_size" in refusal(play("apply", manifests=[manifest]), writes_nothing=False)
    ok(play("apply", manifests=printed))


def test_deleted_objects_come_back(stored, printed):
    kubectl(
        "-n",
        NAMESPACE,
        "delete",
        "deploy/rook-ceph-osd-1",
        "service/rook-ceph-mgr",
        "configmap/rook-ceph-mon-endpoints",
        "--cascade=foreground",
    )
    four_runs(printed)
    support.assert_healthy(monitors=3, osds=3)


def test_alerts_use_metrics_that_ceph_serves(manifest):
    def definition(kind):
        schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
        names_of_kind = {"kind": kind, "plural": f"{kind.lower()}s"}
        versions = [{"name": "v1", "served": True, "storage": True, "schema": schema}]
        spec = {"group": "monitoring.coreos.com", "scope": "Namespaced", "names": names_of_kind, "versions": versions}
        metadata = {"name": f"{kind.lower()}s.monitoring.coreos.com"}
        return {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": metadata,
            "spec": spec,
        }

    manifest["spec"]["monitoring"] = {"enabled": True}
    ok(play("apply", manifests=[definition("ServiceMonitor"), definition("PrometheusRule"), manifest]))
    scrape = get(NAMESPACE, "servicemonitor/rook-ceph-mgr")["spec"]
    assert (
        scrape["selector"]["matchLabels"].items()
        <= get(NAMESPACE, "service/rook-ceph-mgr")["metadata"]["labels"].items()
    )
    used = set(re.findall(r"ceph_\w+", str(get(NAMESPACE, "prometheusrule/rook-ceph-alerts")["spec"])))
    address = f"http://{support.service_address('rook-ceph-mgr')}/metrics"
    assert len(used) > 5
    eventually(lambda: used <= set(re.findall(r"^ceph_\w+", fetch(address), re.M)))


def test_a_daemons_crash_reaches_ceph(stored):
    osd = ("-n", NAMESPACE, "exec", "deploy/rook-ceph-osd-2", "-c", "osd", "--")
    eventually(lambda: "keyring" in kubectl(*osd, "ls", "/etc/ceph-crash"), 120)
    kubectl(*osd, "sh", "-c", "kill -SEGV 1")
    assert [each["entity_name"] for each in eventually(lambda: ceph("crash", "ls"), 90)] == ["osd.2"]
    ceph("crash", "archive-all")
    kubectl("-n", NAMESPACE, "rollout", "status", "deploy/rook-ceph-osd-2")


def test_lost_keys_are_never_made_again(stored, printed):
    backup = kubectl("-n", NAMESPACE, "get", "secret/rook-ceph-mon", "-o", "json")
    support.delete_for_good("secret/rook-ceph-mon")
    assert "Restore the Secret from a backup" in refusal(play("apply", manifests=printed))
    kubectl("create", "-f", "-", stdin=backup)


def test_under_rook_status_works_and_changes_are_refused(stored, printed):
    kubectl("-n", NAMESPACE, "label", "secret/rook-ceph-mon", "daytwo.io/kind-")
    try:
        assert "3/3 OSDs up" in (status := ok(play("status", manifests=printed)).output)
        assert "managed by Rook" in status
        for playbook in ("apply", "delete"):
            assert "is managed by Rook" in refusal(play(playbook, manifests=printed))
    finally:
        kubectl("-n", NAMESPACE, "label", "secret/rook-ceph-mon", "daytwo.io/kind=CephCluster")


def test_old_monitor_data_stops_a_new_cluster(manifest):
    manifest["metadata"]["namespace"], manifest["spec"]["network"] = "second", {}
    message = refusal(play("apply", manifests=[manifest]), writes_nothing=False)
    assert "there is monitor data in node-1:/var/lib/rook/mon-a, node-2:/var/lib/rook/mon-b" in message
    assert get("second", "secret/rook-ceph-mon") is None
    assert names("second", "jobs,deployments") == []


def test_delete_takes_a_confirmation_and_apply_brings_the_data_back(stored, printed):
    assert "it serves the pools data" in refusal(play("delete", manifests=printed))
    four_runs(printed, "delete", confirm_delete="CephCluster/rook-ceph/rook-ceph")
    assert names(NAMESPACE, "pods,deployments") == []
    ok(play("apply", manifests=printed))
    support.assert_healthy(monitors=3, osds=3)
    assert support.read_object() == stored
