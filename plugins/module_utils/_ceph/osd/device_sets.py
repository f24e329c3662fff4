"""The claims of `storageClassDeviceSets`.

The claim for an OSD's data is treated like a node that has one disk, and any claims for its metadata go with it.
A "place" is either: a node's name, or "claim NAME".
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ..._core.objects import Json, annotation, dig, merged
from ..._engine.actions import CreateOwn
from ..._engine.plan import Action
from ..._kube import scheduling
from ..._kube.api_types import CLAIM
from ..._kube.live import Live
from ..._kube.ownership import owner_labels, part_of
from ..._kube.pod_specs import Placement
from ..._kube.quantities import quantity
from .. import names
from ..model import monitor_claims
from ..model.cluster import Cluster, ExistingCluster
from ..pods.placement import placement_of
from ..programs.block_devices import CLAIMED_DEVICE, CLAIMED_DEVICES
from ..spec.device_sets import DEVICE_CLASS_ANNOTATION, TEMPLATE_NAMES, ClaimTemplate, DeviceSet
from ..spec.storage import Device, OsdConfig, Selection

CLAIM_LABEL = names.CLAIM_LABEL
SET_LABEL = "ceph.rook.io/DeviceSet"
# Rook's claims have names with random endings. Each one for data says what its name would be here, and which of
# the others go with it.
USUAL_NAME = "daytwo.io/usual-name"
CLAIM_FOR_ROLE = {"db": "daytwo.io/db-claim", "wal": "daytwo.io/wal-claim"}
# No node's name has a space.
_PLACE_PREFIX = "claim "
_SLOW_VOLUME = ["--osd-recovery-sleep=0.1", "--osd-snap-trim-sleep=2", "--osd-delete-sleep=2"]


@dataclass(frozen=True, kw_only=True)
class ClusterWithClaims(Cluster):
    # The cluster's own claims, by name.
    claims: Mapping[str, Json] = field(default_factory=dict)

    @cached_property
    def _claims_by_usual_name(self) -> dict[str, str]:
        return {usual_name(self.claims, name): name for name in self.claims}

    def data_claims(self, device_set: DeviceSet) -> list[str]:
        """The names of the claims for data that the set asks for, one for each OSD."""
        return [self._claims_by_usual_name.get(name, name) for name in device_set.claims]


def place_of(claim: str) -> str:
    return _PLACE_PREFIX + claim


def claim_at(place: str) -> str:
    """The name of the claim that this place is. Empty for a node."""
    if place.startswith(_PLACE_PREFIX):
        return place.removeprefix(_PLACE_PREFIX)
    return ""


def set_of(cluster: ClusterWithClaims, claim: str) -> DeviceSet | None:
    """The device set of a claim. A claim beyond the set's count belongs to it too, so its OSD runs on as it did."""
    if not claim:
        return None
    stem = _stem_of(cluster.claims, claim)
    for device_set in cluster.spec.storage.storage_class_device_sets:
        if device_set.stem == stem:
            return device_set
    return None


def usual_name(claims: Mapping[str, Json], claim: str) -> str:
    """`<set>-data-<index>` for any claim for data, whoever has named it."""
    return annotation(claims.get(claim), USUAL_NAME) or claim


def _stem_of(claims: Mapping[str, Json], claim: str) -> str:
    return usual_name(claims, claim).rpartition("-data-")[0]


def is_for_data(claims: Mapping[str, Json], claim: str) -> bool:
    return bool(re.search(r"-data-\d+$", usual_name(claims, claim)))


def claim_for(claims: Mapping[str, Json], role: str, data_claim: str) -> str:
    """The name of the claim for the same OSD's `block`, `db` or `wal`."""
    if role == "block":
        return data_claim
    stem, _data, index = usual_name(claims, data_claim).rpartition("-data-")
    return annotation(claims.get(data_claim), CLAIM_FOR_ROLE[role]) or f"{stem}-{TEMPLATE_NAMES[role]}-{index}"


def claims_of_osd(claims: Mapping[str, Json], data_claim: str) -> dict[str, Json]:
    """Those of the claims that belong with this one, and itself, by role."""
    by_role = {role: claim_for(claims, role, data_claim) for role in TEMPLATE_NAMES}
    return {role: claims[name] for role, name in by_role.items() if name in claims}


def capacities(claims: Mapping[str, Json], data_claim: str) -> dict[str, int]:
    """The bytes that Kubernetes says each of an OSD's bound claims has, by role."""
    by_role = claims_of_osd(claims, data_claim)
    sizes = {role: quantity(dig(claim, "status", "capacity", "storage")) for role, claim in by_role.items()}
    return {role: int(size) for role, size in sizes.items() if size}


def observe_claims(cluster: ExistingCluster, live: Live) -> dict[str, Json]:
    """The claims of the cluster's OSDs, by name."""
    claims = live.owned(cluster.ref, CLAIM).items()
    return {ref.name: claim for ref, claim in claims if part_of(claim) != monitor_claims.PART}


