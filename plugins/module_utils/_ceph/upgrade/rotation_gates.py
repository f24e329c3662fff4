"""What holds a rotation of the daemons' keys back. It begins only when the restarts that end it could."""

from __future__ import annotations

from collections.abc import Callable

from ..._core.objects import Json
from ..._engine.plan import Plan
from ..._kube.workloads import is_rolled_out
from .. import names
from ..model.cluster import Cluster, has_do_not_reconcile_label
from ..model.inherited import is_inherited
from ..model.report import Report
from ..restarts import earlier_stages, health_errors, pause
from .entities import AuthEntries, our_entities
from .rotation_need import is_requested, is_under_way

# In the place of a type of daemon: a rotation comes after every stage of an upgrade.
_AFTER_ALL_STAGES = ""


def first_closed_gate(cluster: Cluster, entries: AuthEntries) -> Plan | None:
    """Returns the plan that waits at the first closed gate, or None if all are open."""
    gates = _GATES if is_under_way(cluster) else (*_GATES, *_GATES_BEFORE_IT_BEGINS)
    for gate in gates:
        if waiting := gate(cluster, entries):
            return waiting
    return None


def _no_upgrade_is_paused(cluster: Cluster, _entries: AuthEntries) -> Plan | None:
    return pause.PAUSED if cluster.record.pause else None


def _every_daemon_is_upgraded(cluster: Cluster, _entries: AuthEntries) -> Plan | None:
    # An older daemon could use neither the new keys nor the new tickets.
    return earlier_stages.wait_for_upgrade(cluster, _AFTER_ALL_STAGES)


def _no_node_is_in_maintenance(cluster: Cluster, _entries: AuthEntries) -> Plan | None:
    if cluster.host_in_maintenance:
        return Plan(waiting_for=f"the maintenance of {cluster.host_in_maintenance} to end", paused=True)
    return None


def _every_monitor_is_in_quorum(cluster: Cluster, _entries: AuthEntries) -> Plan | None:
    report = cluster.report or Report()
    absent = sorted(set(report.monitors) - set(report.quorum))
    if absent:  # they would miss the monitors' new key
        return _wait(cluster, f"{names.list_daemons('mon', absent)} to be in quorum")
    return None


def _no_disk_is_being_prepared(cluster: Cluster, _entries: AuthEntries) -> Plan | None:
    if cluster.record.preparing:
        return _wait(cluster, "the disks that are being prepared")
    return None


def _ceph_has_no_error(cluster: Cluster, _entries: AuthEntries) -> Plan | None:
    if obstacle := health_errors.health_obstacle(cluster):
        return _wait(cluster, obstacle)
    return None


def _keys_of_the_last_rotation_are_in_use(cluster: Cluster, entries: AuthEntries) -> Plan | None:
    # Ceph takes some seconds to note that a pending key was used, and until then gives no other.
    if not is_requested(cluster):
        return None
    for entity in our_entities(cluster):
        if _is_running_and_ours_to_restart(entity.deployment) and entity.has_unused_key(cluster, entries):
            return _wait(cluster, f"{entity.name} to take up the key of the last rotation")
    return None


# In the order in which they are asked. Each is named for what must hold, and returns None if it does.
_Gate = Callable[[Cluster, AuthEntries], Plan | None]  # pylint: disable=unsupported-binary-operation
_GATES: tuple[_Gate, ...] = (
    _no_upgrade_is_paused,
    _every_daemon_is_upgraded,
    _no_node_is_in_maintenance,
    _every_monitor_is_in_quorum,
    _no_disk_is_being_prepared,
)
_GATES_BEFORE_IT_BEGINS: tuple[_Gate, ...] = (
    _ceph_has_no_error,
    _keys_of_the_last_rotation_are_in_use,
)


def _wait(cluster: Cluster, waiting_for: str) -> Plan:
    """Returns the plan that waits for this. A heal does not wait, and goes on to its other steps."""
    return Plan(waiting_for=waiting_for, paused=cluster.healing, watch=cluster.all_daemons)


def _is_running_and_ours_to_restart(deployment: Json | None) -> bool:
    if not deployment or has_do_not_reconcile_label(deployment) or is_inherited(deployment):
        return False
    return is_rolled_out(deployment) and bool(deployment["spec"]["replicas"])
