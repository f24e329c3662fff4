"""Sorting the changes to daemons' Deployments into those that are safe at any time, and restarts.

Only the restarts go through all the gates in gates.py.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from ..._core.objects import Json, Ref, annotation, labels_of, merged
from ..._engine.actions import Apply
from ..._engine.context import Context
from ..._engine.converge import apply_if_needed
from ..._kube import disruption, drift
from ..._kube.workloads import is_rolled_out
from .. import names
from ..model.cluster import Cluster, has_do_not_reconcile_label
from ..model.inherited import is_inherited, why_it_keeps_its_pod
from ..pods.deployments import TEMPLATE_DIGEST
from ..releases import Version
from .gate_exceptions import spec_skips_health_errors
from .health_errors import condition_of_restarts, health_obstacle
from .pause import image_of, is_held_by_pause, restarts_allowed

FOR_ITS_NEW_KEY = "for its new key"
FROM_ROOKS_POD = "from Rook's pod to ours"


@dataclass(frozen=True)
class DaemonChanges:
    """What the daemons of one type need."""

    daemon_type: str
    # Safe at any time: these start a daemon, or change one that is not serving, or restart nothing.
    at_once: Sequence[Apply]
    # By daemon id, in the order in which they restart.
    restarts: Mapping[str, Apply]
    # The Deployments of daemons that are not back in service, or have not yet stopped for a maintenance.
    unsettled: Mapping[str, Json]
    # The daemons that have the label do-not-reconcile.
    exempt: Sequence[str]
    # How many restarts a pause or a maintenance lets this run make. None if there is no limit.
    most_restarts: int | None

    @property
    def has_changes(self) -> bool:
        return bool(self.at_once or self.restarts)

    @property
    def foreseen_restarts(self) -> list[Apply]:
        return list(self.restarts.values())[: self.most_restarts]

    @property
    def foreseen(self) -> list[Apply]:
        return [*self.at_once, *self.foreseen_restarts]


def sort_changes(
    cluster: Cluster,
    daemon_type: str,
    wanted: Mapping[str, Json],
    in_service: Callable[[str], bool],
    maybe_serving: Collection[str] = (),
) -> DaemonChanges:
    """Compares the wanted Deployments, which are given by daemon id, with the live ones.

    `in_service` says whether Ceph's report has a daemon as serving. Without a report only Kubernetes can say that a
    daemon is down, and those in `maybe_serving` count as serving whatever it says.
    """

    def is_serving(daemon_id: str, live: Json) -> bool:
        if cluster.report:
            return in_service(daemon_id)
        return is_rolled_out(live) or daemon_id in maybe_serving

    at_once: list[Apply] = []
    restarts: dict[str, Apply] = {}
    unsettled: dict[str, Json] = {}
    exempt: list[str] = []
    only_if = condition_of_restarts(cluster, daemon_type)

    for daemon_id in _in_restart_order(cluster, daemon_type, wanted):
        live = cluster.daemons(daemon_type).get(daemon_id)
        if not live:
            if creation := apply_if_needed(wanted[daemon_id], None):
                at_once.append(creation)
            continue
        if has_do_not_reconcile_label(live):
            exempt.append(daemon_id)
            continue
        daemon = _Daemon(daemon_type, daemon_id, live, wanted[daemon_id], is_serving(daemon_id, live))
        if _is_unsettled(cluster, daemon):
            unsettled[daemon_id] = live
        if _stays_in_rooks_pod(cluster, live):
            at_once += _start_or_stop_as_it_is(daemon)
            continue
        change = apply_if_needed(daemon.wanted, live)
        if not change:
            continue
        if counts_as_a_restart(cluster, daemon):
            restarts[daemon_id] = replace(change, verb="restart", reason=_cause(change, live), only_if=only_if)
        else:
            at_once.append(_named_start_or_stop(change, daemon))

    most_restarts = 0 if cluster.host_in_maintenance else restarts_allowed(cluster, daemon_type)
    return DaemonChanges(daemon_type, at_once, restarts, unsettled, exempt, most_restarts)


@dataclass(frozen=True)
class _Daemon:
    """A daemon that has a Deployment."""

    type: str
    id: str
    live: Json
    wanted: Json
    is_serving: bool

    @property
    def is_in_maintenance(self) -> bool:
        return not self.wanted["spec"]["replicas"]


def _stays_in_rooks_pod(cluster: Cluster, live: Json) -> bool:
    """Only a run with a manifest moves a daemon to our pod, so that a heal or a maintenance brings no surprise."""
    return is_inherited(live) and (cluster.healing or bool(why_it_keeps_its_pod(live)))


@dataclass(frozen=True)
class _Scale(Apply):
    """Sets the replicas, and nothing else."""

    def perform(self, context: Context) -> None:
        context.client.patch(self.wanted, {"spec": {"replicas": self.wanted["spec"]["replicas"]}})


def _start_or_stop_as_it_is(daemon: _Daemon) -> list[Apply]:
    replicas = daemon.wanted["spec"]["replicas"]
    if bool(replicas) == bool(daemon.live["spec"]["replicas"]):
        return []
    scaled = merged(daemon.live, {"spec": {"replicas": replicas}})
    change = _Scale("update", str(Ref.of(daemon.live)), "", scaled, daemon.live, shows_diff=False)
    return [_named_start_or_stop(change, daemon)]


def _in_restart_order(cluster: Cluster, daemon_type: str, daemon_ids: Iterable[str]) -> Iterable[str]:
    """Puts the daemon that leads last. OSDs keep the order that they come in, which is by failure domain."""
    if cluster.report and daemon_type != "osd":
        return cluster.report.in_restart_order(daemon_type, daemon_ids)
    return daemon_ids


def _is_unsettled(cluster: Cluster, daemon: _Daemon) -> bool:
    """Whether the daemon has yet to come into service, or has yet to stop for a maintenance."""
    if daemon.is_in_maintenance:
        return daemon.is_serving
    if daemon.is_serving and is_rolled_out(daemon.live):
        return False
    return not is_down_and_out(cluster, daemon.type, daemon.id)


def is_down_and_out(cluster: Cluster, daemon_type: str, daemon_id: str) -> bool:
    """Whether this is an OSD that is down and out. Its data is elsewhere by now, so nothing waits for it."""
    if daemon_type != "osd" or not cluster.report:
        return False
    osd = cluster.report.osds.get(int(daemon_id))
    return osd is not None and osd.is_down_and_out


def counts_as_a_restart(cluster: Cluster, daemon: _Daemon) -> bool:
    """Whether the change has to pass the gates. A daemon that is down takes most changes at once."""
    if daemon.is_in_maintenance:
        return False  # the maintenance began only when Ceph agreed to it
    if daemon.is_serving or _is_new_image_paused(cluster, daemon) or _is_upgrade_held_by_health(cluster, daemon):
        return _replaces_the_pod(daemon.live, daemon.wanted)
    return False


def _is_new_image_paused(cluster: Cluster, daemon: _Daemon) -> bool:
    has_new_image = image_of(daemon.live) != image_of(daemon.wanted)
    return has_new_image and is_held_by_pause(cluster.record.pause, daemon.type)


def _is_upgrade_held_by_health(cluster: Cluster, daemon: _Daemon) -> bool:
    """Whether an upgrade lacks Ceph's word that it has no error.

    There is no way back from an upgrade, so even a daemon that is down needs that word.
    """
    if not is_upgrade(daemon.live, daemon.wanted):
        return False
    if cluster.report:
        return bool(health_obstacle(cluster))
    return cluster.record.has_had_quorum and not spec_skips_health_errors(cluster)


def is_upgrade(live: Json, wanted: Json) -> bool:
    """Whether the wanted Deployment has a newer Ceph than the live one."""
    old = Version.within(_version_label(live))
    new = Version.within(_version_label(wanted))
    return bool(old and new and old < new)


def _version_label(deployment: Json) -> str:
    return labels_of(deployment).get(names.VERSION_LABEL, "")


def _replaces_the_pod(live: Json, wanted: Json) -> bool:
    for path in drift.drifted_fields(live, wanted):
        if path == ("spec",) or path[:2] == ("spec", "template"):
            return True
    return annotation(live, TEMPLATE_DIGEST) != annotation(wanted, TEMPLATE_DIGEST)


def _named_start_or_stop(change: Apply, daemon: _Daemon) -> Apply:
    """Gives a change that scales the Deployment up or down the verb that says so."""
    is_scaled_up = bool(daemon.live["spec"]["replicas"])
    if daemon.is_in_maintenance:
        if is_scaled_up:
            return replace(change, verb="stop", reason="its node is in maintenance")
    elif change.verb == "update" and not is_scaled_up:
        return replace(change, verb="start")
    return change


def _cause(change: Apply, live: Json) -> str:
    """Why the daemon restarts, as the plan shows it."""
    if change.verb == "repair":
        return change.reason.removesuffix(f"; {disruption.RESTART}")
    old_version = _version_label(live).removesuffix("-0")
    new_version = _version_label(change.wanted).removesuffix("-0")
    if old_version != new_version:
        return f"Ceph {old_version} to {new_version}"
    if is_inherited(live):
        return FROM_ROOKS_POD
    old_key_round = annotation(live["spec"]["template"], names.KEY_ROUND)
    new_key_round = annotation(change.wanted["spec"]["template"], names.KEY_ROUND)
    if old_key_round != new_key_round:
        return FOR_ITS_NEW_KEY
    return "its pod changes"
