"""What the steps of pools, file systems, stores and users share: their cluster, its Lease, and consent."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from .._core.errors import Refusal
from .._core.objects import Json, Ref
from .._core.resources import Resource, as_stored
from .._core.spec import Section
from .._engine.context import Context
from .._engine.plan import Action, Plan, in_turn
from .._engine.record import Record
from .._engine.step import Removal, Step
from .._kube.api_types import CONFIG_MAP, SECRET
from .._kube.live import Live
from . import guards
from .admin import Reply
from .cluster import Cluster, observe_cluster_in
from .protection import about_deleted_secrets
from .report import Report
from .step import CONFIRM_OPTION, GATE_OPTIONS, cluster_lease, held_back

S = TypeVar("S", bound=Section)


@dataclass(frozen=True, kw_only=True)
class Service(Generic[S]):
    """One resource, in its cluster."""

    ref: Ref
    spec: S
    given_spec: Json
    cluster: Cluster
    record: Record
    # Its own Secrets and ConfigMaps.
    existing: Mapping[Ref, Json] = field(default_factory=dict)
    # Ceph's answers to the kind's own questions.
    answers: Mapping[str, Reply] = field(default_factory=dict)
    # Whatever else the kind reads from Kubernetes.
    extras: Json = field(default_factory=dict)
    adopted: bool = False
    confirmed: bool = False

    @property
    def report(self) -> Report:
        return self.cluster.report or Report()

    def answer(self, question: str) -> Any:
        return self.answers[question].json() if question in self.answers else None

    def accept(self, **notes: Any) -> list[Action]:
        return self.record.remember("the accepted spec", spec=self.given_spec, deleting=None, confirmed=None, **notes)

    def refuse_foreign(self, what: str, exists: bool) -> None:
        if exists and not self.record.values and not self.adopted:
            raise Refusal(f"{what} already exists and is not ours. To take it over, add -e adopt={self.ref.handle}")

    def refuse_unconfirmed(self, what_is_lost: str) -> None:
        if what_is_lost and not self.confirmed:
            raise Refusal(f"not deleted: {what_is_lost}. To destroy that, add -e confirm_delete={self.ref.handle}")

    def sibling(self, kind: str, name: str) -> Record | None:
        return self.cluster.dependants.get(Ref(kind, self.cluster.ref.namespace, name))


class ServiceKind(Generic[S]):
    """The reconcile logic of one kind. `plan` and `removal` are pure."""

    name: str
    declaration: type[S]

    def cluster_namespace(self, resource: Resource[S], record: Record, live: Live) -> str:
        return resource.namespace

    def read(self, service: Service[S], live: Live) -> Json:
        return {}

    def questions(self, service: Service[S], removing: bool) -> dict[str, Json]:
        return {}

    @abstractmethod
    def plan(self, service: Service[S]) -> Plan: ...

    @abstractmethod
    def removal(self, service: Service[S]) -> Plan:
        """Done when only the record is left."""

    def keeps_record(self, service: Service[S]) -> bool:
        return False

    def observe(self, resource: Resource[S], live: Live, context: Context, removing: bool = False) -> Service[S]:
        existing = live.owned(resource.ref, SECRET, CONFIG_MAP)
        record = Record.among(existing, resource.ref)
        namespace = self.cluster_namespace(resource, record, live)
        cluster = live.once(("cluster", namespace), lambda: observe_cluster_in(namespace, live, context))
        if not cluster:
            raise Refusal(f"there is no CephCluster of ours in the namespace {namespace}")
        guards.refuse_rival(cluster)
        service = Service(
            ref=resource.ref,
            spec=resource.spec,
            given_spec=resource.given_spec,
            cluster=cluster,
            record=record,
            existing=existing,
            adopted=resource.ref.handle in context.params.get("adopt", ()),
            confirmed=resource.ref.handle in context.params.get("confirm_delete", ()) or bool(record.get("confirmed")),
        )
        service = replace(service, extras=self.read(service, live))
        if not (cluster.report and cluster.report.managers.available):
            return service
        questions = self.questions(service, removing)
        replies = cluster.admin.ask(live.client, list(questions.values()))
        return replace(service, answers=dict(zip(questions, replies, strict=True)))


class ServiceStep(Step[S, Service[S]]):
    options = {**Step.options, **GATE_OPTIONS}
    keeps_lease = True
    poll_seconds = 1.0

    def __init__(self, logic: ServiceKind[S]) -> None:
        self.logic, self.kind, self.declaration = logic, logic.name, logic.declaration

    def lease(self, ref: Ref) -> Ref:
        return cluster_lease(ref)

    def observe(self, resource: Resource[S], live: Live, context: Context) -> Service[S]:
        return self.logic.observe(resource, live, context)

    def decide(self, resource: Resource[S], seen: Service[S]) -> Plan:
        if seen.cluster.healing and seen.record.get("deleting"):
            return Plan()
        can_foresee = bool(seen.cluster.report) or not seen.record.values
        plan = self.logic.plan(seen) if can_foresee else Plan()
        plan = held_back(seen.cluster, [*plan.actions, *plan.later], "manager") or plan
        return replace(plan, warnings=[*plan.warnings, *about_deleted_secrets(seen.cluster.existing.values())])


class ServiceRemoval(Removal[Service[S] | None]):
    """Goes by the accepted spec: a file may be older, and know fewer pools."""

    options = {**Removal.options, **CONFIRM_OPTION}
    poll_seconds = 1.0

    def __init__(self, logic: ServiceKind[S]) -> None:
        self.logic, self.kind = logic, logic.name

    def lease(self, ref: Ref) -> Ref:
        return cluster_lease(ref)

    def observe(self, resource: Resource[Section], live: Live, context: Context) -> Service[S] | None:
        spec = Record.among(live.owned(resource.ref, SECRET), resource.ref).get("spec")
        return (
            self.logic.observe(as_stored(resource.ref, spec, self.logic.declaration), live, context, True)
            if spec
            else None
        )

    def decide(self, resource: Resource[Section], seen: Service[S] | None) -> Plan:
        if seen is None or (seen.record.get("deleting") and seen.cluster.record.get("deleting")):
            return Plan()
        if waiting := held_back(seen.cluster, [], "manager"):
            return waiting
        removal = self.logic.removal(seen)
        marking = seen.record.remember("that it is being deleted", deleting=True, confirmed=seen.confirmed or None)
        return in_turn(marking, removal, [] if self.logic.keeps_record(seen) else seen.record.forget())
