"""Deleting the keys, the record and all else that was kept, once the disks are wiped."""

from __future__ import annotations

from dataclasses import replace
from enum import IntEnum, auto

from ...._core.objects import Json, Ref
from ...._engine.actions import Delete
from ...._engine.plan import Action
from ...._engine.record import record_ref
from ...._engine.safety import holds
from ...._engine.safety.destruction import Destroy, Target
from ...._kube.workloads import is_terminating
from ... import names
from .state import TeardownState
from .stopping import outlives_the_daemons
from .wipe_places import Wipe


class _Turn(IntEnum):
    """An order that lets a run stop anywhere. The wipe's Jobs are its proof, so they outlast the keys."""

    OTHER_KEYS = auto()
    IDENTITY = auto()
    JOBS_AND_THE_REST = auto()
    RECORD = auto()


def note_the_wipe(cluster: TeardownState, wipe: Wipe) -> list[Action]:
    notes = cluster.record.remember("that the cluster is wiped", is_wiped=True)
    return [replace(note, reason=wipe.about_lost_nodes) for note in notes]


def release_claims(cluster: TeardownState) -> list[Action]:
    """Takes our finalizer off the wiped claims. They stay, and can be deleted from now on."""
    return [
        Destroy.of(holds.Release.of(claim, "it is wiped"), [Target(str(Ref.of(claim)))], cluster.consent)
        for claim in cluster.claims.values()
        if holds.is_held(claim)
    ]


def delete_monitors_claims(cluster: TeardownState) -> list[Action]:
    """They go before the keys, since no new cluster can start beside them."""
    staying = [claim for claim in cluster.monitors_claims.values() if holds.is_held(claim) or not is_terminating(claim)]
    return [holds.destroy(claim, cluster.consent) for claim in staying]


def delete_what_was_kept(cluster: TeardownState) -> list[Action]:
    kept = [body for body in cluster.existing.values() if outlives_the_daemons(body, cluster)]
    kept.sort(key=lambda body: _turn_of(body, cluster))
    actions: list[Action] = []
    for body in (*cluster.dependants_secrets, *kept):
        if is_terminating(body) and not holds.is_held(body):
            continue
        if body["kind"] == "Secret":
            actions.append(holds.destroy(body, cluster.consent))
        else:
            actions.append(Delete.of(body))
    return actions


def _turn_of(body: Json, cluster: TeardownState) -> _Turn:
    if Ref.of(body) == record_ref(cluster.ref):
        return _Turn.RECORD
    if body["kind"] != "Secret":
        return _Turn.JOBS_AND_THE_REST
    if body["metadata"]["name"] == names.IDENTITY:
        return _Turn.IDENTITY
    return _Turn.OTHER_KEYS
