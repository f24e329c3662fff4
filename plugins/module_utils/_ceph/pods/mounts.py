"""The volumes of Ceph's pods, and where the containers see them."""

from __future__ import annotations

import posixpath

from ..._core.objects import Json
from .. import names

PROGRAMS_PATH = "/opt/daytwo"
KEYRING_PATH = "/etc/ceph-keyring/keyring"

# The volume's name, its path in the container, and its source as a pod's spec has it.
Mount = tuple[str, str, Json]


def empty_dir_mount(name: str, path: str) -> Mount:
    return (name, path, {"emptyDir": {}})


def host_mount(name: str, path: str, host_path: str) -> Mount:
    return (name, path, {"hostPath": {"path": host_path, "type": "DirectoryOrCreate"}})


def claim_mount(name: str, path: str, claim: str) -> Mount:
    return (name, path, {"persistentVolumeClaim": {"claimName": claim}})


def projected_mount(name: str, path: str, sources: list[Json]) -> Mount:
    return (name, path, {"projected": {"sources": sources}})


def keyring_mount(secret: str) -> Mount:
    """Returns the mount that puts this Secret's keyring at KEYRING_PATH."""
    return ("keyring", posixpath.dirname(KEYRING_PATH), {"secret": {"secretName": secret}})


PROGRAMS_MOUNT: Mount = ("programs", PROGRAMS_PATH, {"configMap": {"name": names.PROGRAMS}})
OVERRIDE_MOUNT: Mount = (
    names.OVERRIDE,
    "/etc/ceph",
    {"configMap": {"name": names.OVERRIDE, "optional": True, "items": [{"key": "config", "path": "ceph.conf"}]}},
)
SOCKETS_MOUNT = empty_dir_mount("ceph-daemons-sock-dir", "/run/ceph")
# What every daemon's container has.
DAEMON_MOUNTS: list[Mount] = [
    PROGRAMS_MOUNT,
    OVERRIDE_MOUNT,
    SOCKETS_MOUNT,
    empty_dir_mount("crash-reports", "/var/lib/ceph/crash"),
    ("crash-keyring", "/etc/ceph-crash", {"secret": {"secretName": names.CRASH_KEYRING, "optional": True}}),
]
