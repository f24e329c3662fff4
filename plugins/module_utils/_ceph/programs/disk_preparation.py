"""Makes OSDs of blank disks."""

import configparser
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Dict, List

from .block_devices import Json, usable_devices
from .bluestore_labels import erase_labels, read_label
from .disk_survey import describe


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
