"""Which monitors leave: because there are too many, because the network changed, or because one is out for good.

A monitor is first marked as retiring in the record. Its successor, if it gets one, then joins like any new monitor,
and only when all the others are in quorum is it removed. Each of these states can be seen, so a run can stop in any.
"""

from __future__ import annotations

import math
from dataclasses import asdict, replace
from datetime import datetime

from .._core.errors import Refusal
from .._core.objects import condition
from .._engine.actions import Delete
from .._engine.plan import Action, Plan
from .._engine.record import Remember
from . import names
from .admin import Tell, mon
from .cluster import Cluster
from .monitor import Monitor
from .placement import place_monitors


def out_of_quorum(cluster: Cluster) -> list[Monitor]:
    quorum = cluster.report.quorum if cluster.report else [each.name for each in cluster.monitors]
    return [
        each for each in cluster.active_monitors if each.name not in quorum and each.hostname != cluster.resting_host
    ]


def _marked(cluster: Cluster, monitor: Monitor, retiring: bool) -> list[Monitor]:
    return [replace(each, retiring=retiring) if each == monitor else each for each in cluster.monitors]


def _retire(cluster: Cluster, leaving: Monitor, why: str) -> list[Action]:
    notes = cluster.record.remember("", monitors=list(map(asdict, _marked(cluster, leaving, retiring=True))))
    return [replace(note, verb="retire", target=f"mon.{leaving.name}", reason=why) for note in notes]


def _lacks_successor(cluster: Cluster, leaving: Monitor) -> str:
    try:
        place_monitors(cluster, _marked(cluster, leaving, retiring=True))
    except Refusal as refusal:
        return str(refusal)
    return ""


def _is_on_the_other_network(cluster: Cluster, monitor: Monitor) -> bool:
    return monitor.on_host != cluster.spec.network.on_host


def reprieve(cluster: Cluster) -> Remember | None:
    """A retirement is called off if the monitor still serves, and the spec needs it after all."""
    quorum = cluster.report.quorum if cluster.report else ()
    fitting = [each for each in cluster.active_monitors if not _is_on_the_other_network(cluster, each)]
    for monitor in (each for each in cluster.monitors if each.retiring and each.name in quorum):
        if not _is_on_the_other_network(cluster, monitor) and len(fitting) < cluster.spec.mon.wanted:
            why = "it is in quorum, and is needed again"
        elif _lacks_successor(cluster, monitor):
            why = "no node can take its successor"
        else:
            continue
        monitors = list(map(asdict, _marked(cluster, monitor, retiring=False)))
        return Remember("keep", f"mon.{monitor.name}", why, cluster.record, {"monitors": monitors})
    return None


def surplus(cluster: Cluster) -> list[Action]:
    """In the order in which they go: one that is out, on the other network, or shares its node; then the newest."""
    active, out = cluster.active_monitors, out_of_quorum(cluster)
    nodes = [each.node for each in active]

    def claim_to_stay(monitor: Monitor) -> tuple[int, ...]:
        fits = not _is_on_the_other_network(cluster, monitor)
        return (monitor not in out, fits, -nodes.count(monitor.node), -active.index(monitor))

    order = sorted(active, key=claim_to_stay)
    count = max(len(active) - cluster.spec.mon.wanted, 0)
    return [
        action for each in order[:count] for action in _retire(cluster, each, f"mon.count is {cluster.spec.mon.wanted}")
    ]


def _moving(cluster: Cluster) -> list[Monitor]:
    return [each for each in cluster.active_monitors if _is_on_the_other_network(cluster, each)]


def migration_obstacle(cluster: Cluster) -> str:
    """The guards refuse such a spec, so this is met by a heal, which has more pressing work."""
    moving = _moving(cluster)
    if not moving or len(cluster.active_monitors) < len(cluster.monitors):  # a node is about to come free
        return ""
    return _lacks_successor(cluster, moving[0])


def migration(cluster: Cluster) -> list[Action]:
    """An address is fixed for life, so another network takes another monitor."""
    moving = [] if migration_obstacle(cluster) else _moving(cluster)
    return [action for each in moving for action in _retire(cluster, each, "it is on the other network")]


def removal(cluster: Cluster) -> list[Action]:
    leaving = next((each for each in cluster.monitors if each.retiring), None)
    if not (leaving and cluster.report and cluster.active_monitors):
        return []
    if leaving.name in cluster.report.monitors:
        return [_removal_from_the_map(cluster, leaving)]
    staying = [asdict(each) for each in cluster.monitors if each != leaving]
    hosts = sorted({*cluster.record.get("hosts", ()), leaving.node})  # its folder stays there, until a wipe
    gone = cluster.record.remember(f"that mon.{leaving.name} is gone", monitors=staying, hosts=hosts)
    return [*_deletions(cluster, leaving), *gone]


def foreseen_departure(cluster: Cluster, leaving: Monitor) -> list[Action]:
    is_in_map = not cluster.report or leaving.name in cluster.report.monitors
    return [*([_removal_from_the_map(cluster, leaving)] if is_in_map else []), *_deletions(cluster, leaving)]


def _removal_from_the_map(cluster: Cluster, leaving: Monitor) -> Action:
    return Tell("remove", f"mon.{leaving.name}", "from the map", cluster.admin, [mon("mon remove", name=leaving.name)])


def _deletions(cluster: Cluster, leaving: Monitor) -> list[Action]:
    objects = (cluster.get(kind, names.daemon("mon", leaving.name)) for kind in ("Deployment", "Service"))
    return [Delete.of(body) for body in objects if body]


def _last_ready(cluster: Cluster, monitor: Monitor) -> float:
    """A timer may be from an earlier outage, whose end no heal saw."""
    available = condition(cluster.daemons("mon").get(monitor.name, {}), "Available")
    if available.get("status") == "True":
        return cluster.now
    moment = available.get("lastTransitionTime")
    return datetime.fromisoformat(moment).timestamp() if moment else -math.inf


def failover(cluster: Cluster) -> Plan:
    """The timers are stored, since no process lives as long as they run. Only healing starts or heeds them."""
    if not cluster.report:
        return Plan()
    out = [each for each in out_of_quorum(cluster) if not cluster.is_exempt("mon", each.name)]
    stored = cluster.record.get("out_of_quorum_since", {})
    since = {
        each.name: stored.get(each.name, int(cluster.now)) for each in out if cluster.healing or each.name in stored
    }
    if timers := cluster.record.remember("since when monitors are out of quorum", out_of_quorum_since=since or None):
        return Plan(actions=timers)
    timeout, obstacles = cluster.spec.health_check.daemon_health.mon.seconds, []
    for each in out if cluster.healing and timeout else ():
        node, seconds_out = (
            cluster.nodes.get(each.node),
            cluster.now - max(since[each.name], _last_ready(cluster, each)),
        )
        if node and seconds_out < timeout:
            if node.unavailable:
                obstacles.append(f"mon.{each.name}, whose node {node.unavailable}; it is replaced after {timeout} s")
        elif shortage := _lacks_successor(cluster, each):
            obstacles.append(f"mon.{each.name}, which cannot be replaced: {shortage}")
        else:
            return Plan(
                actions=_retire(cluster, each, f"out of quorum for {seconds_out:.0f} s" if node else "its node is gone")
            )
    return Plan(waiting_for="; ".join(obstacles), paused=bool(obstacles))
