"""What each manifest takes for itself, so that two that want the same are refused before either is written."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .objects import Json, Ref, dig
from .sources import Document

_NODE_PORT = "node port"


@dataclass(frozen=True)
class Need:
    """Something that only one manifest can have: an object's name, a node port, a pool."""

    kind: str
    namespace: str
    name: str
    # What tells two of the same name apart, such as the API group.
    scope: str = ""
    # `name` is a regular expression, for objects that are numbered as they are made.
    is_pattern: bool = False

    def __str__(self) -> str:
        return str(Ref(self.kind, self.namespace, self.name))


class Footprint(NamedTuple):
    document: Document
    ref: Ref
    is_resource: bool
    needs: Sequence[Need]


def needs_of(body: Json, cluster: str = "") -> Iterator[Need]:
    """Of one object, whether a user wrote it or a resource makes it."""
    group = body["apiVersion"].rpartition("/")[0]
    yield Need(*Ref.of(body), scope=f"{group} {cluster}".strip())
    if (group, body["kind"]) == ("", "Service"):
        ports = dig(body, "spec", "ports")
        numbers = [dig(port, "nodePort") for port in ports] if isinstance(ports, list) else []
        for number in filter(None, [*numbers, dig(body, "spec", "healthCheckNodePort")]):
            yield Need(_NODE_PORT, "", str(number), scope=cluster)


def collisions(footprints: Iterable[Footprint]) -> Iterator[str]:
    """One problem for each pair of manifests, however much they share."""
    holders: dict[Need, Footprint] = {}
    patterns: dict[tuple[str, str, str], list[tuple[str, Footprint]]] = defaultdict(list)
    # Resources go first, so that the message is about the ordinary object, which is the one to rename.
    for footprint in sorted(footprints, key=lambda each: not each.is_resource):
        shared: dict[Ref, str] = {}
        for need in footprint.needs:
            place = (need.kind, need.namespace, need.scope)
            if need.is_pattern:
                patterns[place].append((need.name, footprint))
                continue
            matching = (holder for pattern, holder in patterns.get(place, ()) if re.fullmatch(pattern, need.name))
            holder = next(matching, None) or holders.setdefault(need, footprint)
            if holder is not footprint:
                shared.setdefault(holder.ref, _problem(need, footprint, holder))
        yield from shared.values()


def _problem(need: Need, footprint: Footprint, holder: Footprint) -> str:
    where, other = footprint.document.where(), f"{holder.ref} ({holder.document.where()})"
    if need.kind == _NODE_PORT:
        return f"{where}: {footprint.ref} asks for {need}, and so does {other}; choose another port"
    if not footprint.is_resource:
        return (
            f"{where}: {need} has the name of the {need.kind} that {other} makes for itself; "
            "give yours another name, or leave it out"
        )
    return f"{where}: {footprint.ref} and {other} would both make the {need}; change one, or leave it out"
