"""Deleting a deployment from all its clusters. Keys and volumes stay, unless the user confirms."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

from ..._core.kinds import Resource
from ..._core.objects import Json, Ref
from ..._core.spec import Section
from ..._engine.actions import Delete, Fail
from ..._engine.context import Context
from ..._engine.plan import Action, Plan, in_turn
from ..._engine.record import record_ref
from ..._engine.safety import holds
from ..._engine.safety.consent import CONFIRM_DELETE_OPTION, DELETE, Consent
from ..._engine.step import Removal
from ..._kube.live import Live
from ..._kube.ownership import KEYS, name_label, owner_of, part_of
from ..._kube.workloads import is_terminating
from .. import names
from ..application import releases
from ..clusters.cluster import KubernetesCluster
from ..model.installation import Installation, observe_installation
from ..security import finalizers


@dataclass(frozen=True, kw_only=True)
class TeardownState(Installation):
    # Whether the claims, the keys and the record are to be deleted too.
    confirmed: bool

    @property
    def consent(self) -> Consent:
        return Consent(DELETE, self.ref.handle, self.confirmed)


class _ClusterObject(NamedTuple):
    cluster: KubernetesCluster
    body: Json


class Teardown(Removal[TeardownState]):
    kind = names.KIND
    options = {**Removal.options, **CONFIRM_DELETE_OPTION}
    poll_seconds = 0.7

    def observe(self, resource: Resource[Section], live: Live, context: Context) -> TeardownState:
        installation = observe_installation(resource.ref, resource.given_spec, live, context)
        confirmed = resource.ref.handle in context.params[DELETE]
        if confirmed:
            installation = _with_former_clusters(installation, resource, live, context)
        return installation.extended(TeardownState, confirmed=confirmed)

    def decide(self, resource: Resource[Section], state: TeardownState) -> Plan:
        finalizers.refuse_in_a_deleted_namespace(state)
        preparation = Plan(actions=[*_store_last_facts(state), *finalizers.add_missing(state)])
        removals = [
            _remove("the application and the daemons", _objects_of(state, names.APPLICATION, names.BACKUP)),
            _remove("the application database", _objects_of(state, names.APPDB, names.MONITORING)),
        ]
        if state.unreachable_names:
            plan = in_turn(preparation, *removals)
            if not plan.is_done:
                return plan
            failure = f"it is gone from the other clusters; run delete again for {state.why_unreachable}"
            return Plan(actions=[Fail.because(failure)])
        if state.confirmed:
            return in_turn(*removals, *_destroy_the_data(state))
        plan = in_turn(preparation, *removals, _store_that_it_is_deleted(state))
        return replace(plan, notes=_notes_on_what_is_kept(state))


def _with_former_clusters(
    installation: Installation, resource: Resource[Section], live: Live, context: Context
) -> Installation:
    """Adds the clusters that have left the list, and may still hold claims and keys, if they answer."""
    former = installation.central.record.indexes.cluster_names - installation.clusters.keys()
    everywhere = observe_installation(resource.ref, resource.given_spec, live, context, former=former)
    clusters = {}
    for name, cluster in everywhere.clusters.items():
        if name in former and cluster.unreachable:
            _warn_of_former_cluster(resource.ref, cluster, context)
        else:
            clusters[name] = cluster
    return replace(everywhere, clusters=clusters)


def _warn_of_former_cluster(ref: Ref, cluster: KubernetesCluster, context: Context) -> None:
    """Adds the warning to the run itself. The last plan is made when the record, which knew that cluster, is gone."""
    why = f"{cluster.name} has left the list and is out of reach ({cluster.unreachable})"
    warning = f"{ref}: {why}; its claims and keys stay"
    if warning not in context.warnings:
        context.warnings.append(warning)


# Every deletion


def _store_last_facts(state: TeardownState) -> list[Action]:
    """Stores what only the pods and the automation configuration know, before they go."""
    if release := releases.newest_started(state):
        return releases.remember_started(state, release)
    if state.rebuilt.sources:
        return state.remember("the record, rebuilt")
    return []


def _objects_of(state: TeardownState, *parts: str) -> list[_ClusterObject]:
    objects = []
    for cluster in state.reachable:
        for body in (*cluster.existing.values(), *cluster.pods.values()):
            if part_of(body).startswith(parts):
                objects.append(_ClusterObject(cluster, body))
    return objects


def _remove(what: str, objects: list[_ClusterObject]) -> Plan:
    """Deletes the StatefulSets, and the rest once their pods have gone: a pod that is shutting down still needs it."""
    of_stateful_sets = []
    of_the_rest = []
    for cluster, body in objects:
        if body["kind"] == "Pod" or is_terminating(body):
            continue
        deletion = cluster.route([Delete.of(body)])
        if body["kind"] == "StatefulSet":
            of_stateful_sets += deletion
        else:
            of_the_rest += deletion
    pods = [pod for pod in objects if pod.body["kind"] == "Pod"]
    return in_turn(of_stateful_sets, _wait_until_gone(what, pods), of_the_rest, _wait_until_gone(what, objects))


def _wait_until_gone(what: str, objects: list[_ClusterObject]) -> Plan:
    return Plan(waiting_for=f"{what} to go") if objects else Plan()


def _our_claims(state: TeardownState) -> list[_ClusterObject]:
    owner = (names.KIND, name_label(state.ref.name))
    claims = []
    for cluster in state.reachable:
        claims += [_ClusterObject(cluster, claim) for claim in cluster.claims.values() if owner_of(claim) == owner]
    return claims


# Without confirmation


def _store_that_it_is_deleted(state: TeardownState) -> list[Action]:
    if not state.stored_record.exists:
        return []
    member_clusters = sorted(name for name in state.clusters if name)
    return state.remember("that it is deleted", spec=None, kept_in=member_clusters or None)


def _notes_on_what_is_kept(state: TeardownState) -> list[str]:
    if not state.record.exists:
        return []
    claims = sorted({str(Ref.of(claim.body)) for claim in _our_claims(state)})
    return [f"kept, with its keys: {', '.join(claims) or 'no claim'}. To delete them too, {state.consent.how_to_give}"]


# With confirmation


def _destroy_the_data(state: TeardownState) -> list[Plan]:
    records = []
    # The central record goes last: it says where the others are.
    for cluster in reversed(state.reachable):
        if record := cluster.existing.get(record_ref(state.ref)):
            records.append(_ClusterObject(cluster, record))
    return [
        _destroy("the claims", _our_claims(state), state.consent),
        _destroy("the keys", _objects_of(state, KEYS), state.consent),
        _destroy("the record", records, state.consent),
    ]


def _destroy(what: str, objects: list[_ClusterObject], consent: Consent) -> Plan:
    actions = []
    for cluster, body in objects:
        if holds.is_held(body) or not is_terminating(body):
            actions += cluster.route([holds.destroy(body, consent)])
    if actions:
        return Plan(actions=actions)
    return _wait_until_gone(what, objects)
