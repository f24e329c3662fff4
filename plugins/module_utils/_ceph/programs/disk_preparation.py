"""Makes OSDs of blank disks: the last checks for every format, and the raw format itself."""

import contextlib
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Callable, Dict, List, Optional, Sequence

from .block_devices import Json, is_claimed, usable_devices
from .bluestore_labels import erase_labels, read_label
from .disk_encryption import encrypt, is_encrypted_by_this_cluster, opened
from .disk_erasing import erase_start
from .disk_lvm import Group, settings_for
from .disk_lvm_preparation import discard_leftovers, make_osds
from .disk_survey import describe, groups_on_node
from .disk_tools import Failed, restrain_ceph_volume, run_ceph_volume, write_configuration


def may_erase(label: Json, order: Json) -> bool:
    """Our own preparation that was cut short, or the very OSD of another cluster that the user has given up."""
    if label["finished"]:
        return bool(label["uuid"] == order.get("given_up") and label["fsid"] not in ("", os.environ["ROOK_FSID"]))
    return bool(label["uuid"] == order["unfinished"])


def examine_again(name: str, groups: Sequence[Group]) -> Optional[Json]:
    """The ordered disk as it is now. The order may be old, and names move."""
    for number, names in usable_devices([name]):
        if name in names:
            return describe(number, names, groups)
    return None


def is_unused_and_as_ordered(disk: Json, order: Json, role: str) -> bool:
    if disk["bytes"] != order["bytes"]:
        return False
    if disk["group"]:  # it takes one more volume of the kind that it has
        return bool(order["share"]) and all(volume["role"] == role for volume in disk["volumes"])
    if disk["obstacle"]:
        return False
    return not disk["label"] or may_erase(disk["label"], order)


def blank_disks_for(order: Json, groups: Sequence[Group]) -> Dict[str, Json]:
    """The order's disks by role, with what may be erased gone. Empty unless every one of them is as ordered."""
    parts = {"block": order, **{each["role"]: each for each in order["metadata"]}}
    disks = {}
    for role, ordered in parts.items():
        disk = examine_again(ordered["name"], groups)
        if not disk or not is_unused_and_as_ordered(disk, ordered, role):
            return {}
        disks[role] = disk
    if len({disk["path"] for disk in disks.values()}) < len(disks):
        return {}
    if not all(erase_what_is_left(disk) for disk in disks.values()):
        return {}
    return disks


def erase_what_is_left(disk: Json) -> bool:
    """Erases its label, or our own LUKS header. False if that brings something else to light."""
    path = disk["path"]
    if is_claimed(disk["names"]) and is_encrypted_by_this_cluster(path):
        erase_start(path)
    elif disk["label"]:
        erase_labels(path)
    else:
        return True
    return not describe(os.stat(path).st_rdev, disk["names"])["obstacle"]


def erase_label_of_failed_preparation(path: str) -> None:
    label = read_label(path)
    if label and not label["finished"]:
        erase_labels(path)


def format_raw(order: Json, paths: Dict[str, str]) -> None:
    arguments = ["--bluestore", "--no-tmpfs", "--crush-device-class", order["class"]]
    for role, path in paths.items():
        arguments += ["--data" if role == "block" else "--block." + role, path]
    (osd_id,) = order["ids"]
    if osd_id is not None:
        arguments += ["--osd-id", str(osd_id)]
    try:
        run_ceph_volume("raw", "prepare", *arguments, lvm_settings=settings_for([]))
    except Failed:
        if not (read_label(paths["block"]) or {}).get("finished"):
            for path in paths.values():
                erase_label_of_failed_preparation(path)
        raise


def prepare_raw(order: Json) -> None:
    paths = {role: disk["path"] for role, disk in blank_disks_for(order, groups=()).items()}
    if not paths:
        return
    with contextlib.ExitStack() as while_formatting:
        if order["encrypted"]:
            for role, path in list(paths.items()):
                encrypt(path, order["claim"])
                paths[role] = while_formatting.enter_context(opened(path))
        format_raw(order, paths)


def prepare_lvm(order: Json, listed: Sequence[str]) -> None:
    disks = blank_disks_for(order, groups_on_node(listed))
    if disks:
        make_osds(order, disks, listed)


def failure_of(work: Callable[..., None], *arguments: object) -> str:
    """Why the work failed, if it did. One disk's failure does not keep the others from becoming OSDs."""
    try:
        work(*arguments)
    except (Failed, OSError) as failure:
        return str(failure)
    return ""


def prepare(orders: List[Json], listed: Sequence[str]) -> Dict[str, str]:
    """The failures, by disk. A disk that is no longer as ordered is left alone, and the next survey says why."""
    write_configuration({name: value for order in orders for name, value in order["options"].items()})
    restrain_ceph_volume()
    failures = {}
    for order in orders:
        if order["leftovers"] is not None:
            leftovers = set(map(tuple, order["leftovers"]))
            failures[order["name"]] = failure_of(discard_leftovers, leftovers, listed)
    orders = [order for order in orders if not failures.get(order["name"])]

    raw = [order for order in orders if not order["share"]]
    with ThreadPoolExecutor(4) as pool:
        results = {order["name"]: pool.submit(failure_of, prepare_raw, order) for order in raw}
    failures.update({name: result.result() for name, result in results.items()})
    # One at a time, since ceph-volume reads LVM's metadata without a lock.
    for order in orders:
        if order["share"]:
            failures[order["name"]] = failure_of(prepare_lvm, order, listed)
    return {name: failure for name, failure in failures.items() if failure}
