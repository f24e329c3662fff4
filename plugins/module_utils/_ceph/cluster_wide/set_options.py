"""The action that sets Ceph's central options, and undoes them all if Ceph rejects one or locks its clients out."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..._core.objects import Json, digest
from ..._engine.context import Context
from ..._engine.plan import Action
from ..._engine.record import Remember
from ..model.admin import Admin, Rejected, mon
from ..model.report import options_in
from ..record.cluster import ClusterRecord
from .wanted_options import EXCLUDE_COUNTERS

_PLAIN = "plain:"
_SECRET = "secret:"
# If no new client can connect, the commands before it are undone by the same process, even if the run has died.
_TRY_TO_CONNECT = {"trial": True, "arguments": {"prefix": "config set"}}


def fingerprint(given: str | None, stored: str | None, is_secret: bool) -> str:
    """Returns what the record keeps of an option that we have set.

    Ceph stores `1G` as `1073741824`. With a digest of both values, such an option is not set again in every run.
    """
    prefix = _SECRET if is_secret else _PLAIN
    return prefix + digest([given, stored])


def is_of_a_plain_value(recorded_fingerprint: str) -> bool:
    return recorded_fingerprint.startswith(_PLAIN)


@dataclass(frozen=True)
class SetOptions(Action):
    admin: Admin
    record: ClusterRecord
    # By option. None resets it.
    values: Mapping[str, str | None] = field(repr=False)
    # What Ceph has now, to go back to.
    earlier: Mapping[str, str] = field(repr=False)
    from_secrets: frozenset[str]
    # Sets the modules' options even though the monitors do not know them.
    force: bool
    diff: tuple[Json, Json]

    def perform(self, context: Context) -> None:
        ours_before = dict(self.record.config)
        # They are noted as ours first, so that an option that is dropped from the spec after a crash is still reset.
        claimed = dict.fromkeys(self.values, "") | ours_before
        for note in self.record.remember("", config=claimed):
            note.perform(context)

        commands = [self._command_with_undo(option) for option in self.values]
        try:
            replies = self.admin.change(context.client, [*commands, _TRY_TO_CONNECT, mon("config dump")])
        except Rejected as error:
            self._store(context, config=ours_before, rejected_config=digest(self.values))
            raise Rejected(f"could not {self}, and all of them are as they were. {error}") from None
        stored = options_in(replies[-1].json())
        self._store(context, config=self._ours_afterwards(stored), rejected_config=None)

    def before_and_after(self) -> tuple[Json, Json]:
        return self.diff

    def _ours_afterwards(self, stored: Mapping[str, str]) -> dict[str, str]:
        ours = dict(self.record.config)
        for option, value in self.values.items():
            if value is None:
                ours.pop(option, None)
            else:
                ours[option] = fingerprint(value, stored.get(option), option in self.from_secrets)
        return ours

    def _store(self, context: Context, **values: object) -> None:
        """Writes these keys without comparing them first: `self.record` is from before this action's first note."""
        Remember("store", "", "", self.record, values).perform(context)

    def _command_with_undo(self, option: str) -> Json:
        command = _command(option, self.values[option], self.force)
        undo = _command(option, self.earlier.get(option), force=True)
        return {**command, "undo": undo}


def _command(option: str, value: str | None, force: bool) -> Json:
    who, name = option.split(" ", 1)
    if value is None:
        return mon("config rm", who=who, name=name)
    if name == EXCLUDE_COUNTERS:  # our own default must not fail in an image that lacks the module
        force = True
    elif not name.startswith("mgr/"):
        force = False
    return mon("config set", who=who, name=name, value=value, force=force)
