"""The start of a reconcile: from a custom resource to the manifests of a run."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .._core.errors import DaytwoError, InvalidInput, Refusal, Unreachable
from .._core.objects import FieldPath, Json, Ref, dig, digest, labels_of
from .._core.resources import Manifests, sort_documents
from .._core.sources import Document
from .._engine.context import Context
from .._engine.record import Record, record_ref
from .._kinds import KINDS
from .._kube import connection
from .._kube.api_types import SECRET
from .._kube.client import ApiError, Client
from .._kube.live import Live
from .._kube.workloads import is_terminating
from .._playbooks.runs import GENERAL, StartRun
from . import deletion, orphaning
from .acceptance import Acceptance, acceptance_of, has_spec_of, spec_of
from .adoption import adoption_by
from .annotations import RELEASE, Requests
from .catalog import SERVED, SWEEP
from .findings import Findings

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
        params, memory = context.params, context.memory
        ref = Ref(params["kind"], params["namespace"], params["name"])
        found = Findings(started=time.time(), finalizing=params["finalizing"])
        found.body = _read(ref, found.finalizing, context.client)
        manifests = _NOTHING
        try:
            manifests = _work(found, context)
        except Unreachable:
            raise
        except DaytwoError as error:
            memory.put("errors", {GENERAL: context.safe_text(error)})
            found.is_invalid = isinstance(error, InvalidInput | Refusal) and not found.finalizing
        memory.put("reconcile", vars(found))
        memory.put("attempt", _attempt(found.body, found.started))
        memory.put("another run sweeps", ref.kind != SWEEP.name)
        memory.put("steps", [])
        memory.put("watched namespaces", params["watch_namespaces"])
        memory.put("shared namespaces", params["shared_namespaces"])
        return {
            **self.begin(manifests, context),
            "sweep": bool(found.body) and not found.is_left_alone and ref.kind == SWEEP.name,
            "adopt": found.adopt,
            **_consent(found.body),
        }


def _read(ref: Ref, finalizing: bool, client: Client) -> Json:
    """The operator's cache may be behind, so the resource can be gone, or going, by now. Then this is empty."""
    body = client.get(SERVED[ref.kind].api, ref.namespace, ref.name)
    return body if body and is_terminating(body) == finalizing else {}


def _consent(body: Json) -> Json:
    if not body:
        return {"confirm_delete": [], "confirm_change": [], "confirm_wipe": []}
    requests, handle = Requests(body), Ref.of(body).handle
    return {
        "confirm_delete": [handle] if requests.confirms_deletion else [],
        "confirm_change": [handle] if requests.confirms_change else [],
        "confirm_wipe": requests.disks_to_wipe,
    }


def _work(found: Findings, context: Context) -> Manifests:
    """What the steps are given. What else is learnt on the way goes into `found`."""
    if not found.body:
        return _NOTHING
    context.look_for_secrets([_as_manifest(found.body)])
    ref, requests = Ref.of(found.body), Requests(found.body)
    found.is_left_alone = requests.is_released or bool(requests.unclear_release)
    if requests.unclear_release:
        raise Refusal(f"nothing is done: {requests.unclear_release}")
    if requests.is_released or ref.kind == SWEEP.name:
        return _NOTHING
    live = context.look([ref])
    existing = live.owned(ref, SECRET, *SERVED[ref.kind].children)
    record = Record.among(existing, ref)
    found.acceptance = acceptance_of(found.body, existing.get(record_ref(ref)), record)
    found.name_was_free = not existing
    found.spec_was_recorded = has_spec_of(record, found.body)
    if found.finalizing:
        return _to_delete(found, existing, record, context)
    return _to_apply(found, record, live, context)


def _to_apply(found: Findings, record: Record, live: Live, context: Context) -> Manifests:
    ref = Ref.of(found.body)
    if not context.check_mode:
        _prepare_for_orphaning(found, context.client)
    if not found.body:
        return _NOTHING
    manifests = _checked_manifests(found.body, context)
    found.adopt, found.adoption_remedy = adoption_by(found.body, record, live)
    found.steps_heal = SERVED[ref.kind].is_ceph_cluster and found.spec_was_recorded and not record.get("deleting")
    return replace(manifests, are_accepted=found.steps_heal)


def _prepare_for_orphaning(found: Findings, client: Client) -> None:
    try:
        is_new = orphaning.ensure_dependant(found.body, client)
    except ApiError as error:
        found.warnings.append(f"a deletion with --cascade=orphan could go unnoticed, so use {RELEASE}: {error}")
        return
    # A deletion that came just before the dependant must not find the resource accepted.
    if is_new and not _read(Ref.of(found.body), False, client):
        found.body = {}


def _to_delete(found: Findings, existing: dict[Ref, Json], record: Record, context: Context) -> Manifests:
    body, ref, client = found.body, Ref.of(found.body), context.client
    seen = deletion.Deletion(
        body=body,
        acceptance=Acceptance(found.acceptance),
        existing=existing,
        record=record,
        is_orphaning=orphaning.is_orphaning(body, client),
        namespace_is_going=deletion.namespace_is_going(ref.namespace, client),
        definition_is_going=deletion.definition_is_going(SERVED[ref.kind], client),
    )
    found.is_orphaning, found.namespace_is_going = seen.is_orphaning, seen.namespace_is_going
    found.had_record = bool(record.values)
    found.why_nothing_is_taken = deletion.why_nothing_is_taken(seen)
    if found.why_nothing_is_taken:
        return _NOTHING
    # The spec as it is now, unchecked: a request to preserve counts even if that spec was never accepted.
    return Manifests([_as_manifest(body)], [], ref.namespace, [])


def _as_manifest(body: Json) -> Json:
    ref = Ref.of(body)
    metadata = {"name": ref.name, "namespace": ref.namespace, "labels": labels_of(body)}
    return {"apiVersion": body["apiVersion"], "kind": ref.kind, "metadata": metadata, "spec": spec_of(body)}


def _checked_manifests(body: Json, context: Context) -> Manifests:
    ref = Ref.of(body)
    document = Document(_as_manifest(body), str(ref))
    manifests = sort_documents([document], KINDS, lambda: ref.namespace, context.check_specs)
    for path in _foreign_references(spec_of(body), ref.namespace, ("spec",)):
        raise InvalidInput(document.problem(path, "must be the resource's own: the operator reads no other's Secrets"))
    return manifests


def _attempt(body: Json, now: float) -> str:
    """What a task tries once, such as a look at the disks, the operator tries once under each of these."""
    return digest(
        [*(dig(body, "metadata", key) for key in ("uid", "generation", "annotations")), now // _ATTEMPT_SECONDS]
    )


def _foreign_references(value: Any, namespace: str, path: FieldPath) -> Iterator[FieldPath]:
    """A reference is a field whose name ends in Ref."""
    if (
        isinstance(value, dict)
        and str(path[-1]).endswith("Ref")
        and value.get("namespace") not in (None, "", namespace)
    ):
        yield (*path, "namespace")
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _foreign_references(item, namespace, (*path, key))
