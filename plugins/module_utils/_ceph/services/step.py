"""The two steps that run any `ServiceKind`: one applies a resource, and one deletes it."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, TypeVar

from ..._core.errors import Refusal
from ..._core.kinds import Resource
from ..._core.objects import Json, Ref, dig, labels_of
from ..._core.resources import as_stored
from ..._core.spec import Section
from ..._engine.context import Context
from ..._engine.plan import Plan, in_turn
from ..._engine.record import record_ref
from ..._engine.safety.consent import CONFIRM_CHANGE_OPTION, CONFIRM_DELETE_OPTION
from ..._engine.step import Removal, Step
from ..._kube.api_types import CONFIG_MAP, DEPLOYMENT, SECRET
from ..._kube.live import Live
from .. import guards, names
from ..model.observe import observe_cluster_in
from ..model.protection import about_deleted_secrets
from ..record.service import ServiceRecord
from ..step import GATE_OPTIONS, cluster_lease, held_back, unless_silent
from .kind import ServiceKind
from .service import Service

S = TypeVar("S", bound=Section)


class ServiceStep(Step[S, Service[S]]):
    options = {**Step.options, **GATE_OPTIONS, **CONFIRM_CHANGE_OPTION}
    keeps_lease = True
    poll_seconds = 1.0

    def __init__(self, logic: ServiceKind[S]) -> None:
        self.logic = logic
        self.kind = logic.name
        self.declaration = logic.declaration

    def lease(self, ref: Ref) -> Ref:
        return cluster_lease(ref)

    def lease_by_looking(self, resource: Resource[S], live: Live) -> Ref | None:
        if not self.logic.can_be_elsewhere:
            return None
        return _lease_of_its_cluster(self.logic, resource, live)

    def observe(self, resource: Resource[S], live: Live, context: Context) -> Service[S]:
        return _observe(self.logic, resource, live, context, removing=False)

    def decide(self, resource: Resource[S], service: Service[S]) -> Plan:
        cluster = service.cluster
        if cluster.healing and service.record.deleting:  # a heal does not bring back what was deleted
            return Plan()

        # The plan for a new resource can be foreseen without Ceph. That for an existing one cannot.
        can_plan = service.can_ask_ceph or not service.record.exists
        plan = self.logic.plan(service) if can_plan else Plan()

        waiting = held_back(cluster, plan.all_actions, "manager")
        plan = _blind_without_answers(service, waiting or plan)
        return replace(plan, warnings=[*plan.warnings, *about_deleted_secrets(cluster.existing.values())])


class ServiceRemoval(Removal[Service[S] | None]):
    """Deletes a resource as its accepted spec describes it. The user's file may be older, and know fewer pools."""

    options = {**Removal.options, **CONFIRM_DELETE_OPTION}
    poll_seconds = 1.0

    def __init__(self, logic: ServiceKind[S]) -> None:
        self.logic = logic
        self.kind = logic.name

    def lease(self, ref: Ref) -> Ref:
        return cluster_lease(ref)

    def lease_by_looking(self, resource: Resource[Section], live: Live) -> Ref | None:
        if not self.logic.can_be_elsewhere:
            return None
        accepted = self._as_accepted(resource, live)
        if accepted is None:
            return None
        return _lease_of_its_cluster(self.logic, accepted, live)

    def observe(self, resource: Resource[Section], live: Live, context: Context) -> Service[S] | None:
        """Answers None if the resource has no accepted spec, so that there is nothing to delete."""
        if accepted := self._as_accepted(resource, live):
            return _observe(self.logic, accepted, live, context, removing=True)
        self._refuse_leftovers(resource.ref, live)
        if warning := self.logic.warning_without_record(resource.ref, live, context):
            context.warnings.append(f"{resource.ref}: {warning}")
        return None

    def decide(self, resource: Resource[Section], service: Service[S] | None) -> Plan:
        if service is None:
            return Plan()
        if service.record.deleting and service.cluster.record.deleting:  # the cluster's deletion takes it from here
            return Plan()
        if waiting := held_back(service.cluster, [], "manager"):
            return _blind_without_answers(service, waiting)

        removal = self.logic.removal(service)
        marking = service.record.remember("that it is being deleted", deleting=True)
        forgetting = [] if self.logic.keeps_record(service) else service.record.forget()
        return in_turn(marking, removal, forgetting)

    def _as_accepted(self, resource: Resource[Section], live: Live) -> Resource[S] | None:
        """The resource with the spec from its record, or None if it has none."""
        spec = dict(_record_of(resource.ref, live).spec)
        if not spec:
            return None
        # A wish to keep the data counts in the user's file too, and however it is spelt.
        for field in self.logic.preserving_fields:
            if dig(resource.given_spec, field) not in (None, False):
                spec[field] = True
        return as_stored(resource.ref, spec, self.logic.declaration)

    def _refuse_leftovers(self, ref: Ref, live: Live) -> None:
        """Refuses if the resource still has objects although its record is gone."""
        daemons = self._daemons_of(ref, live)
        leftovers = [*live.owned(ref, SECRET, CONFIG_MAP).values(), *daemons]
        if leftovers:
            raise Refusal(
                f"not deleted: {Ref.of(leftovers[0])} is still there, but {record_ref(ref)}, which says what else is "
                f"its own, is gone. Apply its manifest with -e adopt={ref.handle}, and then delete it"
            )

    def _daemons_of(self, ref: Ref, live: Live) -> list[Json]:
        label = self.logic.daemon_label
        if not label:
            return []
        deployments = live.of_kind(DEPLOYMENT, ref.namespace, names.KIND)
        return [body for body in deployments if labels_of(body).get(label) == ref.name]


