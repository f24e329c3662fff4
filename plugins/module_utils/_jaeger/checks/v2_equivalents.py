"""The options of a spec that Jaeger v2 has no equivalent of."""

from __future__ import annotations

from ..._core.errors import Refusal
from ..desired import DesiredObjects
from ..flags.any_release import is_flag_or_variable


def dropped_options(desired: DesiredObjects) -> list[str]:
    """Returns the options that v2 can do without."""
    names = {name for server in desired.servers for name in server.translation.dropped}
    return sorted(name for name in names if is_flag_or_variable(name))


def essential_options(desired: DesiredObjects) -> list[str]:
    """Returns the options without which v2 would be less secure, or would not find stored traces."""
    names = {name for server in desired.servers for name in server.translation.essential}
    return sorted(name for name in names if is_flag_or_variable(name))


def unknown_names(desired: DesiredObjects) -> list[str]:
    """Returns the names that look like options, and that v1 did not know either."""
    names: set[str] = set()
    for server in desired.servers:
        names.update(server.translation.dropped, server.translation.essential)
    return sorted(name for name in names if not is_flag_or_variable(name))


def refuse_essential_options(desired: DesiredObjects) -> None:
    if not desired.instance.is_v2:
        return
    essential = essential_options(desired)
    if essential:
        raise Refusal(
            f"Jaeger v2 has no equivalent of {', '.join(essential)}, and going without would weaken security or "
            "hide stored traces; remove them to go on, or stay with v1"
        )
