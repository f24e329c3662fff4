"""What our own steps would say once the cluster is ours. They are asked beforehand, about a cluster that looks so."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ...._core.errors import NotNow, Refusal
from ...._core.kinds import Resource
from ...._core.objects import Json, Ref, labels_of
from ...._core.resources import as_stored
from ...._engine.context import Context
from ...._engine.memory import Memory
from ...._engine.step import Step
from ...._kube.api_types import ApiType
from ...._kube.live import Live
from ... import guards, kinds
from ...all_steps import STEPS
from ...model.observe import observe_cluster
from ...services.step import ServiceStep
from ...spec.cluster import CephClusterSpec
from .state import RooksCluster

# What every run does for itself, and says nothing about the cluster.
_BOOKKEEPING = ("store", "forget", "protect")


class LookAhead(Live):
    """A look at the cluster in which these objects are as given."""

    def __init__(self, live: Live, changed: Iterable[Json]) -> None:
        super().__init__(live.client, [])
        self._live = live
        self._changed = {Ref.of(body): body for body in changed}

    def items(self, api: ApiType, namespace: str = "", selector: str = "", metadata_only: bool = False) -> list[Json]:
        listed = self._live.items(api, namespace, selector, metadata_only)
        bodies = [body for body in listed if Ref.of(body) not in self._changed]
        for ref, body in self._changed.items():
            if ref.kind == api.kind and namespace in ("", ref.namespace) and _is_selected(body, selector):
                bodies.append(body)
        return bodies

    def get(self, api: ApiType, namespace: str, name: str) -> Json | None:
        return self._changed.get(Ref(api.kind, namespace, name)) or self._live.get(api, namespace, name)


def _is_selected(body: Json, selector: str) -> bool:
    labels = labels_of(body)
    terms = [term.partition("=") for term in selector.split(",") if term]
    return all(labels.get(key) == value if equals else key in labels for key, equals, value in terms)


@dataclass
class Preview:
    # What the first `apply` would do, apart from moving the daemons to our pods.
    changes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def refusal_of_every_run(cluster: RooksCluster, ahead: LookAhead, context: Context) -> str:
    """Why our guards would stop every run, so that nobody could even heal the cluster. Empty if they would not."""
    try:
        guards.refuse_unsafe(observe_cluster(_cluster(cluster), ahead, _for_looking(context), ask_ceph=False))
    except Refusal as refusal:
        return f"afterwards every run would be refused: {refusal}"
    return ""


def of_first_apply(cluster: RooksCluster, ahead: LookAhead, context: Context) -> Preview:
    preview = Preview()
    looking = _for_looking(context)
    for step, resource in _steps_and_resources(cluster):
        try:
            plan = step.decide(resource, step.observe(resource, ahead, looking))
            for action in plan.all_actions:
                action.vet(looking, ahead)
        except (Refusal, NotNow) as obstacle:
            preview.warnings.append(f"apply would stop at {resource.ref}: {obstacle}")
            continue
        restarts = {str(Ref.of(body)) for body in cluster.deployments}
        for action in plan.all_actions:
            is_told = action.verb in _BOOKKEEPING or (action.verb == "restart" and action.target in restarts)
            if not is_told and str(action) not in preview.changes:
                preview.changes.append(str(action))
    return preview


def _cluster(cluster: RooksCluster) -> Resource[CephClusterSpec]:
    return Resource(cluster.ref, cluster.spec, cluster.given_spec)


def _steps_and_resources(cluster: RooksCluster) -> Sequence[tuple[Step[Any, Any], Resource[Any]]]:
    pairs: list[tuple[Step[Any, Any], Resource[Any]]] = [(step, _cluster(cluster)) for step in STEPS]
    for row in kinds.SERVICES:
        step = ServiceStep(row.step())
        for ref, taken in cluster.services.taken.items():
            if ref.kind == row.name:
                pairs.append((step, as_stored(ref, taken.spec, row.declaration)))
    return pairs


def _for_looking(context: Context) -> Context:
    """The context of an `apply --check` with no further variables."""
    looking = replace(context, params={**context.params, "adopt": []}, check_mode=True, memory=Memory(), scratch={})
    looking.client = context.client
    looking.manifests = context.manifests
    return looking
