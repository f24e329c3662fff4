"""Which OSDs are made on logical volumes, how a metadata device is shared out, and what a killed Job leaves."""

from dataclasses import replace

import pytest

from plugins.module_utils._ceph.model.report import Osd
from plugins.module_utils._ceph.osd.disks.disk import Part
from plugins.module_utils._ceph.osd.disks.surveys import Survey, config_map
from plugins.module_utils._core.objects import labels_of
from tests.unit.ceph.disk_world import GIB, blank, orders_in, planned, volume, with_volumes
from tests.unit.ceph.world import reporting, running, targets, with_objects

SDB, SDC, FAST = blank("sdb"), blank("sdc"), blank("fast", 20)
ON_FAST = {"useAllDevices": True, "config": {"metadataDevice": "fast"}}


def shares(plan):
    return {order["name"]: round(order["metadata"][0]["share"] / GIB) for order in orders_in(plan)}


def with_osd_9(**state):
    cluster = running()
    return reporting(cluster, osds={**cluster.report.osds, 9: Osd(9, "uuid-9", **state)})


@pytest.mark.parametrize(
    ("config", "disk", "expected"),
    [
        ({}, SDB, ""),
        ({"encryptedDevice": "false", "osdsPerDevice": "1"}, SDB, ""),
        ({}, replace(SDB, mapper="multipath"), ""),
        ({}, replace(SDB, mapper="lvm"), "; /dev/sdb: on LVM"),
        ({"encryptedDevice": "true"}, SDB, "; /dev/sdb: on LVM, encrypted"),
        ({"osdsPerDevice": 4}, SDB, "; /dev/sdb: 4 OSDs of 25.0 GiB on LVM"),
    ],
)
def test_lvm_is_used_where_rook_uses_it_and_the_plan_says_so(config, disk, expected):
    plan = planned([disk], {"devices": [{"name": "sdb"}], "config": config})
    assert str(plan.actions[-1]) == f"format /dev/sdb on n3 (blank, and selected for an OSD{expected})"
    assert bool(orders_in(plan)[0]["share"]) is bool(expected)


def test_a_device_overrules_its_node_and_a_node_the_cluster():
    devices = [{"name": "sdb"}, {"name": "sdc", "config": {"encryptedDevice": "false"}}]
    cluster_wide = {"encryptedDevice": "true", "osdsPerDevice": "3"}
    plan = planned([SDB, SDC], {"devices": devices, "config": {"osdsPerDevice": "2"}}, config=cluster_wide)
    assert [(order["encrypted"], len(order["ids"])) for order in orders_in(plan)] == [(True, 2), (False, 2)]


@pytest.mark.parametrize(
    ("disk", "count", "reason"),
    [
        (replace(SDB, mapper="crypt"), 1, "only logical volumes and whole multipath disks"),
        (replace(SDB, mapper="lvm"), 2, "holds one OSD"),
        (SDB, 30, "too small for 30 OSDs"),
        (replace(SDB, obstacle="holds LVM2_member"), 2, "holds LVM2_member"),
        (with_volumes(SDB, volume(9)), 2, "holds an OSD that was removed"),
        (with_volumes(SDB, volume(0, "db")), 2, "holds the metadata of OSDs"),
        (replace(SDB, volumes=(replace(volume(9), fsid="theirs", finished=False),)), 2, "another Ceph cluster theirs"),
    ],
)
def test_a_disk_that_is_not_blank_and_fit_is_skipped(disk, count, reason):
    plan = planned([disk], {"devices": [{"name": "sdb"}], "config": {"osdsPerDevice": count}})
    assert orders_in(plan) == []
    assert reason in plan.details["skipped_disks"][0]["reason"]


def test_a_metadata_device_is_shared_equally_and_gets_no_osd_itself():
    plan = planned([SDB, SDC, FAST], ON_FAST)
    assert shares(plan) == {"/dev/sdb": 10, "/dev/sdc": 10}
    assert plan.actions[-1].target == "/dev/sdb, /dev/fast, /dev/sdc on n3"


def test_a_listed_disk_that_is_missing_keeps_its_part():
    selection = {"devices": [{"name": "sdb"}, {"name": "sdc"}], "config": ON_FAST["config"]}
    assert shares(planned([SDB, FAST], selection)) == {"/dev/sdb": 10}


def test_a_later_disk_gets_a_share_like_the_others_or_is_skipped():
    plan = planned([SDB, SDC, with_volumes(FAST, volume(0, "db", 8))], ON_FAST)
    assert shares(plan) == {"/dev/sdb": 8}
    assert "has 4.0 GiB free, and not 8.0 GiB" in plan.details["skipped_disks"][0]["reason"]
    assert plan.actions[-1].target == "/dev/sdb, free space of /dev/fast on n3"


