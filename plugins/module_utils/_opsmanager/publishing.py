"""Handing a shape to the agents: the record first, then the Secret in each cluster."""

from __future__ import annotations

import contextlib
import json
from dataclasses import dataclass
from typing import Any

from .._core.objects import Json, Ref, digest
from .._engine.context import Context
from .._engine.converge import applies
from .._engine.plan import Action
from .._kube.client import ApiError
from . import automation, keys, names
from .clusters import Cluster
from .shape import Shape
from .state import State, Together


@dataclass(frozen=True)
class Nudge(Action):
    """A kubelet refreshes a mounted Secret once a minute, or at once when the pod changes."""

    pod: Json
    mark: str

    def perform(self, context: Context) -> None:
        with contextlib.suppress(ApiError):  # it only saves time
            context.client.patch(self.pod, {"metadata": {"annotations": {"daytwo.io/configuration": self.mark}}})


@dataclass(frozen=True)
class ByTheAgents(Action):
    """For the plan: what the agents do once they have the configuration."""

    def perform(self, context: Context) -> None:
        """The next move waits for it."""


def _disruptions(state: State, old: Json, new: Json, reason: str) -> list[Action]:
    if not any(site.pods for site in state.appdb_sites):
        return []
    before = {each["name"]: each for each in old.get("processes", ())}
    pairs = [(before[each["name"]], each) for each in new["processes"] if each["name"] in before]
    actions: list[Action] = [
        ByTheAgents("stop", f"the mongod of {now['name']}", "automationConfig disables it")
        for was, now in pairs
        if now.get("disabled") and not was.get("disabled")
    ]
    if any(was.get("args2_6") != now["args2_6"] for was, now in pairs):
        actions.append(ByTheAgents("restart", "each mongod", f"in turn; {reason or 'new settings or files'}"))
    return actions


def homes(state: State, shape: Shape) -> list[Cluster]:
    """The clusters that answer and have members, or will."""
    sites = [site for site in state.appdb_sites if site.entry.members or shape.members_in(site.name)]
    return [cluster for cluster in state.reachable if any(site.cluster is cluster for site in sites)]


def deliveries(state: State, shape: Shape, secret: Json) -> list[Action]:
    actions = []
    for cluster in homes(state, shape):
        if writes := applies([secret], cluster.existing):
            pods = [pod for site in state.appdb_sites if site.cluster is cluster for pod in site.pods]
            actions += cluster.there(
                [*writes, *(Nudge("", "", "", pod, f"{Ref.of(secret).name} {shape.number}") for pod in pods)]
            )
    return actions


def shown(config: Json) -> Json:
    """The diff hides a password, and still says that it changed."""
    return {**config, "auth": {"passwords": digest(config.get("auth"))}} if config else {}


def publication(state: State, shape: Shape, reason: str, before: Shape | None, **recorded: Any) -> list[Action]:
    """Nothing, if every cluster has it. `before` is what the agents have by then."""
    config = automation.configuration(state, shape)
    recorded["origin"] = state.record.get("origin") or keys.fingerprint(state, "origin")
    storing = state.remember(f"that {reason or 'the replica set changed'}", appdb=shape.as_json(), **recorded)
    if before and before != shape and before.number == shape.number:
        return storing
    secret = state.secret(state.names.config, names.APPDB, {names.CONFIG_FILE: json.dumps(config, sort_keys=True)})
    if not (writes := deliveries(state, shape, secret)) and before == shape:
        return []
    old = next(filter(None, (cluster.configuration(state.names.config) for cluster in state.reachable)), {})
    if before and before != shape and before.number != old.get("version"):
        old = automation.configuration(state, before)
    verb, sides = "update" if before else "create", (shown(old), shown(config))
    return [
        Together(verb, "the automation configuration", reason, [*storing, *writes], sides),
        *_disruptions(state, old, config, reason),
    ]
