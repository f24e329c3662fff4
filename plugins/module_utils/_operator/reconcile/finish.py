"""The end of a reconcile: status, events, watches, and when to look again."""

from __future__ import annotations

from dataclasses import replace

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
from .children import watch_children
from .findings import Findings
from .reporting import post_events, write_status
from .step_results import summary_of_steps, verdict_of_steps
from .verdict import Verdict

_SWEEP_NAME = "cluster"
_COME_BACK_SOON = {"changed": False, "ready": False, "period": "1s", "needs_healing": False}
# What every kind's status has. The rest is the kind's own, and goes into the resource's status as it is.
_NOT_DETAILS = ("kind", "namespace", "name", "ready", "error", "phase", "summary")


class FinishReconcile(FinishRun):
    options = {
        **FinishRun.options,
        "crashed": {"type": "bool", "default": False},
        "proxy_kubeconfig": {"type": "str", "default": ""},
        "sweep_namespace": {"type": "str", "default": ""},
        "own_namespace": {"type": "str", "default": ""},
        "resync_period": {"type": "int", "default": 600},
        "heal_period": {"type": "int", "default": 60},
        "sweep_period": {"type": "int", "default": 30},
        "otlp_endpoint": {"type": "str", "default": ""},
    }

    def run(self, context: Context) -> Json:
        result = super().run(context)
        findings = Findings(**context.memory.get("reconcile"))
        if context.memory.get("unreachable"):
            return {**_COME_BACK_SOON, "failed": True, "msg": result.get("msg", "the cluster does not answer")}
        if not findings.body or context.check_mode:
            return dict(_COME_BACK_SOON)
        return _finish(findings, context)


def _finish(findings: Findings, context: Context) -> Json:
    params = context.params
    client = context.client
    ref = Ref.of(findings.body)
    served = SERVED[ref.kind]
    live = context.look([ref])

    # Come to a verdict.
    verdict = verdict_of_steps(findings, context)
    needs_healing = False
    if findings.acceptance:
        secrets = live.owned(ref, SECRET)
        record = Record.among(secrets, ref)
        verdict = _with_acceptance(verdict, findings, secrets.get(record_ref(ref)), record, client)
        needs_healing = _needs_healing(verdict, findings, record, params["heal_period"])
    if findings.finalizing:
        verdict = _with_what_is_left(verdict, findings, live, context)
    elif served is not SWEEP and not verdict.is_released:
        verdict = _with_status(verdict, status_of(ref, live, context))

    # Report it.
    has_changed = write_status(client, verdict)
    post_events(client, verdict, params["own_namespace"] if findings.namespace_is_going else "")
    if findings.is_orphaning:
        orphaning.drop_dependant(findings.body, client)

    # Prepare for the next reconcile.
    if not findings.finalizing and not findings.is_left_alone:
        watch_children(served, ref, client, params["proxy_kubeconfig"])
        _ensure_sweep(served, client, params["sweep_namespace"])
    if params["otlp_endpoint"]:
        tracing.export(params["otlp_endpoint"], ref, findings.started, verdict.reason, context.memory.get("steps"))
    resync_period = _resync_period(served, findings, params)
    return {
        "changed": has_changed,
        "ready": verdict.is_ready,
        "period": f"{min(verdict.seconds_to_next(resync_period), resync_period)}s",
        "needs_healing": needs_healing,
    }


def _with_acceptance(
    verdict: Verdict, findings: Findings, record_secret: Json | None, record: Record, client: Client
) -> Verdict:
    """Adds whether the resource is accepted by now. If it is, its uid is also noted on the record."""
    acceptance = Acceptance(findings.acceptance)
    if not findings.finalizing:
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
    if findings.finalizing:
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


def _with_what_is_left(verdict: Verdict, findings: Findings, live: Live, context: Context) -> Verdict:
    """Adds what a finished teardown leaves behind.

    The finalizer goes on the teardown's own word that it is done, never because nothing was heard of it.
    """
    ref = Ref.of(findings.body)
    if verdict.is_released or verdict.why_nothing_is_taken or not verdict.is_ready:
        return verdict
    if not summary_of_steps(ref, context).get("ready"):
        return replace(verdict, error="the teardown did not run to its end; see the operator's log")
    summary = "its workloads are gone"
    if secrets := sorted(secret.name for secret in live.owned(ref, SECRET)):
        summary += f"; these Secrets stay, with any data that they open: {', '.join(secrets)}"
    if verdict.served.is_in_ceph and not findings.had_record:
        summary += "; it had no record, so anything that it still has in Ceph stays there"
    return replace(verdict, summary=summary)


def _ensure_sweep(served: Served, client: Client, namespace: str) -> None:
    """Once there is a Jaeger, creates the resource whose reconciles sweep for sidecars."""
    is_jaeger = served.component == SWEEP.component and served is not SWEEP
    if is_jaeger and namespace and not client.get(SWEEP.api, namespace, _SWEEP_NAME):
        client.create(SWEEP.api.build(namespace, _SWEEP_NAME))


def _resync_period(served: Served, findings: Findings, params: Json) -> int:
    """Returns the most seconds that may pass until the next reconcile."""
    if served is SWEEP:
        return int(params["sweep_period"])
    if served.is_ceph_cluster and not findings.is_left_alone:
        return int(params["heal_period"])
    return int(params["resync_period"])
