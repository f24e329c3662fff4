"""CephObjectStoreUser, and ObjectBucketClaim, which is a user with one bucket."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .._core.errors import NotNow, Refusal
from .._core.objects import Json, Ref, dig, digest, encoded
from .._core.resources import Resource, as_stored
from .._engine.actions import Delete
from .._engine.converge import applies
from .._engine.destruction import Destroy, Target
from .._engine.plan import Action, Plan, in_turn
from .._engine.record import Record, record_ref
from .._kube.api_types import CONFIG_MAP, SECRET, ApiType
from .._kube.live import Live
from .._kube.ownership import owner_labels
from .._kube.pod_specs import quantity
from . import names, rgw, store_removal, user_owners
from .admin import Tell
from .service_step import Service, ServiceKind
from .spec_objects import NO_MASK, BucketClaimSpec, ObjectStoreSpec, ObjectUserSpec, UserQuotas

STORAGE_CLASS = ApiType("storage.k8s.io/v1", "StorageClass", "storageclasses", namespaced=False)
_CAPABILITY_NAMES = {"user": "users", "bucket": "buckets", "userInfoWithoutKeys": "user-info-without-keys"}
_DEFAULT_MAX_BUCKETS = 1000
_NO_SUCH_USER = "no user info saved"


@dataclass(frozen=True)
class Account:
    """A user of a store, as it should be."""

    service: Service[Any]
    store: str
    uid: str

    @cached_property
    def stores_spec(self) -> ObjectStoreSpec | None:
        record = self.service.sibling(names.OBJECT_STORE, self.store)
        if not (record and record.get("has_realm")):
            return None
        return as_stored(record.owner, record.get("spec"), ObjectStoreSpec).spec

    @property
    def info(self) -> Json:
        reply = self.service.answers.get("user")
        if reply and reply.code and _NO_SUCH_USER not in reply.message:
            raise NotNow(f"the store {self.store} to answer ({reply.message.strip()[-200:]})")
        return self.service.answer("user") or {}

    @property
    def keys(self) -> tuple[str, str]:
        first: Json = next(iter(self.info.get("keys", ())), {})
        return first.get("access_key", ""), first.get("secret_key", "")

    @property
    def endpoint(self) -> tuple[str, str, int]:
        namespace = self.service.cluster.ref.namespace
        if not self.stores_spec:  # only foreseen, until the store exists
            return "http", rgw.service_host(namespace, self.store), 80
        return rgw.endpoint(namespace, self.store, self.stores_spec)

    def command(self, *arguments: str) -> Json:
        return rgw.admin_tool(self.store, *arguments, f"--uid={self.uid}")

    def questions(self, with_buckets: bool) -> dict[str, Json]:
        questions = {
            "user": self.command("user", "info"),
            **({"buckets": self.command("bucket", "list")} if with_buckets else {}),
        }
        return questions if self.stores_spec else {}

    def readiness(self) -> Plan:
        return Plan() if self.stores_spec else Plan(waiting_for=f"the CephObjectStore {self.store}", blocked=True)

    def changes(self, display_name: str, quotas: UserQuotas, capabilities: Mapping[str, str]) -> list[Action]:
        info, commands = self.info, []
        max_buckets = _DEFAULT_MAX_BUCKETS if quotas.max_buckets is None else quotas.max_buckets
        if (info.get("display_name"), info.get("max_buckets")) != (display_name, max_buckets):
            commands.append(
                self.command(
                    "user",
                    "modify" if info else "create",
                    f"--display-name={display_name}",
                    f"--max-buckets={max_buckets}",
                )
            )
        size = -(-int(quantity(quotas.max_size) or 0) // 1024) * 1024 or -1  # kept in KiB
        limits = {"max_size": size, "max_objects": -1 if quotas.max_objects is None else quotas.max_objects}
        is_limited, current = set(limits.values()) != {-1}, info.get("user_quota", {"enabled": False})
        if current["enabled"] != is_limited or (is_limited and not limits.items() <= current.items()):
            flags = [f"--{name.replace('_', '-')}={limit}" for name, limit in limits.items()]
            commands.append(self.command("quota", "set", "--quota-scope=user", *flags))
            commands.append(self.command("quota", "enable" if is_limited else "disable", "--quota-scope=user"))
        wanted = {
            _CAPABILITY_NAMES.get(name, name): "*" if "," in right else right for name, right in capabilities.items()
        }
        held = {each["type"]: each["perm"] for each in info.get("caps", ())}
        for verb, rights in (("rm", held.items() - wanted.items()), ("add", wanted.items() - held.items())):
            if rights:
                commands.append(
                    self.command(
                        "caps", verb, "--caps=" + ";".join(f"{name}={right}" for name, right in sorted(rights))
                    )
                )
        return (
            [Tell("update" if info else "create", f"the S3 user {self.uid}", "", self.service.cluster.admin, commands)]
            if commands
            else []
        )

    @property
    def buckets(self) -> list[str]:
        """All that go with the user. A confirmation is for what the plan names, so it cannot do without them."""
        reply = self.service.answers["buckets"]
        if reply.code:
            raise NotNow(f"the store {self.store} to list the buckets of {self.uid} ({reply.message.strip()[-200:]})")
        return list(reply.json())

    def deletion(self, buckets: list[Target]) -> Action:
        user = Target.empty(store_removal.named("user", self.uid, self.store), self.service.answers["buckets"].read_at)
        reason = f"with the buckets {', '.join(self.buckets)}" if self.buckets else ""
        command = self.command("user", "rm", "--purge-data")
        removal = Tell("delete", f"the S3 user {self.uid}", reason, self.service.cluster.admin, [command])
        return Destroy.of(removal, [user, *buckets], self.service.consent)

    def refuse_unknown_store(self) -> None:
        """Else its Secret would go, and the user stay in Ceph with its keys."""
        if not self.stores_spec and f"{self.store}.rgw.meta" in self.service.report.pools:
            raise Refusal(
                f"not deleted: Ceph has the store {self.store}, but no record tells of it. "
                "Apply that CephObjectStore first"
            )


def own_objects(service: Service[Any]) -> list[Action]:
    return [Delete.of(body) for ref, body in service.existing.items() if ref != record_ref(service.ref)]


def _secret(service: Service[Any], name: str, values: Mapping[str, str]) -> Json:
    return SECRET.build(service.ref.namespace, name, owner_labels(service.ref, "credentials"), data=encoded(values))


class ObjectUser(ServiceKind[ObjectUserSpec]):
    name = names.OBJECT_USER
    declaration = ObjectUserSpec
    can_be_elsewhere = True

    def cluster_namespace(self, resource: Resource[ObjectUserSpec], record: Record, live: Live) -> str:
        return str(record.get("spec", resource.given_spec).get("clusterNamespace") or resource.namespace)

    def questions(self, service: Service[ObjectUserSpec], removing: bool) -> dict[str, Json]:
        account = Account(service, service.spec.store, service.ref.name)
        return account.questions(with_buckets=removing) | user_owners.questions(service)

    def plan(self, service: Service[ObjectUserSpec]) -> Plan:
        spec, account = service.spec, Account(service, service.spec.store, service.ref.name)
        if spec.op_mask == []:  # to Rook this is no empty value: it allows nothing
            raise Refusal(f"spec.opMask is not supported: {NO_MASK}")
        own, stores = service.ref.namespace, service.cluster.ref.namespace
        has_moved = (spec.cluster_namespace or own) != stores
        if has_moved or service.record.get("spec", {}).get("store", spec.store) != spec.store:
            raise Refusal("a user cannot move to another store; delete it first, or give the new one another name")
        if own != stores and account.stores_spec and not {own, "*"} & {*account.stores_spec.allow_users_in_namespaces}:
            raise Refusal(
                f"the CephObjectStore {stores}/{spec.store} takes no users from {own}; "
                "add that namespace to its allowUsersInNamespaces"
            )
        service.refuse_foreign(f"the S3 user {account.uid}", bool(account.info), user_owners.is_anothers(service))
        values = dict(
            zip(
                ("AccessKey", "SecretKey", "Endpoint"),
                (*account.keys, "{}://{}:{}".format(*account.endpoint)),
                strict=True,
            )
        )
        secret = _secret(service, f"rook-ceph-object-user-{spec.store}-{account.uid}", values)
        changes = account.changes(spec.display_name or account.uid, spec.quotas, spec.capabilities)
        publishing = Plan(actions=applies([secret], service.existing), details={"secretName": Ref.of(secret).name})
        return in_turn(account.readiness(), service.accept(), [*user_owners.noting(service), *changes], publishing)

    def removal(self, service: Service[ObjectUserSpec]) -> Plan:
        account = Account(service, service.spec.store, service.ref.name)
        account.refuse_unknown_store()
        if not account.info or user_owners.is_anothers(service):
            return in_turn(user_owners.forgetting(service), own_objects(service))
        owning = f"it owns the buckets {', '.join(account.buckets)}"
        buckets = [Target(store_removal.named("bucket", name, account.store), owning) for name in account.buckets]
        return in_turn([account.deletion(buckets)], user_owners.forgetting(service), own_objects(service))


class BucketClaim(ServiceKind[BucketClaimSpec]):
    name = "ObjectBucketClaim"
    declaration = BucketClaimSpec
    can_be_elsewhere = True

    def cluster_namespace(self, resource: Resource[BucketClaimSpec], record: Record, live: Live) -> str:
        return str((record.get("binding") or _binding(resource.ref, resource.spec, live))["namespace"])

    def read(self, service: Service[BucketClaimSpec], live: Live) -> Json:
        return dict(service.record.get("binding") or _binding(service.ref, service.spec, live))

    def questions(self, service: Service[BucketClaimSpec], removing: bool) -> dict[str, Json]:
        account = _account(service)
        stats = rgw.admin_tool(account.store, "bucket", "stats", f"--bucket={service.extras['bucket']}")
        return account.questions(with_buckets=removing) | ({"bucket": stats} if account.stores_spec else {})

    def plan(self, service: Service[BucketClaimSpec]) -> Plan:
        spec, account, bucket = service.spec, _account(service), service.extras["bucket"]
        accepted, stats = service.record.get("spec", service.given_spec), service.answer("bucket")
        if spec.bucket_name not in ("", bucket) or accepted["storageClassName"] != spec.storage_class_name:
            raise Refusal(f"it is bound to the bucket {bucket}; its name and StorageClass cannot change")
        _refuse_another_binding(service, account)
        if stats and stats["owner"] != account.uid:
            raise Refusal(f"the bucket {bucket} already exists, and belongs to {stats['owner']}")
        config = spec.additional_config
        quotas = UserQuotas(
            max_buckets=1,
            max_size=_lowest(config.max_size, config.bucket_max_size),
            max_objects=_lowest(config.max_objects, config.bucket_max_objects),
        )
        (_scheme, host, port), (access_key, secret_key) = account.endpoint, account.keys
        scheme, service_port = rgw.listener(account.stores_spec) if account.stores_spec else ("http", port)
        address = dig(service.cluster.get("Service", names.daemon("rgw", account.store)), "spec", "clusterIP")
        order = {
            "bucket": bucket,
            "address": f"{address}:{service_port}",
            "tls": scheme == "https",
            "access_key": access_key,
            "secret_key": secret_key,
        }
        creation = [
            Tell(
                "create",
                f"the bucket {bucket}",
                "",
                service.cluster.admin,
                [{**order, "arguments": {"prefix": "create the bucket"}}],
            )
        ]
        facts = {
            "BUCKET_NAME": bucket,
            "BUCKET_HOST": host,
            "BUCKET_PORT": str(port),
            "BUCKET_REGION": "",
            "BUCKET_SUBREGION": "",
        }
        objects = [
            _secret(service, service.ref.name, {"AWS_ACCESS_KEY_ID": access_key, "AWS_SECRET_ACCESS_KEY": secret_key}),
            CONFIG_MAP.build(
                service.ref.namespace, service.ref.name, owner_labels(service.ref, "credentials"), data=facts
            ),
        ]
        publishing = Plan(actions=applies(objects, service.existing), details={"bucketName": bucket})
        changes = account.changes(account.uid, quotas, {})
        return in_turn(
            account.readiness(), service.accept(binding=service.extras), changes, [] if stats else creation, publishing
        )

    def removal(self, service: Service[BucketClaimSpec]) -> Plan:
        account = _account(service)
        if service.extras["retain"]:
            return Plan(actions=own_objects(service))
        account.refuse_unknown_store()
        if not account.info:
            return Plan(actions=own_objects(service))
        if others := [name for name in account.buckets if name != service.extras["bucket"]]:
            raise Refusal(
                f"not deleted: its user {account.uid} also owns the buckets {', '.join(others)}, which would go with "
                "it. Give them to another user with 'radosgw-admin bucket link', or delete them"
            )
        buckets = [_contents(service, account.store, name) for name in account.buckets]
        return in_turn([account.deletion(buckets)], own_objects(service))


def _contents(service: Service[BucketClaimSpec], store: str, bucket: str) -> Target:
    name, stats = store_removal.named("bucket", bucket, store), service.answers.get("bucket")
    if not stats or stats.code:
        return Target(name, f"the bucket {bucket} cannot be read, so it may hold data")
    if count := sum(each.get("num_objects", 0) for each in stats.json()["usage"].values()):
        return Target(name, f"the bucket {bucket} holds {count} objects")
    return Target.empty(name, stats.read_at)


def _refuse_another_binding(service: Service[BucketClaimSpec], account: Account) -> None:
    """Without its record, the claim's ConfigMap still tells which bucket the application uses."""
    published = service.existing.get(Ref("ConfigMap", service.ref.namespace, service.ref.name))
    if service.record.values or not published:
        return
    bucket = dig(published, "data", "BUCKET_NAME")
    if bucket != service.extras["bucket"] or (service.answers and not service.answer("bucket")):
        raise Refusal(
            f"its record is gone, and it was bound to the bucket {bucket}, which this manifest and StorageClass do not "
            f"lead to. Apply them as they were, or delete {Ref.of(published)} to start with an empty bucket"
        )


