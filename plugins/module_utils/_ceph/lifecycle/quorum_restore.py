"""A new quorum from one surviving monitor. What only the others had committed is lost."""

from __future__ import annotations

from dataclasses import dataclass

from ..._core.errors import Refusal
from ..._core.kinds import Resource
from ..._core.objects import Json, dig, labels_of
from ..._engine.actions import Delete
from ..._engine.context import Context
from ..._engine.converge import applies
from ..._engine.plan import Action, Plan, in_turn
from ..._kube.live import Live
from ..._kube.workloads import pod_is_ready
from .. import names
from ..model.cluster import Cluster
from ..model.observe import observe_cluster
from ..mon import objects as mon_objects
from ..mon import pod_reports as mon_pods
from ..record.cluster import SoleSurvivor
from ..record.monitor import Monitor
from ..spec.cluster import CephClusterSpec
from ..step import ClusterStep


@dataclass(frozen=True, kw_only=True)
class RestoreState(Cluster):
    survivor: str
    confirmed: bool
    survivors_pod: Json | None
    # By the survivor's own word.
    is_out_of_quorum: bool = False
    # The other monitors whose pods passed their last check for being in quorum.
    others_ready: tuple[str, ...] = ()
    # The other monitors that run on nodes that are ready. The status of a pod on any other node is old.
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
        survivors_pod = pods.pop(survivor, None)
        is_out_of_quorum = False
        if not cluster.report and survivors_pod and mon_pods.is_running(survivors_pod):
            is_out_of_quorum = mon_pods.says_it_is_out_of_quorum(live.client, survivors_pod)
        return RestoreState(
            **cluster.as_fields(),
            survivor=survivor,
            confirmed=context.params["confirm_restore"] == resource.ref.handle,
            survivors_pod=survivors_pod,
            is_out_of_quorum=is_out_of_quorum,
            others_ready=tuple(sorted(name for name, pod in pods.items() if pod_is_ready(pod))),
            others_running=tuple(sorted(name for name, pod in pods.items() if _runs_on_a_ready_node(pod, cluster))),
        )

    def plan(self, cluster: RestoreState) -> Plan:
        has_begun = cluster.record.sole_survivor is not None
        if cluster.report:
            return Plan(warnings=[] if has_begun else ["it has a quorum, so there is nothing to restore"])
        survivor = _survivor(cluster)
        if not has_begun:
            _refuse_survivor_that_is_not_running(cluster)
        _refuse_unconfirmed(cluster)
        if not has_begun:
            _refuse_if_enough_monitors_run_for_a_quorum(cluster)
            _refuse_unless_the_monitors_show_no_quorum(cluster)
        return _restore_from(survivor, cluster)


def _runs_on_a_ready_node(pod: Json, cluster: Cluster) -> bool:
    node = cluster.nodes.get(pod["spec"].get("nodeName", ""))
    return node is not None and node.ready and mon_pods.is_running(pod)


def _survivor(cluster: RestoreState) -> Monitor:
    for monitor in cluster.monitors:
        if monitor.name == cluster.survivor:
            return monitor
    raise Refusal(f"surviving_monitor must be one of {', '.join(monitor.name for monitor in cluster.monitors)}")


def _refuse_survivor_that_is_not_running(cluster: RestoreState) -> None:
    if not mon_pods.is_running(cluster.survivors_pod):
        raise Refusal(f"mon.{cluster.survivor} is not running, so nothing shows that its store is whole")


def _refuse_unconfirmed(cluster: RestoreState) -> None:
    if not cluster.confirmed:
        raise Refusal(
            f"this drops every monitor but mon.{cluster.survivor} for good. "
            f"To do so, add -e confirm_restore={cluster.ref.handle}"
        )


def _refuse_if_enough_monitors_run_for_a_quorum(cluster: RestoreState) -> None:
    if not cluster.others_running:
        return
    running = 1 + len(cluster.others_running)
    if 2 * running > len(cluster.monitors):
        others = names.list_daemons("mon", cluster.others_running)
        raise Refusal(
            f"no monitor is dropped: with {others}, enough of them are running "
            "for a quorum, so Ceph may only be slow. If they are of no use, scale their Deployments to 0 first"
        )


def _refuse_unless_the_monitors_show_no_quorum(cluster: RestoreState) -> None:
    # That Ceph gives no answer in time does not show that the quorum is lost.
    if cluster.others_ready:
        sign = f"{names.list_daemons('mon', cluster.others_ready)} passed the last check for being in quorum"
    elif not cluster.is_out_of_quorum:
        sign = f"mon.{cluster.survivor} does not say that it is out of quorum"
    else:
        return
    raise Refusal(
        f"no monitor is dropped: Ceph does not answer, but {sign}, so it may only be slow. Try again in a minute"
    )


def _restore_from(survivor: Monitor, cluster: RestoreState) -> Plan:
    pod = cluster.survivors_pod
    note = cluster.record.sole_survivor or SoleSurvivor(survivor.name, dig(pod, "metadata", "uid"))
    noting = cluster.record.remember(
        f"that mon.{survivor.name} is the only monitor", sole_survivor=note, monitors=[survivor]
    )
    directory = mon_objects.address_lists(cluster, [survivor], cluster.record.monitors_named)
    dropping_the_others = [*_delete_other_monitors(cluster), *applies(directory, cluster.existing)]
    restarting = []
    if pod and pod["metadata"]["uid"] == note.old_pod:
        # The next pod's init container rewrites the monitors' map.
        restarting.append(Delete.of(pod, "to start it alone"))
    waiting = Plan(waiting_for=f"mon.{survivor.name} to form a quorum", watch=list(cluster.daemons("mon").values()))
    return in_turn(noting, dropping_the_others, restarting, waiting)


def _delete_other_monitors(cluster: RestoreState) -> list[Action]:
    deletions: list[Action] = []
    for ref, body in cluster.existing.items():
        if ref.kind not in ("Deployment", "Service"):
            continue
        monitor = labels_of(body).get("mon")
        if monitor is not None and monitor != cluster.survivor:
            deletions.append(Delete.of(body))
    return deletions
