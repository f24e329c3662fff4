"""The specs of the kinds that live in a Ceph cluster."""

from __future__ import annotations

from .._core.spec import Section
from . import names
from .spec_client import ClientSpec
from .spec_filesystem import FilesystemSpec, MetadataServer, SubVolumeGroupSpec
from .spec_objects import BucketClaimSpec, ObjectStoreSpec, ObjectUserSpec
from .spec_pools import BlockPoolSpec

__all__ = [
    "DECLARATIONS",
    "BlockPoolSpec",
    "BucketClaimSpec",
    "ClientSpec",
    "FilesystemSpec",
    "MetadataServer",
    "ObjectStoreSpec",
    "ObjectUserSpec",
    "SubVolumeGroupSpec",
]

DECLARATIONS: dict[str, type[Section]] = {
    names.POOL: BlockPoolSpec,
    names.FILESYSTEM: FilesystemSpec,
    names.SUBVOLUME_GROUP: SubVolumeGroupSpec,
    names.OBJECT_STORE: ObjectStoreSpec,
    names.OBJECT_USER: ObjectUserSpec,
    names.CLIENT: ClientSpec,
    "ObjectBucketClaim": BucketClaimSpec,
}
