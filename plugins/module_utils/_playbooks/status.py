"""Reading the state of resources, as data and as a table."""

from __future__ import annotations

import json
from collections.abc import Sequence

from .._core.errors import DaytwoError, InvalidInput, Unreachable
from .._core.libraries import jmespath
from .._core.objects import Json, Ref
from .._engine.context import MANIFEST_OPTIONS, Context, Operation
from .._kinds import KINDS
from .._kube.live import Live

_COLUMNS = ("kind", "namespace", "name", "ready", "phase", "summary")


class KindInfo(Operation):
    options = MANIFEST_OPTIONS

    def __init__(self, kind: str | None = None) -> None:
        self._kind = kind

    def needs_valid_specs(self, params: Json) -> bool:
        return False

    def run(self, context: Context) -> Json:
        refs = context.manifests.refs(self._kind)
        live = context.look(refs)
        resources = [status_of(ref, live, context) for ref in refs]
        result = {"changed": False, "ready": all(each["ready"] for each in resources), "resources": resources}
        errors = [f"{ref}: {each['error']}" for ref, each in zip(refs, resources, strict=True) if each["error"]]
        return {**result, "failed": True, "msg": "\n".join(errors)} if errors else result


def status_of(ref: Ref, live: Live, context: Context) -> Json:
    component = next(kind for kind in KINDS if kind.name == ref.kind).component()
    try:
        return {**ref._asdict(), "error": "", **context.without_hidden(component.status(ref, live, context))}
    except Unreachable:
        raise
    except DaytwoError as error:
        text = context.safe_text(error)
        return {**ref._asdict(), "error": text, "ready": False, "phase": "Unknown", "summary": text}


class StatusInfo(KindInfo):
    options = {**MANIFEST_OPTIONS, "query": {"type": "str"}}

    def run(self, context: Context) -> Json:
        try:
            query = jmespath.compile(context.params["query"]) if context.params["query"] else None
            result = super().run(context)
            result["table"] = table(result["resources"])
            if query:
                result["result"] = query.search(result["resources"])
        except jmespath.exceptions.JMESPathError as error:
            raise InvalidInput(f"query: {error}") from None
        context.say(json.dumps(result["result"], indent=2, ensure_ascii=False) if query else result["table"])
        return result


def table(resources: Sequence[Json]) -> str:
    rows = [[column.upper() for column in _COLUMNS]]
    for each in resources:
        cells = {**each, "ready": "yes" if each["ready"] else "no"}
        rows.append([cells[column] for column in _COLUMNS])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
