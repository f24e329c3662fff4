"""The record of a pool, a file system, a store or a user, in the names under which it is stored."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..._core.objects import Json
from ..._engine.record import Record
from ..._engine.record_keys import ONLY_IF_SET, Key, one


@dataclass(frozen=True)
class GroupAddress:
    """Where a subvolume group is. The fields have the names that Ceph's `fs subvolumegroup` commands use."""

    # The file system.
    vol_name: str
    group_name: str


@dataclass(frozen=True)
class BucketBinding:
    """The bucket that a claim was given. It holds even if the StorageClass changes or is deleted."""

    # The namespace of the store, and so of the cluster.
    namespace: str
    store: str
    bucket: str
    # Whether the bucket stays when the claim is deleted.
    retain: bool
    # The bucket's S3 user, if Rook has named it.
    user: str = field(default="", metadata=ONLY_IF_SET)


class ServiceRecord(Record):
    # The kinds that have pools

    # Its pools by name, each with the parameters that we have set.
    pools = Key[Mapping[str, Json]]({})
    # Its pools have been active once.
    has_served = Key(False)
    # The value of mon_allow_pool_delete to restore once its pools are deleted.
    allowed_pool_delete = Key[str | None](None)

    # CephFilesystem

    # It has had the subvolume group csi, so the manager need not be asked again.
    has_default_group = Key(False)

    # CephObjectStore

    # Its realm, zone group and zone have been created.
    has_realm = Key(False)
    # It came from Rook, which tells clients the HTTPS port of a store that has both.
    prefers_https = Key(False)

    # CephFilesystemSubVolumeGroup

    # The group that it made, which cannot be renamed or moved.
    group = Key[GroupAddress | None](None, one(GroupAddress))
    # The pins that we have set, by their type. Ceph has no cheap way to read them back.
    pinning = Key[Json]({})

    # CephClient

    # The user that it made, such as `client.backup`, which cannot be renamed.
    entity = Key("")

    # ObjectBucketClaim

    # The store and bucket that its StorageClass led to when it was first applied.
    binding = Key[BucketBinding | None](None, one(BucketBinding))
