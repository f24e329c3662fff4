"""What all steps together would do for one resource or ordinary object."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from ..._core.objects import Json, Ref
from ..context import Context
from ..plan import Outcome
from .effects import Effect
from .entries import Entry


@dataclass
class ResourcePlan:
    ref: Ref
    # In the order in which they are carried out, our bookkeeping included.
    entries: list[Entry] = field(default_factory=list)
    # What only a real run can find out. More may be created or changed once it is known.
    unverified: list[str] = field(default_factory=list)
    # Such as a wait, or why an object is kept.
    notes: list[str] = field(default_factory=list)
    error: str = ""
    # It has left its set.
    is_pruned: bool = False

    def add(self, outcome: Outcome, context: Context) -> None:
        """Takes in what one more step would do."""
        for entry in [Entry.of(action, self.ref, context) for action in outcome.actions]:
            # Two steps may each foresee the very same change, which only the first of them then makes.
            if not (entry.fields and entry in self.entries):
                self.entries.append(entry)
        for action in outcome.may_also:
            if not any((entry.verb, entry.target) == (action.verb, action.target) for entry in self.entries):
                self.entries.append(replace(Entry.of(action, self.ref, context), is_conditional=True))
        self.unverified = _with_new(self.unverified, [outcome.unverified], context)
        if not self.unverified:
            self.unverified = _with_new([], [outcome.also_changes], context)
        self.notes = _with_new(self.notes, outcome.notes, context)
        self.error = self.error or outcome.error

    @property
    def shown(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.effect is not Effect.BOOKKEEPING]

    @property
    def has_work(self) -> bool:
        return bool(self.shown or self.unverified or (self.is_pruned and self.entries))

    @property
    def is_worth_showing(self) -> bool:
        return self.has_work or bool(self.notes or self.error)

    @classmethod
    def read(cls, stored: Json) -> ResourcePlan:
        return cls(
            ref=Ref(stored["kind"], stored["namespace"], stored["name"]),
            entries=[Entry.read(each) for each in stored["actions"]],
            unverified=list(stored["unverified"]),
            notes=list(stored["notes"]),
            error=stored["error"],
            is_pruned=stored["pruned"],
        )

    def as_json(self) -> Json:
        return {
            **self.ref._asdict(),
            "pruned": self.is_pruned,
            "actions": [entry.as_json() for entry in self.entries],
            "unverified": self.unverified,
            "notes": self.notes,
            "error": self.error,
        }


def _with_new(known: list[str], texts: list[str], context: Context) -> list[str]:
    safe_texts = [context.without_hidden(text) for text in texts if text]
    return list(dict.fromkeys([*known, *safe_texts]))
