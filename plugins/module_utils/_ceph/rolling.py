"""Changing daemons' Deployments. Whatever restarts a running daemon passes the same gates."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from .._core.objects import Json, annotation, dig, labels_of
from .._engine.actions import Apply
from .._engine.converge import apply_if_needed
from .._engine.plan import Plan
from .._kube import disruption, drift
from .._kube.scheduling import HOSTNAME
from .._kube.workloads import is_rolled_out
from . import names
from .cluster import Cluster
from .guards import deployed_versions
from .pods import TEMPLATE_DIGEST
from .releases import Version
from .report import Check

STAGES = ("mon", "mgr", "osd", "mds", "rgw")
# Raised by newer monitors about older keys, and cleared only by finishing the upgrade.
EXPECTED_PREFIX = "AUTH_INSECURE_"
_OLD_VERSIONS = "DAEMON_OLD_VERSION"
# New disks clear these.
_LACK_OF_ROOM = {"OSD_FULL", "PG_RECOVERY_FULL"}
FOR_ITS_NEW_KEY = "for its new key"


@dataclass(frozen=True)
class Fleet:
    """The daemons of one type, sorted by what they need."""

    daemon_type: str
    # Safe at any time: these start a daemon, or change one that is not serving, or restart nothing.
    at_once: Sequence[Apply]
    restarts: Mapping[str, Apply]
    # Daemons that are not back in service, with their Deployments.
    unsettled: Mapping[str, Json]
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


def sort_fleet(
    cluster: Cluster,
    daemon_type: str,
    wanted: Mapping[str, Json],
    in_service: Callable[[str], bool],
    maybe_serving: Collection[str] = (),
) -> Fleet:
    at_once: list[Apply] = []
    unsettled: dict[str, Json] = {}
    restarts, exempt = {}, []
    order = cluster.report.in_restart_order(daemon_type, wanted) if cluster.report and daemon_type != "osd" else wanted
    only_if = _condition_of_restarts(cluster, daemon_type)
    for daemon_id in order:
        body = wanted[daemon_id]
        live = cluster.daemons(daemon_type).get(daemon_id)
        if live and names.DO_NOT_RECONCILE in labels_of(live):
            exempt.append(daemon_id)
            continue
        # Without a report, only Kubernetes can say that a daemon is down.
        is_serving = bool(live) and (
            in_service(daemon_id) if cluster.report else is_rolled_out(live) or daemon_id in maybe_serving
        )
        if not body["spec"]["replicas"]:  # resting: its maintenance began only when Ceph agreed
            at_once += [_resting(change) for change in [apply_if_needed(body, live)] if change]
            unsettled |= {daemon_id: live} if live and is_serving else {}
            continue
        if live and not (is_serving and is_rolled_out(live)) and not _is_written_off(cluster, daemon_type, daemon_id):
            unsettled[daemon_id] = live
        if not (change := apply_if_needed(body, live)):
            continue
        is_paced = live and _image(live) != _image(body) and _is_paced(cluster, daemon_type)
        is_gated = live and _is_upgrade(live, body) and not _may_upgrade(cluster)
        if live and (is_serving or is_paced or is_gated) and _restarts(live, body):
            restarts[daemon_id] = replace(change, verb="restart", reason=_cause(change, live), only_if=only_if)
        elif live and change.verb == "update" and not live["spec"]["replicas"]:
            at_once.append(replace(change, verb="start"))
        else:
            at_once.append(change)
    most_restarts = 0 if cluster.resting_host else allowance(cluster, daemon_type)
    return Fleet(daemon_type, at_once, restarts, unsettled, exempt, most_restarts)


def _image(deployment: Json) -> str:
    return str(deployment["spec"]["template"]["spec"]["containers"][0]["image"])


def _is_upgrade(live: Json, wanted: Json) -> bool:
    old, new = (Version.within(labels_of(body).get(names.VERSION_LABEL, "")) for body in (live, wanted))
    return bool(old and new and old < new)


def _may_upgrade(cluster: Cluster) -> bool:
    """There is no way back, so even a daemon that is down needs Ceph's word that it has no error."""
    if cluster.report:
        return not health_obstacle(cluster)
    return cluster.spec.skip_upgrade_checks or not cluster.record.get("has_had_quorum")


def _is_paced(cluster: Cluster, daemon_type: str) -> bool:
    """Then even a daemon that is down waits for its turn."""
    pause = cluster.record.get("pause")
    return bool(pause) and STAGES.index(daemon_type) >= STAGES.index(pause["after"]) + (not pause["osds"])


