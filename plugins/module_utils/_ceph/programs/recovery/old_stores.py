"""Finds the monitors' stores on a node or a claim, and reads each from a copy. No old store is ever written."""

import fcntl
import os
import re
import shutil
from pathlib import Path
from typing import Dict, List

from ..block_devices import Json
from ..disk_tools import Failed, run
from . import private_monitor
from .old_osds import key_in
from .private_monitor import Damaged, ask
from .workbench import DATA, WORK, alone, note

COPY = WORK / "store"
DISK_KEY = re.compile(r"dm-crypt/osd/([0-9a-f-]{36})/luks")


def folders(claim_of: str) -> Dict[str, Path]:
    """Each monitor's store by its name, whether or not anything is left of it."""
    if claim_of:
        return {claim_of: DATA / "data"}
    return {name[len("mon-") :]: DATA / name / "data" for name in os.listdir(str(DATA)) if name.startswith("mon-")}


def is_in_use(store: Path) -> bool:
    """RocksDB locks this file for as long as a monitor runs."""
    lock = store / "store.db" / "LOCK"
    if not lock.exists():
        return False
    with open(str(lock), "rb") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return True
    return False


def copy_of(store: Path) -> Path:
    shutil.rmtree(str(COPY), ignore_errors=True)
    # A monitor compacts as it starts. Without room for that, a whole store would pass for a damaged one.
    needed = 3 * sum(path.stat().st_size for path in store.rglob("*") if path.is_file()) + 2**28
    if shutil.disk_usage(str(WORK)).free < needed:
        raise Failed("a copy of the store needs {} MiB of the node's ephemeral storage".format(needed // 2**20))
    run("cp", "-R", str(store), str(COPY))
    (COPY / "kv_backend").write_text("rocksdb\n")
    return COPY


def describe_osds(osd_map: Json, tree: Json) -> List[Json]:
    hosts = {child: node["name"] for node in tree["nodes"] for child in node.get("children", ())}
    return [
        {
            "id": osd["osd"],
            "uuid": osd["uuid"],
            "is_needed": bool(osd["up"] or osd["in"]) and bool(osd["up_from"]) and "destroyed" not in osd["state"],
            "host": hosts.get(osd["osd"], ""),
        }
        for osd in osd_map["osds"]
    ]


def read_maps() -> Json:
    """What the private monitor says of the cluster."""
    osd_map = ask("osd", "dump")
    return {
        "fsid": osd_map["fsid"],
        "osd_epoch": osd_map["epoch"],
        "osd_release": osd_map.get("require_osd_release", ""),
        "has_noout": "noout" in osd_map["flags"].split(","),
        "osds": describe_osds(osd_map, ask("osd", "tree")),
    }


def read_keys() -> Json:
    stored = ask("config-key", "dump", "dm-crypt/osd/")
    matches = [(DISK_KEY.fullmatch(name), key) for name, key in stored.items()]
    return {
        "keys": {each["entity"]: {"key": each["key"], "caps": each["caps"]} for each in ask("auth", "export")},
        "disk_keys": {match.group(1): key.strip() for match, key in matches if match},
    }


def read_store(store: Path) -> Json:
    copy = copy_of(store)
    try:
        monitor_map = str(WORK / "old-monmap")
        run(*private_monitor.on_store(copy, "--extract-monmap", monitor_map))
        printed = run("monmaptool", "--print", monitor_map)
        versions = run("ceph-monstore-tool", str(copy), "show-versions", "--", "--map-type", "paxos")
    except Failed as failure:
        raise Damaged(str(failure)) from None
    with private_monitor.running(copy):
        filesystems = ask("fs", "dump")["filesystems"]
        return {
            **read_maps(),
            **read_keys(),
            "monitor_key": key_in(store / "keyring"),
            "members": private_monitor.members_of(Path(monitor_map)),
            "release": number_after("min_mon_release", printed),
            "commits": number_after("last +committed:", versions),
            "fscids": {each["mdsmap"]["fs_name"]: each["id"] for each in filesystems},
        }


def number_after(words: str, text: str) -> int:
    match = re.search(words + r"\s+(\d+)", text)
    return int(match.group(1)) if match else 0


def describe(name: str, store: Path) -> Json:
    if not any((store / "store.db").glob("*")):
        return {"name": name, "damage": "it is empty"}
    if is_in_use(store):
        return {"name": name, "is_in_use": True}
    marker = store / "min_mon_release"
    release = number_after("", " " + marker.read_text()) if marker.exists() else 0
    try:
        return {"name": name, **read_store(store)}
    except Damaged as damage:
        return {"name": name, "release": release, "damage": str(damage)}
    finally:
        shutil.rmtree(str(COPY), ignore_errors=True)


def examine(claim_of: str) -> None:
    with alone():
        note("stores", [describe(name, store) for name, store in sorted(folders(claim_of).items())])
