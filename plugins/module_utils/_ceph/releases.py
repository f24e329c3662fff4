"""Ceph's versions: which are supported, and which moves between them are safe."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from .._core.errors import Refusal

RELEASE_NAMES = {18: "reef", 19: "squid", 20: "tentacle"}
MAX_MAJOR_JUMP = 2
# In Ceph's numbering, x.0 is in development, x.1 is a release candidate and x.2 is stable.
_STABLE_MINOR = 2
_VERSION = re.compile(r"(?:^|ceph version )(\d{1,9})\.(\d{1,9})\.(\d{1,9})(?!\d)", re.MULTILINE)


class Version(NamedTuple):
    major: int
    minor: int
    patch: int

    @classmethod
    def within(cls, text: str) -> Version | None:
        """Finds the version in a label or in the output of `ceph --version`."""
        match = _VERSION.search(text)
        if not match:
            return None
        return cls(int(match[1]), int(match[2]), int(match[3]))

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}.{self.patch}"

    @property
    def has_aes256k(self) -> bool:
        """Whether this version knows CephX keys of the type aes256k."""
        return self >= (20, 2, 4) or (19, 2, 6) <= self < (20, 0, 0)

    @property
    def options_for_new_osds(self) -> dict[str, str]:
        """The options with which this version must make an OSD, which keeps them for life."""
        if (19, 0, 0) <= self < (19, 2, 4):  # with elastic shared blobs, these releases' OSDs can crash for good
            return {"bluestore_elastic_shared_blobs": "false"}
        return {}


HARMFUL = {
    Version(18, 2, 5): "it can corrupt BlueStore's metadata; 18.2.7 has the fix",
    Version(18, 2, 6): "it can corrupt BlueStore's metadata; 18.2.7 has the fix",
    Version(20, 2, 0): "it can corrupt data when clients use read affinity",
}


def refuse_unsupported(version: Version, image: str) -> None:
    if version.major not in RELEASE_NAMES or version.minor != _STABLE_MINOR:
        problem = f"only the stable releases of Ceph {min(RELEASE_NAMES)} to {max(RELEASE_NAMES)} are supported"
    else:
        problem = HARMFUL.get(version, "")
    if problem:
        raise Refusal(f"{image} holds Ceph {version}: {problem}. Set cephVersion.allowUnsupported to run it anyway")


def refuse_unsafe_move(running: Iterable[Version], target: Version) -> None:
    """Refuses a major downgrade, too long a jump, and a third version in the middle of an upgrade."""
    versions = set(running)
    if not versions:
        return
    oldest = min(versions)
    newest = max(versions)
    if target.major < newest.major:
        raise Refusal(f"Ceph cannot go back from {newest} to {target}: its data is not readable by an older release")
    if target.major - oldest.major > MAX_MAJOR_JUMP:
        raise Refusal(
            f"Ceph cannot go from {oldest} to {target} at once; upgrade to {oldest.major + MAX_MAJOR_JUMP} first"
        )
    if len(versions) > 1 and target not in versions:
        raise Refusal(f"the upgrade from {oldest} to {newest} is half done; finish it before going to {target}")
