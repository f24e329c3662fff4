"""Reading the state of resources, as data and as a table."""

from __future__ import annotations

import json
from collections.abc import Sequence

from .._core.errors import DaytwoError, InvalidInput, Unreachable
from .._core.libraries import jmespath
from .._core.objects import Json, Ref
from .._engine.context import Context, Operation
from .._engine.options import MANIFEST_OPTIONS
from .._kinds import KINDS
from .._kube.live import Live

_COLUMNS = ("kind", "namespace", "name", "ready", "phase", "summary")


class KindInfo(Operation):
    """Reads the status of the resources of one kind, or of all kinds."""

    options = MANIFEST_OPTIONS

    def __init__(self, kind: str | None = None) -> None:
        self._kind = kind

    def needs_valid_specs(self, params: Json) -> bool:
        return False

    def run(self, context: Context) -> Json:
        refs = context.manifests.refs(self._kind)
        live = context.look(refs)
        resources = []
        errors = []
        for ref in refs:
            status = status_of(ref, live, context)
            resources.append(status)
            if status["error"]:
                errors.append(f"{ref}: {status['error']}")
        result = {"changed": False, "ready": all(status["ready"] for status in resources), "resources": resources}
        if errors:
            return {**result, "failed": True, "msg": "\n".join(errors)}
        return result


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
    """Also prints the statuses as a table, or else the answer to a JMESPath query."""

    options = {**MANIFEST_OPTIONS, "query": {"type": "str"}}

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
        return result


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
