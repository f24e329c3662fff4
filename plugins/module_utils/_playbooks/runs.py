"""A run: several tasks that share one reading of the manifests, their Leases, and one verdict at the end."""

from __future__ import annotations

import contextlib
import time

from .._core import libraries
from .._core.errors import DaytwoError, InvalidInput
from .._core.objects import Json, Ref
from .._core.resources import Manifests, sort_documents
from .._core.secrets.known import secrets_among
from .._engine.context import ALREADY_READ, Context, Operation, new_lease_holder
from .._engine.history import hidden_values_of
from .._engine.memory import Memory
from .._engine.options import MANIFEST_OPTIONS
from .._engine.record import Record, record_ref
from .._engine.safety.consent import CONFIRM_CHANGE_OPTION
from .._input.helm.expansion import has_values
from .._kinds import KINDS
from .._kube import connection
from .._kube.api_types import SECRET
from .._kube.live import Live
from .._kube.ownership import KEYS, PART_LABEL
from . import parts

REFERENCE_PREFIX = "daytwo-run:"
# The key of an error that is no single resource's.
GENERAL = ""
_NOT_REACHED = {"changed": False, "ready": False, "waiting_for": "", "error": "the run stopped before it"}
_REFERENCE_OPTIONS: Json = {**connection.OPTIONS, "reference": {"type": "str", "required": True}}


class StartRun(Operation):
    reading_options = {**MANIFEST_OPTIONS, **CONFIRM_CHANGE_OPTION}
    options = {
        **MANIFEST_OPTIONS,
        "validate_specs": {"type": "bool", "default": True},
        "use_accepted_specs": {"type": "bool", "default": False},
    }
    controller_only = True

    def needs_valid_specs(self, params: Json) -> bool:
        return params["validate_specs"] and not params["use_accepted_specs"]

    def run(self, context: Context) -> Json:
        if context.params["use_accepted_specs"]:
            return self.begin(_accepted_manifests(context), context)
        return self.begin(context.manifests, context)

    def shows_old_values(self, context: Context) -> bool:
        return context.diff_mode and not context.steps_run_elsewhere

    def begin(self, manifests: Manifests, context: Context) -> Json:
        """Stores what the run's later tasks need, and returns the module's result."""
        if self.shows_old_values(context):
            refs = manifests.refs()
            live = Live(context.client, [ref.namespace for ref in refs])
            context.redactor.hide(hidden_values_of([record_ref(ref) for ref in refs], live))
        warnings = [context.safe_text(warning) for warning in manifests.warnings]
        context.memory.put("manifests", {**vars(manifests), "warnings": warnings})
        context.memory.put("hidden", context.redactor.hidden)
        context.memory.put("found secrets", context.redactor.found)
        context.memory.put("holder", new_lease_holder())
        return {
            "changed": False,
            "kinds": sorted({ref.kind for ref in manifests.refs()}),
            "object_kinds": sorted({body["kind"] for body in manifests.objects}),
            "resource_count": len(manifests.resources),
            "object_count": len(manifests.objects),
            "parts": parts.needed(parts.TO_APPLY, manifests),
            "parts_to_delete": parts.needed(parts.TO_DELETE, manifests),
        }


def go_on_with(pruned: Manifests, context: Context) -> None:
    """Gives the run's later steps other manifests. The run's report still has the resources that it has applied."""
    context.memory.put("applied", context.memory.get("manifests")["resources"])
    context.memory.put("manifests", vars(pruned))
    found = secrets_among([*pruned.resources, *pruned.objects])
    passwords, suspects = context.memory.get("found secrets", ([], []))
    context.memory.put("found secrets", ([*passwords, *found.passwords], [*suspects, *found.suspects]))


def _accepted_manifests(context: Context) -> Manifests:
    """Builds the manifests from the specs that the records hold.

    The given manifests only say where to look: a file may be older than what was last applied.
    """
    if context.params["manifests"] or has_values(context.params):
        namespaces = sorted({ref.namespace for ref in context.manifests.refs()})
    else:
        namespaces = [context.default_namespace()]
    live = Live(context.client, namespaces)
    resources = []
    for namespace in namespaces:
        resources += _accepted_resources_in(namespace, live)
    if not resources:
        raise InvalidInput(_why_nothing_is_accepted(namespaces, live))
    context.look_for_secrets(resources)
    return Manifests(resources, [], "", [], are_accepted=True)


def _accepted_resources_in(namespace: str, live: Live) -> list[Json]:
    api_versions = {kind.name: kind.api_version for kind in KINDS}
    return [
        {
            "apiVersion": api_versions[ref.kind],
            "kind": ref.kind,
            "metadata": {"name": ref.name, "namespace": namespace},
            "spec": record.spec,
        }
        for ref, record in Record.all_in(namespace, live).items()
        if record.is_accepted and ref.kind in api_versions
    ]


