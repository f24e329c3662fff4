"""The application database: one change at a time, each carried out by all members before the next."""

from __future__ import annotations

import contextlib
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from .._core.errors import Refusal
from .._core.objects import Json, Ref, annotation, dig
from .._core.resources import Resource
from .._engine.actions import Apply
from .._engine.context import Context
from .._engine.converge import applies, prunes
from .._engine.plan import Action, Plan
from .._kube import drift
from .._kube.diagnosis import Trouble
from .._kube.disruption import RESTART, effect_on_pods
from .._kube.live import Live
from .._kube.ownership import part_of
from .._kube.pod_exec import ExecFailed, run_in_pod
from .._kube.workloads import is_terminating, pod_is_ready
from . import appdb_objects, authorities, certificates, clients, moves, names, publishing, status, versions, workloads
from .clusters import context_of, created_at
from .moves import Move
from .shape import Member, Shape
from .spec import OpsManagerSpec
from .spec_appdb import AppDbCluster
from .state import Site, State
from .step import OpsManagerStep

_PRIMARY = 1
_EXEC_SECONDS = 10


@dataclass(frozen=True, kw_only=True)
class AppDbState(State):
    # Asked only when pods are due to restart.
    primary: str = ""


def obstacle(state: State) -> Plan | None:
    """What the application must wait for."""
    shape, wants_tls = moves.current(state), state.spec.application_database.security.uses_tls
    serves = shape.tls_mode in ("preferTLS", "requireTLS") if wants_tls else shape.tls_mode != "requireTLS"
    if waiting := _pause(state) or (_waiting(state, shape) if shape == state.shape else None):
        return waiting
    if shape != state.shape or not serves or moves.next_move(state, shape, shape.tls_mode):
        return Plan(waiting_for="opsmanager_appdb to bring the application database to Running", blocked=True)
    return None


def _pause(state: State) -> Plan | None:
    disabled = [each.name for each in state.spec.application_database.automation_config.processes if each.disabled]
    text = f"automationConfig to enable {', '.join(disabled)} again"
    return Plan(waiting_for=text, paused=True) if disabled else None


def _troubled(state: State, text: str) -> Plan:
    return Plan(waiting_for=text, troubles=[each for site in state.appdb_sites for each in site.troubles])


def _waiting(state: State, shape: Shape) -> Plan | None:
    if not (late := [member.pod for member in status.behind(state, shape)]):
        return None
    plan = _troubled(state, f"{', '.join(late)} to reach version {shape.number} of the configuration")
    hint = Trouble(Ref("Pod", state.ref.namespace, late[0]), f"says why in the log of {names.AGENT}", math.inf)
    return replace(plan, troubles=plan.troubles or [hint])


def _objects(
    state: State, shape: Shape, move: Move | None, is_settled: bool
) -> Iterator[tuple[Site[AppDbCluster], list[Json]]]:
    """A pod comes before its member, and goes after it."""
    for site in state.appdb_sites:
        replicas = len(shape.members_in(site.name))
        if move and move.joining and move.joining.cluster == site.name:
            replicas += 1
        if not is_settled and not moves.abandoned_claims(state, site):
            replicas = max(replicas, dig(site.live, "spec", "replicas", default=0))
        yield site, appdb_objects.of_site(state, site, replicas, (move.shape if move else shape).version)


def _support(state: State, shape: Shape) -> list[Action]:
    pems = [certificates.certificate(state, of_appdb=True), certificates.authority(state, of_appdb=True)]
    pems.append(authorities.trusted(state, shape))
    at_rest = state.shape if state.shape and not state.away and not status.behind(state, state.shape) else None
    in_use = {at_rest.certificate, at_rest.authority, at_rest.previous_authority} if at_rest else None
    actions = []
    for cluster in publishing.homes(state, shape):
        wanted = appdb_objects.shared(state)
        if pems[0] or shape.tls_mode != "disabled":
            # While TLS is being turned off, a new cluster can get the files only from another.
            copies = (each.live("Secret", state.names.appdb_tls) for each in (cluster, *state.reachable))
            files = certificates.beside_the_old(pems, next(filter(None, copies), None), in_use)
            wanted.append(state.secret(state.names.appdb_tls, names.APPDB, files))
        actions += cluster.there(applies(wanted, cluster.existing))
    return actions


