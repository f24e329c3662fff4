"""The owner references in a dump. The garbage collector deletes an object whose owners are not there."""

from __future__ import annotations

from typing import Any

from .._core.objects import Json, Ref, dig
from .._kube.live import Live, unless_forbidden
from .._kube.workloads import is_terminating


def without_absent_owners(wanted: Json, existing: Json | None, live: Live) -> tuple[Json, list[str]]:
    """The object to apply, and a warning for each reference that it has lost."""
    references = wanted["metadata"].get("ownerReferences")
    if not isinstance(references, list):
        return wanted, []
    ref = Ref.of(wanted)
    in_place = [each["uid"] for each in dig(existing, "metadata", "ownerReferences", default=())]
    kept, warnings = [], []
    for reference in references:
        if reason := "" if dig(reference, "uid") in in_place else _why_absent(reference, ref.namespace, live):
            owner = f"{dig(reference, 'kind')} {dig(reference, 'name')}"
            warnings.append(
                f"{ref}: its ownerReference to {owner} is left out, lest the garbage collector delete it: {reason}"
            )
        else:
            kept.append(reference)
    metadata = {key: value for key, value in wanted["metadata"].items() if key != "ownerReferences"}
    return {**wanted, "metadata": metadata | ({"ownerReferences": kept} if kept else {})}, warnings


def _why_absent(reference: Any, namespace: str, live: Live) -> str:
    api_version, kind, name, uid = (dig(reference, key) for key in ("apiVersion", "kind", "name", "uid"))
    if not all(value and isinstance(value, str) for value in (api_version, kind, name, uid)):
        return "it lacks the owner's apiVersion, kind, name or uid"
    if not (api := live.client.served(api_version).get(kind)):
        return f"the cluster does not serve that kind in {api_version}"
    owner = unless_forbidden(lambda: live.get(api, namespace, name) or {})
    if owner is None:
        return "this user may not read that owner"
    is_there = dig(owner, "metadata", "uid") == uid and not is_terminating(owner)
    return "" if is_there else "the cluster has no owner with that uid"