def _restarts(live: Json, wanted: Json) -> bool:
    drifted = any(path[:2] == ("spec", "template") or path == ("spec",) for path in drift.drifted_fields(live, wanted))
    return drifted or annotation(live, TEMPLATE_DIGEST) != annotation(wanted, TEMPLATE_DIGEST)


def _resting(change: Apply) -> Apply:
    is_running = change.live and change.live["spec"]["replicas"]
    return replace(change, verb="stop", reason="its node is in maintenance") if is_running else change


def _cause(change: Apply, live: Json) -> str:
    if change.verb == "repair":
        return change.reason.removesuffix(f"; {disruption.RESTART}")
    old, new = (labels_of(body).get(names.VERSION_LABEL, "").removesuffix("-0") for body in (live, change.wanted))
    if old != new:
        return f"Ceph {old} to {new}"
    old_keys, new_keys = (annotation(body["spec"]["template"], names.KEY_ROUND) for body in (live, change.wanted))
    return FOR_ITS_NEW_KEY if old_keys != new_keys else "its pod changes"


PAUSED = Plan(waiting_for="the paused upgrade to be resumed with ceph_upgrade", paused=True)


def outdated(cluster: Cluster, daemon_type: str) -> list[str]:
    """The daemons whose Deployments name another version than the spec's."""
    wanted = f"{cluster.release.version}-0" if cluster.release else ""
    return [
        name
        for name, body in cluster.daemons(daemon_type).items()
        if labels_of(body).get(names.VERSION_LABEL) != wanted
    ]


def allowance(cluster: Cluster, daemon_type: str) -> int | None:
    """How many more daemons the stored pause lets restart, if it sets a limit."""
    if not _is_paced(cluster, daemon_type):
        return None
    canaries = cluster.record.get("pause")["osds"] if daemon_type == "osd" else 0
    return int(max(canaries - sum(_image(body) == cluster.image for body in cluster.daemons("osd").values()), 0))


def is_beyond_the_pause(cluster: Cluster, daemon_type: str) -> bool:
    """Whether the upgrade pauses before this stage, or with no type before its end."""
    for earlier in STAGES[: STAGES.index(daemon_type) if daemon_type else None]:
        allowed = allowance(cluster, earlier)
        if allowed is not None and len(outdated(cluster, earlier)) > allowed:
            return True
    return False


def behind(cluster: Cluster, daemon_type: str) -> Plan | None:
    """What the earlier stages, or with no type all of them, must do to reach the spec's version."""
    report, release = cluster.report, cluster.release
    if not (report and release):
        return None
    if is_beyond_the_pause(cluster, daemon_type):
        return PAUSED
    for earlier in STAGES[: STAGES.index(daemon_type) if daemon_type else None]:
        if outdated(cluster, earlier):
            return Plan(
                waiting_for=f"every {earlier} to run Ceph {release.version} first (ceph_{earlier})", blocked=True
            )
        if lagging := unreported(cluster, earlier):
            return lagging
    return None


def unreported(cluster: Cluster, daemon_type: str) -> Plan | None:
    """A pod is ready before Ceph knows its daemon's version."""
    report, release = cluster.report, cluster.release
    if not (report and release) or report.runs_only(daemon_type, release.version):
        return None
    watch = list(cluster.daemons(daemon_type).values())
    return Plan(waiting_for=f"every {daemon_type} to report Ceph {release.version}", watch=watch)


def roll(cluster: Cluster, fleet: Fleet, next_batch: Callable[[], tuple[Sequence[str], str]]) -> Plan:
    """`next_batch` gives the daemons that may stop now, or none and what to wait for."""
    restarts = fleet.foreseen_restarts
    warnings = [
        f"{fleet.daemon_type}.{each} is left alone: it has the label {names.DO_NOT_RECONCILE}" for each in fleet.exempt
    ]
    plan = Plan(later=restarts, watch=list(fleet.unsettled.values()), warnings=warnings)
    if fleet.has_changes and (waiting := behind(cluster, fleet.daemon_type)):
        return replace(waiting, later=fleet.foreseen, warnings=warnings)
    if fleet.has_changes and _begins_upgrade(cluster) and (obstacle := health_obstacle(cluster)):
        return replace(plan, later=fleet.foreseen, waiting_for=obstacle)  # even a new daemon would commit us
    if fleet.at_once:
        return replace(plan, actions=fleet.at_once)
    has_held_upgrades = any(
        _is_upgrade(live, fleet.restarts[name].wanted)
        for name, live in fleet.unsettled.items()
        if name in fleet.restarts
    )
    if not cluster.report:
        way_on = "; until then only skipUpgradeChecks upgrades a daemon" if has_held_upgrades else ""
        return replace(plan, waiting_for=cluster.silence + way_on)
    if has_held_upgrades and restarts and (obstacle := health_obstacle(cluster)):
        return replace(plan, waiting_for=obstacle)
    if fleet.unsettled:
        is_stopping = not any(body["spec"]["replicas"] for body in fleet.unsettled.values())
        what = f"{listed(fleet.daemon_type, sorted(fleet.unsettled))} to {'stop' if is_stopping else 'be in service'}"
        return replace(
            plan,
            waiting_for=what,
            paused=cluster.healing and all(_has_no_node(cluster, body) for body in fleet.unsettled.values()),
        )
    if not fleet.restarts:
        return plan
    if cluster.resting_host:
        return replace(plan, waiting_for=f"the maintenance of {cluster.resting_host} to end", paused=True)
    if fleet.most_restarts == 0:
        return replace(PAUSED, warnings=warnings)
    if obstacle := health_obstacle(cluster):
        return replace(plan, waiting_for=obstacle, paused=_leaves_restarts_for_later(cluster, fleet.daemon_type))
    if obstacle := _earlier_stage_in_motion(cluster, fleet.daemon_type):
        return replace(plan, waiting_for=obstacle)
    batch, obstacle = next_batch()
    batch = batch[: fleet.most_restarts]
    others = [change for daemon_id, change in fleet.restarts.items() if daemon_id not in batch]
    later = others[: len(restarts) - len(batch)]
    return replace(plan, actions=[fleet.restarts[each] for each in batch], later=later, waiting_for=obstacle)


