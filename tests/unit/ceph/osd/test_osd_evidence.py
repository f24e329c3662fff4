"""What it takes to take an OSD out, to purge it, or to format a disk; and how surveys stay true."""

import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from plugins.module_utils._ceph.model.admin import Reply
from plugins.module_utils._ceph.model.destructive import name_if_destructive
from plugins.module_utils._ceph.model.report import Osd
from plugins.module_utils._ceph.osd.disks import half_made_osd_cleanup, observation, program_calls, surveys
from plugins.module_utils._ceph.osd.disks.disk import Disk
from plugins.module_utils._ceph.osd.disks.surveys import Survey
from plugins.module_utils._ceph.osd.inventory import osds_to_run
from plugins.module_utils._ceph.osd.removal.candidates import safe_to_destroy_questions
from plugins.module_utils._ceph.osd.state import OsdState
from plugins.module_utils._ceph.osd.step import OsdStep
from plugins.module_utils._core.errors import NotNow, Refusal
from plugins.module_utils._engine.probes import Phase, Probe
from plugins.module_utils._platform import osd_devices
from tests.unit.ceph.world import (
    NODES,
    decide,
    edited,
    osd_deployment,
    remembering,
    reporting,
    running,
    seat,
    targets,
    weighing,
    with_objects,
    with_osd,
)
from tests.unit.support.small_cluster import SmallCluster, manifest

HOLD = "daytwo.io/disaster-protection"
BLANK = Disk("/dev/sdz", ["/dev/sdz"], 10**10)
UNREADABLE = replace(BLANK, obstacle="cannot be read: Input/output error")


def mapped(cluster, **changes):
    return reporting(cluster, osd_map={**cluster.report.osd_map, **changes})


THREE, FOUR = (mapped(edited(running(hosts), storage={"useAllNodes": True}), flags="") for hosts in (3, 4))


def disk_of(osd_id, name="sdb"):
    label = {"uuid": f"uuid-{osd_id}", "fsid": "fsid", "finished": True}
    return Disk(f"/dev/{name}", [f"/dev/{name}"], 10**10, label=label)


def plan(cluster, **state):
    return decide(OsdStep(), OsdState, cluster, task="now", **state)


def everything(planned):
    return targets([*planned.actions, *planned.later])


def drained(planned):
    return [each.target for each in planned.actions if each.verb == "drain"]


def noted(planned):
    return {key: value for each in planned.actions for key, value in getattr(each, "changes", {}).items()}


def without_nodes(cluster, *gone):
    for osd_id in cluster.report.osds:
        cluster = with_osd(cluster, osd_id, up=seat(osd_id).hostname not in gone)
    return replace(cluster, healing=True, nodes={name: node for name, node in NODES.items() if name not in gone})


def test_one_lost_host_goes_out_and_is_noted_first():
    planned = plan(without_nodes(FOUR, "n3"))
    assert [each.verb for each in planned.actions] == ["store", "drain", "drain"]
    assert noted(planned) == {"taken_out": ["uuid-6", "uuid-7"]}


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ({"flags": "sortbitwise,noout"}, []),
        ({"crush_node_flags": {"n3": ["noout"]}}, []),
        ({"crush_node_flags": {"default": ["noout"]}}, []),
        ({"device_class_flags": {"hdd": ["noout"]}}, []),
        ({"osds": [{"osd": 6, "state": ["exists", "noout"]}]}, ["osd.7"]),
    ],
)
def test_noout_keeps_a_lost_osd_in(flags, expected):
    planned = plan(without_nodes(mapped(FOUR, **flags), "n3"))
    assert drained(planned) == expected
    assert any("osd.6 stays in although its node is gone: noout is set on" in each for each in planned.warnings)


def test_a_node_in_maintenance_keeps_its_osds_in_before_its_flag_is_set():
    assert drained(plan(without_nodes(remembering(FOUR, maintenance="n3"), "n3"))) == []


