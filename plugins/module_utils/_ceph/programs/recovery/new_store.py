"""Makes the store of the first new monitor: from a copy of an old one, or from the maps that an OSD holds."""

import base64
import contextlib
import hashlib
import os
import shutil
from pathlib import Path
from typing import Dict, List

from ..block_devices import Json
from ..disk_tools import Failed, run
from . import counters, old_osds, old_stores, private_monitor
from .old_stores import COPY
from .private_monitor import ask, ceph
from .workbench import DATA, MEMORY, WORK, alone, note

PACKED = WORK / "packed.tar.gz"
RECEIVED = WORK / "received.tar.gz"
# A file beside a store that a recovery has put there. It names that recovery.
MARK = "recovery"


def rebuild(osd: Json, keyring: str, key_types: List[str]) -> None:
    """One OSD is enough, if no other has a newer map: it keeps every map that the monitors had kept."""
    shutil.rmtree(str(COPY), ignore_errors=True)
    COPY.mkdir()
    with old_osds.folder_of(osd) as folder:
        fsid = (folder / "ceph_fsid").read_text().strip()
        # The first pass takes 1 for the oldest epoch, and only a second one corrects that.
        for _pass in range(2):
            run(*old_osds.objectstore_tool(folder, "update-mon-db"), "--mon-store-path", str(COPY))

    monitor_map = str(WORK / "first-monmap")
    member = ["--addv", private_monitor.NAME, private_monitor.ADDRESSES]
    ciphers = ["--auth-allowed-ciphers", ",".join(key_types)] if key_types else []
    run("monmaptool", "--create", "--clobber", "--fsid", fsid, *member, *ciphers, monitor_map)
    keys = str(in_memory("keyring", keyring))
    run("ceph-monstore-tool", str(COPY), "rebuild", "--", "--keyring", keys, "--monmap", monitor_map)
    (COPY / "kv_backend").write_text("rocksdb\n")
    shutil.copyfile(keys, str(COPY / "keyring"))


def in_memory(name: str, text: str) -> Path:
    (MEMORY / name).write_text(text)
    return MEMORY / name


def read_maps_of(osd: Json, keyring: str, key_types: List[str]) -> None:
    """A trial of the rebuild, which tells what OSDs the cluster has."""
    with alone():
        rebuild(osd, keyring, key_types)
        with private_monitor.running(COPY):
            note("maps", old_stores.read_maps())


def forget_running_daemons(lost_osds: List[int]) -> None:
    """The maps list the daemons as they last ran. Each would pass for serving until Ceph gave up on it."""
    osds = ask("osd", "dump")["osds"]
    ceph("osd", "set", "noout")
    were_up = [str(osd["osd"]) for osd in osds if osd["up"]]
    if were_up:
        ceph("osd", "down", *were_up)
    if lost_osds:
        ceph("osd", "out", *map(str, lost_osds))

    managers = ask("mgr", "dump")
    for name in filter(None, [*(standby["name"] for standby in managers["standbys"]), managers["active_name"]]):
        ceph("mgr", "fail", name)

    mds_maps = ask("fs", "dump")
    with_a_rank = [daemon for each in mds_maps["filesystems"] for daemon in each["mdsmap"]["info"].values()]
    with_a_rank.sort(key=lambda daemon: daemon["state"] != "up:standby-replay")
    for daemon in [*mds_maps["standbys"], *with_a_rank]:
        with contextlib.suppress(Failed):  # Ceph may ask for a confirmation, and then drops it by itself in time
            ceph("mds", "fail", str(daemon["gid"]))


def put_keys(keyring: str, disk_keys: Dict[str, str]) -> None:
    if keyring:
        ceph("auth", "import", "-i", str(in_memory("keyring", keyring)))
    for uuid, key in disk_keys.items():
        ceph("config-key", "set", "dm-crypt/osd/{}/luks".format(uuid), "-i", str(in_memory("key", key)))


def build(source: Json, keyring: str, disk_keys: Dict[str, str], lost_osds: List[int], monitor: Json) -> Json:
    """Leaves the store in PACKED, and returns that file's size and digest."""
    with alone():
        if "osd" in source:
            rebuild(source["osd"], source["keyring"], source["key_types"])
            counters.move_ahead(COPY)
        else:
            old_stores.copy_of(old_stores.folders(source["claim_of"])[source["monitor"]])
        with private_monitor.running(COPY):
            put_keys(keyring, disk_keys)
            forget_running_daemons(lost_osds)
        private_monitor.make_sole_member(COPY, monitor["name"], monitor["addresses"])
        (COPY / "cluster_fsid").write_text(monitor["fsid"])
        run("tar", "-czf", str(PACKED), "-C", str(COPY), ".")
        return {"bytes": PACKED.stat().st_size, "digest": digest_of(PACKED)}


def digest_of(path: Path) -> str:
    digest = hashlib.sha256()
    with open(str(path), "rb") as file:
        for block in iter(lambda: file.read(2**20), b""):
            digest.update(block)
    return digest.hexdigest()


def send(offset: int, length: int) -> str:
    with open(str(PACKED), "rb") as file:
        return base64.b64encode(os.pread(file.fileno(), length, offset)).decode()


def receive(offset: int, content: str) -> None:
    with open(str(RECEIVED), "ab") as file:
        file.truncate(offset)
        file.write(base64.b64decode(content))


def install(name: str, digest: str, recovery: str) -> None:
    """Built aside and renamed, so that the monitor's folder is either whole or absent."""
    with alone():
        if digest_of(RECEIVED) != digest:
            raise Failed("the store was damaged on its way here; run again")
        folder, draft = DATA / ("mon-" + name), DATA / ("draft-of-mon-" + name)
        shutil.rmtree(str(draft), ignore_errors=True)
        if folder.exists():
            # Only what this very recovery has put here, before it was cut short. No monitor has run on that.
            if not (folder / MARK).exists() or (folder / MARK).read_text() != recovery:
                raise Failed("mon-{} exists under dataDirHostPath, and is left alone".format(name))
            folder.rename(draft)
            shutil.rmtree(str(draft))
        (draft / "data").mkdir(parents=True)
        run("tar", "-xzf", str(RECEIVED), "-C", str(draft / "data"))
        (draft / MARK).write_text(recovery)
        (draft / "data").chmod(0o700)
        run("chown", "-R", "ceph:ceph", str(draft / "data"))
        run("sync", "--file-system", str(draft))
        draft.rename(folder)
        run("sync", "--file-system", str(folder))
