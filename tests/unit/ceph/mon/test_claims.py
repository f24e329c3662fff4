"""Monitors that keep their stores on claims."""

from dataclasses import replace

import pytest

from plugins.module_utils._ceph.model import monitor_sources
from plugins.module_utils._ceph.mon import claims, moving, objects
from plugins.module_utils._ceph.mon.claims import Claims
from plugins.module_utils._ceph.pods.placement import place_monitors
from plugins.module_utils._ceph.record.monitor import Monitor
from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._engine.record_keys import as_json
from plugins.module_utils._engine.safety import holds
from tests.unit.ceph.world import (
    NODES,
    after,
    edited,
    healing,
    monitors,
    on_host,
    remembering,
    running,
    targets,
    unborn,
    with_monitors,
)

ON_CLAIMS = {"mon": {"volumeClaimTemplate": {"spec": {"storageClassName": "fast"}}}}
POD_NETWORK = {"network": {"provider": ""}}


def moving_monitor(name, number, **fields):
    place = Monitor(name, f"n{number}", f"n{number}", False, False, f"10.1.0.{number}")
    return replace(place, **{"claim": f"rook-ceph-mon-{name}", "seat": name, **fields})


THREE = [moving_monitor(name, number) for number, name in enumerate("abc")]


def on_claims(places=THREE, in_quorum=None):
    return with_monitors(edited(running(), **ON_CLAIMS, **POD_NETWORK), places, len(places), in_quorum)


def claims_of(cluster):
    made = [action.wanted for action in claims.changes(cluster, Claims(), cluster.monitors)]
    return Claims({body["metadata"]["name"]: body for body in made})


def test_a_monitor_in_a_folder_is_stored_as_it_always_was():
    assert set(as_json(on_host("a", 0))) == {"name", "node", "hostname", "on_host", "msgr2_only", "address", "retiring"}


@pytest.mark.parametrize(("network", "pin"), [({}, {"kubernetes.io/hostname": "n0"}), (POD_NETWORK, None)])
def test_only_its_address_pins_it_to_a_node_and_it_mounts_no_host_folder(network, pin):
    cluster = unborn(**ON_CLAIMS, **network)
    pod = objects.deployment(cluster, place_monitors(cluster)[0])["spec"]["template"]["spec"]
    assert pod.get("nodeSelector") == pin
    assert [volume for volume in pod["volumes"] if "hostPath" in volume] == []
    store = {"name": "ceph-daemon-data", "mountPath": "/var/lib/ceph/mon/ceph-a", "subPath": "data"}
    assert store in pod["containers"][0]["volumeMounts"]


def test_a_claim_is_made_before_its_monitor_with_the_default_size_and_the_finalizer():
    plan = monitors(on_claims())
    assert targets(plan.actions) == [f"create PersistentVolumeClaim ns/rook-ceph-mon-{name}" for name in "abc"]
    claim = plan.actions[0].wanted
    assert (claim["spec"]["resources"], holds.is_held(claim)) == ({"requests": {"storage": "10Gi"}}, True)
    assert monitors(on_claims(), its_claims=claims_of(on_claims())).is_done


def test_blank_claims_are_not_made_in_place_of_every_store():
    with pytest.raises(Refusal, match="with the monitors' stores are gone"):
        monitors(replace(on_claims(), report=None))


@pytest.mark.parametrize("is_expandable", [True, False])
def test_a_claim_grows_with_the_template_or_says_why_not(is_expandable):
    existing = claims_of(on_claims())
    larger = edited(
        on_claims(), mon={"volumeClaimTemplate": {"spec": {"resources": {"requests": {"storage": "20Gi"}}}}}
    )
    plan = monitors(
        larger, its_claims=replace(existing, expandable=frozenset(existing.by_name if is_expandable else ()))
    )
    grown = [action.changes["spec"]["resources"]["requests"]["storage"] for action in plan.actions]
    kept = [warning for warning in plan.warnings if "keeps its size" in warning]
    assert (grown, len(kept)) == ((["20Gi"] * 3, 0) if is_expandable else ([], 3))


def test_adding_the_template_replaces_each_monitor_and_the_plan_says_so():
    planned = targets(monitors(edited(running(), **ON_CLAIMS)).all_actions)
    assert [each for each in planned if each.startswith("retire")] == [f"retire mon.{name}" for name in "abc"]


