"""The Secrets and ConfigMaps through which applications reach a user, a bucket or a client.

They are only copies of what Ceph keeps, so deleting one takes no confirmation.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ..._core.objects import Json, Ref, encoded
from ..._engine.actions import Delete
from ..._engine.plan import Action
from ..._engine.record import record_ref
from ..._kube.api_types import CONFIG_MAP, SECRET
from ..._kube.ownership import owner_labels
from .service import Service

PART = "credentials"


def secret(service: Service[Any], name: str, values: Mapping[str, str]) -> Json:
    return SECRET.build(service.ref.namespace, name, owner_labels(service.ref, PART), data=encoded(values))


def config_map(service: Service[Any], name: str, values: Mapping[str, str]) -> Json:
    return CONFIG_MAP.build(service.ref.namespace, name, owner_labels(service.ref, PART), data=values)


def deletions(service: Service[Any], keeping: Iterable[Json] = ()) -> list[Action]:
    """Deletes the resource's Secrets and ConfigMaps, except for its record and those in `keeping`."""
    kept = {record_ref(service.ref), *map(Ref.of, keeping)}
    return [Delete.of(body) for ref, body in service.existing.items() if ref not in kept]
