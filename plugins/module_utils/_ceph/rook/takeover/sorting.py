"""Which of Rook's resources are taken over, and which stay as Rook made them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ...._core.objects import Json, Ref, dig, dotted
from ...._core.validation import validate
from ... import names
from ...record.service import BucketBinding
from .. import api, specs


@dataclass(frozen=True)
class Taken:
    """A resource that comes along."""

    ref: Ref
    spec: Json
    # Of a bucket claim.
    binding: BucketBinding | None = None


@dataclass
class Sorting:
    taken: dict[Ref, Taken] = field(default_factory=dict)
    # Each with the reason.
    staying: dict[Ref, str] = field(default_factory=dict)
    # What the specs of the taken resources ask for, and we do not do.
    warnings: list[str] = field(default_factory=list)


def spec_problems(ref: Ref, spec: Json) -> tuple[list[str], list[str]]:
    """What `apply` would refuse in a resource, and what it would warn of."""
    row = specs.row_of(ref.kind)
    _typed, findings = validate(row.declaration, spec)
    refusals = [] if row.names.allows(ref.name) else [f"its name {row.names}"]
    warnings: list[str] = []
    for finding in findings:
        (refusals if finding.fatal else warnings).append(f"{dotted(('spec', *finding.path))}: {finding.text}")
    return refusals, warnings


def sort_services(namespace: str, resources: list[Json], classes: Iterable[Json]) -> Sorting:
    """Sorts all but the CephCluster. A resource comes along only if what it depends on does."""
    buckets = {Ref.of(body).name: body for body in resources if body["kind"] == api.OBJECT_BUCKET.kind}
    classes_by_name = {Ref.of(body).name: body for body in classes}
    services = [body for body in resources if body["kind"] not in (names.KIND, api.OBJECT_BUCKET.kind)]
    sorting = Sorting()
    for body in sorted(services, key=lambda body: body["kind"] not in names.OWNER_LABELS.values()):
        ref = Ref.of(body)
        if not specs.is_supported(ref.kind):
            sorting.staying[ref] = "this collection does not implement its kind"
            continue
        spec = specs.spec_of(body)
        binding = _binding(namespace, body, buckets, classes_by_name) if ref.kind == names.BUCKET_CLAIM else None
        refusals, warnings = spec_problems(ref, spec)
        taken = Taken(ref, spec, binding)
        if reason := "; ".join(refusals) or _why_it_stays(body, taken, namespace, sorting, classes_by_name):
            sorting.staying[ref] = reason
        else:
            sorting.taken[ref] = taken
            sorting.warnings += [f"{ref}: {warning}" for warning in warnings]
    return sorting


def _why_it_stays(body: Json, taken: Taken, namespace: str, sorting: Sorting, classes: Mapping[str, Json]) -> str:
    if not body.get("status"):
        return "Rook has not made it yet; apply its manifest afterwards"
    if taken.ref.kind == names.BUCKET_CLAIM:
        if not taken.binding:
            return "Rook has not bound it to a bucket"
        if dig(classes, taken.spec["storageClassName"], "parameters", "bucketName"):
            return "its StorageClass names an existing bucket, and sharing one is not implemented"
        if dig(taken.spec, "additionalConfig", "bucketOwner"):
            return "its bucket belongs to another user"
    parent = _parent_of(taken, namespace)
    if parent and parent not in sorting.taken:
        return f"the {parent.kind} {parent.name} is not taken over"
    return ""


def _parent_of(taken: Taken, namespace: str) -> Ref | None:
    if taken.binding:
        return Ref(names.OBJECT_STORE, namespace, taken.binding.store)
    if taken.ref.kind == names.OBJECT_USER:
        return Ref(names.OBJECT_STORE, namespace, taken.spec["store"])
    if taken.ref.kind == names.SUBVOLUME_GROUP:
        return Ref(names.FILESYSTEM, namespace, taken.spec["filesystemName"])
    return None


def _binding(
    namespace: str, claim: Json, buckets: Mapping[str, Json], classes: Mapping[str, Json]
) -> BucketBinding | None:
    """The bucket and the user that Rook has given a claim, by the claim's ObjectBucket."""
    bucket = dig(buckets, dig(claim, "spec", "objectBucketName", default=""), "spec", default={})
    parameters = dig(classes, claim["spec"]["storageClassName"], "parameters", default={})
    store = dig(bucket, "additionalState", "objectStoreName") or parameters.get("objectStoreName")
    name = dig(bucket, "endpoint", "bucketName")
    user = dig(bucket, "additionalState", "cephUser")
    if not (store and name and user):
        return None
    return BucketBinding(namespace, store, name, retain=bucket.get("reclaimPolicy") != "Delete", user=user)