def selections(cluster: ClusterWithClaims) -> dict[str, Selection]:
    """For the place of each claim that the spec asks for, a selection of its one volume."""
    storage = cluster.spec.storage
    by_place: dict[str, Selection] = {}
    for device_set in storage.storage_class_device_sets:
        own_class = device_set.templates["block"].metadata.annotations.get(DEVICE_CLASS_ANNOTATION)
        config = OsdConfig(device_class=own_class or storage.config.device_class, encrypted_device=device_set.encrypted)
        selection = Selection(devices=(Device(name=CLAIMED_DEVICE),), config=config)
        for claim in cluster.data_claims(device_set):
            by_place[place_of(claim)] = selection
    return by_place


def missing_claims(cluster: ClusterWithClaims) -> list[Action]:
    """The creation of the claims of each OSD that the spec asks for, and whose volume for data is yet to come."""
    actions: list[Action] = []
    for device_set in cluster.spec.storage.storage_class_device_sets:
        for data_claim in cluster.data_claims(device_set):
            is_pending = dig(cluster.claims.get(data_claim), "status", "phase") == "Pending"
            if data_claim not in cluster.claims or is_pending:
                actions += missing_claims_of(cluster, data_claim)
    return actions


def missing_claims_of(cluster: ClusterWithClaims, data_claim: str) -> list[Action]:
    """For an OSD that is not made yet. One that is made can take no further claim."""
    device_set = set_of(cluster, data_claim)
    if not device_set:
        return []
    actions: list[Action] = []
    for role, template in reversed(device_set.templates.items()):
        claim = _claim(cluster, device_set, template, claim_for(cluster.claims, role, data_claim))
        if claim["metadata"]["name"] not in cluster.claims:
            actions.append(CreateOwn.of(claim))
    return actions


def _claim(cluster: Cluster, device_set: DeviceSet, template: ClaimTemplate, name: str) -> Json:
    labels = {SET_LABEL: device_set.name, **owner_labels(cluster.ref, "osd")}
    claim = CLAIM.build(cluster.ref.namespace, name, labels, spec=template.spec.as_json())
    users_metadata = {key: value for key, value in template.metadata.as_json().items() if key != "name"}
    return merged({"metadata": users_metadata}, claim)


def placement(cluster: ClusterWithClaims, claim: str, component: str) -> Placement:
    """The scheduling rules for `osd` or `prepareosd`, with those of the claim's device set if there is one."""
    device_set = set_of(cluster, claim)
    if not device_set:
        own = None
    elif component == "prepareosd" and device_set.prepare_placement:
        own = device_set.prepare_placement
    else:
        own = device_set.placement
    return scheduling.combined(placement_of(cluster, component), own)


def osd_arguments(cluster: ClusterWithClaims, claim: str) -> list[str]:
    """The options that `tuneDeviceClass` adds to the OSD's command line."""
    device_set = set_of(cluster, claim)
    if device_set and device_set.tune_device_class:
        return _SLOW_VOLUME
    return []


def metadata_roles_in(pod_spec: Json) -> tuple[str, ...]:
    """Which of `db` and `wal` a pod has a claim for."""
    volumes = {volume["name"] for volume in pod_spec.get("volumes", ())}
    return tuple(role for role in ("db", "wal") if _volume_name(role) in volumes)


def _volume_name(role: str) -> str:
    return "claim" if role == "block" else f"claim-{role}"


def attach(cluster: ClusterWithClaims, claim: str, other_roles: Sequence[str], pod: Json) -> Json:
    """The pod with the claim's volume, and those for the OSD's other roles, as block devices in every container.

    The pod must not mount the host's /dev: container runtimes then leave out the devices that it asks for.
    """
    device_set = set_of(cluster, claim)
    spec = pod["spec"]
    roles = list(dict.fromkeys(["block", *other_roles]))
    devices = {"volumeDevices": [{"name": _volume_name(role), "devicePath": CLAIMED_DEVICES[role]} for role in roles]}
    claim_names = {role: claim_for(cluster.claims, role, claim) for role in roles}
    volumes = [
        {"name": _volume_name(role), "persistentVolumeClaim": {"claimName": claim_names[role]}} for role in roles
    ]
    changes: Json = {}
    for key in ("containers", "initContainers"):
        if key in spec:
            changes[key] = [{**container, **devices} for container in spec[key]]
    changes["volumes"] = [*spec["volumes"], *volumes]
    if device_set and device_set.scheduler_name:
        changes["schedulerName"] = device_set.scheduler_name
    set_name = device_set.name if device_set else _stem_of(cluster.claims, claim)
    labels = {CLAIM_LABEL: claim, SET_LABEL: set_name}
    return merged(pod, {"metadata": {"labels": labels}, "spec": changes})


def spread(pod: Json) -> Json:
    """Makes the Jobs of one device set avoid each other's nodes, unless the user has a rule for that.

    A local volume stays on the node where its first pod ran.
    """
    if pod["spec"].get("topologySpreadConstraints") or dig(pod, "spec", "affinity", "podAntiAffinity"):
        return pod
    same_set = {"matchLabels": {SET_LABEL: pod["metadata"]["labels"][SET_LABEL]}}
    term = {"weight": 100, "podAffinityTerm": {"labelSelector": same_set, "topologyKey": scheduling.HOSTNAME}}
    apart = {"podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [term]}}
    return merged(pod, {"spec": {"affinity": apart}})
