"""Letting go: what only we have a use for is deleted, and all else loses our labels and gets its owner back."""

from __future__ import annotations

from ...._core.objects import Json, Ref, annotation
from ...._engine.actions import Delete
from ...._engine.plan import Action
from ...._engine.record import PART as RECORD
from ...._engine.record import Forget, record_ref
from ...._engine.safety.consent import Consent
from ...._engine.safety.destruction import Destroy, Target
from ...._kube import drift
from ...._kube.ownership import ORDINARY, TOOLBOX, owner_of, part_of
from ...._kube.workloads import is_terminating
from ... import names
from ...osd.disks import surveys
from ...record import spare, takeover
from .. import api, marks
from ..actions import ChangeOwner
from .state import HandbackState

_ROOKS_PROTECTION = "ceph.rook.io/disaster-protection"


def _is_ours(state: HandbackState, body: Json) -> bool:
    return tuple(owner_of(body)) == (names.KIND, state.ref.name) and Ref.of(body).namespace == state.ref.namespace


def _is_of_no_use_to_rook(body: Json) -> bool:
    if body["kind"] == "PodDisruptionBudget":  # ours count on the recovery watcher, and Rook makes its own
        return bool(annotation(body, drift.APPLIED))
    if body["kind"] == "Job" or Ref.of(body).name == names.RECOVERY_WATCHER:
        return True
    return part_of(body) in (TOOLBOX, surveys.PART, spare.PART)


def _serves_our_pods(body: Json) -> bool:
    return Ref.of(body).name == names.PROGRAMS or body["kind"] in ("Role", "RoleBinding")


def deleting_our_own(state: HandbackState) -> list[Action]:
    ours = [body for _ref, body in sorted(state.objects.items()) if _is_ours(state, body) and not is_terminating(body)]
    return [Delete.of(body, "Rook has no use for it") for body in ours if _is_of_no_use_to_rook(body)]


def forgetting(state: HandbackState, consent: Consent) -> list[Action]:
    """The cluster's record goes first. Beside it, a missing record would mean a resource that was deleted."""
    actions: list[Action] = []
    for record in (state.cluster.record, *state.records.values()):
        if record.exists:
            forget = Forget("forget", str(record_ref(record.owner)), "a record", record.owner)
            actions.append(Destroy.of(forget, [Target(forget.target)], consent))
    return actions


def releasing(state: HandbackState) -> list[Action]:
    actions: list[Action] = []
    for ref, body in sorted(state.objects.items()):
        if _is_to_be_released(state, body):
            is_vital = (ref.kind, ref.name) in (("Secret", names.IDENTITY), ("ConfigMap", names.ENDPOINTS))
            metadata = marks.released(body, state.resources, [_ROOKS_PROTECTION] if is_vital else [])
            metadata["ownerReferences"] = metadata["ownerReferences"] or _client_that_has(state, ref)
            actions.append(ChangeOwner("give", f"{ref} to Rook", "", body, {"metadata": metadata}))
    return actions


def _client_that_has(state: HandbackState, secret: Ref) -> list[Json] | None:
    """Rook claims all else by itself, but fails a CephClient whose Secret has no owner."""
    clients = [body for ref, body in state.resources.items() if ref.kind == names.CLIENT]
    return [marks.reference_to(client) for client in clients if secret in api.credentials_of(client)][:1] or None


def _is_to_be_released(state: HandbackState, body: Json) -> bool:
    if state.is_credential_of_its_own(body):
        return True
    if _is_ours(state, body):
        follows_its_service = body["kind"] == "EndpointSlice"
        is_dealt_with = _is_of_no_use_to_rook(body) or _serves_our_pods(body) or follows_its_service
        return not is_dealt_with and part_of(body) not in (RECORD, takeover.PART)
    return bool(annotation(body, marks.UNDER_ROOK)) and owner_of(body).kind in (None, ORDINARY)


def deleting_the_rest(state: HandbackState) -> list[Action]:
    """Once Rook has replaced our pods: what those have needed, and last of all the note."""
    ours = [body for _ref, body in sorted(state.objects.items()) if _is_ours(state, body)]
    unneeded = [body for body in ours if _serves_our_pods(body)]
    note = [body for body in ours if part_of(body) == takeover.PART]
    return [Delete.of(body, "no longer needed") for body in (*unneeded, *note)]
