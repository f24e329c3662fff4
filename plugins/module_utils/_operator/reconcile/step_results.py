"""Reading what the steps of a reconcile have left in the run's memory."""

from __future__ import annotations

from ..._core.objects import Json, Ref
from ..._engine.context import Context
from ..._engine.record import Record
from ..._playbooks.runs import error_lines
from ..catalog import SERVED, SWEEP
from .acceptance import acceptance_of
from .annotations import Requests
from .findings import Findings
from .verdict import Event, Verdict


def verdict_of_steps(findings: Findings, context: Context) -> Verdict:
    """Makes the first verdict, from the steps' results alone. What the cluster shows is added to it later."""
    body = findings.body
    ref = Ref.of(body)
    if ref.kind == SWEEP.name:
        accepted_uid = ""
        summary = "each Deployment has the agent that it can have"
    else:
        by_status_alone = acceptance_of(body, None, Record(ref))
        accepted_uid = by_status_alone.in_status(body)
        summary = ""
    return Verdict(
        served=SERVED[ref.kind],
        body=body,
        now=context.client.now(),
        finalizing=findings.finalizing,
        is_released=Requests(body).is_released,
        why_nothing_is_taken=findings.why_nothing_is_taken,
        accepted_uid=accepted_uid,
        error=_error(ref, findings, context),
        is_invalid=findings.is_invalid,
        waiting_for=summary_of_steps(ref, context).get("waiting_for", ""),
        summary=summary,
        warnings=_warnings(ref, findings, context),
        changes=_changes(context.memory.get("steps")),
    )


def summary_of_steps(ref: Ref, context: Context) -> Json:
    """Returns what the steps have reported on the resource. Empty if none has."""
    return dict(context.memory.get("summaries", {}).get(str(ref), {}))


def _error(ref: Ref, findings: Findings, context: Context) -> str:
    problems = error_lines(context.memory)
    if context.params["crashed"]:
        problems.append("a step crashed; see the operator's log")
    error = _without_subject(ref, "\n".join(problems))
    if findings.adoption_remedy:
        error = error.replace(f"add -e adopt={ref.handle}", findings.adoption_remedy)
    return error


def _warnings(ref: Ref, findings: Findings, context: Context) -> list[str]:
    warnings = [*findings.warnings, *context.memory.get("manifests")["warnings"]]
    for step in context.memory.get("steps"):
        warnings += step["warnings"]
    return [_without_subject(ref, warning) for warning in warnings]


def _without_subject(ref: Ref, text: str) -> str:
    return text.replace(f"{ref}: ", "")


def _changes(steps: list[Json]) -> list[Event]:
    """Returns one event for each step that has changed something."""
    plans = {step["name"]: step["plan"] for step in steps}
    events = []
    for step_name, plan in plans.items():
        if plan:
            actions = "; ".join(_described(entry) for entry in plan)
            events.append(Event("Changed", f"{step_name}: {actions}"))
    return events


def _described(entry: Json) -> str:
    action = f"{entry['action']} {entry['target']}"
    return f"{action} ({entry['reason']})" if entry["reason"] else action
