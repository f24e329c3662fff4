"""The types of key that Ceph accepts and hands out. Releases before 19.2.6 and 20.2.4 know only `aes`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from .._core.errors import Refusal
from .._core.objects import Json
from .._engine.plan import Action, Plan
from .admin import Tell, mon
from .cluster import Cluster
from .keys import AES256K, type_of
from .report import Report

# The keys that seal tickets renew themselves within three hours of the change.
_OLD_TICKETS = "AUTH_INSECURE_ROTATING_SERVICE_KEY_TYPE"
# The monitors make these for tools that never run here.
_UNUSED = tuple(f"client.bootstrap-{each}" for each in ("mds", "mgr", "rbd", "rbd-mirror", "rgw"))


def _allowed(cluster: Cluster) -> list[str]:
    return [each["name"] for each in (cluster.report or Report()).monitor_map.get("auth_allowed_ciphers", ())]


def _allow(key_types: list[str]) -> Json:
    return mon("mon set", name="auth_allowed_ciphers", value=",".join(key_types))


def permission_for(cluster: Cluster, *key_types: str) -> list[Action]:
    """Ceph warns of `aes`, which is why such keys are made only once something needs them."""
    allowed, wanted = _allowed(cluster), cluster.spec.security.cephx.allowed_ciphers
    missing = [each for each in key_types if each and each not in allowed]
    if not (allowed and missing):
        return []
    if forbidden := [each for each in missing if wanted and each not in wanted]:
        raise Refusal(f"security.cephx.allowedCiphers of the CephCluster rules out keys of the type {forbidden[0]}")
    target = f"keys of the type {' and '.join(missing)}"
    return [Tell("allow", target, "", cluster.admin, [_allow([*allowed, *missing])])]


def prefer_aes256k(cluster: Cluster) -> list[Action]:
    """For new keys, and for the tickets that daemons accept."""
    monitor_map = (cluster.report or Report()).monitor_map
    return [
        Tell("set", f"{name} to {AES256K}", "", cluster.admin, [mon("mon set", name=name, value=AES256K)])
        for name in ("auth_preferred_cipher", "auth_service_cipher")
        if monitor_map.get(name, {}).get("name") != AES256K
    ]


def unwanted(cluster: Cluster) -> list[str]:
    wanted = cluster.spec.security.cephx.allowed_ciphers
    return [each for each in _allowed(cluster) if wanted and each not in wanted]


def withdrawal(cluster: Cluster, keys: Mapping[str, str], are_changing: bool) -> Plan:
    """`keys` are all that Ceph has, by entity. Whoever holds one of a withdrawn type is locked out."""
    if not (doomed := unwanted(cluster)):
        return Plan()
    command = _allow(list(cluster.spec.security.cephx.allowed_ciphers))
    stopping = Tell("stop", f"accepting keys of the type {doomed[0]}", "", cluster.admin, [command])
    if are_changing:
        return Plan(later=[replace(stopping, only_if="no key and no ticket has it by then")])
    holders = [entity for entity, key in keys.items() if type_of(key) in doomed and entity not in _UNUSED]
    kept = f"security.cephx.allowedCiphers: the type {doomed[0]} stays allowed"
    if holders or not keys:
        return Plan(warnings=[f"{kept} until these keys are rotated or removed: {', '.join(holders)}"])
    if _OLD_TICKETS in (cluster.report or Report()).codes:
        return Plan(warnings=[f"{kept} until {_OLD_TICKETS} has cleared; apply again in three hours"])
    return Plan(actions=[stopping])


def advice(cluster: Cluster) -> list[str]:
    cephx = cluster.spec.security.cephx
    if not cluster.release or cluster.release.version.has_aes256k:
        return []
    is_asked = {"allowedCiphers": set(cephx.allowed_ciphers) == {AES256K}, "csi.keyType": cephx.csi.key_type == AES256K}
    return [
        f"security.cephx.{field} has no effect yet: Ceph {cluster.release.version} knows only keys of the type aes"
        for field in is_asked
        if is_asked[field]
    ]