def _lowest(*limits: str | None) -> int | None:
    return min((int(amount) for amount in map(quantity, limits) if amount is not None), default=None)


def _account(service: Service[BucketClaimSpec]) -> Account:
    return Account(service, service.extras["store"], f"obc-{service.ref.namespace}.{service.ref.name}")


def _binding(ref: Ref, spec: BucketClaimSpec, live: Live) -> Json:
    storage_class = live.given(STORAGE_CLASS, "", spec.storage_class_name)
    if not storage_class:
        raise Refusal(f"there is no StorageClass {spec.storage_class_name}; add it to the manifests")
    parameters = dig(storage_class, "parameters", default={})
    # Rook's provisioner is named after the cluster's namespace, so many classes do not repeat it.
    prefix, is_rooks, _rest = dig(storage_class, "provisioner", default="").partition(".ceph.rook.io/bucket")
    namespace = parameters.get("objectStoreNamespace") or (prefix if is_rooks else "")
    if not (namespace and parameters.get("objectStoreName")):
        raise Refusal(
            f"the StorageClass {spec.storage_class_name} names no store: "
            "give it the parameters objectStoreName and objectStoreNamespace"
        )
    if "bucketName" in parameters:
        raise Refusal(
            f"the StorageClass {spec.storage_class_name} names an existing bucket, and sharing one is not implemented"
        )
    return {
        "namespace": namespace,
        "store": parameters["objectStoreName"],
        # The same for the same claim, so that check mode can name it and a retained bucket is found again.
        "bucket": spec.bucket_name or f"{spec.prefix}-{digest(ref)[:10]}",
        "retain": dig(storage_class, "reclaimPolicy") == "Retain",
    }
