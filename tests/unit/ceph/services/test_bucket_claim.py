"""ObjectBucketClaim."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from plugins.module_utils._ceph.model.admin import ENOENT, Reply
from plugins.module_utils._ceph.record.service import BucketBinding
from plugins.module_utils._ceph.services.bucket_claim import BucketClaim
from plugins.module_utils._core.errors import NotNow, Refusal
from plugins.module_utils._core.objects import Ref
from tests.unit.ceph.services.support import (
    BINDING,
    CLAIM,
    TIMED_OUT,
    commands,
    removal,
    said,
    service,
    with_store,
    written,
)
from tests.unit.support.small_cluster import manifest


def test_a_claim_is_told_the_advertised_endpoint_and_gets_the_lower_quota():
    cluster = with_store(hosting={"advertiseEndpoint": {"dnsName": "a.example", "port": 443, "useTls": True}})
    given = {
        "storageClassName": "c",
        "bucketName": "abc",
        "additionalConfig": {"maxObjects": "2k", "bucketMaxObjects": "5"},
    }
    plan = BucketClaim().plan(
        service(BucketClaim, given, cluster, extras={"binding": BucketBinding("ns", "s3", "abc", retain=False)})
    )
    assert written(plan, "ConfigMap")[0]["data"].items() >= {"BUCKET_HOST": "a.example", "BUCKET_PORT": "443"}.items()
    (creation,) = [each for each in commands(plan) if "bucket" in each]
    assert (creation["address"].rpartition(":")[2], creation["tls"]) == ("80", False)
    assert any("--max-objects=5" in each.get("tool", ()) for each in commands(plan))


def test_a_storage_class_may_name_its_cluster_by_its_provisioner_alone():
    storage_class = {"provisioner": "disks.ceph.rook.io/bucket", "parameters": {"objectStoreName": "s3"}}
    claim = service(BucketClaim, {"storageClassName": "c", "bucketName": "abc"})
    assert (
        BucketClaim().read(claim, SimpleNamespace(given=lambda *_address: storage_class))["binding"].namespace
        == "disks"
    )


def claims_removal(buckets, **fields):
    ceph = {"user": said({"keys": []}), "buckets": buckets, "bucket": said({"usage": {}})}
    return removal(
        BucketClaim, CLAIM, with_store(), "c", {}, ceph, extras={"binding": BucketBinding(**BINDING)}, **fields
    )


@pytest.mark.parametrize("confirmed", [False, True])
def test_a_claim_takes_no_other_bucket_with_it(confirmed):
    assert claims_removal(said(["own"]), confirmed=confirmed) == ["delete the S3 user obc-ns.c"]
    with pytest.raises(Refusal, match="also owns the buckets linked"):
        claims_removal(said(["own", "linked"]), confirmed=confirmed)
    with pytest.raises(NotNow, match="to list the buckets"):
        claims_removal(TIMED_OUT, confirmed=confirmed)


def test_a_claim_without_its_record_does_not_start_on_an_empty_bucket():
    published = manifest("v1", "ConfigMap", "c", data={"BUCKET_NAME": "earlier"})
    subject = service(
        BucketClaim,
        CLAIM,
        with_store(),
        "c",
        extras={"binding": BucketBinding(**BINDING)},
        existing={Ref.of(published): published},
    )
    with pytest.raises(Refusal, match="it was bound to the bucket earlier"):
        BucketClaim().plan(subject)


@pytest.mark.parametrize("noted_for", ["", "ObjectBucketClaim/other/photos"])
def test_a_user_that_only_the_claims_record_names_is_neither_used_nor_deleted(noted_for):
    answers = {"user": Reply(0, '{"keys": []}', ""), "owner": Reply(0 if noted_for else ENOENT, noted_for, "")}
    binding = BucketBinding("ns", "s3", "abc", retain=False, user="rgw-admin-ops-user")
    claim = service(
        BucketClaim, {"storageClassName": "c", "bucketName": "abc"}, with_store(), extras={"binding": binding}
    )
    claim = replace(claim, answers=answers)
    with pytest.raises(Refusal, match="the S3 user rgw-admin-ops-user already exists and is not ours"):
        BucketClaim().plan(claim)
    assert commands(BucketClaim().removal(claim)) == []

    its_own = replace(claim, answers={**answers, "owner": Reply(0, claim.ref.handle, "")})
    assert any("--uid=rgw-admin-ops-user" in each.get("tool", ()) for each in commands(BucketClaim().plan(its_own)))