def _why_nothing_is_accepted(namespaces: list[str], live: Live) -> str:
    where = f"the namespace {', '.join(namespaces)}"
    if any(live.items(SECRET, namespace, f"{PART_LABEL}={KEYS}") for namespace in namespaces):
        return f"{where} has keys, but its record with the accepted spec is gone; apply the manifest"
    return f"nothing has been applied in {where}"


def portable_manifests(context: Context) -> Json:
    """Returns the objects themselves, for a module that cannot see the controller's files or memory."""
    documents = context.documents()
    if not libraries.MISSING:
        # Checked here too, where errors can name the file and line. The namespace is the module's to find.
        sort_documents(documents, KINDS, lambda: "", context.check_specs)
    return {ALREADY_READ: [document.body for document in documents], "hidden": context.redactor.hidden}


def has_stopped(memory: Memory) -> bool:
    """Whether there was a failure that is no single resource's. The remaining steps then do nothing."""
    return GENERAL in memory.get("errors", {}) or bool(memory.get("unreachable"))


def note_step(name: str, started: float, result: Json, context: Context) -> None:
    """Adds a step to the account of the run's steps, if the run has asked for one."""
    steps = context.memory.get("steps")
    if steps is None:
        return
    step = {
        "name": name,
        "started": started,
        "ended": time.time(),
        "failed": bool(result.get("failed")),
        "plan": result.get("plan", []),
        "warnings": context.warnings,
    }
    context.memory.put("steps", [*steps, step])


def note_result(result: Json, memory: Memory) -> Json:
    """Keeps a step's result for the end of the run.

    It returns the result without its failure, so that the play goes on with the other resources.
    """
    summaries = memory.get("summaries", {})
    errors = memory.get("errors", {})
    a_resource_has_failed = False
    for summary in result.get("resources", ()):
        key = str(Ref(summary["kind"], summary["namespace"], summary["name"]))
        summaries[key] = _combined(summaries.get(key, {}), summary)
        if summary["error"]:
            errors[key] = summary["error"]
            a_resource_has_failed = True
    if result.get("failed") and not a_resource_has_failed:
        errors[GENERAL] = result.get("msg", "failed")
    memory.put("summaries", summaries)
    memory.put("errors", errors)
    return {key: value for key, value in result.items() if key not in ("failed", "exception")}


def _combined(earlier: Json, latest: Json) -> Json:
    """Sums up a resource over the steps so far. It waits for whatever the first step that waited did."""
    return {
        **earlier,
        **latest,
        "changed": latest["changed"] or earlier.get("changed", False),
        "ready": latest["ready"] and earlier.get("ready", True),
        "waiting_for": earlier.get("waiting_for") or latest["waiting_for"],
    }


class PublishRun(Operation):
    """It stands before the task that fails, so that the cause of a failure is the last thing that a run prints."""

    options = _REFERENCE_OPTIONS
    controller_only = True

    def run(self, context: Context) -> Json:
        resources = _final_summaries(context.memory)
        is_ready = not context.memory.get("errors") and all(summary["ready"] for summary in resources)
        return {"changed": False, "ready": is_ready, "resources": resources, "published": {"daytwo_status": resources}}


class FinishRun(Operation):
    options = _REFERENCE_OPTIONS
    controller_only = True

    def run(self, context: Context) -> Json:
        memory = context.memory
        if not memory.get("unreachable"):
            _release_leases(context)
        errors = memory.get("errors", {})
        resources = _final_summaries(memory)
        is_ready = not errors and all(summary["ready"] for summary in resources)
        result = {"changed": False, "ready": is_ready, "resources": resources}
        if not errors:
            return result
        if memory.get("unreachable"):
            last_error = list(errors.values())[-1]
            return {**result, "failed": True, "msg": last_error}
        return {**result, "failed": True, "msg": "\n".join(error_lines(memory))}


def error_lines(memory: Memory) -> list[str]:
    """Returns the run's errors, each with the resource that it is about."""
    errors = memory.get("errors", {})
    return [text if subject == GENERAL else f"{subject}: {text}" for subject, text in errors.items()]


def _release_leases(context: Context) -> None:
    for lease in context.memory.get("leases", ()):
        with contextlib.suppress(DaytwoError):  # it expires by itself
            context.leases.release(Ref(*lease))


def _final_summaries(memory: Memory) -> list[Json]:
    """Returns a summary for each resource of the run.

    One that no step has reported on is left out, unless the run has stopped: a playbook for one component has no step
    for the other kinds among the manifests.
    """
    by_resource = memory.get("summaries", {})
    summaries = []
    applied = memory.get("applied")
    pruned = {Ref.of(body) for body in memory.get("manifests")["resources"]} if applied is not None else set()
    for body in [*(applied or ()), *memory.get("manifests")["resources"]]:
        ref = Ref.of(body)
        if str(ref) in by_resource:
            summaries.append({**by_resource[str(ref)], "pruned": True} if ref in pruned else by_resource[str(ref)])
        elif has_stopped(memory):
            summaries.append({**ref._asdict(), **_NOT_REACHED})
    return summaries
