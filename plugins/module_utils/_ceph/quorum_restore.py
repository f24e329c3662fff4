"""A new quorum from one surviving monitor. What only the others had committed is lost."""

from __future__ import annotations

from dataclasses import asdict, dataclass

from .._core.errors import Refusal
from .._core.objects import Json, dig, labels_of
from .._core.resources import Resource
from .._engine.actions import Delete
from .._engine.context import Context
from .._engine.converge import applies
from .._engine.plan import Plan, in_turn
from .._kube.live import Live
from .._kube.workloads import pod_is_ready
from . import mon_objects, mon_pods, rolling
from .cluster import Cluster, observe_cluster
from .spec import CephClusterSpec
from .step import ClusterStep


@dataclass(frozen=True, kw_only=True)
class RestoreState(Cluster):
    survivor: str
    confirmed: bool
    survivors_pod: Json | None
    # By the survivor's own word.
    is_out_of_quorum: bool = False
    others_ready: tuple[str, ...] = ()
    # On nodes that are ready; the status of a pod on any other is old.
    others_running: tuple[str, ...] = ()


class QuorumRestoreStep(ClusterStep[RestoreState]):
    options = {
        **ClusterStep.options,
        "surviving_monitor": {"type": "str", "required": True},
        "confirm_restore": {"type": "str", "default": ""},
    }
    accepts_spec = False
    needs_ceph = False

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> RestoreState:
        survivor = context.params["surviving_monitor"].removeprefix("mon.")
        cluster = observe_cluster(resource, live, context, ask_ceph=True)
        pods = mon_pods.pods_by_monitor(cluster, live)
        pod = pods.pop(survivor, None)
        can_be_asked = not cluster.report and mon_pods.is_running(pod)
        return RestoreState(
            **cluster.as_fields(),
            survivor=survivor,
            confirmed=context.params["confirm_restore"] == resource.ref.handle,
            survivors_pod=pod,
            is_out_of_quorum=bool(pod and can_be_asked and mon_pods.says_it_is_out_of_quorum(live.client, pod)),
            others_ready=tuple(sorted(name for name, other in pods.items() if pod_is_ready(other))),
            others_running=tuple(sorted(name for name, other in pods.items() if _is_alive(other, cluster))),
        )

    def plan(self, cluster: RestoreState) -> Plan:
        begun, pod = cluster.record.get("sole_survivor"), cluster.survivors_pod
        if cluster.report:
            return Plan(warnings=[] if begun else ["it has a quorum, so there is nothing to restore"])
        survivor = next((each for each in cluster.monitors if each.name == cluster.survivor), None)
        if not survivor:
            raise Refusal(f"surviving_monitor must be one of {', '.join(each.name for each in cluster.monitors)}")
        if not begun and not mon_pods.is_running(pod):
            raise Refusal(f"mon.{survivor.name} is not running, so nothing shows that its store is whole")
        if not cluster.confirmed:
            raise Refusal(
                f"this drops every monitor but mon.{survivor.name} for good. "
                f"To do so, add -e confirm_restore={cluster.ref.handle}"
            )
        if not begun:
            _refuse_unless_the_quorum_is_lost(cluster)
        note = begun or {"name": survivor.name, "old_pod": dig(pod, "metadata", "uid")}
        deciding = cluster.record.remember(
            f"that mon.{survivor.name} is the only monitor", sole_survivor=note, monitors=[asdict(survivor)]
        )
        others = [
            body
            for ref, body in cluster.existing.items()
            if ref.kind in ("Deployment", "Service") and labels_of(body).get("mon", survivor.name) != survivor.name
        ]
        directory = applies(
            mon_objects.directory(cluster, [survivor], cluster.record.get("monitors_named")), cluster.existing
        )
        # Its init container rewrites the map.
        restart = [Delete.of(pod, "to start it alone")] if pod and pod["metadata"]["uid"] == note["old_pod"] else []
        waiting = Plan(waiting_for=f"mon.{survivor.name} to form a quorum", watch=list(cluster.daemons("mon").values()))
        return in_turn(deciding, [*map(Delete.of, others), *directory], restart, waiting)


def _is_alive(pod: Json, cluster: Cluster) -> bool:
    node = cluster.nodes.get(pod["spec"].get("nodeName", ""))
    return bool(node and node.ready) and mon_pods.is_running(pod)


def _refuse_unless_the_quorum_is_lost(cluster: RestoreState) -> None:
    """That Ceph gives no answer in time does not show it."""
    if 2 * (1 + len(cluster.others_running)) > len(cluster.monitors) and cluster.others_running:
        raise Refusal(
            f"no monitor is dropped: with {rolling.listed('mon', cluster.others_running)}, enough of them are running "
            "for a quorum, so Ceph may only be slow. If they are of no use, scale their Deployments to 0 first"
        )
    if cluster.others_ready:
        doubt = f"{rolling.listed('mon', cluster.others_ready)} passed the last check for being in quorum"
    elif not cluster.is_out_of_quorum:
        doubt = f"mon.{cluster.survivor} does not say that it is out of quorum"
    else:
        return
    raise Refusal(
        f"no monitor is dropped: Ceph does not answer, but {doubt}, so it may only be slow. Try again in a minute"
    )
