"""Finding the secrets in an object. A sensitive name hides all below it, but for references to Secrets."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from .objects import Json
from .secret_names import is_harmless, is_reference, is_secret_name, last_word
from .secrets_in_text import Span, secret_spans

# Where a value stands: its keys, and the names of the list items on the way.
Place = tuple[str, ...]
# Is given each text with the spans of its secrets, and returns what to show for it.
Rewrite = Callable[[Place, str, list[Span]], str]

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_ALWAYS_HIDDEN = ("binaryData", LAST_APPLIED)
_ONLY_REFERENCES = ("cephConfigFromSecret", "rgwConfigFromSecret")
_PAIR_NAMES = ("name", "Name", "key", "Key", "header", "path")
_PAIR_VALUES = ("value", "Value", "values", "default")
# Beside these, `key` is that of a label, a taint or a Secret.
_BESIDE_A_HARMLESS_KEY = {"operator", "effect", "value", "Value", "values", "path"}
_REFERENCE_FIELDS = {"name", "secretName", "namespace", "kind", "key", "optional", "items", "defaultMode"}
_OBJECT_NAME = re.compile(r"[a-z0-9][a-z0-9.-]{0,252}")
# Any other key below a sensitive name may be the secret itself, as in a table of tokens.
_FIELD_NAME = re.compile(r"[A-Za-z_.-]{1,40}")


def rewritten(body: Json, rewrite: Rewrite, is_secret: bool = False) -> Json:
    """A copy, in which every text has been through `rewrite`."""
    return _Walk(rewrite).mapping(body, (), is_secret or body.get("kind") == "Secret")


class _Walk:
    def __init__(self, rewrite: Rewrite) -> None:
        self._rewrite = rewrite

    def _shown(self, value: Any, place: Place) -> Any:
        if isinstance(value, str):
            return self._rewrite(place, value, secret_spans(value))
        if isinstance(value, dict):
            return self.mapping(value, place, value.get("kind") == "Secret")
        if isinstance(value, list | tuple):
            if len(value) > 1 and all(isinstance(item, str | int) for item in value):
                return self._arguments(value, place)
            return [self._shown(item, _place_of_item(place, item)) for item in value]
        return value

    def mapping(self, fields: Json, place: Place, is_secret: bool) -> Json:
        is_pair = not fields.keys().isdisjoint(_PAIR_VALUES) and _names_a_secret_value(fields)
        result: Json = {}
        for key, value in fields.items():
            here, field = (*place, key), str(key)
            if (is_secret and key in ("data", "stringData")) or key in _ALWAYS_HIDDEN:
                shown = self._entries(value, here)
            elif key in _ONLY_REFERENCES:
                shown = value
            elif is_pair and key in _PAIR_VALUES:
                shown = self._hidden(value, here, _names_a_secret_value(fields))
            elif is_secret_name(field) and not _is_exempt(field, value, fields, place):
                shown = self._hidden(value, here, field)
            else:
                shown = self._shown(value, here)
            result[self._key(key, place, result)] = shown
        return result

    def _key(self, key: Any, place: Place, taken: Json, is_hidden: bool = False) -> Any:
        """`{password:x}`, with no space, is a key."""
        if not isinstance(key, str) or _FIELD_NAME.fullmatch(key):
            return key
        shown = self._rewrite((*place, "?"), key, [(0, len(key))] if is_hidden else secret_spans(key))
        return f"{shown} {len(taken) + 1}" if shown in taken else shown

    def _entries(self, data: Any, place: Place) -> Any:
        """Of a Secret, only the keys show."""
        if not isinstance(data, dict):
            return self._whole(data, place)
        result: Json = {}
        for key, value in data.items():
            result[self._key(key, place, result)] = self._whole(value, (*place, key))
        return result

    def _whole(self, value: Any, place: Place) -> str:
        return self._rewrite(place, str(value), [(0, len(str(value)))])

    def _hidden(self, value: Any, place: Place, name: str) -> Any:
        if isinstance(value, list | tuple):
            return [self._hidden(item, _place_of_item(place, item), name) for item in value]
        if not isinstance(value, dict):
            is_shown = value is None or isinstance(value, bool) or is_harmless(name, str(value))
            return value if is_shown else self._whole(value, place)
        if _is_reference_to_a_secret(name, value):
            return self.mapping(value, (*place, "ref"), is_secret=False)
        result: Json = {}
        for key, item in value.items():
            here = (*place, key)
            is_name = key == "secretName" or (last_word(str(key)) == "ref" and isinstance(item, dict))
            shown = self._shown(item, here) if is_name else self._hidden(item, here, str(key))
            result[self._key(key, place, result, is_hidden=True)] = shown
        return result

    def _arguments(self, items: Any, place: Place) -> list[Any]:
        result = []
        for before, item in pairwise(["", *items]):
            spans = _spans_in_argument(str(items[0]), str(before), str(item))
            result.append(self._rewrite(place, str(item), spans) if spans or isinstance(item, str) else item)
        return result


def _spans_in_argument(program: str, before: str, argument: str) -> list[Span]:
    """It may be a secret because of the flag before it, or because of the program."""
    flag = before if before.startswith("-") and "=" not in before else ""
    if not flag and not argument.startswith("-p"):
        return secret_spans(argument)
    lead = f"{program[-40:]} {flag[-100:]} "
    starts = [start - len(lead) for start, _end in secret_spans(lead + argument) if start >= len(lead)]
    own = secret_spans(argument)
    is_by_the_flag = starts and (not own or starts[0] < own[0][0])
    return [(starts[0], len(argument))] if is_by_the_flag else own


def _place_of_item(place: Place, item: Any) -> Place:
    return (*place, f"{item['name']}[]") if isinstance(item, dict) and isinstance(item.get("name"), str) else place


def _names_a_secret_value(fields: Json) -> str:
    """As in a container's env, a probe's headers and a JSON patch."""
    names = (fields.get(key) for key in _PAIR_NAMES)
    return next((name for name in names if isinstance(name, str) and is_secret_name(name)), "")


def _is_exempt(field: str, value: Any, siblings: Json, place: Place) -> bool:
    if field == "secretKey":  # of an ExternalSecret
        return "remoteRef" in siblings
    if field in ("key", "Key"):
        return any(map(_refers, place[-1:])) or not _BESIDE_A_HARMLESS_KEY.isdisjoint(siblings)
    # Sections of settings, in which a password has its own name.
    return isinstance(value, dict) and (last_word(field) == "auth" or field == "serviceAccountToken")


def _refers(name: Any) -> bool:
    return name in ("tolerations", "configMap") or is_reference(str(name))


def _is_reference_to_a_secret(name: str, fields: Json) -> bool:
    """In a list of `secrets`, a `key` may be the secret itself."""
    known = {"secret": _REFERENCE_FIELDS, "secrets": _REFERENCE_FIELDS - {"key"}}.get(last_word(name), set())
    target = fields.get("secretName") or fields.get("name")
    return fields.keys() <= known and isinstance(target, str) and bool(_OBJECT_NAME.fullmatch(target))
