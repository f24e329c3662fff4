"""What the pods of a CSI driver may do outside their namespace. The operator must hold all that it grants."""

from __future__ import annotations

from .._engine.kind_rows import rule

_STORAGE = "storage.k8s.io"
_SNAPSHOTS = "snapshot.storage.k8s.io"
FOLLOW = "get list watch"

CONTROLLER = (
    rule("", "persistentvolumes", f"{FOLLOW} create patch delete"),
    rule("", "persistentvolumeclaims", f"{FOLLOW} update"),
    rule("", "persistentvolumeclaims/status", "patch"),
    rule("", "nodes", FOLLOW),
    rule("", "events", "create patch"),
    rule(_STORAGE, "storageclasses csinodes volumeattributesclasses", FOLLOW),
    rule(_STORAGE, "volumeattachments", f"{FOLLOW} patch"),
    rule(_STORAGE, "volumeattachments/status", "patch"),
    rule(_SNAPSHOTS, "volumesnapshotclasses", FOLLOW),
    # It keeps a snapshot from being deleted while a volume is made from it.
    rule(_SNAPSHOTS, "volumesnapshots", f"{FOLLOW} update"),
    rule(_SNAPSHOTS, "volumesnapshotcontents", f"{FOLLOW} update patch"),
    rule(_SNAPSHOTS, "volumesnapshotcontents/status", "update patch"),
)
# The node's labels give its place in CRUSH, for read affinity.
CEPHFS_NODE_PLUGIN = (rule("", "nodes", "get"),)
# After a restart it looks for the volumes that rbd-nbd had mapped.
RBD_NODE_PLUGIN = (
    rule("", "nodes persistentvolumes", "get"),
    rule(_STORAGE, "volumeattachments", "get list"),
)
# Within the namespace.
LEADER_ELECTION = (rule("coordination.k8s.io", "leases", "get create update"),)
