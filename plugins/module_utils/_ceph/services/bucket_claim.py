"""ObjectBucketClaim: an S3 user with one bucket, and a Secret and a ConfigMap that lead to it."""

from __future__ import annotations

from ..._core.errors import Refusal
from ..._core.kinds import Resource
from ..._core.objects import Json, Ref, dig, digest
from ..._engine.converge import applies
from ..._engine.plan import Action, Plan, in_turn
from ..._engine.safety.destruction import Target
from ..._kube.api_types import STORAGE_CLASS
from ..._kube.live import Live
from ..._kube.quantities import quantity
from .. import names
from ..record.service import BucketBinding, ServiceRecord
from ..spec.services.object_store import BucketClaimSpec, BucketConfig, UserQuotas
from . import claims_user_note, credentials
from .kind import ServiceKind
from .object_store import rgw_names
from .object_store.s3_user import S3User
from .service import Service

Claim = Service[BucketClaimSpec]

_ROOK_PROVISIONER = ".ceph.rook.io/bucket"


class BucketClaim(ServiceKind[BucketClaimSpec]):
    name = names.BUCKET_CLAIM
    declaration = BucketClaimSpec
    can_be_elsewhere = True

    def cluster_namespace(self, resource: Resource[BucketClaimSpec], record: ServiceRecord, live: Live) -> str:
        binding = record.binding or _new_binding(resource.ref, resource.spec, live)
        return binding.namespace

    def read(self, service: Claim, live: Live) -> Json:
        """The claim's binding: the recorded one, or else the one that its StorageClass leads to."""
        binding = service.record.binding or _new_binding(service.ref, service.spec, live)
        return {"binding": binding}

    def questions(self, service: Claim, removing: bool) -> dict[str, Json]:
        user = _s3_user(service)
        questions = user.questions(with_buckets=removing)
        if user.store_spec:
            questions["bucket"] = rgw_names.radosgw_admin(user.store, "bucket", "stats", f"--bucket={_bucket(service)}")
        if _binding(service).user:
            questions["owner"] = claims_user_note.question(_binding(service))
        return questions

    def plan(self, service: Claim) -> Plan:
        user = _s3_user(service)
        stats = service.answer("bucket")
        noting = _noting_its_user(service)
        _refuse_rebinding(service, _bucket(service))
        _refuse_rebinding_without_record(service)
        if stats and stats["owner"] != user.uid:
            raise Refusal(f"the bucket {_bucket(service)} already exists, and belongs to {stats['owner']}")

        user_changes = user.changes(user.uid, _quotas(service.spec.additional_config), capabilities={})
        bucket_creation = [] if stats else [_bucket_creation(service, user)]
        objects = [_secret(service, user), _config_map(service, user)]
        return in_turn(
            user.wait_for_store(),
            service.accept(binding=_binding(service)),
            [*noting, *user_changes],
            bucket_creation,
            Plan(actions=applies(objects, service.existing), details={"bucketName": _bucket(service)}),
        )

    def removal(self, service: Claim) -> Plan:
        if _binding(service).retain:
            return Plan(actions=credentials.deletions(service))
        user = _s3_user(service)
        user.refuse_store_without_record()
        if not user.exists or not _is_its_own_user(service):
            return Plan(actions=credentials.deletions(service))

        _refuse_deleting_other_buckets(service, user)
        evidence = [_bucket_evidence(service, user.store, bucket) for bucket in user.buckets]
        return in_turn([user.deletion(evidence)], credentials.deletions(service))

    def refuse_what_can_never_be(self, service: Claim) -> None:
        if binding := service.record.binding:
            _refuse_rebinding(service, binding.bucket)


# Its binding


def _binding(service: Claim) -> BucketBinding:
    binding: BucketBinding = service.extras["binding"]
    return binding


def _bucket(service: Claim) -> str:
    return _binding(service).bucket


def user_of(claim: Ref, binding: BucketBinding) -> str:
    """The S3 user who owns the claim's bucket."""
    return binding.user or f"obc-{claim.namespace}.{claim.name}"


def _s3_user(service: Claim) -> S3User:
    binding = _binding(service)
    return S3User(service, binding.store, uid=user_of(service.ref, binding))


def _is_its_own_user(service: Claim) -> bool:
    """Whether the user's name follows from the claim's, or Ceph has a note that it is this claim's."""
    reply = service.answers.get("owner")
    return reply is None or claims_user_note.names_the_claim(reply, service.ref)


def _noting_its_user(service: Claim) -> list[Action]:
    if _is_its_own_user(service):
        return []
    service.require_adoption(f"the S3 user {_binding(service).user}")
    return [claims_user_note.storing(service.cluster.admin, _binding(service), service.ref)]