@pytest.mark.parametrize(
    ("fast", "reason"),
    [
        (None, "does not exist"),
        (replace(FAST, obstacle="holds xfs"), "holds xfs"),
        (replace(FAST, obstacle="holds LVM2_member"), "holds LVM2_member"),
        (with_volumes(FAST, volume(0, gibibytes=5)), "holds osd.0"),
        (replace(FAST, label={"uuid": "a", "fsid": "theirs", "finished": True}), "another Ceph cluster"),
        (with_volumes(FAST, volume(9, "db", 19)), "lvremove ceph-a/osd-db-uuid-9"),
        (replace(FAST, bytes=GIB // 2), "too small"),
    ],
)
def test_no_osd_is_made_without_the_metadata_device_that_the_spec_names(fast, reason):
    plan = planned([SDB, *([fast] if fast else [])], ON_FAST)
    assert orders_in(plan) == []
    assert reason in plan.details["skipped_disks"][0]["reason"]


def test_a_logical_volume_serves_as_the_metadata_device_of_one_osd():
    plan = planned([SDB, SDC, replace(FAST, mapper="lvm")], ON_FAST)
    assert shares(plan) == {"/dev/sdb": 20}
    assert "serves one OSD only" in plan.details["skipped_disks"][0]["reason"]


def test_a_disk_that_has_some_of_its_osds_gets_the_others():
    selection = {"useAllDevices": True, "config": {"osdsPerDevice": "4"}}
    (order,) = orders_in(planned([with_volumes(SDB, volume(0, gibibytes=25))], selection))
    assert (order["ids"], order["leftovers"]) == ([None] * 3, [])
    assert orders_in(planned([with_volumes(SDB, volume(0, gibibytes=100))], selection)) == []


@pytest.mark.parametrize(
    ("cluster", "is_discarded"),
    [
        pytest.param(running(), True, id="it has no id yet"),
        pytest.param(with_osd_9(up=False, never_started=True), True, id="it never ran"),
        pytest.param(with_osd_9(up=False), False, id="it has run"),
    ],
)
def test_the_volumes_of_a_half_made_osd_are_discarded_on_every_disk(cluster, is_discarded):
    data = with_volumes(SDB, replace(volume(9, gibibytes=100), finished=False))
    plan = planned([data, with_volumes(FAST, volume(9, "db", 20))], ON_FAST, cluster)
    expected = [[["uuid-9", "block"], ["uuid-9", "db"]]] if is_discarded else []
    assert [order["leftovers"] for order in orders_in(plan)] == expected


def test_an_empty_group_of_ours_counts_as_blank():
    (order,) = orders_in(planned([with_volumes(SDB)], {"useAllDevices": True}))
    assert (order["share"], order["leftovers"]) == (0, [])


def test_an_encrypted_osd_starts_with_a_copy_of_its_key():
    disk = with_volumes(SDB, replace(volume(9, gibibytes=100), encrypted=True))
    plan = planned([disk], {"useAllDevices": True}, with_osd_9(up=False, never_started=True))
    assert targets(plan.actions) == ["create Secret ns/rook-ceph-osd-encryption-key-uuid-9", "create osd-9"]
    deployment = plan.actions[-1].wanted
    pod = deployment["spec"]["template"]["spec"]
    assert (pod["initContainers"][0]["command"][2], labels_of(deployment)["encrypted"]) == ("activate-lvm", "true")
    assert "encryption-key" not in str(pod["containers"])

    # From then on the Deployment alone says how the OSD is opened.
    deployed = with_objects(with_osd_9(), [deployment, plan.actions[-2].secret])
    assert targets(planned([], {"useAllDevices": True}, deployed).actions) == []


def test_an_osd_that_is_older_than_the_wish_for_encryption_is_named():
    raw = replace(SDB, label={"uuid": "uuid-0", "fsid": "fsid", "finished": True})
    plan = planned([raw], {"useAllDevices": True, "config": {"encryptedDevice": "true"}})
    assert orders_in(plan) == []
    assert any(warning.startswith("osd.0: not encrypted") for warning in plan.warnings)


def test_a_stored_survey_keeps_its_volumes_and_the_disks_that_are_gone():
    survey = Survey((with_volumes(FAST, volume(0, "db")),)).with_absent(["uuid-0"], [with_volumes(SDB, volume(0)), SDC])
    stored = Survey.in_output(config_map(running(), "n3", survey)["data"]["survey"])
    assert stored == survey
    assert isinstance(stored.last_disk_of("uuid-0").volumes[0], Part)
    assert stored.receipts_needed("fsid") == {"uuid-0", "uuid-0-db"}
