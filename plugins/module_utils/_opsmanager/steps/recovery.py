"""Forcing the replica set down to the members that are left, after its majority is lost for good."""

from __future__ import annotations

from dataclasses import dataclass, replace

from .._core.errors import Refusal, did_you_mean
from .._core.resources import Resource
from .._engine.context import Context
from .._engine.plan import Action, Plan
from .._engine.record import Remember
from .._kube.live import Live
from .._kube.workloads import pod_is_ready
from . import acceptance, automation, keys, moves, names, publishing, status, workloads
from .shape import RECOVERY_LEAP, Shape
from .spec import OpsManagerSpec
from .state import State, Together
from .step import OpsManagerStep


@dataclass(frozen=True, kw_only=True)
class RecoveryState(State):
    lost: list[str]
    confirmed: bool
    now: float


class Force(Together):
    def foresee(self, context: Context) -> bool:
        """The later steps refuse a database with no majority, so they plan on the record that this stores."""
        for record in _central_records(self):
            record.foresee(context)
        return False


def _central_records(action: Action) -> list[Remember]:
    if isinstance(action, Together):
        return [record for each in action.actions for record in _central_records(each)]
    return [action] if isinstance(action, Remember) else []


def _survivors(state: RecoveryState, shape: Shape) -> Shape:
    members = tuple(member for member in shape.members if member.cluster not in state.lost)
    if not members:
        raise Refusal("lost_clusters: no member of the application database would be left")
    if not any(member.priority for member in members):
        members = (replace(members[0], votes=1, priority=1.0), *members[1:])
    return automation.numbered(state, replace(shape, members=members, forced=True, number=shape.number + RECOVERY_LEAP))


def _refuse_needless(state: RecoveryState, shape: Shape) -> None:
    for member in shape.members:
        pod = state.clusters[member.cluster].pods.get(member.pod)
        if member.cluster in state.lost and workloads.runs(pod, names.MONGOD) and pod_is_ready(pod or {}):
            raise Refusal(f"{member.cluster} is not lost: it answers, and {member.pod} runs there")
    if silent := [name for name in state.away if name not in state.lost and shape.members_in(name)]:
        raise Refusal(f"{', '.join(silent)} must answer or be named in lost_clusters; {state.why_away}")
    if shape.survival.survives(*state.lost):
        raise Refusal(
            f"the application database has a majority without {', '.join(state.lost)}, so nothing needs forcing. "
            "To drop their members, set members: 0 for them and run apply"
        )


def _forcing(state: RecoveryState, shape: Shape) -> list[Action]:
    _refuse_needless(state, shape)
    forced = _survivors(state, moves.current(state))
    lost = state.record.get("lost", {}) | dict.fromkeys(state.lost, state.now)
    recovered = replace(state)
    vars(recovered)["shape"] = forced  # as if it were stored, for the checks of the steps that follow
    confirmed = acceptance.refuse_the_impossible(recovered)
    kept = ", ".join(member.pod for member in forced.members)
    if not state.confirmed:
        raise Refusal(
            f"this forces the replica set down to {kept}. Writes that only {', '.join(state.lost)} had are lost, and "
            "if their members still run behind a broken network, there will be two primaries. "
            f"To do so, add -e confirm_recovery={state.ref.handle}"
        )
    reason = "; ".join([f"forced down to {kept}", *confirmed])
    writes, *others = publishing.publication(state, forced, reason, shape, leap=RECOVERY_LEAP, lost=lost)
    return [Force(writes.verb, writes.target, writes.reason, [writes], writes.sides()), *others]


class RecoveryStep(OpsManagerStep[RecoveryState]):
    options = {
        **OpsManagerStep.options,
        "lost_clusters": {"type": "list", "elements": "str", "required": True},
        "confirm_recovery": {"type": "str", "default": ""},
    }

    def observe(self, resource: Resource[OpsManagerSpec], live: Live, context: Context) -> RecoveryState:
        return self.observe_state(resource, live, context).extended(
            RecoveryState,
            lost=[name.strip() for name in context.params["lost_clusters"] if name.strip()],
            confirmed=context.params["confirm_recovery"] == resource.ref.handle,
            now=context.client.now(),
        )

    def decide(self, resource: Resource[OpsManagerSpec], seen: RecoveryState) -> Plan:
        return self.plan(seen)

    def plan(self, state: RecoveryState) -> Plan:
        known = list(state.record.get("indexes", {}).get(names.APPDB, ()))
        if not (shape := state.shape) or not known:
            raise Refusal("there is no application database in several clusters to recover")
        for name in state.lost or [""]:
            if name not in known:
                raise Refusal(f"lost_clusters must name some of {', '.join(known)}{did_you_mean(name, known)}")
        if any(shape.members_in(name) for name in state.lost):
            return Plan(actions=_forcing(state, shape))
        if not shape.forced:
            return Plan(warnings=[f"{', '.join(state.lost)} had no member left, so nothing was forced"])
        if undelivered := publishing.publication(state, moves.current(state), "", shape) if keys.exist(state) else []:
            return Plan(actions=undelivered)
        late = ", ".join(member.pod for member in status.behind(state, shape))
        troubles = [each for site in state.appdb_sites for each in site.troubles]
        return Plan(waiting_for=late and f"{late} to elect a primary", troubles=troubles)
