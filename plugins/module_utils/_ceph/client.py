"""CephClient."""

from __future__ import annotations

import re

from .._core.errors import NotNow, Refusal
from .._core.objects import Json, Ref, encoded
from .._engine.actions import Delete
from .._engine.converge import applies
from .._engine.destruction import Destroy
from .._engine.plan import Action, Plan, in_turn
from .._engine.record import record_ref
from .._kube.api_types import SECRET
from .._kube.ownership import owner_labels
from . import ciphers, csi, names, sessions
from .admin import ENOENT, Tell, flat_caps, mon
from .object_users import own_objects
from .service_step import Service, ServiceKind
from .spec_client import ClientSpec

_RESERVED = re.compile(r"admin|crash|rgw\..*|bootstrap-(mds|mgr|mon|osd|rbd|rbd-mirror|rgw)")
# With the generation that a rotation adds.
_CSI_USER = re.compile(r"csi-(rbd|cephfs)-(node|provisioner)(\.[0-9]+)?")


def _user(service: Service[ClientSpec]) -> str:
    return service.spec.name or service.ref.name


def _entry(service: Service[ClientSpec]) -> Json:
    if (reply := service.answers.get("auth")) and reply.code not in (0, ENOENT):
        raise NotNow(f"Ceph to answer ({reply.message})")
    return dict((service.answer("auth") or [{}])[0])


class Client(ServiceKind[ClientSpec]):
    name = names.CLIENT
    declaration = ClientSpec

    def questions(self, service: Service[ClientSpec], removing: bool) -> dict[str, Json]:
        entry = {"auth": mon("auth get", entity=f"client.{_user(service)}")}
        return entry | (sessions.questions(service.report) if removing and not service.confirmed else {})

    def plan(self, service: Service[ClientSpec]) -> Plan:
        spec, cluster, user, entry = service.spec, service.cluster, _user(service), _entry(service)
        entity, caps, key_type = (
            f"client.{user}",
            {str(key): value for key, value in spec.caps.items()},
            spec.security.cephx.key_type,
        )
        if _RESERVED.fullmatch(user) or (_CSI_USER.fullmatch(user) and not cluster.spec.csi.skip_user_creation):
            raise Refusal(f"{entity} is one of the cluster's own users; choose another name")
        if service.record.get("entity", entity) != entity:
            raise Refusal("a client's name cannot change; delete it first, or add another client")
        service.refuse_foreign(entity, bool(entry))
        actions: list[Action] = []
        if not entry:
            creation = Tell(
                "create", entity, "", cluster.admin, [csi.key_request(cluster, entity, caps, key_type)], ({}, caps)
            )
            actions = [*ciphers.permission_for(cluster, key_type), creation]
        elif entry["caps"] != caps:
            actions = [
                Tell(
                    "update",
                    entity,
                    "",
                    cluster.admin,
                    [mon("auth caps", entity=entity, caps=flat_caps(caps))],
                    (entry["caps"], caps),
                )
            ]
        values = encoded({service.ref.name: entry.get("key", ""), "userID": user, "userKey": entry.get("key", "")})
        secret = SECRET.build(
            service.ref.namespace,
            spec.secret_name or f"rook-ceph-client-{service.ref.name}",
            owner_labels(service.ref, "credentials"),
            data=values,
        )
        wanted = [] if spec.remove_secret else [secret]
        # Only a copy of what Ceph keeps, so one that is no longer wanted may go.
        stale = [
            Delete.of(body)
            for ref, body in service.existing.items()
            if ref not in (record_ref(service.ref), *map(Ref.of, wanted))
        ]
        is_old = cluster.release and not cluster.release.version.has_aes256k
        warnings = ["its key has the type aes: this Ceph has no aes256k"] if key_type == "aes256k" and is_old else []
        return in_turn(
            service.accept(entity=entity),
            actions,
            Plan(actions=[*applies(wanted, service.existing), *stale], warnings=warnings),
        )

    def removal(self, service: Service[ClientSpec]) -> Plan:
        entity = f"client.{_user(service)}"
        if not _entry(service):
            return Plan(actions=own_objects(service))
        removal = Tell("delete", entity, "", service.cluster.admin, [mon("auth rm", entity=entity)])
        use = sessions.use_of(entity, service.cluster, service.answers)
        settled = Plan(waiting_for="" if service.confirmed else sessions.reconnecting(service.report))
        return in_turn(settled, [Destroy.of(removal, [use], service.consent)], own_objects(service))
