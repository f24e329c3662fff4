"""What an action does to whoever uses the cluster. A plan is sorted and counted by that."""

from __future__ import annotations

import re
from enum import IntEnum

from ..._kube.ownership import part_of
from ..actions import Create, Delete
from ..plan import Action
from ..probes import is_probe
from ..record import PART as RECORD
from ..record import Forget
from ..safety.destruction import Destroy


class Effect(IntEnum):
    """From the harmless to the dangerous."""

    BOOKKEEPING = 0
    CREATED = 1
    CHANGED = 2
    RESTARTED = 3
    DESTROYED = 4

    @property
    def word(self) -> str:
        return self.name.lower()

    @classmethod
    def named(cls, word: str) -> Effect:
        return cls[word.upper()]


_OF_BOOKKEEPING = ("store", "note", "protect", "try", "forget", "fail")
# Only a blank disk is formatted. One that holds something is wiped.
_CREATING = ("create", "format")
_RESTARTING = ("restart", "stop")
_DESTROYING = ("delete", "remove", "replace", "retire", "purge", "destroy", "wipe")
# A reason can tell what the verb does not, as in "update Deployment a/b (its pods restart)".
_OF_PODS = re.compile(r"\bpods? (restart|stop)")


def effect_of(action: Action) -> Effect:
    if _is_bookkeeping(action):
        return Effect.BOOKKEEPING
    if _OF_PODS.search(action.reason) or action.verb in _RESTARTING:
        return Effect.RESTARTED
    if action.verb in _CREATING:
        return Effect.CREATED
    if action.verb in _DESTROYING or isinstance(action, Destroy):
        return Effect.DESTROYED
    return Effect.CHANGED


def stores_a_spec(action: Action) -> bool:
    """Whether it accepts a new or edited spec. That stands for the resource itself, so it is no bookkeeping."""
    if action.verb != "store":
        return False
    _before, after = action.before_and_after() or ({}, {})
    return set(after) == {"spec"} and after["spec"] is not None


def deletes_a_record(action: Action) -> bool:
    return isinstance(action, Forget) or (isinstance(action, Delete) and part_of(action.live) == RECORD)


def _is_bookkeeping(action: Action) -> bool:
    """Whether it only keeps a record, or runs a Job that looks at something."""
    if action.verb in _OF_BOOKKEEPING:
        return not stores_a_spec(action)
    if isinstance(action, Create):
        return action.verb == "create" and is_probe(action.wanted)
    if isinstance(action, Delete):
        return is_probe(action.live) or deletes_a_record(action)
    return False
