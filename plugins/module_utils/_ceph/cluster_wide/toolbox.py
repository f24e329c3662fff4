"""A pod with the `ceph` command, set up for this cluster."""

from __future__ import annotations

from dataclasses import dataclass

from ..._core.kinds import Resource
from ..._core.objects import Json
from ..._engine.context import Context
from ..._engine.converge import applies
from ..._engine.plan import Plan
from ..._kube.api_types import DEPLOYMENT
from ..._kube.live import Live
from ..._kube.ownership import TOOLBOX, owner_of
from ..._kube.pod_specs import Resources
from ..._kube.workloads import is_rolled_out
from .. import names
from ..model.cluster import Cluster
from ..model.observe import observe_cluster
from ..pods.containers import ceph_container
from ..pods.metadata import common_labels
from ..pods.mounts import projected_mount
from ..pods.templates import pod_template
from ..spec.cluster import CephClusterSpec
from ..step import ClusterStep, held_back

_UNPRIVILEGED_USER = 2016
_IDLE = 'trap "exit 0" TERM; sleep infinity & wait'
# The kubelet keeps these current when monitors or keys change.
_SOURCES: list[Json] = [
    {"secret": {"name": names.CONNECTION, "items": [{"key": "ceph.conf", "path": "ceph.conf"}]}},
    {"secret": {"name": names.ADMIN_KEYRING}},
]


@dataclass(frozen=True, kw_only=True)
class ToolboxState(Cluster):
    # The user runs a toolbox of their own under the same name, or is about to.
    has_users_own: bool = False


class ToolboxStep(ClusterStep[ToolboxState]):
    poll_seconds = 0.2

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> ToolboxState:
        cluster = observe_cluster(resource, live, context, ask_ceph=False)
        namespace = resource.namespace
        toolbox = cluster.get("Deployment", names.TOOLBOX) or live.get(DEPLOYMENT, namespace, names.TOOLBOX)
        exists_and_is_not_ours = toolbox and owner_of(toolbox).kind != names.KIND
        is_in_the_manifests = live.about_to_be_applied(DEPLOYMENT, namespace, names.TOOLBOX)
        return ToolboxState(**cluster.as_fields(), has_users_own=bool(exists_and_is_not_ours or is_in_the_manifests))

    def plan(self, cluster: ToolboxState) -> Plan:
        if cluster.has_users_own:
            return Plan()
        actions = applies([deployment(cluster)], cluster.existing)
        if waiting := held_back(cluster, actions, "monitors"):
            return waiting
        toolbox = cluster.get("Deployment", names.TOOLBOX)
        watch = [toolbox] if toolbox else []
        if actions or is_rolled_out(toolbox):
            return Plan(actions=actions, watch=watch)
        return Plan(waiting_for="the toolbox to start", watch=watch)


def deployment(cluster: Cluster) -> Json:
    mounts = [projected_mount("ceph-config", "/etc/ceph", _SOURCES)]
    container = ceph_container(cluster, names.TOOLBOX, ["sh", "-c", _IDLE], mounts, Resources())
    container["securityContext"] |= {
        "runAsUser": _UNPRIVILEGED_USER,
        "runAsGroup": _UNPRIVILEGED_USER,
        "runAsNonRoot": True,
        "capabilities": {"drop": ["ALL"]},
    }
    labels = common_labels(cluster, names.TOOLBOX, TOOLBOX)
    pod = pod_template(cluster, "toolbox", labels, [container], mounts, on_host=cluster.spec.network.on_host)
    spec = {"replicas": 1, "selector": {"matchLabels": {"app": names.TOOLBOX}}, "template": pod}
    return DEPLOYMENT.build(cluster.ref.namespace, names.TOOLBOX, labels, spec=spec)
