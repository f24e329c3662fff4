"""Which disks are formatted or wiped, and what the plan shows of that."""

import json
from dataclasses import replace

import pytest

from plugins.module_utils._ceph.osd.disks import program_calls
from plugins.module_utils._ceph.osd.disks.disk import Disk
from plugins.module_utils._ceph.osd.disks.surveys import Survey
from plugins.module_utils._ceph.osd.state import OsdState
from plugins.module_utils._ceph.osd.step import OsdStep
from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._engine.probes import Phase, Probe
from tests.unit.ceph.world import NODES, decide, edited, remembering, reporting, running, with_objects

BIG = 10**10


BLANK = Disk("/dev/sdb", ["/dev/sdb"], BIG)


FOREIGN = replace(BLANK, label={"uuid": "0badcafe-1", "fsid": "theirs", "finished": True})


def plan_for(disk, confirmed=(), selection=None, cluster=None, nodes=None, **spec):
    storage = {"nodes": [{"name": "n3", **(selection or {"useAllDevices": True})}]}
    cluster = replace(edited(cluster or running(), storage=storage, **spec), nodes={**NODES, **(nodes or {})})
    return decide(OsdStep(), OsdState, cluster, fresh={"n3": Survey((disk,))}, confirmed_wipes=frozenset(confirmed))


def orders_in(plan):
    return [
        order
        for each in plan.actions
        if each.verb in ("format", "wipe")
        for order in program_calls.orders_of(each.means.wanted)
    ]


WIPING = {"cleanupPolicy": {"wipeDevicesFromOtherClusters": True}}


def test_a_foreign_disk_is_listed_with_the_confirmation_that_wipes_it():
    plan = plan_for(FOREIGN, **WIPING)
    assert orders_in(plan) == []
    assert any("add -e confirm_wipe=n3/sdb/0badcafe" in each for each in plan.warnings)
    confirmed = plan_for(FOREIGN, ["n3/sdb/0badcafe"], **WIPING)
    assert str(confirmed.actions[-1]).startswith("wipe and format /dev/sdb on n3")
    assert [order["given_up"] for order in orders_in(confirmed)] == ["0badcafe-1"]


@pytest.mark.parametrize(
    ("disk", "confirmed", "spec"),
    [
        (FOREIGN, "n3/sdb/0badcafe", {}),
        (FOREIGN, "n3/sdb/11111111", WIPING),
        (FOREIGN, "n2/sdb/0badcafe", WIPING),
        (FOREIGN, "", WIPING),
        (replace(FOREIGN, obstacle="is in use"), "n3/sdb/0badcafe", WIPING),
        (replace(FOREIGN, obstacle="holds xfs"), "n3/sdb/0badcafe", WIPING),
        (replace(FOREIGN, label={**FOREIGN.label, "fsid": "fsid"}), "n3/sdb/0badcafe", WIPING),
        (replace(FOREIGN, label={**FOREIGN.label, "fsid": ""}), "n3/sdb/0badcafe", WIPING),
    ],
)
def test_nothing_else_is_wiped(disk, confirmed, spec):
    assert orders_in(plan_for(disk, [confirmed], **spec)) == []


@pytest.mark.parametrize(("confirmed", "is_deleted"), [(["n3/sdb/0badcafe"], False), ([], True)])
def test_a_wipe_that_has_not_started_stops_with_its_confirmation(confirmed, is_deleted):
    job = plan_for(FOREIGN, ["n3/sdb/0badcafe"], **WIPING).actions[-1].means.wanted
    cluster = edited(running(), storage={"nodes": [{"name": "n3", "useAllDevices": True}]}, **WIPING)
    state = {"stored": {"n3": Survey((FOREIGN,), preparing=True)}, "jobs": {"n3": Probe(job, Phase.PENDING)}}
    plan = decide(OsdStep(), OsdState, cluster, confirmed_wipes=frozenset(confirmed), **state)
    assert any(action.verb == "delete" for action in plan.actions) is is_deleted


