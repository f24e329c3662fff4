"""The user's word that one named thing may lose data."""

from __future__ import annotations

from dataclasses import dataclass

from ..._core.errors import Refusal
from ..._core.objects import Json

DELETE = "confirm_delete"
CHANGE = "confirm_change"
WIPE = "confirm_wipe"
_NAMES = {"type": "list", "elements": "str", "default": []}
CONFIRM_DELETE_OPTION: Json = {DELETE: _NAMES}
# For an edit that loses data or puts it out of reach.
CONFIRM_CHANGE_OPTION: Json = {CHANGE: _NAMES}


@dataclass(frozen=True)
class Consent:
    """Whether the user has listed `name` in the variable, such as `confirm_delete`."""

    variable: str
    name: str
    is_given: bool = False

    @classmethod
    def among(cls, params: Json, variable: str, name: str) -> Consent:
        return cls(variable, name, name in params.get(variable, ()))

    @property
    def how_to_give(self) -> str:
        """The remedy for a refusal. The operator knows this wording, and turns it into an annotation."""
        return f"add -e {self.variable}={self.name}"

    def require(self, consequence: str) -> None:
        if not self.is_given:
            raise Refusal(f"{consequence}. To go on anyway, {self.how_to_give}")