def _observe(logic: ServiceKind[S], resource: Resource[S], live: Live, context: Context, removing: bool) -> Service[S]:
    """Finds the resource's cluster, lets the kind read Kubernetes, and then asks Ceph the kind's questions."""
    ref = resource.ref
    existing = live.owned(ref, SECRET, CONFIG_MAP)
    record = ServiceRecord.among(existing, ref)

    namespace = logic.cluster_namespace(resource, record, live)
    cluster = live.once(("cluster", namespace), lambda: observe_cluster_in(namespace, live, context))
    if not cluster:
        raise Refusal(f"there is no CephCluster of ours in the namespace {namespace}")
    guards.refuse_namespace_managed_by_another(cluster)

    service = Service(
        ref=ref,
        spec=resource.spec,
        given_spec=resource.given_spec,
        cluster=cluster,
        record=record,
        existing=existing,
        adopted=ref.handle in context.params.get("adopt", ()),
        confirmed=ref.handle in context.params.get("confirm_delete", ()),
        change_is_confirmed=ref.handle in context.params.get("confirm_change", ()),
        gone_by_now=context.gone_by_now(namespace),
    )
    extras = logic.read(service, live)
    if removing:
        extras = {**extras, **logic.read_before_deletion(service, live)}
    service = replace(service, extras=extras)
    if service.can_ask_ceph:
        service = _with_answers(service, logic.questions(service, removing), live)
        service = _with_answers(service, logic.further_questions(service, removing), live)
    return service


def _with_answers(service: Service[S], questions: dict[str, Json], live: Live) -> Service[S]:
    answers = service.cluster.admin.ask_by_key(live.client, questions)
    return replace(service, answers={**service.answers, **answers})


def _record_of(ref: Ref, live: Live) -> ServiceRecord:
    return ServiceRecord.among(live.owned(ref, SECRET), ref)


def _lease_of_its_cluster(logic: ServiceKind[S], resource: Resource[S], live: Live) -> Ref:
    """The Lease in the cluster's namespace. It keeps a resource from changing Ceph during an upgrade or a deletion."""
    namespace = logic.cluster_namespace(resource, _record_of(resource.ref, live), live)
    return cluster_lease(resource.ref._replace(namespace=namespace))


def _blind_without_answers(service: Service[Any], plan: Plan) -> Plan:
    """Marks the plan as unknowable if Ceph is silent, or has no manager to tell of a service that exists."""
    if service.cluster.report and not service.can_ask_ceph and service.record.exists:
        return replace(plan, cannot_plan_without="a manager to become active")
    return unless_silent(service.cluster, plan)
