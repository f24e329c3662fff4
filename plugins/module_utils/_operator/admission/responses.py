"""The AdmissionReviews with which the webhooks answer."""

from __future__ import annotations

import base64
import json
from collections.abc import Iterable

from ..._core.objects import Json, present

# If the warnings of a request are longer in all, the API server cuts each one short. Others may warn too.
_ROOM_FOR_WARNINGS = 3500
_LONGEST_WARNING = 1500


def admitted(uid: str, warnings: Iterable[str] = ()) -> Json:
    return _review(uid, allowed=True, **present({"warnings": _that_fit(warnings)}))


def denied(uid: str, message: str) -> Json:
    return _review(uid, allowed=False, status={"code": 403, "reason": "Forbidden", "message": message})


def patched(uid: str, operations: list[Json]) -> Json:
    patch = base64.b64encode(json.dumps(operations).encode()).decode()
    return _review(uid, allowed=True, patchType="JSONPatch", patch=patch)


def _review(uid: str, **response: object) -> Json:
    return {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": {"uid": uid, **response}}


def _that_fit(warnings: Iterable[str]) -> list[str]:
    lines = list(dict.fromkeys(_as_header(warning) for warning in warnings))
    room = _ROOM_FOR_WARNINGS
    for index, line in enumerate(lines):
        room -= len(line)
        if room < 0:
            return [*lines[:index], f"and {len(lines) - index} more, which the resource's status.warnings will show"]
    return lines


def _as_header(warning: str) -> str:
    """A warning travels as an HTTP header, and is dropped if it has a line break or another control character."""
    line = "".join(character if character.isprintable() else " " for character in warning)
    return line if len(line) <= _LONGEST_WARNING else f"{line[:_LONGEST_WARNING]}..."
