"""What the clusters show about a deployment's past, apart from its record."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from ..._core.objects import Json, annotation, dig
from ..clusters.cluster import KubernetesCluster
from ..names import VERSION_ANNOTATION, Names
from ..record.ops_manager import OpsManagerRecord
from . import claim_notes


@dataclass(frozen=True)
class Evidence:
    names: Names
    clusters: Mapping[str, KubernetesCluster]
    given_spec: Json

    @cached_property
    def configuration(self) -> Json:
        """The newest automation configuration that any cluster has. It is empty if there is none."""
        copies = [cluster.agent_configuration(self.names.config) for cluster in self.clusters.values()]
        complete = [config for config in copies if config.get("processes") and config.get("replicaSets")]
        return max(complete, key=lambda config: config["version"], default={})

    @cached_property
    def claim_note(self) -> OpsManagerRecord:
        """The newest note on any claim. It is empty if there is none."""
        owner = self.names.ref
        notes = [claim_notes.note_on(claim, owner) for claim in self.data_claims]
        return max(notes, key=lambda note: note.progress, default=OpsManagerRecord(owner))

    @property
    def data_claims(self) -> list[Json]:
        return [claim for cluster in self.clusters.values() for claim in cluster.data_claims]

    @property
    def application_releases(self) -> list[str]:
        """The releases of Ops Manager that the StatefulSets' templates name."""
        releases = []
        for cluster in self.clusters.values():
            for body in cluster.existing.values():
                if release := annotation(dig(body, "spec", "template"), VERSION_ANNOTATION):
                    releases.append(release)
        return releases