@pytest.mark.parametrize(
    ("cluster", "expected"),
    [
        (without_nodes(FOUR, "n2", "n3"), "more than one failure domain"),
        (with_osd(without_nodes(FOUR, "n3"), 0, up=False, is_in=False), "more than one failure domain"),
        (without_nodes(THREE, "n2"), "needs 3 failure domains"),
        (reporting(without_nodes(FOUR, "n3"), groups={"bytes_total": 100, "bytes_used": 70}), "cannot hold the data"),
    ],
)
def test_a_heal_takes_out_one_failure_domain_and_only_into_room(cluster, expected):
    planned = plan(cluster)
    assert drained(planned) == []
    assert any(expected in each for each in planned.warnings)


AILING = replace(with_osd(THREE, 0, up=False), healing=True)


def test_a_disk_is_gone_only_if_a_survey_of_now_could_read_every_disk():
    assert drained(plan(AILING, fresh={"n0": Survey((disk_of(1),))})) == ["osd.0"]
    assert drained(plan(AILING, fresh={"n0": Survey((disk_of(1), UNREADABLE))})) == []
    old = Survey((disk_of(1),), occasion=OsdState(**AILING.as_fields()).occasion("n0"), task="earlier")
    assert drained(plan(AILING, stored={"n0": old})) == []


def test_an_osd_that_a_heal_took_out_goes_in_when_it_is_up_again():
    cluster = remembering(with_osd(THREE, 0, is_in=False), taken_out=["uuid-0"])
    taking_in, forgetting = plan(cluster).actions
    assert [each["arguments"]["prefix"] for each in taking_in.commands] == ["osd in"]
    assert forgetting.changes == {"taken_out": None}
    assert not plan(with_osd(cluster, 0, up=False)).actions
    assert targets(plan(mapped(cluster, flags="noin")).actions) == []


def test_any_other_osd_that_is_up_and_out_is_named():
    planned = plan(with_osd(THREE, 0, is_in=False))
    assert not planned.actions
    assert any("up but out" in each and "ceph osd in 0" in each for each in planned.warnings)


@pytest.mark.parametrize("stopped", [False, True])
@pytest.mark.parametrize("state", [{}, {"up": False, "is_in": False}])
@pytest.mark.parametrize("use_all_nodes", [False, True])
def test_an_old_note_of_a_removal_drains_and_stops_nothing(stopped, state, use_all_nodes):
    cluster = with_osd(edited(THREE, storage={"useAllNodes": use_all_nodes}), 0, **state)
    cluster = remembering(cluster, removing={"uuid-0": {"stopped": stopped, "weight": 1.0}})
    planned = plan(cluster, safe_to_destroy={"uuid-0": Reply(0, "", "")})
    assert everything(planned) == []
    assert noted(planned) == {"removing": None}


def test_the_plan_of_a_removal_names_the_deployment_that_goes():
    planned = plan(with_osd(THREE, 0, up=False), confirmed=frozenset([0]))
    assert everything(planned) == ["drain osd.0", "delete osd-0", "purge osd.0"]


def stopped_for_removal():
    cluster = with_osd(weighing(THREE, 0, 0), 0, up=False, is_in=False)
    cluster = remembering(cluster, removing={"uuid-0": {"stopped": True, "weight": 1.0}})
    return replace(cluster, existing={ref: b for ref, b in cluster.existing.items() if ref.name != "rook-ceph-osd-0"})


def test_a_purge_needs_cephs_fresh_word_even_when_the_osd_is_named():
    def planned(reply):
        return plan(stopped_for_removal(), confirmed=frozenset([0]), safe_to_destroy={"uuid-0": reply})

    assert not planned(Reply(-110, "", "timed out")).actions
    (purge,) = planned(Reply(0, "", "", read_at=-1000.0)).actions
    with pytest.raises(NotNow, match=r"a fresh look at osd\.0"):
        purge.perform(None)


def test_a_claim_is_held_while_it_carries_an_osd_and_released_with_the_purge():
    claim = manifest("v1", "PersistentVolumeClaim", "set-data-0")
    on_claim = with_objects(THREE, [osd_deployment(THREE, replace(seat(0), claim="set-data-0"))])
    assert everything(plan(on_claim, claims={"set-data-0": claim})) == ["protect PersistentVolumeClaim ns/set-data-0"]
    claim["metadata"]["finalizers"] = [HOLD]
    state = {"claims": {"set-data-0": claim}, "stored": {"claim set-data-0": Survey((disk_of(0),))}}
    planned = plan(stopped_for_removal(), safe_to_destroy={"uuid-0": Reply(0, "", "")}, **state)
    assert everything(planned) == ["release PersistentVolumeClaim ns/set-data-0", "purge osd.0"]


