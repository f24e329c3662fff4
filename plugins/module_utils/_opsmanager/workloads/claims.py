"""Volume claims. A StatefulSet's templates cannot change, so growth is done on the claims themselves."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ..._core.errors import Refusal
from ..._core.objects import Json, Ref, dig, merged, present
from ..._engine.context import Context
from ..._engine.plan import Action
from ..._kube.quantities import quantity
from ..clusters.cluster import KubernetesCluster
from ..spec.shared import Claim

_UNITS = {"Ti": 2**40, "T": 10**12, "Gi": 2**30, "G": 10**9, "Mi": 2**20, "M": 10**6}
_IMMUTABLE = ("storageClassName", "selector", "accessModes")


def template(name: str, claim: Claim, default_size: str) -> Json:
    choice_of_volume = {
        "storageClassName": claim.storage_class,
        "selector": claim.label_selector.as_json() if claim.label_selector else None,
    }
    size = {"requests": {"storage": str(claim.storage or default_size)}}
    return {
        "metadata": {"name": name},
        "spec": {"accessModes": ["ReadWriteOnce"], "resources": size, **present(choice_of_volume)},
    }


def _size_of(claim: Json) -> int:
    """Returns the size in bytes. The texts cannot be compared: the API server stores 1.7Gi as 1825361100800m."""
    return math.ceil(quantity(dig(claim, "spec", "resources", "requests", "storage")) or 0)


def _as_quantity(size: int) -> str:
    for unit, factor in _UNITS.items():
        if size % factor == 0:
            return f"{size // factor}{unit}"
    return str(size)


def _with_size(claim: Json, size: int) -> Json:
    return merged(claim, {"spec": {"resources": {"requests": {"storage": _as_quantity(size)}}}})


def _templates_by_name(stateful_set: Json) -> dict[str, Json]:
    return {claim["metadata"]["name"]: claim for claim in stateful_set["spec"].get("volumeClaimTemplates", ())}


def with_existing_templates(wanted: Json, live: Json | None) -> Json:
    """Gives the wanted claim templates the sizes and the order of the live ones. It refuses any change but growth."""
    ours = _templates_by_name(wanted)
    existing = _templates_by_name(live or wanted)
    _refuse_changed_templates(Ref.of(wanted), ours, existing)
    templates = [_with_size(ours[name], _size_of(claim)) for name, claim in existing.items()]
    return merged(wanted, {"spec": present({"volumeClaimTemplates": templates})})


def _refuse_changed_templates(ref: Ref, ours: dict[str, Json], existing: dict[str, Json]) -> None:
    remedy = f"For new claims alone to differ, run kubectl delete statefulset {ref.name} --cascade=orphan first"
    if ours.keys() != existing.keys():
        old_names = ", ".join(existing) or "none"
        new_names = ", ".join(ours) or "none"
        raise Refusal(f"the claims of {ref} cannot change from {old_names} to {new_names}. {remedy}")
    for name, claim in ours.items():
        for key in _IMMUTABLE:
            if dig(claim, "spec", key) != dig(existing[name], "spec", key):
                raise Refusal(f"the {key} of the claim {name} of {ref} cannot change. {remedy}")
        old_size = _size_of(existing[name])
        new_size = _size_of(claim)
        if new_size < old_size:
            raise Refusal(
                f"the claim {name} of {ref} cannot shrink from {_as_quantity(old_size)} to {_as_quantity(new_size)}"
            )


@dataclass(frozen=True)
class GrowClaim(Action):
    claim: Json
    size: int

    def perform(self, context: Context) -> None:
        context.client.patch(self.claim, _with_size({}, self.size))

    def before_and_after(self) -> tuple[Json, Json]:
        return _with_size({}, _size_of(self.claim)), _with_size({}, self.size)


def growth(stateful_set: Json, cluster: KubernetesCluster) -> list[Action]:
    """Returns the actions that grow the claims to the sizes in this StatefulSet, which has those of the spec."""
    actions: list[Action] = []
    for name, claim_template in _templates_by_name(stateful_set).items():
        for ordinal in range(stateful_set["spec"]["replicas"]):
            claim = cluster.claims.get(f"{name}-{Ref.of(stateful_set).name}-{ordinal}")
            # Only a bound claim can grow.
            if not claim or dig(claim, "status", "phase") != "Bound":
                continue
            size = _size_of(claim_template)
            if _size_of(claim) < size:
                actions.append(GrowClaim("update", str(Ref.of(claim)), f"to {_as_quantity(size)}", claim, size))
    return actions
