"""Adoption on someone else's behalf.

A playbook adopts with its user's own rights. The operator has more than a resource's author, so it takes over only
what has been offered to that resource by someone who may write it.
"""

from __future__ import annotations

from .._core.errors import Refusal
from .._core.objects import Json, Ref, annotation, dig

MARK = "daytwo.io/adoptable-by"
_ON_BEHALF_OF = "on-behalf-of"


def on_behalf_of(resource: Json) -> str:
    """Returns the entry for `adopt` that names whom the operator acts for. It reaches a step however that is run."""
    return f"{_ON_BEHALF_OF}:{Ref.of(resource).handle}:{resource['metadata']['uid']}"


def marks_on(body: Json | None) -> list[str]:
    """Returns the resources to which this object is offered."""
    return annotation(body, MARK).replace(",", " ").split()


def refuse_unmarked(existing: Json, params: Json) -> None:
    """Refuses to adopt an object on behalf of a resource to which it was not offered."""
    ref = Ref.of(existing)
    owner_uids = [owner.get("uid") for owner in dig(existing, "metadata", "ownerReferences", default=())]
    for entry in params.get("adopt", ()):
        if not entry.startswith(f"{_ON_BEHALF_OF}:"):
            continue
        _prefix, handle, uid = entry.split(":")
        # An owner reference is such an offer too: deleting the resource would take the object anyway.
        if handle not in marks_on(existing) and uid not in owner_uids:
            raise Refusal(
                f"{ref} is left alone: the operator adopts only what is offered to this resource. "
                f"Someone who may write that object must annotate it with {MARK}={handle}"
            )
