"""What each manifest takes for itself, so that two that want the same are refused before either is written."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from .documents import Document
from .objects import Json, Ref, dig, group_of

Claimant = TypeVar("Claimant")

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
    """One manifest, and all that it needs for itself."""

    document: Document
    ref: Ref
    is_resource: bool
    needs: Sequence[Need]


def needs_of(body: Json, cluster: str = "") -> Iterator[Need]:
    """Yields what one object takes for itself, whether a user wrote it or a resource makes it."""
    group = group_of(body["apiVersion"])
    yield Need(*Ref.of(body), scope=f"{group} {cluster}".strip())
    if group == "" and body["kind"] == "Service":
        for number in _node_ports(body):
            yield Need(_NODE_PORT, "", str(number), scope=cluster)


def _node_ports(service: Json) -> list[object]:
    ports = dig(service, "spec", "ports")
    numbers = [dig(port, "nodePort") for port in ports] if isinstance(ports, list) else []
    numbers.append(dig(service, "spec", "healthCheckNodePort"))
    return [number for number in numbers if number]


def collisions(footprints: Iterable[Footprint]) -> Iterator[str]:
    """Yields one problem for each pair of manifests that need the same thing, however much they share."""
    holders: _Holders[Footprint] = _Holders()
    # Resources go first, so that the message is about the ordinary object, which is the one to rename.
    for footprint in sorted(footprints, key=lambda footprint: not footprint.is_resource):
        problem_by_holder: dict[Ref, str] = {}
        for need in footprint.needs:
            holder = holders.claim(need, footprint)
            if holder is not footprint:
                problem_by_holder.setdefault(holder.ref, _problem(need, footprint, holder))
        yield from problem_by_holder.values()


def later_rivals(needs_by_name: Mapping[str, Iterable[Need]]) -> set[str]:
    """Names those that need something which an earlier one needs too."""
    holders: _Holders[str] = _Holders()
    return {name for name, needs in needs_by_name.items() for need in needs if holders.claim(need, name) != name}


class _Holders(Generic[Claimant]):
    """Which manifest was the first to need each thing."""

    def __init__(self) -> None:
        self._by_need: dict[Need, Claimant] = {}
        self._patterns: dict[tuple[str, str, str], list[tuple[str, Claimant]]] = defaultdict(list)

    def claim(self, need: Need, claimant: Claimant) -> Claimant:
        """Returns the manifest that holds what is needed: an earlier one, or else this one."""
        place = (need.kind, need.namespace, need.scope)
        if need.is_pattern:
            self._patterns[place].append((need.name, claimant))
            return claimant
        for pattern, holder in self._patterns.get(place, ()):
            if re.fullmatch(pattern, need.name):
                return holder
        return self._by_need.setdefault(need, claimant)


def _problem(need: Need, footprint: Footprint, holder: Footprint) -> str:
    where = footprint.document.where()
    other = f"{holder.ref} ({holder.document.where()})"
    if need.kind == _NODE_PORT:
        return f"{where}: {footprint.ref} asks for {need}, and so does {other}; choose another port"
    if not footprint.is_resource:
        return (
            f"{where}: {need} has the name of the {need.kind} that {other} makes for itself; "
            "give yours another name, or leave it out"
        )
    return f"{where}: {footprint.ref} and {other} would both make the {need}; change one, or leave it out"
