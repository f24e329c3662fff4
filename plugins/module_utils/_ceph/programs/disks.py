"""Looks at a node's disks, makes OSDs of blank ones, and finds an OSD's disk again.

Usage: disks.py survey [DEVICE...] | prepare ORDERS_AS_JSON [DEVICE...] | wipe METHOD SOURCE PASSES [DEVICE...]
       disks.py activate ID UUID [LAST_KNOWN_DEVICE]

Loop, RAID, ZFS and device-mapper devices are looked at only if they are among the DEVICEs.
"""

import configparser
import contextlib
import errno
import glob
import json
import os
import re
import shutil
import stat
import struct
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Dict, Iterator, List, Optional, Sequence, Tuple

Json = Dict[str, Any]

ROTATED_KEY = Path("/etc/ceph-keyring/keyring")
# A pod that was given a volume claim has its device here, and looks at no other.
CLAIMED_DEVICE = "/mnt/osd"
LABEL_MAGIC = b"bluestore block device\n"
LABEL_BYTES = 4096
# Since Ceph 19 there are copies, so a disk whose start was wiped can still hold a whole OSD.
LABEL_OFFSETS = (0, 2**30, 10 * 2**30, 100 * 2**30, 1000 * 2**30)
# Reading these can hang, on storage that this very cluster serves.
NEVER_OPENED = re.compile(r"(rbd|nbd|drbd|sr|fd|ram|zram)\d")
# These may lie on anything, that storage included.
STACKED = re.compile(r"(loop|md|zd|dm-)\d")
# What a loop device is backed by if the kubelet made it for a pod's block volume.
PODS_VOLUME = re.compile(r"/volumeDevices/|^/dev/(rbd|nbd|drbd)")
OWN_SIGNATURE = "ceph_bluestore"
# The variable without which nothing is formatted or wiped.
MAY_WRITE = "DAYTWO_MAY_WRITE"
# The node's dataDirHostPath, in a Job that wipes.
HOST_FOLDER = Path("/host")
CHUNK_BYTES = 4 * 2**20
FLUSH_BYTES = 256 * 2**20


def device_names(listed: Sequence[str]) -> Dict[int, List[str]]:
    """Every path to each block device. Only devices with a file in /dev exist for us."""
    if os.path.exists(CLAIMED_DEVICE):
        return {os.stat(CLAIMED_DEVICE).st_rdev: [CLAIMED_DEVICE]}
    names: Dict[int, List[str]] = {}
    for path in sorted({*glob.glob("/dev/*"), *glob.glob("/dev/disk/*/*"), *listed}):
        with contextlib.suppress(OSError):
            status = os.stat(path)
            if stat.S_ISBLK(status.st_mode):
                names.setdefault(status.st_rdev, []).append(path)
    return names


def sysfs(number: int) -> Path:
    return Path("/sys/dev/block/{}:{}".format(os.major(number), os.minor(number))).resolve()


def parse_label(block: bytes) -> Optional[Json]:
    if not block.startswith(LABEL_MAGIC):
        return None
    position = 60 + 6 + 16 + 8 + 8  # the text header, then encoding header, uuid, size and birth time

    def number() -> int:
        nonlocal position
        position += 4
        return int(struct.unpack_from("<I", block, position - 4)[0])

    def text() -> str:
        nonlocal position
        length = number()
        position += length
        return block[position - length : position].decode(errors="replace")

    fields = {}
    with contextlib.suppress(struct.error):  # a damaged label still marks the disk as used
        text()
        for _index in range(number()):
            key = text()
            fields[key] = text()
    uuid = block[len(LABEL_MAGIC) : 59].decode(errors="replace")
    return {"uuid": uuid, "fsid": fields.get("ceph_fsid", ""), "finished": "whoami" in fields and "ready" in fields}


def read_label(path: str) -> Optional[Json]:
    # Further into a disk that has partitions, a label is a partition's own.
    offsets = LABEL_OFFSETS[:1] if any(sysfs(os.stat(path).st_rdev).glob("*/partition")) else LABEL_OFFSETS
    with open(path, "rb", buffering=0) as device:
        labels = (parse_label(os.pread(device.fileno(), LABEL_BYTES, offset)) for offset in offsets)
        return next(filter(None, labels), None)


