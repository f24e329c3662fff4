"""Makes OSDs of blank disks."""

import configparser
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Dict, List, Optional

from .block_devices import Json, usable_devices
from .bluestore_labels import erase_labels, read_label
from .disk_survey import describe


def may_erase(label: Json, order: Json) -> bool:
    """Our own preparation that was cut short, or the very OSD of another cluster that the user has given up."""
    if label["finished"]:
        return bool(label["uuid"] == order.get("given_up") and label["fsid"] not in ("", os.environ["ROOK_FSID"]))
    return bool(label["uuid"] == order["unfinished"])


def examine_again(order: Json) -> Optional[Json]:
    """The ordered disk as it is now. The order may be old, and names move."""
    for number, names in usable_devices([order["name"]]):
        if order["name"] in names:
            return describe(number, names)
    return None


def is_unused_and_as_ordered(disk: Json, order: Json) -> bool:
    if disk["obstacle"] or disk["bytes"] != order["bytes"]:
        return False
    return not disk["label"] or may_erase(disk["label"], order)


def erase_label_of_failed_preparation(path: str) -> None:
    label = read_label(path)
    if label and not label["finished"]:
        erase_labels(path)


def format_with_ceph_volume(path: str, device_class: str) -> str:
    """Why it failed, if it did."""
    command = ["ceph-volume", "raw", "prepare", "--bluestore", "--no-tmpfs", "--data", path]
    command += ["--crush-device-class", device_class]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    if not done.returncode:
        return ""
    erase_label_of_failed_preparation(path)
    last_lines = done.stdout.decode(errors="replace").strip().splitlines()[-12:]
    return "\n".join(last_lines) or "killed"


def prepare_one(order: Json) -> str:
    """Why it failed, if it did. A disk that is no longer as ordered is left alone, and the next survey says why."""
    disk = examine_again(order)
    if not disk or not is_unused_and_as_ordered(disk, order):
        return ""
    path = disk["path"]
    if disk["label"]:
        erase_labels(path)
        without_label = describe(os.stat(path).st_rdev, disk["names"])
        if without_label["obstacle"]:
            return ""
    return format_with_ceph_volume(path, order["class"])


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
