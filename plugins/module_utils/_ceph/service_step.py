"""What the steps of pools, file systems, stores and users share: their cluster, its Lease, and consent."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from .._core.errors import Refusal
from .._core.objects import Json, Ref, dig, labels_of
from .._core.resources import Resource, as_stored
from .._core.spec import Section
from .._engine.consent import CHANGE, CONFIRM_CHANGE_OPTION, CONFIRM_DELETE_OPTION, DELETE, Consent
from .._engine.context import Context
from .._engine.destruction import Target, require_consent
from .._engine.plan import Action, Plan, in_turn
from .._engine.record import Record, record_ref
from .._engine.step import Removal, Step
from .._kube.api_types import CONFIG_MAP, DEPLOYMENT, SECRET
from .._kube.live import Live
from . import guards, names
from .admin import Reply
from .cluster import Cluster, observe_cluster_in
from .protection import about_deleted_secrets
from .report import Report
from .step import GATE_OPTIONS, cluster_lease, held_back, unless_silent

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
    change_is_confirmed: bool = False
    # In check mode, the names of what earlier steps would have destroyed.
    gone_by_now: frozenset[str] = frozenset()

    @property
    def report(self) -> Report:
        return self.cluster.report or Report()

    @property
    def can_be_asked_about(self) -> bool:
        return self.report.managers.available

    def answer(self, question: str) -> Any:
        return self.answers[question].json() if question in self.answers else None

    def accept(self, **notes: Any) -> list[Action]:
        return self.record.remember("the accepted spec", spec=self.given_spec, deleting=None, **notes)

    def refuse_foreign(self, what: str, exists: bool, doubts_the_record: bool = False) -> None:
        if exists and (doubts_the_record or not self.record.values) and not self.adopted:
            raise Refusal(f"{what} already exists and is not ours. To take it over, add -e adopt={self.ref.handle}")

    @property
    def consent(self) -> Consent:
        """From this run's own variables: a record can be an old copy, so what it says is nobody's word."""
        return Consent(DELETE, self.ref.handle, self.confirmed)

    @property
    def consent_to_change(self) -> Consent:
        return Consent(CHANGE, self.ref.handle, self.change_is_confirmed)

    def require_consent(self, targets: Iterable[Target]) -> None:
        require_consent(targets, self.consent)

    def refuse_while_in_use(self, uses: Iterable[Target]) -> None:
        """For a deletion that keeps the data, and takes the service away from those who use it."""
        reasons = [each.loss for each in uses if not each.is_empty]
        if reasons and not self.confirmed:
            raise Refusal(f"not deleted: {'; '.join(reasons)}. To go on anyway, {self.consent.how_to_give}")

    def sibling(self, kind: str, name: str) -> Record | None:
        return self.cluster.dependants.get(Ref(kind, self.cluster.ref.namespace, name))


class ServiceKind(Generic[S]):
    """The reconcile logic of one kind. `plan` and `removal` are pure."""

    name: str
    declaration: type[S]
    # Whether it can be in another namespace than its cluster.
    can_be_elsewhere = False
    # The switches in its spec that ask for the data to be kept.
    preserving_fields: tuple[str, ...] = ()
    # The label that names it on its daemons.
    daemon_label = ""

    def cluster_namespace(self, resource: Resource[S], record: Record, live: Live) -> str:
        return resource.namespace

    def read(self, service: Service[S], live: Live) -> Json:
        return {}

    def questions(self, service: Service[S], removing: bool) -> dict[str, Json]:
        return {}

    def further_questions(self, service: Service[S], removing: bool) -> dict[str, Json]:
        """Those that follow from the first answers."""
        return {}

    @abstractmethod
    def plan(self, service: Service[S]) -> Plan: ...

    @abstractmethod
    def removal(self, service: Service[S]) -> Plan:
        """Done when only the record is left."""

    def said_of_a_stranger(self, ref: Ref, live: Live, context: Context) -> str:
        """For a deletion that finds no record, and yet the thing in Ceph."""
        return ""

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
            confirmed=resource.ref.handle in context.params.get("confirm_delete", ()),
            change_is_confirmed=resource.ref.handle in context.params.get("confirm_change", ()),
            gone_by_now=context.gone_by_now(namespace),
        )
        service = replace(service, extras=self.read(service, live))
        if not service.can_be_asked_about:
            return service
        for questions_of in (self.questions, self.further_questions):
            questions = questions_of(service, removing)
            replies = cluster.admin.ask(live.client, list(questions.values()))
            service = replace(service, answers={**service.answers, **dict(zip(questions, replies, strict=True))})
        return service

    def lease_of_its_cluster(self, resource: Resource[S], live: Live) -> Ref:
        """A user or a bucket claim in another namespace must not change Ceph during an upgrade or a deletion."""
        record = Record.among(live.owned(resource.ref, SECRET), resource.ref)
        return cluster_lease(resource.ref._replace(namespace=self.cluster_namespace(resource, record, live)))


def _unless_unasked(service: Service[Any], plan: Plan) -> Plan:
    """Without a manager, Ceph tells nothing of a service that exists."""
    if service.cluster.report and not service.can_be_asked_about and service.record.values:
        return replace(plan, blind="a manager to become active")
    return unless_silent(service.cluster, plan)


class ServiceStep(Step[S, Service[S]]):
    options = {**Step.options, **GATE_OPTIONS, **CONFIRM_CHANGE_OPTION}
    keeps_lease = True
    poll_seconds = 1.0

    def __init__(self, logic: ServiceKind[S]) -> None:
        self.logic, self.kind, self.declaration = logic, logic.name, logic.declaration

    def lease(self, ref: Ref) -> Ref:
        return cluster_lease(ref)

    def lease_by_looking(self, resource: Resource[S], live: Live) -> Ref | None:
        return self.logic.lease_of_its_cluster(resource, live) if self.logic.can_be_elsewhere else None

    def observe(self, resource: Resource[S], live: Live, context: Context) -> Service[S]:
        return self.logic.observe(resource, live, context)

    def decide(self, resource: Resource[S], seen: Service[S]) -> Plan:
        if seen.cluster.healing and seen.record.get("deleting"):
            return Plan()
        can_foresee = seen.can_be_asked_about or not seen.record.values
        plan = self.logic.plan(seen) if can_foresee else Plan()
        plan = _unless_unasked(seen, held_back(seen.cluster, plan.all_actions, "manager") or plan)
        return replace(plan, warnings=[*plan.warnings, *about_deleted_secrets(seen.cluster.existing.values())])


class ServiceRemoval(Removal[Service[S] | None]):
    """Goes by the accepted spec: a file may be older, and know fewer pools."""

    options = {**Removal.options, **CONFIRM_DELETE_OPTION}
    poll_seconds = 1.0

    def __init__(self, logic: ServiceKind[S]) -> None:
        self.logic, self.kind = logic, logic.name

    def lease(self, ref: Ref) -> Ref:
        return cluster_lease(ref)

    def lease_by_looking(self, resource: Resource[Section], live: Live) -> Ref | None:
        accepted = self._as_accepted(resource, live) if self.logic.can_be_elsewhere else None
        return self.logic.lease_of_its_cluster(accepted, live) if accepted else None

    def _as_accepted(self, resource: Resource[Section], live: Live) -> Resource[S] | None:
        if not (spec := Record.among(live.owned(resource.ref, SECRET), resource.ref).get("spec")):
            return None
        # A wish to keep the data counts in either spec, and however it is spelt.
        wishes = [name for name in self.logic.preserving_fields if dig(resource.given_spec, name) not in (None, False)]
        return as_stored(resource.ref, {**spec, **dict.fromkeys(wishes, True)}, self.logic.declaration)

    def observe(self, resource: Resource[Section], live: Live, context: Context) -> Service[S] | None:
        if accepted := self._as_accepted(resource, live):
            return self.logic.observe(accepted, live, context, removing=True)
        ref, label = resource.ref, self.logic.daemon_label
        daemons = live.of_kind(DEPLOYMENT, ref.namespace, names.KIND) if label else []
        own = [*live.owned(ref, SECRET, CONFIG_MAP).values()]
        if remains := [*own, *(body for body in daemons if labels_of(body).get(label) == ref.name)]:
            raise Refusal(
                f"not deleted: {Ref.of(remains[0])} is still there, but {record_ref(ref)}, which says what else is "
                f"its own, is gone. Apply its manifest with -e adopt={ref.handle}, and then delete it"
            )
        if warning := self.logic.said_of_a_stranger(ref, live, context):
            context.warnings.append(f"{ref}: {warning}")
        return None

    def decide(self, resource: Resource[Section], seen: Service[S] | None) -> Plan:
        if seen is None or (seen.record.get("deleting") and seen.cluster.record.get("deleting")):
            return Plan()
        if waiting := held_back(seen.cluster, [], "manager"):
            return _unless_unasked(seen, waiting)
        removal = self.logic.removal(seen)
        marking = seen.record.remember("that it is being deleted", deleting=True)
        return in_turn(marking, removal, [] if self.logic.keeps_record(seen) else seen.record.forget())
