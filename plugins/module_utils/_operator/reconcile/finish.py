"""The end of a reconcile: for each resource its status, its events, and when to look again."""

from __future__ import annotations

from dataclasses import replace

from ..._core.errors import DaytwoError, Unreachable
from ..._core.objects import Json, Ref
from ..._engine.context import Context
from ..._engine.record import Record, record_ref
from ..._kube.api_types import SECRET
from ..._kube.client import Client
from ..._kube.live import Live
from ..._playbooks.runs import FinishRun
from ..._playbooks.status import status_of
from ..catalog import SERVED, SWEEP, Served
from . import orphaning, tracing
from .acceptance import Acceptance, has_spec_of, note_on_record
from .findings import Findings
from .job import Answer, Job, Outcome
from .reporting import post_events, write_status
from .step_results import StepResults
from .verdict import Verdict

_SWEEP_NAME = "cluster"
# What every kind's status has. The rest is the kind's own, and goes into the resource's status as it is.
_NOT_DETAILS = ("kind", "namespace", "name", "ready", "error", "phase", "summary")


class FinishReconcile(FinishRun):
    options = {**FinishRun.options, "crashed": {"type": "bool", "default": False}}

    def run(self, context: Context) -> Json:
        released = super().run(context)
        if context.memory.get("unreachable"):
            raise Unreachable(released.get("msg", "the cluster does not answer"))
        ending = _Ending(Job(**context.memory.get("job")), context)
        answers = ending.answer_for_all()
        return {"answers": answers, "needs_healing": ending.needs_healing}


class _Ending:
    def __init__(self, job: Job, context: Context) -> None:
        self._job = job
        self._context = context
        self._served = SERVED[job.kind]
        self._results = StepResults(job, context)
        self._live = context.look(job.refs)
        self._with_work = context.those_with_work()
        self.needs_healing = False

    def answer_for_all(self) -> list[Json]:
        context = self._context
        answers = []
        for ref, stored in zip(self._job.refs, context.memory.get("findings"), strict=True):
            context.reports.send(turn=ref)
            try:
                answer = self._answer(ref, Findings(**stored))
            except Unreachable:
                raise
            except DaytwoError as error:  # such as a resource that has gone before its status is written
                context.reports.send(log=f"{ref}: {context.safe_text(error)}")
                answer = Answer(ref.name, Outcome.FAILED)
            context.reports.send(answer=answer)
            answers.append(answer._asdict())
        return answers

    def _answer(self, ref: Ref, findings: Findings) -> Answer:
        job = self._job
        if not findings.body:
            return Answer(ref.name, Outcome.GONE)
        if findings.is_run_by_another:
            return Answer(ref.name, Outcome.WAITING, job.settings["resync-period"])
        if findings.needs_its_own_run or (job.is_shared and self._results.has_a_fault_of_no_one):
            return Answer(ref.name, Outcome.ALONE)
        if ref in self._with_work or (self._with_work and not job.is_shared):
            return Answer(ref.name, Outcome.HAS_WORK)

        verdict = self._verdict(ref, findings)
        self._report(ref, verdict, findings)
        resync_period = _resync_period(self._served, findings, job.settings)
        return Answer(ref.name, _outcome_of(verdict), min(verdict.seconds_to_next(resync_period), resync_period))

    def _verdict(self, ref: Ref, findings: Findings) -> Verdict:
        context = self._context
        verdict = self._results.verdict(findings)
        if findings.acceptance:
            secrets = self._live.owned(ref, SECRET)
            record = Record.among(secrets, ref)
            verdict = _with_acceptance(verdict, findings, secrets.get(record_ref(ref)), record, context.client)
            self.needs_healing = _needs_healing(verdict, findings, record, self._job.settings["heal-period"])
        if verdict.finalizing:
            has_run_to_its_end = bool(self._results.summary(ref).get("ready"))
            return _with_what_is_left(verdict, findings, self._live, has_run_to_its_end)
        if self._served is SWEEP or verdict.is_released:
            return verdict
        return _with_status(verdict, status_of(ref, self._live, context))

    def _report(self, ref: Ref, verdict: Verdict, findings: Findings) -> None:
        client = self._context.client
        settings = self._job.settings
        write_status(client, verdict)
        operator = Ref("Deployment", settings["own-namespace"], settings["operator-name"])
        post_events(client, verdict, operator if findings.namespace_is_going else None)
        if findings.is_orphaning:
            orphaning.drop_dependant(findings.body, client)
        if not verdict.finalizing and not findings.is_left_alone:
            self._live.once("the sweep exists", lambda: _ensure_sweep(self._served, client, settings))
        if settings["tracing-enabled"]:
            started = self._context.memory.get("started")
            tracing.export(settings["otlp-endpoint"], ref, started, verdict.reason, self._results.steps_for(ref))


