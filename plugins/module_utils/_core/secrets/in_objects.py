"""Finding the secrets in an object. A sensitive name hides all below it, but for references to Secrets."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable
from typing import Any

from .objects import Json
from .secret_names import (
    is_auth_section,
    is_auth_setting,
    is_gibberish,
    is_harmless,
    is_made_of_words,
    is_object_name,
    is_reference,
    is_secret_name,
    is_webhook,
    last_word,
    may_name_a_secret,
    reads_as_a_name,
)
from .secrets_in_text import argument_spans, secret_spans
from .value_ends import Span

# Where a value stands: its keys, and the names of the list items on the way.
Place = tuple[str, ...]
# Is given each text with the spans of its secrets, and returns what to show for it.
Rewrite = Callable[[Place, str, list[Span]], str]

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_ALWAYS_HIDDEN = ("binaryData", LAST_APPLIED)
_ONLY_REFERENCES = ("cephConfigFromSecret", "rgwConfigFromSecret")
_PAIR_NAMES = ("name", "Name", "key", "Key", "header", "path")
_PAIR_VALUES = ("value", "Value", "values", "val", "string", "stringValue", "default", "defaultValue")
# Beside these, `key` is that of a label or a taint.
_BESIDE_A_HARMLESS_KEY = {"operator", "effect"}
# In a list, and beside these, it is that of a tag or a Secret, if it is made of words.
_BESIDE_A_NAMING_KEY = {"value", "Value", "values", "path"}
_COMMAND_FIELDS = ("command", "args")
# Within one item of a list, these neither end an argument nor a command.
_SHELL_SIGN = re.compile(r"[\s;|&\"'`\\,(\[{]")
_REFERENCE_FIELDS = {"name", "secretName", "namespace", "kind", "key", "optional", "items", "defaultMode"}
# Any other key below a sensitive name may be the secret itself, as in a table of tokens.
_FIELD_NAME = re.compile(r"[A-Za-z_.-]{1,40}")


def rewritten(body: Json, rewrite: Rewrite, is_secret: bool = False) -> Json:
    """A copy, in which every text has been through `rewrite`."""
    return _Walk(rewrite).mapping(body, (), is_secret or body.get("kind") == "Secret")


class _Walk:
    def __init__(self, rewrite: Rewrite) -> None:
        self._rewrite = rewrite

    def _shown(self, value: Any, place: Place, is_item: bool = False) -> Any:
        if isinstance(value, str):
            return self._rewrite(place, value, secret_spans(value))
        if isinstance(value, dict):
            return self.mapping(value, place, value.get("kind") == "Secret", is_item=is_item)
        if isinstance(value, list | tuple):
            if _is_name_and_secret(value):
                return [self._shown(value[0], place), self._whole(value[1], (*place, value[0]))]
            if len(value) > 1 and _is_flat(value):
                return self._arguments([], value, place)
            return [self._shown(item, _place_of_item(place, item), is_item=True) for item in value]
        return value

    def mapping(
        self, fields: Json, place: Place, is_secret: bool, is_item: bool = False, is_auth: bool = False
    ) -> Json:
        pair_name = "" if fields.keys().isdisjoint(_PAIR_VALUES) else _names_a_secret_value(fields)
        result: Json = {}
        for key, value in fields.items():
            here, field = (*place, key), str(key)
            if (is_secret and key in ("data", "stringData")) or key in _ALWAYS_HIDDEN:
                shown = self._entries(value, here)
            elif key in _ONLY_REFERENCES:
                shown = value
            elif pair_name and key in _PAIR_VALUES:
                shown = self._hidden(value, (*place, pair_name), pair_name)
            elif isinstance(value, dict) and _is_part_of_auth(field, is_auth):
                shown = self.mapping(value, here, value.get("kind") == "Secret", is_auth=True)
            elif _hides_its_value(field, value, is_auth) and not _is_exempt(field, fields, place, is_item):
                shown = self._hidden(value, here, field)
            elif key == "args" and _is_flat(value) and _is_flat(fields.get("command")):
                shown = self._arguments(fields["command"], value, here)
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

    def _arguments(self, command: Any, items: Any, place: Place) -> list[Any]:
        """An argument may be a secret because of the flag before it, or because of the program."""
        words = [_SHELL_SIGN.sub("~", str(item)) or "~" for item in (*command, *items)]
        is_command = any(field in _COMMAND_FIELDS for field in place[-1:])
        starts = [start for start, end in argument_spans(" ".join(words), is_command) if start < end]
        result, offset, flag = [], sum(len(word) + 1 for word in words[: len(command)]), ""
        for item, word in zip(items, words[len(command) :], strict=True):
            text, first = str(item), bisect_left(starts, offset)
            spans = secret_spans(text)
            start = starts[first] - offset if first < len(starts) else len(text)
            is_plain = item is None or isinstance(item, bool) or is_harmless("", text)
            if start < (spans[0][0] if spans else len(text)) and not is_plain:
                spans = [(start, len(text))]
            here = (*place, flag) if flag and spans else place
            result.append(self._rewrite(here, text, spans) if spans or isinstance(item, str) else item)
            offset += len(word) + 1
            flag = text if text.startswith("-") and "=" not in text else ""
        return result


def _is_name_and_secret(items: Any) -> bool:
    is_pair = len(items) == 2 and all(isinstance(item, str) for item in items) and items[0].isidentifier()
    return is_pair and is_secret_name(items[0]) and is_gibberish(items[1])


def _is_flat(value: Any) -> bool:
    return isinstance(value, list | tuple) and not any(isinstance(item, dict | list | tuple) for item in value)


def _place_of_item(place: Place, item: Any) -> Place:
    return (*place, f"{item['name']}[]") if isinstance(item, dict) and isinstance(item.get("name"), str) else place


def _names_a_secret_value(fields: Json) -> str:
    """As in a container's env, a probe's headers and a JSON patch."""
    names = [name for name in map(fields.get, _PAIR_NAMES) if isinstance(name, str)]
    return next((name for name in names if is_secret_name(name) or is_webhook(name, fields.get("value"))), "")


def _is_part_of_auth(field: str, is_within_auth: bool) -> bool:
    return is_auth_section(field) or (is_within_auth and not (is_secret_name(field) or is_reference(field)))


def _hides_its_value(field: str, value: Any, is_within_auth: bool) -> bool:
    return is_secret_name(field) or is_webhook(field, value) or (is_within_auth and not is_auth_setting(field))


def _is_exempt(field: str, fields: Json, place: Place, is_item: bool) -> bool:
    value = fields.get(field)
    if field == "secretKey":  # of an ExternalSecret
        return "remoteRef" in fields
    if field in ("key", "Key"):
        if any(map(_refers, place[-1:])) or not _BESIDE_A_HARMLESS_KEY.isdisjoint(fields):
            return True
        return is_item and not _BESIDE_A_NAMING_KEY.isdisjoint(fields) and is_made_of_words(str(value))
    if is_reference(field):
        # With capitals only, or underscores, it is a variable, as in a ConfigMap for envFrom.
        is_variable = field.isupper() or "_" in field
        return _only_names(value) and not (is_variable and may_name_a_secret(field))
    return field == "serviceAccountToken" and isinstance(value, dict)


def _only_names(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_only_names, value))
    if isinstance(value, dict):
        return value.keys() <= _REFERENCE_FIELDS and is_object_name(value.get("secretName") or value.get("name"))
    return reads_as_a_name(value)


def _refers(name: Any) -> bool:
    return name in ("tolerations", "configMap", "items") or is_reference(str(name))


def _is_reference_to_a_secret(name: str, fields: Json) -> bool:
    """In a list of `secrets`, a `key` may be the secret itself."""
    known = {"secret": _REFERENCE_FIELDS, "secrets": _REFERENCE_FIELDS - {"key"}}.get(last_word(name), set())
    target = fields.get("secretName") or fields.get("name")
    return fields.keys() <= known and is_object_name(target)