def signatures(path: str) -> List[str]:
    found = subprocess.check_output(["wipefs", "--no-act", "--noheadings", "--output=TYPE", path])
    return sorted(set(found.decode().split()))


def obstacle(path: str, folder: Path) -> str:
    """Why a disk must not be written, apart from any BlueStore label."""
    if any(folder.glob("*/partition")):
        return "has partitions"
    found = [each for each in signatures(path) if each != OWN_SIGNATURE]
    if found:
        return "has a partition table" if {"dos", "gpt"} & set(found) else "holds " + ", ".join(found)
    if any(folder.glob("holders/*")):
        return "is part of another device"
    if (folder / "ro").read_text().strip() == "1":
        return "is read-only"
    if (folder / "partition").exists():
        whole = "/dev/" + folder.parent.name
        if read_label(whole) or set(signatures(whole)) - {"dos", "gpt", "PMBR"}:
            return "lies on a disk that is in use as a whole"
    os.close(os.open(path, os.O_RDONLY | os.O_EXCL))
    return ""


def describe(number: int, names: List[str]) -> Json:
    folder, path = sysfs(number), os.path.realpath(names[0])
    is_partition = (folder / "partition").exists()
    disk = {
        "path": path,
        "names": names,
        "bytes": int((folder / "size").read_text()) * 512,
        "partition": is_partition,
        "rotational": ((folder.parent if is_partition else folder) / "queue/rotational").read_text().strip() == "1",
        "usb": any(re.fullmatch(r"usb\d+", part) for part in folder.parts),
        "label": None,
        "obstacle": "",
    }
    if names != [CLAIMED_DEVICE] and may_hang(folder):
        return {**disk, "obstacle": "is not a local disk"}
    try:
        disk["label"] = label = read_label(path)
        # Another cluster's disk may be running there, or hold something else beside a stale label.
        is_foreign = label and label["finished"] and label["fsid"] != os.environ["ROOK_FSID"]
        disk["obstacle"] = obstacle(path, folder) if is_foreign or not label else ""
    except OSError as error:
        disk["obstacle"] = "is in use" if error.errno == errno.EBUSY else "cannot be read: {}".format(error.strerror)
    except subprocess.CalledProcessError:
        disk["obstacle"] = "cannot be examined"
    return disk


def hardware_id(folder: Path) -> str:
    whole, part = (
        (folder.parent, (folder / "partition").read_text()) if (folder / "partition").exists() else (folder, "")
    )
    for name in ("wwid", "device/wwid"):
        with contextlib.suppress(OSError):
            return (whole / name).read_bytes().hex() + part
    return ""


def may_hang(folder: Path) -> bool:
    """Judged from sysfs alone, down to the bottom of the stack."""
    whole = folder.parent if (folder / "partition").exists() else folder
    backing_file = whole / "loop/backing_file"
    if NEVER_OPENED.match(whole.name) or (backing_file.exists() and PODS_VOLUME.search(backing_file.read_text())):
        return True
    return any(may_hang(lower.resolve()) for lower in whole.glob("slaves/*"))


def is_plain_disk(folder: Path, names: List[str]) -> bool:
    """A disk or a partition, or a loop device that the host has given a disk's name."""
    if names == [CLAIMED_DEVICE]:
        return True
    short_names = [os.path.basename(name) for name in names if os.path.dirname(name) == "/dev"]
    return any(not STACKED.match(name) for name in short_names) and not may_hang(folder)


def all_devices(listed: Sequence[str]) -> Iterator[Tuple[int, List[str]]]:
    for number, names in device_names(listed).items():
        size = sysfs(number) / "size"
        if size.exists() and size.read_text().strip() != "0":
            yield number, names


def usable_devices(listed: Sequence[str]) -> Iterator[Tuple[int, List[str]]]:
    for number, names in all_devices(listed):
        if is_plain_disk(sysfs(number), names) or set(names) & set(listed):
            yield number, names


