"""Deleting a deployment from all its clusters. Keys and volumes stay, unless the user confirms."""

from __future__ import annotations

from dataclasses import dataclass, replace

from .._core.objects import Json, Ref
from .._core.resources import Resource
from .._core.spec import Section
from .._engine import holds
from .._engine.actions import Delete, Fail
from .._engine.consent import CONFIRM_DELETE_OPTION, DELETE, Consent
from .._engine.context import Context
from .._engine.plan import Action, Plan, in_turn
from .._engine.record import record_ref
from .._engine.step import Removal
from .._kube.live import Live
from .._kube.ownership import KEYS, name_label, owner_of, part_of
from .._kube.workloads import is_terminating
from . import application, names, protection
from .clusters import Cluster
from .state import Holdings, observe_holdings


@dataclass(frozen=True, kw_only=True)
class Remains(Holdings):
    confirmed: bool

    @property
    def consent(self) -> Consent:
        return Consent(DELETE, self.ref.handle, self.confirmed)


def _claims(cluster: Cluster) -> list[Json]:
    return [each for each in cluster.claims.values() if owner_of(each) == (names.KIND, name_label(cluster.owner.name))]


def _of(remains: Remains, *parts: str) -> dict[Cluster, list[Json]]:
    return {
        cluster: [
            each for each in (*cluster.existing.values(), *cluster.pods.values()) if part_of(each).startswith(parts)
        ]
        for cluster in remains.reachable
    }


def _removal(what: str, found: dict[Cluster, list[Json]]) -> Plan:
    """The pods go first, with their StatefulSets: one that is shutting down still needs the rest."""

    def deletions(of_sets: bool) -> list[Action]:
        return [
            action
            for cluster, bodies in found.items()
            for each in bodies
            if each["kind"] != "Pod" and (each["kind"] == "StatefulSet") == of_sets and not is_terminating(each)
            for action in cluster.there([Delete.of(each)])
        ]

    kinds = {each["kind"] for bodies in found.values() for each in bodies}
    pods, rest = (Plan(waiting_for=f"{what} to go" if left else "") for left in ("Pod" in kinds, kinds))
    return in_turn(deletions(of_sets=True), pods, deletions(of_sets=False), rest)


def _last_notes(remains: Remains) -> list[Action]:
    """What only the pods and the configuration know, before they go."""
    if started := application.newest_started(remains):
        return remains.remember(f"that Ops Manager {started} has started", version=started)
    return remains.remember("the record, rebuilt") if remains.rebuilt.sources else []


def _destruction(what: str, found: dict[Cluster, list[Json]], consent: Consent) -> Plan:
    actions = [
        action
        for cluster, bodies in found.items()
        for each in bodies
        if holds.is_held(each) or not is_terminating(each)
        for action in cluster.there([holds.destroy(each, consent)])
    ]
    return Plan(actions=actions, waiting_for=f"{what} to go" if any(found.values()) and not actions else "")


def _loss_of_the_data(remains: Remains) -> list[Plan]:
    claims = {cluster: _claims(cluster) for cluster in remains.reachable}
    # The central record goes last: it says where the others are.
    records = {
        cluster: [record]
        for cluster in reversed(remains.reachable)
        if (record := cluster.existing.get(record_ref(remains.ref)))
    }
    return [
        _destruction("the claims", claims, remains.consent),
        _destruction("the keys", _of(remains, KEYS), remains.consent),
        _destruction("the record", records, remains.consent),
    ]


def _warn_of(ref: Ref, former: Cluster, context: Context) -> None:
    """Not through the plan: the last one is made when the record, which knew that cluster, is gone."""
    why = f"{former.name} has left the list and is out of reach ({former.unreachable})"
    if (warning := f"{ref}: {why}; its claims and keys stay") not in context.warnings:
        context.warnings.append(warning)


class Teardown(Removal[Remains]):
    kind = names.KIND
    options = {**Removal.options, **CONFIRM_DELETE_OPTION}
    poll_seconds = 0.7

    def observe(self, resource: Resource[Section], live: Live, context: Context) -> Remains:
        holdings = observe_holdings(resource.ref, resource.given_spec, live, context)
        if resource.ref.handle not in context.params[DELETE]:
            return holdings.extended(Remains, confirmed=False)
        former = {name for indexes in holdings.central.record.get("indexes", {}).values() for name in indexes}
        former -= holdings.clusters.keys()
        everywhere = observe_holdings(resource.ref, resource.given_spec, live, context, former=former)
        silent = [name for name in everywhere.away if name in former]
        for name in silent:
            _warn_of(resource.ref, everywhere.clusters[name], context)
        clusters = {name: cluster for name, cluster in everywhere.clusters.items() if name not in silent}
        return replace(everywhere, clusters=clusters).extended(Remains, confirmed=True)

    def decide(self, resource: Resource[Section], seen: Remains) -> Plan:
        protection.refuse_in_a_deleted_namespace(seen)
        stages = [
            Plan(actions=[*_last_notes(seen), *protection.missing_holds(seen)]),
            _removal("the application and the daemons", _of(seen, names.APPLICATION, names.BACKUP)),
            _removal("the application database", _of(seen, names.APPDB, names.MONITORING)),
        ]
        if seen.away:
            plan = in_turn(*stages)
            failure = Fail.because(f"it is gone from the other clusters; run delete again for {seen.why_away}")
            return Plan(actions=[failure]) if plan.is_done else plan
        if seen.confirmed:
            return in_turn(*stages[1:], *_loss_of_the_data(seen))
        members = sorted(set(seen.clusters) - {""})
        closing = (
            seen.remember("that it is deleted", spec=None, kept_in=members or None) if seen.stored_record.values else []
        )
        kept = sorted({str(Ref.of(each)) for cluster in seen.reachable for each in _claims(cluster)})
        remedy = f"To delete them too, {seen.consent.how_to_give}"
        notes = [f"kept, with its keys: {', '.join(kept) or 'no claim'}. {remedy}"] if seen.record.values else []
        return replace(in_turn(*stages, closing), notes=notes)
