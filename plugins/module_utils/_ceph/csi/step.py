"""The cluster's step that keeps the CSI drivers' configuration up to date, as when a monitor has moved."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from ..._core.kinds import Resource
from ..._core.objects import Json, Ref
from ..._engine.context import Context
from ..._engine.plan import Plan
from ..._kube.live import Live
from ..model.cluster import Cluster
from ..model.observe import observe_cluster
from ..spec.cluster import CephClusterSpec
from ..step import ClusterStep, held_back
from . import connection


@dataclass(frozen=True, kw_only=True)
class CsiState(Cluster):
    # None if ceph-csi-operator's kinds are not installed.
    operator_objects: Mapping[Ref, Json] | None = None


class CsiStep(ClusterStep[CsiState]):
    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> CsiState:
        cluster = observe_cluster(resource, live, context, ask_ceph=False)
        return CsiState(**cluster.as_fields(), operator_objects=connection.read_operator_objects(cluster, live))

    def plan(self, cluster: CsiState) -> Plan:
        actions = connection.changes(cluster, cluster.operator_objects)
        return held_back(cluster, actions, "monitors") or Plan(actions=actions)
