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
from .._core.yaml.reader import read_yaml

OPTION = "flux_variables"
NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_SWITCH = "kustomize.toolkit.fluxcd.io/substitute"
# What may follow a variable's name, as in ${NAME:=default} and ${NAME^^}. A default may itself be a variable.
# A colon and a word is no modifier, but OpenTelemetry's ${env:NAME}.
_MODIFIER = r"(?:[-=/#%^,]|:[^A-Za-z])(?:[^{}]|\{[^{}]*\})*"
# ${NAME}, with or without a modifier. With a second $ before it, it stands for itself.
_VARIABLE = re.compile(rf"\$(?P<escape>\$)?\{{(?P<name>{NAME.pattern})(?P<modifier>{_MODIFIER})?\}}")
# As in ${NAME:=default}, ${NAME:-default} and ${NAME=default}.
_DEFAULT = re.compile(r"(?::=|:-|=)(?P<default>.*)", re.DOTALL)
# As in ${NAME:2} and ${NAME:2:5}.
_SUBSTRING = re.compile(r":(?P<start>\d+)(?::(?P<length>\d+))?")
# As in ${NAME/old/new} for the first, and ${NAME//old/new} for all.
_REPLACEMENT = re.compile(r"(?P<slashes>//?)(?P<old>[^/#%\\$][^/\\$]*)/(?P<new>[^\\$]*)")
# As in ${NAME#prefix} and ${NAME%suffix}.
_TRIM = re.compile(r"(?P<sign>##?|%%?)(?P<text>[^*?\[\\$]+)")
_CHANGES_OF_CASE: dict[str, Callable[[str], str]] = {
    "^^": str.upper,
    ",,": str.lower,
    "^": lambda text: text[:1].upper() + text[1:],
    ",": lambda text: text[:1].lower() + text[1:],
}
# Under these keys every value is text, whatever it looks like.
_TEXT_ONLY = {"labels", "annotations", "stringData", "data", "cephConfig", "parameters", "config", "configOverride"}
# Ceph expands these variables itself, in the fields that hold its options.
_CEPHS_OWN = {"cluster", "type", "id", "num", "name", "host", "pid", "cctid", "data_dir", "home"}
_CEPHS_OPTIONS = {"cephConfig", "config", "configOverride"}


class UnsetVariable(NamedTuple):
    """A variable that could not be substituted, and the field in which it stands."""

    path: FieldPath
    name: str
    # As it was written, and still stands in the document.
    written: str
    # In a Secret, what looks like a variable may be part of a password.
    is_private: bool = False

    @property
    def plain(self) -> str:
        """The variable as ${NAME}, without its modifier."""
        return f"${{{self.name}}}"

    @property
    def has_default(self) -> bool:
        modifier = self.written.removeprefix("${" + self.name).removesuffix("}")
        return bool(_DEFAULT.fullmatch(modifier))


class Substituted(NamedTuple):
    document: Document
    unset: list[UnsetVariable]


