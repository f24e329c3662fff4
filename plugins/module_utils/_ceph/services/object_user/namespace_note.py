"""The note in Ceph that says which namespace an S3 user belongs to, if that is not its cluster's.

The user's record is no proof, since whoever may write Secrets in its namespace can make one.
"""

from __future__ import annotations

from ...._core.errors import NotNow
from ...._core.objects import Json, Ref
from ...._engine.plan import Action
from ...model.admin import ENOENT, Admin, CephCommands, mon
from ...spec.services.object_store import ObjectUserSpec
from ..service import Service


def is_needed(service: Service[ObjectUserSpec]) -> bool:
    """Whether the resource is in another namespace than its cluster."""
    return service.ref.namespace != service.cluster.ref.namespace


def questions(service: Service[ObjectUserSpec]) -> dict[str, Json]:
    if not is_needed(service):
        return {}
    return {"owner": mon("config-key get", key=_config_key(service.spec.store, service.ref))}


def is_missing(service: Service[ObjectUserSpec]) -> bool:
    """Whether the resource needs a note and none names its namespace. Then an S3 user of that name is not its own."""
    return is_needed(service) and not _names_this_namespace(service)


def write(service: Service[ObjectUserSpec]) -> list[Action]:
    if not is_missing(service):
        return []
    return [storing(service.cluster.admin, service.spec.store, service.ref)]


def storing(admin: Admin, store: str, user: Ref) -> Action:
    command = mon("config-key set", user.namespace, key=_config_key(store, user))
    return CephCommands("store", f"whose the S3 user {user.name} is", "", admin, [command])


def delete(service: Service[ObjectUserSpec]) -> list[Action]:
    if not _names_this_namespace(service):
        return []
    command = mon("config-key rm", key=_config_key(service.spec.store, service.ref))
    return [service.ceph_action("forget", f"whose the S3 user {service.ref.name} is", [command])]


def _names_this_namespace(service: Service[ObjectUserSpec]) -> bool:
    reply = service.answers.get("owner")
    if not reply:
        return False
    if reply.code not in (0, ENOENT):
        raise NotNow(f"Ceph to answer ({reply.message})")
    return reply.output == service.ref.namespace


def _config_key(store: str, user: Ref) -> str:
    return f"daytwo/s3-user-namespace/{store}/{user.name}"
