"""The end of a reconcile: status, events, watches, and when to look again."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from .._core.objects import Json, Ref
from .._engine.context import Context, Operation
from .._engine.record import Record, record_ref
from .._kube import connection
from .._kube.api_types import DEPLOYMENT, EVENT, SECRET
from .._kube.client import ApiError, Client
from .._kube.live import Live
from .._playbooks.runs import GENERAL, FinishRun
from .._playbooks.status import status_of
from . import orphaning, tracing
from .acceptance import Acceptance, acceptance_of, has_spec_of, note_on_record
from .annotations import Requests
from .catalog import NAME, SERVED, SWEEP
from .children import watch_children
from .findings import Findings
from .verdict import Event, Verdict

_SWEEP_NAME = "cluster"
_EVENT_LENGTH = 1024
_COME_BACK = {"changed": False, "ready": False, "period": "1s", "needs_healing": False}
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
        result, params, found = super().run(context), context.params, Findings(**context.memory.get("reconcile"))
        if context.memory.get("unreachable"):
            return {**_COME_BACK, "failed": True, "msg": result.get("msg", "the cluster does not answer")}
        if not found.body or context.check_mode:
            return dict(_COME_BACK)
        ref, client = Ref.of(found.body), context.client
        served, live = SERVED[ref.kind], context.look([ref])
        verdict = _verdict_of_steps(found, context)
        needs_healing = False
        if found.acceptance:
            secrets = live.owned(ref, SECRET)
            record = Record.among(secrets, ref)
            verdict = _with_acceptance(verdict, found, secrets.get(record_ref(ref)), record, client)
            needs_healing = _needs_healing(verdict, found, record, params["heal_period"])
        if found.finalizing:
            verdict = _with_what_is_left(verdict, found, live, context)
        elif served is not SWEEP and not verdict.is_released:
            verdict = _with_status(verdict, status_of(ref, live, context))
        changed = _write_status(client, verdict)
        for event in verdict.events():
            _record(client, verdict, event, params["own_namespace"] if found.namespace_is_going else "")
        if found.is_orphaning:
            orphaning.drop_dependant(found.body, client)
        is_active = not (found.finalizing or found.is_left_alone)
        if is_active:
            watch_children(served, ref, client, params["proxy_kubeconfig"])
        if is_active and served.component == SWEEP.component and served is not SWEEP and params["sweep_namespace"]:
            _ensure_sweep(client, params["sweep_namespace"])
        if params["otlp_endpoint"]:
            tracing.export(params["otlp_endpoint"], ref, found.started, verdict.reason, context.memory.get("steps"))
        heals = served.is_ceph_cluster and not found.is_left_alone
        resync = params["sweep_period" if served is SWEEP else "heal_period" if heals else "resync_period"]
        return {
            "changed": changed,
            "ready": verdict.is_ready,
            "period": f"{min(verdict.seconds_to_next(resync), resync)}s",
            "needs_healing": needs_healing,
        }


def _verdict_of_steps(found: Findings, context: Context) -> Verdict:
    memory, ref = context.memory, Ref.of(found.body)
    errors, steps = memory.get("errors", {}), memory.get("steps")
    problems = [f"{key}: {text}" if key != GENERAL else text for key, text in errors.items()]
    problems += ["a step crashed; see the operator's log"] if context.params["crashed"] else []
    error = _without_subject(ref, "\n".join(problems))
    if found.adoption_remedy:
        error = error.replace(f"add -e adopt={ref.handle}", found.adoption_remedy)
    warnings = [*found.warnings, *memory.get("manifests")["warnings"]]
    warnings += [text for step in steps for text in step["warnings"]]
    changes = {step["name"]: step["plan"] for step in steps}
    by_status_alone = acceptance_of(found.body, None, Record(ref))
    return Verdict(
        served=SERVED[ref.kind],
        body=found.body,
        now=context.client.now(),
        finalizing=found.finalizing,
        is_released=Requests(found.body).is_released,
        kept=found.why_nothing_is_taken,
        accepted_uid="" if ref.kind == SWEEP.name else by_status_alone.in_status(found.body),
        error=error,
        is_invalid=found.is_invalid,
        waiting_for=_summary_of_steps(ref, context).get("waiting_for", ""),
        summary="each Deployment has the agent that it can have" if ref.kind == SWEEP.name else "",
        warnings=[_without_subject(ref, text) for text in warnings],
        changes=[Event("Changed", _account(name, plan)) for name, plan in changes.items() if plan],
    )


def _summary_of_steps(ref: Ref, context: Context) -> Json:
    """Empty if no step has reported on it."""
    return dict(context.memory.get("summaries", {}).get(str(ref), {}))


def _with_acceptance(verdict: Verdict, found: Findings, secret: Json | None, record: Record, client: Client) -> Verdict:
    acceptance = Acceptance(found.acceptance)
    if not found.finalizing and acceptance is not Acceptance.ACCEPTED:
        acceptance = _acceptance_by_this_run(verdict, found, record) or acceptance
    if not found.finalizing and acceptance is Acceptance.ACCEPTED and secret:
        note_on_record(secret, found.body, client)
    return replace(verdict, accepted_uid=acceptance.in_status(found.body))


def _acceptance_by_this_run(verdict: Verdict, found: Findings, record: Record) -> Acceptance | None:
    if found.name_was_free and verdict.changes:
        return Acceptance.ACCEPTED if record.values else Acceptance.BEGUN
    if not has_spec_of(record, found.body) or record.get("deleting"):
        return None
    # A playbook may have stored the same spec, for an instance that is refused to the operator.
    has_stored_it = bool(verdict.changes) and not found.spec_was_recorded
    return Acceptance.ACCEPTED if has_stored_it or not verdict.error else None


def _needs_healing(verdict: Verdict, found: Findings, record: Record, heal_period: int) -> bool:
    """For a cluster that runs on, while its own steps are held up by a newer spec or by its deletion."""
    if not verdict.served.is_ceph_cluster or not record.is_accepted or record.get("deleting"):
        return False
    if found.finalizing:
        return bool(verdict.error) and not (verdict.changes or found.namespace_is_going)
    return not found.steps_heal and (bool(verdict.error) or verdict.age > heal_period)


def _with_status(verdict: Verdict, status: Json) -> Verdict:
    return replace(
        verdict,
        waiting_for=verdict.waiting_for or ("" if status["ready"] else f"it to settle: {status['summary']}"),
        summary=status["summary"],
        phase=status["phase"],
        details={key: value for key, value in status.items() if key not in _NOT_DETAILS},
    )


def _with_what_is_left(verdict: Verdict, found: Findings, live: Live, context: Context) -> Verdict:
    """The finalizer goes on the teardown's own word that it is done, never because nothing was heard of it."""
    ref = Ref.of(found.body)
    if verdict.is_released or verdict.kept or not verdict.is_ready:
        return verdict
    if not _summary_of_steps(ref, context).get("ready"):
        return replace(verdict, error="the teardown did not run to its end; see the operator's log")
    summary = "its workloads are gone"
    if secrets := sorted(each.name for each in live.owned(ref, SECRET)):
        summary += f"; these Secrets stay, with any data that they open: {', '.join(secrets)}"
    if verdict.served.is_in_ceph and not found.had_record:
        summary += "; it had no record, so anything that it still has in Ceph stays there"
    return replace(verdict, summary=summary)


