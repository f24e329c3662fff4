"""Taking a live cluster over from Rook, and on request retiring Rook."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...._core.errors import InvalidInput, Refusal
from ...._core.kinds import Resource
from ...._core.objects import Ref
from ...._engine.context import Context
from ...._engine.options import IMAGE_OPTIONS
from ...._engine.plan import Action, Plan, in_turn
from ...._engine.safety.consent import Consent
from ...._kube.live import Live
from ...record.takeover import Stage
from ...spec.cluster import CephClusterSpec
from .. import looks
from ..changing_hands import ChangingHands, cluster_in, guarded
from . import blockers, manifests, observation, order, preview, report, retirement
from .preview import Preview
from .retirement import Installation
from .state import RooksCluster

_CONFIRM = "confirm_takeover"


@dataclass(frozen=True, kw_only=True)
class TakeoverState:
    cluster: RooksCluster
    consent: Consent
    is_check: bool = False
    dest: Path | None = None
    # The manifests that `dest` has.
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    # None unless Rook is to be retired.
    installation: Installation | None = None
    refusal_afterwards: str = ""
    preview: Preview = field(default_factory=Preview)


class TakeoverStep(ChangingHands[TakeoverState]):
    options = {
        **ChangingHands.options,
        **IMAGE_OPTIONS,
        "dest": {"type": "path"},
        _CONFIRM: {"type": "list", "elements": "str", "default": []},
        "retire_rook": {"type": "bool", "default": False},
    }
    controller_only = True

    def resources(self, context: Context) -> list[Resource[CephClusterSpec]]:
        namespace = context.default_namespace()
        return [cluster_in(namespace, _look(namespace, context), context)]

    def look(self, refs: list[Ref], context: Context) -> Live:
        return _look(context.default_namespace(), context)

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> TakeoverState:
        # Its spec may have changed while the operator was being stopped.
        cluster = observation.observe(cluster_in(resource.namespace, live, context), live, context)
        dest = Path(context.params["dest"]) if context.params["dest"] else None
        state = TakeoverState(
            cluster=cluster,
            consent=Consent.among(context.params, _CONFIRM, resource.ref.handle),
            is_check=context.check_mode,
            dest=dest,
            files=manifests.read_folder(dest) if dest else {},
            installation=retirement.observe(cluster, live) if context.params["retire_rook"] else None,
        )
        if cluster.record.is_accepted or not cluster.identity or blockers.blockers(cluster):
            return state
        ahead = preview.LookAhead(live, order.objects_afterwards(cluster))
        state = replace(state, refusal_afterwards=preview.refusal_of_every_run(cluster, ahead, context))
        if context.check_mode and cluster.report and not state.refusal_afterwards:
            return replace(state, preview=preview.of_first_apply(cluster, ahead, context))
        return state

    def decide(self, resource: Resource[CephClusterSpec], state: TakeoverState) -> Plan:
        cluster = state.cluster
        _refuse_what_is_not_rooks(cluster)
        plan = order.plan(cluster, _writing_manifests(state))
        if state.installation:
            plan = in_turn(plan, retirement.plan(cluster, state.installation, order.note_at_the_end(cluster)))
        details = report.details(cluster, state.preview)
        plan = replace(
            plan,
            notes=report.lines(details),
            details=details,
            warnings=[*plan.warnings, *report.warnings(cluster, state.preview)],
            unverified="; ".join(cluster.unseen),
        )
        return guarded(plan, _blockers(state), state.consent, state.is_check)


def _look(namespace: str, context: Context) -> Live:
    is_limited = context.check_mode and not looks.may_read_secrets(namespace, context)
    return (looks.WithoutSecrets if is_limited else Live)(context.client, [namespace])


def _refuse_what_is_not_rooks(cluster: RooksCluster) -> None:
    if cluster.stage is Stage.HANDING_BACK:
        raise Refusal("a hand-back was cut short; finish it with ceph_handback first")
    if cluster.record.is_accepted and cluster.stage is None:
        raise Refusal("this cluster is not Rook's: this collection runs it already")


def _writing_manifests(state: TakeoverState) -> list[Action]:
    if state.dest:
        return manifests.writing(state.cluster, state.dest, state.files)
    if not state.is_check and not state.cluster.record.is_accepted:
        raise InvalidInput("dest: name the folder for the cluster's manifests")
    return []


def _blockers(state: TakeoverState) -> list[str]:
    cluster = state.cluster
    if not order.is_needed(cluster) and not state.installation:
        return []
    found = [*blockers.blockers(cluster), *filter(None, [state.refusal_afterwards])]
    if found and cluster.stage is Stage.TAKING_OVER:
        found.append("Rook's operator may be stopped by now. ceph_handback undoes the take-over, and starts it again")
    return [*found, *(retirement.blockers(cluster) if state.installation else ())]
