"""Rook's names, which people's scripts and Rook's toolbox rely on."""

from __future__ import annotations

from collections.abc import Sequence

# Kinds
KIND = "CephCluster"
POOL = "CephBlockPool"
FILESYSTEM = "CephFilesystem"
SUBVOLUME_GROUP = "CephFilesystemSubVolumeGroup"
OBJECT_STORE = "CephObjectStore"
OBJECT_USER = "CephObjectStoreUser"
CLIENT = "CephClient"
BUCKET_CLAIM = "ObjectBucketClaim"

# Secrets
IDENTITY = "rook-ceph-mon"  # the fsid, the monitors' key and the administrator's key
CONNECTION = "rook-ceph-config"  # where the monitors are, for daemons and the toolbox
MONITOR_KEYRING = "rook-ceph-mons-keyring"
ADMIN_KEYRING = "rook-ceph-admin-keyring"
BOOTSTRAP_KEYRING = "rook-ceph-osd-bootstrap-keyring"
CRASH_KEYRING = "rook-ceph-crash-collector-keyring"
DASHBOARD_PASSWORD = "rook-ceph-dashboard-password"

# ConfigMaps
ENDPOINTS = "rook-ceph-mon-endpoints"
OVERRIDE = "rook-config-override"
PROGRAMS = "rook-ceph-programs"
RECOVERY = "rook-ceph-recovery"

# Deployments
RECOVERY_WATCHER = "rook-ceph-recovery-watcher"
TOOLBOX = "rook-ceph-tools"
ROOK_OPERATOR = "rook-ceph-operator"

# The PodDisruptionBudget of OSDs that are down and out
DOWN_AND_OUT_BUDGET = "rook-ceph-osd-written-off"

# The subvolume group that every file system has
DEFAULT_GROUP = "csi"

# Service accounts
DEFAULT_ACCOUNT = "rook-ceph-default"
MANAGER_ACCOUNT = "rook-ceph-mgr"
OSD_ACCOUNT = "rook-ceph-osd"
PROBE_ACCOUNT = "rook-ceph-cmd-reporter"
SERVICE_ACCOUNTS = (DEFAULT_ACCOUNT, MANAGER_ACCOUNT, OSD_ACCOUNT, PROBE_ACCOUNT)

# In the order in which they come up and are upgraded.
DAEMON_TYPES = ("mon", "mgr", "osd", "mds", "rgw")

# Labels and annotations
DAEMON_TYPE = "ceph_daemon_type"
DAEMON_ID = "ceph_daemon_id"
CLAIM_LABEL = "ceph.rook.io/pvc"
VERSION_LABEL = "ceph-version"
DO_NOT_RECONCILE = "ceph.rook.io/do-not-reconcile"
# The labels that name the resource of a metadata server or a gateway, each with that resource's kind.
OWNER_LABELS = {"rook_file_system": FILESYSTEM, "rook_object_store": OBJECT_STORE}
KEY_ROUND = "daytwo.io/key-round"
# The type of CRUSH bucket that each node label names, from the largest to the smallest.
TOPOLOGY_LABELS = {
    "topology.kubernetes.io/region": "region",
    "topology.kubernetes.io/zone": "zone",
    "topology.rook.io/datacenter": "datacenter",
    "topology.rook.io/room": "room",
    "topology.rook.io/pod": "pod",
    "topology.rook.io/pdu": "pdu",
    "topology.rook.io/row": "row",
    "topology.rook.io/rack": "rack",
    "topology.rook.io/chassis": "chassis",
}

# Values of the label daytwo.io/part
IDENTITY_PART = "identity"
WIPE_PART = "wipe"

_NAMES_UP_TO_ZZ = 26 * 27


def app(daemon_type: str) -> str:
    """Returns the label `app` of the daemons of this type."""
    return f"rook-ceph-{daemon_type}"


def daemon(daemon_type: str, daemon_id: str | int) -> str:
    """Returns the name of a daemon's Deployment."""
    return f"rook-ceph-{daemon_type}-{daemon_id}"


def letters(index: int) -> str:
    """Returns the id of the daemon with this index: a to z, then aa, ab and so on."""
    last_letter = chr(ord("a") + index % 26)
    if index < 26:
        return last_letter
    return letters(index // 26 - 1) + last_letter


def index_of(name: str) -> int:
    """Returns the index that `letters` turns into this id, up to zz. Any other id is not one that we gave: -1."""
    for index in range(_NAMES_UP_TO_ZZ):
        if letters(index) == name:
            return index
    return -1


def list_daemons(daemon_type: str, daemon_ids: Sequence[str | int], most: int = 6) -> str:
    """The daemons as Ceph names them, such as "osd.1, osd.2". A long list ends in "and 3 more"."""
    named = ", ".join(f"{daemon_type}.{daemon_id}" for daemon_id in daemon_ids[:most])
    if len(daemon_ids) > most:
        return f"{named} and {len(daemon_ids) - most} more"
    return named
