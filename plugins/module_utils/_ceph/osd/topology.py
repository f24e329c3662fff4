"""A node's place in CRUSH, from its labels, and the labels that CRUSH cannot hold."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

from ..._kube.scheduling import Node
from .. import names
from ..model.report import Report

LABELS = names.TOPOLOGY_LABELS
_ROOT = "default"
_IN_CRUSH = "in CRUSH"

# A bucket and those above it: their names by their types.
Chain = Mapping[str, str]


class _KnownChain(NamedTuple):
    # Where it comes from, as a message says it: "in CRUSH", or "for NODE".
    source: str
    chain: Chain


def chain_of(node: Node, host: str) -> dict[str, str]:
    """The buckets of an OSD on this node, whose host bucket is `host`."""
    buckets = {"root": _ROOT, "host": host}
    for label, bucket_type in LABELS.items():
        if node.labels.get(label):
            buckets[bucket_type] = node.labels[label]
    return {bucket_type: bucket_name(name) for bucket_type, name in buckets.items()}


def bucket_name(name: str) -> str:
    """What a host or a label's value is called in CRUSH."""
    return name.replace(".", "-")


def crush_location(node: Node, host: str) -> str:
    return " ".join(f"{bucket_type}={name}" for bucket_type, name in chain_of(node, host).items())


def conflicts(new_chains: Mapping[str, Chain], report: Report | None) -> list[str]:
    """Says why CRUSH cannot hold the chains of the nodes and claims that are to get OSDs. Empty if it can.

    A host that is in CRUSH already stays where it is, so its labels do not count.
    """
    in_crush = _chains_in_crush(report) if report else []
    hosts_in_crush = {chain["host"] for chain in in_crush if "host" in chain}
    known = [_KnownChain(_IN_CRUSH, chain) for chain in in_crush]
    for place, chain in new_chains.items():
        if chain["host"] not in hosts_in_crush:
            known.append(_KnownChain(f"for {place}", chain))
    problems = [*_names_used_twice(known), *_buckets_with_two_parents(known)]
    return list(dict.fromkeys(problems))


def _chains_in_crush(report: Report) -> list[dict[str, str]]:
    # A name with a tilde is the shadow of a bucket for one device class.
    buckets = [bucket for bucket in report.crush.get("buckets", ()) if "~" not in bucket["name"]]
    parents = {item["id"]: bucket for bucket in buckets for item in bucket["items"]}
    chains = []
    for bucket in buckets:
        chain = {bucket["type_name"]: bucket["name"]}
        above = bucket
        while above["id"] in parents:
            above = parents[above["id"]]
            chain[above["type_name"]] = above["name"]
        chains.append(chain)
    return chains


def _names_used_twice(known: list[_KnownChain]) -> Iterator[str]:
    """Finds names that are given to buckets of two types. An OSD that names such a bucket fails to start."""
    first_use: dict[str, tuple[str, str]] = {}
    for source, chain in known:
        for bucket_type, name in chain.items():
            first_type, first_source = first_use.setdefault(name, (bucket_type, source))
            if first_type != bucket_type:
                yield (
                    f"'{name}' is a {first_type} {first_source} and a {bucket_type} {source}, "
                    "but a name is for one bucket"
                )


def _buckets_with_two_parents(known: list[_KnownChain]) -> Iterator[str]:
    """Finds buckets that are put under two different parents.

    CRUSH would leave the bucket where it first was, and so count the OSD into the wrong failure domain.
    """
    first_use: dict[tuple[str, str], tuple[str, str]] = {}
    for source, chain in known:
        # Roots are not compared: an administrator may move buckets to a root of their own.
        for larger, smaller in combinations(LABELS.values(), 2):
            if smaller not in chain:
                continue
            parent = chain.get(larger, "")
            first_parent, first_source = first_use.setdefault((chain[smaller], larger), (parent, source))
            if parent == first_parent or source == _IN_CRUSH:
                continue
            if not parent and first_source == _IN_CRUSH:
                continue  # a node with no label for a level goes wherever its bucket already is
            yield (
                f"the {smaller} '{chain[smaller]}' is in {_described(larger, first_parent)} {first_source} "
                f"and in {_described(larger, parent)} {source}, but a bucket has one parent"
            )


def _described(bucket_type: str, name: str) -> str:
    return f"the {bucket_type} '{name}'" if name else f"no {bucket_type}"
