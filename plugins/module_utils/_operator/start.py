"""The start of a reconcile: from a custom resource to the manifests of a run."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .._core.errors import InvalidInput, Refusal
from .._core.objects import FieldPath, Json, Ref, annotation, dig, digest, labels_of
from .._core.resources import Manifests, sort_documents
from .._core.sources import Document
from .._engine.context import Context
from .._engine.record import Record
from .._kinds import KINDS
from .._kube import connection
from .._kube.api_types import JOB, SECRET
from .._kube.workloads import is_terminating
from .._playbooks.runs import GENERAL, StartRun
from .catalog import ADOPT, CONFIRM_DELETE, CONFIRM_WIPE, RELEASE, SERVED, SWEEP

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
        params, memory, started = context.params, context.memory, time.time()
        ref = Ref(params["kind"], params["namespace"], params["name"])
        # The operator's cache may be behind, so the resource can be gone, or going, by now.
        body = context.client.get(SERVED[ref.kind].api, ref.namespace, ref.name)
        if body and is_terminating(body) != params["finalizing"]:
            body = None
        is_released = annotation(body, RELEASE) == "true"
        is_active = bool(body) and not is_released
        manifests, accepted = _NOTHING, None
        try:
            if body and is_active and ref.kind != SWEEP.name:
                accepted = _spec_to_heal_by(ref, context)
                manifests = _manifests(body, context)
        except (InvalidInput, Refusal) as error:
            # What was never accepted has nothing to delete.
            memory.put("errors", {} if params["finalizing"] else {GENERAL: str(error)})
            memory.put("is invalid", True)
        if any(each["spec"] == accepted for each in manifests.resources):
            manifests = replace(manifests, are_accepted=True)
        facts = {"ref": ref, "body": body, "started": started, "finalizing": params["finalizing"]}
        has_older_spec = accepted is not None and not manifests.are_accepted
        memory.put("reconcile", {**facts, "is_released": is_released, "has_older_spec": has_older_spec})
        memory.put("attempt", _attempt(body or {}, started))
        memory.put("another run sweeps", ref.kind != SWEEP.name)
        memory.put("steps", [])
        memory.put("watched namespaces", params["watch_namespaces"])
        memory.put("shared namespaces", params["shared_namespaces"])
        return {
            **self.begin(manifests, context),
            "sweep": is_active and ref.kind == SWEEP.name,
            "adopt": [each for each in _handles(body, ADOPT) if each.split("/")[1:-1] == [ref.namespace]],
            "confirm_delete": [each for each in _handles(body, CONFIRM_DELETE) if each == ref.handle],
            "confirm_wipe": _handles(body, CONFIRM_WIPE),
        }


def _handles(body: Json | None, key: str) -> list[str]:
    """Only plain names, since these become variables."""
    return [each for each in annotation(body, key).replace(",", " ").split() if re.fullmatch(r"[\w./-]+", each)]


def _manifests(body: Json, context: Context) -> Manifests:
    ref, spec = Ref.of(body), body.get("spec", {})
    metadata = {"name": ref.name, "namespace": ref.namespace, "labels": labels_of(body)}
    document = Document(
        {"apiVersion": body["apiVersion"], "kind": ref.kind, "metadata": metadata, "spec": spec}, str(ref)
    )
    manifests = sort_documents([document], KINDS, lambda: ref.namespace, context.check_specs)
    if not context.check_specs:
        return manifests if _owns_anything(ref, context) else _NOTHING
    for path in _foreign_references(spec, ref.namespace, ("spec",)):
        raise InvalidInput(document.problem(path, "must be the resource's own: the operator reads no other's Secrets"))
    return manifests


def _owns_anything(ref: Ref, context: Context) -> bool:
    """What was refused at the start, as beside Rook, would be refused its deletion too."""
    live, served = context.look([ref]), SERVED[ref.kind]
    return any(live.owned(ref, api) for api in (SECRET, *served.children, *([JOB] if served.is_ceph_cluster else [])))


def _spec_to_heal_by(ref: Ref, context: Context) -> Json | None:
    if not SERVED[ref.kind].is_ceph_cluster or context.params["finalizing"]:
        return None
    record = Record.among(context.look([ref]).owned(ref, SECRET), ref)
    return dict(record.get("spec")) if record.is_accepted and not record.get("deleting") else None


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
