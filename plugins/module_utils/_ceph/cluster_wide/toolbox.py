"""A pod with the `ceph` command, set up for this cluster."""

from __future__ import annotations

from dataclasses import dataclass

from .._core.objects import Json
from .._core.resources import Resource
from .._engine.context import Context
from .._engine.converge import applies
from .._engine.plan import Plan
from .._kube.api_types import DEPLOYMENT
from .._kube.live import Live
from .._kube.ownership import TOOLBOX, owner_of
from .._kube.pod_specs import Resources
from .._kube.workloads import is_rolled_out
from . import names, pods
from .cluster import Cluster, observe_cluster
from .spec import CephClusterSpec
from .step import ClusterStep, held_back

_NOBODY = 2016
_IDLE = 'trap "exit 0" TERM; sleep infinity & wait'
# The kubelet keeps these current when monitors or keys change.
_SOURCES = [
    {"secret": {"name": names.CONNECTION, "items": [{"key": "ceph.conf", "path": "ceph.conf"}]}},
    {"secret": {"name": names.ADMIN_KEYRING}},
]


@dataclass(frozen=True, kw_only=True)
class ToolboxState(Cluster):
    has_users_own: bool = False


class ToolboxStep(ClusterStep[ToolboxState]):
    poll_seconds = 0.2

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> ToolboxState:
        cluster = observe_cluster(resource, live, context, ask_ceph=False)
        found = cluster.get("Deployment", names.TOOLBOX) or live.get(DEPLOYMENT, resource.namespace, names.TOOLBOX)
        is_in_place = found and owner_of(found)[0] != names.KIND
        is_coming = live.about_to_be_applied(DEPLOYMENT, resource.namespace, names.TOOLBOX)
        return ToolboxState(**cluster.as_fields(), has_users_own=bool(is_in_place or is_coming))

    def plan(self, cluster: ToolboxState) -> Plan:
        if cluster.has_users_own:
            return Plan()
        actions = applies([deployment(cluster)], cluster.existing)
        live = cluster.get("Deployment", names.TOOLBOX)
        waiting_for = "" if actions or is_rolled_out(live) else "the toolbox to start"
        return held_back(cluster, actions, "monitors") or Plan(
            actions=actions, waiting_for=waiting_for, watch=[live] if live else []
        )


def deployment(cluster: Cluster) -> Json:
    mounts: list[pods.Mount] = [("ceph-config", "/etc/ceph", {"projected": {"sources": _SOURCES}})]
    container = pods.container(cluster, names.TOOLBOX, ["sh", "-c", _IDLE], mounts, Resources())
    container["securityContext"] |= {
        "runAsUser": _NOBODY,
        "runAsGroup": _NOBODY,
        "runAsNonRoot": True,
        "capabilities": {"drop": ["ALL"]},
    }
    labels = pods.labels(cluster, names.TOOLBOX, TOOLBOX)
    pod = pods.template(cluster, "toolbox", labels, [container], mounts, on_host=cluster.spec.network.on_host)
    spec = {"replicas": 1, "selector": {"matchLabels": {"app": names.TOOLBOX}}, "template": pod}
    return DEPLOYMENT.build(cluster.ref.namespace, names.TOOLBOX, labels, spec=spec)
