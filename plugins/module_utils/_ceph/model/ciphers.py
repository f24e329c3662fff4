"""The types of key that Ceph accepts and hands out. Releases before 19.2.6 and 20.2.4 know only `aes`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from ..._core.errors import Refusal
from ..._core.objects import Json
from ..._engine.plan import Action, Plan
from .admin import CephCommands, mon
from .cluster import Cluster
from .keys import AES, AES256K, type_of
from .report import Report

# The keys that seal tickets renew themselves within three hours of the change.
_OLD_TICKETS = "AUTH_INSECURE_ROTATING_SERVICE_KEY_TYPE"
_FIRST_KERNEL_WITH_AES256K = 7
# The monitors make these for tools that never run here.
_UNUSED_ENTITIES = tuple(f"client.bootstrap-{tool}" for tool in ("mds", "mgr", "rbd", "rbd-mirror", "rgw"))


def _allowed_now(cluster: Cluster) -> list[str]:
    """Returns the types that the monitors accept. It is empty for a release that has no such setting."""
    monitor_map = (cluster.report or Report()).monitor_map
    return [cipher["name"] for cipher in monitor_map.get("auth_allowed_ciphers", ())]


def _is_ruled_out(cluster: Cluster, key_type: str) -> bool:
    """Whether the spec lists the types to allow, and leaves this one out."""
    wanted = cluster.spec.security.cephx.allowed_ciphers
    return bool(wanted) and key_type not in wanted


def _command_to_allow(key_types: list[str]) -> Json:
    return mon("mon set", name="auth_allowed_ciphers", value=",".join(key_types))


def permission_for(cluster: Cluster, *key_types: str) -> list[Action]:
    """Returns the action that makes Ceph accept these types as well, or nothing if it does.

    Ceph warns of `aes`, which is why such keys are made only once something needs them.
    """
    if not cluster.report and AES in key_types and cluster.release and cluster.release.version.has_aes256k:
        allowing = CephCommands("allow", f"keys of the type {AES}", "", cluster.admin, [])
        return [replace(allowing, only_if="Ceph does not yet")]
    allowed = _allowed_now(cluster)
    missing = [key_type for key_type in key_types if key_type and key_type not in allowed]
    if not allowed or not missing:
        return []
    for key_type in missing:
        if _is_ruled_out(cluster, key_type):
            raise Refusal(f"security.cephx.allowedCiphers of the CephCluster rules out keys of the type {key_type}")
    target = f"keys of the type {' and '.join(missing)}"
    return [CephCommands("allow", target, "", cluster.admin, [_command_to_allow([*allowed, *missing])])]


def type_for_kernels(cluster: Cluster) -> str:
    """The type of a new CSI key: the spec's, or else the one that every kernel knows, unless that is ruled out."""
    usual = AES256K if _is_ruled_out(cluster, AES) else AES
    return cluster.spec.security.cephx.csi.key_type or usual


def kernel_without_aes256k(cluster: Cluster) -> str:
    """Names a node's kernel that cannot use such a key, or "" if all can."""
    for node in cluster.nodes.values():
        major = node.kernel.partition(".")[0]
        if major.isdigit() and int(major) < _FIRST_KERNEL_WITH_AES256K:
            return f"the kernel {node.kernel} of {node.name}"
    return ""


def prefer_aes256k(cluster: Cluster) -> list[Action]:
    """Returns the actions that make aes256k the type of new keys, and of the tickets that daemons accept."""
    monitor_map = (cluster.report or Report()).monitor_map
    actions: list[Action] = []
    for setting in ("auth_preferred_cipher", "auth_service_cipher"):
        if monitor_map.get(setting, {}).get("name") != AES256K:
            command = mon("mon set", name=setting, value=AES256K)
            actions.append(CephCommands("set", f"{setting} to {AES256K}", "", cluster.admin, [command]))
    return actions


def unwanted(cluster: Cluster) -> list[str]:
    """Returns the types that Ceph accepts and the spec rules out."""
    return [key_type for key_type in _allowed_now(cluster) if _is_ruled_out(cluster, key_type)]


def withdrawal(cluster: Cluster, keys: Mapping[str, str], are_changing: bool) -> Plan:
    """Plans to stop accepting the unwanted types, unless that would lock out someone who holds such a key.

    `keys` are all that Ceph has, by entity. `are_changing` says that this run is yet to replace some of them.
    """
    unwanted_types = unwanted(cluster)
    if not unwanted_types:
        return Plan()
    command = _command_to_allow(list(cluster.spec.security.cephx.allowed_ciphers))
    stop = CephCommands("stop", f"accepting keys of the type {unwanted_types[0]}", "", cluster.admin, [command])
    if are_changing:
        return Plan(later=[replace(stop, only_if="no key and no ticket has it by then")])

    stays_allowed = f"security.cephx.allowedCiphers: the type {unwanted_types[0]} stays allowed"
    locked_out = [
        entity for entity, key in keys.items() if type_of(key) in unwanted_types and entity not in _UNUSED_ENTITIES
    ]
    if locked_out or not keys:
        return Plan(warnings=[f"{stays_allowed} until these keys are rotated or removed: {', '.join(locked_out)}"])
    if _OLD_TICKETS in (cluster.report or Report()).codes:
        return Plan(warnings=[f"{stays_allowed} until {_OLD_TICKETS} has cleared; apply again in three hours"])
    return Plan(actions=[stop])


def advice(cluster: Cluster) -> list[str]:
    """Warns of the fields that ask for aes256k of a release that does not know it."""
    if not cluster.release or cluster.release.version.has_aes256k:
        return []
    cephx = cluster.spec.security.cephx
    fields = []
    if set(cephx.allowed_ciphers) == {AES256K}:
        fields.append("allowedCiphers")
    if cephx.csi.key_type == AES256K:
        fields.append("csi.keyType")
    return [
        f"security.cephx.{field} has no effect yet: Ceph {cluster.release.version} knows only keys of the type aes"
        for field in fields
    ]
