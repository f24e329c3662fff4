"""Ceph 18 on the guest, with an encrypted OSD and two that share a metadata disk. The tests run in order."""

import pytest

from tests.integration import ceph_support as support
from tests.integration import guest_disks as disks
from tests.integration.ceph_support import NAMESPACE, ceph, toolbox
from tests.integration.guest_disks import CLUSTER, assert_nothing_is_half_made, device, osds, osds_on, play, volumes_on
from tests.integration.support import eventually, names, ok, refusal, secret
from tests.lab import guest
from tests.lab.guest import Disk
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long

SECRET, FIRST, SECOND, FAST, USED = Disk("secret"), Disk("first"), Disk("second"), Disk("fast"), Disk("used")
SPARE = Disk("spare", 10)


def manifest():
    """For the disks that the guest has by now."""
    sharing = [disk for disk in (FIRST, SECOND, SPARE) if disk in guest.attached_disks()]
    devices = [
        *(device(disk, encryptedDevice="true") for disk in (SECRET, USED)),
        *(device(disk, metadataDevice=FAST.by_id) for disk in sharing),
    ]
    return disks.with_devices(disks.cluster_with_the_guest("v18.2.7"), devices)


def key_of(osd_id):
    return toolbox("ceph", "config-key", "get", f"dm-crypt/osd/{osds()[osd_id]['uuid']}/luks")


def pod_of(osd_id):
    (pod,) = support.pods(f"ceph-osd-id={osd_id}")
    return pod["metadata"]["uid"], pod["status"]["containerStatuses"][0]["restartCount"]


def assert_users_data_is_untouched():
    assert guest.run(f"debugfs -R 'cat /proof' {USED.by_id}") == "mine\n"


def test_each_format_is_made_as_the_plan_says():
    guest.start([SECRET, FIRST, SECOND, FAST, USED])
    guest.run(f"mkdir /tmp/files; echo mine >/tmp/files/proof; mkfs.ext4 -q -d /tmp/files {USED.by_id}")
    run = ok(play("apply", manifests=[manifest()]))
    assert run.says(f"{SECRET.by_id}: on LVM, encrypted;")
    assert run.says(f"{FIRST.by_id}: on LVM, with a database of 4.0 GiB on {FAST.by_id}")
    assert run.says(f"{USED.by_id} on {guest.NAME} was skipped: it holds ext4")
    assert_nothing_is_half_made(6)
    disks.write_objects()

    (encrypted,) = osds_on(SECRET)
    assert osds_on(FAST) == sorted([*osds_on(FIRST), *osds_on(SECOND)])
    assert [ceph("osd", "metadata", str(osd_id))["bluefs_dedicated_db"] for osd_id in osds_on(FAST)] == ["1", "1"]
    assert disks.signatures("/dev/{vg_name}/{lv_name}".format(**volumes_on(SECRET)[0])) == ["crypto_LUKS"]
    key = key_of(encrypted)
    assert secret(NAMESPACE, f"rook-ceph-osd-encryption-key-{osds()[encrypted]['uuid']}") == {"dmcrypt-key": key}
    assert key not in run.output + run.plan.output + kubectl("-n", NAMESPACE, "get", "configmaps", "-o", "yaml")
    assert_users_data_is_untouched()
    assert ok(play("apply", manifests=[manifest()])).writes == []


def test_the_osds_survive_a_reboot_with_other_device_names():
    before = [disks.kernel_name(disk) for disk in (SECRET, FIRST, SECOND, FAST)]
    up_from = {osd_id: osds()[osd_id]["up_from"] for osd_id in ceph("osd", "crush", "class", "ls-osd", "guest")}
    guest.reboot_with_other_device_names()
    after = [disks.kernel_name(disk) for disk in (SECRET, FIRST, SECOND, FAST)]
    assert all(old != new for old, new in zip(before, after, strict=True))
    eventually(lambda: all(osds()[osd_id]["up_from"] > epoch for osd_id, epoch in up_from.items()), 900)
    disks.assert_all_up_and_clean(6)
    disks.assert_objects_are_whole()
    assert all(action.startswith("store ") for action in ok(play("apply", manifests=[manifest()])).actions)


