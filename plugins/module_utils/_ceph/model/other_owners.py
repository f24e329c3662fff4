"""Whether somebody else manages a cluster's namespace, in which case no run changes anything there."""

from __future__ import annotations

from ..._core.objects import Json, Ref, dig
from ..._kube.api_types import DEPLOYMENT
from ..._kube.live import Live, unless_forbidden
from ..._kube.ownership import owner_of
from .. import names
from ..record.takeover import Stage, TakeoverNote

_BETWEEN_OWNERS = {
    Stage.TAKING_OVER: "nobody, as a take-over was cut short. Run ceph_takeover again, or ceph_handback to undo it",
    Stage.HANDING_BACK: "nobody, as a hand-back was cut short. Run ceph_handback again",
    Stage.HANDED_BACK: "Rook, to which it was handed back",
}


def other_owner(ref: Ref, identity_secret: Json | None, note: TakeoverNote | None, live: Live) -> str:
    """Says who else manages the namespace, as the end of a sentence, or "" if nobody does."""
    if note and note.stage in _BETWEEN_OWNERS:
        return _BETWEEN_OWNERS[note.stage]
    if note and note.operator and _has_come_back(note.operator, note.stage, live):
        return (
            f"Rook, whose operator {note.operator.namespace}/{note.operator.name} has come back. "
            "Stop whatever starts it, and run ceph_takeover again; or give the cluster to it with ceph_handback"
        )
    if _is_running(Ref("Deployment", ref.namespace, names.ROOK_OPERATOR), live):
        return "Rook, whose operator runs in it"
    if not identity_secret:
        return ""
    kind, name = owner_of(identity_secret)
    if kind != ref.kind:
        return f"Rook or another tool, which made the Secret {names.IDENTITY}"
    if name != ref.name:
        return f"the CephCluster {name}, and a namespace holds one"
    return ""


def _has_come_back(operator: Ref, stage: Stage, live: Live) -> bool:
    if stage is Stage.RETIRED:  # Rook has no resource left to act on, so a user may do without the right to look
        return bool(unless_forbidden(lambda: _is_running(operator, live)))
    return _is_running(operator, live)


def _is_running(operator: Ref, live: Live) -> bool:
    return bool(dig(live.get(DEPLOYMENT, operator.namespace, operator.name), "spec", "replicas"))
