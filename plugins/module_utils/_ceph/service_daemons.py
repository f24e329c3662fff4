"""The cluster's own steps for what its dependants run. They go by the dependants' accepted specs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from .._core.errors import Refusal
from .._core.objects import Json, Ref, labels_of
from .._core.resources import Resource, as_stored
from .._core.spec import Section
from .._engine.context import Context
from .._engine.plan import Plan, in_turn
from .._engine.record import record_ref
from .._kube.live import Live
from . import csi, mds, names, rgw, rolling
from .admin import Reply
from .cluster import Cluster, observe_cluster
from .spec import CephClusterSpec
from .spec_filesystem import FilesystemSpec
from .spec_objects import ObjectStoreSpec
from .step import GATE_OPTIONS, ClusterStep, held_back

S = TypeVar("S", bound=Section)


@dataclass(frozen=True, kw_only=True)
class DependantsState(Cluster):
    answers: Mapping[str, Reply] = field(default_factory=dict)
    secrets: Json = field(default_factory=dict, repr=False)
    csi_objects: Mapping[Ref, Json] | None = None


def accepted(cluster: Cluster, kind: str, declaration: type[S]) -> dict[str, S]:
    records = {
        ref: record for ref, record in cluster.dependants.items() if ref.kind == kind and not record.get("deleting")
    }
    return {ref.name: as_stored(ref, record.get("spec"), declaration).spec for ref, record in records.items()}


def _filesystems(cluster: Cluster) -> dict[str, FilesystemSpec]:
    running = (
        {name for name, mds_map in cluster.report.filesystems.items() if mds_map["max_mds"]} if cluster.report else ()
    )
    return {name: spec for name, spec in accepted(cluster, names.FILESYSTEM, FilesystemSpec).items() if name in running}


def _stores(cluster: Cluster) -> dict[str, ObjectStoreSpec]:
    founded = {ref.name for ref, record in cluster.dependants.items() if record.get("has_realm")}
    return {
        name: spec for name, spec in accepted(cluster, names.OBJECT_STORE, ObjectStoreSpec).items() if name in founded
    }


def _refuse_left_behind(cluster: Cluster, daemon_type: str, label: str, kind: str) -> None:
    """Without its resource's record, a daemon would stay on the old release, and the upgrade would seem complete."""
    for name in rolling.outdated(cluster, daemon_type) if cluster.release else ():
        owner = Ref(kind, cluster.ref.namespace, labels_of(cluster.daemons(daemon_type)[name]).get(label, ""))
        if owner not in cluster.dependants and not cluster.is_exempt(daemon_type, name):
            raise Refusal(
                f"{daemon_type}.{name} cannot be upgraded, since {record_ref(owner)} with its spec is gone. "
                f"Apply the manifest of {owner} with -e adopt={owner.handle}"
            )


def _one_at_a_time(cluster: Cluster, plans: list[Plan]) -> Plan:
    plan = in_turn(*plans) if plans else Plan()
    return (held_back(cluster, plan.all_actions, "manager") if plans else None) or plan


class MetadataServerStep(ClusterStep[DependantsState]):
    options = {**ClusterStep.options, **GATE_OPTIONS}

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> DependantsState:
        cluster = observe_cluster(resource, live, context, ask_ceph=True)
        questions: dict[str, Json] = {}
        for name, spec in _filesystems(cluster).items():
            questions |= mds.questions(cluster, name, spec.metadata_server)
        replies = cluster.admin.ask(live.client, list(questions.values()))
        return DependantsState(**cluster.as_fields(), answers=dict(zip(questions, replies, strict=True)))

    def plan(self, cluster: DependantsState) -> Plan:
        if not cluster.report and cluster.daemons("mds"):
            return Plan(waiting_for=cluster.silence)
        _refuse_left_behind(cluster, "mds", mds.LABEL, names.FILESYSTEM)
        plans = [
            mds.plan(cluster, name, spec.metadata_server, cluster.answers)
            for name, spec in _filesystems(cluster).items()
        ]
        return _one_at_a_time(cluster, plans)


class GatewayStep(ClusterStep[DependantsState]):
    options = {**ClusterStep.options, **GATE_OPTIONS}

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> DependantsState:
        cluster = observe_cluster(resource, live, context, ask_ceph=True)
        secrets = {name: rgw.read_secrets(resource.namespace, spec, live) for name, spec in _stores(cluster).items()}
        return DependantsState(**cluster.as_fields(), secrets=secrets)

    def plan(self, cluster: DependantsState) -> Plan:
        _refuse_left_behind(cluster, "rgw", rgw.LABEL, names.OBJECT_STORE)
        return _one_at_a_time(
            cluster, [rgw.plan(cluster, name, spec, cluster.secrets[name]) for name, spec in _stores(cluster).items()]
        )


class CsiStep(ClusterStep[DependantsState]):
    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> DependantsState:
        cluster = observe_cluster(resource, live, context, ask_ceph=False)
        return DependantsState(**cluster.as_fields(), csi_objects=csi.observe_objects(cluster, live))

    def plan(self, cluster: DependantsState) -> Plan:
        actions = csi.connection(cluster, cluster.csi_objects)
        return held_back(cluster, actions, "monitors") or Plan(actions=actions)
