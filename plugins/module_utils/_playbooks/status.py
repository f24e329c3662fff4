"""Reading the state of resources, as data and as a table."""

from __future__ import annotations

import json
from collections.abc import Sequence

from .._core.errors import DaytwoError, InvalidInput, Unreachable
from .._core.libraries import jmespath
from .._core.objects import Json, Ref
from .._engine.context import Context, Operation
from .._engine.options import MANIFEST_OPTIONS
from .._engine.record import Record
from .._kinds import KINDS
from .._kube.live import Live
from . import managed

_COLUMNS = ("kind", "namespace", "name", "ready", "phase", "summary")


class KindInfo(Operation):
    """Reads the status of the resources of one kind, or of all kinds."""

    options = MANIFEST_OPTIONS

    def __init__(self, kind: str | None = None) -> None:
        self._kind = kind

    def needs_valid_specs(self, params: Json) -> bool:
        return False

    def run(self, context: Context) -> Json:
        resources = self.statuses(context)
        errors = [
            f"{Ref(status['kind'], status['namespace'], status['name'])}: {status['error']}"
            for status in resources
            if status["error"]
        ]
        result = {"changed": False, "ready": all(status["ready"] for status in resources), "resources": resources}
        if errors:
            return {**result, "failed": True, "msg": "\n".join(errors)}
        return result

    def statuses(self, context: Context) -> list[Json]:
        refs = context.manifests.refs(self._kind)
        live = context.look(refs)
        return [status_of(ref, live, context) for ref in refs]


def status_of(ref: Ref, live: Live, context: Context) -> Json:
    """Asks the resource's kind for its status. An error is reported in the status, and not raised."""
    kind = next(kind for kind in KINDS if kind.name == ref.kind)
    try:
        return {**ref._asdict(), "error": "", **context.without_hidden(kind.status(ref, live, context))}
    except Unreachable:
        raise
    except DaytwoError as error:
        text = context.safe_text(error)
        return {**ref._asdict(), "error": text, "ready": False, "phase": "Unknown", "summary": text}


class StatusInfo(KindInfo):
    """Prints the statuses as a table, or the answer to a JMESPath query. With no manifests, of all that we manage."""

    options = {**MANIFEST_OPTIONS, "query": {"type": "str"}}
    works_without_manifests = True

    def statuses(self, context: Context) -> list[Json]:
        if not managed.has_no_manifests(context.params):
            return super().statuses(context)
        refs = managed.given_or_managed(context)
        live = context.look(refs)
        records = managed.read_records(refs, live, context)
        return [_as_found_by_its_record(status_of(ref, live, context), records.get(ref)) for ref in refs]

    def run(self, context: Context) -> Json:
        try:
            query = jmespath.compile(context.params["query"]) if context.params["query"] else None
            result = super().run(context)
            result["table"] = _table(result["resources"])
            if query:
                result["result"] = query.search(result["resources"])
        except jmespath.exceptions.JMESPathError as error:
            raise InvalidInput(f"query: {error}") from None
        if query:
            context.say(json.dumps(result["result"], indent=2, ensure_ascii=False))
        else:
            context.say(result["table"])
            if not result["resources"] and managed.has_no_manifests(context.params):
                context.say(managed.nothing_is_managed(context.params))
        return result


def _as_found_by_its_record(status: Json, record: Record | None) -> Json:
    """Says why a resource that does not run is listed. A kind would only call it "not applied"."""
    if status["phase"] != "Absent" or not record or record.deleting:
        return status
    if record.is_accepted:
        return {**status, "summary": "it was applied, and its workloads are gone; apply brings them back"}
    return {**status, "summary": "deleted, or never fully applied; its record and any keys are kept"}


def _table(statuses: Sequence[Json]) -> str:
    rows = [[column.upper() for column in _COLUMNS]]
    for status in statuses:
        cells = {**status, "ready": "yes" if status["ready"] else "no"}
        rows.append([cells[column] for column in _COLUMNS])
    widths = [max(len(cell) for cell in column) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        padded = [cell.ljust(width) for cell, width in zip(row, widths, strict=True)]
        lines.append("  ".join(padded).rstrip())
    return "\n".join(lines)
