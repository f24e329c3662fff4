"""Ceph 20 on the guest, with OSDs that share a disk, and others on a logical volume and a multipath disk.

The tests run in order.
"""

import pytest

from tests.integration import guest_disks as disks
from tests.integration.ceph_support import NAMESPACE, ceph
from tests.integration.guest_disks import assert_nothing_is_half_made, device, osds, osds_on, play, volumes_on
from tests.integration.support import eventually, names, ok, refusal
from tests.lab import guest
from tests.lab.guest import Disk

pytestmark = pytest.mark.long

SPLIT, FAST, USERS, SHARED = Disk("split", 12), Disk("fast", 4), Disk("users"), Disk("shared", paths=2)
SPARE = Disk("spare", 12)
VOLUME = {"name": "/dev/mine/osd"}


def multipath(disk):
    """The name that does not depend on the order in which multipathd finds its disks."""
    mapped = guest.run(f"lsblk --noheadings --list --output=NAME {disk.by_id} | tail -n 1").strip()
    return "/dev/disk/by-id/dm-uuid-" + guest.run(f"dmsetup info -c --noheadings -o uuid {mapped}").strip()


def manifest(*other_devices):
    settings = {"encryptedDevice": "true", "osdsPerDevice": "2", "metadataDevice": FAST.by_id, "databaseSizeMB": "1536"}
    devices = [device(disk, **settings) for disk in (SPLIT, SPARE) if disk in guest.attached_disks()]
    return disks.with_devices(disks.cluster_with_the_guest("v20.2.4"), [*devices, *other_devices])


def test_a_preparation_that_is_killed_again_and_again_is_finished():
    guest.start([SPLIT, FAST, USERS, SHARED])
    moments = (
        "^lvm vgcreate",
        "^lvm lvcreate .*osd-db-",
        "^[/a-z]*cryptsetup .*luksOpen",
        "^lvm lvchange .*--deltag daytwo.*/block",
    )
    disks.kill_the_jobs_at(moments, "apply", manifests=[manifest()])
    ok(play("apply", manifests=[manifest()]))
    assert_nothing_is_half_made(5)
    disks.write_objects()
    assert osds_on(SPLIT) == osds_on(FAST)
    assert [int(volume["lv_size"]) for volume in volumes_on(FAST)] == [1536 * 2**20] * 2
    assert len(disks.open_encrypted_devices()) == 4
    assert sum(key.startswith("dm-crypt/") for key in ceph("config-key", "ls")) == 2
    assert ok(play("apply", manifests=[manifest()])).writes == []


def test_a_logical_volume_and_a_multipath_disk_become_osds():
    guest.run(
        f"""vgcreate mine {USERS.by_id}; lvcreate -L 6G -n osd mine; lvcreate -L 1G -n files mine
        mkdir /tmp/files; echo mine >/tmp/files/proof; mkfs.ext4 -q -d /tmp/files /dev/mine/files"""
    )
    run = ok(play("apply", manifests=[manifest(VOLUME, {"name": multipath(SHARED)})]))
    assert run.plan.says("(blank, and selected for an OSD; /dev/mine/osd: on LVM)")
    assert_nothing_is_half_made(7)
    assert disks.signatures(multipath(SHARED)) == disks.signatures("/dev/mine/osd") == ["ceph_bluestore"]


def test_a_working_disk_with_two_encrypted_osds_is_replaced_as_a_whole():
    both = osds_on(SPLIT)
    old_keys = [f"rook-ceph-osd-encryption-key-{osds()[osd_id]['uuid']}" for osd_id in both]
    replacing = {"target_namespace": NAMESPACE, "osd": f"osd.{both[0]}"}
    confirmation = f"osd.{both[0]},osd.{both[1]}"
    message = refusal(play("ceph_replace_osd", **replacing, confirm_replace=f"osd.{both[0]}"))
    assert f"confirm_replace={confirmation}" in message
    ok(play("ceph_replace_osd", **replacing, confirm_replace=confirmation))
    assert guest.run(f"lsblk --noheadings --output=TYPE {SPLIT.by_id}").split() == ["disk"]
    assert disks.open_encrypted_devices() == []
    assert not set(old_keys) & set(names(NAMESPACE, "secrets"))

    guest.pull_out(SPLIT)
    guest.plug_in(SPARE)
    run = ok(play("apply", manifests=[manifest(VOLUME, {"name": multipath(SHARED)})]))
    assert run.plan.says(f"erases the old metadata of osd.{both[0]}")
    assert_nothing_is_half_made(7)
    assert osds_on(SPARE) == osds_on(FAST) == both
    disks.assert_objects_are_whole()


def test_all_of_them_survive_a_reboot_with_other_device_names():
    up_from = {osd_id: osds()[osd_id]["up_from"] for osd_id in ceph("osd", "crush", "class", "ls-osd", "guest")}
    guest.reboot_with_other_device_names()
    eventually(lambda: all(osds()[osd_id]["up_from"] > epoch for osd_id, epoch in up_from.items()), 900)
    disks.assert_all_up_and_clean(7)
    disks.assert_objects_are_whole()


def test_encrypted_osds_are_removed_and_let_go_of_their_disk():
    leaving = [f"osd.{osd_id}" for osd_id in osds_on(SPARE)]
    cluster = manifest(VOLUME, {"name": multipath(SHARED)})
    del cluster["spec"]["storage"]["nodes"][-1]["devices"][0]
    ok(play("apply", manifests=[cluster], remove_osds=leaving))
    assert guest.run(f"lsblk --noheadings --output=TYPE {SPARE.by_id}").split() == ["disk"]
    assert [name for name in names(NAMESPACE, "secrets") if "encryption" in name] == []
    assert ok(play("apply", manifests=[manifest()])).says("it holds an OSD that was removed from this cluster")
    disks.assert_all_up_and_clean(5)
    disks.assert_objects_are_whole()


def test_the_cleanup_wipes_every_format_and_keeps_the_users_volumes():
    guest.plug_in(SPLIT)
    disks.wipe(manifest())
    for path in (SPLIT.by_id, SPARE.by_id, FAST.by_id, multipath(SHARED), "/dev/mine/osd"):
        assert disks.signatures(path) == [], path
    assert {volume["lv_name"]: volume["tags"] for volume in disks.volumes()} == {"osd": {}, "files": {}}
    assert guest.run("debugfs -R 'cat /proof' /dev/mine/files") == "mine\n"
