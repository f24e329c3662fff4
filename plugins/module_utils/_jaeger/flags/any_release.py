"""The flags that some program has had in some release of v1."""

from __future__ import annotations

from ..._core.errors import did_you_mean
from ..spec.options import variable_name
from .history import LAST_SEEN
from .known import OF_PROGRAM, OF_STORAGE, OF_SWITCH

EVERY_FLAG = frozenset[str]().union(*OF_PROGRAM.values(), *OF_STORAGE.values(), *OF_SWITCH.values(), LAST_SEEN)
_EVERY_VARIABLE = frozenset(variable_name(flag) for flag in EVERY_FLAG)

# A name that is this similar to a real flag is a typing slip, whatever the image.
NEARLY_THE_SAME = 0.85


def is_flag_or_variable(name: str) -> bool:
    return name in EVERY_FLAG or name in _EVERY_VARIABLE


def hint_for_variable(name: str) -> str:
    """Returns "; did you mean ...?" if the name is nearly that of a real variable, and otherwise nothing."""
    return did_you_mean(name, _EVERY_VARIABLE, NEARLY_THE_SAME)