@dataclass(frozen=True)
class Variables:
    # None if the user gave none. As in Flux, even a default then stays unused.
    given: Mapping[str, str] | None = None
    # For text that is to be taken literally.
    is_off: bool = False
    is_for_secret: bool = False
    # For each variable whose own value still holds variables, those.
    unfinished: Mapping[str, list[UnsetVariable]] = field(default_factory=dict)

    def for_text_in(self, holder: Document) -> Variables:
        """The variables as they hold for the text in a ConfigMap or a Secret."""
        return replace(self, is_off=self.is_off or is_literal(holder), is_for_secret=holder.is_a("Secret"))

    def put_into(self, document: Document) -> Substituted:
        """Substitutes in every key and value of a document."""
        if self.is_off or is_literal(document):
            return Substituted(document, [])
        unset: list[UnsetVariable] = []
        variables = self.for_text_in(document) if document.is_a("Secret") else self
        body = variables._put_into_value(document.body, (), unset)
        return Substituted(replace(document, body=body), unset)

    def put_into_text(self, text: str, path: FieldPath, unset: list[UnsetVariable]) -> str:
        """Substitutes in one text. A variable with no value stays as it is, and is added to `unset`."""
        if self.is_off or "${" not in text:
            return text
        return _VARIABLE.sub(lambda variable: self._replacement(variable, path, unset), text)

    def put_into_yaml(self, text: str) -> str:
        """Substitutes in YAML before it is parsed, as Flux does.

        What cannot be settled here is left for `put_into`, whose messages have lines.
        """

        def replacement(variable: re.Match[str]) -> str:
            filled = self.put_into_text(variable[0], (), [])
            is_settled = "${" not in filled and "\n" not in filled
            return filled if is_settled else variable[0]

        return _VARIABLE.sub(replacement, text)

    def refuse(self, document: Document, unset: list[UnsetVariable]) -> None:
        """Raises if any variable is unset."""
        if unset:
            raise InvalidInput("\n".join(self.problems(document, unset)))

    def problems(self, document: Document, unset: list[UnsetVariable]) -> list[str]:
        return [document.problem(variable.path, self._why_unset(variable)) for variable in unset]

    def _why_unset(self, variable: UnsetVariable) -> str:
        given = self.given or {}
        if variable.is_private:
            return f"a variable in it is not substituted; give its value in {OPTION}, or write $${{ to mean ${{ itself"
        if variable.name in given:
            return f"this form of the variable {variable.plain} is not supported; write the value out"
        advice = f"give its value in {OPTION}"
        if variable.has_default and self.given is None:
            advice += f" ({OPTION}={{}} takes the defaults)"
        return (
            f"the variable {variable.plain} is not substituted; {advice}, "
            f"or write ${variable.plain} to mean it literally{did_you_mean(variable.name, given, cutoff=0.8)}"
        )

    def _put_into_value(self, value: Any, path: FieldPath, unset: list[UnsetVariable]) -> Any:
        if isinstance(value, list):
            return [self._put_into_value(item, (*path, index), unset) for index, item in enumerate(value)]
        if isinstance(value, dict):
            fields = {}
            for key, item in value.items():
                here = (*path, key)
                filled_key = self.put_into_text(key, here, unset)
                fields[filled_key] = self._put_into_value(item, here, unset)
            return fields
        if not isinstance(value, str) or "${" not in value:
            return value
        text = self.put_into_text(value, path, unset)
        may_change_type = value.startswith("${") and text != value and path[0] != "metadata"
        if not may_change_type:
            return text
        return _as_flux_reads_it(text, must_be_text=bool(_TEXT_ONLY.intersection(path)))

    def _replacement(self, variable: re.Match[str], path: FieldPath, unset: list[UnsetVariable]) -> str:
        written = variable[0]
        if variable["escape"]:
            return written.removeprefix("$")
        name = variable["name"]
        modifier = variable["modifier"] or ""
        value = (self.given or {}).get(name)

        default = _DEFAULT.fullmatch(modifier)
        if default and not value and self.given is not None:
            return self.put_into_text(default["default"], path, unset)
        modified = None if value is None else _modified(value, modifier)
        if modified is not None:
            unset.extend(inner._replace(path=path) for inner in self.unfinished.get(name, ()))
            return modified
        is_for_ceph = name in _CEPHS_OWN and _CEPHS_OPTIONS.intersection(path)
        if not is_for_ceph:
            is_whole_text = written == variable.string
            unset.append(UnsetVariable(path, name, written, is_private=self.is_for_secret and not is_whole_text))
        return written


def is_literal(document: Document) -> bool:
    """Whether a label or an annotation turns substitution off for the document."""
    return any(dig(document.body, "metadata", key, _SWITCH) == "disabled" for key in ("labels", "annotations"))


def is_one_variable(text: str) -> bool:
    return bool(_VARIABLE.fullmatch(text))


def _modified(value: str, modifier: str) -> str | None:
    """Applies one of Flux's string functions to a value. It gives None for those that take a pattern."""
    if not modifier or _DEFAULT.fullmatch(modifier):
        return value
    if modifier in _CHANGES_OF_CASE:
        return _CHANGES_OF_CASE[modifier](value)
    if substring := _SUBSTRING.fullmatch(modifier):
        rest = value[int(substring["start"]) :]
        return rest[: int(substring["length"])] if substring["length"] else rest
    if replacement := _REPLACEMENT.fullmatch(modifier):
        if replacement["slashes"] == "//":
            return value.replace(replacement["old"], replacement["new"])
        return value.replace(replacement["old"], replacement["new"], 1)
    if trim := _TRIM.fullmatch(modifier):
        return value.removeprefix(trim["text"]) if trim["sign"].startswith("#") else value.removesuffix(trim["text"])
    return None


def _as_flux_reads_it(text: str, must_be_text: bool) -> Any:
    """Reads a substituted value as YAML, which is where Flux substitutes.

    So `count: ${MONS}` becomes a number, and quotes in a value are YAML's.
    """
    is_quoted = len(text) > 1 and text.startswith('"') and text.endswith('"')
    if must_be_text and not is_quoted:
        return text
    if not text:
        return None
    try:
        (document,) = read_yaml(text.encode(errors="replace"), OPTION)
    except (InvalidInput, ValueError):
        return text
    # The version 1.20 must not become 1.2.
    is_spelt_the_same = json.dumps(document.value) == text.lower()
    return document.value if text[0] in "[{\"'" or is_spelt_the_same else text
