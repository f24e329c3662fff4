"""The cluster's step that keeps the metadata servers of all its file systems up to date."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ...._core.kinds import Resource
from ...._core.objects import Json
from ...._engine.context import Context
from ...._engine.plan import Plan
from ...._kube.live import Live
from ... import names
from ...model.admin import Reply
from ...model.cluster import Cluster
from ...model.observe import observe_cluster
from ...model.report import Report
from ...spec.cluster import CephClusterSpec
from ...spec.services.filesystem import FilesystemSpec
from ...step import GATE_OPTIONS, ClusterStep
from .. import daemons
from . import mds, mds_objects


@dataclass(frozen=True, kw_only=True)
class MetadataServerState(Cluster):
    # Ceph's replies to `mds.questions`, for all file systems.
    answers: Mapping[str, Reply] = field(default_factory=dict)


class MetadataServerStep(ClusterStep[MetadataServerState]):
    restarts = "metadata servers"
    options = {**ClusterStep.options, **GATE_OPTIONS}

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> MetadataServerState:
        cluster = observe_cluster(resource, live, context, ask_ceph=True)
        questions: dict[str, Json] = {}
        for name, spec in _running_filesystems(cluster).items():
            questions |= mds.questions(cluster, name, spec.metadata_server)
        answers = cluster.admin.ask_by_key(live.client, questions)
        return MetadataServerState(**cluster.as_fields(), answers=answers)

    def plan(self, cluster: MetadataServerState) -> Plan:
        if not cluster.report and cluster.daemons("mds"):
            return Plan(waiting_for=cluster.waiting_for_report)
        daemons.refuse_daemons_without_record(cluster, "mds", mds_objects.LABEL, names.FILESYSTEM)
        plans = [
            mds.plan(cluster, name, spec.metadata_server, cluster.answers)
            for name, spec in _running_filesystems(cluster).items()
        ]
        return daemons.one_resource_at_a_time(cluster, plans)


def _running_filesystems(cluster: Cluster) -> dict[str, FilesystemSpec]:
    """The accepted specs of the file systems that Ceph has, and that are not stopped."""
    mds_maps = (cluster.report or Report()).filesystems
    specs = daemons.accepted_specs(cluster, names.FILESYSTEM, FilesystemSpec)
    return {name: spec for name, spec in specs.items() if name in mds_maps and mds_maps[name]["max_mds"]}