def _without_subject(ref: Ref, text: str) -> str:
    return text.replace(f"{ref}: ", "")


def _account(step: str, plan: list[Json]) -> str:
    actions = (
        f"{each['action']} {each['target']}" + (f" ({each['reason']})" if each["reason"] else "") for each in plan
    )
    return f"{step}: {'; '.join(actions)}"


def _ensure_sweep(client: Client, namespace: str) -> None:
    if not client.get(SWEEP.api, namespace, _SWEEP_NAME):
        client.create(SWEEP.api.build(namespace, _SWEEP_NAME))


def _write_status(client: Client, verdict: Verdict) -> bool:
    if (status := verdict.status()) == verdict.body.get("status"):
        return False
    ref = Ref.of(verdict.body)
    path = f"{verdict.served.api.path(ref.namespace, ref.name)}/status"
    patch = [
        {"op": "test", "path": "/metadata/uid", "value": verdict.body["metadata"]["uid"]},
        {"op": "add", "path": "/status", "value": status},
    ]
    client.request("PATCH", path, patch, headers={"Content-Type": "application/json-patch+json"}, fieldManager=NAME)
    return True


def _record(client: Client, verdict: Verdict, event: Event, elsewhere: str) -> None:
    """A namespace that is being deleted takes no event. Then it is about the operator, in the namespace `elsewhere`."""
    body, moment = verdict.body, datetime.fromtimestamp(verdict.now, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    about = {"apiVersion": body["apiVersion"], "kind": body["kind"]}
    about |= {key: body["metadata"][key] for key in ("name", "namespace", "uid")}
    message = event.message
    if elsewhere:
        about = {"apiVersion": DEPLOYMENT.api_version, "kind": DEPLOYMENT.kind, "name": NAME, "namespace": elsewhere}
        message = f"{Ref.of(body)}: {message}"
    content = {
        "metadata": {"generateName": f"{about['name']}-", "namespace": about["namespace"]},
        "involvedObject": about,
        "type": "Warning" if event.is_warning else "Normal",
        "reason": event.reason,
        "message": message[:_EVENT_LENGTH],
        "source": {"component": NAME},
        "firstTimestamp": moment,
        "lastTimestamp": moment,
        "count": 1,
    }
    with suppress(ApiError):  # the status says the same
        client.create({"apiVersion": EVENT.api_version, "kind": EVENT.kind, **content})


class Requeue(Operation):
    options = {**connection.OPTIONS, "period": {"type": "str", "required": True}}
    controller_only = True

    def run(self, context: Context) -> Json:
        return {"changed": False, "period": context.params["period"]}
