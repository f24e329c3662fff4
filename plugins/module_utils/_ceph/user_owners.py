"""Which namespace an S3 user belongs to, if that is not its cluster's.

Ceph keeps this note. The user's record is no proof, since whoever may write Secrets in its namespace can make one.
"""

from __future__ import annotations

from typing import Any

from .._core.errors import NotNow
from .._core.objects import Json
from .._engine.plan import Action
from .admin import ENOENT, Tell, mon
from .service_step import Service


def is_elsewhere(service: Service[Any]) -> bool:
    return service.ref.namespace != service.cluster.ref.namespace


def _key(service: Service[Any]) -> str:
    return f"daytwo/s3-user-namespace/{service.spec.store}/{service.ref.name}"


def questions(service: Service[Any]) -> dict[str, Json]:
    return {"owner": mon("config-key get", key=_key(service))} if is_elsewhere(service) else {}


def is_noted(service: Service[Any]) -> bool:
    reply = service.answers.get("owner")
    if reply and reply.code not in (0, ENOENT):
        raise NotNow(f"Ceph to answer ({reply.message})")
    return bool(reply and reply.output == service.ref.namespace)


def is_anothers(service: Service[Any]) -> bool:
    return is_elsewhere(service) and not is_noted(service)


def noting(service: Service[Any]) -> list[Action]:
    command = mon("config-key set", service.ref.namespace, key=_key(service))
    note = Tell("store", f"whose the S3 user {service.ref.name} is", "", service.cluster.admin, [command])
    return [note] if is_anothers(service) else []


def forgetting(service: Service[Any]) -> list[Action]:
    command = mon("config-key rm", key=_key(service))
    note = Tell("forget", f"whose the S3 user {service.ref.name} is", "", service.cluster.admin, [command])
    return [note] if is_noted(service) else []
