"""Creates a monitor's store if there is none, and refuses one from another cluster.

Usage: monitor_store.py NAME FOLDER KEYRING, where FOLDER is the parent of the store.
"""

import errno
import os
import pwd
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

MONITOR_MAP = "/tmp/monmap"


def create(name: str, store: Path, keyring: str, fsid: str) -> None:
    """Built aside and renamed, so that a store is either whole or absent."""
    draft = store.with_name("draft")
    shutil.rmtree(str(draft), ignore_errors=True)
    names = os.environ["ROOK_CEPH_MON_INITIAL_MEMBERS"].split(",")
    addresses = re.findall(r"\[[^\]]*\]", os.environ["ROOK_CEPH_MON_HOST"])
    members = [word for index, member in enumerate(names) for word in ("--addv", member, addresses[index])]
    subprocess.check_call(["monmaptool", "--create", "--clobber", "--fsid", fsid, *members, MONITOR_MAP])
    subprocess.check_call(
        ["ceph-mon", "--mkfs", "--id", name, "--mon-data", str(draft), "--monmap", MONITOR_MAP, "--keyring", keyring]
    )
    (draft / "cluster_fsid").write_text(fsid)
    subprocess.check_call(["sync", "--file-system", str(draft)])
    draft.rename(store)


def require_quorum(keyring: str) -> None:
    """Blank monitors among themselves would found an empty cluster under the old fsid."""
    connection = ["--conf", os.devnull, "--mon-host", os.environ["ROOK_CEPH_MON_HOST"], "--keyring", keyring]
    if subprocess.call(["ceph", *connection, "--connect-timeout", "30", "mon", "stat"]):
        raise SystemExit(
            "this monitor has no store, and there is no quorum to copy one from. If all are lost, run ceph_recover"
        )


def require_free_port(name: str) -> None:
    """With a store, this monitor could take the port from its present user after a reboot."""
    index = os.environ["ROOK_CEPH_MON_INITIAL_MEMBERS"].split(",").index(name)
    address, port = re.findall(r"v2:([0-9.]+):([0-9]+)", os.environ["ROOK_CEPH_MON_HOST"])[index]
    with socket.socket() as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            listener.bind((address, int(port)))
        except OSError as error:
            if error.errno == errno.EADDRINUSE:  # on the pod network the address is a Service's, and not ours to bind
                raise SystemExit(
                    "{}:{} is in use, perhaps by another cluster's monitor".format(address, port)
                ) from None


def on_store(name: str, store: Path, *arguments: str) -> None:
    subprocess.check_call(["ceph-mon", "--id", name, "--mon-data", str(store), "--no-mon-config", *arguments])


def read_monitor_map(name: str, store: Path) -> str:
    """Leaves the map in MONITOR_MAP, and returns it as text."""
    on_store(name, store, "--extract-monmap", MONITOR_MAP)
    return subprocess.check_output(["monmaptool", "--print", MONITOR_MAP]).decode()


def mark_if_it_is_ours(name: str, store: Path, fsid: str) -> None:
    """A store that Rook made has no mark, so its own map has to say whose it is."""
    try:
        is_ours = "fsid " + fsid in read_monitor_map(name, store).splitlines()
    finally:
        subprocess.check_call(["chown", "-R", "--reference", str(store), str(store)])  # reading it made files
    if is_ours:
        draft = store / "cluster_fsid.new"
        draft.write_text(fsid)
        subprocess.check_call(["sync", str(draft)])
        draft.rename(store / "cluster_fsid")


def drop_other_monitors(name: str, store: Path) -> None:
    members = re.findall(r" mon\.(\w+)$", read_monitor_map(name, store), re.M)
    if members != [name]:
        subprocess.check_call(
            ["monmaptool", MONITOR_MAP, *(word for other in members if other != name for word in ("--rm", other))]
        )
        on_store(name, store, "--inject-monmap", MONITOR_MAP)


def main() -> None:
    name, folder, keyring = sys.argv[1:]
    store, fsid = Path(folder, "data"), os.environ["ROOK_FSID"]
    if not store.exists() or not any(store.iterdir()):
        require_free_port(name)
        if os.environ.get("HAS_HAD_QUORUM"):
            require_quorum(keyring)
        create(name, store, keyring, fsid)
    marker = store / "cluster_fsid"
    if not marker.exists():
        mark_if_it_is_ours(name, store, fsid)
    if not marker.exists() or marker.read_text() != fsid:
        raise SystemExit(
            "mon-{} under dataDirHostPath on this node holds another cluster's monitor. "
            "Move it away, if that cluster is gone for good.".format(name)
        )
    # A monitor falls back on this copy of its key, which a rotation has to reach too.
    draft = store / "keyring.new"
    shutil.copyfile(keyring, str(draft))
    shutil.chown(str(draft), "ceph", "ceph")
    draft.chmod(0o600)
    current = store / "keyring"
    if current.exists() and current.read_bytes() != draft.read_bytes():
        current.rename(store / "keyring.previous")  # the key that works, if an old backup was restored
    draft.rename(current)
    is_survivor = os.environ.get("SOLE_SURVIVOR") == name
    if is_survivor:
        drop_other_monitors(name, store)
    if is_survivor or marker.stat().st_uid != pwd.getpwnam("ceph").pw_uid:  # the user's number differs between images
        subprocess.check_call(["chown", "-R", "ceph:ceph", str(store)])


if __name__ == "__main__":
    main()