def _foreseen(state: State, shape: Shape, move: Move | None, planned: dict[Ref, Json]) -> list[Action]:
    """The writes of the moves to come. `planned` is what the writes before them leave."""
    actions, goal = [], moves.tls_goal(state)
    while True:
        for site, objects in _objects(state, shape, move, is_settled=True):
            actions += _with_restarts(_changes(site, workloads.as_applied(objects, site), planned), shape, move)
        if not move:
            return actions
        if move.needs_trust:
            trusting = clients.trusting(state, shape)
            actions += trusting.all_actions
        actions += publishing.publication(state, move.shape, move.reason, shape)
        shape = move.shape
        move = moves.next_move(state, shape, goal)


def _with_restarts(writes: list[Action], shape: Shape, move: Move | None) -> list[Action]:
    """For a new version, each agent has its own pod replaced."""
    if not move or versions.numbers(move.shape.version) == versions.numbers(shape.version):
        return writes
    reason = f"{RESTART} in turn, for MongoDB {move.shape.version}"
    return [replace(each, reason=reason) if str(each).startswith("update StatefulSet ") else each for each in writes]


def _changes(site: Site[AppDbCluster], wanted: list[Json], planned: dict[Ref, Json]) -> list[Action]:
    ours = {ref: body for ref, body in planned.items() if part_of(body) == site.own_part}
    actions: list[Action] = [
        Apply("update", str(ref), effect_on_pods(ours[ref], body), body, ours[ref])
        if ref in ours
        else Apply("create", str(ref), "", body)
        for body in wanted
        if ours.get(ref := Ref.of(body)) != body
    ]
    actions += prunes(wanted, ours, site.own_part)
    for ref in ours:
        del planned[ref]
    planned |= {Ref.of(body): body for body in wanted}
    return site.cluster.there(actions)


def _pods(state: State, shape: Shape, move: Move | None) -> Iterator[tuple[Site[AppDbCluster], Json, bool]]:
    """Each pod, and whether its template is outdated."""
    for site, objects in _objects(state, shape, move, is_settled=False):
        wanted = next((body for body in workloads.as_applied(objects, site) if body["kind"] == "StatefulSet"), None)
        for pod in site.pods if wanted else ():
            if wanted and not is_terminating(pod):
                yield site, pod, workloads.is_outdated(pod, wanted, site.live)


def _revivals(state: State, shape: Shape) -> list[Action]:
    """A pod that is down, or has never reached a goal, need not wait its turn for the correction."""
    actions = []
    for site, pod, is_outdated in _pods(state, shape, None):
        is_down = not workloads.runs(pod, names.MONGOD)
        never_ran = not annotation(pod, names.GOAL_ANNOTATION)
        config = site.cluster.live("Secret", state.names.config)
        born = created_at(pod)
        backs_off = (
            dig(workloads.container_state(pod, names.MONGOD), "state", "waiting", "reason") == "CrashLoopBackOff"
        )
        has_new_config = is_down and backs_off and config and born < drift.applied_at(config)
        if workloads.is_seen(site.live) and ((is_outdated and (is_down or never_ran)) or has_new_config):
            actions += site.cluster.there([workloads.revival(pod)])
    return actions


def _possible_revivals(state: State, shape: Shape, named: list[Action]) -> list[Action]:
    """Those that may follow a new template or a new configuration, if the plan has not `named` their restarts yet."""
    actions = []
    for site, pod, is_outdated in _pods(state, shape, None):
        never_ran = not annotation(pod, names.GOAL_ANNOTATION)
        if not workloads.runs(pod, names.MONGOD) or (is_outdated and never_ran):
            actions += site.cluster.there([workloads.revival(pod)])
    targets = {action.target for action in named}
    return workloads.if_still_down([action for action in actions if action.target not in targets])


