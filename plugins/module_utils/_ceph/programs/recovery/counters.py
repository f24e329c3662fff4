"""Moves a rebuilt store's counters past every number that the lost one can have given out.

An OSD knows a request by its sender's number, and acknowledges one that it has seen before without carrying it out.
A client's number is its global id, and a metadata server's is an epoch of the file systems' map. A rebuilt store
counts both from the start, so new writes would be dropped in silence. The old numbers are lost, so the clock gives
the new ones: no cluster uses them up faster than it runs.
"""

import struct
import time
from pathlib import Path

from ..disk_tools import Failed, run
from . import private_monitor
from .workbench import WORK

GLOBAL_IDS_A_SECOND = 1000
# 1 January 2020. An epoch has 31 bits.
FIRST_SECOND = 1577836800
# The encoded map begins with two bytes of version and four of length.
EPOCH_OFFSET = 6


def with_epoch(encoded_map: bytes, old: int, new: int) -> bytes:
    if struct.unpack_from("<I", encoded_map, EPOCH_OFFSET)[0] != old:
        raise Failed("this Ceph stores its map of file systems in an unknown form")
    return encoded_map[:EPOCH_OFFSET] + struct.pack("<I", new) + encoded_map[EPOCH_OFFSET + 4 :]


def set_mds_epoch(store: Path, old: int, new: int) -> None:
    """No command of Ceph does this."""
    tool, file = ["ceph-kvstore-tool", "rocksdb", str(store / "store.db")], WORK / "mdsmap"
    run(*tool, "get", "mdsmap", str(old), "out", str(file))
    file.write_bytes(with_epoch(file.read_bytes(), old, new))
    run(*tool, "set", "mdsmap", str(new), "in", str(file))
    for bound in ("first_committed", "last_committed"):
        run(*tool, "set", "mdsmap", bound, "ver", str(new))


def move_ahead(store: Path) -> None:
    seconds = int(time.time()) - FIRST_SECOND
    first_id = seconds * GLOBAL_IDS_A_SECOND
    # A monitor sets this many ids aside, and after a restart goes on behind them.
    with private_monitor.running(store, "--mon-globalid-prealloc={}".format(first_id)):
        old_epoch = private_monitor.ask("fs", "dump")["epoch"]
    set_mds_epoch(store, old_epoch, seconds)
    with private_monitor.running(store):
        if private_monitor.ask("fs", "dump")["epoch"] < seconds or private_monitor.new_global_id() < first_id:
            raise Failed("the rebuilt store would give out numbers that the OSDs have seen before")