def _new_binding(ref: Ref, spec: BucketClaimSpec, live: Live) -> BucketBinding:
    """The store and bucket that a claim's spec and StorageClass lead to."""
    class_name = spec.storage_class_name
    storage_class = live.given(STORAGE_CLASS, "", class_name)
    if not storage_class:
        raise Refusal(f"there is no StorageClass {class_name}; add it to the manifests")

    parameters = dig(storage_class, "parameters", default={})
    namespace = parameters.get("objectStoreNamespace") or _namespace_in_provisioner(storage_class)
    store = parameters.get("objectStoreName")
    if not (namespace and store):
        raise Refusal(
            f"the StorageClass {class_name} names no store: "
            "give it the parameters objectStoreName and objectStoreNamespace"
        )
    if "bucketName" in parameters:
        raise Refusal(f"the StorageClass {class_name} names an existing bucket, and sharing one is not implemented")

    # The same claim always gets the same name, so that check mode can show it and a retained bucket is found again.
    bucket = spec.bucket_name or f"{spec.prefix}-{digest(ref)[:10]}"
    return BucketBinding(namespace, store, bucket, retain=dig(storage_class, "reclaimPolicy") == "Retain")


def _namespace_in_provisioner(storage_class: Json) -> str:
    """The cluster's namespace, after which Rook's provisioner is named. Many classes do not repeat it."""
    provisioner: str = dig(storage_class, "provisioner", default="")
    if _ROOK_PROVISIONER not in provisioner:
        return ""
    return provisioner.partition(_ROOK_PROVISIONER)[0]


def _has_another_storage_class(service: Claim) -> bool:
    """Whether the spec names another StorageClass than the accepted one."""
    accepted = service.record.spec if service.record.is_accepted else service.given_spec
    return bool(accepted["storageClassName"] != service.spec.storage_class_name)


def _refuse_rebinding(service: Claim, bucket: str) -> None:
    has_another_name = service.spec.bucket_name not in ("", bucket)
    if has_another_name or _has_another_storage_class(service):
        raise Refusal(f"it is bound to the bucket {bucket}; its name and StorageClass cannot change")


def _refuse_rebinding_without_record(service: Claim) -> None:
    """Refuses to start on an empty bucket while the claim's ConfigMap tells that the application uses another."""
    config_map = service.existing.get(Ref("ConfigMap", service.ref.namespace, service.ref.name))
    if service.record.exists or not config_map:
        return
    bucket_in_use = dig(config_map, "data", "BUCKET_NAME")
    store_lacks_it = service.answers and not service.answer("bucket")
    if bucket_in_use != _bucket(service) or store_lacks_it:
        raise Refusal(
            f"its record is gone, and it was bound to the bucket {bucket_in_use}, which this manifest and StorageClass "
            f"do not lead to. Apply them as they were, or delete {Ref.of(config_map)} to start with an empty bucket"
        )


# Applying it


def _quotas(config: BucketConfig) -> UserQuotas:
    """The quotas of the claim's user. It has one bucket, so the lower of a user's and a bucket's limit holds."""
    return UserQuotas(
        max_buckets=1,
        max_size=_lowest(config.max_size, config.bucket_max_size),
        max_objects=_lowest(config.max_objects, config.bucket_max_objects),
    )


def _lowest(*limits: str | None) -> int | None:
    amounts = [quantity(limit) for limit in limits]
    return min((int(amount) for amount in amounts if amount is not None), default=None)


def _bucket_creation(service: Claim, user: S3User) -> Action:
    """Creates the bucket as its user, by an S3 request that `programs/admin.py` sends to the store's Service."""
    endpoint = user.service_endpoint
    cluster_ip = dig(service.cluster.get("Service", rgw_names.service_name(user.store)), "spec", "clusterIP")
    request = {
        "bucket": _bucket(service),
        "address": f"{cluster_ip}:{endpoint.port}",
        "tls": endpoint.scheme == "https",
        "access_key": user.key.access_key,
        "secret_key": user.key.secret_key,
        "arguments": {"prefix": "create the bucket"},
    }
    return service.ceph_action("create", f"the bucket {_bucket(service)}", [request])


def _secret(service: Claim, user: S3User) -> Json:
    key = user.key
    values = {"AWS_ACCESS_KEY_ID": key.access_key, "AWS_SECRET_ACCESS_KEY": key.secret_key}
    return credentials.secret(service, service.ref.name, values)


def _config_map(service: Claim, user: S3User) -> Json:
    endpoint = user.client_endpoint
    values = {
        "BUCKET_NAME": _bucket(service),
        "BUCKET_HOST": endpoint.host,
        "BUCKET_PORT": str(endpoint.port),
        "BUCKET_REGION": "",
        "BUCKET_SUBREGION": "",
    }
    return credentials.config_map(service, service.ref.name, values)


# Deleting it


def _refuse_deleting_other_buckets(service: Claim, user: S3User) -> None:
    others = [bucket for bucket in user.buckets if bucket != _bucket(service)]
    if others:
        raise Refusal(
            f"not deleted: its user {user.uid} also owns the buckets {', '.join(others)}, which would go with "
            "it. Give them to another user with 'radosgw-admin bucket link', or delete them"
        )


def _bucket_evidence(service: Claim, store: str, bucket: str) -> Target:
    """Whether the claim's bucket was seen empty."""
    title = rgw_names.title("bucket", bucket, store)
    stats = service.answers.get("bucket")
    if not stats or stats.code:
        return Target(title, f"the bucket {bucket} cannot be read, so it may hold data")
    object_count = sum(category.get("num_objects", 0) for category in stats.json()["usage"].values())
    if object_count:
        return Target(title, f"the bucket {bucket} holds {object_count} objects")
    return Target.empty(title, stats.read_at)
