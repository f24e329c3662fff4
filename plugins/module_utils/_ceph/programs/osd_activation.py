"""Finds an OSD's disk again when its pod starts, and fills the OSD's folder from it."""

import contextlib
import os
import shutil
import stat
import subprocess
from pathlib import Path
from typing import Any, Dict, List, Sequence, Tuple

from .block_devices import CLAIMED_DEVICE, STACKED, all_devices, hardware_id, is_plain_disk, may_hang, sysfs
from .bluestore_labels import read_label

ROTATED_KEY = Path("/etc/ceph-keyring/keyring")


def devices_holding(uuid: str, devices: Sequence[Tuple[int, List[str]]]) -> List[str]:
    """Devices are asked one at a time, so that a broken one hides no other."""
    found: Dict[Any, str] = {}
    for number, names in devices:
        with contextlib.suppress(OSError):
            if (read_label(names[0]) or {}).get("uuid") == uuid and not any(sysfs(number).glob("holders/*")):
                found.setdefault(hardware_id(sysfs(number)) or number, os.path.realpath(names[0]))
    return list(found.values())


def find_osd(uuid: str, last_known: str) -> List[str]:
    """As few devices as possible are read: one that waits for this OSD would keep it from ever starting."""
    devices = list(all_devices([last_known] if last_known else []))
    plain = [(number, names) for number, names in devices if is_plain_disk(sysfs(number), names)]
    local = [(number, names) for number, names in devices if not may_hang(sysfs(number))]
    known = [(number, names) for number, names in local if last_known in names]
    # Loop, RAID and ZFS devices get new numbers too. No OSD is on a device-mapper volume.
    may_be_stacked = not last_known or STACKED.match(os.path.basename(last_known))
    stacked = [each for each in local if each not in plain and not sysfs(each[0]).name.startswith("dm-")]
    for candidates in (known, plain, stacked if may_be_stacked else []):
        found = devices_holding(uuid, candidates)
        if found:
            return found
    return []


def activate(osd_id: str, uuid: str, last_known: str = "") -> None:
    found = find_osd(uuid, last_known)
    if len(found) != 1:
        raise SystemExit("{} disks on this node hold osd.{} ({})".format(len(found), osd_id, uuid))
    device = found[0]
    folder = Path("/var/lib/ceph/osd/ceph-" + osd_id)
    for leftover in folder.iterdir():
        leftover.unlink()
    subprocess.check_call(
        ["ceph-bluestore-tool", "prime-osd-dir", "--no-mon-config", "--dev", device, "--path", str(folder)]
    )
    if ROTATED_KEY.exists():
        (folder / "keyring").write_bytes(ROTATED_KEY.read_bytes())
    if device == CLAIMED_DEVICE:  # each container gets its own file for it, which only root may open
        os.mknod(str(folder / "block"), stat.S_IFBLK | 0o600, os.stat(device).st_rdev)
    else:
        (folder / "block").symlink_to(device)
    for path in [folder, *folder.iterdir()]:
        shutil.chown(str(path), "ceph", "ceph")
