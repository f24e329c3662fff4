"""Whether a document is of one of our kinds, and what is wrong with one that is or was meant to be."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ..documents import Document
from ..errors import did_you_mean
from ..kinds import Kind
from ..objects import group_of

# Up to 253 characters, as in `store.eu-1`.
_OBJECT_NAME = re.compile(r"(?=.{1,253}$)[a-z0-9]+((-+|\.)[a-z0-9]+)*")
_TOP_FIELDS = ("apiVersion", "kind", "metadata", "spec", "status")


def find_kind(name: str, group: str, kinds: Sequence[Kind]) -> Kind | None:
    for kind in kinds:
        if kind.name == name and (kind.any_group or kind.group == group):
            return kind
    return None


def resource_problems(document: Document, kind: Kind, check_specs: bool) -> Iterator[str]:
    """Yields what is wrong with one of our resources, apart from its spec."""
    body = document.body
    for key in body.keys() - set(_TOP_FIELDS):
        yield document.problem((key,), f"unknown field{did_you_mean(key, _TOP_FIELDS)}")
    if not kind.any_group and body["apiVersion"] != kind.api_version:
        yield document.problem(("apiVersion",), f"must be {kind.api_version}")
    name = body["metadata"]["name"]
    # What was begun under a name that cannot work must still be found and deleted.
    if not _OBJECT_NAME.fullmatch(name) or (check_specs and not kind.names.allows(name)):
        yield document.problem(("metadata", "name"), str(kind.names))


def near_miss_problem(document: Document, kinds: Sequence[Kind]) -> str:
    """The problem with a kind that was meant for us, if this is one. As an ordinary object it would do nothing."""
    name = document.body["kind"]
    group = group_of(document.body["apiVersion"])
    ours_in_group = [kind for kind in kinds if kind.group == group]
    if any(name in kind.neighbours for kind in ours_in_group):
        return ""
    for kind in ours_in_group:
        if why := kind.lacking.get(name):
            return document.problem(("kind",), f"{name} is not supported: {why}")

    hint = did_you_mean(name, (kind.name for kind in kinds), cutoff=0.9)
    if ours_in_group:
        return document.problem(("kind",), f"{name} is not supported{hint or _listing(ours_in_group)}")
    return _problem_in_another_group(document, kinds, hint)


def _listing(kinds: Sequence[Kind]) -> str:
    return "; this group has " + ", ".join(kind.name for kind in kinds)


def _problem_in_another_group(document: Document, kinds: Sequence[Kind], hint: str) -> str:
    for kind in kinds:
        if kind.name == document.body["kind"]:
            return document.problem(("apiVersion",), f"must be {kind.api_version}")
    return document.problem(("kind",), f"unknown kind{hint}") if hint else ""
