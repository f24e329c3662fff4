"""The labels that say whose an object is."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from .._core.objects import Json, Ref, dig, digest, labels_of, merged
from .client import FIELD_MANAGER

KIND_LABEL = "daytwo.io/kind"
NAME_LABEL = "daytwo.io/name"
PART_LABEL = "daytwo.io/part"
# The annotation on the record of a resource that the operator has accepted.
UID_ANNOTATION = "daytwo.io/resource-uid"
# The owner of objects that the user gave us as they are.
ORDINARY = "Object"
# The part for key material, which outlives its owner.
KEYS = "keys"
# The part that we make only for users who bring none of their own.
TOOLBOX = "toolbox"
LABEL_LENGTH = 63


class Owner(NamedTuple):
    """The resource that an object's labels name. A label that is missing gives None."""

    kind: str | None
    name: str | None


def name_label(name: str) -> str:
    """A name as the value of a label. One that is too long for that is cut, and ends in a digest."""
    if len(name) <= LABEL_LENGTH:
        return name
    ending = f"-{digest(name)[:8]}"
    beginning = name[: LABEL_LENGTH - len(ending)].rstrip(".-")
    return beginning + ending


def owner_labels(owner: Ref, part: str = "") -> dict[str, str]:
    labels = {KIND_LABEL: owner.kind, NAME_LABEL: name_label(owner.name)}
    if part:
        labels[PART_LABEL] = part
    return labels


def owned_by(body: Json, owner: Ref, part: str) -> Json:
    return merged(body, {"metadata": {"labels": owner_labels(owner, part)}})


def as_ordinary(body: Json) -> Json:
    return merged(body, {"metadata": {"labels": {KIND_LABEL: ORDINARY}}})


def owner_of(body: Json) -> Owner:
    labels = labels_of(body)
    return Owner(labels.get(KIND_LABEL), labels.get(NAME_LABEL))


def part_of(body: Json) -> str:
    return labels_of(body).get(PART_LABEL, "")


def gives_way(body: Json) -> bool:
    """Whether an ordinary object of the same name takes its place."""
    return part_of(body) == TOOLBOX and owner_of(body).kind not in (None, ORDINARY)


def fields_as_ours(body: Json, is_taken: Callable[[Json], bool]) -> list[Json]:
    """The object's `managedFields` with these entries as ours, so that our next apply drops what we do not want."""
    kept_entries = []
    our_fields: Json = {}
    for entry in dig(body, "metadata", "managedFields", default=()):
        is_ours = (entry["manager"], entry["operation"]) == (FIELD_MANAGER, "Apply")
        if (is_ours or is_taken(entry)) and not entry.get("subresource"):
            our_fields = merged(our_fields, entry["fieldsV1"])
        else:
            kept_entries.append(entry)
    our_entry = {
        "manager": FIELD_MANAGER,
        "operation": "Apply",
        "apiVersion": body["apiVersion"],
        "fieldsType": "FieldsV1",
        "fieldsV1": our_fields,
    }
    return [*kept_entries, our_entry]


def has_same_owner(live: Json, wanted: Json) -> bool:
    """Whether the live object belongs to the resource that wants it.

    A label that someone removed is only drift, as long as the object still has our fields.
    """
    managers = [entry.get("manager") for entry in dig(live, "metadata", "managedFields", default=())]
    for live_label, wanted_label in zip(owner_of(live), owner_of(wanted), strict=True):
        was_removed = live_label is None and FIELD_MANAGER in managers
        if live_label != wanted_label and not was_removed:
            return False
    return True
