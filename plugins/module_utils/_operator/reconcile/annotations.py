"""What a resource's annotations ask of the operator. Pure.

An annotation can come back from git or from a backup, so consent holds a value that only this one resource has.
"""

from __future__ import annotations

import difflib
import re
from dataclasses import dataclass

from ..._core.objects import Json, Ref, annotation, dig, labels_of

CONFIRM_DELETE = "daytwo.io/confirm-delete"
CONFIRM_CHANGE = "daytwo.io/confirm-change"
CONFIRM_WIPE = "daytwo.io/confirm-wipe"
ADOPT = "daytwo.io/adopt"
RELEASE = "daytwo.io/release"
# In the status: how many changes have been carried out with consent since the spec was last edited.
CONFIRMED_CHANGES = "confirmedChanges"
_REMEDY = re.compile(r"add -e (confirm_delete|confirm_change|confirm_wipe|adopt)=([\w./-]*\w)")
# How like the real name an annotation must be to count as a misspelling of it.
_TYPO_LIKENESS = 0.9


@dataclass(frozen=True)
class Requests:
    body: Json

    @property
    def _uid(self) -> str:
        return str(self.body["metadata"]["uid"])

    def _words(self, key: str) -> list[str]:
        """Returns the words of an annotation. Only plain names count, since these become variables."""
        words = annotation(self.body, key).replace(",", " ").split()
        return [word for word in words if re.fullmatch(r"[\w./:-]+", word)]

    @property
    def confirms_deletion(self) -> bool:
        return self._uid in self._words(CONFIRM_DELETE)

    @property
    def confirmed_changes(self) -> int:
        status = self.body.get("status", {})
        is_this_spec = status.get("observedGeneration") == self.body["metadata"]["generation"]
        return int(status.get(CONFIRMED_CHANGES, 0)) if is_this_spec else 0

    @property
    def this_edit(self) -> str:
        """The value that confirms the pending change.

        It ends in a count, since a replaced key is a change too, and leaves the generation as it is.
        """
        edit = f"{self._uid}:{self.body['metadata']['generation']}"
        return f"{edit}.{self.confirmed_changes}" if self.confirmed_changes else edit

    @property
    def confirms_change(self) -> bool:
        return self.this_edit in self._words(CONFIRM_CHANGE)

    @property
    def disks_to_wipe(self) -> list[str]:
        prefix = f"{self._uid}:"
        return [word.removeprefix(prefix) for word in self._words(CONFIRM_WIPE) if word.startswith(prefix)]

    @property
    def to_adopt(self) -> list[str]:
        """The objects that it asks to adopt, as Kind/namespace/name. Only those in its own namespace count."""
        namespace = Ref.of(self.body).namespace
        return [word for word in self._words(ADOPT) if _names_an_object_in(namespace, word)]

    @property
    def is_released(self) -> bool:
        return annotation(self.body, RELEASE).strip().lower() == "true"

    @property
    def unclear_release(self) -> str:
        """Why it cannot be told whether the user wants the resource left alone. Empty if it can."""
        if self.is_released:
            return ""
        given = dig(self.body, "metadata", "annotations", default={})
        if RELEASE in given and given[RELEASE].strip().lower() != "false":
            return f'the annotation {RELEASE} must be "true" or "false"'
        if RELEASE in labels_of(self.body):
            return f"{RELEASE} must be an annotation, not a label"
        typos = difflib.get_close_matches(RELEASE, given.keys() - {RELEASE}, n=1, cutoff=_TYPO_LIKENESS)
        if typos:
            return f"the annotation {typos[0]} is unknown; did you mean '{RELEASE}'?"
        return ""

    @property
    def warnings(self) -> list[str]:
        has_effect = {CONFIRM_DELETE: self.confirms_deletion, CONFIRM_WIPE: bool(self.disks_to_wipe)}
        return [
            f"the annotation {key} has no effect: it does not hold this resource's uid"
            for key in has_effect
            if annotation(self.body, key) and not has_effect[key]
        ]

    def reworded(self, text: str) -> str:
        """Turns the remedies in a message, which the steps word for a command line, into annotations."""
        return _REMEDY.sub(self._as_annotation, text)

    def _as_annotation(self, remedy: re.Match[str]) -> str:
        variable, name = remedy.groups()
        if variable in ("confirm_delete", "confirm_change") and name != Ref.of(self.body).handle:
            return remedy[0]  # no annotation speaks for another resource
        annotations = {
            "confirm_delete": f"{CONFIRM_DELETE}={self._uid}",
            "confirm_change": f"{CONFIRM_CHANGE}={self.this_edit}",
            "confirm_wipe": f"{CONFIRM_WIPE}={self._uid}:{name}",
            "adopt": f"{ADOPT}={name}",
        }
        return f"annotate the resource with {annotations[variable]}"


def _names_an_object_in(namespace: str, word: str) -> bool:
    if ":" in word:  # such an entry says on whose behalf the operator acts, which only the operator may say
        return False
    parts = word.split("/")
    return len(parts) == 3 and parts[1] == namespace
