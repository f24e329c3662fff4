"""What a resource's annotations ask of the operator. Pure.

An annotation can come back from git or from a backup, so consent holds a value that only this one resource has.
"""

from __future__ import annotations

import difflib
import re
from dataclasses import dataclass

from .._core.objects import Json, Ref, annotation, dig, labels_of

CONFIRM_DELETE = "daytwo.io/confirm-delete"
CONFIRM_CHANGE = "daytwo.io/confirm-change"
CONFIRM_WIPE = "daytwo.io/confirm-wipe"
ADOPT = "daytwo.io/adopt"
RELEASE = "daytwo.io/release"
# In the status: how many changes have been carried out with consent since the spec was last edited.
CONFIRMED_CHANGES = "confirmedChanges"
_REMEDY = re.compile(r"add -e (confirm_delete|confirm_change|confirm_wipe|adopt)=([\w./-]*\w)")
_LIKENESS_OF_A_SLIP = 0.9


@dataclass(frozen=True)
class Requests:
    body: Json

    @property
    def _uid(self) -> str:
        return str(self.body["metadata"]["uid"])

    def _words(self, key: str) -> list[str]:
        """Only plain names, since these become variables."""
        words = annotation(self.body, key).replace(",", " ").split()
        return [each for each in words if re.fullmatch(r"[\w./:-]+", each)]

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
        """A replaced key is a change too, and leaves the generation as it is. Hence the count."""
        edit = f"{self._uid}:{self.body['metadata']['generation']}"
        return f"{edit}.{self.confirmed_changes}" if self.confirmed_changes else edit

    @property
    def confirms_change(self) -> bool:
        return self.this_edit in self._words(CONFIRM_CHANGE)

    @property
    def disks_to_wipe(self) -> list[str]:
        prefix = f"{self._uid}:"
        return [each.removeprefix(prefix) for each in self._words(CONFIRM_WIPE) if each.startswith(prefix)]

    @property
    def to_adopt(self) -> list[str]:
        namespace = Ref.of(self.body).namespace
        return [each for each in self._words(ADOPT) if ":" not in each and each.split("/")[1:-1] == [namespace]]

    @property
    def is_released(self) -> bool:
        return annotation(self.body, RELEASE).strip().lower() == "true"

    @property
    def unclear_release(self) -> str:
        """Why it cannot be told whether the user wants the resource left alone."""
        if self.is_released:
            return ""
        given = dig(self.body, "metadata", "annotations", default={})
        if RELEASE in given and given[RELEASE].strip().lower() != "false":
            return f'the annotation {RELEASE} must be "true" or "false"'
        if RELEASE in labels_of(self.body):
            return f"{RELEASE} must be an annotation, not a label"
        slips = difflib.get_close_matches(RELEASE, given.keys() - {RELEASE}, n=1, cutoff=_LIKENESS_OF_A_SLIP)
        return f"the annotation {slips[0]} is unknown; did you mean '{RELEASE}'?" if slips else ""

    @property
    def warnings(self) -> list[str]:
        counts = {CONFIRM_DELETE: self.confirms_deletion, CONFIRM_WIPE: bool(self.disks_to_wipe)}
        return [
            f"the annotation {key} has no effect: it does not hold this resource's uid"
            for key, does_count in counts.items()
            if annotation(self.body, key) and not does_count
        ]

    def reworded(self, text: str) -> str:
        """The steps word their remedies for a command line."""

        def as_annotation(remedy: re.Match[str]) -> str:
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

        return _REMEDY.sub(as_annotation, text)
