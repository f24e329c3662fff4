"""When the daemons' keys are rotated, and whose: at the spec's request, or because they are of the old type."""

from __future__ import annotations

from ..model.cluster import Cluster
from ..model.keys import AES256K, MONITORS, type_of
from ..model.report import Report
from .entities import AuthEntries, Entity, our_entities

_OLD_TYPE_ERRORS = {"AUTH_INSECURE_SERVICE_KEY_TYPE", "AUTH_INSECURE_SERVICE_TICKETS"}


def is_due(cluster: Cluster) -> bool:
    if not (cluster.identity and cluster.all_daemons):
        return False
    if cluster.healing and cluster.inherited_daemons and not is_under_way(cluster):
        return False  # a heal leaves Rook's pods as they are, so they could not restart for their new keys
    return is_under_way(cluster) or is_requested(cluster) or _has_keys_of_the_old_type(cluster)


def may_become_due(cluster: Cluster) -> bool:
    """Whether the image is yet to be probed, and may hold a release that rejects the keys that the daemons have."""
    if cluster.release or not (cluster.identity and cluster.all_daemons):
        return False
    return type_of(cluster.identity.monitor_key) != AES256K


def is_under_way(cluster: Cluster) -> bool:
    return cluster.record.rotation is not None


def is_requested(cluster: Cluster) -> bool:
    """Whether the spec asks for a later generation of keys than the daemons have."""
    return cluster.spec.security.cephx.daemon.wanted_generation > cluster.record.daemon_key_generation


def release_has_aes256k(cluster: Cluster) -> bool:
    return cluster.release is not None and cluster.release.version.has_aes256k


def _has_keys_of_the_old_type(cluster: Cluster) -> bool:
    """Whether Ceph has been upgraded to a release with aes256k, in which the daemons' older keys are a health error."""
    if not release_has_aes256k(cluster):
        return False
    if _OLD_TYPE_ERRORS & (cluster.report or Report()).codes:
        return True
    return type_of(cluster.admin.identity.monitor_key) != AES256K


def entities_to_rotate(cluster: Cluster, entries: AuthEntries) -> list[Entity]:
    """Returns those that get a new key in a rotation that begins now."""
    return [
        entity
        for entity in our_entities(cluster)
        if _can_get_a_new_key(cluster, entity, entries) and _needs_a_new_key(cluster, entity, entries)
    ]


def _can_get_a_new_key(cluster: Cluster, entity: Entity, entries: AuthEntries) -> bool:
    if entity.name == MONITORS:  # older releases keep this key in each monitor's folder alone
        return release_has_aes256k(cluster)
    return entity.name in entries and not entity.has_unused_key(cluster, entries)


def _needs_a_new_key(cluster: Cluster, entity: Entity, entries: AuthEntries) -> bool:
    if is_requested(cluster):
        return True
    # People copy the administrator's key to machines that may know no other type, so it changes only on request.
    if entity.name == cluster.admin.identity.user:
        return False
    key = entity.stored_key(cluster) or entries[entity.name]["key"]
    return type_of(key) != AES256K


def advice(cluster: Cluster) -> list[str]:
    """Says how to replace the administrator's key, if it is of the old type and nothing is about to replace it."""
    identity = cluster.admin.identity
    if not release_has_aes256k(cluster) or type_of(identity.admin_key) == AES256K or is_requested(cluster):
        return []
    generation = cluster.record.daemon_key_generation + 1
    return [
        f"the key of {identity.user} is still of the type aes. To replace it, set security.cephx.daemon to "
        f"{{keyRotationPolicy: KeyGeneration, keyGeneration: {generation}}}"
    ]
