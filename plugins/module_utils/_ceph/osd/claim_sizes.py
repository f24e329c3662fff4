"""OSDs that grow with their claims: a larger template, a larger volume, a restart, and then the weight in CRUSH."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ..._core.objects import Json, Ref, dig
from ..._engine.actions import Foreseen
from ..._engine.plan import Action
from ..._kube.live import Live
from ..._kube.quantities import quantity
from ..model import claim_growth
from ..programs.block_devices import CLAIMED_DEVICE
from . import device_sets, weights
from .disks.state import ClusterWithDisks
from .placement import OsdPlacement, Placements
from .state import OsdState

# An OSD has a little less than its volume.
_NOTICEABLY = 1.01
_IF_GROWN = "its volume has grown by then"


class _Claim(NamedTuple):
    """A claim that exists, beside its template."""

    live: Json
    wanted_spec: Json

    @property
    def name(self) -> str:
        return Ref.of(self.live).name

    @property
    def storage_class(self) -> str:
        return str(self.live["spec"].get("storageClassName", ""))

    @property
    def wanted_size(self) -> str:
        return str(dig(self.wanted_spec, "resources", "requests", "storage"))

    @property
    def missing_bytes(self) -> int:
        """How much more the template asks for than the claim does. It is negative if the template asks for less."""
        return _bytes(self.wanted_size) - _bytes(dig(self.live, "spec", "resources", "requests", "storage"))


def _bytes(size: str | int | None) -> int:
    return int(quantity(size) or 0)


def _capacity(claim: Json) -> int:
    return _bytes(dig(claim, "status", "capacity", "storage"))


def _claims_with_a_template(cluster: ClusterWithDisks) -> Iterator[_Claim]:
    for device_set in cluster.spec.storage.storage_class_device_sets:
        for data_claim in cluster.data_claims(device_set):
            for role, claim in device_sets.claims_of_osd(cluster.claims, data_claim).items():
                if role in device_set.templates:
                    yield _Claim(claim, device_set.templates[role].spec.as_json())


def observe_expandable_claims(cluster: ClusterWithDisks, live: Live) -> frozenset[str]:
    too_small = [claim for claim in _claims_with_a_template(cluster) if claim.missing_bytes > 0]
    return frozenset(claim.name for claim in too_small if claim_growth.can_grow(claim.live, live))


def _may_grow(cluster: OsdState, claim: _Claim) -> bool:
    return claim.name in cluster.expandable_claims


def expansions(cluster: OsdState) -> list[Action]:
    return [
        claim_growth.expand(claim.live, claim.wanted_size)
        for claim in _claims_with_a_template(cluster)
        if claim.missing_bytes > 0 and _may_grow(cluster, claim)
    ]


def foreseen_restarts(cluster: OsdState, placements: Placements) -> list[Action]:
    """The restarts that follow once the volumes have grown. They are only shown."""
    growing = {claim.name for claim in _claims_with_a_template(cluster) if _is_growing(cluster, claim)}
    restarts: list[Action] = []
    for osd in placements.values():
        claims = device_sets.claims_of_osd(cluster.claims, osd.claim).values()
        deployment = cluster.daemons("osd").get(str(osd.id))
        if deployment and any(Ref.of(claim).name in growing for claim in claims):
            target = str(Ref.of(deployment))
            restarts.append(Foreseen("restart", target, "", only_if=_IF_GROWN))
    return restarts


def _is_growing(cluster: OsdState, claim: _Claim) -> bool:
    if claim.missing_bytes > 0:
        return _may_grow(cluster, claim)
    return _awaits_its_volume(claim.live)


def _awaits_its_volume(claim: Json) -> bool:
    return 0 < _capacity(claim) < _bytes(dig(claim, "spec", "resources", "requests", "storage"))


def warnings(cluster: OsdState) -> list[str]:
    """Names the claims that do not follow their template, or not yet."""
    names_by_state: dict[str, list[str]] = {}
    for claim in _claims_with_a_template(cluster):
        if state := _how_it_differs(cluster, claim):
            names_by_state.setdefault(state, []).append(claim.name)
    return [f"{', '.join(names)}: {state}" for state, names in names_by_state.items()]


def _how_it_differs(cluster: OsdState, claim: _Claim) -> str:
    if claim.wanted_spec.get("storageClassName", claim.storage_class) != claim.storage_class:
        return "a claim keeps its StorageClass; the template holds for new claims only"
    if claim.missing_bytes < 0:
        return "a claim cannot shrink; the template holds for new claims only"
    if claim.missing_bytes > 0 and not _may_grow(cluster, claim):
        return claim_growth.WHY_NOT
    if _awaits_its_volume(claim.live):
        return "the volume has yet to grow. The next run after that restarts the OSD, so that it uses the new room"
    return ""


def with_growth(cluster: ClusterWithDisks, osd: OsdPlacement) -> OsdPlacement:
    """Notes on the placement that a volume is larger than when it was surveyed. That changes the OSD's pod."""
    if not osd.claim:
        return osd
    then = cluster.stored_survey(device_sets.place_of(osd.claim)).capacities
    now = device_sets.capacities(cluster.claims, osd.claim)
    if osd.grown_to or any(now.get(role, 0) > size for role, size in then.items()):
        return replace(osd, grown_to=max(osd.grown_to, sum(now.values())))
    return osd


def new_weights(cluster: OsdState, placements: Placements) -> list[Action]:
    """With `allowOsdCrushWeightUpdate`, raises the weight of each OSD that has grown to its new size."""
    grown = [osd for osd in placements.values() if osd.grown_to]
    return [action for osd in grown for action in _reweight(cluster, osd, _capacity(cluster.claims.get(osd.claim, {})))]


def foreseen_weights(cluster: OsdState, placements: Placements) -> list[Action]:
    """The weights that are raised at the end of this run, or may be."""
    growing = {claim.name: claim for claim in _claims_with_a_template(cluster) if _is_growing(cluster, claim)}
    possible = []
    for osd in placements.values():
        if claim := growing.get(osd.claim):
            possible += _reweight(cluster, osd, _bytes(claim.wanted_size))
    return [*new_weights(cluster, placements), *(replace(action, only_if=_IF_GROWN) for action in possible)]


def _reweight(cluster: OsdState, osd: OsdPlacement, capacity: int) -> list[Action]:
    if not cluster.spec.storage.allow_osd_crush_weight_update or not cluster.report:
        return []
    survey = cluster.stored_survey(device_sets.place_of(osd.claim))
    disk = survey.disk_named(CLAIMED_DEVICE)
    if not disk or "block" not in survey.capacities:
        return []
    # In proportion to the device's real size, which a claim's status may overstate.
    size = disk.bytes * capacity // survey.capacities["block"]
    # A weight of 0 is somebody's way of draining the OSD.
    if 0 < weights.crush_weights(cluster.report).get(osd.id, 0) * _NOTICEABLY < weights.of_size(size):
        return [weights.reweight(cluster, osd.id, size, "its claim has grown")]
    return []