@pytest.mark.parametrize("stored", [{}, {"n3": Survey((FOREIGN,))}])
def test_the_plan_shows_a_confirmed_wipe_before_the_disks_are_looked_at_again(stored):
    cluster = edited(running(), storage={"nodes": [{"name": "n3", "useAllDevices": True}]}, **WIPING)
    state = {"stored": stored, "task": "new", "rescan": True, "confirmed_wipes": frozenset(["n3/sdb/0badcafe"])}
    plan = decide(OsdStep(), OsdState, cluster, **state)
    assert orders_in(plan) == []
    assert "n3/sdb/0badcafe is wiped" in plan.unverified
    assert any(str(each).startswith("wipe and format /dev/sdb on n3") for each in plan.later) is bool(stored)


@pytest.mark.parametrize("phase", [Phase.RUNNING, Phase.LOST])
@pytest.mark.parametrize("left_over", ["survey", "wipe"])
def test_the_plan_shows_a_confirmed_wipe_behind_the_job_of_a_killed_run(left_over, phase):
    cluster = edited(running(), storage={"nodes": [{"name": "n3", "useAllDevices": True}]}, **WIPING)
    jobs = {
        "survey": program_calls.survey_job(cluster, "n3", []),
        "wipe": plan_for(FOREIGN, ["n3/sdb/0badcafe"], **WIPING).actions[-1].means.wanted,
    }
    state = {
        "stored": {"n3": Survey((FOREIGN,), preparing=left_over == "wipe")},
        "jobs": {"n3": Probe(jobs[left_over], phase)},
    }
    plan = decide(OsdStep(), OsdState, cluster, confirmed_wipes=frozenset(["n3/sdb/0badcafe"]), **state)
    assert [each.target for each in plan.later if each.verb == "wipe"] == ["and format /dev/sdb on n3"]
    assert "n3" in plan.unverified


def test_a_confirmation_without_the_field_is_named():
    assert any("confirm_wipe has no effect" in each for each in plan_for(FOREIGN, ["n3/sdb/0badcafe"]).warnings)


def test_a_usb_disk_is_used_only_when_listed():
    stick = replace(BLANK, usb=True)
    assert orders_in(plan_for(stick)) == []
    assert len(orders_in(plan_for(stick, selection={"devices": [{"name": "sdb"}]}))) == 1


@pytest.mark.parametrize(("version", "is_fragile"), [((19, 2, 0), True), ((19, 2, 3), True), ((19, 2, 4), False)])
def test_early_squid_makes_osds_without_elastic_shared_blobs(version, is_fragile):
    cluster = remembering(running(), images={"old": {"version": version, "pinned": "old"}})
    relabelled = [
        {
            **body,
            "metadata": {
                **body["metadata"],
                "labels": {**body["metadata"]["labels"], "ceph-version": "{}.{}.{}-0".format(*version)},
            },
        }
        for body in cluster.all_daemons
    ]
    plan = plan_for(BLANK, cluster=reporting(with_objects(cluster, relabelled), versions={}))
    (order,) = orders_in(plan)
    assert order["options"] == ({"bluestore_elastic_shared_blobs": "false"} if is_fragile else {})
    assert any("can crash for good" in each for each in plan.warnings) is is_fragile


ZONE, REGION, RACK = "topology.kubernetes.io/zone", "topology.kubernetes.io/region", "topology.rook.io/rack"


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ({ZONE: "a", REGION: "a"}, "'a' is a region for n3 and a zone for n3"),
        ({ZONE: "a.1", RACK: "a-1"}, "'a-1' is a zone for n3 and a rack for n3"),
        ({ZONE: "n3"}, "'n3' is a host for n3 and a zone for n3"),
        ({RACK: "n0"}, "'n0' is a host in CRUSH and a rack for n3"),
        ({ZONE: "default"}, "'default' is a root in CRUSH and a zone for n3"),
    ],
)
def test_labels_that_crush_cannot_hold_are_refused_before_the_format(labels, expected):
    with pytest.raises(Refusal, match=expected):
        plan_for(BLANK, nodes={"n3": replace(NODES["n3"], labels=labels)})


def test_a_survey_of_the_first_release_is_still_read():
    stored = '{"disks": [{"path": "/dev/sdb", "names": ["/dev/sdb"], "bytes": 1, "label": null, "obstacle": ""}]}'
    assert Survey.of(json.loads(stored)).disks == (Disk("/dev/sdb", ["/dev/sdb"], 1),)
