"""How long the kubelet gives a slow daemon."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from plugins.module_utils._ceph.osd import deployments
from plugins.module_utils._kube.diagnosis import pod_troubles
from tests.unit.ceph.world import (
    edited,
    running,
    seat,
    with_objects,
)


def seconds_to_a_kill(cluster):
    probes = [body["spec"]["template"]["spec"]["containers"][0]["livenessProbe"] for body in cluster.all_daemons]
    return [probe["periodSeconds"] * probe.get("failureThreshold", 3) for probe in probes]


def test_a_slow_daemon_is_given_many_minutes():
    assert min(seconds_to_a_kill(running())) >= 900


@pytest.mark.parametrize(
    ("given", "expected"),
    [({"initialDelaySeconds": 5}, 1200), ({"periodSeconds": 5}, 1200), ({"failureThreshold": 4}, 40)],
)
def test_only_a_users_own_threshold_shortens_that(given, expected):
    cluster = replace(edited(running(), healthCheck={"livenessProbe": {"osd": {"probe": given}}}), existing={})
    assert seconds_to_a_kill(with_objects(cluster, [deployments.deployment(cluster, seat(0))])) == [expected]


@pytest.mark.parametrize(("reason", "count"), [("Unknown", 0), ("Error", 1)])
def test_power_cuts_are_not_called_crashes(reason, count):
    container = {"name": "mon", "restartCount": 2, "state": {"terminated": {"exitCode": 255, "reason": reason}}}
    pod = {"kind": "Pod", "metadata": {"name": "p"}, "status": {"containerStatuses": [container]}}
    assert len(list(pod_troubles(SimpleNamespace(client=None), pod))) == count