def _begins_upgrade(cluster: Cluster) -> bool:
    deployed = deployed_versions(cluster)
    return bool(cluster.release and deployed and cluster.release.version not in deployed)


def _leaves_restarts_for_later(cluster: Cluster, daemon_type: str) -> bool:
    """The run goes on to the steps that can mend the error. Only an upgrade's stages depend on each other."""
    if outdated(cluster, daemon_type):
        return False
    is_before_the_disks = STAGES.index(daemon_type) < STAGES.index("osd")
    lacks_room = any(check.code in _LACK_OF_ROOM for check in _blocking_errors(cluster))
    return cluster.healing or (is_before_the_disks and lacks_room)


def _condition_of_restarts(cluster: Cluster, daemon_type: str) -> str:
    """Empty if the run waits for them. An earlier step, such as a higher ratio, may yet clear the error."""
    if not (errors := _blocking_errors(cluster)) or not _leaves_restarts_for_later(cluster, daemon_type):
        return ""
    return f"Ceph no longer reports {', '.join(check.code for check in errors)} by then"


def listed(daemon_type: str, ids: Sequence[str | int], most: int = 6) -> str:
    more = f" and {len(ids) - most} more" if len(ids) > most else ""
    return ", ".join(f"{daemon_type}.{each}" for each in ids[:most]) + more


def _has_no_node(cluster: Cluster, deployment: Json) -> bool:
    hostname = dig(deployment, "spec", "template", "spec", "nodeSelector", HOSTNAME)
    node = cluster.node(hostname) if hostname else None
    return bool(hostname and (not node or node.unavailable))


def _is_written_off(cluster: Cluster, daemon_type: str, daemon_id: str) -> bool:
    """An OSD that is down and out: its data is elsewhere by now, so nothing waits for it."""
    osd = cluster.report.osds.get(int(daemon_id)) if cluster.report and daemon_type == "osd" else None
    return bool(osd and osd.is_written_off)


def _earlier_stage_in_motion(cluster: Cluster, daemon_type: str) -> str:
    for earlier in STAGES[: STAGES.index(daemon_type)]:
        daemons = cluster.daemons(earlier).items()
        if moving := [
            name for name, body in daemons if not (is_rolled_out(body) or _is_written_off(cluster, earlier, name))
        ]:
            return f"{listed(earlier, moving)} to be in service"
    return ""


def _blocking_errors(cluster: Cluster) -> list[Check]:
    if cluster.spec.skip_upgrade_checks or not cluster.report:
        return []
    errors = [check for check in cluster.report.checks if check.is_error and not _is_from_mixed_versions(check)]
    return [check for check in errors if check.code not in cluster.ignored_health_codes]


def _is_from_mixed_versions(check: Check) -> bool:
    return check.code.startswith(EXPECTED_PREFIX) or check.code == _OLD_VERSIONS


def health_obstacle(cluster: Cluster) -> str:
    if not (errors := _blocking_errors(cluster)):
        return ""
    codes = ",".join(check.code for check in errors)
    return f"{', '.join(map(str, errors))} to clear before a restart, or for -e ignore_health_codes={codes}"


def heeds_ok_to_stop(cluster: Cluster) -> bool:
    return not (cluster.spec.skip_upgrade_checks or cluster.spec.continue_upgrade_after_checks_even_if_not_healthy)
