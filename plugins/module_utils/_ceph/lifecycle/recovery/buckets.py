"""Finding a claim's bucket again if Rook has named it. Our own names follow from the claim, and need no search."""

from __future__ import annotations

import re
from dataclasses import replace

from ...._core.errors import NotNow, Refusal
from ...._core.objects import Json, Ref
from ...record.service import BucketBinding
from ...services.object_store import rgw_names
from ...services.service import Service
from ...spec.services.object_store import BucketClaimSpec

Claim = Service[BucketClaimSpec]
# Rook ends the user's name in the uid of the claim, which is gone.
_UID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def question(service: Claim) -> Json | None:
    """Asks for every bucket with its owner, unless the claim's record still says which is its own."""
    binding: BucketBinding = service.extras["binding"]
    if service.record.binding or f"{binding.store}.rgw.meta" not in service.report.pools:
        return None
    return rgw_names.radosgw_admin(binding.store, "bucket", "stats")


def old_binding(claim: Ref, spec: BucketClaimSpec, usual: BucketBinding, buckets: list[Json] | None) -> BucketBinding:
    if buckets is None:
        raise NotNow(f"the store {usual.store} to list its buckets")
    rooks_user = re.compile(f"{re.escape(f'obc-{claim.namespace}-{claim.name}')}-{_UID}")
    if spec.bucket_name:
        buckets = [each for each in buckets if each["bucket"] == spec.bucket_name]
    rooks = [each for each in buckets if rooks_user.fullmatch(each["owner"])]
    has_our_own = any(each["bucket"] == usual.bucket for each in buckets if each not in rooks)
    if not rooks or has_our_own:
        return usual
    if len(rooks) > 1:
        raise Refusal(
            f"claims of this name have had the buckets {', '.join(sorted(each['bucket'] for each in rooks))}. "
            "Give the one that it is to have as bucketName, and run ceph_recover again"
        )
    return replace(usual, bucket=rooks[0]["bucket"], user=rooks[0]["owner"])
