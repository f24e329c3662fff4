"""The backup daemons: stopping those of an old release, and their entries in Ops Manager."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import quote

from ..._core.objects import Json, Ref, annotation, dig
from ..._engine.actions import Delete
from ..._engine.plan import Action, Plan
from .. import names
from ..application.api import Api
from ..application.calls import ApiCall
from ..application.objects import DAEMON_GRACE_SECONDS
from ..model.state import OpsManagerState
from ..model.workload import ServerWorkload
from ..workloads import pods
from .stores import BACKUP_API

_STOP_SECONDS = 30
# A new daemon is enabled for every kind of job.
_ENABLED = {
    "configured": True,
    "assignmentEnabled": True,
    "backupJobsEnabled": True,
    "resourceUsageEnabled": True,
    "garbageCollectionEnabled": True,
    "restoreQueryableJobsEnabled": True,
}


class _Daemon(NamedTuple):
    workload: ServerWorkload
    pod: str
    # The name by which Ops Manager knows it.
    machine: str

    @property
    def title(self) -> str:
        return f"the backup daemon {self.pod}"

    @property
    def path(self) -> str:
        return f"{BACKUP_API}/daemon/configs/{self.machine}"

    @property
    def path_with_head(self) -> str:
        return f"{self.path}/{quote(names.HEAD_DIRECTORY, safe='')}"

    @property
    def has_started(self) -> bool:
        return not self.workload.troubles and pods.runs(self.workload.cluster.pods.get(self.pod), names.DAEMON)


def _wanted_daemons(state: OpsManagerState) -> Iterator[_Daemon]:
    for workload in state.daemon_workloads:
        if workload.cluster.unreachable:
            continue
        service = state.address(workload.own_service, workload.entry.cluster_domain)
        for ordinal in range(state.spec.daemons_in(workload.entry)):
            pod = workload.pod_name(ordinal)
            yield _Daemon(workload, pod, machine=f"{pod}.{service}")


# Their entries in Ops Manager


def observe(state: OpsManagerState, api: Api) -> dict[str, Json | None]:
    """Returns each daemon's entry by the name of its machine, or None for a daemon that has none."""
    return {daemon.machine: api.get(daemon.path_with_head) for daemon in _wanted_daemons(state)}


def configure(state: OpsManagerState, entries: Mapping[str, Json | None] | None) -> Plan:
    """Enables new daemons once all of them have started, and sets their labels.

    `entries` is None while Ops Manager cannot be asked.
    """
    actions = []
    starting = []
    for daemon in _wanted_daemons(state):
        labels = _assignment_labels(state, daemon)
        entry = _assumed_entry(daemon, labels) if entries is None else entries[daemon.machine]
        if entry is None:
            actions.append(_enable(state, daemon, labels))
            if not daemon.has_started:
                starting.append(daemon)
        elif labels and entry.get("labels") != labels:
            actions.append(_set_labels(state, daemon, entry, labels))
    if starting:
        first = starting[0]
        return Plan(waiting_for=f"{first.pod} to start", troubles=first.workload.troubles, later=actions)
    return Plan(actions=actions)


def _assignment_labels(state: OpsManagerState, daemon: _Daemon) -> list[str]:
    in_its_cluster = daemon.workload.entry.backup
    if in_its_cluster and in_its_cluster.assignment_labels:
        return list(in_its_cluster.assignment_labels)
    return list(state.spec.backup.assignment_labels)


def _assumed_entry(daemon: _Daemon, labels: list[str]) -> Json | None:
    """Takes a daemon that has a head database to be configured already."""
    if daemon.workload.cluster.claims_matching(f"head-{daemon.pod}"):
        return {"labels": labels}
    return None


def _enable(state: OpsManagerState, daemon: _Daemon, labels: list[str]) -> Action:
    machine = {"machine": daemon.machine, "headRootDirectory": names.HEAD_DIRECTORY}
    body = {"machine": machine, "labels": labels, **_ENABLED}
    return ApiCall("enable", daemon.title, "", state, "PUT", daemon.path, body, ({}, body))


def _set_labels(state: OpsManagerState, daemon: _Daemon, entry: Json, labels: list[str]) -> Action:
    body = {name: value for name, value in entry.items() if name != "links"}
    body["labels"] = labels
    sides = ({"labels": entry.get("labels")}, {"labels": labels})
    return ApiCall("update", daemon.title, "labels", state, "PUT", daemon.path_with_head, body, sides)


# Upgrades


def stop_old_release(state: OpsManagerState, workload: ServerWorkload) -> Plan:
    """Stops all daemons of another release. A single one would keep those of the new release from starting."""

    def is_old(pod_or_template: Json) -> bool:
        return annotation(pod_or_template, names.VERSION_ANNOTATION) != state.spec.version

    reason = f"for Ops Manager {state.spec.version}"
    actions: list[Action] = []
    if workload.live and is_old(workload.live["spec"]["template"]):
        actions.append(Delete.of(workload.live, reason))
    old_pods = [pod for pod in workload.pods if is_old(pod)]
    for pod in old_pods:
        grace_seconds = dig(pod, "metadata", "deletionGracePeriodSeconds", default=DAEMON_GRACE_SECONDS)
        if grace_seconds > _STOP_SECONDS:
            actions.append(Delete("stop", str(Ref.of(pod)), reason, pod, _STOP_SECONDS))
    if old_pods and not actions:
        return Plan(waiting_for="the old daemons to stop")
    return Plan(actions=workload.cluster.route(actions))


def without_stateful_set(workload: ServerWorkload) -> ServerWorkload:
    """Returns the workload as it will be once its StatefulSet has been deleted."""
    existing = {ref: body for ref, body in workload.cluster.existing.items() if body is not workload.live}
    return replace(workload, cluster=replace(workload.cluster, existing=existing))