def test_dropping_it_names_the_claims_that_go():
    cluster = with_monitors(edited(running(), **POD_NETWORK), THREE, 3)
    planned = targets(monitors(cluster, its_claims=claims_of(on_claims())).all_actions)
    assert [each for each in planned if "Claim" in each] == [
        f"delete PersistentVolumeClaim ns/rook-ceph-mon-{name}" for name in "abc"
    ]


def test_a_successor_may_share_a_node_only_with_the_monitor_that_it_replaces():
    cluster = on_claims([THREE[0], replace(THREE[1], retiring=True), THREE[2]])
    (successor,) = place_monitors(cluster)
    (term,) = moving.apart_from_others(cluster, successor).pod_anti_affinity.required
    assert (successor.name, successor.seat, term.label_selector.match_expressions[1].values) == ("d", "b", ("b",))


def test_a_move_is_noted_and_restarts_nothing():
    cluster = on_claims()
    plan = monitors(cluster, its_claims=claims_of(cluster), nodes_by_monitor={"a": "n4"})
    assert (after(cluster, plan.actions).monitors[0].node, targets(plan.all_actions)) == ("n4", [])


def test_a_maintenance_stops_the_monitor_that_was_there_and_not_one_that_lands_there():
    cluster = remembering(on_claims(), maintenance="n0")
    plan = monitors(cluster, its_claims=claims_of(cluster), nodes_by_monitor={"b": "n0"})
    assert targets(plan.all_actions) == ["stop mon-a"]


def test_one_that_was_never_scheduled_gets_its_time_before_a_failover():
    cluster = healing(on_claims([*THREE[:2], moving_monitor("c", 2, node="", hostname="")], in_quorum="ab"))
    cluster = remembering(replace(cluster, now=100), out_of_quorum_since={"c": 90})
    assert "retire mon.c" not in targets(monitors(cluster, its_claims=claims_of(cluster)).all_actions)
    assert "retire mon.c" in targets(monitors(replace(cluster, now=9999), its_claims=claims_of(cluster)).all_actions)


def test_the_deployments_and_the_endpoints_both_show_a_lost_record_where_the_stores_are():
    cluster = on_claims()
    unseen = {monitor.name: replace(monitor, node="", hostname="") for monitor in THREE}
    assert monitor_sources.in_deployments(cluster, NODES) == monitor_sources.in_endpoints(cluster) == unseen


def test_one_whose_node_is_deleted_gets_its_time_to_move():
    cluster = healing(on_claims(in_quorum="ab"), n2=None)
    cluster = remembering(replace(cluster, now=100), out_of_quorum_since={"c": 99})
    assert "retire mon.c" not in targets(monitors(cluster, its_claims=claims_of(cluster)).all_actions)


def test_without_a_quorum_no_blank_claim_takes_the_name_of_a_missing_one():
    only_one = Claims({"rook-ceph-mon-a": claims_of(on_claims()).by_name["rook-ceph-mon-a"]})
    assert targets(monitors(replace(on_claims(), report=None), its_claims=only_one).actions) == []


def test_one_whose_claim_is_deleted_is_replaced_and_not_restarted():
    cluster = replace(on_claims(), deleted_claims=frozenset(["rook-ceph-mon-c"]))
    changed = edited(cluster, resources={"mon": {"requests": {"cpu": "1"}}})
    planned = targets(monitors(changed, its_claims=claims_of(cluster)).all_actions)
    assert (planned[0], "restart mon-c" in planned) == ("retire mon.c", False)


@pytest.mark.parametrize(("phase", "is_remade"), [("Pending", True), ("Bound", False)])
def test_a_corrected_class_holds_for_a_claim_that_has_no_volume(phase, is_remade):
    existing = claims_of(on_claims())
    existing.by_name["rook-ceph-mon-c"]["status"] = {"phase": phase}
    corrected = edited(on_claims(), mon={"volumeClaimTemplate": {"spec": {"storageClassName": "right"}}})
    expected = [f"{verb} PersistentVolumeClaim ns/rook-ceph-mon-c" for verb in ("delete", "create") if is_remade]
    assert targets(monitors(corrected, its_claims=existing).all_actions) == expected
