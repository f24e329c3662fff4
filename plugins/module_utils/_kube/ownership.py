"""The labels that say whose an object is."""

from __future__ import annotations

from .._core.objects import Json, Ref, dig, digest, labels_of, merged
from .client import FIELD_MANAGER

KIND_LABEL = "daytwo.io/kind"
NAME_LABEL = "daytwo.io/name"
PART_LABEL = "daytwo.io/part"
# The owner of objects that the user gave us as they are.
ORDINARY = "Object"
# The part for key material, which outlives its owner.
KEYS = "keys"
# The part that we make only for users who bring none of their own.
TOOLBOX = "toolbox"
_LABEL_LENGTH = 63


def name_label(name: str) -> str:
    """A name may be longer than a label."""
    return name if len(name) <= _LABEL_LENGTH else f"{name[: _LABEL_LENGTH - 9].rstrip('.-')}-{digest(name)[:8]}"


def owner_labels(owner: Ref, part: str = "") -> dict[str, str]:
    return {KIND_LABEL: owner.kind, NAME_LABEL: name_label(owner.name), **({PART_LABEL: part} if part else {})}


def owned_by(body: Json, owner: Ref, part: str) -> Json:
    return merged(body, {"metadata": {"labels": owner_labels(owner, part)}})


def as_ordinary(body: Json) -> Json:
    return merged(body, {"metadata": {"labels": {KIND_LABEL: ORDINARY}}})


def owner_of(body: Json) -> tuple[str | None, str | None]:
    labels = labels_of(body)
    return labels.get(KIND_LABEL), labels.get(NAME_LABEL)


def part_of(body: Json) -> str:
    return labels_of(body).get(PART_LABEL, "")


def gives_way(body: Json) -> bool:
    """Whether an ordinary object of the same name takes its place."""
    return part_of(body) == TOOLBOX and owner_of(body)[0] not in (None, ORDINARY)


def has_same_owner(live: Json, wanted: Json) -> bool:
    """A label that someone removed is drift, as long as the object still has our fields."""
    we_wrote_it = any(each["manager"] == FIELD_MANAGER for each in dig(live, "metadata", "managedFields", default=()))
    pairs = zip(owner_of(live), owner_of(wanted), strict=True)
    return all(seen == expected or (seen is None and we_wrote_it) for seen, expected in pairs)
