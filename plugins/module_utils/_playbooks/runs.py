"""A run: several tasks that share one reading of the manifests, their Leases, and one verdict at the end."""

from __future__ import annotations

import contextlib
import time

from .._core import libraries
from .._core.errors import DaytwoError, InvalidInput
from .._core.objects import Json, Ref
from .._core.resources import Manifests, sort_documents
from .._engine.context import ALREADY_READ, MANIFEST_OPTIONS, Context, Operation, new_holder
from .._engine.memory import Memory
from .._engine.record import Record
from .._input.helm.releases import has_values
from .._kinds import KINDS
from .._kube import connection
from .._kube.api_types import SECRET
from .._kube.live import Live
from .._kube.ownership import KEYS, PART_LABEL

REFERENCE_PREFIX = "daytwo-run:"
# The key of an error that is no single resource's.
GENERAL = ""


class StartRun(Operation):
    options = {
        **MANIFEST_OPTIONS,
        "validate_specs": {"type": "bool", "default": True},
        "use_accepted_specs": {"type": "bool", "default": False},
    }
    controller_only = True

    def needs_valid_specs(self, params: Json) -> bool:
        return params["validate_specs"] and not params["use_accepted_specs"]

    def run(self, context: Context) -> Json:
        return self.begin(_accepted(context) if context.params["use_accepted_specs"] else context.manifests, context)

    def begin(self, manifests: Manifests, context: Context) -> Json:
        context.memory.put("manifests", {**vars(manifests), "warnings": [*map(context.safe_text, manifests.warnings)]})
        context.memory.put("hidden", context.hidden)
        context.memory.put("found secrets", context.found_secrets)
        context.memory.put("holder", new_holder())
        kinds = sorted({ref.kind for ref in manifests.refs()})
        return {
            "changed": False,
            "kinds": kinds,
            "object_kinds": sorted({body["kind"] for body in manifests.objects}),
            "resource_count": len(manifests.resources),
            "object_count": len(manifests.objects),
        }


def _accepted(context: Context) -> Manifests:
    """The manifests only say where to look: a file may be older than what was last applied."""
    if context.params["manifests"] or has_values(context.params):
        namespaces = sorted({ref.namespace for ref in context.manifests.refs()})
    else:
        namespaces = [context.default_namespace()]
    live, versions = Live(context.client, namespaces), {kind.name: kind.api_version for kind in KINDS}
    resources = [
        {
            "apiVersion": versions[ref.kind],
            "kind": ref.kind,
            "metadata": {"name": ref.name, "namespace": namespace},
            "spec": record.get("spec"),
        }
        for namespace in namespaces
        for ref, record in Record.all_in(namespace, live).items()
        if record.is_accepted and ref.kind in versions
    ]
    if not resources:
        where = f"the namespace {', '.join(namespaces)}"
        if any(live.items(SECRET, namespace, f"{PART_LABEL}={KEYS}") for namespace in namespaces):
            raise InvalidInput(f"{where} has keys, but its record with the accepted spec is gone; apply the manifest")
        raise InvalidInput(f"nothing has been applied in {where}")
    context.look_for_secrets(resources)
    return Manifests(resources, [], "", [], are_accepted=True)


def portable_manifests(context: Context) -> Json:
    """The objects themselves, for a module that cannot see the controller's files or memory."""
    documents = context.documents()
    if not libraries.MISSING:
        # Checked here too, where errors can name the file and line. The namespace is the module's to find.
        sort_documents(documents, KINDS, lambda: "", context.check_specs)
    return {ALREADY_READ: [document.body for document in documents], "hidden": context.hidden}


def has_stopped(memory: Memory) -> bool:
    """After a failure that is no single resource's, the remaining steps do nothing."""
    return GENERAL in memory.get("errors", {}) or bool(memory.get("unreachable"))


def note_step(name: str, started: float, result: Json, context: Context) -> None:
    """For a run that has asked for an account of its steps."""
    if (steps := context.memory.get("steps")) is not None:
        step = {"name": name, "started": started, "ended": time.time(), "failed": bool(result.get("failed"))}
        context.memory.put("steps", [*steps, {**step, "plan": result.get("plan", []), "warnings": context.warnings}])


def note_result(result: Json, memory: Memory) -> Json:
    """Keep a step's result for the end of the run, and let the play go on with the other resources."""
    summaries, errors = memory.get("summaries", {}), memory.get("errors", {})
    for summary in result.get("resources", ()):
        key = str(Ref(summary["kind"], summary["namespace"], summary["name"]))
        earlier = summaries.get(key, {})
        summaries[key] = {
            **earlier,
            **summary,
            "changed": summary["changed"] or earlier.get("changed", False),
            "ready": summary["ready"] and earlier.get("ready", True),
            "waiting_for": earlier.get("waiting_for") or summary["waiting_for"],
        }
        if summary["error"]:
            errors[key] = summary["error"]
    if result.get("failed") and not any(summary["error"] for summary in result.get("resources", ())):
        errors[GENERAL] = result.get("msg", "failed")
    memory.put("summaries", summaries)
    memory.put("errors", errors)
    return {key: value for key, value in result.items() if key not in ("failed", "exception")}


class FinishRun(Operation):
    options = {**connection.OPTIONS, "reference": {"type": "str", "required": True}}
    controller_only = True

    def run(self, context: Context) -> Json:
        memory = context.memory
        if not memory.get("unreachable"):
            for lease in memory.get("leases", ()):
                with contextlib.suppress(DaytwoError):  # it expires by itself
                    context.leases.release(Ref(*lease))
        errors, summaries = memory.get("errors", {}), memory.get("summaries", {})
        untouched = {"changed": False, "ready": False, "waiting_for": "", "error": "the run stopped before it"}
        refs = [Ref.of(body) for body in memory.get("manifests")["resources"]]
        # A playbook for one component has no step for the other kinds among the manifests.
        refs = [ref for ref in refs if str(ref) in summaries or has_stopped(memory)]
        resources = [summaries.get(str(ref), {**ref._asdict(), **untouched}) for ref in refs]
        ready = not errors and all(each["ready"] for each in resources)
        result = {"changed": False, "ready": ready, "resources": resources}
        if not errors:
            return result
        if memory.get("unreachable"):
            return {**result, "failed": True, "msg": list(errors.values())[-1]}
        lines = [f"{key}: {text}" if key else text for key, text in errors.items()]
        return {**result, "failed": True, "msg": "\n".join(lines)}
