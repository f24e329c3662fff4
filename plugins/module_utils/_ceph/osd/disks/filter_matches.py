"""Which disks' names match `deviceFilter` and `devicePathFilter`.

Matching may start a process, so it is part of the observation. The planners only look up the results.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ...._core.errors import Refusal
from ...spec.device_filters import matching
from ...spec.storage import Selection
from .disk import Disk


class _Search(NamedTuple):
    pattern: str
    names: tuple[str, ...]


@dataclass(frozen=True)
class FilterMatches:
    results: Mapping[_Search, tuple[str, ...]] = field(default_factory=dict)
    # For each pattern that took too long, the refusal. Only a plan that needs the missing result raises it.
    refusals: Mapping[str, str] = field(default_factory=dict)

    def names_of(self, disk: Disk, selection: Selection) -> tuple[str, ...]:
        """The names of the disk that the selection's filter matches."""
        search = _search_for(disk, selection)
        if not search:
            return ()
        if search not in self.results and search.pattern in self.refusals:
            raise Refusal(self.refusals[search.pattern])
        return self.results[search]


def observe_matches(disks_by_selection: Iterable[tuple[Selection, Iterable[Disk]]]) -> FilterMatches:
    """Matches each selection's filter, if it has one, against the disks that come with it."""
    results: dict[_Search, tuple[str, ...]] = {}
    refusals: dict[str, str] = {}
    for selection, disks in disks_by_selection:
        for disk in disks:
            search = _search_for(disk, selection)
            if not search or search.pattern in refusals:
                continue
            try:
                results[search] = matching(search.pattern, search.names)
            except Refusal as refusal:
                refusals[search.pattern] = str(refusal)
    return FilterMatches(results, refusals)


def _search_for(disk: Disk, selection: Selection) -> _Search | None:
    if selection.devices:
        return None  # a list of devices wins over the filters
    if selection.device_filter:
        return _Search(selection.device_filter, tuple(disk.short_names))
    if selection.device_path_filter and not disk.is_stacked:
        return _Search(selection.device_path_filter, tuple(disk.names))
    return None
