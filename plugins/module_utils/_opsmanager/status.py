"""The status of each part, in the terms of MongoDB's own resource."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._core.objects import Json, annotation, dig
from .._kube.workloads import is_rolled_out
from . import names, workloads
from .shape import Member, Shape
from .state import Site, State


def is_up(state: State, member: Member) -> bool:
    pod = state.pod_of(member) or {}
    agent_is_ready = workloads.container_state(pod, names.AGENT).get("ready")
    return bool(workloads.runs(pod, names.MONGOD) and agent_is_ready and not workloads.is_stranded(pod))


def goal_of(state: State, member: Member) -> str:
    """The number of the configuration that its agent has last carried out. Ready alone says less."""
    return annotation(state.pod_of(member), names.GOAL_ANNOTATION)


def highest_goal(state: State) -> int:
    pods = (pod for cluster in state.reachable for pod in cluster.database_pods.values())
    return max((int(goal) for pod in pods if (goal := annotation(pod, names.GOAL_ANNOTATION)).isdecimal()), default=0)


def behind(state: State, shape: Shape) -> list[Member]:
    """Among the members in clusters that answer."""
    near = [member for member in shape.members if member.cluster not in state.away]
    return [member for member in near if not is_up(state, member) or goal_of(state, member) != str(shape.number)]


def _summary(sites: Sequence[Site[Any]], wanted: Sequence[int], version: str, pending: str) -> Json:
    ready = [dig(site.live, "status", "availableReplicas", default=0) for site in sites]
    unready = [
        site.stateful_set
        for site, count, available in zip(sites, wanted, ready, strict=True)
        if count and not site.cluster.unreachable and not (is_rolled_out(site.live) and available == count)
    ]
    trouble = next((each for site in sites for each in site.troubles), None)
    message = (
        f"{trouble.subject} {trouble.text}" if trouble else pending or (f"{unready[0]} is not ready" if unready else "")
    )
    return {
        "phase": "Failed" if trouble else "Pending" if message else "Running",
        "version": version,
        "message": message,
        "resourcesNotReady": [{"kind": "StatefulSet", "name": name} for name in unready],
        "clusterStatusList": [
            {"clusterName": site.name, "members": available, "reachable": not site.cluster.unreachable}
            for site, available in zip(sites, ready, strict=True)
            if site.name
        ],
    }


def of_appdb(state: State) -> Json:
    shape, appdb, sites = state.shape, state.spec.application_database, state.appdb_sites
    if not shape:
        pending = "not deployed"
    elif not shape.survival.survives(*state.away):
        pending = "no majority in the clusters that answer"
    elif late := behind(state, shape):
        pending = f"{late[0].pod} has not reached its configuration"
    else:
        pending = "" if shape.reached == appdb.version else f"not on {appdb.version} yet"
    wanted = [site.entry.members if site.name not in state.record.get("lost", {}) else len(site.pods) for site in sites]
    return {
        **_summary(sites, wanted, shape.reached if shape else "", pending),
        "members": len(shape.members) if shape else 0,
        "featureCompatibilityVersion": shape.compatibility if shape else "",
    }


def _old_pods(state: State, sites: Sequence[Site[Any]]) -> str:
    versions = {annotation(pod, names.VERSION_ANNOTATION) for site in sites for pod in site.pods}
    return f"not on {state.spec.version} yet" if versions - {state.spec.version} else ""


def of_application(state: State) -> Json:
    sites = state.application_sites
    pending = _old_pods(state, sites) or ("" if state.names.api_key in state.keys else "no first user yet")
    summary = _summary(sites, [site.entry.members for site in sites], state.record.get("version", ""), pending)
    return {**summary, "replicas": sum(site.entry.members for site in sites), "url": state.url()}


def of_monitoring(state: State) -> Json:
    is_set_up = any(cluster.live("Secret", state.names.monitoring_config) for cluster in state.reachable)
    return {"phase": "Running" if is_set_up else "Pending", "message": "" if is_set_up else "no agent key yet"}


def of_backup(state: State) -> Json:
    sites, backup = state.daemon_sites, state.spec.backup
    if not backup.enabled:
        return {**_summary([], [], "", ""), "phase": "Disabled"}
    wanted = [state.spec.daemons_in(site.entry) for site in sites]
    summary = _summary(sites, wanted, state.record.get("version", ""), _old_pods(state, sites))
    return {**summary, "warnings": [f"there is no {name}" for name in backup.missing_stores]}
