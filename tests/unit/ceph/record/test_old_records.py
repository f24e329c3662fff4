"""A CephCluster's record is lost, or comes back from a backup."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from plugins.module_utils._ceph.record.cluster import ClusterRecord
from plugins.module_utils._ceph.record.monitor import Monitor
from plugins.module_utils._ceph.record.spare import SpareRecord
from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.objects import Ref
from plugins.module_utils._engine.record_keys import as_json
from plugins.module_utils._playbooks.runs import StartRun
from tests.unit.ceph.world import (
    IMAGES,
    REF,
    SPEC,
    after,
    edited,
    monitors,
    on_host,
    remembering,
    reporting,
    running,
    targets,
    upgraded,
    with_monitors,
)
from tests.unit.support.applying_cluster import ApplyingCluster
from tests.unit.support.small_cluster import manifest

RECORD = "daytwo-cephcluster-c"
ABD = [on_host("a", 0), on_host("b", 1), on_host("d", 3)]


def with_record(cluster, values):
    return replace(cluster, record=ClusterRecord(REF, values))


def mended(cluster):
    """Once the monitors' step has stored what it has found. It must do nothing else first."""
    actions = monitors(cluster).actions
    assert targets(actions) == []
    return after(cluster, actions)


def without(cluster, *kinds):
    return replace(cluster, existing={ref: body for ref, body in cluster.existing.items() if ref.kind not in kinds})


def after_a_failover(places=None, named=4):
    """With the record from before it."""
    return with_record(with_monitors(running(), places or ABD, named), running().record.values)


@pytest.mark.parametrize("healing", [False, True])
@pytest.mark.parametrize("has_report", [False, True])
def test_a_removed_monitor_stays_away_and_its_successor_stays(healing, has_report):
    cluster = replace(after_a_failover(), healing=healing)
    cluster = mended(cluster if has_report else replace(cluster, report=None))
    assert (cluster.monitors, cluster.record.monitors_named) == (ABD, 4)
    assert targets(monitors(cluster).actions) == []


@pytest.mark.parametrize("lost", ["ConfigMap", "Deployment"])
def test_either_the_list_or_the_deployments_tell_where_the_monitors_are(lost):
    assert mended(without(after_a_failover(), lost)).monitors == ABD


def test_a_deleted_cluster_comes_back_with_the_monitors_that_it_had():
    places = [on_host("a", 0), Monitor("d", "n3", "n3", False, True, "10.1.0.4"), on_host("e", 4)]
    deleted = replace(without(after_a_failover(places, 5), "Deployment"), report=None)
    assert mended(deleted).monitors == places


def test_after_a_restore_from_an_older_export_cephs_map_tells():
    entry = {"name": "d", "public_addrs": {"addrvec": [{"addr": "10.0.0.3:3300"}, {"addr": "10.0.0.3:6789"}]}}
    cluster = reporting(running(), monitors=tuple("abd"), quorum=tuple("ab"), monitor_map={"mons": [entry]})
    assert mended(cluster).monitors == [*ABD[:2], on_host("c", 2, retiring=True), ABD[2]]


def test_a_monitor_that_only_the_map_knows_keeps_its_name_and_its_place():
    cluster = reporting(edited(running(), mon={"count": 4}), monitors=tuple("abcd"))
    assert monitors(cluster).actions[0].reason == "mon.e on n3"
    assert "mon.d is in Ceph's map" in monitors(edited(cluster, mon={"count": 3})).warnings[0]


def test_an_older_list_of_monitors_does_not_change_a_current_record():
    cluster = with_monitors(running(), ABD, 4)
    listing = Ref("ConfigMap", "ns", "rook-ceph-mon-endpoints")
    cluster = replace(cluster, existing={**cluster.existing, listing: running().existing[listing]}, report=None)
    assert [str(action) for action in monitors(cluster).actions] == [f"update {listing}"]


def test_a_record_from_before_the_first_quorum_founds_no_new_cluster():
    at_birth = {key: running().record.values[key] for key in ("images", "spec", "pulling")}
    cluster = mended(with_record(replace(with_monitors(running(), ABD, 4), report=None), at_birth))
    assert (cluster.monitors, cluster.record.has_had_quorum) == (ABD, True)
    with pytest.raises(Refusal, match="would found an empty cluster"):
        monitors(with_record(replace(without(running(), "ConfigMap", "Deployment"), report=None), at_birth))