WITH_NEW_ID = reporting(THREE, osds={**THREE.report.osds, 9: Osd(9, "uuid-9", False, False, never_started=True)})


def stored_by(planned):
    bodies = [each.wanted for each in planned.actions if each.target.startswith("the state of")]
    return [Survey.of(json.loads(body["data"]["survey"])) for body in bodies]


def test_an_old_note_of_a_preparation_purges_nothing():
    planned = plan(remembering(WITH_NEW_ID, preparing=True))
    assert (everything(planned), noted(planned)) == ([], {"preparing": None})


@pytest.mark.parametrize(("disk", "expected"), [(BLANK, ["purge osd.9"]), (UNREADABLE, [])])
def test_an_id_with_no_disk_is_purged_after_a_preparation_that_was_cut_short(disk, expected):
    job = program_calls.survey_job(WITH_NEW_ID, "n0", [])
    looked = Probe(job, Phase.SUCCEEDED, json.dumps({"disks": [vars(disk)]}))
    (found,) = stored_by(plan(WITH_NEW_ID, stored={"n0": Survey(preparing=True)}, jobs={"n0": looked}))
    assert everything(plan(WITH_NEW_ID, stored={"n0": found})) == expected


def test_a_job_that_formats_starts_only_within_a_destroying_action():
    cluster = edited(THREE, storage={"useAllNodes": False, "nodes": [{"name": "n3", "useAllDevices": True}]})
    formatting = plan(cluster, fresh={"n3": Survey((BLANK,))}).actions[-1]
    context = SimpleNamespace(client=SmallCluster())
    with pytest.raises(Refusal, match="came with no evidence"):
        formatting.means.perform(context)
    formatting.perform(context)
    (job,) = context.client.objects.values()
    assert "DAYTWO_MAY_WRITE" in json.dumps(job)
    assert "DAYTWO_MAY_WRITE" not in json.dumps(formatting.means.wanted)


BOOTED = replace(THREE, nodes={name: replace(node, boot_id="second") for name, node in NODES.items()})


@pytest.mark.parametrize("stored", [{}, {"n0": Survey((disk_of(0, "sdb"),))}])
def test_a_survey_that_differs_is_stored_once(stored):
    fresh = {"n0": Survey((disk_of(0, "sdc"),))}
    (found,) = stored_by(plan(BOOTED, stored=stored, fresh=fresh))
    assert (found.node, found.boot, found.disks[0].path) == ("n0", "second", "/dev/sdc")
    assert plan(BOOTED, stored={"n0": found}, fresh=fresh).is_done


def test_a_node_is_surveyed_as_soon_as_its_osds_pod_is_ready_again(monkeypatch):
    def survey_through(_client, pods, _listed):
        return dict.fromkeys(pods, json.dumps({"disks": [vars(disk_of(0, "sdc"))]}))

    def look(ready):
        pod = {
            "metadata": {"labels": {"ceph_daemon_type": "osd"}},
            "spec": {"nodeName": "n0"},
            "status": {"conditions": [{"type": "Ready", "status": ready}]},
        }
        live = SimpleNamespace(owned=lambda *_what: {"pod": pod}, client=None)
        return list(observation.fresh_surveys(OsdState(**BOOTED.as_fields(), task="now"), live, context))

    monkeypatch.setattr(surveys, "survey_through", survey_through)
    context = SimpleNamespace(scratch={})
    assert [look("False"), look("True")] == [[], ["n0"]]


def test_a_disk_that_vanishes_stays_noted_while_ceph_has_its_osd():
    stored = {"n0": Survey((disk_of(0), disk_of(99, "sdc")))}
    (found,) = stored_by(plan(BOOTED, stored=stored, fresh={"n0": Survey((BLANK,))}))
    assert found.osd_uuids("fsid") == {"uuid-0"}


def devices(*bodies):
    node = {"kind": "Node", "metadata": {"name": "n0"}, "status": {"nodeInfo": {"bootID": "second"}}}
    everything = [node, *bodies]
    return osd_devices.observe(SimpleNamespace(items=lambda api, *_: [b for b in everything if b["kind"] == api.kind]))


