"""The Secrets that hold Ceph's keys."""

from __future__ import annotations

from collections.abc import Mapping

from ..._core.objects import Json, Ref, encoded
from ..._engine.plan import Action
from ..._kube.api_types import SECRET
from ..._kube.ownership import KEYS, owner_labels
from .. import names
from ..model.admin import IssueKey
from ..model.cluster import Cluster, ExistingCluster
from ..model.keys import ADMIN_CAPS, MONITORS, PLACEHOLDER_IDENTITY, keyring
from .metadata import with_cluster_metadata


def key_secret(cluster: ExistingCluster, name: str, **content: object) -> Json:
    """Builds a Secret for a key. Without `data`, it is one whose key is filled in when it is created."""
    labels = owner_labels(cluster.ref, KEYS)
    return SECRET.build(cluster.ref.namespace, name, labels, type="kubernetes.io/rook", **content)


def keyring_name(daemon_type: str, daemon_id: str) -> str:
    """Returns the name of the Secret with a daemon's own key."""
    return f"{names.daemon(daemon_type, daemon_id)}-keyring"


def issue_key(cluster: Cluster, secret_name: str, entity: str, caps: Mapping[str, str]) -> list[Action]:
    """Returns the action that gets the entity a key and stores it in this Secret, or nothing if the Secret exists."""
    secret = key_secret(cluster, secret_name)
    if Ref.of(secret) in cluster.existing:
        return []
    return [IssueKey("create", str(Ref.of(secret)), f"the key of {entity}", cluster.admin, entity, caps, secret)]


def identity_keyrings(cluster: Cluster) -> list[Json]:
    """Builds the Secrets with the administrator's and the monitors' keys, in the form that pods mount."""
    identity = cluster.identity or PLACEHOLDER_IDENTITY
    admin_keyring = keyring(identity.user, identity.admin_key, ADMIN_CAPS)
    monitor_keyring = keyring(MONITORS, identity.monitor_key, {"mon": "allow *"}) + admin_keyring
    admin_secret = key_secret(cluster, names.ADMIN_KEYRING, data=encoded({"keyring": admin_keyring}))
    monitor_secret = key_secret(cluster, names.MONITOR_KEYRING, data=encoded({"keyring": monitor_keyring}))
    return [with_cluster_metadata(cluster, admin_secret), monitor_secret]
