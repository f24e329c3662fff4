"""A user in an object store, as radosgw-admin knows it. A CephObjectStoreUser has one, and so has a bucket claim."""

from __future__ import annotations

from collections.abc import Mapping, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...._core.errors import NotNow, Refusal
from ...._core.objects import Json, Ref
from ...._core.resources import as_stored
from ...._engine.plan import Action, Plan
from ...._engine.safety.destruction import Destroy, Target
from ...._kube.quantities import quantity
from ... import names
from ...model.admin import Reply
from ...record.service import ServiceRecord
from ...spec.services.object_store import ObjectStoreSpec, UserQuotas
from ..service import Service
from . import rgw_names
from .rgw_names import Endpoint

# The capabilities for which radosgw-admin has another name than the spec.
_CAPABILITY_NAMES = {"user": "users", "bucket": "buckets", "userInfoWithoutKeys": "user-info-without-keys"}
_DEFAULT_MAX_BUCKETS = 1000
_UNLIMITED = -1
_NO_SUCH_USER = "no user info saved"


@dataclass(frozen=True)
class S3Key:
    access_key: str
    secret_key: str


@dataclass(frozen=True)
class S3User:
    # The resource that the user belongs to.
    service: Service[Any]
    store: str
    uid: str

    # Its store

    @property
    def _store_record(self) -> ServiceRecord:
        cluster = self.service.cluster
        ref = Ref(names.OBJECT_STORE, cluster.ref.namespace, self.store)
        return cluster.dependants.get(ref) or ServiceRecord(ref)

    @cached_property
    def store_spec(self) -> ObjectStoreSpec | None:
        """The store's accepted spec, or None until the store has a realm."""
        record = self._store_record
        if not record.has_realm:
            return None
        return as_stored(record.owner, record.spec, ObjectStoreSpec).spec

    @property
    def service_endpoint(self) -> Endpoint:
        """Where the store's Service answers. Until the store exists, this is only a guess for the plan."""
        namespace = self.service.cluster.ref.namespace
        if not self.store_spec:
            return Endpoint("http", rgw_names.service_host(namespace, self.store), 80)
        return rgw_names.service_endpoint(namespace, self.store, self.store_spec)

    @property
    def client_endpoint(self) -> Endpoint:
        """The endpoint that the user's applications are told."""
        if not self.store_spec:
            return self.service_endpoint
        namespace = self.service.cluster.ref.namespace
        return rgw_names.client_endpoint(namespace, self.store, self.store_spec, self._store_record.prefers_https)

    def wait_for_store(self) -> Plan:
        if self.store_spec:
            return Plan()
        return Plan(waiting_for=f"the CephObjectStore {self.store}", blocked=True)

    # What the store says of it

    def questions(self, with_buckets: bool) -> dict[str, Json]:
        if not self.store_spec:
            return {}
        questions = {"user": self._command("user", "info")}
        if with_buckets:
            questions["buckets"] = self._command("bucket", "list")
        return questions

    @property
    def info(self) -> Json:
        """The output of `radosgw-admin user info`. It is empty if there is no such user."""
        reply = self.service.answers.get("user")
        if reply and reply.code and _NO_SUCH_USER not in reply.message:
            raise NotNow(f"the store {self.store} to answer ({_end_of_message(reply)})")
        return self.service.answer("user") or {}

    @property
    def exists(self) -> bool:
        return bool(self.info)

    @property
    def key(self) -> S3Key:
        """Its first key, which is empty until the user exists."""
        keys = self.info.get("keys")
        first = keys[0] if keys else {}
        return S3Key(first.get("access_key", ""), first.get("secret_key", ""))

    @property
    def buckets(self) -> list[str]:
        """The buckets that it owns. Even a confirmed deletion needs them: consent is for what the plan names."""
        reply = self.service.answers["buckets"]
        if reply.code:
            raise NotNow(f"the store {self.store} to list the buckets of {self.uid} ({_end_of_message(reply)})")
        return list(reply.json())

    # Creating and changing it

    def changes(self, display_name: str, quotas: UserQuotas, capabilities: Mapping[str, str]) -> list[Action]:
        """The one action that creates or updates the user, or none."""
        commands = [
            *self._user_commands(display_name, quotas),
            *self._quota_commands(quotas),
            *self._capability_commands(capabilities),
        ]
        if not commands:
            return []
        verb = "update" if self.exists else "create"
        return [self.service.ceph_action(verb, f"the S3 user {self.uid}", commands)]

    def _user_commands(self, display_name: str, quotas: UserQuotas) -> list[Json]:
        info = self.info
        max_buckets = _DEFAULT_MAX_BUCKETS if quotas.max_buckets is None else quotas.max_buckets
        if info.get("display_name") == display_name and info.get("max_buckets") == max_buckets:
            return []
        verb = "modify" if info else "create"
        return [self._command("user", verb, f"--display-name={display_name}", f"--max-buckets={max_buckets}")]

    def _quota_commands(self, quotas: UserQuotas) -> list[Json]:
        max_size = _rounded_up_to_kib(int(quantity(quotas.max_size) or 0)) or _UNLIMITED
        max_objects = _UNLIMITED if quotas.max_objects is None else quotas.max_objects
        is_limited = max_size != _UNLIMITED or max_objects != _UNLIMITED

        current = self.info.get("user_quota", {"enabled": False})
        has_these_limits = current.get("max_size") == max_size and current.get("max_objects") == max_objects
        if is_limited and current["enabled"] and has_these_limits:
            return []
        if not is_limited and not current["enabled"]:
            return []
        limits = (f"--max-size={max_size}", f"--max-objects={max_objects}")
        return [
            self._command("quota", "set", "--quota-scope=user", *limits),
            self._command("quota", "enable" if is_limited else "disable", "--quota-scope=user"),
        ]

    def _capability_commands(self, capabilities: Mapping[str, str]) -> list[Json]:
        wanted = {}
        for name, permission in capabilities.items():
            is_read_and_write = "," in permission
            wanted[_CAPABILITY_NAMES.get(name, name)] = "*" if is_read_and_write else permission
        current = {cap["type"]: cap["perm"] for cap in self.info.get("caps", ())}

        commands = []
        if surplus := current.items() - wanted.items():
            commands.append(self._command("caps", "rm", _caps_flag(surplus)))
        if missing := wanted.items() - current.items():
            commands.append(self._command("caps", "add", _caps_flag(missing)))
        return commands

    # Deleting it

    def refuse_store_without_record(self) -> None:
        """Refuses a deletion that cannot ask the store. The Secret would go, and the user stay with its keys."""
        if not self.store_spec and f"{self.store}.rgw.meta" in self.service.report.pools:
            raise Refusal(
                f"not deleted: Ceph has the store {self.store}, but no record tells of it. "
                "Apply that CephObjectStore first"
            )

    def deletion(self, bucket_evidence: list[Target]) -> Action:
        """Deletes the user with all its buckets. Unless each of those was seen empty, that takes consent."""
        read_at = self.service.answers["buckets"].read_at
        user = Target.empty(rgw_names.title("user", self.uid, self.store), read_at)
        reason = f"with the buckets {', '.join(self.buckets)}" if self.buckets else ""
        command = self._command("user", "rm", "--purge-data")
        deletion = self.service.ceph_action("delete", f"the S3 user {self.uid}", [command], reason=reason)
        return Destroy.of(deletion, [user, *bucket_evidence], self.service.consent)

    def _command(self, *arguments: str) -> Json:
        return rgw_names.radosgw_admin(self.store, *arguments, f"--uid={self.uid}")


def _rounded_up_to_kib(size: int) -> int:
    """A size in bytes as Ceph will report it, since it keeps a quota in KiB."""
    return (size + 1023) // 1024 * 1024


def _caps_flag(capabilities: Set[tuple[str, str]]) -> str:
    return "--caps=" + ";".join(f"{name}={permission}" for name, permission in sorted(capabilities))


def _end_of_message(reply: Reply) -> str:
    return reply.message.strip()[-200:]
