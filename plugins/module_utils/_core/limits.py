"""How much input a run takes. What is past a limit is refused as soon as the count gets there."""

from __future__ import annotations

MAX_BYTES = 64 * 2**20
MAX_DEPTH = 100
MAX_ALIASED_VALUES = 1_000_000
# A key, a value, a list and a mapping each count as one.
MAX_VALUES = 2_000_000
MAX_VALUES_IN_AN_OBJECT = 250_000
MAX_OBJECTS = 50_000
TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep"
OBJECT_TOO_LARGE = f"more than {MAX_VALUES_IN_AN_OBJECT:,} keys and values in one object"
_ADVICE = "give fewer manifests to one run"


class TooMuch(ValueError):
    """A limit was passed. The message names it, and the caller adds where that happened."""


class Budget:
    """Counts all that one variable names, with aliases expanded, since later code has to walk through all of it."""

    def __init__(self) -> None:
        self.values = 0
        self.characters = 0
        self._objects = 0
        self._most_values = MAX_VALUES

    def begin_object(self) -> None:
        self._most_values = min(self.values + MAX_VALUES_IN_AN_OBJECT, MAX_VALUES)

    def spend(self, values: int, characters: int) -> None:
        self.values += values
        self.characters += characters
        if self.values > self._most_values:
            if self.values > MAX_VALUES:
                raise TooMuch(f"more than {MAX_VALUES:,} keys and values in all; {_ADVICE}")
            raise TooMuch(OBJECT_TOO_LARGE)
        if self.characters > MAX_BYTES:
            raise TooMuch(f"more than {MAX_BYTES >> 20} MiB in all, when written out as indented YAML; {_ADVICE}")

    def spend_object(self) -> None:
        self._objects += 1
        if self._objects > MAX_OBJECTS:
            raise TooMuch(f"more than {MAX_OBJECTS:,} objects in all; {_ADVICE}")


def indentation(depth: int) -> int:
    """The spaces before a line at this depth in written YAML. They make a deep value cost more than a shallow one."""
    return 2 * max(depth - 1, 0)


def written_length(text: str, depth: int) -> int:
    """The length of a text in written YAML, where each of its lines is indented."""
    return len(text) + text.count("\n") * indentation(depth)