def survey(listed: Sequence[str]) -> List[Json]:
    disks = []
    first_paths: Dict[Any, str] = {}
    for number, names in usable_devices(listed):
        disk = describe(number, names)
        first = first_paths.setdefault(hardware_id(sysfs(number)) or number, disk["path"])
        if first != disk["path"] and not (disk["label"] or disk["obstacle"]):
            disk["obstacle"] = "has the same hardware id as " + first
        disks.append(disk)
    return disks


def erase_labels(path: str) -> None:
    with open(path, "r+b", buffering=0) as device:
        for offset in reversed(LABEL_OFFSETS):  # the one in front says that the disk has found no other use
            if parse_label(os.pread(device.fileno(), LABEL_BYTES, offset)):
                os.pwrite(device.fileno(), bytes(LABEL_BYTES), offset)
        os.fsync(device.fileno())


def may_erase(label: Json, order: Json) -> bool:
    """Our own preparation that was cut short, or the very OSD of another cluster that the user has given up."""
    if label["finished"]:
        return bool(label["uuid"] == order.get("given_up") and label["fsid"] not in ("", os.environ["ROOK_FSID"]))
    return bool(label["uuid"] == order["unfinished"])


def prepare_one(order: Json) -> str:
    """Why it failed, if it did. The disk is examined again: the order may be old, and names move."""
    found = usable_devices([order["name"]])
    disk = next((describe(number, names) for number, names in found if order["name"] in names), None)
    if not disk or disk["obstacle"] or disk["bytes"] != order["bytes"]:
        return ""
    if disk["label"]:
        if not may_erase(disk["label"], order):
            return ""
        erase_labels(disk["path"])
        if describe(os.stat(disk["path"]).st_rdev, disk["names"])["obstacle"]:
            return ""
    command = ["ceph-volume", "raw", "prepare", "--bluestore", "--no-tmpfs", "--data", disk["path"]]
    command += ["--crush-device-class", order["class"]]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    if not done.returncode:
        return ""
    label = read_label(disk["path"])
    if label and not label["finished"]:
        erase_labels(disk["path"])
    return "\n".join(done.stdout.decode(errors="replace").strip().splitlines()[-12:]) or "killed"


def write_configuration(options: Dict[str, str]) -> None:
    settings = configparser.ConfigParser(strict=False, interpolation=None)
    override = Path("/etc/ceph/ceph.conf")
    if override.exists():
        settings.read_string("\n".join(line.strip() for line in override.read_text(encoding="utf-8").splitlines()))
    settings.read_dict({"global": {"fsid": os.environ["ROOK_FSID"], "mon_host": os.environ["ROOK_CEPH_MON_HOST"]}})
    settings.read_dict({"osd": options})
    with open("/tmp/ceph.conf", "w", encoding="utf-8") as file:
        settings.write(file)
    # Which disks to use is decided before ceph-volume is asked.
    os.environ.update(CEPH_CONF=file.name, CEPH_VOLUME_ALLOW_LOOP_DEVICES="true", CEPH_VOLUME_SKIP_RESTORECON="1")


def hide_nvme_command() -> None:
    """ceph-volume would run `nvme format`, which on some drives erases every namespace. It can do without."""
    folder = tempfile.mkdtemp()
    command = Path(folder, "nvme")
    command.write_text("#!/bin/sh\nexit 1\n")
    command.chmod(0o755)
    os.environ["PATH"] = folder + os.pathsep + os.environ["PATH"]


def prepare(orders: List[Json]) -> Dict[str, str]:
    write_configuration({name: value for order in orders for name, value in order.get("options", {}).items()})
    hide_nvme_command()
    with ThreadPoolExecutor(4) as pool:
        failures = list(pool.map(prepare_one, orders))
    return {orders[index]["name"]: failure for index, failure in enumerate(failures) if failure}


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


def overwrite(descriptor: int, start: int, end: int, source: str) -> None:
    position, flushed = start, start
    while position < end:
        length = min(CHUNK_BYTES, end - position)
        position += os.pwrite(descriptor, os.urandom(length) if source == "random" else bytes(length), position)
        if position - flushed >= FLUSH_BYTES or position == end:  # unwritten pages count against the pod's memory
            os.fsync(descriptor)
            flushed = position


