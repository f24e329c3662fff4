"""Rook's names, which people's scripts and Rook's toolbox rely on."""

from __future__ import annotations

KIND = "CephCluster"
POOL, FILESYSTEM, SUBVOLUME_GROUP = "CephBlockPool", "CephFilesystem", "CephFilesystemSubVolumeGroup"
OBJECT_STORE, OBJECT_USER, CLIENT = "CephObjectStore", "CephObjectStoreUser", "CephClient"
DEPENDANT_KINDS = (POOL, FILESYSTEM, SUBVOLUME_GROUP, OBJECT_STORE, OBJECT_USER, CLIENT)

IDENTITY = "rook-ceph-mon"
ENDPOINTS = "rook-ceph-mon-endpoints"
CONNECTION = "rook-ceph-config"
OVERRIDE = "rook-config-override"
MONITOR_KEYRING = "rook-ceph-mons-keyring"
ADMIN_KEYRING = "rook-ceph-admin-keyring"
BOOTSTRAP_KEYRING = "rook-ceph-osd-bootstrap-keyring"
DASHBOARD_PASSWORD = "rook-ceph-dashboard-password"
CRASH_KEYRING = "rook-ceph-crash-collector-keyring"
PROGRAMS = "rook-ceph-programs"
WRITTEN_OFF_BUDGET = "rook-ceph-osd-written-off"
RECOVERY_WATCHER = "rook-ceph-recovery-watcher"
TOOLBOX = "rook-ceph-tools"
ROOK_OPERATOR = "rook-ceph-operator"

DEFAULT_ACCOUNT = "rook-ceph-default"
MANAGER_ACCOUNT = "rook-ceph-mgr"
OSD_ACCOUNT = "rook-ceph-osd"
PROBE_ACCOUNT = "rook-ceph-cmd-reporter"

DAEMON_TYPE = "ceph_daemon_type"
DAEMON_ID = "ceph_daemon_id"
VERSION_LABEL = "ceph-version"
WIPE_PART = "wipe"
KEY_ROUND = "daytwo.io/key-round"
DO_NOT_RECONCILE = "ceph.rook.io/do-not-reconcile"


def app(daemon_type: str) -> str:
    return f"rook-ceph-{daemon_type}"


def daemon(daemon_type: str, daemon_id: str | int) -> str:
    return f"rook-ceph-{daemon_type}-{daemon_id}"


def index_of(name: str) -> int:
    """The reverse of `letters`, up to zz. Any other name is not one that we gave, and has -1."""
    return next((index for index in range(26 * 27) if letters(index) == name), -1)


def letters(index: int) -> str:
    """a to z, then aa, ab and so on."""
    return (letters(index // 26 - 1) if index >= 26 else "") + chr(ord("a") + index % 26)
