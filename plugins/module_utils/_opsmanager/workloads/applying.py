"""Writing a workload's objects to its cluster."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ..._core.objects import Json, digest, merged
from ..._engine.converge import applies, prunes
from ..._engine.plan import Action
from ..._kube.workloads import is_terminating
from ..model.workload import Workload
from . import claims
from .pods import TEMPLATE_ANNOTATION


def as_applied(objects: Iterable[Json], workload: Workload[Any]) -> list[Json]:
    """Returns the objects as they are sent to the API server.

    A StatefulSet keeps the claim templates that it has, and marks its pods with a digest of their template.
    """

    def finished(body: Json) -> Json:
        if body["kind"] != "StatefulSet":
            return body
        mark = {"metadata": {"annotations": {TEMPLATE_ANNOTATION: digest(body["spec"]["template"])}}}
        return merged(claims.with_existing_templates(body, workload.live), {"spec": {"template": mark}})

    return [finished(body) for body in objects]


def wanted_stateful_set(objects: Iterable[Json], workload: Workload[Any]) -> Json | None:
    """Returns the StatefulSet among the objects, as it is applied."""
    for body in as_applied(objects, workload):
        if body["kind"] == "StatefulSet":
            return body
    return None


def writes(objects: list[Json], workload: Workload[Any]) -> list[Action]:
    """Returns the actions that apply these objects, prune the workload's others, and grow its claims."""
    cluster = workload.cluster
    existing = {ref: body for ref, body in cluster.existing.items() if not is_terminating(body)}
    wanted = as_applied(objects, workload)
    actions = [*applies(wanted, existing), *prunes(wanted, existing, workload.part_label)]
    for body in objects:
        if body["kind"] == "StatefulSet":
            actions += claims.growth(body, cluster)
    return cluster.route(actions)