def _outcome_of(verdict: Verdict) -> Outcome:
    if verdict.error:
        return Outcome.REFUSED
    return Outcome.READY if verdict.is_ready else Outcome.WAITING


def _with_acceptance(
    verdict: Verdict, findings: Findings, record_secret: Json | None, record: Record, client: Client
) -> Verdict:
    """Adds whether the resource is accepted by now. If it is, its uid is also noted on the record."""
    acceptance = Acceptance(findings.acceptance)
    if not verdict.finalizing:
        if acceptance is not Acceptance.ACCEPTED:
            acceptance = _acceptance_by_this_run(verdict, findings, record) or acceptance
        if acceptance is Acceptance.ACCEPTED and record_secret:
            note_on_record(record_secret, findings.body, client)
    return replace(verdict, accepted_uid=acceptance.in_status(findings.body))


def _acceptance_by_this_run(verdict: Verdict, findings: Findings, record: Record) -> Acceptance | None:
    """Returns the acceptance that this run's steps have earned. None if they show nothing."""
    if findings.name_was_free and verdict.changes:
        return Acceptance.ACCEPTED if record.exists else Acceptance.BEGUN
    if not has_spec_of(record, findings.body) or record.deleting:
        return None
    # A playbook may have stored the same spec, for an instance that is refused to the operator.
    this_run_stored_it = bool(verdict.changes) and not findings.spec_was_recorded
    if this_run_stored_it or not verdict.error:
        return Acceptance.ACCEPTED
    return None


def _needs_healing(verdict: Verdict, findings: Findings, record: Record, heal_period: int) -> bool:
    """Whether a Ceph cluster runs on while its own steps are held up, by a newer spec or by its deletion."""
    if not verdict.served.is_ceph_cluster or not record.is_accepted or record.deleting:
        return False
    if verdict.finalizing:
        return bool(verdict.error) and not verdict.changes and not findings.namespace_is_going
    if findings.steps_heal:
        return False
    return bool(verdict.error) or verdict.age > heal_period


def _with_status(verdict: Verdict, status: Json) -> Verdict:
    """Adds the component's own view of the resource."""
    waiting_for = verdict.waiting_for
    if not waiting_for and not status["ready"]:
        waiting_for = f"it to settle: {status['summary']}"
    return replace(
        verdict,
        waiting_for=waiting_for,
        summary=status["summary"],
        phase=status["phase"],
        details={key: value for key, value in status.items() if key not in _NOT_DETAILS},
    )


def _with_what_is_left(verdict: Verdict, findings: Findings, live: Live, has_run_to_its_end: bool) -> Verdict:
    """Adds what a finished teardown leaves behind.

    The finalizer goes on the teardown's own word that it is done, never because nothing was heard of it.
    """
    ref = Ref.of(findings.body)
    if verdict.is_released or verdict.why_nothing_is_taken or not verdict.is_ready:
        return verdict
    if not has_run_to_its_end:
        return replace(verdict, error="the teardown did not run to its end; see the operator's log")
    summary = "its workloads are gone"
    if secrets := sorted(secret.name for secret in live.owned(ref, SECRET)):
        summary += f"; these Secrets stay, with any data that they open: {', '.join(secrets)}"
    if verdict.served.is_in_ceph and not findings.had_record:
        summary += "; it had no record, so anything that it still has in Ceph stays there"
    return replace(verdict, summary=summary)


def _ensure_sweep(served: Served, client: Client, settings: Json) -> None:
    """Once there is a Jaeger, creates the resource whose reconciles sweep for sidecars."""
    if served.component != SWEEP.component or served is SWEEP:
        return
    watched = settings["watch-namespace"]
    namespace = settings["own-namespace"]
    if watched and namespace not in watched:
        namespace = min(watched)
    if not client.get(SWEEP.api, namespace, _SWEEP_NAME):
        client.create(SWEEP.api.build(namespace, _SWEEP_NAME))


def _resync_period(served: Served, findings: Findings, settings: Json) -> int:
    """Returns the most seconds that may pass until the next reconcile."""
    if served is SWEEP:
        return int(settings["sweep-period"])
    if served.is_ceph_cluster and not findings.is_left_alone:
        return int(settings["heal-period"])
    return int(settings["resync-period"])
