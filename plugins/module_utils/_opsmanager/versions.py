"""Which versions may follow which, and which agent suits a server."""

from __future__ import annotations

from typing import NamedTuple

from .._core.errors import Refusal

PATTERN = r"^[0-9]{1,9}\.[0-9]{1,9}\.[0-9]{1,9}(-[A-Za-z0-9][A-Za-z0-9.-]*)?$"
DEFAULT_AGENT = "108.0.12.8846-1"
# Each agent, by the first release of Ops Manager that came with it.
_AGENTS = {
    (5, 0, 0): "11.0.5.6963-1",
    (6, 0, 0): "12.0.35.7911-1",
    (7, 0, 12): "107.0.12.8669-1",
    (7, 0, 13): "107.0.13.8702-1",
    (7, 0, 15): "107.0.15.8741-1",
    (7, 0, 17): "107.0.17.8771-1",
    (7, 0, 18): "107.0.18.8784-1",
    (7, 0, 19): "107.0.19.8805-1",
    (7, 0, 20): "107.0.20.8807-1",
    (7, 0, 21): "107.0.21.8817-1",
    (7, 0, 22): "107.0.22.8828-1",
    (7, 0, 23): "107.0.23.8833-1",
    (8, 0, 1): "108.0.1.8718-1",
    (8, 0, 2): "108.0.2.8729-1",
    (8, 0, 3): "108.0.3.8758-1",
    (8, 0, 4): "108.0.4.8770-1",
    (8, 0, 6): "108.0.6.8796-1",
    (8, 0, 7): "108.0.7.8810-1",
    (8, 0, 11): "108.0.11.8830-1",
    (8, 0, 12): "108.0.12.8846-1",
    (8, 0, 13): "108.0.13.8870-1",
    (8, 0, 15): "108.0.15.8888-1",
    (8, 0, 16): "108.0.16.8895-1",
    (8, 0, 18): "108.0.18.8921-1",
    (8, 0, 19): "108.0.19.8941-1",
    (8, 0, 20): "108.0.20.8953-1",
    (8, 0, 21): "108.0.21.8972-1",
    (8, 0, 22): "108.0.22.8983-1",
    (8, 0, 23): "108.0.23.8997-1",
    (8, 0, 24): "108.0.24.9016-1",
    (8, 0, 25): "108.0.25.9029-1",
    (8, 0, 26): "108.0.26.9062-1",
}
NEWEST_KNOWN_MAJOR = max(_AGENTS)[0]


class Series(NamedTuple):
    """A release series of MongoDB, such as 7.0. A feature compatibility version names one."""

    major: int
    minor: int

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}"

    @property
    def next_major(self) -> Series:
        if self < (4, 4):
            return Series(4, self.minor + 2)
        return Series(self.major + 1, 0)

    @property
    def next_minor(self) -> Series:
        if self == (8, 0):
            return Series(8, 2)
        return Series(self.major, self.minor + 1)

    def leads_to(self, other: Series) -> bool:
        """Whether a server of the other series opens data with this feature compatibility version."""
        return other in (self, self.next_major, self.next_minor)


def without_suffix(version: str) -> str:
    return version.partition("-")[0]


def numbers(version: str) -> tuple[int, ...]:
    """Returns what versions are compared by. A suffix such as `-ent` names an edition, and not a pre-release."""
    return tuple(int(number) for number in without_suffix(version).split("."))


def series(version: str) -> Series:
    major, minor, *_patch = numbers(version)
    return Series(major, minor)


def server_tag(version: str) -> str:
    """Returns the tag of mongod's image."""
    plain, _dash, suffix = version.partition("-")
    return f"{plain}-ubi8" if suffix in ("", "ent") else version


def in_automation(version: str) -> str:
    """Returns the version as the automation configuration spells it."""
    return f"{without_suffix(version)}-ent"


def monitoring_agent(ops_manager: str) -> str:
    """Returns the newest agent that this Ops Manager knows, or else the first agent of its major release."""
    wanted = numbers(ops_manager)
    same_major = [release for release in _AGENTS if release[0] == wanted[0]]
    if not same_major:
        return _AGENTS[max(_AGENTS)]
    not_newer = [release for release in same_major if release <= wanted]
    return _AGENTS[max(not_newer, default=min(same_major))]


def refuse_unsafe_for_application(running: str, wanted: str) -> None:
    """Refuses a downgrade of Ops Manager, and an upgrade that skips a major release."""
    if numbers(wanted) < numbers(running):
        raise Refusal(f"spec.version: Ops Manager {running} has migrated its database, and cannot go back to {wanted}")
    next_major = series(running).major + 1
    if series(wanted).major > next_major:
        raise Refusal(f"spec.version: from {running} to {wanted} skips a major release; go to {next_major}.0 first")


def refuse_unsafe_for_appdb(running: str, wanted: str) -> None:
    """Refuses a downgrade of MongoDB, and an upgrade that skips a release series."""
    field = "spec.applicationDatabase.version"
    if numbers(wanted) < numbers(running):
        raise Refusal(f"{field}: from {running} to {wanted} is a downgrade, which is not done")
    if not series(running).leads_to(series(wanted)):
        step = series(running).next_major
        raise Refusal(f"{field}: from {running} to {wanted} skips a release; go to {step} first")
