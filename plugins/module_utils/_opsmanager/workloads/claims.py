"""Volume claims. A StatefulSet's templates cannot change, so growth is done on the claims themselves."""

from __future__ import annotations

import math
from dataclasses import dataclass

from .._core.errors import Refusal
from .._core.objects import Json, Ref, dig, merged, present
from .._engine.context import Context
from .._engine.plan import Action
from .._kube.pod_specs import quantity
from .clusters import Cluster
from .spec_shared import Claim

_UNITS = {"Ti": 2**40, "T": 10**12, "Gi": 2**30, "G": 10**9, "Mi": 2**20, "M": 10**6, "": 1}
_FIXED = ("storageClassName", "selector", "accessModes")


def template(name: str, claim: Claim, default_size: str) -> Json:
    choice = {
        "storageClassName": claim.storage_class,
        "selector": claim.label_selector and claim.label_selector.as_json(),
    }
    size = {"requests": {"storage": str(claim.storage or default_size)}}
    return {
        "metadata": {"name": name},
        "spec": {"accessModes": ["ReadWriteOnce"], "resources": size, **present(choice)},
    }


def size_of(claim: Json) -> int:
    """In bytes: the API server stores 1.7Gi as 1825361100800m."""
    return math.ceil(quantity(dig(claim, "spec", "resources", "requests", "storage")) or 0)


def _text(size: int) -> str:
    return next(f"{size // factor}{unit}" for unit, factor in _UNITS.items() if size % factor == 0)


def _sized(claim: Json, size: int) -> Json:
    return merged(claim, {"spec": {"resources": {"requests": {"storage": _text(size)}}}})


def _templates(stateful_set: Json) -> dict[str, Json]:
    return {each["metadata"]["name"]: each for each in stateful_set["spec"].get("volumeClaimTemplates", ())}


def with_existing_templates(wanted: Json, live: Json | None) -> Json:
    ours, existing = _templates(wanted), _templates(live or wanted)
    ref = Ref.of(wanted)
    remedy = f"For new claims alone to differ, run kubectl delete statefulset {ref.name} --cascade=orphan first"
    if ours.keys() != existing.keys():
        had, has = (", ".join(each) or "none" for each in (existing, ours))
        raise Refusal(f"the claims of {ref} cannot change from {had} to {has}. {remedy}")
    for name, claim in ours.items():
        if changed := [key for key in _FIXED if dig(claim, "spec", key) != dig(existing[name], "spec", key)]:
            raise Refusal(f"the {changed[0]} of the claim {name} of {ref} cannot change. {remedy}")
        if size_of(claim) < (size := size_of(existing[name])):
            raise Refusal(f"the claim {name} of {ref} cannot shrink from {_text(size)} to {_text(size_of(claim))}")
    templates = [_sized(ours[name], size_of(claim)) for name, claim in existing.items()]
    return merged(wanted, {"spec": present({"volumeClaimTemplates": templates})})


@dataclass(frozen=True)
class Grow(Action):
    claim: Json
    size: int

    def perform(self, context: Context) -> None:
        context.client.patch(self.claim, _sized({}, self.size))

    def sides(self) -> tuple[Json, Json]:
        return _sized({}, size_of(self.claim)), _sized({}, self.size)


def growth(wanted: Json, cluster: Cluster) -> list[Action]:
    """`wanted` has the spec's sizes. Only a bound claim can grow."""
    actions = []
    for name, each in _templates(wanted).items():
        for ordinal in range(wanted["spec"]["replicas"]):
            claim = cluster.claims.get(f"{name}-{Ref.of(wanted).name}-{ordinal}")
            if claim and dig(claim, "status", "phase") == "Bound" and size_of(claim) < (size := size_of(each)):
                actions.append(Grow("update", str(Ref.of(claim)), f"to {_text(size)}", claim, size))
    return cluster.there(actions)
