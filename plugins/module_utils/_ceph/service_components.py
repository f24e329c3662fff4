"""Pools, file systems, stores and users for the `render` and `status` playbooks."""

from __future__ import annotations

import functools
from typing import Any

from .._core.objects import Json, Ref
from .._core.resources import Component, as_stored
from .._engine.context import Context
from .._engine.record import Record
from .._kube.api_types import SECRET
from .._kube.live import Live
from .spec_services import DECLARATIONS


def _render(_resource: Any, _images: Any) -> tuple[list[Json], list[str]]:
    return [], ["all of it depends on its cluster, so nothing is rendered; apply --check --diff shows it"]


def _status(ref: Ref, live: Live, context: Context) -> Json:
    """Ready means that its accepted spec leaves nothing to do."""
    from .all_services import SERVICES
    from .service_step import ServiceStep

    record = Record.among(live.owned(ref, SECRET), ref)
    if not record.get("spec") or record.get("deleting"):
        return {
            "ready": False,
            "phase": "Absent",
            "summary": "deleted; its data is kept" if record.values else "not applied",
        }
    step, resource = ServiceStep(SERVICES[ref.kind]), as_stored(ref, record.get("spec"), DECLARATIONS[ref.kind])
    plan = step.decide(resource, step.observe(resource, live, context))
    facts = ", ".join(f"{name} {value}" for name, value in plan.details.items())
    summary = (
        f"needs a run to {plan.actions[0]}"
        if plan.actions
        else f"waiting for {plan.waiting_for}"
        if plan.waiting_for
        else facts
    )
    return {
        "ready": plan.is_done,
        "phase": "Ready" if plan.is_done else "Progressing",
        "summary": summary,
        **plan.details,
    }


@functools.cache
def component(kind: str) -> Component:
    return Component(DECLARATIONS[kind], _render, _status)
