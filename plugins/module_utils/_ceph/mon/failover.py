"""Replacing a monitor that has been out of quorum for too long, or whose node is gone.

The timers are stored in the record, since no process lives as long as they run. Only a heal starts or heeds them.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from datetime import datetime

from ..._core.objects import condition
from ..._engine.plan import Plan
from ..._kube.scheduling import Node
from ..model.cluster import Cluster
from ..record.monitor import Monitor
from . import leaving


@dataclass(frozen=True)
class _Outage:
    monitor: Monitor
    node: Node | None
    seconds: float
    timeout: int

    @property
    def is_node_gone(self) -> bool:
        """A monitor that can move loses nothing with its node."""
        return not self.monitor.can_move and not self.node


def plan(cluster: Cluster) -> Plan:
    """Plans to update the timers, or else to retire one monitor, or else says which monitors are waited for."""
    if not cluster.report:
        return Plan()
    out = [monitor for monitor in leaving.out_of_quorum(cluster) if not cluster.is_exempt("mon", monitor.name)]
    since = _timers(cluster, out)
    store_timers = cluster.record.remember("since when monitors are out of quorum", out_of_quorum_since=since or None)
    if store_timers:
        return Plan(actions=store_timers)

    timeout = cluster.spec.health_check.daemon_health.mon.seconds
    if not cluster.healing or not timeout:
        return Plan()
    waiting_for = []
    for monitor in out:
        # A timer may be from an earlier outage, whose end no heal saw.
        began = max(since[monitor.name], _last_ready_at(cluster, monitor))
        verdict = _judge(cluster, _Outage(monitor, cluster.nodes.get(monitor.node), cluster.now - began, timeout))
        if verdict.actions:
            return verdict
        if verdict.waiting_for:
            waiting_for.append(verdict.waiting_for)
    return Plan(waiting_for="; ".join(waiting_for), paused=bool(waiting_for))


def _judge(cluster: Cluster, outage: _Outage) -> Plan:
    """Decides about one monitor, by the first rule that applies."""
    return _wait_out_the_timeout(outage) or _wait_for_a_free_node(cluster, outage) or _replace_it(cluster, outage)


def _wait_out_the_timeout(outage: _Outage) -> Plan | None:
    """Gives a monitor time to come back, as long as its node exists."""
    if outage.is_node_gone or outage.seconds >= outage.timeout:
        return None
    if not outage.node or not outage.node.unavailable:  # its pod is waited for like any other that is not in service
        return Plan()
    name = outage.monitor.name
    return Plan(
        waiting_for=f"mon.{name}, whose node {outage.node.unavailable}; it is replaced after {outage.timeout} s"
    )


def _wait_for_a_free_node(cluster: Cluster, outage: _Outage) -> Plan | None:
    obstacle = leaving.obstacle_to_successor(cluster, outage.monitor)
    if not obstacle:
        return None
    return Plan(waiting_for=f"mon.{outage.monitor.name}, which cannot be replaced: {obstacle}")


def _replace_it(cluster: Cluster, outage: _Outage) -> Plan:
    reason = "its node is gone" if outage.is_node_gone else f"out of quorum for {outage.seconds:.0f} s"
    return Plan(actions=[leaving.retire(cluster, outage.monitor, reason)])


def _timers(cluster: Cluster, out: list[Monitor]) -> dict[str, int]:
    """Returns since when each of these monitors is out. Any run drops the timer of a monitor that is back."""
    stored = cluster.record.out_of_quorum_since
    timers = {}
    for monitor in out:
        if monitor.name in stored:
            timers[monitor.name] = stored[monitor.name]
        elif cluster.healing:
            timers[monitor.name] = int(cluster.now)
    return timers


def _last_ready_at(cluster: Cluster, monitor: Monitor) -> float:
    """Returns when Kubernetes last had the monitor's pod as ready, or minus infinity if it does not say."""
    available = condition(cluster.daemons("mon").get(monitor.name, {}), "Available")
    if available.get("status") == "True":
        return cluster.now
    moment = available.get("lastTransitionTime")
    return datetime.fromisoformat(moment).timestamp() if moment else -math.inf
