"""The gates that every restart of a Ceph daemon passes, in the order in which they are asked.

What can stop a restart is in four places, which are asked in this order:

1. ../guards.py, REFUSALS: what stops every step of a cluster.
2. ../step.py, PREREQUISITES: what earlier steps must have made.
3. GATES below, for every type of daemon.
4. The gates of one type of daemon, which its step hands to `plan_restarts`. For OSDs they are in
   ../osd/restart_gates.py, which also has those that are asked before GATES.

changes.py says which changes count as a restart. It leaves out a daemon that has the label do-not-reconcile.
gate_exceptions.py says when a gate does not count.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..._core.objects import Json, dig
from ..._engine.plan import Plan
from ..._kube.scheduling import HOSTNAME
from .. import names
from ..guards import deployed_versions
from ..model.cluster import Cluster
from . import earlier_stages
from .changes import DaemonChanges, is_upgrade
from .health_errors import health_obstacle, leaves_restarts_for_later
from .pause import PAUSED


def wait_for_earlier_stages_to_upgrade(cluster: Cluster, changes: DaemonChanges) -> Plan | None:
    """Holds every change until the earlier stages run the spec's version, by Ceph's own report."""
    if not changes.has_changes:
        return None
    waiting = earlier_stages.wait_for_upgrade(cluster, changes.daemon_type)
    if not waiting:
        return None
    return replace(waiting, later=changes.foreseen, warnings=_warnings(changes))


def wait_for_health_before_an_upgrade_begins(cluster: Cluster, changes: DaemonChanges) -> Plan | None:
    """Holds every change while Ceph has an error, since even one new daemon would commit us to the new version."""
    if not changes.has_changes or not _begins_upgrade(cluster):
        return None
    obstacle = health_obstacle(cluster)
    if not obstacle:
        return None
    return replace(_no_restart(changes), later=changes.foreseen, waiting_for=obstacle)


def start_new_and_update_down_daemons_first(cluster: Cluster, changes: DaemonChanges) -> Plan | None:
    """Starts new daemons and mends those that are down, before one that serves is stopped."""
    if not changes.at_once:
        return None
    return replace(_no_restart(changes), actions=changes.at_once)


def wait_for_ceph_to_answer(cluster: Cluster, changes: DaemonChanges) -> Plan | None:
    if cluster.report:
        return None
    waiting_for = cluster.waiting_for_report
    if _upgrades_a_daemon_that_is_down(changes):
        waiting_for += "; until then only skipUpgradeChecks upgrades a daemon"
    return replace(_no_restart(changes), waiting_for=waiting_for)


def wait_for_health_before_upgrading_a_daemon_that_is_down(cluster: Cluster, changes: DaemonChanges) -> Plan | None:
    if not _upgrades_a_daemon_that_is_down(changes) or not changes.foreseen_restarts:
        return None
    obstacle = health_obstacle(cluster)
    if not obstacle:
        return None
    return replace(_no_restart(changes), waiting_for=obstacle)


def wait_for_this_stage_to_be_in_service(cluster: Cluster, changes: DaemonChanges) -> Plan | None:
    """Waits for each daemon of this type that is not in service, except an OSD that is down and out.

    A heal does not wait for nodes that are away.
    """
    if not changes.unsettled:
        return None
    deployments = changes.unsettled.values()
    daemons = names.list_daemons(changes.daemon_type, sorted(changes.unsettled))
    is_any_starting = any(deployment["spec"]["replicas"] for deployment in deployments)
    goal = "be in service" if is_any_starting else "stop"
    gives_up = cluster.healing and all(_is_node_away(cluster, deployment) for deployment in deployments)
    return replace(_no_restart(changes), waiting_for=f"{daemons} to {goal}", paused=gives_up)


def finish_if_nothing_needs_a_restart(cluster: Cluster, changes: DaemonChanges) -> Plan | None:
    if changes.restarts:
        return None
    return _no_restart(changes)


def stop_while_a_node_is_in_maintenance(cluster: Cluster, changes: DaemonChanges) -> Plan | None:
    if not cluster.host_in_maintenance:
        return None
    return replace(
        _no_restart(changes), waiting_for=f"the maintenance of {cluster.host_in_maintenance} to end", paused=True
    )


def stop_where_the_upgrade_is_paused(cluster: Cluster, changes: DaemonChanges) -> Plan | None:
    if changes.most_restarts != 0:
        return None
    return replace(PAUSED, warnings=_warnings(changes))


def wait_for_health_errors_to_clear(cluster: Cluster, changes: DaemonChanges) -> Plan | None:
    obstacle = health_obstacle(cluster)
    if not obstacle:
        return None
    goes_on_without = leaves_restarts_for_later(cluster, changes.daemon_type)
    return replace(_no_restart(changes), waiting_for=obstacle, paused=goes_on_without)


def wait_for_earlier_stages_to_be_in_service(cluster: Cluster, changes: DaemonChanges) -> Plan | None:
    daemons = earlier_stages.daemons_out_of_service(cluster, changes.daemon_type)
    if not daemons:
        return None
    return replace(_no_restart(changes), waiting_for=f"{daemons} to be in service")


# A gate gives None if it is open, and otherwise the plan that takes the place of the restart.
GATES = (
    wait_for_earlier_stages_to_upgrade,
    wait_for_health_before_an_upgrade_begins,
    start_new_and_update_down_daemons_first,
    wait_for_ceph_to_answer,
    wait_for_health_before_upgrading_a_daemon_that_is_down,
    wait_for_this_stage_to_be_in_service,
    finish_if_nothing_needs_a_restart,
    stop_while_a_node_is_in_maintenance,
    stop_where_the_upgrade_is_paused,
    wait_for_health_errors_to_clear,
    wait_for_earlier_stages_to_be_in_service,
)


class NextBatch(NamedTuple):
    """The daemons that may stop now, or none and what to wait for."""

    daemon_ids: Sequence[str]
    waiting_for: str = ""


def plan_restarts(cluster: Cluster, changes: DaemonChanges, next_batch: Callable[[], NextBatch]) -> Plan:
    """Plans the next restarts, unless a gate is closed. `next_batch` asks the gates of this type of daemon."""
    for gate in GATES:
        if plan := gate(cluster, changes):
            return plan
    allowed = next_batch()
    batch = allowed.daemon_ids[: changes.most_restarts]
    now = [changes.restarts[daemon_id] for daemon_id in batch]
    others = [restart for daemon_id, restart in changes.restarts.items() if daemon_id not in batch]
    later = others[: len(changes.foreseen_restarts) - len(batch)]
    return replace(_no_restart(changes), actions=now, later=later, waiting_for=allowed.waiting_for)


def _no_restart(changes: DaemonChanges) -> Plan:
    """A plan that restarts nothing now, and shows the restarts as foreseen."""
    return Plan(later=changes.foreseen_restarts, watch=list(changes.unsettled.values()), warnings=_warnings(changes))


def _warnings(changes: DaemonChanges) -> list[str]:
    return [
        f"{changes.daemon_type}.{daemon_id} is left alone: it has the label {names.DO_NOT_RECONCILE}"
        for daemon_id in changes.exempt
    ]


def _begins_upgrade(cluster: Cluster) -> bool:
    """Whether there are daemons, and none of them has the spec's version yet."""
    deployed = deployed_versions(cluster)
    if not cluster.release or not deployed:
        return False
    return cluster.release.version not in deployed


def _upgrades_a_daemon_that_is_down(changes: DaemonChanges) -> bool:
    for daemon_id, live in changes.unsettled.items():
        restart = changes.restarts.get(daemon_id)
        if restart and is_upgrade(live, restart.wanted):
            return True
    return False


def _is_node_away(cluster: Cluster, deployment: Json) -> bool:
    """Whether the daemon is tied to a node that is gone or unavailable."""
    hostname = dig(deployment, "spec", "template", "spec", "nodeSelector", HOSTNAME)
    if not hostname:
        return False
    node = cluster.node(hostname)
    return not node or bool(node.unavailable)
