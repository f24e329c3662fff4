"""Reading what the steps of a reconcile have left in the run's memory."""

from __future__ import annotations

from ..._core.objects import Json, Ref
from ..._engine.context import Context
from ..._engine.record import Record
from ..._playbooks.runs import GENERAL
from ..catalog import SERVED, SWEEP
from .acceptance import acceptance_of
from .annotations import Requests
from .findings import Findings
from .job import Job
from .verdict import Event, Verdict


class StepResults:
    def __init__(self, job: Job, context: Context) -> None:
        self._job = job
        self._context = context
        self._summaries = context.memory.get("summaries", {})
        self._errors = context.memory.get("errors", {})
        self._steps = context.memory.get("steps")
        self._has_crashed = bool(context.params["crashed"])

    @property
    def has_a_fault_of_no_one(self) -> bool:
        """Whether the run has failed in a way that cannot be laid at one resource's door."""
        return self._has_crashed or GENERAL in self._errors

    def verdict(self, findings: Findings) -> Verdict:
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
            now=self._context.client.now(),
            finalizing=self._job.finalizing,
            is_released=Requests(body).is_released,
            why_nothing_is_taken=findings.why_nothing_is_taken,
            accepted_uid=accepted_uid,
            error=self._error(ref, findings),
            is_invalid=findings.is_invalid,
            waiting_for=self.summary(ref).get("waiting_for", ""),
            summary=summary,
            warnings=self._warnings(ref, findings),
            changes=self._changes(ref),
        )

    def summary(self, ref: Ref) -> Json:
        """Returns what the steps have reported on the resource. Empty if none has."""
        return dict(self._summaries.get(str(ref), {}))

    def steps_for(self, ref: Ref) -> list[Json]:
        """Returns the run's steps, each with only this resource's part of its plan."""
        return [
            {**step, "plan": [entry for entry in step["plan"] if self._is_about(ref, entry["resource"])]}
            for step in self._steps
        ]

    def _is_about(self, ref: Ref, subject: str) -> bool:
        """In a run of its own, all is about the resource. The sweep, for one, reports on Deployments."""
        return not self._job.is_shared or subject == str(ref)

    def _error(self, ref: Ref, findings: Findings) -> str:
        problems = [
            text if subject == GENERAL else f"{subject}: {text}"
            for subject, text in self._errors.items()
            if self._is_about(ref, subject)
        ]
        if self._has_crashed:
            problems.append("a step crashed; see the operator's log")
        error = _without_subject(ref, "\n".join(problems))
        if findings.adoption_remedy:
            error = error.replace(f"add -e adopt={ref.handle}", findings.adoption_remedy)
        return error

    def _warnings(self, ref: Ref, findings: Findings) -> list[str]:
        warnings = list(findings.warnings)
        for step in self._steps:
            warnings += [text for text in step["warnings"] if self._is_about(ref, text.partition(": ")[0])]
        return [_without_subject(ref, warning) for warning in warnings]

    def _changes(self, ref: Ref) -> list[Event]:
        """Returns one event for each step that has changed something."""
        plans = {step["name"]: step["plan"] for step in self.steps_for(ref)}
        events = []
        for step_name, plan in plans.items():
            if plan:
                actions = "; ".join(_described(entry) for entry in plan)
                events.append(Event("Changed", f"{step_name}: {actions}"))
        return events


def _without_subject(ref: Ref, text: str) -> str:
    return text.replace(f"{ref}: ", "")


def _described(entry: Json) -> str:
    action = f"{entry['action']} {entry['target']}"
    return f"{action} ({entry['reason']})" if entry["reason"] else action
