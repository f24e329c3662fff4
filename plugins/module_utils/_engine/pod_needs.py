"""The ServiceAccount, the Secrets and the ConfigMaps without which a workload's pods cannot start."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any

from .._core.objects import Json, Ref, dig, uid_of

KINDS = ("ServiceAccount", "Secret", "ConfigMap")
# In variables, in volumes and in projected volumes.
_KIND_BY_FIELD = {
    **dict.fromkeys(("secretKeyRef", "secretRef", "secret"), "Secret"),
    **dict.fromkeys(("configMapKeyRef", "configMapRef", "configMap"), "ConfigMap"),
}


def references_in(value: Any) -> Iterator[tuple[str, str, bool]]:
    """Yields the kind and the name of each Secret and ConfigMap in a pod's spec, and whether it is optional."""
    if isinstance(value, list):
        for item in value:
            yield from references_in(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key in _KIND_BY_FIELD and (name := dig(item, "name") or dig(item, "secretName")):
                yield _KIND_BY_FIELD[key], name, bool(item.get("optional"))
            else:
                yield from references_in(item)


def still_needs(workload: Json, needed: Ref, gone: Collection[str]) -> bool:
    """`gone` is what the earlier steps of a plan would have removed."""
    if uid_of(workload) in gone or _need(workload, needed) in gone:
        return False
    return needed in _needs_of(workload)


def ended_by(wanted: Json, live: Json) -> list[str]:
    """Names the needs that a workload no longer has after an update, for the later steps of a plan."""
    return [_need(live, needed) for needed in _needs_of(live) - _needs_of(wanted)]


def _need(workload: Json, needed: Ref) -> str:
    return f"the need of {Ref.of(workload)} for {needed}"


def _needs_of(workload: Json) -> set[Ref]:
    pod = dig(workload, "spec", "template", "spec", default={})
    namespace = Ref.of(workload).namespace
    needs = {Ref(kind, namespace, name) for kind, name, is_optional in references_in(pod) if not is_optional}
    if account := pod.get("serviceAccountName"):
        needs.add(Ref("ServiceAccount", namespace, account))
    return needs
