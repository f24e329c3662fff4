"""CephClient: a cephx user, and a Secret with its key."""

from __future__ import annotations

import re

from ..._core.errors import NotNow, Refusal
from ..._core.objects import Json
from ..._engine.converge import applies
from ..._engine.plan import Action, Plan, in_turn
from ..._engine.safety.destruction import Destroy
from .. import names
from ..csi.users import key_request
from ..model import ciphers, sessions
from ..model.admin import ENOENT, flat_caps, mon
from ..spec.services.client import ClientSpec
from . import credentials
from .kind import ServiceKind
from .service import Service

_RESERVED = re.compile(r"admin|crash|rgw\..*|bootstrap-(mds|mgr|mon|osd|rbd|rbd-mirror|rgw)")
# The number at the end is the generation that a rotation adds.
_CSI_USER = re.compile(r"csi-(rbd|cephfs)-(node|provisioner)(\.[0-9]+)?")


class Client(ServiceKind[ClientSpec]):
    name = names.CLIENT
    declaration = ClientSpec

    def questions(self, service: Service[ClientSpec], removing: bool) -> dict[str, Json]:
        questions = {"auth": mon("auth get", entity=_entity(service))}
        if removing and not service.confirmed:
            questions |= sessions.questions(service.report)
        return questions

    def plan(self, service: Service[ClientSpec]) -> Plan:
        entity = _entity(service)
        auth_entry = _auth_entry(service)
        _refuse_reserved_name(service)
        _refuse_renaming(service)
        service.refuse_foreign(entity, exists=bool(auth_entry))

        return in_turn(
            service.accept(entity=entity),
            _user_changes(service, auth_entry),
            Plan(actions=_secret_changes(service, auth_entry), warnings=_key_type_warnings(service)),
        )

    def removal(self, service: Service[ClientSpec]) -> Plan:
        if not _auth_entry(service):
            return Plan(actions=credentials.deletions(service))

        entity = _entity(service)
        deletion = service.ceph_action("delete", entity, [mon("auth rm", entity=entity)])
        evidence = sessions.use_of(entity, service.cluster, service.answers)
        # Just after an election, the monitors do not yet know all who use the key.
        waiting_for = "" if service.confirmed else sessions.reconnecting(service.report)
        return in_turn(
            Plan(waiting_for=waiting_for),
            [Destroy.of(deletion, [evidence], service.consent)],
            credentials.deletions(service),
        )

    def refuse_what_can_never_be(self, service: Service[ClientSpec]) -> None:
        _refuse_reserved_name(service)
        _refuse_renaming(service)


def _user(service: Service[ClientSpec]) -> str:
    return service.spec.name or service.ref.name


def _entity(service: Service[ClientSpec]) -> str:
    return f"client.{_user(service)}"


def _auth_entry(service: Service[ClientSpec]) -> Json:
    """The user's key and caps as `ceph auth get` shows them. It is empty if there is no such user."""
    reply = service.answers.get("auth")
    if reply and reply.code not in (0, ENOENT):
        raise NotNow(f"Ceph to answer ({reply.message})")
    entries = service.answer("auth")
    return dict(entries[0]) if entries else {}


def _refuse_reserved_name(service: Service[ClientSpec]) -> None:
    user = _user(service)
    is_our_csi_user = _CSI_USER.fullmatch(user) and not service.cluster.spec.csi.skip_user_creation
    if _RESERVED.fullmatch(user) or is_our_csi_user:
        raise Refusal(f"{_entity(service)} is one of the cluster's own users; choose another name")


def _refuse_renaming(service: Service[ClientSpec]) -> None:
    if service.record.entity and service.record.entity != _entity(service):
        raise Refusal("a client's name cannot change; delete it first, or add another client")


def _user_changes(service: Service[ClientSpec], auth_entry: Json) -> list[Action]:
    """Creates the user in Ceph, or updates its caps."""
    entity = _entity(service)
    caps = {str(daemon_type): cap for daemon_type, cap in service.spec.caps.items()}
    if not auth_entry:
        key_type = service.spec.security.cephx.key_type
        command = key_request(service.cluster, entity, caps, key_type)
        creation = service.ceph_action("create", entity, [command], diff=({}, caps))
        return [*ciphers.permission_for(service.cluster, key_type), creation]
    if auth_entry["caps"] != caps:
        command = mon("auth caps", entity=entity, caps=flat_caps(caps))
        return [service.ceph_action("update", entity, [command], diff=(auth_entry["caps"], caps))]
    return []


def _secret_changes(service: Service[ClientSpec], auth_entry: Json) -> list[Action]:
    """Writes the Secret with the key, and deletes any that the spec no longer asks for."""
    if service.spec.remove_secret:
        return credentials.deletions(service)
    key = auth_entry.get("key", "")
    name = service.spec.secret_name or f"rook-ceph-client-{service.ref.name}"
    secret = credentials.secret(service, name, {service.ref.name: key, "userID": _user(service), "userKey": key})
    return [*applies([secret], service.existing), *credentials.deletions(service, keeping=[secret])]


def _key_type_warnings(service: Service[ClientSpec]) -> list[str]:
    release = service.cluster.release
    if service.spec.security.cephx.key_type == "aes256k" and release and not release.version.has_aes256k:
        return ["its key has the type aes: this Ceph has no aes256k"]
    return []
