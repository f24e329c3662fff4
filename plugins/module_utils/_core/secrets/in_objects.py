"""Finding the secrets in an object. A sensitive name hides all below it, but for references to Secrets."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable
from typing import Any

from ..objects import Json
from .in_text import argument_spans, secret_spans
from .names import (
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
from .spans import Span

# Where a value stands: its keys, and the names of the list items on the way.
Place = tuple[str, ...]
# Is given each text with the spans of its secrets, and returns what to show for it.
Rewrite = Callable[[Place, str, list[Span]], str]

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_ALWAYS_HIDDEN = ("binaryData", LAST_APPLIED)
# Charts put the digest of a Secret under such a key, and a weak password can be guessed from that.
_CHECKSUM = "checksum/"
_ONLY_REFERENCES = ("cephConfigFromSecret", "rgwConfigFromSecret")
# The two halves of a pair such as {name: PASSWORD, value: x}.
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
    """Makes a copy of an object, in which every text has been through `rewrite`."""
    return _Walk(rewrite).mapping(body, (), is_secret or body.get("kind") == "Secret")


class _Walk:
    def __init__(self, rewrite: Rewrite) -> None:
        self._rewrite = rewrite

    def mapping(
        self, fields: Json, place: Place, is_secret: bool, is_item: bool = False, is_auth: bool = False
    ) -> Json:
        """Copies a mapping. It may be a Secret, an item of a list, or part of an `auth` section."""
        pair_name = _secret_name_of_pair(fields)
        result: Json = {}
        for key, value in fields.items():
            here = (*place, key)
            field = str(key)
            if _is_always_hidden(key, is_secret):
                shown = self._secret_data(value, here)
            elif key in _ONLY_REFERENCES:
                shown = value
            elif pair_name and key in _PAIR_VALUES:
                shown = self._hidden(value, (*place, pair_name), pair_name)
            elif isinstance(value, dict) and _is_part_of_auth(field, is_auth):
                shown = self.mapping(value, here, value.get("kind") == "Secret", is_auth=True)
            elif _hides_its_value(field, value, is_auth) and not _is_exempt(field, fields, place, is_item):
                shown = self._hidden(value, here, field)
            elif key == "args" and _is_flat_list(value) and _is_flat_list(fields.get("command")):
                shown = self._arguments(fields["command"], value, here)
            else:
                shown = self._searched(value, here)
            result[self._key(key, place, result)] = shown
        return result

    def _searched(self, value: Any, place: Place, is_item: bool = False) -> Any:
        """Copies a value whose name is harmless, and looks for secrets within it."""
        if isinstance(value, str):
            return self._rewrite(place, value, secret_spans(value))
        if isinstance(value, dict):
            return self.mapping(value, place, value.get("kind") == "Secret", is_item=is_item)
        if not isinstance(value, list | tuple):
            return value
        if _is_name_and_secret(value):
            name, secret = value
            return [self._searched(name, place), self._hidden_whole(secret, (*place, name))]
        if len(value) > 1 and _is_flat_list(value):
            return self._arguments([], value, place)
        return [self._searched(item, _place_of_item(place, item), is_item=True) for item in value]

    def _key(self, key: Any, place: Place, taken: Json, is_hidden: bool = False) -> Any:
        """What to show for a key. It can hold a secret too: `{password:x}`, with no space, is a key."""
        if not isinstance(key, str) or _FIELD_NAME.fullmatch(key):
            return key
        spans = [(0, len(key))] if is_hidden else secret_spans(key)
        shown = self._rewrite((*place, "?"), key, spans)
        return f"{shown} {len(taken) + 1}" if shown in taken else shown

    def _secret_data(self, data: Any, place: Place) -> Any:
        """Copies the data of a Secret, of which only the keys show."""
        if not isinstance(data, dict):
            return self._hidden_whole(data, place)
        result: Json = {}
        for key, value in data.items():
            shown = self._hidden_whole(value, (*place, key))
            result[self._key(key, place, result)] = shown
        return result

    def _hidden_whole(self, value: Any, place: Place) -> str:
        text = str(value)
        return self._rewrite(place, text, [(0, len(text))])

    def _hidden(self, value: Any, place: Place, name: str) -> Any:
        """Copies a value whose name is sensitive, and hides all in it that is not plainly harmless."""
        if isinstance(value, list | tuple):
            return [self._hidden(item, _place_of_item(place, item), name) for item in value]
        if not isinstance(value, dict):
            return value if _is_plainly_harmless(name, value) else self._hidden_whole(value, place)
        if _is_reference_to_a_secret(name, value):
            return self.mapping(value, (*place, "ref"), is_secret=False)
        result: Json = {}
        for key, item in value.items():
            here = (*place, key)
            names_an_object = key == "secretName" or (last_word(str(key)) == "ref" and isinstance(item, dict))
            shown = self._searched(item, here) if names_an_object else self._hidden(item, here, str(key))
            result[self._key(key, place, result, is_hidden=True)] = shown
        return result

    def _arguments(self, command: Any, arguments: Any, place: Place) -> list[Any]:
        """Copies a list of arguments. One may be a secret because of the flag before it, or because of the program."""
        is_command = bool(place) and place[-1] in _COMMAND_FIELDS
        secret_starts = _secret_starts([*command, *arguments], is_command)[len(command) :]
        result = []
        flag_before = ""
        for argument, secret_start in zip(arguments, secret_starts, strict=True):
            text = str(argument)
            spans = _spans_in_argument(argument, secret_start)
            if spans and flag_before:
                result.append(self._rewrite((*place, flag_before), text, spans))
            elif spans or isinstance(argument, str):
                result.append(self._rewrite(place, text, spans))
            else:
                result.append(argument)
            flag_before = text if text.startswith("-") and "=" not in text else ""
        return result


def _secret_starts(arguments: list[Any], is_command: bool) -> list[int | None]:
    """Reads the arguments as one command line, and says for each where in it a secret starts, if one does."""
    words = [_SHELL_SIGN.sub("~", str(argument)) or "~" for argument in arguments]
    starts_in_line = [start for start, end in argument_spans(" ".join(words), is_command) if start < end]
    starts: list[int | None] = []
    word_start = 0
    for word in words:
        index = bisect_left(starts_in_line, word_start)
        is_in_this_word = index < len(starts_in_line) and starts_in_line[index] < word_start + len(word)
        starts.append(starts_in_line[index] - word_start if is_in_this_word else None)
        word_start += len(word) + 1
    return starts


def _spans_in_argument(argument: Any, secret_start: int | None) -> list[Span]:
    """The secrets that an argument shows by itself, or all from `secret_start` on if that comes first."""
    text = str(argument)
    own_spans = secret_spans(text)
    if secret_start is None or _is_plainly_harmless("", argument):
        return own_spans
    first_own_start = own_spans[0][0] if own_spans else len(text)
    return [(secret_start, len(text))] if secret_start < first_own_start else own_spans


def _is_plainly_harmless(name: str, value: Any) -> bool:
    return value is None or isinstance(value, bool) or is_harmless(name, str(value))


def _is_always_hidden(key: Any, is_in_a_secret: bool) -> bool:
    return key in _ALWAYS_HIDDEN or str(key).startswith(_CHECKSUM) or (is_in_a_secret and key in ("data", "stringData"))


def _is_name_and_secret(items: Any) -> bool:
    """Whether a list is a pair such as ["password", "x"]."""
    if len(items) != 2 or not all(isinstance(item, str) for item in items):
        return False
    name, value = items
    return name.isidentifier() and is_secret_name(name) and is_gibberish(value)


def _is_flat_list(value: Any) -> bool:
    return isinstance(value, list | tuple) and not any(isinstance(item, dict | list | tuple) for item in value)


def _place_of_item(place: Place, item: Any) -> Place:
    has_a_name = isinstance(item, dict) and isinstance(item.get("name"), str)
    return (*place, f"{item['name']}[]") if has_a_name else place


def _secret_name_of_pair(fields: Json) -> str:
    """The sensitive name of a pair, as in a container's env, a probe's headers or a JSON patch. Otherwise ""."""
    if fields.keys().isdisjoint(_PAIR_VALUES):
        return ""
    for key in _PAIR_NAMES:
        name = fields.get(key)
        if isinstance(name, str) and (is_secret_name(name) or is_webhook(name, fields.get("value"))):
            return name
    return ""


def _is_part_of_auth(field: str, is_within_auth: bool) -> bool:
    if is_auth_section(field):
        return True
    return is_within_auth and not is_secret_name(field) and not is_reference(field)


def _hides_its_value(field: str, value: Any, is_within_auth: bool) -> bool:
    if is_secret_name(field) or is_webhook(field, value):
        return True
    return is_within_auth and not is_auth_setting(field)


def _is_exempt(field: str, fields: Json, place: Place, is_item: bool) -> bool:
    """Whether a field holds no secret in this place, though its name is sensitive."""
    value = fields.get(field)
    if field == "secretKey":  # of an ExternalSecret
        return "remoteRef" in fields
    if field in ("key", "Key"):
        return _is_harmless_key(value, fields, place, is_item)
    if is_reference(field):
        # With capitals only, or underscores, it is a variable, as in a ConfigMap for envFrom.
        is_variable = field.isupper() or "_" in field
        return _holds_only_names(value) and not (is_variable and may_name_a_secret(field))
    return field == "serviceAccountToken" and isinstance(value, dict)


def _is_harmless_key(value: Any, fields: Json, place: Place, is_item: bool) -> bool:
    """Whether a field named `key` gives the key of a label, a taint, a tag, or an entry of another object."""
    if place and _holds_references(place[-1]):
        return True
    if _BESIDE_A_HARMLESS_KEY.intersection(fields):
        return True
    return is_item and bool(_BESIDE_A_NAMING_KEY.intersection(fields)) and is_made_of_words(str(value))


def _holds_only_names(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_holds_only_names, value))
    if isinstance(value, dict):
        return _names_an_object(value, _REFERENCE_FIELDS)
    return reads_as_a_name(value)


def _holds_references(name: Any) -> bool:
    return name in ("tolerations", "configMap", "items") or is_reference(str(name))


def _is_reference_to_a_secret(name: str, fields: Json) -> bool:
    if last_word(name) == "secret":
        return _names_an_object(fields, _REFERENCE_FIELDS)
    if last_word(name) == "secrets":
        # In a list of `secrets`, a `key` may be the secret itself.
        return _names_an_object(fields, _REFERENCE_FIELDS - {"key"})
    return False


def _names_an_object(fields: Json, allowed_fields: set[str]) -> bool:
    return fields.keys() <= allowed_fields and is_object_name(fields.get("secretName") or fields.get("name"))
