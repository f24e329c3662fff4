"""Whether an object needs a write, decided without asking the server.

An annotation holds the digest of what we last applied, which shows changes in what we want. Changes by others
show in `managedFields`: whoever edits or removes one of our fields takes it from us. Values are not compared,
so the server's defaults, its normalised quantities and mutating webhooks are never mistaken for drift.

In `managedFields`, `f:name` stands for a field, `k:{"name":"a"}` for the item of a list that has these keys, and
`v:"a"` for the item of a set. An empty mapping means that the value is owned as a whole.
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
# The switches and numbers of a pod that the API server drops when they are false or 0.
_DROPPED_FROM_PODS = (
    *("hostNetwork", "hostPID", "hostIPC", "stdin", "stdinOnce", "tty", "readOnly"),
    *("hostPort", "initialDelaySeconds", "partition"),
)


def _fingerprint(wanted: Json) -> str:
    if "spec" in wanted:
        # Replicas are compared by value instead, so that an autoscaler's count can be carried along.
        wanted = merged(wanted, {"spec": {"replicas": None}})
    return digest(wanted)


def stamped(wanted: Json) -> Json:
    """The object with the annotation that holds its digest, ready to be applied."""
    return merged(wanted, {"metadata": {"annotations": {APPLIED: _fingerprint(wanted)}}})


def is_current(live: Json | None, wanted: Json) -> bool:
    """Whether the object exists and needs no write."""
    return live is not None and not is_outdated(live, wanted) and not drifted_fields(live, wanted)


def is_outdated(live: Json, wanted: Json) -> bool:
    """Whether we want something else than we last applied."""
    if annotation(live, APPLIED) != _fingerprint(wanted):
        return True
    return _differs_in_replicas(live, wanted) and owns(live, *_REPLICAS)


def _differs_in_replicas(live: Json, wanted: Json) -> bool:
    wanted_replicas = dig(wanted, *_REPLICAS)
    return wanted_replicas is not None and wanted_replicas != dig(live, *_REPLICAS)


def drifted_fields(live: Json, wanted: Json) -> list[FieldPath]:
    """The fields that we want and that someone else has changed or removed."""
    # No manager owns what identifies the object.
    ownable = {key: value for key, value in wanted.items() if key not in ("apiVersion", "kind")}
    ownable["metadata"] = {key: value for key, value in wanted["metadata"].items() if key not in ("name", "namespace")}
    drifted = [path for path in _lost_fields(ownable, live, _our_fields(live), ()) if path != _REPLICAS]
    if _differs_in_replicas(live, wanted):
        drifted.append(_REPLICAS)
    return drifted


def holds_values(live: Any, wanted: Any) -> bool:
    """Whether applying would change no value. It is for objects that we never applied, and so own nothing of."""
    if isinstance(wanted, dict):
        live = live if isinstance(live, dict) else {}
        return all(holds_values(live.get(key), value) for key, value in wanted.items())
    if isinstance(wanted, list) and isinstance(live, list):
        return len(live) == len(wanted) and all(map(holds_values, live, wanted))
    return live == wanted or (live is None and not wanted)


def owns(live: Json, *path: str) -> bool:
    """Whether the field at this path is ours."""
    return dig(_our_fields(live), *(f"f:{key}" for key in path)) is not None


def applied_at(live: Json) -> float:
    """When we last changed the object, by the API server's clock. It is 0 if we never did."""
    entries = dig(live, "metadata", "managedFields", default=())
    moment = max((entry.get("time", "") for entry in entries if entry["manager"] == FIELD_MANAGER), default="")
    return datetime.fromisoformat(moment).timestamp() if moment else 0.0


def last_edit_by_others(live: Json) -> str:
    """When anybody else last changed the object, apart from its status. It is empty if nobody has."""
    entries = dig(live, "metadata", "managedFields", default=())
    of_others = [entry for entry in entries if not entry["manager"].startswith(FIELD_MANAGER)]
    return max((entry.get("time", "") for entry in of_others if entry.get("subresource") != "status"), default="")


def _our_entry(live: Json) -> Json:
    entries: list[Json] = dig(live, "metadata", "managedFields", default=())
    for entry in entries:
        if entry["manager"] == FIELD_MANAGER and entry["operation"] == "Apply":
            return entry
    return {}


def _our_fields(live: Json) -> Json:
    return dict(_our_entry(live).get("fieldsV1", {}))


def _lost_fields(wanted: Any, live: Any, owned: Json, path: FieldPath) -> Iterator[FieldPath]:
    """Yields the fields in a wanted value that are no longer ours. `owned` is that value's part of managedFields."""
    if path and not owned:
        # Ours as a whole, or a schemaless map whose every key was taken; only the values tell which.
        if isinstance(wanted, dict) and live is not None and not holds_values(live, wanted):
            yield path
    elif isinstance(wanted, dict):
        for key, value in wanted.items():
            owned_of_field = owned.get(f"f:{key}")
            if owned_of_field is not None:
                yield from _lost_fields(value, dig(live, key), owned_of_field, (*path, key))
            elif not _is_empty(value):
                yield (*path, key)
    elif isinstance(wanted, list):
        yield from _lost_items(wanted, owned, path)


def _lost_items(wanted: list[Any], owned: Json, path: FieldPath) -> Iterator[FieldPath]:
    for index, item in enumerate(wanted):
        owned_of_item = _owned_of_item(item, owned)
        if owned_of_item is not None:
            yield from _lost_fields(item, None, owned_of_item, (*path, index))
        elif not _is_empty(item):
            yield (*path, index)


