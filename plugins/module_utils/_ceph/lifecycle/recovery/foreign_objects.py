"""Adopting what the user has made anew, or Rook has left: the OSDs' claims, and the keys of encrypted disks."""

from __future__ import annotations

from dataclasses import replace

from ...._core.objects import Json, dig
from ...._engine.actions import Patch
from ...._engine.plan import Action
from ...._engine.safety import holds
from ...._kube.ownership import KEYS, owner_labels, owner_of
from ... import names
from ...osd import device_sets
from .evidence import Remains
from .findings import OldOsd
from .state import RecoveryState


def adoptions(cluster: RecoveryState, remains: Remains) -> list[Action]:
    """Only what belongs to an OSD of this cluster that was found."""
    return [action for osd in remains.osds for action in (*_claims_of(cluster, osd), *_disk_key_of(cluster, osd))]


def _claims_of(cluster: RecoveryState, osd: OldOsd) -> list[Action]:
    device_set = device_sets.set_of(cluster, osd.claim)
    if not device_set:
        return []
    labels = {device_sets.SET_LABEL: device_set.name, **owner_labels(cluster.ref, "osd")}
    claims = device_sets.claims_of_osd(cluster.claims, osd.claim).values()
    return [_adopt(claim, labels, "it holds an OSD") for claim in claims if _is_foreign(claim)]


def _disk_key_of(cluster: RecoveryState, osd: OldOsd) -> list[Action]:
    """Without our labels, no export would have it."""
    secret = cluster.disk_key_secrets.get(osd.claim or osd.uuid)
    if not secret:
        return []
    labels = owner_labels(cluster.ref, KEYS)
    adopting = [_adopt(secret, labels, "it opens an encrypted OSD")] if _is_foreign(secret) else []
    return [*adopting, *holds.hold([secret])]


def _is_foreign(body: Json) -> bool:
    return owner_of(body).kind != names.KIND


def _adopt(body: Json, labels: dict[str, str], reason: str) -> Action:
    metadata = {
        "labels": labels,
        # For one of Rook's claims, these have its place in the device set.
        "annotations": dig(body, "metadata", "annotations", default={}),
        # Or it would be collected with Rook's CephCluster.
        "ownerReferences": None,
    }
    return replace(Patch.of(body, {"metadata": metadata}, reason), verb="adopt")
