"""Backup: the daemons, their entries in Ops Manager, and the stores."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from urllib.parse import quote

from .._core.objects import Json, Ref, annotation, dig
from .._core.resources import Resource
from .._engine.actions import Delete
from .._engine.context import Context
from .._engine.plan import Action, Plan, in_turn
from .._kube.live import Live
from . import appdb, application, moves, names, server_objects, status, store_sync, stores, workloads
from .calls import Call, open_api
from .rollouts import rollout
from .spec import ApplicationCluster, OpsManagerSpec
from .state import Site, State
from .step import OpsManagerStep, after
from .store_sync import BACKUP_API

_STOP_SECONDS = 30
_DUTIES = (
    *("configured", "assignmentEnabled", "backupJobsEnabled"),
    *("resourceUsageEnabled", "garbageCollectionEnabled", "restoreQueryableJobsEnabled"),
)


@dataclass(frozen=True, kw_only=True)
class BackupState(State):
    # Both are None while Ops Manager cannot be asked.
    daemons: Mapping[str, Json | None] | None = None
    stores: Mapping[str, Json] | None = None


def _daemons(state: State) -> Iterator[tuple[Site[ApplicationCluster], str, str]]:
    """Each with its pod's name, and the name by which Ops Manager knows it."""
    for site in state.daemon_sites:
        for ordinal in range(0 if site.cluster.unreachable else state.spec.daemons_in(site.entry)):
            pod = f"{site.stateful_set}-{ordinal}"
            yield site, pod, f"{pod}.{state.address(f'{site.stateful_set}-svc', site.entry.cluster_domain)}"


def _path(machine: str, with_head: bool) -> str:
    head = f"/{quote(names.HEAD_DIRECTORY, safe='')}" if with_head else ""
    return f"{BACKUP_API}/daemon/configs/{machine}{head}"


def _retirement(state: State, site: Site[ApplicationCluster]) -> Plan:
    """A daemon of the old release keeps those of the new one from starting, so all of them stop first."""

    def is_old(template: Json) -> bool:
        return annotation(template, names.VERSION_ANNOTATION) != state.spec.version

    reason = f"for Ops Manager {state.spec.version}"
    actions: list[Action] = (
        [Delete.of(site.live, reason)] if site.live and is_old(site.live["spec"]["template"]) else []
    )
    old = [pod for pod in site.pods if is_old(pod)]
    lingering = [pod for pod in old if dig(pod, "metadata", "deletionGracePeriodSeconds", default=4200) > _STOP_SECONDS]
    actions += [Delete("stop", str(Ref.of(pod)), reason, pod, _STOP_SECONDS) for pod in lingering]
    return Plan(
        actions=site.cluster.there(actions), waiting_for="the old daemons to stop" if old and not actions else ""
    )


def _without_retired(site: Site[ApplicationCluster]) -> Site[ApplicationCluster]:
    existing = {ref: body for ref, body in site.cluster.existing.items() if body is not site.live}
    return replace(site, cluster=replace(site.cluster, existing=existing))


def _configuration(state: BackupState) -> Plan:
    actions, starting = [], []
    for site, pod, machine in _daemons(state):
        labels = list(
            (site.entry.backup and site.entry.backup.assignment_labels) or state.spec.backup.assignment_labels
        )
        has_run = {"labels": labels} if site.cluster.claims_matching(f"head-{pod}") else None
        live = has_run if state.daemons is None else state.daemons[machine]
        target = f"the backup daemon {pod}"
        if live is None:
            body: Json = {"machine": {"machine": machine, "headRootDirectory": names.HEAD_DIRECTORY}, "labels": labels}
            body |= dict.fromkeys(_DUTIES, True)
            actions.append(Call("enable", target, "", state, "PUT", _path(machine, False), body, ({}, body)))
            if site.troubles or not workloads.runs(site.cluster.pods.get(pod), names.DAEMON):
                starting.append((pod, site.troubles))
        elif labels and live.get("labels") != labels:
            body = {name: value for name, value in live.items() if name != "links"} | {"labels": labels}
            sides = ({"labels": live.get("labels")}, {"labels": labels})
            actions.append(Call("update", target, "labels", state, "PUT", _path(machine, True), body, sides))
    if starting:
        return Plan(waiting_for=f"{starting[0][0]} to start", troubles=starting[0][1], later=actions)
    return Plan(actions=actions)


class BackupStep(OpsManagerStep[BackupState]):
    def observe(self, resource: Resource[OpsManagerSpec], live: Live, context: Context) -> BackupState:
        state = self.observe_state(resource, live, context)
        if not state.spec.backup.enabled or application.obstacle(state):
            return state.extended(BackupState)
        with open_api(state, context) as api:
            daemons = {machine: api.get(_path(machine, True)) for _site, _pod, machine in _daemons(state)}
            found = store_sync.observe(api)
        return state.extended(BackupState, daemons=daemons, stores=found)

    def plan(self, state: BackupState) -> Plan:
        shape = moves.final(state)
        sites = [site for site in state.daemon_sites if not site.cluster.unreachable]
        retirements = [_retirement(state, site) for site in sites]
        sites = [
            site if plan.is_done else _without_retired(site) for site, plan in zip(sites, retirements, strict=True)
        ]
        rollouts = [rollout(site, server_objects.daemons(state, site, shape), names.DAEMON) for site in sites]
        syncing = (
            store_sync.plan(state, stores.wanted(state, shape), state.stores) if state.spec.backup.enabled else Plan()
        )
        plan = in_turn(
            [action for each in retirements for action in each.actions],
            *(replace(each, actions=()) for each in retirements),
            [action for each in rollouts for action in each.actions],
            _configuration(state),
            syncing,
            *(replace(each, actions=()) for each in rollouts),
            appdb.closing(state),
            Plan(details={"backup": status.of_backup(state)}),
        )
        return replace(after(application.obstacle(state), plan), unverified=syncing.unverified)
