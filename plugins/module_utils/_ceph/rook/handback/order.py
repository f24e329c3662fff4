"""The order of a hand-back. Each stage shows in the cluster, so a run can stop anywhere."""

from __future__ import annotations

from dataclasses import replace

from ...._core.objects import Json, Ref, dig, labels_of
from ...._engine.actions import Foreseen
from ...._engine.plan import Action, Plan, in_turn
from ...._engine.safety.consent import Consent
from ...._kube.workloads import is_rolled_out
from ... import names
from ...model.cluster import has_do_not_reconcile_label
from ...model.inherited import is_inherited
from ...osd.placement import OsdPlacement
from ...record.takeover import Stage, TakeoverNote
from .. import api
from ..actions import listed
from . import daemons, release, resources
from .state import HandbackState

_AT_WORK = {"phase": "Progressing", "message": "Handed back"}


def plan(state: HandbackState, consent: Consent) -> Plan:
    stored = state.cluster.takeover
    if state.stage is Stage.HANDED_BACK:
        return _letting_rook_work(state)
    note = stored if stored and stored.stage is Stage.HANDING_BACK else _note_at_the_start(state)
    return in_turn(
        note.store(state.ref, "that the hand-back has begun", stored),
        state.operator.stopping() if state.operator else [],
        resources.changes(state, note) if state.is_ours else [],
        daemons.changing_selectors(state, note),
        daemons.descriptions(state) if state.is_ours else [],
        release.deleting_our_own(state),
        release.forgetting(state, consent),
        release.releasing(state),
        [
            *_marking_as_at_work(state),
            *replace(note, stage=Stage.HANDED_BACK).store(state.ref, "that Rook has it", note),
        ],
        _letting_rook_work(state),
    )


def _note_at_the_start(state: HandbackState) -> TakeoverNote:
    operator = state.operator
    earlier = state.cluster.takeover or TakeoverNote(Stage.HANDING_BACK)
    saved = earlier.resources
    if earlier.stage not in (Stage.RETIRING, Stage.RETIRED):
        # Rook's resources were there all along, so one that is missing and was not ours was deleted on purpose.
        ours = {state.ref.handle, *earlier.taken}
        saved = [body for body in saved if Ref.of(body).handle in ours]
    note = replace(
        earlier,
        stage=Stage.HANDING_BACK,
        operator=operator.ref if operator else None,
        replicas=(operator.replicas if operator else 0) or earlier.replicas,
        taken=tuple(sorted({*earlier.taken, *(ref.handle for ref in state.records)})),
    )
    return note.with_resources([*saved, *daemons.with_rooks_selectors(state.cluster)])


def _marking_as_at_work(state: HandbackState) -> list[Action]:
    """Takes an earlier Ready away, so that the next one is Rook's word on the cluster as it is now."""
    if dig(state.resources.get(state.ref), "status", "message") == _AT_WORK["message"]:
        return []
    cluster = api.as_manifest(state.ref, {})
    return [resources.WriteStatus("set", f"the phase of {state.ref}", "until Rook reports", cluster, _AT_WORK)]


def _letting_rook_work(state: HandbackState) -> Plan:
    if state.others_taken or not state.operator:
        others = ", ".join(state.others_taken)
        warning = f"Rook's operator stays stopped until the clusters in {others} are handed back too"
        return Plan(warnings=[warning if others else "Rook's operator is gone; install it again"])
    replicas = state.cluster.takeover.replicas if state.cluster.takeover else 1
    # A running operator is stopped first, and so started again.
    operator = state.operator if state.stage is Stage.HANDED_BACK else state.operator.as_stopped()
    starting = operator.starting(state.operator.replicas or replicas)
    left_alone = [body for body in state.daemons_in_our_pods if _is_left_alone_by_rook(state, body)]
    awaited = [body for body in state.daemons if body not in left_alone and not _runs_in_rooks_pod(body)]
    waiting = Plan(later=_foreseen_restarts(state, left_alone), waiting_for=_what_rook_has_to_do(state, awaited))
    steps = in_turn(starting, waiting, [] if left_alone else release.deleting_the_rest(state))
    return replace(steps, warnings=[_about_left_alone(left_alone)] if left_alone else [])


def _runs_in_rooks_pod(deployment: Json) -> bool:
    """One that is down holds nothing up: it may have been so for long, and is Rook's business now."""
    is_settled = is_rolled_out(deployment) or dig(deployment, "status", "updatedReplicas") == dig(
        deployment, "status", "replicas"
    )
    return is_inherited(deployment) and is_settled


def _what_rook_has_to_do(state: HandbackState, awaited: list[Json]) -> str:
    status = dig(state.resources.get(state.ref), "status", default={})
    if status.get("phase") != "Ready":
        return f"Rook to report Ready (it says: {status.get('message') or 'nothing yet'})"
    return f"Rook to move {listed(awaited)} to its own pods" if awaited else ""


def _foreseen_restarts(state: HandbackState, left_alone: list[Json]) -> list[Action]:
    """They are Rook's to make, in its own order and with its own checks."""
    if state.stage is Stage.HANDED_BACK and not state.daemons_in_our_pods:
        return []
    restarts: list[Action] = []
    for daemon_type in names.DAEMON_TYPES:
        for body in state.daemons:
            if labels_of(body)[names.DAEMON_TYPE] == daemon_type and body not in left_alone:
                only_if = "Rook finds its pod out of date" if is_inherited(body) else ""
                restarts.append(Foreseen("restart", str(Ref.of(body)), "by Rook", only_if=only_if))
    return restarts


def _is_left_alone_by_rook(state: HandbackState, deployment: Json) -> bool:
    """Rook updates no OSD on a node that the spec has dropped."""
    if has_do_not_reconcile_label(deployment):
        return True
    if labels_of(deployment)[names.DAEMON_TYPE] != "osd":
        return False
    osd = OsdPlacement.of(deployment)
    storage = state.cluster.spec.storage
    node = state.cluster.node(osd.hostname)
    is_listed = storage.use_all_nodes or any(state.cluster.node(each.name) == node for each in storage.nodes)
    return not osd.claim and not (node and is_listed)


def _about_left_alone(deployments: list[Json]) -> str:
    return (
        f"Rook leaves {listed(deployments)} in our pods, because of the label {names.DO_NOT_RECONCILE} or a node that "
        f"the spec does not list. They need the ConfigMap {names.PROGRAMS}. Run ceph_handback again once they are gone"
    )
