"""The names of the clusters that a spec lists. The spec may not be valid, as in a deletion."""

from __future__ import annotations

from ..._core.objects import Json, dig
from ..names import APPDB, APPLICATION


def listed_for_part(given_spec: Json | None, part: str) -> list[str]:
    section = dig(given_spec, "applicationDatabase") if part == APPDB else given_spec
    entries = dig(section, "clusterSpecList")
    if not isinstance(entries, list):
        return []
    names = [dig(entry, "clusterName") for entry in entries]
    return [name for name in names if isinstance(name, str)]


def listed_clusters(given_spec: Json | None) -> set[str]:
    return {*listed_for_part(given_spec, APPDB), *listed_for_part(given_spec, APPLICATION)}