def _outdated(state: State, shape: Shape) -> list[Member]:
    pods = {pod["metadata"]["name"] for _site, pod, is_outdated in _pods(state, shape, None) if is_outdated}
    return [member for member in reversed(shape.members) if member.pod in pods]


def _restarts(state: AppDbState, shape: Shape) -> tuple[list[Action], list[str]]:
    """Secondaries first. Also the pods that the majority cannot do without."""
    spare = sum(member.votes for member in shape.members if member.cluster not in state.away) - shape.survival.majority
    actions, held = [], []
    for member in sorted(_outdated(state, shape), key=lambda member: member.pod == state.primary):
        cluster = state.clusters[member.cluster]
        if member.votes > spare:
            held.append(member.pod)
        else:
            actions += cluster.there([workloads.restart(cluster.pods[member.pod], "its template has changed")])
    return actions, held


def _warnings(state: State, shape: Shape, held: list[str]) -> Iterator[str]:
    if moves.with_wanted_settings(state, shape) != shape:
        yield "mongod keeps its old settings and certificate until every member answers, because they need restarts"
    if shape.previous_authority:
        yield "mongod keeps its old certificate until every cluster answers, and has come to trust the new authority"
    if held:
        yield f"{', '.join(held)} keep their old template for now, because a restart would cost the majority"
    for site in state.appdb_sites:
        if site.entry.members and (old := moves.abandoned_claims(state, site)):
            listed = " ".join(claim["metadata"]["name"] for claim in old)
            yield (
                f"{site.name} stays out of the replica set: its claims are from before the recovery, and may hold "
                f"writes that the others lack. To let it join, run there: "
                f"kubectl -n {state.ref.namespace} delete pvc {listed}"
            )


def _notes(state: State, shape: Shape) -> list[str]:
    if shape.compatibility == str(series := versions.series(shape.version)):
        return []
    return [f"the feature compatibility version stays {shape.compatibility} until the spec asks for {series}"]


def plan(state: AppDbState) -> Plan:
    shape = moves.current(state)
    if not shape.survival.survives(*state.away):
        raise Refusal(
            f"the application database has no majority in the clusters that answer; {state.why_away}. "
            "If they are lost for good, run opsmanager_recover"
        )
    last = moves.final(state)
    # A change of version replaces every pod by itself.
    replaces_pods = state.shape and versions.numbers(state.shape.version) != versions.numbers(last.version)
    restarts, held = ([], []) if replaces_pods or _pause(state) else _restarts(state, last)
    return replace(
        _next(state, shape, restarts),
        warnings=list(_warnings(state, last, held)),
        notes=_notes(state, last),
        details={"applicationDatabase": status.of_appdb(state)},
    )


def closing(state: State) -> Plan:
    """Once its clients have changed over, the database closes the kind of connection that they have left."""
    shape, last_mode, later = moves.final(state), moves.last_tls_mode(state), []
    if state.shape and state.shape.tls_mode != shape.tls_mode == last_mode:
        return _next(state, moves.current(state), [])
    while move := moves.next_move(state, shape, last_mode):
        later += publishing.publication(state, move.shape, move.reason, shape)
        shape = move.shape
    return Plan(later=later)


def _reason_for(state: State, shape: Shape) -> str:
    is_new = state.shape and shape.previous_authority and shape.authority != state.shape.authority
    return "trust both authorities" if is_new else ""


