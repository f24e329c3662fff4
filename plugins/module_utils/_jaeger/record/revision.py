"""What a run decides, as far as a later run relies on it. It is stored in the record first, then on each server."""

from __future__ import annotations

from typing import NamedTuple

from ..._core.objects import Json
from ..versions import Choice


class Revision(NamedTuple):
    # It rises with each change. 0 is from a release that did not number them.
    number: int
    version: str
    migrated: bool
    # A digest of the image settings, the sidecar and the summary of the spec.
    settings: str

    def to_store(self) -> Json:
        """Returns its keys, which are the same in the record and in a server's note. None means no such key."""
        return {
            "revision": self.number,
            "version": self.version,
            "migrated": self.migrated or None,
            "settings": self.settings,
        }

    def followed_by(self, choice: Choice, settings: str) -> Revision:
        """Returns the revision for this version and these settings. Its number rises only if they are new."""
        wanted = Revision(self.number, str(choice.version), choice.migrated, settings)
        if wanted == self:
            return self
        return wanted._replace(number=self.number + 1)
