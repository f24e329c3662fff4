"""What the start of a reconcile has found of one resource, for its end."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..._core.objects import Json


@dataclass(kw_only=True)
class Findings:
    name: str
    # The resource. Empty if there is nothing to do for it.
    body: Json = field(default_factory=dict)
    needs_its_own_run: bool = False
    is_run_by_another: bool = False
    # It is released, or the user may have meant that.
    is_left_alone: bool = False
    # Only an edit can help.
    is_invalid: bool = False
    warnings: list[str] = field(default_factory=list)

    # A value of Acceptance. Empty if its record was not read.
    acceptance: str = ""
    # Nothing bore its name, so whatever this run makes is its own.
    name_was_free: bool = False
    spec_was_recorded: bool = False
    # It is a CephCluster with the accepted spec, so the steps themselves heal it.
    steps_heal: bool = False
    adopt: list[str] = field(default_factory=list)
    adoption_remedy: str = ""

    # For a deletion.
    why_nothing_is_taken: str = ""
    is_orphaning: bool = False
    namespace_is_going: bool = False
    had_record: bool = False

    @property
    def is_in_the_run(self) -> bool:
        """Whether this run comes to a verdict on it."""
        return bool(self.body) and not self.needs_its_own_run and not self.is_run_by_another
