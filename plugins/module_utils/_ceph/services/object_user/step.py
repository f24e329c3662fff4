"""CephObjectStoreUser: an S3 user, and a Secret with its key."""

from __future__ import annotations

from ...._core.errors import Refusal
from ...._core.kinds import Resource
from ...._core.objects import Json, Ref
from ...._engine.converge import applies
from ...._engine.plan import Action, Plan, in_turn
from ...._engine.safety.destruction import Target
from ...._kube.live import Live
from ... import names
from ...record.service import ServiceRecord
from ...spec.services.object_store import NO_MASK, ObjectUserSpec
from .. import credentials
from ..kind import ServiceKind
from ..object_store import rgw_names
from ..object_store.s3_user import S3User
from ..service import Service
from . import namespace_note


class ObjectUser(ServiceKind[ObjectUserSpec]):
    name = names.OBJECT_USER
    declaration = ObjectUserSpec
    can_be_elsewhere = True

    def cluster_namespace(self, resource: Resource[ObjectUserSpec], record: ServiceRecord, live: Live) -> str:
        """Goes by the accepted spec if there is one, because a user cannot move."""
        spec = record.spec if record.is_accepted else resource.given_spec
        return str(spec.get("clusterNamespace") or resource.namespace)

    def questions(self, service: Service[ObjectUserSpec], removing: bool) -> dict[str, Json]:
        return _s3_user(service).questions(with_buckets=removing) | namespace_note.questions(service)

    def plan(self, service: Service[ObjectUserSpec]) -> Plan:
        spec = service.spec
        user = _s3_user(service)
        _refuse_empty_mask(spec)
        _refuse_moving(service, service.cluster.ref.namespace)
        _refuse_unwelcome_namespace(service, user)
        _refuse_foreign_user(service, user)

        secret = _secret(service, user)
        user_changes = user.changes(spec.display_name or user.uid, spec.quotas, spec.capabilities)
        return in_turn(
            user.wait_for_store(),
            service.accept(),
            [*namespace_note.write(service), *user_changes],
            Plan(actions=applies([secret], service.existing), details={"secretName": Ref.of(secret).name}),
        )

    def removal(self, service: Service[ObjectUserSpec]) -> Plan:
        user = _s3_user(service)
        user.refuse_store_without_record()
        is_its_own = user.exists and not namespace_note.is_missing(service)
        user_deletion = [_deletion(user)] if is_its_own else []
        return in_turn(user_deletion, namespace_note.delete(service), credentials.deletions(service))

    def refuse_what_can_never_be(self, service: Service[ObjectUserSpec]) -> None:
        _refuse_empty_mask(service.spec)
        if service.record.is_accepted:
            _refuse_moving(service, service.as_accepted().spec.cluster_namespace or service.ref.namespace)


def _s3_user(service: Service[ObjectUserSpec]) -> S3User:
    return S3User(service, service.spec.store, uid=service.ref.name)


def _accepted_store(service: Service[ObjectUserSpec]) -> str:
    """The store that the accepted spec names. For a new user, it is the one in this run's spec."""
    return str(service.record.spec.get("store", service.spec.store))


def _refuse_empty_mask(spec: ObjectUserSpec) -> None:
    if spec.op_mask == []:  # to Rook this is no empty value: it allows nothing
        raise Refusal(f"spec.opMask is not supported: {NO_MASK}")


def _refuse_moving(service: Service[ObjectUserSpec], cluster_namespace: str) -> None:
    wanted_namespace = service.spec.cluster_namespace or service.ref.namespace
    has_another_cluster = wanted_namespace != cluster_namespace
    if has_another_cluster or service.spec.store != _accepted_store(service):
        raise Refusal("a user cannot move to another store; delete it first, or give the new one another name")


def _refuse_unwelcome_namespace(service: Service[ObjectUserSpec], user: S3User) -> None:
    """Refuses a user from another namespace than the store's, unless the store allows that namespace."""
    namespace = service.ref.namespace
    store_namespace = service.cluster.ref.namespace
    if namespace == store_namespace or not user.store_spec:
        return
    allowed = user.store_spec.allow_users_in_namespaces
    if namespace not in allowed and "*" not in allowed:
        raise Refusal(
            f"the CephObjectStore {store_namespace}/{user.store} takes no users from {namespace}; "
            "add that namespace to its allowUsersInNamespaces"
        )


def _refuse_foreign_user(service: Service[ObjectUserSpec], user: S3User) -> None:
    """Refuses an existing S3 user, unless the resource has a record and, in another namespace, Ceph's note too."""
    exists = user.exists
    is_proven_ours = not namespace_note.is_missing(service) and service.record.exists
    if exists and not is_proven_ours:
        service.require_adoption(f"the S3 user {user.uid}")


def _secret(service: Service[ObjectUserSpec], user: S3User) -> Json:
    key = user.key
    values = {"AccessKey": key.access_key, "SecretKey": key.secret_key, "Endpoint": user.client_endpoint.url}
    return credentials.secret(service, f"rook-ceph-object-user-{user.store}-{user.uid}", values)


def _deletion(user: S3User) -> Action:
    """Deletes the S3 user. If it owns any bucket, even an empty one, that takes consent."""
    loss = f"it owns the buckets {', '.join(user.buckets)}"
    return user.deletion([Target(rgw_names.title("bucket", name, user.store), loss) for name in user.buckets])
