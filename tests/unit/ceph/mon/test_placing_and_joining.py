"""Where monitors go, how they join, and which are not failed over."""

from dataclasses import replace

import pytest

from plugins.module_utils._ceph.names import DO_NOT_RECONCILE
from plugins.module_utils._ceph.pods.placement import place_monitors
from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.objects import Ref, merged
from plugins.module_utils._kube.scheduling import Node
from tests.unit.ceph.world import (
    NODES,
    edited,
    healing,
    monitors,
    remembering,
    reporting,
    running,
    targets,
    unborn,
)


def test_a_monitor_with_rooks_label_is_not_failed_over():
    cluster = remembering(reporting(healing(running()), quorum=("a", "b")), out_of_quorum_since={"c": -1000})
    assert targets(monitors(cluster).actions) == ["retire mon.c"]
    body = merged(cluster.daemons("mon")["c"], {"metadata": {"labels": {DO_NOT_RECONCILE: ""}}})
    assert targets(monitors(replace(cluster, existing={**cluster.existing, Ref.of(body): body})).actions) == []


def test_monitors_spread_over_zones_and_avoid_unfit_nodes():
    zones = {"a1": "a", "a2": "a", "a3": "a", "b1": "b", "b2": "b", "c1": "c", "c2": "c"}
    nodes = {name: Node(name, "10.0.0.1", {"topology.kubernetes.io/zone": zone}) for name, zone in zones.items()}
    nodes["b1"] = replace(nodes["b1"], cordoned=True)
    nodes["c1"] = replace(nodes["c1"], taints=({"key": "gpu", "effect": "NoSchedule"},))
    assert [each.node for each in place_monitors(unborn(nodes))] == ["a1", "b2", "c2"]
    tolerant = unborn(nodes, placement={"all": {"tolerations": [{"key": "gpu", "operator": "Exists"}]}})
    assert [each.node for each in place_monitors(tolerant)] == ["a1", "b2", "c1"]


def test_monitors_share_a_node_only_on_the_pod_network():
    crowded = unborn({"n0": NODES["n0"]}, mon={"allowMultiplePerNode": True})
    with pytest.raises(Refusal, match="the host network allows one per node"):
        place_monitors(crowded)
    assert [each.node for each in place_monitors(edited(crowded, network={"provider": ""}))] == ["n0"] * 3


def test_added_monitors_join_one_at_a_time():
    (action,) = monitors(edited(running(), mon={"count": 5})).actions
    assert action.reason == "mon.d on n3"
