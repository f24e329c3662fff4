"""The owner references in a dump. The garbage collector deletes an object whose owners are not there."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._core.objects import Json, Ref, dig
from .._kube.live import Live, unless_forbidden
from .._kube.workloads import is_terminating


class Cleaned(NamedTuple):
    # The object to apply.
    body: Json
    # One for each reference that it has lost.
    warnings: list[str]


def without_absent_owners(wanted: Json, existing: Json | None, live: Live) -> Cleaned:
    """Drops the references to owners that are not in the cluster. Those that the live object has already stay."""
    references = wanted["metadata"].get("ownerReferences")
    if not isinstance(references, list):
        return Cleaned(wanted, [])
    ref = Ref.of(wanted)
    current_uids = [owner["uid"] for owner in dig(existing, "metadata", "ownerReferences", default=())]
    kept = []
    warnings = []
    for reference in references:
        if dig(reference, "uid") in current_uids:
            kept.append(reference)
        elif reason := _why_absent(reference, ref.namespace, live):
            owner = f"{dig(reference, 'kind')} {dig(reference, 'name')}"
            warnings.append(
                f"{ref}: its ownerReference to {owner} is left out, lest the garbage collector delete it: {reason}"
            )
        else:
            kept.append(reference)
    metadata = {key: value for key, value in wanted["metadata"].items() if key != "ownerReferences"}
    if kept:
        metadata["ownerReferences"] = kept
    return Cleaned({**wanted, "metadata": metadata}, warnings)


def _why_absent(reference: Any, namespace: str, live: Live) -> str:
    """Says why the owner counts as absent. Empty if it is there."""
    api_version = dig(reference, "apiVersion")
    kind = dig(reference, "kind")
    name = dig(reference, "name")
    uid = dig(reference, "uid")
    if not all(value and isinstance(value, str) for value in (api_version, kind, name, uid)):
        return "it lacks the owner's apiVersion, kind, name or uid"
    api = live.client.served(api_version).get(kind)
    if not api:
        return f"the cluster does not serve that kind in {api_version}"
    owner = unless_forbidden(lambda: live.get(api, namespace, name) or {})
    if owner is None:
        return "this user may not read that owner"
    is_there = dig(owner, "metadata", "uid") == uid and not is_terminating(owner)
    return "" if is_there else "the cluster has no owner with that uid"