def _next(state: State, shape: Shape, restarts: list[Action]) -> Plan:
    pause = _pause(state)
    upcoming = None if pause else moves.next_move(state, shape, moves.tls_goal(state))
    late = status.behind(state, shape) if shape == state.shape else list(shape.members)
    # Members on their way out may never arrive.
    awaited = [each for each in late if shape != state.shape or moves.is_seated(state, each)]
    due = upcoming if upcoming and not (awaited if upcoming.leaving else late) else None
    joining = due and due.joining and state.clusters[due.joining.cluster].pods.get(due.joining.pod)
    trusting = clients.trusting(state, shape) if due and due.needs_trust else Plan()
    made = (
        due if due and trusting.is_done and (not due.joining or workloads.runs(joining or None, names.AGENT)) else None
    )

    # A removed member's pod goes once those that stay have dropped it, however late the next one to leave is.
    some_stay = any(moves.is_seated(state, each) and each.cluster not in state.away for each in shape.members)
    is_settled = not late or bool(due and due.leaving and some_stay)
    sites = list(_objects(state, shape, due, is_settled))
    writes = [
        each for site, objects in sites for each in (*workloads.writes(objects, site), *workloads.growth(objects, site))
    ]
    writes = _with_restarts(writes, shape, due)
    target, reason = (made.shape, made.reason) if made else (shape, _reason_for(state, shape))
    published = publishing.publication(state, target, reason, state.shape)
    # A pod that the agent replaces for a new version must come back with the new image.
    actions = [*_support(state, shape), *(writes + published if state.shape else published + writes)]

    planned = {Ref.of(body): body for site, objects in sites for body in workloads.as_applied(objects, site)}
    following = moves.next_move(state, target, moves.tls_goal(state)) if made else upcoming
    later = [] if pause else _foreseen(state, target, following, planned)
    if actions:
        return Plan(actions=actions, later=[*_possible_revivals(state, shape, restarts), *later, *restarts])
    if revivals := _revivals(state, shape):
        return Plan(actions=revivals, later=[*later, *restarts])
    if not trusting.is_done:
        now = set(map(str, trusting.actions))
        return replace(trusting, later=[*(action for action in later if str(action) not in now), *restarts])
    if due and due.joining:
        return replace(_troubled(state, f"the pod {due.joining.pod} to start"), later=[*later, *restarts])
    if waiting := pause or _waiting(state, shape) or _unseen(state):
        return replace(waiting, later=[*later, *restarts])
    return Plan(actions=restarts[:1], later=restarts[1:]) if restarts else _unready(state, shape)


def _unseen(state: State) -> Plan | None:
    unseen = [site.stateful_set for site in state.appdb_sites if site.live and not workloads.is_seen(site.live)]
    return Plan(waiting_for=f"Kubernetes to take up {', '.join(unseen)}") if unseen else None


def _unready(state: State, shape: Shape) -> Plan:
    members = {member.pod for member in shape.members}
    pods = [pod for site in state.appdb_sites for pod in site.pods]
    unsettled = [name for pod in pods if (name := pod["metadata"]["name"]) not in members or not pod_is_ready(pod)]
    return _troubled(state, f"{', '.join(unsettled)} to be ready or gone") if unsettled else Plan()


def with_primary(state: State, context: Context) -> AppDbState:
    seen = state.extended(AppDbState)
    shape = state.shape
    if not shape or status.behind(state, shape) or not _outdated(state, shape):
        return seen
    for member in shape.members:
        if pod := state.clusters[member.cluster].pods.get(member.pod):
            client = context_of(context, state.ref.namespace, member.cluster).client
            # Not knowing costs only one more election.
            with contextlib.suppress(ExecFailed, ValueError):
                health = json.loads(run_in_pod(client, pod, names.AGENT, ["cat", names.HEALTH_FILE], "", _EXEC_SECONDS))
                if dig(health, "statuses", member.pod, "ReplicationStatus") == _PRIMARY:
                    return replace(seen, primary=member.pod)
    return seen


class AppDbStep(OpsManagerStep[AppDbState]):
    def observe(self, resource: Resource[OpsManagerSpec], live: Live, context: Context) -> AppDbState:
        return with_primary(self.observe_state(resource, live, context), context)

    def plan(self, state: AppDbState) -> Plan:
        return plan(state)