def overwrite_all_but_the_label(descriptor: int, source: str, passes: int) -> None:
    """The label is how the next Job finds this disk, should this one be cut short."""
    size = os.lseek(descriptor, 0, os.SEEK_END)
    for _pass in range(passes):
        overwrite(descriptor, LABEL_BYTES, size, source)


def keep_label_in_front(descriptor: int) -> None:
    """Where only a copy further in is left, which is about to be overwritten."""
    blocks = (os.pread(descriptor, LABEL_BYTES, offset) for offset in LABEL_OFFSETS)
    os.pwrite(descriptor, next(block for block in blocks if parse_label(block)), 0)
    os.fsync(descriptor)


def receipts_folder() -> Path:
    return HOST_FOLDER / ("wiped-" + os.environ["ROOK_FSID"])


def write_receipt(uuid: str, method: str) -> None:
    """Once the label is gone, only this tells a wiped disk from a missing one. A claim's Job needs none."""
    if not HOST_FOLDER.is_dir():
        return
    folder = receipts_folder()
    folder.mkdir(exist_ok=True)
    with open(str(folder / re.sub(r"[^\w-]", "_", uuid)), "w", encoding="utf-8") as file:
        file.write(method)
        file.flush()
        os.fsync(file.fileno())


def read_receipts() -> Dict[str, str]:
    return {path.name: path.read_text() for path in receipts_folder().glob("*") if path.stat().st_size}


def has_found_another_use(path: str) -> bool:
    """A file system that was made over a removed OSD can leave a copy of the label further in."""
    with open(path, "rb", buffering=0) as device:
        starts_with_label = parse_label(device.read(LABEL_BYTES))
    return not starts_with_label and bool(set(signatures(path)) - {OWN_SIGNATURE})


def wipe_disk(path: str, uuid: str, method: str, source: str, passes: int) -> None:
    if has_found_another_use(path):
        write_receipt(uuid, "reused")
        return
    descriptor = os.open(path, os.O_RDWR | os.O_EXCL)  # fails while an OSD still runs on it
    try:
        if method == "complete":
            keep_label_in_front(descriptor)
            overwrite_all_but_the_label(descriptor, source, passes)
        write_receipt(uuid, method)
    finally:
        os.close(descriptor)
    erase_labels(path)


def remove_monitor_folder(marker: Path) -> None:
    """The marker says whose folder it is, so it goes last."""
    data, folder = marker.parent, marker.parent.parent
    for path in [*data.iterdir(), *folder.iterdir()]:
        if path in (marker, data):
            continue
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(str(path))
        else:
            path.unlink()
    shutil.rmtree(str(folder))


def wipe(method: str, source: str, passes: str, listed: Sequence[str]) -> None:
    """Only what carries this cluster's fsid."""
    fsid = os.environ["ROOK_FSID"]
    disks = survey(listed)
    for disk in disks:
        if disk["label"] and disk["label"]["fsid"] == fsid:
            wipe_disk(disk["path"], disk["label"]["uuid"], method, source, int(passes))
    for marker in HOST_FOLDER.glob("mon-*/data/cluster_fsid"):
        if marker.read_text() == fsid:
            remove_monitor_folder(marker)
    unread = [disk for disk in disks if not disk["label"] and disk["obstacle"].startswith("cannot be read")]
    if unread:
        problems = "; ".join("{path} {obstacle}".format(**disk) for disk in unread)
        raise SystemExit(problems + ". It may hold this cluster's data; mend it or detach it")


def main() -> None:
    verb, *arguments = sys.argv[1:]
    if verb == "activate":
        activate(*arguments)
        return
    if verb in ("wipe", "prepare") and not os.environ.get(MAY_WRITE):
        raise SystemExit("nothing is written: this Job was started without leave to " + verb)
    if verb == "wipe":
        method, source, passes, *listed = arguments
        wipe(method, source, passes, listed)
        sys.stdout.write(json.dumps({"wiped": read_receipts()}) + "\n")
        return
    listed, failures = arguments, {}
    if verb == "prepare":
        orders, *listed = arguments
        failures = prepare(json.loads(orders))
    findings = {"disks": survey(listed), "failures": failures, "node": os.environ.get("NODE_NAME", "")}
    sys.stdout.write(json.dumps(findings) + "\n")


if __name__ == "__main__":
    main()
