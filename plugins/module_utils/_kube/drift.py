"""Whether an object needs a write, decided without asking the server.

An annotation holds the digest of what we last applied, which shows changes in what we want. Changes by others
show in `managedFields`: whoever edits or removes one of our fields takes it from us. Values are not compared,
so the server's defaults, its normalised quantities and mutating webhooks are never mistaken for drift.
"""

from __future__ import annotations

import functools
import json
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from .._core.objects import FieldPath, Json, annotation, dig, digest, merged
from .client import FIELD_MANAGER

APPLIED = "daytwo.io/applied"
_REPLICAS = ("spec", "replicas")
# What the API server fills in within those parts of a pod that are only ever replaced as a whole.
_DEFAULTS_IN_PODS = (("apiVersion", "v1"), ("divisor", "0"), ("expirationSeconds", 3600))
_DROPPED_FROM_PODS = (
    *("hostNetwork", "hostPID", "hostIPC", "stdin", "stdinOnce", "tty", "readOnly"),
    *("hostPort", "initialDelaySeconds", "partition"),
)


def _fingerprint(wanted: Json) -> str:
    # Replicas are compared by value instead, so that an autoscaler's count can be carried along.
    return digest(merged(wanted, {"spec": {"replicas": None}}) if "spec" in wanted else wanted)


def stamped(wanted: Json) -> Json:
    return merged(wanted, {"metadata": {"annotations": {APPLIED: _fingerprint(wanted)}}})


def is_outdated(live: Json, wanted: Json) -> bool:
    """We want something else than we last applied."""
    return annotation(live, APPLIED) != _fingerprint(wanted) or (
        _differs_in_replicas(live, wanted) and owns(live, *_REPLICAS)
    )


def _differs_in_replicas(live: Json, wanted: Json) -> bool:
    return dig(wanted, *_REPLICAS) not in (None, dig(live, *_REPLICAS))


def drifted_fields(live: Json, wanted: Json) -> list[FieldPath]:
    metadata = {key: value for key, value in wanted["metadata"].items() if key not in ("name", "namespace")}
    content = {key: value for key, value in wanted.items() if key not in ("apiVersion", "kind")}
    lost = [path for path in _lost({**content, "metadata": metadata}, live, _our_fields(live), ()) if path != _REPLICAS]
    return lost + ([_REPLICAS] if _differs_in_replicas(live, wanted) else [])


def is_current(live: Json | None, wanted: Json) -> bool:
    return live is not None and not is_outdated(live, wanted) and not drifted_fields(live, wanted)


def _our_entry(live: Json) -> Json:
    entries = dig(live, "metadata", "managedFields", default=())
    return next((each for each in entries if each["manager"] == FIELD_MANAGER and each["operation"] == "Apply"), {})


def _our_fields(live: Json) -> Json:
    return dict(_our_entry(live).get("fieldsV1", {}))


def owns(live: Json, *path: str) -> bool:
    return dig(_our_fields(live), *(f"f:{key}" for key in path)) is not None


def applied_at(live: Json) -> float:
    """When we last changed it, by the API server's clock."""
    moment = _our_entry(live).get("time")
    return datetime.fromisoformat(moment).timestamp() if moment else 0.0


def _lost(wanted: Any, live: Any, owned: Json, path: FieldPath) -> Iterator[FieldPath]:
    if path and not owned:
        # Ours as a whole, or a schemaless map whose every key was taken; only the values tell which.
        if isinstance(wanted, dict) and live is not None and not holds_values(live, wanted):
            yield path
        return
    members: list[tuple[str | int, Any, Any, Json | None]] = []
    if isinstance(wanted, dict):
        members = [(key, value, dig(live, key), owned.get(f"f:{key}")) for key, value in wanted.items()]
    elif isinstance(wanted, list):
        members = [(index, item, None, _item_fields(item, owned)) for index, item in enumerate(wanted)]
    for key, value, live_value, fields in members:
        if fields is not None:
            yield from _lost(value, live_value, fields, (*path, key))
        elif not _is_hollow(value):
            yield (*path, key)


def _is_hollow(value: Any) -> bool:
    return all(map(_is_hollow, value.values())) if isinstance(value, dict) else value in (None, [])


