"""Where monitors may go, changes of mind on the way there, and what counts as a lost quorum."""

import socket
from dataclasses import replace

import pytest

from plugins.module_utils._ceph.lifecycle.quorum_restore import QuorumRestoreStep, RestoreState
from plugins.module_utils._ceph.mon import objects as mon_objects
from plugins.module_utils._ceph.mon import pod_reports as mon_pods
from plugins.module_utils._ceph.mon.step import MonitorStep
from plugins.module_utils._ceph.programs import monitor_store
from plugins.module_utils._ceph.record.cluster import ClusterRecord
from plugins.module_utils._ceph.record.monitor import Monitor
from plugins.module_utils._ceph.upgrade.version import VersionState, VersionStep
from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.objects import Ref, merged
from plugins.module_utils._kube.pod_exec import ExecFailed
from tests.unit.ceph.world import (
    IMAGES,
    NODES,
    REF,
    SPEC,
    after,
    decide,
    edited,
    monitors,
    on_host,
    remembering,
    reporting,
    running,
    targets,
    with_monitors,
    with_objects,
)
from tests.unit.support.small_cluster import SmallCluster, manifest

POD_NETWORK = {"network": {"provider": ""}}
SUCCESSOR = Monitor("d", "n0", "n0", False, False, "10.1.0.4")
RUNNING_POD = {
    "metadata": {"uid": "1", "name": "p"},
    "kind": "Pod",
    "status": {"containerStatuses": [{"state": {"running": {"startedAt": "now"}}}]},
}


def on_nodes(count, cluster):
    return replace(cluster, nodes=dict(list(NODES.items())[:count]))


def half_moved(*successors):
    places = [on_host("a", 0, retiring=True), on_host("b", 1), on_host("c", 2), *successors]
    return with_monitors(on_nodes(3, running()), places, len(places))


def test_a_change_of_network_can_be_taken_back_after_the_first_successor_has_joined():
    cluster = half_moved(SUCCESSOR)
    done = []
    for _turn in range(3):
        done += (actions := monitors(cluster).actions)
        cluster = after(cluster, actions)
    assert targets(done) == ["keep mon.a", "retire mon.d", "remove mon.d"]


def test_a_monitor_that_has_no_successor_yet_is_kept_and_not_removed():
    assert targets(monitors(half_moved()).actions) == ["keep mon.a"]
    nowhere = replace(on_nodes(0, edited(half_moved(), **POD_NETWORK)), healing=True)
    assert targets(monitors(nowhere).actions) == ["keep mon.a"]


def cannot_move():
    cluster = edited(running(), **POD_NETWORK)
    return replace(
        on_nodes(3, cluster), nodes={**on_nodes(2, cluster).nodes, "n2": replace(NODES["n2"], cordoned=True)}
    )


def test_a_move_that_cannot_end_is_refused_before_its_spec_is_accepted():
    with pytest.raises(Refusal, match=r"cannot move to the other network: .*n2 is cordoned"):
        decide(VersionStep(), VersionState, remembering(cannot_move(), spec=SPEC))


def test_a_heal_skips_a_move_that_it_cannot_make():
    cluster = cannot_move()
    cluster = replace(cluster, nodes={**cluster.nodes, "n0": replace(NODES["n0"], cordoned=True)}, healing=True)
    plan = monitors(cluster)
    assert (plan.is_done, list(plan.later)) == (True, [])
    assert "the monitors stay on their old network for now" in plan.warnings[0]


def test_a_host_network_monitor_declares_its_ports_on_its_own_address():
    def ports(monitor):
        (container,) = mon_objects.deployment(running(), monitor)["spec"]["template"]["spec"]["containers"]
        return [
            (each["containerPort"], each.get("hostPort"), each.get("hostIP")) for each in container.get("ports", ())
        ]

    assert ports(on_host("a", 0)) == [(3300, 3300, "10.0.0.0"), (6789, 6789, "10.0.0.0")]
    assert ports(replace(SUCCESSOR, msgr2_only=True)) == [(3300, None, None)]


def node(number):
    status = {
        "addresses": [{"type": "InternalIP", "address": f"10.0.0.{number}"}],
        "conditions": [{"type": "Ready", "status": "True"}],
    }
    return manifest("v1", "Node", f"n{number}", "", status=status)


