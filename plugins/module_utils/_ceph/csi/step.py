"""The cluster's step that keeps the CSI drivers' configuration up to date, as when a monitor has moved."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..._core.kinds import Resource
from ..._engine.context import Context
from ..._engine.plan import Plan
from ..._kube.live import Live
from ..model.cluster import Cluster
from ..model.observe import observe_cluster
from ..spec.cluster import CephClusterSpec
from ..step import ClusterStep, held_back
from . import feeding, users
from .client_settings import why_read_affinity_is_off


@dataclass(frozen=True, kw_only=True)
class CsiState(Cluster):
    readers: feeding.Readers = field(default_factory=feeding.Readers)


class CsiStep(ClusterStep[CsiState]):
    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> CsiState:
        cluster = observe_cluster(resource, live, context, ask_ceph=False)
        return CsiState(**cluster.as_fields(), readers=feeding.read(cluster, live, context.params["adopt"]))

    def plan(self, cluster: CsiState) -> Plan:
        actions = [*feeding.changes(cluster, cluster.readers), *users.complete_secrets(cluster)]
        warning = why_read_affinity_is_off(cluster)
        return held_back(cluster, actions, "monitors") or Plan(actions=actions, warnings=[warning] if warning else [])
