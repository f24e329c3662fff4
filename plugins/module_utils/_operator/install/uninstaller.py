"""Removing the operator without touching what it runs."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..._core.kinds import Resource
from ..._core.objects import Json, Ref, dig
from ..._core.spec import Section
from ..._engine.actions import Delete
from ..._engine.context import Context
from ..._engine.plan import Action, Plan, in_turn
from ..._kube.api_types import POD
from ..._kube.live import Live, unless_forbidden
from ..._kube.ownership import part_of
from ..._kube.workloads import is_terminating
from ..catalog import FINALIZER, SERVED, SWEEP, Served
from .scope import Scope, scope_of
from .step import WEBHOOK_APIS, InstallationStep, Installed

_NO_SCOPE = Scope(kinds=frozenset(), namespaces=frozenset())


@dataclass(frozen=True)
class _Patch(Action):
    live: Json
    changes: Json

    def perform(self, context: Context) -> None:
        context.client.patch(self.live, self.changes)


class Uninstall(InstallationStep):
    def observe(self, resource: Resource[Section], live: Live, context: Context) -> Installed:
        installed = super().observe(resource, live, context)
        if not _own_objects(resource, installed):
            return installed
        scope = scope_of(installed.deployment, live) if installed.deployment else _NO_SCOPE
        to_let_go = [
            body for body in _custom_resources(scope, live, context) if not _is_served_by_another(body, installed)
        ]
        return replace(installed, pod_count=len(live.owned(resource.ref, POD)), custom_resources=tuple(to_let_go))

    def decide(self, resource: Resource[Section], installed: Installed) -> Plan:
        """The Deployment and its settings are deleted last: they say which resources hold its finalizer."""
        remaining = [body for body in _own_objects(resource, installed) if not is_terminating(body)]
        return in_turn(
            # First, or every write to a resource would wait for a pod that is gone.
            [Delete.of(body) for body in remaining if _is_webhook(body)],
            _stop(installed.deployment),
            Plan(waiting_for="its pod to stop" if installed.pod_count else ""),
            [action for body in installed.custom_resources for action in _let_go(body)],
            [Delete.of(body) for body in remaining if not _is_webhook(body)],
        )


def _is_webhook(body: Json) -> bool:
    return any(body["kind"] == api.kind for api in WEBHOOK_APIS)


def _own_objects(resource: Resource[Section], installed: Installed) -> list[Json]:
    return [body for body in installed.existing.values() if part_of(body) == resource.namespace]


def _is_served_by_another(body: Json, installed: Installed) -> bool:
    return any(scope.covers(Ref.of(body)) for scope in installed.others.values())


def _custom_resources(scope: Scope, live: Live, context: Context) -> list[Json]:
    """Lists the resources of all kinds. It also looks beyond the scope, which may once have been wider."""
    resources = []
    forbidden_kinds = []
    for served in SERVED.values():
        if not live.serves(served.api):
            continue
        if served is SWEEP:  # a sweep is deleted, not let go of, so only the installation's own count
            resources += _within(scope, served, live)
            continue
        everywhere = _in_all_namespaces(served, live)
        if everywhere is None:
            forbidden_kinds.append(served.name)
            resources += _within(scope, served, live)
        else:
            resources += everywhere
    if forbidden_kinds:
        _warn_of_unlisted(forbidden_kinds, context)
    return resources


def _in_all_namespaces(served: Served, live: Live) -> list[Json] | None:
    """Lists a kind in the whole cluster. None if that is forbidden."""
    return unless_forbidden(lambda: live.items(served.api, "", metadata_only=True))


def _within(scope: Scope, served: Served, live: Live) -> list[Json]:
    if served.name not in scope.kinds:
        return []
    resources = []
    for namespace in sorted(scope.namespaces) or [""]:
        resources += live.items(served.api, namespace, metadata_only=True)
    return resources


def _warn_of_unlisted(kinds: list[str], context: Context) -> None:
    # Not through the plan: the last one is made when the installation is gone.
    warning = f"{', '.join(kinds)} may not be listed everywhere, so some may keep the finalizer {FINALIZER}"
    if warning not in context.warnings:
        context.warnings.append(warning)


def _stop(deployment: Json | None) -> list[Action]:
    if not deployment or not deployment["spec"]["replicas"]:
        return []
    return [_Patch("stop", str(Ref.of(deployment)), "", deployment, {"spec": {"replicas": 0}})]


def _let_go(body: Json) -> list[Action]:
    """Returns the action that takes the operator's finalizer off a resource, or that deletes a sweep."""
    if body["kind"] == SWEEP.name:
        return [Delete.of(body)]
    finalizers = dig(body, "metadata", "finalizers", default=())
    if FINALIZER not in finalizers:
        return []
    metadata = {
        "finalizers": [finalizer for finalizer in finalizers if finalizer != FINALIZER],
        "resourceVersion": body["metadata"]["resourceVersion"],
    }
    reason = "it is being deleted, so it goes, and what it runs stays" if is_terminating(body) else ""
    return [_Patch("remove", f"the finalizer of {Ref.of(body)}", reason, body, {"metadata": metadata})]