def planned_nodes(api, *namespaces):
    clusters = [manifest("ceph.rook.io/v1", "CephCluster", "c", each, spec=SPEC) for each in namespaces]
    result = api.run(MonitorStep(), clusters, check=True)
    places = [each["reason"] for each in result["plan"] if each["target"] == "the monitors' places"]
    return result.get("msg") or [[entry.rpartition(" ")[2] for entry in each.split(", ")] for each in places]


def test_a_second_cluster_gets_other_nodes_or_is_refused():
    first = list(running().daemons("mon").values())
    assert planned_nodes(SmallCluster(*first, *map(node, range(6))), "second") == [["n3", "n4", "n5"]]
    refusal = planned_nodes(SmallCluster(*first, *map(node, range(5))), "second")
    assert "2 nodes can take one (n0 has a host-network monitor of the cluster in ns;" in refusal


def test_two_new_clusters_of_one_run_keep_apart():
    assert planned_nodes(SmallCluster(*map(node, range(6))), "one", "two") == [["n0", "n1", "n2"], ["n3", "n4", "n5"]]


def test_another_address_of_the_same_node_is_free():
    second_address = {"metadata": {"annotations": {"network.rook.io/mon-ip": "10.9.0.1"}}}
    api = SmallCluster(*running().daemons("mon").values(), merged(node(0), second_address), *map(node, range(1, 5)))
    assert planned_nodes(api, "second") == [["n0", "n3", "n4"]]


def test_neighbours_that_may_not_be_listed_do_not_count_as_none():
    cluster = replace(running(), record=ClusterRecord(REF, {"images": IMAGES, "spec": SPEC}), existing={}, report=None)
    plan = monitors(edited(replace(cluster, neighbours=None)))
    assert "may not be listed" in plan.warnings[0]


def test_a_new_monitor_makes_no_store_where_its_port_is_taken(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as other:
        monkeypatch.setenv("ROOK_CEPH_MON_INITIAL_MEMBERS", "a")
        monkeypatch.setenv("ROOK_CEPH_MON_HOST", f"[v2:127.0.0.1:{other.getsockname()[1]}]")
        with pytest.raises(SystemExit, match="is in use"):
            monitor_store.require_free_port("a")
    monitor_store.require_free_port("a")


def test_a_timer_from_an_earlier_outage_does_not_hasten_a_failover():
    def out_since(moment):
        cluster = remembering(reporting(running(), quorum=("a", "b")), out_of_quorum_since={"c": 0})
        went = {"type": "Available", "status": "False", "lastTransitionTime": f"1970-01-01T{moment}:00Z"}
        body = merged(cluster.daemons("mon")["c"], {"status": {"conditions": [went]}})
        cluster = replace(cluster, existing={**cluster.existing, Ref.of(body): body}, healing=True, now=3600)
        return [str(action) for action in monitors(cluster).actions]

    assert out_since("00:59") == []
    assert out_since("00:30") == ["retire mon.c (out of quorum for 1800 s)"]


def test_monitors_that_are_only_slow_are_not_restarted_together():
    unready = [mon_objects.deployment(running(), each) for each in running().monitors]
    silent = replace(with_objects(edited(running(), labels={"all": {"a": "b"}}), unready, available=0), report=None)
    assert targets(monitors(silent, maybe_in_quorum=frozenset("ab")).actions) == ["update mon-c"]


def test_silence_is_no_evidence_that_the_quorum_is_lost():
    def restore(**evidence):
        given = {"survivor": "a", "confirmed": True, "survivors_pod": RUNNING_POD, **evidence}
        return decide(QuorumRestoreStep(), RestoreState, replace(running(), report=None), **given)

    with pytest.raises(Refusal, match=r"mon\.a does not say that it is out of quorum"):
        restore()
    with pytest.raises(Refusal, match=r"mon\.b passed the last check"):
        restore(is_out_of_quorum=True, others_ready=("b",))
    with pytest.raises(Refusal, match=r"with mon\.b, enough of them are running"):
        restore(is_out_of_quorum=True, others_running=("b",))
    assert str(restore(is_out_of_quorum=True).actions[0]) == "store that mon.a is the only monitor"


def test_a_monitor_that_does_not_answer_has_not_said_that_it_is_out(monkeypatch):
    def time_out(*_arguments):
        raise ExecFailed("timed out")

    monkeypatch.setattr(mon_pods, "run_in_pod", time_out)
    assert not mon_pods.says_it_is_out_of_quorum(None, {"metadata": {"labels": {"mon": "a"}}})
