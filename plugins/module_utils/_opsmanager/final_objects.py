"""The StatefulSets and Services of all parts, in all clusters."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .._core.objects import Json
from . import appdb_objects, moves, server_objects
from .state import Site, State


def every_object(state: State) -> Iterator[tuple[Site[Any], list[Json]]]:
    """As they will be in the end."""
    shape = moves.final(state)
    for site in state.appdb_sites:
        yield site, appdb_objects.of_site(state, site, site.entry.members, state.spec.application_database.version)
    for each in state.application_sites:
        yield each, [*server_objects.services(state, each), *server_objects.application(state, each, shape)]
    for each in state.daemon_sites:
        yield each, server_objects.daemons(state, each, shape)
