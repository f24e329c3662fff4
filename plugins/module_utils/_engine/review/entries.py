"""An action as a plan shows it and a plan file stores it: plain values, with every secret hidden."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..._core.objects import Json, Ref, digest
from ..._core.secrets.redaction import HIDDEN
from ..context import Context
from ..plan import Action, masked_sides
from .effects import Effect, deletes_a_record, effect_of, stores_a_spec
from .fields import Field, changed_fields


@dataclass(frozen=True)
class Entry:
    effect: Effect
    verb: str
    target: str
    reason: str = ""
    # The run may as well leave it out.
    is_conditional: bool = False
    # None where something is made or deleted as a whole, or where only a real run can tell them.
    fields: tuple[Field, ...] | None = None
    # Stands for what the plan cannot show: which object of its name is deleted, or a secret's old value.
    seen: str = ""
    # It is not stored: it only tells whether an object was edited after a plan was made.
    last_edit_by_others: str = ""

    @classmethod
    def of(cls, action: Action, resource: Ref, context: Context) -> Entry:
        effect = effect_of(action)
        verb = action.verb
        target = action.target
        fields = None
        if stores_a_spec(action):
            before, _after = action.before_and_after() or ({}, {})
            effect, verb = (Effect.CHANGED, "update") if before else (Effect.CREATED, "create")
            target = str(resource)
        if effect in (Effect.CHANGED, Effect.RESTARTED) or verb == "replace":
            fields = _fields_of(action, context)
        return cls(
            effect=effect,
            verb=verb,
            target=context.without_hidden(target),
            reason=context.without_hidden(action.explanation),
            is_conditional=bool(action.only_if),
            fields=fields,
            seen=_seen(action, effect, fields or (), context),
            last_edit_by_others=action.last_edit_by_others(),
        )

    @classmethod
    def read(cls, stored: Json) -> Entry:
        return cls(
            effect=Effect.named(stored["effect"]),
            verb=stored["action"],
            target=stored["target"],
            reason=stored["reason"],
            is_conditional=stored["conditional"],
            fields=None if stored["fields"] is None else tuple(map(Field.read, stored["fields"])),
            seen=stored["seen"],
        )

    def as_json(self) -> Json:
        return {
            "effect": self.effect.word,
            "action": self.verb,
            "target": self.target,
            "reason": self.reason,
            "conditional": self.is_conditional,
            "fields": None if self.fields is None else [each.as_json() for each in self.fields],
            "seen": self.seen,
        }

    @property
    def is_of_an_object(self) -> bool:
        """Whether the target is named by its kind, such as "Service a/b", and not in words, such as "the pool a"."""
        return self.target[:1].isupper()

    def __str__(self) -> str:
        return f"{self.verb} {self.target} ({self.reason})" if self.reason else f"{self.verb} {self.target}"


def _seen(action: Action, effect: Effect, fields: Sequence[Field], context: Context) -> str:
    """The object's uid keys the digest, so that no reader of the plan can guess a password from it."""
    old_values = []
    if any(HIDDEN in str(each.before) for each in fields):
        old_values = [each.before for each in changed_fields(*action.before_and_after() or ({}, {}))]
    elif effect is not Effect.DESTROYED and not deletes_a_record(action):
        return ""
    # A controller makes its pods anew at any time.
    uid = "" if action.target.startswith("Pod ") else action.uid_of_target(context)
    return digest([uid, old_values]) if uid else ""


def _fields_of(action: Action, context: Context) -> tuple[Field, ...] | None:
    before, after = masked_sides(action, context) or ({}, {})
    if not after:  # such as a pod that is restarted by its deletion
        return None
    return tuple(
        Field(tuple(context.without_hidden(list(path))), context.without_hidden(old), context.without_hidden(new))
        for path, old, new in changed_fields(before, after)
    )