def test_lvm_knows_an_osds_device_only_from_a_survey_of_this_boot():
    deployment = THREE.daemons("osd")["0"]

    def may_wipe_another_disk(*bodies):
        found = devices(*bodies)
        return all(each.has_every_name for each in found)

    def survey(boot, osd_id=0):
        body = surveys.config_map(THREE, "n0", Survey((disk_of(osd_id),), "n0"))
        body["data"]["survey"] = json.dumps({**json.loads(body["data"]["survey"]), "boot": boot})
        return body

    assert may_wipe_another_disk(deployment, survey("second"))
    assert not may_wipe_another_disk(deployment)
    assert not may_wipe_another_disk(deployment, survey("first"))
    assert not may_wipe_another_disk(deployment, survey("second", osd_id=1))
    assert not may_wipe_another_disk(survey("first"))


def with_a_changed_survey(cluster, **state):
    stored = {f"n{i}": Survey((disk_of(2 * i), disk_of(2 * i + 1, "sdc")), f"n{i}") for i in range(4)}
    cluster = with_objects(cluster, [surveys.config_map(cluster, place, each) for place, each in stored.items()])
    return plan(cluster, stored=stored, fresh={**stored, "n3": Survey((disk_of(6),), "n3")}, **state)


@pytest.mark.parametrize("is_in", [False, True])
def test_the_plan_names_a_purge_whatever_is_stored_first(is_in):
    cluster = replace(
        with_osd(edited(FOUR, removeOSDsIfOutAndSafeToRemove=True), 7, up=False, is_in=is_in), healing=True
    )
    planned = with_a_changed_survey(cluster, safe_to_destroy={} if is_in else {"uuid-7": Reply(0, "", "")})
    assert {"delete osd-7", "purge osd.7"} <= set(everything(planned))
    assert bool(planned.unverified) == is_in


def test_a_plan_is_refused_where_its_run_would_be():
    with pytest.raises(Refusal, match="has not failed"):
        with_a_changed_survey(FOUR, confirmed=frozenset([1]))


def test_a_heal_goes_on_past_restarts_that_a_pool_forbids():
    single = {**THREE.report.pools["p"], "size": 1, "min_size": 1}
    cluster = edited(mapped(THREE, pools=[single]), annotations={"osd": {"a": "b"}}, storage={"useAllNodes": False})
    healed = plan(replace(cluster, healing=True))
    assert (healed.is_done, "the pool p has size 1" in healed.warnings[-1]) == (True, True)
    with pytest.raises(Refusal, match="the pool p has size 1"):
        plan(cluster)


@pytest.mark.parametrize("phase", [None, Phase.RUNNING, Phase.FAILED])
def test_the_plan_names_the_purge_that_may_follow_an_unfinished_preparation(phase):
    jobs = {"n0": Probe(program_calls.survey_job(WITH_NEW_ID, "n0", []), phase)} if phase else {}
    planned = plan(WITH_NEW_ID, stored={"n0": Survey(preparing=True)}, jobs=jobs)
    assert "purge osd.9 (if it turns out to have no disk)" in map(str, planned.later)
    assert "purge osd.9" not in targets(planned.actions)
    assert "n0" in planned.unverified


@pytest.mark.parametrize(("obstacle", "is_purged"), [("is in use", False), ("", True)])
def test_a_half_made_osd_keeps_its_id_while_something_else_holds_its_disk(obstacle, is_purged):
    label = {"uuid": WITH_NEW_ID.report.osds[9].uuid, "fsid": "", "finished": False}
    survey = Survey((replace(disk_of(9), label=label, obstacle=obstacle),), may_have_orphans=True)
    cleanup = half_made_osd_cleanup.purges(OsdState(**WITH_NEW_ID.as_fields(), stored={"n0": survey}))
    assert ("purge osd.9" in targets(cleanup)) == is_purged
    # The survey goes on noting the failure, so that the id is purged once the disk is free.
    assert bool(cleanup) == is_purged


def test_asking_whether_an_osd_can_go_needs_no_evidence():
    cluster = OsdState(**THREE.as_fields())
    (question,) = safe_to_destroy_questions(cluster, osds_to_run(cluster), [0]).values()
    assert name_if_destructive(question) == ""
