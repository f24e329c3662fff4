"""The plan for a file system's metadata servers, and the procedure by which they change version.

Ranks of different versions must not meet. So an upgrade reduces the file system to one rank with no standby-replay,
restarts the daemons one by one, and then restores both settings. The spec holds the settings to return to, so a
run that is cut short loses nothing.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from ...._core.objects import Json
from ...._engine.actions import Delete
from ...._engine.plan import Action, Plan, in_turn
from ...model.admin import Reply, mon
from ...model.cluster import Cluster
from ...model.report import Report
from ...pods import keyrings, service_pods
from ...restarts import changes, earlier_stages, gate_exceptions, gates, pause, stages
from ...spec.services.filesystem import MetadataServer
from . import mds_objects, ranks
from .ranks import ONE_RANK, RankSettings

CAPS = {"mon": "allow profile mds", "osd": "allow *", "mds": "allow", "mgr": "allow profile mds"}


def questions(cluster: Cluster, filesystem: str, spec: MetadataServer) -> dict[str, Json]:
    """Asks whether the next daemon to restart may stop.

    With no standby, Ceph never agrees. Then it is not asked, and clients pause while the daemon restarts.
    """
    restarts = list(_sort_daemons(cluster, filesystem, spec).restarts)
    if not (restarts and spec.active_standby):
        return {}
    return {f"stop {restarts[0]}": mon("mds ok-to-stop", ids=[restarts[0]])}


def plan(cluster: Cluster, filesystem: str, spec: MetadataServer, answers: Mapping[str, Reply]) -> Plan:
    mds_map = (cluster.report or Report()).filesystems.get(filesystem, {})
    current = RankSettings.in_map(mds_map)
    wanted = RankSettings.in_spec(spec)
    daemons = _sort_daemons(cluster, filesystem, spec)

    # An upgrade of these daemons is under way, or waits for the earlier stages, or is held by a pause.
    is_upgrade_due = _has_upgrade_to_do(cluster, daemons)
    is_upgrading = is_upgrade_due and not earlier_stages.wait_for_upgrade(cluster, "mds")

    rank_count = 1 if is_upgrading or _is_last_daemon_starting(daemons, mds_map) else wanted.max_mds
    waiting_for_ranks = ranks.wait_until_active(filesystem, mds_map, rank_count)

    restarts = gates.plan_restarts(
        cluster, daemons, lambda: _next_restart(cluster, daemons, waiting_for_ranks, answers)
    )
    if restarts.paused:
        return restarts

    to_one_rank = ranks.changes(cluster, filesystem, current, ONE_RANK)
    back_from_one_rank = ranks.changes(cluster, filesystem, ONE_RANK, wanted)
    if is_upgrading:
        before_restarts = to_one_rank
        after_restarts = back_from_one_rank
        if ranks.are_several_served(mds_map):
            # The reduction makes daemons respawn. They look down, yet must not come back new while old ranks remain.
            restarts = Plan(later=daemons.foreseen, waiting_for=waiting_for_ranks, warnings=restarts.warnings)
    else:
        before_restarts = []
        after_restarts = ranks.changes(cluster, filesystem, current, wanted)
        if is_upgrade_due:  # its turn has not come, but the plan shows the whole procedure
            restarts = replace(restarts, later=[*to_one_rank, *restarts.later, *back_from_one_rank])

    return in_turn(
        _keys_and_budget(cluster, filesystem, spec),
        before_restarts,
        restarts,
        after_restarts,
        Plan(waiting_for=waiting_for_ranks, watch=list(mds_objects.deployed(cluster, filesystem).values())),
        _surplus_deletions(cluster, filesystem, spec),
    )


def departed_standbys(cluster: Cluster) -> list[str]:
    """The standbys of ours in Ceph's map that have no Deployment. Ceph can list one long after its end."""
    departed = []
    for standby in (cluster.report or Report()).mds_map.get("standbys", ()):
        name = standby["name"]
        is_ours = cluster.get("Secret", keyrings.keyring_name("mds", name))
        if is_ours and name not in cluster.daemons("mds"):
            departed.append(name)
    return departed


def _sort_daemons(cluster: Cluster, filesystem: str, spec: MetadataServer) -> changes.DaemonChanges:
    """The file system's daemons, sorted by what each of them needs."""
    states = (cluster.report or Report()).mds_states
    daemon_ids = mds_objects.daemon_ids(filesystem, spec)
    wanted = {name: mds_objects.deployment(cluster, filesystem, spec, name) for name in daemon_ids}
    # Any state counts as in service. One that is replaying is not down, and must not be restarted as if it were.
    return changes.sort_changes(cluster, "mds", wanted, lambda name: name in states)


def _has_upgrade_to_do(cluster: Cluster, daemons: changes.DaemonChanges) -> bool:
    """Whether one of these daemons is to restart on another version, and no pause holds it back."""
    has_outdated = any(name in daemons.restarts for name in stages.outdated(cluster, "mds"))
    return has_outdated and pause.restarts_allowed(cluster, "mds") != 0


def _is_last_daemon_starting(daemons: changes.DaemonChanges, mds_map: Json) -> bool:
    """Whether the file system is still reduced to one rank, and a daemon has yet to come back."""
    is_reduced = "max_mds" in mds_map and RankSettings.in_map(mds_map) == ONE_RANK
    return is_reduced and bool(daemons.unsettled)


def _next_restart(
    cluster: Cluster, daemons: changes.DaemonChanges, waiting_for_ranks: str, answers: Mapping[str, Reply]
) -> gates.NextBatch:
    """The one daemon that may stop now, or else none and what to wait for."""
    if waiting_for_ranks:
        return gates.NextBatch([], waiting_for_ranks)
    name = next(iter(daemons.restarts))
    ok_to_stop = answers.get(f"stop {name}")
    if ok_to_stop and ok_to_stop.code and not gate_exceptions.spec_overrules_ok_to_stop(cluster):
        return gates.NextBatch([], f"mds.{name} to be safe to stop ({ok_to_stop.message})")
    return gates.NextBatch([name])


def _keys_and_budget(cluster: Cluster, filesystem: str, spec: MetadataServer) -> list[Action]:
    actions: list[Action] = []
    for name in mds_objects.daemon_ids(filesystem, spec):
        actions += keyrings.issue_key(cluster, keyrings.keyring_name("mds", name), f"mds.{name}", CAPS)
    actions += service_pods.budget(cluster, "mds", filesystem, {mds_objects.LABEL: filesystem}, spec.daemon_count)
    return actions


def _surplus_deletions(cluster: Cluster, filesystem: str, spec: MetadataServer) -> list[Action]:
    wanted = mds_objects.daemon_ids(filesystem, spec)
    deployed = mds_objects.deployed(cluster, filesystem)
    return [Delete.of(body, "no longer wanted") for name, body in deployed.items() if name not in wanted]
