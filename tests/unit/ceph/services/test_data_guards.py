"""What keeps a pool or a bucket from losing data or copies."""

from dataclasses import replace

import pytest

from plugins.module_utils._ceph.model.admin import Reply
from plugins.module_utils._ceph.record.service import BucketBinding, ServiceRecord
from plugins.module_utils._ceph.services.block_pool import BlockPool
from plugins.module_utils._ceph.services.bucket_claim import BucketClaim
from plugins.module_utils._ceph.services.service import Service
from plugins.module_utils._ceph.spec.services.pools import BlockPoolSpec
from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.objects import Ref
from plugins.module_utils._core.resources import typed
from tests.unit.ceph.world import (
    reporting,
    running,
)


def pool_service(given, record, cluster=None, **fields):
    ref = Ref("CephBlockPool", "ns", "p")
    spec = typed(ref, given, BlockPoolSpec).spec
    return Service(
        ref=ref, spec=spec, given_spec=given, cluster=cluster or running(), record=ServiceRecord(ref, record), **fields
    )


def test_an_unconfirmed_deletion_that_was_cut_short_looks_again():
    service = pool_service({"replicated": {"size": 3}}, {"deleting": True, "pools": {"p": {}}})
    assert "objects in p" in BlockPool().questions(service, removing=True)
    with pytest.raises(Refusal, match="holds data"):
        BlockPool().removal(replace(service, answers={"objects in p": Reply(0, '["new"]', "")}))


def test_a_bucket_that_cannot_be_read_counts_as_holding_data():
    answers = {"user": Reply(0, '{"keys": []}', ""), "buckets": Reply(0, '["b"]', ""), "bucket": Reply(-110, "", "")}
    extras = {"binding": BucketBinding("ns", "s", "b", retain=False)}
    with pytest.raises(Refusal, match="the bucket b cannot be read"):
        BucketClaim().removal(pool_service({"replicated": {"size": 3}}, {}, answers=answers, extras=extras))


def test_a_dropped_min_size_goes_back_to_the_default():
    live = {**running().report.pools["p"], "min_size": 1, "type": 1, "options": {}, "application_metadata": {"rbd": {}}}
    given = {"replicated": {"size": 3}}
    record = {"spec": given, "pools": {"p": {"min_size": "1"}}}
    update, _note = (
        BlockPool().plan(pool_service(given, record, reporting(running(), osd_map={"pools": [live]}))).actions
    )
    assert [(each["arguments"]["var"], each["arguments"]["val"]) for each in update.commands] == [("min_size", "2")]
