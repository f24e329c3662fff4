"""Handing a replica set to the agents: the record first, then the Secret in each cluster."""

from __future__ import annotations

import contextlib
import json
from dataclasses import dataclass
from typing import Any

from ..._core.objects import Json, Ref, digest
from ..._engine.context import Context
from ..._engine.converge import applies
from ..._engine.plan import Action
from ..._kube.client import ApiError
from .. import names
from ..clusters.cluster import KubernetesCluster
from ..model.combined_action import CombinedAction
from ..model.state import OpsManagerState
from ..record.replica_set import ReplicaSet
from ..security import keys
from . import automation


@dataclass(frozen=True)
class RefreshMounts(Action):
    """Annotates a pod. A kubelet refreshes a mounted Secret once a minute, or at once when the pod changes."""

    pod: Json
    value: str

    def perform(self, context: Context) -> None:
        with contextlib.suppress(ApiError):  # it only saves time
            context.client.patch(self.pod, {"metadata": {"annotations": {"daytwo.io/configuration": self.value}}})


@dataclass(frozen=True)
class DoneByTheAgents(Action):
    """Tells the plan what the agents will do once they have the configuration."""

    def perform(self, context: Context) -> None:
        """Does nothing. The next change waits for the agents."""


def publish(
    state: OpsManagerState, replica_set: ReplicaSet, reason: str, before: ReplicaSet | None, **also_stored: Any
) -> list[Action]:
    """Returns the actions that store the replica set and hand it to the agents, or none if every cluster has it.

    `before` is what the agents have by then.
    """
    config = automation.configuration(state, replica_set)
    origin = state.record.origin or keys.fingerprint(state, "origin")
    what = f"that {reason or 'the replica set changed'}"
    storing = state.remember(what, appdb=replica_set, origin=origin, **also_stored)
    is_unchanged = before == replica_set
    if before and not is_unchanged and before.number == replica_set.number:
        # The change is one that the agents do not see.
        return storing

    secret = state.secret(state.names.config, names.APPDB, {names.CONFIG_FILE: json.dumps(config, sort_keys=True)})
    deliveries = deliver(state, replica_set, secret)
    if is_unchanged and not deliveries:
        return []

    old_config = _delivered_configuration(state)
    if before and not is_unchanged and before.number != old_config.get("version"):
        old_config = automation.configuration(state, before)
    verb = "update" if before else "create"
    sides = (for_diff(old_config), for_diff(config))
    return [
        CombinedAction(verb, "the automation configuration", reason, [*storing, *deliveries], sides),
        *_stops_and_restarts(state, old_config, config, reason),
    ]


def _delivered_configuration(state: OpsManagerState) -> Json:
    for cluster in state.reachable:
        if config := cluster.agent_configuration(state.names.config):
            return config
    return {}


def _stops_and_restarts(state: OpsManagerState, old_config: Json, config: Json, reason: str) -> list[Action]:
    """Returns what the agents will stop or restart for the new configuration."""
    if not state.appdb_pods:
        return []
    old_processes = {process["name"]: process for process in old_config.get("processes", ())}
    actions: list[Action] = []
    has_new_settings = False
    for process in config["processes"]:
        old = old_processes.get(process["name"])
        if old is None:
            continue
        if process.get("disabled") and not old.get("disabled"):
            actions.append(DoneByTheAgents("stop", f"the mongod of {process['name']}", "automationConfig disables it"))
        if old.get("args2_6") != process["args2_6"]:
            has_new_settings = True
    if has_new_settings:
        actions.append(DoneByTheAgents("restart", "each mongod", f"in turn; {reason or 'new settings or files'}"))
    return actions


def clusters_with_members(state: OpsManagerState, replica_set: ReplicaSet) -> list[KubernetesCluster]:
    """Returns the clusters that answer and have members, or will have."""
    clusters = set()
    for workload in state.appdb_workloads:
        if workload.entry.members or replica_set.members_in(workload.cluster_name):
            clusters.add(workload.cluster)
    return [cluster for cluster in state.reachable if cluster in clusters]


def deliver(state: OpsManagerState, replica_set: ReplicaSet, secret: Json) -> list[Action]:
    """Returns the writes that bring a Secret to the members' pods, in each cluster where it is out of date."""
    value = f"{Ref.of(secret).name} {replica_set.number}"
    actions = []
    for cluster in clusters_with_members(state, replica_set):
        writes = list(applies([secret], cluster.existing))
        if not writes:
            continue
        for workload in state.appdb_workloads:
            if workload.cluster is cluster:
                writes += [RefreshMounts("", "", "", pod, value) for pod in workload.pods]
        actions += cluster.route(writes)
    return actions


def for_diff(config: Json) -> Json:
    """Returns a configuration with a digest for its passwords, so that a diff hides them and still shows a change."""
    if not config:
        return {}
    return {**config, "auth": {"passwords": digest(config.get("auth"))}}