def _is_empty(value: Any) -> bool:
    """Whether a value has nothing in it that could be owned."""
    if isinstance(value, dict):
        return all(map(_is_empty, value.values()))
    return value in (None, [])


@functools.lru_cache(maxsize=4096)
def _parsed_key(key: str) -> Any:
    """The JSON after `k:` or `v:`. Every item is compared with every key, and many objects have the same keys."""
    return json.loads(key[2:])


def _owned_of_item(item: Any, owned: Json) -> Json | None:
    """The part of managedFields for one item of a list, or None if the item is not ours.

    A key field that the item leaves out, such as a port's protocol, has the server's default. So if several entries
    fit, the one that does not own such a field is taken.
    """
    fitting: list[tuple[Json, Json]] = []
    for key, fields in owned.items():
        if key.startswith("v:") and _parsed_key(key) == item:
            return dict(fields)
        if key.startswith("k:") and isinstance(item, dict):
            key_fields = _parsed_key(key)
            if all(item.get(name, value) == value for name, value in key_fields.items()):
                fitting.append((key_fields, fields))
    for key_fields, fields in fitting:
        left_out = key_fields.keys() - item.keys()
        if not any(f"f:{name}" in fields for name in left_out):
            return fields
    return fitting[0][1] if fitting else None


def our_view(live: Json, wanted: Json) -> Json:
    """The live object cut down to the fields that we own or want. It is the "before" of a diff."""
    view: Json = _view(live, wanted, _our_fields(live))
    metadata = view["metadata"]
    metadata["annotations"] = {key: value for key, value in metadata.get("annotations", {}).items() if key != APPLIED}
    if not metadata["annotations"] and "annotations" not in wanted["metadata"]:
        del metadata["annotations"]
    return view


def _view(live: Any, wanted: Any, owned: Json | None, is_of_pod: bool = False) -> Any:
    """Cuts down one value. `owned` is None if nothing of it is ours, and empty if it is ours as a whole."""
    if is_of_pod and owned == {}:  # replaced as a whole, so whatever we no longer want of it goes
        return _without_defaults(live, wanted)
    if isinstance(live, dict):
        return _view_of_mapping(live, wanted, owned, is_of_pod)
    if not isinstance(live, list):
        return live
    if owned and any(key.startswith(("k:", "v:")) for key in owned):
        return _view_of_merged_list(live, wanted or [], owned, is_of_pod)
    return _view_of_whole_list(live, wanted or [])


def _view_of_mapping(live: Json, wanted: Any, owned: Json | None, is_of_pod: bool) -> Json:
    is_no_longer_wanted = owned == {} and not wanted
    wanted = wanted if isinstance(wanted, dict) else {}
    owned = owned or {}
    view = _dropped_zero_values(wanted, is_of_pod)
    for key, value in live.items():
        if is_no_longer_wanted or key in wanted or f"f:{key}" in owned:
            view[key] = _view(value, wanted.get(key), owned.get(f"f:{key}"), is_of_pod or key == "template")
    return view


def _view_of_merged_list(live: list[Any], wanted: list[Any], owned: Json, is_of_pod: bool) -> list[Any]:
    """Cuts down a list whose items have each their own owner, and leaves out those of others."""
    view = []
    for index, item in enumerate(live):
        wanted_item = _counterpart(item, index, wanted)
        owned_of_item = _owned_of_item(item, owned)
        if wanted_item is not None or owned_of_item is not None:
            view.append(_view(item, wanted_item, owned_of_item, is_of_pod))
    return view


def _view_of_whole_list(live: list[Any], wanted: list[Any]) -> list[Any]:
    """Cuts down a list that is replaced as a whole, so that every item shows."""
    view = []
    for index, item in enumerate(live):
        wanted_item = _counterpart(item, index, wanted)
        view.append(item if wanted_item is None else _view(item, wanted_item, None))
    return view


def _dropped_zero_values(wanted: Json, is_of_pod: bool) -> Json:
    """The wanted fields that the server drops for being empty. It keeps most switches and numbers of a pod."""
    zeros = {key: value for key, value in wanted.items() if not value}
    if not is_of_pod:
        return zeros
    return {key: value for key, value in zeros.items() if not isinstance(value, int) or key in _DROPPED_FROM_PODS}


def _without_defaults(live: Any, wanted: Any) -> Any:
    """A part of a pod, without what the API server has filled in."""
    if isinstance(live, list):
        return [_without_defaults(item, _counterpart(item, index, wanted or [])) for index, item in enumerate(live)]
    if not isinstance(live, dict):
        return live
    wanted = wanted if isinstance(wanted, dict) else {}
    view = _dropped_zero_values(wanted, is_of_pod=True)
    for key, value in live.items():
        if key in wanted or (key, value) not in _DEFAULTS_IN_PODS:
            view[key] = _without_defaults(value, wanted.get(key))
    return view


def _counterpart(item: Any, index: int, wanted: list[Any]) -> Any:
    """The wanted item that stands for a live one: by its mount path, else by its name, else by its position."""
    for key in ("mountPath", "name"):
        if isinstance(item, dict) and key in item:
            return next((other for other in wanted if isinstance(other, dict) and other.get(key) == item[key]), None)
    return wanted[index] if index < len(wanted) else None
