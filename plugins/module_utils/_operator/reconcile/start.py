"""The start of a reconcile: from a custom resource to the manifests of a run."""

from __future__ import annotations

import time
from dataclasses import replace

from ..._core.errors import DaytwoError, InvalidInput, Refusal, Unreachable
from ..._core.objects import Json, Ref, dig, digest
from ..._core.resources import Manifests
from ..._engine.context import Context
from ..._engine.record import Record, record_ref
from ..._kube import connection
from ..._kube.api_types import SECRET
from ..._kube.client import ApiError, Client
from ..._kube.live import Live
from ..._kube.workloads import is_terminating
from ..._playbooks.runs import GENERAL, StartRun
from ..catalog import SERVED, SWEEP
from . import deletion, orphaning
from .acceptance import Acceptance, acceptance_of, has_spec_of
from .adoption import adoption_by
from .annotations import RELEASE, Requests
from .findings import Findings
from .manifests import as_manifest, checked_manifests

_ATTEMPT_SECONDS = 600
_NOTHING = Manifests([], [], "", [])


class StartReconcile(StartRun):
    options = {
        **connection.OPTIONS,
        "kind": {"type": "str", "required": True, "choices": list(SERVED)},
        "namespace": {"type": "str", "required": True},
        "name": {"type": "str", "required": True},
        "finalizing": {"type": "bool", "default": False},
        "watch_namespaces": {"type": "list", "elements": "str", "default": []},
        "shared_namespaces": {"type": "list", "elements": "str", "default": []},
    }

    def needs_valid_specs(self, params: Json) -> bool:
        return not params["finalizing"]

    def run(self, context: Context) -> Json:
        params = context.params
        memory = context.memory
        ref = Ref(params["kind"], params["namespace"], params["name"])
        findings = Findings(started=time.time(), finalizing=params["finalizing"])
        findings.body = _read_resource(ref, context.client, finalizing=findings.finalizing)
        try:
            manifests = _manifests_for_the_steps(findings, context)
        except Unreachable:
            raise
        except DaytwoError as error:
            manifests = _NOTHING
            memory.put("errors", {GENERAL: context.safe_text(error)})
            findings.is_invalid = isinstance(error, InvalidInput | Refusal) and not findings.finalizing

        is_sweep = ref.kind == SWEEP.name
        memory.put("reconcile", vars(findings))
        memory.put("attempt", _attempt(findings.body, findings.started))
        memory.put("another run sweeps", not is_sweep)
        memory.put("steps", [])
        memory.put("watched namespaces", params["watch_namespaces"])
        memory.put("shared namespaces", params["shared_namespaces"])
        return {
            **self.begin(manifests, context),
            "sweep": is_sweep and bool(findings.body) and not findings.is_left_alone,
            "adopt": findings.adopt,
            **_consent_variables(findings.body),
        }


def _read_resource(ref: Ref, client: Client, *, finalizing: bool) -> Json:
    """Reads the resource. Empty if it is gone, or going, by now: the operator's cache may be behind."""
    body = client.get(SERVED[ref.kind].api, ref.namespace, ref.name)
    if body and is_terminating(body) == finalizing:
        return body
    return {}


def _consent_variables(body: Json) -> Json:
    """Turns the consent in the resource's annotations into the variables that the steps know."""
    if not body:
        return {"confirm_delete": [], "confirm_change": [], "confirm_wipe": []}
    requests = Requests(body)
    handle = Ref.of(body).handle
    return {
        "confirm_delete": [handle] if requests.confirms_deletion else [],
        "confirm_change": [handle] if requests.confirms_change else [],
        "confirm_wipe": requests.disks_to_wipe,
    }


def _manifests_for_the_steps(findings: Findings, context: Context) -> Manifests:
    """Decides what the steps are given. What else it learns on the way goes into `findings`."""
    body = findings.body
    if not body:
        return _NOTHING
    context.look_for_secrets([as_manifest(body)])
    ref = Ref.of(body)
    requests = Requests(body)
    findings.is_left_alone = requests.is_released or bool(requests.unclear_release)
    if requests.unclear_release:
        raise Refusal(f"nothing is done: {requests.unclear_release}")
    if requests.is_released or ref.kind == SWEEP.name:
        return _NOTHING

    live = context.look([ref])
    existing = live.owned(ref, SECRET, *SERVED[ref.kind].children)
    record = Record.among(existing, ref)
    findings.acceptance = acceptance_of(body, existing.get(record_ref(ref)), record)
    findings.name_was_free = not existing
    findings.spec_was_recorded = has_spec_of(record, body)
    if findings.finalizing:
        return _to_delete(findings, existing, record, context)
    return _to_apply(findings, record, live, context)


def _to_apply(findings: Findings, record: Record, live: Live, context: Context) -> Manifests:
    ref = Ref.of(findings.body)
    if not context.check_mode:
        _prepare_for_orphaning(findings, context.client)
    if not findings.body:
        return _NOTHING
    manifests = checked_manifests(findings.body, context)
    adoption = adoption_by(findings.body, record, live)
    findings.adopt = adoption.entries
    findings.adoption_remedy = adoption.remedy
    findings.steps_heal = SERVED[ref.kind].is_ceph_cluster and findings.spec_was_recorded and not record.deleting
    return replace(manifests, are_accepted=findings.steps_heal)


def _prepare_for_orphaning(findings: Findings, client: Client) -> None:
    try:
        is_new = orphaning.ensure_dependant(findings.body, client)
    except ApiError as error:
        findings.warnings.append(f"a deletion with --cascade=orphan could go unnoticed, so use {RELEASE}: {error}")
        return
    # A deletion that came just before the dependant must not find the resource accepted.
    if is_new and not _read_resource(Ref.of(findings.body), client, finalizing=False):
        findings.body = {}


def _to_delete(findings: Findings, existing: dict[Ref, Json], record: Record, context: Context) -> Manifests:
    body = findings.body
    ref = Ref.of(body)
    client = context.client
    this_deletion = deletion.Deletion(
        body=body,
        acceptance=Acceptance(findings.acceptance),
        existing=existing,
        record=record,
        is_orphaning=orphaning.is_orphaning(body, client),
        namespace_is_going=deletion.namespace_is_going(ref.namespace, client),
        definition_is_going=deletion.definition_is_going(SERVED[ref.kind], client),
    )
    findings.is_orphaning = this_deletion.is_orphaning
    findings.namespace_is_going = this_deletion.namespace_is_going
    findings.had_record = record.exists
    findings.why_nothing_is_taken = deletion.why_nothing_is_taken(this_deletion)
    if findings.why_nothing_is_taken:
        return _NOTHING
    # The spec as it is now, unchecked: a request to preserve counts even if that spec was never accepted.
    return Manifests([as_manifest(body)], [], ref.namespace, [])


def _attempt(body: Json, now: float) -> str:
    """Names the current attempt, which changes with each edit of the resource and as time passes.

    What a task tries once, such as a look at the disks, the operator tries once in each attempt.
    """
    state = [dig(body, "metadata", key) for key in ("uid", "generation", "annotations")]
    return digest([*state, now // _ATTEMPT_SECONDS])
