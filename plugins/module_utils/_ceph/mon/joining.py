"""What a monitor needs before it starts: a place in the record, an address, and an entry in the lists of monitors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..._core.errors import Refusal
from ..._core.objects import Json, dig
from ..._engine.converge import applies, prunes
from ..._engine.plan import Action
from .. import names
from ..model.cluster import Cluster
from ..pods.deployments import disruption_budgets
from ..pods.placement import place_monitors
from ..record.monitor import Monitor
from . import objects

# However many monitors there are, a drain takes no more than this at once.
_MOST_EVICTED_AT_ONCE = 2


def new_monitors(cluster: Cluster) -> list[Monitor]:
    """Returns the monitors that are still to be added, or none if they do not all find a node."""
    try:
        return place_monitors(cluster)
    except Refusal:  # the guards have refused already, unless the run is healing or a monitor is leaving
        return []


def store_places(cluster: Cluster, monitors: Sequence[Monitor]) -> list[Action]:
    """Returns the write that makes these the monitors in the record, or nothing if they are."""
    recorded = {monitor.name for monitor in cluster.monitors}
    new_places = [_place(monitor) for monitor in monitors if monitor.name not in recorded]
    reason = ", ".join(new_places) or "with their addresses"
    names_used = _names_used(cluster, monitors)
    writes = cluster.record.remember("the monitors' places", monitors=monitors, monitors_named=names_used)
    return [replace(write, reason=reason) for write in writes]


def _place(monitor: Monitor) -> str:
    return f"mon.{monitor.name} on {'a claim' if monitor.can_move else monitor.node}"


def give_addresses(cluster: Cluster) -> list[Action]:
    """Creates a Service for each monitor with no address, or else stores the addresses that those Services got.

    On the pod network a monitor's address is its Service's, which Kubernetes hands out.
    """
    monitors = [_with_address_of_service(cluster, monitor) for monitor in cluster.monitors]
    services = [objects.monitor_service(cluster, monitor) for monitor in monitors if not monitor.address]
    return applies(services, cluster.existing) or store_places(cluster, monitors)


def _with_address_of_service(cluster: Cluster, monitor: Monitor) -> Monitor:
    if monitor.address:
        return monitor
    service = cluster.get("Service", names.daemon("mon", monitor.name))
    return replace(monitor, address=dig(service, "spec", "clusterIP", default=""))


def update_supporting_objects(cluster: Cluster, monitors: Sequence[Monitor]) -> list[Action]:
    """Returns the writes that fit the Services, the lists of addresses and the disruption budget to these monitors."""
    reachable = [monitor for monitor in monitors if not _has_left_the_map(cluster, monitor)]
    services = [objects.monitor_service(cluster, monitor) for monitor in reachable if not monitor.on_host]
    address_lists = objects.address_lists(cluster, reachable, _names_used(cluster, monitors))
    budgets = _budgets(cluster, monitors)
    return applies([*services, *address_lists, *budgets], cluster.existing) + delete_budgets(cluster, keep=budgets)


def delete_budgets(cluster: Cluster, keep: Sequence[Json] = ()) -> list[Action]:
    budgets = {ref: body for ref, body in cluster.existing.items() if ref.kind == "PodDisruptionBudget"}
    return prunes(keep, budgets, "mon")


def _budgets(cluster: Cluster, monitors: Sequence[Monitor]) -> list[Json]:
    """Returns the budget that keeps a majority running. With no monitor to spare there is none: it would bar drains."""
    spare = min((len(monitors) - 1) // 2, _MOST_EVICTED_AT_ONCE)
    if not spare:
        return []
    in_maintenance = [monitor for monitor in monitors if monitor.is_on(cluster.host_in_maintenance)]
    return disruption_budgets(cluster, "mon", "rook-ceph-mon-pdb", may_be_down=max(spare - len(in_maintenance), 0))


def _has_left_the_map(cluster: Cluster, monitor: Monitor) -> bool:
    return monitor.retiring and cluster.report is not None and monitor.name not in cluster.report.monitors


def _names_used(cluster: Cluster, monitors: Sequence[Monitor]) -> int:
    """Returns how many names will have been given once these monitors are stored."""
    counts = [names.index_of(monitor.name) + 1 for monitor in monitors]
    return max([int(cluster.record.monitors_named), *counts])
