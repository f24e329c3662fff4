"""Reading a saved plan, and refusing it before the first write unless it still covers the run."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..._core.errors import InvalidInput, Refusal
from ..._core.objects import Json
from ..._core.sources import read_bytes
from ..._engine.context import Context
from ..._engine.review.binding import HOW_TO_GO_ON, Binding
from ..._engine.review.cluster_identity import ClusterIdentity
from .document import FORMAT, InputDigest, PlanDocument
from .forecast import Forecast

_MOST_LINES = 20
_NO_PLAN = "plan_file: this is no plan. Give the JSON file that the playbook plan has written with -e dest=plan.json"


def read_saved_plan(given: Any, context: Context) -> PlanDocument:
    """`given` is the name of the file, or its content."""
    stored = given if isinstance(given, Mapping) else _parsed(given, context)
    if not isinstance(stored, Mapping) or not isinstance(stored.get("format"), int):
        raise InvalidInput(_NO_PLAN)
    if stored["format"] != FORMAT:
        raise InvalidInput(f"plan_file: it has format {stored['format']}, from another release. {HOW_TO_GO_ON}")
    try:
        plan = PlanDocument.read(dict(stored))
    except (KeyError, TypeError, AttributeError):
        raise InvalidInput(f"plan_file: the plan is damaged. {HOW_TO_GO_ON}") from None
    if plan.errors:
        raise Refusal(f"plan_file: that plan had errors, so it is incomplete. {HOW_TO_GO_ON}")
    return plan


def _parsed(given: Any, context: Context) -> Any:
    if not isinstance(given, str) or not given.strip():
        raise InvalidInput("plan_file: it is empty. Name the plan, or leave the variable out to apply without one")
    is_content = given.lstrip().startswith("{")
    content = given if is_content else read_bytes(Path(given).expanduser(), context.read_file, "plan_file")
    try:
        return json.loads(content)
    except ValueError as error:
        raise InvalidInput(f"{_NO_PLAN}. It is not valid JSON: {error}") from None


def require_same_cluster_and_input(plan: PlanDocument, given: Json, context: Context) -> None:
    cluster = ClusterIdentity.of(context)
    plan.cluster.require_to_be(cluster)
    key = cluster.uid if plan.cluster.id else ""
    if InputDigest.of(given, key, plan.input.salt) != plan.input:
        raise Refusal(
            "the plan was made from other manifests or variables than this run has, so nothing was changed. "
            f"Give the same ones as to the playbook plan. Or else: {HOW_TO_GO_ON.lower()}"
        )


def require_no_drift(plan: PlanDocument, forecast: Forecast) -> None:
    """Compares the plan with a new one. That may have less to do, as after a run that was killed, but nothing else."""
    if forecast.errors:
        raise Refusal("\n".join(forecast.errors))
    binding = Binding(plan.resources, plan.made_at)
    planned = {resource.ref: resource for resource in plan.resources}
    has_begun = _has_begun(plan, forecast)
    excess = []
    for ref, resource in forecast.resources.items():
        for entry in resource.entries:
            if why := binding.why_not_shown(ref, entry, has_begun):
                excess.append(f"{ref}: {why}")
        was_exact = ref not in planned or not planned[ref].unverified
        if was_exact and not has_begun:
            excess += [f"{ref}: do what depends on {unknown}" for unknown in resource.unverified]
    if not excess:
        return
    lines = excess[:_MOST_LINES]
    if len(excess) > _MOST_LINES:
        lines.append(f"and {len(excess) - _MOST_LINES} more")
    heading = f"the cluster has changed since the plan of {plan.made_at}, so nothing was written. A run would now also:"
    raise Refusal("\n".join([heading, *(f"  {line}" for line in lines), HOW_TO_GO_ON]))


def _has_begun(plan: PlanDocument, forecast: Forecast) -> bool:
    """Whether something that the plan has foreseen is done, be it only to start a Job that finds something out."""
    still_to_do = {(each.ref, entry.target) for each in forecast.resources.values() for entry in each.entries}
    return any((each.ref, entry.target) not in still_to_do for each in plan.resources for entry in each.entries)
