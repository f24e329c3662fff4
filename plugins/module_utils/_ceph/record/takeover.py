"""How far a cluster has come on its way from Rook or back to it, and what Rook had."""

from __future__ import annotations

import base64
import gzip
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

from ..._core.errors import Refusal
from ..._core.objects import Json, Ref, decoded, encoded
from ..._engine.actions import Apply
from ..._engine.plan import Action
from ..._kube.api_types import SECRET
from ..._kube.ownership import owner_labels

NAME = "rook-ceph-takeover"
PART = "takeover"
FORMAT = "1"


class Stage(StrEnum):
    TAKING_OVER = "taking over"
    TAKEN_OVER = "taken over"
    RETIRING = "retiring"
    RETIRED = "retired"
    HANDING_BACK = "handing back"
    # Rook has the cluster again, and is moving the daemons to its own pods.
    HANDED_BACK = "handed back"


STAGES_AS_OURS = (Stage.TAKEN_OVER, Stage.RETIRING, Stage.RETIRED)


@dataclass(frozen=True)
class TakeoverNote:
    stage: Stage
    # The Deployment of Rook's operator, if there was one, and its replicas before it was stopped.
    operator: Ref | None = None
    replicas: int = 1
    # The handles of the resources that were taken over.
    taken: Sequence[str] = ()
    # Rook's resources, and Deployments that are being made again, compressed. Few runs need them.
    packed: str = field(default="", repr=False)

    @classmethod
    def among(cls, existing: Mapping[Ref, Json], namespace: str) -> TakeoverNote | None:
        ref = Ref("Secret", namespace, NAME)
        if ref not in existing:
            return None
        data = decoded(existing[ref])
        if data.get("format", FORMAT) != FORMAT:
            raise Refusal(f"{ref} has format {data['format']}, from a newer release; upgrade this collection")
        try:
            note = json.loads(data["note"])
            operator = Ref(*note["operator"]) if note["operator"] else None
            return cls(Stage(note["stage"]), operator, note["replicas"], tuple(note["taken"]), data["resources"])
        except (KeyError, TypeError, ValueError):
            raise Refusal(f"{ref} is damaged; restore it from a backup") from None

    @cached_property
    def resources(self) -> list[Json]:
        """Rook's resources with their status, as they were last seen."""
        return list(json.loads(gzip.decompress(base64.b64decode(self.packed)))) if self.packed else []

    def with_resources(self, resources: Sequence[Json]) -> TakeoverNote:
        if list(resources) == self.resources:
            return self
        return replace(self, packed=base64.b64encode(gzip.compress(json.dumps(resources).encode())).decode())

    def secret(self, cluster: Ref) -> Json:
        note = {"stage": self.stage, "operator": self.operator, "replicas": self.replicas, "taken": self.taken}
        data = encoded({"format": FORMAT, "note": json.dumps(note), "resources": self.packed})
        return SECRET.build(cluster.namespace, NAME, owner_labels(cluster, PART), type="daytwo.io/takeover", data=data)

    def store(self, cluster: Ref, what: str, stored: TakeoverNote | None) -> list[Action]:
        """The write that stores this note, or nothing if it equals the stored one."""
        if self == stored:
            return []
        return [Apply("store", what, "", self.secret(cluster), shows_diff=False)]
