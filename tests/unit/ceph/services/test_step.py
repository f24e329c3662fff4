"""What holds for every kind: the Lease, the accepted spec, and refusals before any change."""

import json
from dataclasses import replace

import pytest

from plugins.module_utils._ceph.csi.feeding import Readers
from plugins.module_utils._ceph.services.block_pool import BlockPool
from plugins.module_utils._ceph.services.bucket_claim import BucketClaim
from plugins.module_utils._ceph.services.client import Client
from plugins.module_utils._ceph.services.filesystem.step import Filesystem
from plugins.module_utils._ceph.services.object_user.step import ObjectUser
from plugins.module_utils._ceph.services.step import ServiceRemoval, ServiceStep
from plugins.module_utils._ceph.services.subvolume_group import SubVolumeGroup
from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.kinds import Resource
from plugins.module_utils._core.objects import Ref, encoded
from plugins.module_utils._engine.record import record_secret
from plugins.module_utils._kube.live import Live
from tests.unit.ceph.services.support import (
    BINDING,
    CLAIM,
    COPIES,
    FILES,
    claiming,
    service,
    with_filesystem,
    with_pools,
)
from tests.unit.ceph.world import (
    reporting,
)
from tests.unit.support.small_cluster import SmallCluster


@pytest.mark.parametrize(
    ("kind", "given", "message"),
    [
        (ObjectUser, {"store": "s3", "opMask": []}, "opMask is not supported"),
        (BlockPool, {"name": ".mgr", "erasureCoded": {"dataChunks": 2, "codingChunks": 1}}, "must be replicated"),
        (Filesystem, {**FILES, "dataPools": [COPIES, {"name": "data0", **COPIES}]}, "get the same name"),
        (Client, {"name": "csi-rbd-node", "caps": {"mon": "allow r"}}, "cluster's own users"),
    ],
)
def test_refused_before_anything_is_done(kind, given, message):
    with pytest.raises(Refusal, match=message):
        kind().plan(service(kind, given))


def test_there_is_no_plan_for_a_service_that_ceph_cannot_be_asked_about():
    cluster = with_filesystem(with_pools("p"), state="up:replay")
    group = service(SubVolumeGroup, {"filesystemName": "fs"}, cluster, record={"spec": {}}, extras={"csi": Readers()})
    assert ServiceRemoval(SubVolumeGroup()).decide(None, group).cannot_plan_without == "the file system fs to answer"
    cluster = reporting(cluster, managers=replace(cluster.report.managers, available=False))
    pool = service(BlockPool, {"replicated": {"size": 1}}, cluster, "p", record={"spec": COPIES, **claiming("p")})
    for step in (ServiceStep(BlockPool()), ServiceRemoval(BlockPool())):
        assert step.decide(None, pool).cannot_plan_without == "a manager to become active"


def stored(ref, **values):
    return {**record_secret(ref), "data": encoded({key: json.dumps(value) for key, value in values.items()})}


@pytest.mark.parametrize("wish", [True, "true", "yes"])
def test_a_wish_to_keep_the_data_counts_before_it_is_applied(wish):
    ref = Ref("CephFilesystem", "ns", "fs")
    live = Live(SmallCluster(stored(ref, spec=FILES)), ["ns"])
    given = Resource(ref, None, {"preserveFilesystemOnDelete": wish})
    assert ServiceRemoval(Filesystem())._as_accepted(given, live).spec.preserve_filesystem_on_delete


def test_a_claim_and_a_user_take_the_lease_of_their_cluster():
    claim, user = service(BucketClaim, CLAIM, namespace="app"), service(ObjectUser, {"store": "s3"}, namespace="app")
    records = (
        stored(claim.ref, spec=CLAIM, binding=BINDING),
        stored(user.ref, spec={"store": "s3", "clusterNamespace": "ns"}),
    )
    live = Live(SmallCluster(*records), ["app"])
    for kind, subject in ((BucketClaim(), claim), (ObjectUser(), user)):
        for step in (ServiceStep(kind), ServiceRemoval(kind)):
            resource = Resource(subject.ref, subject.spec, subject.given_spec)
            assert step.lease_by_looking(resource, live) == Ref("Lease", "ns", "daytwo-ceph")
