"""The kinds that live in a Ceph cluster."""

from __future__ import annotations

from typing import Any

from .._engine.step import ByState
from .block_pool import BlockPool
from .client import Client
from .filesystem import Filesystem
from .object_store import ObjectStore
from .object_users import BucketClaim, ObjectUser
from .service_step import ServiceKind, ServiceRemoval, ServiceStep
from .subvolume_group import SubVolumeGroup

_ALL: tuple[ServiceKind[Any], ...] = (
    BlockPool(),
    Filesystem(),
    SubVolumeGroup(),
    ObjectStore(),
    ObjectUser(),
    BucketClaim(),
    Client(),
)
SERVICES = {logic.name: logic for logic in _ALL}


def operation(kind: str) -> ByState:
    return ByState(ServiceStep(SERVICES[kind]), ServiceRemoval(SERVICES[kind]))
