"""The monitors' quorum and clocks."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.objects import dig
from ..._engine.doctor.findings import Depth, Finding, Remedy, Severity
from ..._engine.doctor.parts import unready_among
from .state import CLOCKS, CephState


def has_lost_its_quorum(state: CephState) -> bool:
    """Silence alone does not show it, since the monitors may only be slow."""
    if state.report or state.other_owner or not state.record.has_had_quorum or not state.monitors:
        return False
    return not state.is_a_majority(len(state.running_monitors.keys() - state.out_of_quorum))


def lost_quorum(state: CephState) -> Iterator[Finding]:
    if not has_lost_its_quorum(state):
        return
    running = sorted(state.running_monitors)
    missing = [monitor.name for monitor in state.monitors if monitor.name not in running]
    count = f"{len(running)} of {len(state.monitors)}"
    if state.is_a_majority(len(running)):
        why = f"{count} run, and they do not reach each other"
    else:
        why = f"only {count} can run"
    may_still_run = [name for name in missing if _dead_node_of(state, name)]
    if state.is_a_majority(len(may_still_run)):  # no monitor that could tell is left to ask
        cause = f"the monitors have lost their quorum, unless they still run where Kubernetes cannot see them: {why}"
    else:
        cause = f"the monitors have lost their quorum, so Ceph serves nobody: {why}"
    yield Finding(
        code="lost-quorum",
        severity=Severity.ERROR,
        depth=Depth.KIND,
        resources=[state.ref],
        cause=cause,
        evidence=[
            *(f"Monitor {name} {_why_it_is_missing(state, name)}." for name in missing),
            "Without a quorum, Ceph's health, OSDs and flags could not be examined.",
        ],
        remedies=_ways_back_to_a_quorum(state, running),
        explains=frozenset([state.ref, *(state.deployment_ref("mon", name) for name in missing)])
        | unready_among(state.running_monitors.values()),
    )


def _why_it_is_missing(state: CephState, name: str) -> str:
    deployment = state.daemons("mon").get(name)
    if not deployment:
        return "has no Deployment"
    if not deployment["spec"].get("replicas", 1):
        return "is scaled to 0"
    if node := _dead_node_of(state, name):
        return f"is on {node}, which is down"
    return "has no pod that runs"


def _dead_node_of(state: CephState, name: str) -> str:
    pods = state.pods_of_daemon("mon", name)
    return next((pod["spec"]["nodeName"] for pod in pods if state.parts.is_on_a_dead_node(pod)), "")


def _ways_back_to_a_quorum(state: CephState, running: list[str]) -> list[Remedy]:
    """The commands that lose data lack their confirmation, so that each first says what it would do."""
    if state.is_a_majority(len(running)):
        advice = "Check the network between their nodes, and the nodes' clocks. A monitor's log says more:"
        return [Remedy(advice, state.logs("mon", running[0]))]
    bring_back = Remedy(
        "Bring the other monitors back, which loses nothing. Once their nodes are up, this restores their Deployments:",
        state.playbook("ceph_heal"),
    )
    if not running:
        if any(_dead_node_of(state, monitor.name) for monitor in state.monitors):  # its store may be whole
            return [bring_back]
        advice = "If every monitor's store is lost, rebuild it from the OSDs. The run asks for a confirmation first:"
        return [bring_back, Remedy(advice, state.commands.with_manifests("ceph_recover"))]
    return [bring_back, *(_going_on_alone(state, name, has_a_rival=len(running) > 1) for name in running)]


def _going_on_alone(state: CephState, name: str, has_a_rival: bool) -> Remedy:
    condition = "If they are lost for good"
    if has_a_rival:  # one that fell out earlier has an older store
        condition += f", and monitor {name} was in the last quorum"
    advice = f"{condition}, go on with monitor {name} alone. The run asks for a confirmation first:"
    return Remedy(advice, state.playbook("ceph_restore_quorum", surviving_monitor=name))


def clock_skew(state: CephState) -> Iterator[Finding]:
    if not state.is_raised("MON_CLOCK_SKEW"):
        return
    for name, skew in _clocks_that_are_off(state).items():
        nodes = [pod["spec"].get("nodeName") for pod in state.pods_of_daemon("mon", name)]
        node = next(filter(None, nodes), f"the node of monitor {name}")
        direction = "ahead of" if skew > 0 else "behind"
        yield Finding(
            code="clock-skew",
            severity=Severity.WARNING,
            depth=Depth.KIND,
            resources=[state.ref],
            cause=f"the clock of {node} is {abs(skew):.2f} s {direction} the others'; monitor {name} is on it",
            remedies=[
                Remedy(f"Mend the time service of {node}. With chrony, run this there:", "sudo chronyc makestep"),
                Remedy("Ceph measures again within minutes. See its figures:", state.ceph("time-sync-status")),
            ],
            explains=state.checks("MON_CLOCK_SKEW"),
        )


def _clocks_that_are_off(state: CephState) -> dict[str, float]:
    """Ceph measures against its leader. So if all the others are off in one direction, it is the leader's clock."""
    measured = dig(state.answers, CLOCKS, "time_skew_status", default={})
    skews = {name: float(clock["skew"]) for name, clock in measured.items() if clock["health"] != "HEALTH_OK"}
    in_step = [name for name in measured if name not in skews]
    are_off_alike = len({skew > 0 for skew in skews.values()}) == 1
    if len(in_step) == 1 and len(skews) > 1 and are_off_alike:
        return {in_step[0]: -min(skews.values(), key=abs)}
    return skews