def test_a_finished_restore_of_the_quorum_is_not_begun_again():
    places = [on_host("a", 0), on_host("d", 3), on_host("e", 4)]
    note = {"sole_survivor": {"name": "a", "old_pod": "1"}, "monitors": [as_json(places[0])]}
    cluster = mended(replace(remembering(after_a_failover(places, 5), **note), report=None))
    assert (cluster.monitors, cluster.record.sole_survivor) == (places, None)


def test_a_heal_by_an_older_spec_neither_downgrades_nor_drops_monitors():
    before_the_patch = {"old": {"version": (19, 2, 1), "pinned": "old"}}
    cluster = remembering(edited(upgraded(), cephVersion={"image": "old"}), images=before_the_patch)
    with pytest.raises(Refusal, match=r"older than the cluster: daemons run Ceph 19\.2\.3"):
        monitors(replace(cluster, healing=True))
    five = [on_host(name, number) for number, name in enumerate("abcde")]
    with pytest.raises(Refusal, match="there are 5 monitors, and it asks for 3"):
        monitors(replace(after_a_failover(five, 5), healing=True))


def test_a_record_from_before_a_deletion_does_not_let_a_heal_undo_it():
    with pytest.raises(Refusal, match="it was deleted"):
        monitors(replace(without(running(), "Deployment"), report=None, healing=True))


def test_upgraded_monitors_do_not_go_back_when_their_deployments_are_gone():
    cluster = remembering(running(), versions=["19.2.3-0"])
    others = {ref: body for ref, body in cluster.existing.items() if body not in cluster.daemons("mon").values()}
    with pytest.raises(Refusal, match="cannot go back"):
        monitors(replace(cluster, existing=others, report=None))
    with pytest.raises(Refusal, match="cannot go back"):
        monitors(reporting(running(), monitor_map={"min_mon_release": 19}))


def copied(cluster):
    """Once a step has brought the spare copy up to date."""
    api = ApplyingCluster(manifest("v1", "Secret", RECORD))
    api.store_record(RECORD, cluster.record.values)
    for action in monitors(replace(cluster, spare=cluster.spare or SpareRecord("fsid"))).actions[:1]:
        action.perform(SimpleNamespace(client=api))
    spare = SpareRecord.among({Ref.of(body): body for body in api.objects.values()}, REF, "fsid")
    return replace(with_record(cluster, api.record(RECORD)), spare=spare)


def test_a_lost_record_is_rebuilt_from_its_copy_or_refused():
    cluster = copied(running())
    assert monitors(cluster).is_done
    assert {"format": 1, **mended(with_record(cluster, {})).record.values} == cluster.record.values
    with pytest.raises(Refusal, match="there is no spare copy"):
        monitors(with_record(running(), {}))


@pytest.mark.parametrize(
    "stale",
    [{"maintenance": "n0"}, {"out_of_quorum_since": {"c": -9999}}, {"config": {"global x": ""}}, {"noout": True}],
)
def test_what_an_older_record_still_notes_is_not_acted_on(stale):
    older = remembering(copied(running()), **stale)
    older = replace(older, spare=replace(older.spare, revision=2), healing=True)
    assert not mended(older).record.values.keys() & stale.keys()


def test_a_heal_goes_by_the_spec_that_was_last_accepted():
    older = copied(running())
    newer = copied(edited(older, mon={"count": 5}))
    plan = monitors(replace(with_record(older, older.record.values), spare=newer.spare, healing=True))
    assert ([each.changes["spec"] for each in plan.actions], list(plan.later)) == ([newer.given_spec], [])


def test_a_deleted_cluster_is_not_downgraded_by_an_older_record():
    older = copied(running())
    newer = copied(replace(remembering(upgraded(), revision=1), spare=older.spare))
    deleted = replace(without(older, "Deployment"), spare=newer.spare, report=None)
    assert (deleted.given_spec, deleted.record.images.keys()) == (SPEC, IMAGES.keys())
    with pytest.raises(Refusal, match="cannot go back"):
        monitors(deleted)


def test_a_heal_does_not_call_a_cluster_with_a_lost_record_unapplied():
    keys = manifest("v1", "Secret", "rook-ceph-mon", metadata={"labels": {"daytwo.io/part": "keys"}})
    result = ApplyingCluster(keys).run(StartRun(), "", use_accepted_specs=True, target_namespace="ns")
    assert "its record with the accepted spec is gone" in result["msg"]
