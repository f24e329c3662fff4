"""What exists of one MongoDBOpsManager in all of its clusters. This needs no valid spec, so a deletion uses it too."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, TypeVar

from ..._core.errors import Refusal
from ..._core.objects import Json, Ref
from ..._engine.context import Context
from ..._engine.plan import Action
from ..._engine.record import record_ref
from ..._engine.safety import holds
from ..._kube.api_types import SECRET
from ..._kube.live import Live
from ..._kube.ownership import NAME_LABEL
from ..clusters.cluster import KubernetesCluster
from ..clusters.observation import observe_cluster, observe_members
from ..names import Names
from ..record.fault_tolerance import FaultTolerance
from ..record.ops_manager import OpsManagerRecord
from ..spec.cluster_names import listed_clusters
from . import claim_notes
from .combined_action import CombinedAction
from .evidence import Evidence
from .rebuilding import Rebuilt, rebuild

Subclass = TypeVar("Subclass", bound="Installation")


@dataclass(frozen=True, kw_only=True)
class Installation:
    ref: Ref
    # By name, the central one first. Names that lead to one cluster share a Cluster.
    clusters: Mapping[str, KubernetesCluster]
    given_spec: Json = field(default_factory=dict)

    def extended(self, subclass: type[Subclass], **more: Any) -> Subclass:
        """Returns the same observation as a step's own class, with what that step has observed besides."""
        own = {attribute.name: getattr(self, attribute.name) for attribute in fields(self)}
        return subclass(**own, **more)

    @property
    def names(self) -> Names:
        return Names(self.ref)

    # Clusters

    @property
    def central(self) -> KubernetesCluster:
        return self.clusters[""]

    @property
    def reachable(self) -> list[KubernetesCluster]:
        """The clusters that answer, each once, the central one first."""
        return [cluster for cluster in dict.fromkeys(self.clusters.values()) if not cluster.unreachable]

    @property
    def reachable_member_clusters(self) -> list[KubernetesCluster]:
        return self.reachable[1:]

    @property
    def unreachable_names(self) -> list[str]:
        return [name for name, cluster in self.clusters.items() if cluster.unreachable]

    @property
    def why_unreachable(self) -> str:
        return "; ".join(f"{name}: {self.clusters[name].unreachable}" for name in self.unreachable_names)

    def names_of(self, cluster: KubernetesCluster) -> list[str]:
        return [name for name, named_cluster in self.clusters.items() if name and named_cluster is cluster]

    def by_real_cluster(self, by_name: FaultTolerance) -> FaultTolerance:
        """Adds up the votes of names that lead to one cluster, because those are lost together."""
        votes: dict[str, int] = {}
        for name, count in by_name.votes.items():
            aliases = self.names_of(self.clusters[name]) if name in self.clusters else []
            joint_name = "/".join(alias for alias in aliases if alias in by_name.votes) or name
            votes[joint_name] = votes.get(joint_name, 0) + count
        return FaultTolerance(votes)

    def find_secret(self, name: str) -> Json | None:
        """Returns our Secret of this name from the first cluster that has it."""
        for cluster in self.reachable:
            if secret := cluster.live("Secret", name):
                return secret
        return None

    # The record

    @cached_property
    def stored_record(self) -> OpsManagerRecord:
        """The newest copy of the record. Each cluster has one, so that any can become the central cluster."""
        self._refuse_different_deployments()
        copies = [cluster.record for cluster in self.reachable]
        return max(copies, key=lambda record: record.revision)

    def _refuse_different_deployments(self) -> None:
        cluster_by_origin = {}
        for cluster in self.reachable:
            if origin := cluster.record.origin:
                cluster_by_origin[origin] = cluster
        if len(cluster_by_origin) <= 1:
            return
        places = " and ".join(cluster.title for cluster in cluster_by_origin.values())
        message = (
            f"{places} hold different deployments of this name. Where it is a leftover, and only there, "
            f"delete the Secrets and claims labelled {NAME_LABEL}={self.ref.name}"
        )
        for cluster in self.reachable:
            if held := [body for body in cluster.keys_and_record if holds.is_held(body)]:
                message += f". To take the finalizer off those in {cluster.title}: {holds.how_to_let_go(held)}"
        raise Refusal(message)

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self.names, self.clusters, self.given_spec)

    @cached_property
    def rebuilt(self) -> Rebuilt:
        return rebuild(self.stored_record, self.evidence)

    @property
    def record(self) -> OpsManagerRecord:
        """The record as it was stored, or as it was rebuilt if the clusters show that it is lost or out of date."""
        return self.rebuilt.record

    def remember(self, what: str, /, revision_step: int = 1, **changes: Any) -> list[Action]:
        """Returns one action that stores these keys in every cluster and on the claims, or none if they are there."""
        record = self.record.with_values(**changes)
        if record.differs_from(self.stored_record):
            record = record.with_values(revision=self.record.revision + revision_step)
        writes = []
        for cluster in self.reachable:
            writes += _store_copy(cluster, what, record)
        for cluster in self.reachable:
            writes += claim_notes.update_notes(cluster, record)
        if not writes:
            return []
        return [CombinedAction("store", what, "", writes, writes[0].before_and_after())]


def _store_copy(cluster: KubernetesCluster, what: str, record: OpsManagerRecord) -> list[Action]:
    """Returns the writes that make this cluster's copy equal to the record. A new copy gets the finalizer."""
    copy = cluster.record
    writes = copy.overwrite_with(what, record)
    if writes and not copy.exists:
        ref = record_ref(cluster.owner)
        writes += holds.hold([SECRET.build(ref.namespace, ref.name)])
    return cluster.route(writes)


def observe_installation(
    ref: Ref, given_spec: Json | None, live: Live, context: Context, former: Collection[str] = ()
) -> Installation:
    """Reads the clusters that the spec or the record names, and the `former` ones, which have left the list."""
    central = observe_cluster(ref, "", live)
    record = central.record
    names = listed_clusters(given_spec) | listed_clusters(record.spec) | set(record.kept_in)
    clusters = observe_members(central, {*names, *former}, live, context, dispensable=set(former) - names)
    return Installation(ref=ref, clusters=clusters, given_spec=given_spec or {})
