"""Flux's ${NAME}: put in from what the user gives, and never taken as it stands."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from .._core.documents import Document
from .._core.errors import InvalidInput, did_you_mean
from .._core.objects import FieldPath, dig
from .._core.yaml_reader import read_yaml

OPTION = "flux_variables"
NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_SWITCH = "kustomize.toolkit.fluxcd.io/substitute"
# A colon and a word is OpenTelemetry's ${env:NAME}. A default may itself be a variable.
_VARIABLE = re.compile(
    rf"\$(?P<escape>\$)?\{{(?P<name>{NAME.pattern})(?P<rest>(?:[-=/#%^,]|:[^A-Za-z])(?:[^{{}}]|\{{[^{{}}]*\}})*)?\}}"
)
# Under these keys every value is text, whatever it looks like.
_TEXT_ONLY = {"labels", "annotations", "stringData", "data", "cephConfig", "parameters", "config", "configOverride"}
# Ceph expands these itself, in its options.
_CEPHS_OWN = {"cluster", "type", "id", "num", "name", "host", "pid", "cctid", "data_dir", "home"}
_CASES: dict[str, Callable[[str], str]] = {
    "^^": str.upper,
    ",,": str.lower,
    "^": lambda text: text[:1].upper() + text[1:],
    ",": lambda text: text[:1].lower() + text[1:],
}


class Unset(NamedTuple):
    path: FieldPath
    name: str
    # As it was written, and still stands in the document.
    written: str
    # In a Secret, what looks like a variable may be part of a password.
    is_private: bool = False


@dataclass(frozen=True)
class Variables:
    # None if the user gave none. As in Flux, even a default then stays unused.
    given: Mapping[str, str] | None = None
    # For text that is to be taken literally.
    is_off: bool = False
    is_for_secret: bool = False
    # Those whose own value still holds a variable.
    unfinished: Mapping[str, list[Unset]] = field(default_factory=dict)

    def for_text_in(self, holder: Document) -> Variables:
        return replace(self, is_off=self.is_off or is_literal(holder), is_for_secret=holder.is_a("Secret"))

    def put_into(self, document: Document) -> tuple[Document, list[Unset]]:
        if self.is_off or is_literal(document):
            return document, []
        unset: list[Unset] = []
        variables = self.for_text_in(document) if document.is_a("Secret") else self
        body = variables._value(document.body, (), unset)
        return replace(document, body=body), unset

    def refuse(self, document: Document, unset: list[Unset]) -> None:
        if unset:
            raise InvalidInput("\n".join(self.problems(document, unset)))

    def problems(self, document: Document, unset: list[Unset]) -> list[str]:
        return [document.problem(each.path, self._why(each)) for each in unset]

    def _why(self, unset: Unset) -> str:
        name, given = unset.name, self.given or {}
        if unset.is_private:
            return f"a variable in it is not substituted; give its value in {OPTION}, or write $${{ to mean ${{ itself"
        if name in given:
            return f"this form of the variable ${{{name}}} is not supported; write the value out"
        has_default = _default_in(unset.written[len(name) + 2 : -1]) is not None
        defaults = f" ({OPTION}={{}} takes the defaults)" if has_default and self.given is None else ""
        return (
            f"the variable ${{{name}}} is not substituted; give its value in {OPTION}{defaults}, "
            f"or write $${{{name}}} to mean it literally{did_you_mean(name, given, cutoff=0.8)}"
        )

    def _value(self, value: Any, path: FieldPath, unset: list[Unset]) -> Any:
        if isinstance(value, list):
            return [self._value(item, (*path, index), unset) for index, item in enumerate(value)]
        if isinstance(value, dict):
            return {
                self.text(key, (*path, key), unset): self._value(item, (*path, key), unset)
                for key, item in value.items()
            }
        if not isinstance(value, str) or "${" not in value:
            return value
        text = self.text(value, path, unset)
        may_change_type = value.startswith("${") and text != value and path[0] != "metadata"
        return _as_flux_reads_it(text, keep_text=not _TEXT_ONLY.isdisjoint(path)) if may_change_type else text

    def text(self, text: str, path: FieldPath, unset: list[Unset]) -> str:
        def substitute(found: re.Match[str]) -> str:
            name, rest = found["name"], found["rest"] or ""
            if found["escape"]:
                return found[0][1:]
            value = (self.given or {}).get(name)
            if self.given is not None and not value and (default := _default_in(rest)) is not None:
                return self.text(default, path, unset)
            if value is not None and (result := _reshaped(value, rest)) is not None:
                unset.extend(each._replace(path=path) for each in self.unfinished.get(name, ()))
                return result
            if not (name in _CEPHS_OWN and {"cephConfig", "config", "configOverride"}.intersection(path)):
                unset.append(Unset(path, name, found[0], self.is_for_secret and found[0] != text))
            return found[0]

        return _VARIABLE.sub(substitute, text) if "${" in text and not self.is_off else text

    def in_yaml(self, text: str) -> str:
        """Before it is parsed, as Flux does. What cannot be settled here is left for `put_into`, which has lines."""

        def substitute(found: re.Match[str]) -> str:
            filled = self.text(found[0], (), [])
            return found[0] if "${" in filled or "\n" in filled else filled

        return _VARIABLE.sub(substitute, text)


def is_literal(document: Document) -> bool:
    return any(dig(document.body, "metadata", key, _SWITCH) == "disabled" for key in ("labels", "annotations"))


def is_one_variable(text: str) -> bool:
    return bool(_VARIABLE.fullmatch(text))


def _default_in(rest: str) -> str | None:
    found = re.fullmatch(r"(?::=|:-|=)(.*)", rest, re.DOTALL)
    return found[1] if found else None


def _reshaped(value: str, rest: str) -> str | None:
    """The string functions of Flux that take no pattern. None for any other."""
    if not rest or _default_in(rest) is not None:
        return value
    if rest in _CASES:
        return _CASES[rest](value)
    if part := re.fullmatch(r":(\d+)(?::(\d+))?", rest):
        return value[int(part[1]) :][: int(part[2]) if part[2] else None]
    if swap := re.fullmatch(r"(//?)([^/#%\\$][^/\\$]*)/([^\\$]*)", rest):
        return value.replace(swap[2], swap[3], 1 if swap[1] == "/" else -1)
    if trim := re.fullmatch(r"(##?|%%?)([^*?\[\\$]+)", rest):
        return value.removeprefix(trim[2]) if trim[1][0] == "#" else value.removesuffix(trim[2])
    return None


def _as_flux_reads_it(text: str, keep_text: bool) -> Any:
    """Flux substitutes in the YAML, so `count: ${MONS}` becomes a number, and quotes in a value are YAML's."""
    if keep_text and not (len(text) > 1 and text[0] == text[-1] == '"'):
        return text
    if not text:
        return None
    try:
        (value,) = (each.value for each in read_yaml(text.encode(errors="replace"), OPTION))
    except (InvalidInput, ValueError):
        return text
    # The version 1.20 must not become 1.2.
    return value if text[0] in "[{\"'" or json.dumps(value) == text.lower() else text
