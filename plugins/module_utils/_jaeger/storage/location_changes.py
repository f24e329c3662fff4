"""Which changes to a server's location put stored traces out of its reach."""

from __future__ import annotations

from ..spec.durations import whole_seconds
from ..spec.storage import PREFIXES
from .location import DIGEST_PREFIX, MAX_SPAN_AGE, REMOTE_CLUSTERS, STORAGE_TYPE, Location, as_digest

_ADDRESS_OPTIONS = (".server-urls", ".servers", ".server", ".brokers")


def that_hide_traces(old: Location, new: Location, new_storage_type: str) -> list[str]:
    """Returns each change that hides traces, worded as "<option> from <old value> to <new value>"."""
    if _leaves_its_storage_type(old, new):
        change = f"{STORAGE_TYPE} from {old[STORAGE_TYPE]} to {new_storage_type}"
        if new_storage_type == "badger" and STORAGE_TYPE not in new:
            change += " within the pod"
        return [change]

    changes = []
    for option, old_value in old.items():
        if option in new:
            if not _still_reaches_the_traces(option, old_value, new[option]):
                changes.append(f"{option} from {_for_display(old_value)} to {_for_display(new[option])}")
        elif option.endswith("-archive.enabled"):
            changes.append(f"{option} from true to false")
    return changes


def _leaves_its_storage_type(old: Location, new: Location) -> bool:
    if STORAGE_TYPE not in old:
        return False
    if STORAGE_TYPE not in new:
        return True
    return not _still_reaches_the_traces(STORAGE_TYPE, old[STORAGE_TYPE], new[STORAGE_TYPE])


def _still_reaches_the_traces(option: str, old: str, new: str) -> bool:
    if option == STORAGE_TYPE:
        # Elasticsearch and OpenSearch have the same prefix, and the same indices.
        return PREFIXES.get(old) == PREFIXES.get(new)
    if option.endswith(_ADDRESS_OPTIONS):
        # One node in common makes it the same cluster.
        return old == new or bool(_digests_of_items(old) & _digests_of_items(new))
    if option == REMOTE_CLUSTERS:
        return _digests_of_items(old) <= _digests_of_items(new)
    if option == MAX_SPAN_AGE:
        return whole_seconds(old) <= whole_seconds(new)
    return as_digest(old) == as_digest(new)


def _digests_of_items(value: str) -> set[str]:
    """Returns the digest of each item, so that a value from a Secret can be compared with one from the spec."""
    return {as_digest(item) for item in value.split(",") if item}


def _for_display(value: str) -> str:
    if DIGEST_PREFIX in value:
        return "a Secret's value"
    return value or "none"
