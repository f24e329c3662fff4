"""Pools, file systems, stores and users in the playbooks `render` and `status`."""

from __future__ import annotations

from typing import Any

from ..._core.images import Images
from ..._core.kinds import Resource
from ..._core.objects import Json, Ref
from ..._core.resources import as_stored
from ..._engine.context import Context
from ..._engine.plan import Plan
from ..._kube.api_types import SECRET
from ..._kube.live import Live
from .. import kinds
from ..record.service import ServiceRecord
from .step import ServiceStep


def render(_resource: Resource[Any], _images: Images) -> tuple[list[Json], list[str]]:
    return [], ["all of it depends on its cluster, so nothing is rendered; apply --check --diff shows it"]


def status(ref: Ref, live: Live, context: Context) -> Json:
    """A service is ready if its accepted spec leaves nothing to do."""
    record = ServiceRecord.among(live.owned(ref, SECRET), ref)
    if not record.spec or record.deleting:
        summary = "deleted; its data is kept" if record.exists else "not applied"
        return {"ready": False, "phase": "Absent", "summary": summary}
    kind = kinds.service_named(ref.kind)
    step: ServiceStep[Any] = ServiceStep(kind.step())
    resource = as_stored(ref, record.spec, kind.declaration)
    plan = step.decide(resource, step.observe(resource, live, context))
    phase = "Ready" if plan.is_done else "Progressing"
    return {"ready": plan.is_done, "phase": phase, "summary": _summary(plan), **plan.details}


def _summary(plan: Plan) -> str:
    if plan.actions:
        return f"needs a run to {plan.actions[0]}"
    if plan.waiting_for:
        return f"waiting for {plan.waiting_for}"
    return ", ".join(f"{name} {value}" for name, value in plan.details.items())
