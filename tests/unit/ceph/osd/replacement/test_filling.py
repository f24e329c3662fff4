"""How any run gives a vacant id to a new disk."""

from dataclasses import replace

import pytest

from plugins.module_utils._ceph.model import report
from plugins.module_utils._ceph.osd.replacement import filling
from tests.unit.ceph.disk_world import GIB, blank, orders_in, planned, volume, with_volumes
from tests.unit.ceph.world import after, osds, remembering, reporting, running, targets, with_osd

NOTE = {"uuid": "uuid-0", "place": "n0", "disk": "the old one", "bytes": 100 * GIB, "rotational": False, "up_from": 7}
ALL = {"useAllDevices": True}
NEW = blank("sdd")
NOTED = with_osd(remembering(running(), replacing={"0": NOTE}), 0, up=False, up_from=7)
STOPPED = replace(NOTED, existing={ref: body for ref, body in NOTED.existing.items() if ref.name != "rook-ceph-osd-0"})
VACANT = with_osd(STOPPED, 0, uuid="0" * 32, destroyed=True)
TAKEN = with_osd(STOPPED, 0, uuid="new")


def plan(cluster, disks, selection=None):
    return planned(disks, selection or ALL, cluster, node="n0")


def labelled(uuid, finished=True, disk=NEW):
    return replace(disk, label={"uuid": uuid, "fsid": "fsid", "finished": finished})


def note_after(cluster, disks):
    return after(cluster, plan(cluster, disks).actions).record.replacing.get("0")


def test_the_old_disk_is_left_alone_and_the_run_says_what_to_do():
    waiting = plan(VACANT, [labelled("uuid-0")])
    assert orders_in(waiting) == []
    assert any("osd.0 waits for its new disk. Take out the old one" in warning for warning in waiting.warnings)


def test_a_disk_of_the_same_kind_gets_the_id_and_any_other_a_new_one():
    orders = orders_in(plan(VACANT, [replace(blank("sda"), rotational=True), NEW]))
    assert [order["ids"] for order in orders] == [[None], [0]]


def test_a_disk_on_another_node_does_not_get_the_id():
    assert orders_in(planned([NEW], ALL, VACANT))[0]["ids"] == [None]


def test_a_blank_disk_is_kept_until_the_dead_osd_is_destroyed():
    assert orders_in(plan(NOTED, [NEW])) == []
    assert orders_in(plan(filling.as_if_destroyed(NOTED, {"osd.0"}), [NEW]))[0]["ids"] == [0]


@pytest.mark.parametrize(("cluster", "is_reused"), [(VACANT, True), (remembering(VACANT, replacing=None), False)])
def test_only_the_metadata_of_the_replaced_osd_is_reused(cluster, is_reused):
    old = with_volumes(blank("sdb"), volume(0, gibibytes=100))
    fast = with_volumes(blank("fast", 20), volume(0, "db", 10), volume(1, "db", 10))
    orders = orders_in(plan(cluster, [old, NEW, fast], {**ALL, "config": {"metadataDevice": "fast"}}))
    found = [(order["name"], order["leftovers"], order["metadata"][0]["share"]) for order in orders]
    assert found == ([("/dev/sdd", [["uuid-0", "db"]], 10 * GIB)] if is_reused else [])


def test_a_half_made_successor_gives_the_id_back_and_its_disk_is_formatted_again():
    half_made = labelled("new", finished=False)
    first = plan(TAKEN, [half_made])
    assert targets(first.actions) == ["destroy osd.0"]
    again = with_osd(after(TAKEN, first.actions), 0, uuid="0" * 32, destroyed=True)
    assert [(order["ids"], order["unfinished"]) for order in orders_in(plan(again, [half_made]))] == [([0], "new")]


def test_a_successor_that_has_run_is_never_destroyed():
    assert "destroy osd.0" not in targets(plan(with_osd(TAKEN, 0, up_from=8), []).all_actions)


def test_the_weight_and_the_class_follow_a_disk_of_another_size_and_kind():
    assert targets(plan(TAKEN, [labelled("new")]).actions) == ["create osd-0"]
    other = labelled("new", disk=replace(blank("sdd", 2048), rotational=True))
    assert targets(plan(with_osd(TAKEN, 0, device_class="ssd"), [other]).actions) == [
        "set the weight of osd.0 to 2.0000",
        "set the device class of osd.0",
        "create osd-0",
    ]


def test_the_replacement_ends_when_the_successor_is_up_and_in():
    up = with_osd(TAKEN, 0, up=True, is_in=False, up_from=8)
    assert "take in osd.0" in targets(plan(up, [labelled("new")]).actions)
    assert (note_after(TAKEN, [labelled("new")]).is_done, note_after(up, [labelled("new")]).is_done) == (False, True)


def test_an_old_osd_that_is_up_and_in_calls_the_replacement_off():
    assert note_after(with_osd(NOTED, 0, up=True), []) is None
    assert note_after(with_osd(NOTED, 0, up=True, is_in=False), []) is not None


@pytest.mark.parametrize("osd_id", [0, 1])
def test_either_of_two_vacant_ids_can_be_given_up(osd_id):
    in_map = {"uuid": "00000000-0000-0000-0000-000000000000", "up": 0, "in": 0, "state": ["destroyed"], "up_from": 7}
    vacant = report._osds({"osds": [{"osd": 0, **in_map}, {"osd": 1, **in_map}]}, {"devices": []})
    cluster = running(4)
    cluster = reporting(cluster, osds={**cluster.report.osds, **vacant})
    assert f"purge osd.{osd_id}" in targets(osds(cluster, confirmed=[osd_id]).all_actions)
