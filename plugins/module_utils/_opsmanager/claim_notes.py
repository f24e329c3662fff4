"""Each claim of the database carries what the record knows of its data, so that the two are restored together."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .._core.objects import Json, Ref, annotation, present
from .._engine.context import Context
from .._engine.plan import Action
from .._kube.client import ApiError
from .._kube.workloads import is_terminating
from .clusters import Cluster
from .shape import Shape

_NOTE = "daytwo.io/data"
_NOTED = ("origin", "indexes", "lost", "version", "key_digests")


@dataclass(frozen=True)
class Annotate(Action):
    claim: Json
    annotations: Json

    def perform(self, context: Context) -> None:
        try:
            context.client.patch(self.claim, {"metadata": {"annotations": self.annotations}})
        except ApiError as error:
            if error.status != 404:
                raise


def note_on(claim: Json) -> Json:
    """Empty where there is none that can be read."""
    with contextlib.suppress(KeyError, TypeError, ValueError):
        note = dict(json.loads(annotation(claim, _NOTE)))
        Shape.from_json(note["appdb"])
        return note
    return {}


def writes(cluster: Cluster, record: Mapping[str, Any]) -> list[Action]:
    if not record.get("appdb"):
        return []
    # mongod's settings may hold a password.
    facts = {**present({key: record.get(key) for key in _NOTED}), "appdb": {**record["appdb"], "settings": {}}}
    text = json.dumps({**facts, "revision": record.get("revision", 0)}, sort_keys=True)
    outdated = [
        claim
        for claim in cluster.data_claims
        if {**note_on(claim), "revision": 0} != {**facts, "revision": 0} and not is_terminating(claim)
    ]
    return cluster.there(Annotate("note", str(Ref.of(claim)), "", claim, {_NOTE: text}) for claim in outdated)
