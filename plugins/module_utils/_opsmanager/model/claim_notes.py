"""Each claim of the database carries what the record knows of its data, so that the two are restored together."""

from __future__ import annotations

import json
from dataclasses import dataclass

from ..._core.objects import Json, Ref, annotation
from ..._engine.context import Context
from ..._engine.plan import Action
from ..._kube.client import ApiError
from ..._kube.workloads import is_terminating
from ..clusters.cluster import KubernetesCluster
from ..record.ops_manager import OpsManagerRecord

_ANNOTATION = "daytwo.io/data"


@dataclass(frozen=True)
class AnnotateClaim(Action):
    claim: Json
    annotations: Json

    def perform(self, context: Context) -> None:
        try:
            context.client.patch(self.claim, {"metadata": {"annotations": self.annotations}})
        except ApiError as error:
            if error.status != 404:
                raise


def note_on(claim: Json, owner: Ref) -> OpsManagerRecord:
    """Returns the part of the record that the claim carries. It is empty if there is none that can be read."""
    no_note = OpsManagerRecord(owner)
    try:
        note = OpsManagerRecord(owner, dict(json.loads(annotation(claim, _ANNOTATION))))
        return note if note.appdb else no_note
    except (KeyError, TypeError, ValueError):
        return no_note


def update_notes(cluster: KubernetesCluster, record: OpsManagerRecord) -> list[Action]:
    """Returns the writes that bring the notes on this cluster's claims up to date with the record."""
    note = record.note_for_claims()
    if note is None:
        return []
    annotations = {_ANNOTATION: json.dumps(note.values, sort_keys=True)}
    writes = []
    for claim in cluster.data_claims:
        if not _says_the_same(note_on(claim, cluster.owner), note) and not is_terminating(claim):
            writes.append(AnnotateClaim("note", str(Ref.of(claim)), "", claim, annotations))
    return cluster.route(writes)


def _says_the_same(old: OpsManagerRecord, new: OpsManagerRecord) -> bool:
    """Whether two notes are equal apart from the revision, which also rises for what the notes do not hold."""
    return old.with_values(revision=None).values == new.with_values(revision=None).values
