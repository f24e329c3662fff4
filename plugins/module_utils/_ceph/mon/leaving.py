"""Which monitors leave, and how: because there are too many, or because the spec wants another network or store.

`failover.py` has the third reason, that a monitor is out of quorum for good.

A monitor is first marked as retiring in the record. Its successor, if it gets one, then joins like any new monitor,
and only when all the others are in quorum is it removed. Each of these states can be seen, so a run can stop in any.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from ..._core.errors import Refusal
from ..._engine.actions import Delete
from ..._engine.plan import Action
from ..._engine.record import Remember
from ..._engine.record_keys import as_json
from .. import names
from ..model.admin import CephCommands, mon
from ..model.cluster import Cluster
from ..pods.placement import place_monitors
from ..record.monitor import Monitor
from . import claims
from .claims import Claims

# The verbs in the plan that begin a retirement, and that call it off.
RETIRE = "retire"
KEEP = "keep"


# Which monitors leave


def retirements(cluster: Cluster) -> list[Action]:
    """Returns an action for each monitor that the spec wants retired, in the order in which they go."""
    for rule in (_retire_the_surplus, _retire_the_misfits):
        if actions := rule(cluster):
            return actions
    return []


class _ReasonsToLeave(NamedTuple):
    """Of too many monitors, the one with the highest value goes first. An earlier field outweighs all later ones."""

    is_out_of_quorum: bool
    is_a_misfit: bool
    monitors_on_its_node: int
    # Higher for a newer monitor.
    position_in_the_record: int


def _retire_the_surplus(cluster: Cluster) -> list[Action]:
    active = cluster.active_monitors
    wanted = cluster.spec.mon.wanted
    if len(active) <= wanted:
        return []
    out = out_of_quorum(cluster)
    nodes = [monitor.node for monitor in active]

    def reasons_to_leave(monitor: Monitor) -> _ReasonsToLeave:
        return _ReasonsToLeave(
            is_out_of_quorum=monitor in out,
            is_a_misfit=bool(cluster.misfit_of(monitor)),
            monitors_on_its_node=nodes.count(monitor.node),
            position_in_the_record=active.index(monitor),
        )

    surplus = sorted(active, key=reasons_to_leave, reverse=True)[: len(active) - wanted]
    return [retire(cluster, monitor, f"mon.count is {wanted}") for monitor in surplus]


def _retire_the_misfits(cluster: Cluster) -> list[Action]:
    """Retires the monitors that are not on the spec's network, or whose stores are not where it wants them."""
    if obstacle_to_replacing_misfits(cluster):
        return []
    return [retire(cluster, monitor, cluster.misfit_of(monitor)) for monitor in _misfits(cluster)]


def obstacle_to_replacing_misfits(cluster: Cluster) -> str:
    """Says why the next monitor cannot be replaced by one that fits the spec, or "" if nothing is in the way."""
    moving = _misfits(cluster)
    if not moving:
        return ""
    if any(monitor.retiring for monitor in cluster.monitors):  # a node is about to come free
        return ""
    return obstacle_to_successor(cluster, moving[0])


def obstacle_to_successor(cluster: Cluster, monitor: Monitor) -> str:
    """Says why no node could take this monitor's successor, or "" if one can or none is needed."""
    try:
        place_monitors(cluster, beside=_monitors_with(cluster, monitor, retiring=True))
    except Refusal as refusal:
        return str(refusal)
    return ""


def out_of_quorum(cluster: Cluster) -> list[Monitor]:
    """Returns the monitors that Ceph reports as out of quorum, but for those that are retiring or in maintenance."""
    if not cluster.report:
        return []
    return [
        monitor
        for monitor in cluster.active_monitors
        if monitor.name not in cluster.report.quorum and not monitor.is_on(cluster.host_in_maintenance)
    ]


def _misfits(cluster: Cluster) -> list[Monitor]:
    return [monitor for monitor in cluster.active_monitors if cluster.misfit_of(monitor)]


# Which monitors stay after all


def retirement_to_call_off(cluster: Cluster) -> Remember | None:
    """Returns the action that keeps a retiring monitor, if one is still in quorum and there is a reason to keep it."""
    quorum = cluster.report.quorum if cluster.report else ()
    for monitor in cluster.monitors:
        if not monitor.retiring or monitor.name not in quorum:
            continue
        if _is_needed_again(cluster, monitor):
            return _keep(cluster, monitor, "it is in quorum, and is needed again")
        if obstacle_to_successor(cluster, monitor):
            return _keep(cluster, monitor, "no node can take its successor")
    return None


def _is_needed_again(cluster: Cluster, monitor: Monitor) -> bool:
    """Whether the monitor fits the spec, and too few others do."""
    if cluster.misfit_of(monitor):
        return False
    others = [other for other in cluster.active_monitors if not cluster.misfit_of(other)]
    return len(others) < cluster.spec.mon.wanted


# How a monitor leaves


def retire(cluster: Cluster, monitor: Monitor, reason: str) -> Remember:
    monitors = _monitors_with(cluster, monitor, retiring=True)
    return Remember(RETIRE, f"mon.{monitor.name}", reason, cluster.record, {"monitors": as_json(monitors)})


def _keep(cluster: Cluster, monitor: Monitor, reason: str) -> Remember:
    monitors = _monitors_with(cluster, monitor, retiring=False)
    return Remember(KEEP, f"mon.{monitor.name}", reason, cluster.record, {"monitors": as_json(monitors)})


def _monitors_with(cluster: Cluster, monitor: Monitor, retiring: bool) -> list[Monitor]:
    """Returns all monitors, with this one marked as retiring or not."""
    marked = replace(monitor, retiring=retiring)
    return [marked if other == monitor else other for other in cluster.monitors]


def next_removal(cluster: Cluster, its_claims: Claims) -> list[Action]:
    """Returns the next actions for the first retiring monitor: it leaves Ceph's map, and then the rest of it goes."""
    retiring = [monitor for monitor in cluster.monitors if monitor.retiring]
    if not (retiring and cluster.report and cluster.active_monitors):
        return []
    monitor = retiring[0]
    if monitor.name in cluster.report.monitors:
        return [_remove_from_the_map(cluster, monitor)]
    staying = [other for other in cluster.monitors if other != monitor]
    hosts = list(cluster.record.hosts)
    if not monitor.claim:
        hosts = sorted({*hosts, monitor.node})  # its folder stays there, until a wipe
    forget = cluster.record.remember(f"that mon.{monitor.name} is gone", monitors=staying, hosts=hosts)
    return [*_delete_objects(cluster, its_claims, monitor), *forget]


def foreseen_removal(cluster: Cluster, its_claims: Claims, monitor: Monitor) -> list[Action]:
    """Returns all that is yet to be done to remove this monitor, for the plan."""
    if cluster.report and monitor.name not in cluster.report.monitors:
        return _delete_objects(cluster, its_claims, monitor)
    return [_remove_from_the_map(cluster, monitor), *_delete_objects(cluster, its_claims, monitor)]


def _remove_from_the_map(cluster: Cluster, monitor: Monitor) -> Action:
    command = mon("mon remove", name=monitor.name)
    return CephCommands("remove", f"mon.{monitor.name}", "from the map", cluster.admin, [command])


def _delete_objects(cluster: Cluster, its_claims: Claims, monitor: Monitor) -> list[Action]:
    objects = [cluster.get(kind, names.daemon("mon", monitor.name)) for kind in ("Deployment", "Service")]
    return [*(Delete.of(body) for body in objects if body), *claims.deletion(cluster, its_claims, monitor)]
