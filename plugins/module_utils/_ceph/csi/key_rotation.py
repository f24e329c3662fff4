"""Rotating the CSI drivers' keys. A mounted volume cannot change its key, so each generation is a user of its own."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from ..._core.objects import decoded
from ..._engine.plan import Action, Plan
from ..._engine.safety.destruction import Destroy
from ..model import ciphers, sessions
from ..model.admin import CephCommands, Reply, mon
from ..model.cluster import Cluster
from ..model.keys import AES256K, type_of
from ..model.report import Report
from . import users


@dataclass(frozen=True)
class _CurrentKey:
    """The key that a user's Secret holds now."""

    user: users.User
    generation: int
    key_type: str


def rotations(cluster: Cluster) -> list[Action]:
    """Gives a new key to each user whose key is of an earlier generation than the spec asks for."""
    replacements: list[Action] = []
    key_types = set()
    for key in _current_keys(cluster):
        generation = _wanted_generation(cluster, key)
        if generation > key.generation:
            # Unless another is asked for, the type stays: the nodes' kernels may know no other.
            key_type = cluster.spec.security.cephx.csi.key_type or key.key_type
            key_types.add(key_type)
            replacements.append(users.replace_key(cluster, key.user, generation, key_type))
    return [*ciphers.permission_for(cluster, *sorted(key_types)), *replacements]


def has_generations(cluster: Cluster) -> bool:
    """Whether any key has been rotated or is about to be, so that Ceph may hold earlier ones."""
    return any(_wanted_generation(cluster, key) > 0 for key in _current_keys(cluster))


def surplus(cluster: Cluster, entities: Collection[str]) -> list[str]:
    """The users of earlier generations beyond those that the spec keeps, once any rotation that is due is made."""
    count_to_keep = cluster.spec.security.cephx.csi.keep_prior_key_count_max
    surplus_entities: list[str] = []
    for key in _current_keys(cluster):
        earlier = _generations_before(_wanted_generation(cluster, key), key.user, entities)
        surplus_entities += [key.user.entity(generation) for generation in earlier[count_to_keep:]]
    return surplus_entities


def clearing(cluster: Cluster, entities: Collection[str], answers: Mapping[str, Reply]) -> Plan:
    """Removes the surplus keys that nobody uses. `answers` are the monitors' lists of their sessions."""
    report = cluster.report or Report()
    clients = sessions.connected(report, answers)
    warnings = _key_type_warnings(cluster)
    removals: list[Action] = []
    for entity in surplus(cluster, entities):
        if warning := _why_it_is_kept(entity, cluster, clients):
            warnings.append(warning)
        else:
            removals.append(_removal(entity, cluster, answers))

    if removals and (waiting_for := sessions.reconnecting(report)):
        return Plan(later=removals, waiting_for=waiting_for, warnings=warnings)
    return Plan(actions=removals, warnings=warnings)


def _why_it_is_kept(entity: str, cluster: Cluster, clients: Mapping[str, int] | None) -> str:
    """The warning for a surplus key that may be in use. It is empty if the key can go."""
    unready_nodes = sorted(name for name, node in cluster.nodes.items() if not node.ready)
    if unready_nodes:  # their mounts have no session with a monitor
        return f"the earlier key of {entity} is kept while {unready_nodes[0]} is not ready, since it may use it"
    if clients is None:
        return f"the earlier key of {entity} is kept until every monitor can say that no one uses it"
    if clients.get(entity):
        return (
            f"the earlier key of {entity} is kept, because {clients[entity]} clients use it. "
            "Drain the nodes in turn so that their volumes are mounted anew, then apply again"
        )
    return ""


def _removal(entity: str, cluster: Cluster, answers: Mapping[str, Reply]) -> Action:
    command = mon("auth rm", entity=entity)
    removal = CephCommands("remove", f"the key of {entity}", "no one uses it", cluster.admin, [command])
    return Destroy.of(removal, [sessions.use_of(entity, cluster, answers)])


def _key_type_warnings(cluster: Cluster) -> list[str]:
    kernel = _kernel_that_holds_the_type(cluster)
    return [
        f"security.cephx.csi.keyType: {key.user.secret} keeps its {key.key_type} key, because {kernel} cannot use "
        f"the type {AES256K}. To change it anyway, set keyRotationPolicy to KeyGeneration"
        for key in _current_keys(cluster)
        if kernel and _has_wrong_type(cluster, key)
    ]


def _kernel_that_holds_the_type(cluster: Cluster) -> str:
    """The kernel for whose sake the keys do not get the spec's type, or "". With rotation on, they always do."""
    settings = cluster.spec.security.cephx.csi
    if settings.is_enabled or settings.key_type != AES256K:
        return ""
    return ciphers.kernel_without_aes256k(cluster)


def _current_keys(cluster: Cluster) -> Iterator[_CurrentKey]:
    """The keys in the drivers' Secrets. A Secret that is missing, or that names some other user, is passed over."""
    for user in users.managed(cluster):
        secret = decoded(cluster.get("Secret", user.secret))
        generation = _generation_of(f"client.{secret.get('userID')}", user)
        if generation is not None and secret.get("userKey"):
            yield _CurrentKey(user, generation, type_of(secret["userKey"]))


def _wanted_generation(cluster: Cluster, key: _CurrentKey) -> int:
    """The generation that the key must reach. It never goes down, and another type of key takes a new one."""
    settings = cluster.spec.security.cephx.csi
    if _has_wrong_type(cluster, key) and not _kernel_that_holds_the_type(cluster):
        return max(settings.wanted_generation, key.generation + 1)
    return max(settings.wanted_generation, key.generation)


def _has_wrong_type(cluster: Cluster, key: _CurrentKey) -> bool:
    wanted_type = cluster.spec.security.cephx.csi.key_type
    return users.has_key_types(cluster) and wanted_type not in ("", key.key_type)


def _generations_before(limit: int, user: users.User, entities: Collection[str]) -> list[int]:
    """This user's generations below the limit that Ceph has, the newest first."""
    earlier = []
    for entity in entities:
        generation = _generation_of(entity, user)
        if generation is not None and generation < limit:
            earlier.append(generation)
    return sorted(earlier, reverse=True)


def _generation_of(entity: str, user: users.User) -> int | None:
    """The generation in an entity's name, or None if the entity is not this user."""
    match = re.fullmatch(rf"{re.escape(user.entity(0))}(?:\.([0-9]+))?", entity)
    if not match:
        return None
    return int(match[1] or 0)