def test_an_encrypted_osd_finds_a_disk_that_has_gone_and_come_back():
    (osd_id,) = osds_on(SECRET)
    up_from, name = osds()[osd_id]["up_from"], disks.kernel_name(SECRET)
    guest.pull_out(SECRET)
    guest.plug_in(SECRET)
    assert disks.kernel_name(SECRET) != name
    kubectl("-n", NAMESPACE, "delete", "pod", "-l", f"ceph-osd-id={osd_id}")
    eventually(lambda: osds()[osd_id]["up_from"] > up_from, 900)
    disks.assert_all_up_and_clean(6)


def test_one_of_two_osds_with_a_metadata_disk_is_replaced_and_the_other_is_untouched():
    (failed,), (other,) = osds_on(FIRST), osds_on(SECOND)
    old_uuid, others_pod = osds()[failed]["uuid"], pod_of(other)
    (others_share,) = [volume for volume in volumes_on(FAST) if volume["tags"]["ceph.osd_id"] == str(other)]
    replacing = {"target_namespace": NAMESPACE, "osd": f"osd.{failed}"}
    where = f"{disks.kernel_name(FIRST)} (model QEMU QEMU HARDDISK, serial first, 8 GiB, /dev/disk/by-path/"
    guest.pull_out(FIRST)
    kubectl("-n", NAMESPACE, "delete", "pod", "-l", f"ceph-osd-id={failed}", "--now")
    eventually(lambda: not osds()[failed]["up"])
    ok(play("ceph_heal", target_namespace=NAMESPACE))
    assert where in refusal(play("ceph_replace_osd", **replacing))

    replacing["confirm_replace"] = f"osd.{failed}"
    assert ok(play("ceph_replace_osd", **replacing)).says(f"osd.{failed} waits for its new disk. Take out {where}")
    assert "destroyed" in osds()[failed]["state"]
    assert ok(play("ceph_heal", target_namespace=NAMESPACE)).writes == []

    guest.plug_in(SPARE)
    disks.kill_the_jobs_at(["^[/a-z]*ceph-osd .*--mkfs"], "apply", manifests=[manifest()])
    assert ok(play("ceph_replace_osd", **replacing)).says(f"{SPARE.by_id}: replaces osd.{failed}")
    assert_nothing_is_half_made(6)
    assert (osds_on(SPARE), osds_on(FAST)) == ([failed], sorted([failed, other]))
    assert osds()[failed]["uuid"] != old_uuid
    assert {volume["lv_size"] for volume in volumes_on(FAST)} == {others_share["lv_size"]}
    assert (others_share in volumes_on(FAST), pod_of(other)) == (True, others_pod)
    (weight,) = [node["crush_weight"] for node in ceph("osd", "tree")["nodes"] if node["id"] == failed]
    assert weight == pytest.approx(10 / 1024, rel=0.01)
    disks.assert_objects_are_whole()


def test_the_export_alone_opens_the_encrypted_disks(tmp_path):
    (tmp_path / "password").write_text("open sesame")
    vault, export = ["--vault-password-file", str(tmp_path / "password")], tmp_path / "keys.vault"
    ok(play("ceph_export", *vault, manifests=[manifest()], dest=export))
    for key in ceph("config-key", "ls"):
        if key.startswith("dm-crypt/"):
            ceph("config-key", "rm", key)
    ok(play("delete", manifests=[manifest()], confirm_delete=CLUSTER))
    support.let_go(*(f"secret/{name}" for name in names(NAMESPACE, "secrets")))
    kubectl("delete", "namespace", NAMESPACE)
    guest.reboot_with_other_device_names()
    assert disks.open_encrypted_devices() == []

    ok(play("ceph_restore", *vault, manifests=export))
    ok(play("apply", manifests=[manifest()]))
    disks.assert_all_up_and_clean(6)
    disks.assert_objects_are_whole()


def test_the_cleanup_wipes_the_osds_and_nothing_else():
    disks.wipe(manifest())
    assert [disks.signatures(disk.by_id) for disk in (SECRET, SECOND, SPARE, FAST)] == [[]] * 4
    assert_users_data_is_untouched()