@functools.lru_cache(maxsize=4096)
def _identity(key: str) -> Any:
    """Every item of a list is compared with every key, and a fleet's objects repeat the same keys."""
    return json.loads(key[2:])


def _item_fields(item: Any, owned: Json) -> Json | None:
    """The entry for a list item, by its key fields; one that the item leaves out has the server's default."""
    candidates = []
    for key, fields in owned.items():
        if key.startswith("v:") and _identity(key) == item:
            return dict(fields)
        if key.startswith("k:") and isinstance(item, dict):
            identity = _identity(key)
            if all(item.get(name, value) == value for name, value in identity.items()):
                candidates.append((any(f"f:{name}" in fields for name in identity.keys() - item.keys()), fields))
    return min(candidates, key=lambda candidate: candidate[0])[1] if candidates else None


def our_view(live: Json, wanted: Json) -> Json:
    """The live object cut down to the fields that we own or want: the "before" of a diff."""
    view: Json = _view(live, wanted, _our_fields(live))
    annotations = view["metadata"].get("annotations", {})
    view["metadata"]["annotations"] = {key: value for key, value in annotations.items() if key != APPLIED}
    if not view["metadata"]["annotations"] and "annotations" not in wanted["metadata"]:
        del view["metadata"]["annotations"]
    return view


def _view(live: Any, wanted: Any, owned: Json | None, is_of_pod: bool = False) -> Any:
    if is_of_pod and owned == {}:  # replaced as a whole, so whatever we no longer want of it goes
        return _without_defaults(live, wanted)
    if isinstance(live, dict):
        wanted, whole = wanted if isinstance(wanted, dict) else {}, owned == {} and not wanted
        view = {
            key: _view(value, wanted.get(key), (owned or {}).get(f"f:{key}"), is_of_pod or key == "template")
            for key, value in live.items()
            if whole or key in wanted or f"f:{key}" in (owned or {})
        }
        return _zero_values(wanted, is_of_pod) | view
    if not isinstance(live, list):
        return live
    pairs = [(item, _counterpart(item, index, wanted or [])) for index, item in enumerate(live)]
    if not any(key.startswith(("k:", "v:")) for key in owned or ()):
        return [item if match is None else _view(item, match, None) for item, match in pairs]
    entries = [(item, match, _item_fields(item, owned or {})) for item, match in pairs]
    return [
        _view(item, match, fields, is_of_pod)
        for item, match, fields in entries
        if match is not None or fields is not None
    ]


def _zero_values(wanted: Json, is_of_pod: bool) -> Json:
    """The server drops fields that hold their zero value, but it keeps most switches and numbers of a pod."""
    zeros = {key: value for key, value in wanted.items() if not value}
    if not is_of_pod:
        return zeros
    return {key: value for key, value in zeros.items() if not isinstance(value, int) or key in _DROPPED_FROM_PODS}


def _without_defaults(live: Any, wanted: Any) -> Any:
    if isinstance(live, list):
        return [_without_defaults(item, _counterpart(item, index, wanted or [])) for index, item in enumerate(live)]
    if not isinstance(live, dict):
        return live
    wanted = wanted if isinstance(wanted, dict) else {}
    given = {key: value for key, value in live.items() if key in wanted or (key, value) not in _DEFAULTS_IN_PODS}
    return _zero_values(wanted, is_of_pod=True) | {
        key: _without_defaults(value, wanted.get(key)) for key, value in given.items()
    }


def _counterpart(item: Any, index: int, wanted: list[Any]) -> Any:
    for key in ("mountPath", "name"):
        if isinstance(item, dict) and key in item:
            return next((each for each in wanted if isinstance(each, dict) and each.get(key) == item[key]), None)
    return wanted[index] if index < len(wanted) else None


def holds_values(live: Any, wanted: Any) -> bool:
    """For objects that we never applied: whether applying would change no value."""
    if isinstance(wanted, dict):
        live = live if isinstance(live, dict) else {}
        return all(holds_values(live.get(key), value) for key, value in wanted.items())
    if isinstance(wanted, list) and isinstance(live, list):
        return len(live) == len(wanted) and all(map(holds_values, live, wanted))
    return live == wanted or (live is None and not wanted)
