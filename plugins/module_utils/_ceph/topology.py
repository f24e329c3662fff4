"""A node's place in CRUSH, from its labels, and the labels that CRUSH cannot hold."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import combinations

from .._kube.scheduling import Node
from .report import Report

# From the largest bucket to the smallest.
LABELS = {
    **{f"topology.kubernetes.io/{kind}": kind for kind in ("region", "zone")},
    **{f"topology.rook.io/{kind}": kind for kind in ("datacenter", "room", "pod", "pdu", "row", "rack", "chassis")},
}
_LARGEST_FIRST = ("root", *LABELS.values(), "host")
_ROOT = "default"

# Buckets by type.
Chain = Mapping[str, str]


def chain_of(node: Node, host: str) -> dict[str, str]:
    buckets = {"root": _ROOT, "host": host}
    buckets |= {kind: node.labels[label] for label, kind in LABELS.items() if node.labels.get(label)}
    return {kind: name.replace(".", "-") for kind, name in buckets.items()}


def crush_location(node: Node, host: str) -> str:
    return " ".join(f"{kind}={name}" for kind, name in chain_of(node, host).items())


def conflicts(newcomers: Mapping[str, Chain], report: Report | None) -> list[str]:
    """`newcomers` are the places that are to get OSDs. A host that is in CRUSH already stays where it is."""
    in_crush = _chains_in(report) if report else []
    hosts = {chain["host"] for chain in in_crush if "host" in chain}
    witnesses: list[tuple[str, Chain]] = [("in CRUSH", chain) for chain in in_crush]
    witnesses += [(f"for {place}", chain) for place, chain in newcomers.items() if chain["host"] not in hosts]
    return list(dict.fromkeys([*_names_used_twice(witnesses), *_buckets_in_two_places(witnesses)]))


def _chains_in(report: Report) -> list[dict[str, str]]:
    """Each bucket with those above it."""
    real = [bucket for bucket in report.crush.get("buckets", ()) if "~" not in bucket["name"]]
    parents = {item["id"]: bucket for bucket in real for item in bucket["items"]}
    chains = []
    for bucket in real:
        chain, above = {bucket["type_name"]: bucket["name"]}, bucket
        while above["id"] in parents:
            above = parents[above["id"]]
            chain[above["type_name"]] = above["name"]
        chains.append(chain)
    return chains


def _names_used_twice(witnesses: list[tuple[str, Chain]]) -> Iterator[str]:
    """An OSD that names such a bucket fails to start."""
    first_use: dict[str, tuple[str, str]] = {}
    for where, chain in witnesses:
        for kind, name in chain.items():
            other_kind, other_where = first_use.setdefault(name, (kind, where))
            if other_kind != kind:
                yield f"'{name}' is a {other_kind} {other_where} and a {kind} {where}, but a name is for one bucket"


def _buckets_in_two_places(witnesses: list[tuple[str, Chain]]) -> Iterator[str]:
    """CRUSH would leave the bucket where it first was, and so count the OSD into the wrong failure domain."""
    first_seen: dict[tuple[str, str], tuple[str, str]] = {}
    for where, chain in witnesses:
        # An administrator may move buckets to a root of their own.
        for larger, smaller in combinations(_LARGEST_FIRST[1:-1], 2):
            if smaller not in chain:
                continue
            parent = chain.get(larger, "")
            other_parent, other_where = first_seen.setdefault((chain[smaller], larger), (parent, where))
            # A node with no label for a level goes wherever its bucket already is.
            is_content = where == "in CRUSH" or (other_where == "in CRUSH" and not parent)
            if other_parent != parent and not is_content:
                yield (
                    f"the {smaller} '{chain[smaller]}' is in {_bucket(larger, other_parent)} {other_where} "
                    f"and in {_bucket(larger, parent)} {where}, but a bucket has one parent"
                )


def _bucket(kind: str, name: str) -> str:
    return f"the {kind} '{name}'" if name else f"no {kind}"
