"""Rotating the CSI drivers' keys. A mounted volume cannot change its key, so each generation is a user of its own."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from .._core.objects import decoded
from .._engine.destruction import Destroy
from .._engine.plan import Action, Plan
from . import ciphers, csi, sessions
from .admin import Reply, Tell, mon
from .cluster import Cluster
from .keys import type_of
from .report import Report


@dataclass(frozen=True)
class _Issued:
    """A user whose Secret exists."""

    user: csi.User
    generation: int
    key_type: str


def _generation_in(user: csi.User, entity: str) -> int | None:
    found = re.fullmatch(rf"{re.escape(user.entity(0))}(?:\.([0-9]+))?", entity)
    return int(found[1] or 0) if found else None


def _issued(cluster: Cluster) -> Iterator[_Issued]:
    for user in csi.USERS if not cluster.spec.csi.skip_user_creation else ():
        stored = decoded(cluster.get("Secret", user.secret))
        generation = _generation_in(user, f"client.{stored.get('userID')}")
        if generation is not None and stored.get("userKey"):
            yield _Issued(user, generation, type_of(stored["userKey"]))


def _has_wrong_type(cluster: Cluster, issued: _Issued) -> bool:
    has_choice = bool(cluster.release and cluster.release.version.has_aes256k)
    return has_choice and cluster.spec.security.cephx.csi.key_type not in ("", issued.key_type)


def _wanted_generation(cluster: Cluster, issued: _Issued) -> int:
    settings = cluster.spec.security.cephx.csi
    if settings.is_enabled and _has_wrong_type(cluster, issued):
        return max(settings.key_generation, issued.generation + 1)
    return max(settings.wanted_generation, issued.generation)


def rotations(cluster: Cluster) -> list[Action]:
    actions: list[Action] = []
    key_types = set()
    for issued in _issued(cluster):
        if (generation := _wanted_generation(cluster, issued)) > issued.generation:
            # Unless another is asked for, the type stays: the nodes' kernels may know no other.
            key_type = cluster.spec.security.cephx.csi.key_type or issued.key_type
            key_types.add(key_type)
            actions.append(csi.replacement(cluster, issued.user, generation, key_type))
    return [*ciphers.permission_for(cluster, *sorted(key_types)), *actions]


def has_generations(cluster: Cluster) -> bool:
    return any(_wanted_generation(cluster, issued) for issued in _issued(cluster))


def surplus(cluster: Cluster, entities: Collection[str]) -> list[str]:
    """The earlier generations beyond those that the spec keeps, once any rotation that is due has been made."""
    found: list[str] = []
    for issued in _issued(cluster):
        generations = [each for entity in entities if (each := _generation_in(issued.user, entity)) is not None]
        newest_first = sorted(
            (each for each in generations if each < _wanted_generation(cluster, issued)), reverse=True
        )
        found += map(issued.user.entity, newest_first[cluster.spec.security.cephx.csi.keep_prior_key_count_max :])
    return found


def clearing(cluster: Cluster, entities: Collection[str], answers: Mapping[str, Reply]) -> Plan:
    """`answers` are the monitors' lists of their sessions."""
    report = cluster.report or Report()
    clients = sessions.connected(report, answers)
    actions: list[Action] = []
    warnings = [
        f"security.cephx.csi.keyType: {issued.user.secret} keeps its {issued.key_type} key "
        "until keyRotationPolicy is KeyGeneration"
        for issued in _issued(cluster)
        if _has_wrong_type(cluster, issued) and not cluster.spec.security.cephx.csi.is_enabled
    ]
    away = sorted(name for name, node in cluster.nodes.items() if not node.ready)
    for entity in surplus(cluster, entities):
        if away:  # its mounts have no session with a monitor
            warnings.append(f"the earlier key of {entity} is kept while {away[0]} is not ready, since it may use it")
        elif clients is None:
            warnings.append(f"the earlier key of {entity} is kept until every monitor can say that no one uses it")
        elif clients.get(entity):
            warnings.append(
                f"the earlier key of {entity} is kept, because {clients[entity]} clients use it. "
                "Drain the nodes in turn so that their volumes are mounted anew, then apply again"
            )
        else:
            command = mon("auth rm", entity=entity)
            removal = Tell("remove", f"the key of {entity}", "no one uses it", cluster.admin, [command])
            actions.append(Destroy.of(removal, [sessions.use_of(entity, cluster, answers)]))
    if actions and (waiting_for := sessions.reconnecting(report)):
        return Plan(later=actions, waiting_for=waiting_for, warnings=warnings)
    return Plan(actions=actions, warnings=warnings)
