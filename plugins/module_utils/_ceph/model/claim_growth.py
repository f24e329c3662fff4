"""Asking for a larger volume for the claim of a monitor or an OSD. Whatever provides the volume does the rest."""

from __future__ import annotations

from dataclasses import replace

from ..._core.objects import Json, dig
from ..._engine.actions import Patch
from ..._kube.api_types import STORAGE_CLASS
from ..._kube.live import Live, unless_forbidden

WHY_NOT = "only a bound claim whose StorageClass has allowVolumeExpansion can grow"


def can_grow(claim: Json, live: Live) -> bool:
    class_name = claim["spec"].get("storageClassName")
    if not class_name or dig(claim, "status", "phase") != "Bound":
        return False
    storage_class = unless_forbidden(lambda: live.given(STORAGE_CLASS, "", class_name))
    return bool(dig(storage_class, "allowVolumeExpansion"))


def expand(claim: Json, size: str) -> Patch:
    larger = {"spec": {"resources": {"requests": {"storage": size}}}}
    return replace(Patch.of(claim, larger, f"to {size}"), verb="expand")
