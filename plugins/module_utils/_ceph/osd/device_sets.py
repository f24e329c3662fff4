"""The claims of `storageClassDeviceSets`.

Each claim is treated like a node that has one disk. A "place" is either: a node's name, or "claim NAME".
"""

from __future__ import annotations

from collections.abc import Mapping

from ..._core.objects import Json, Ref, dig, merged
from ..._engine.actions import Create, refuse_foreign
from ..._engine.context import Context
from ..._engine.plan import Action
from ..._kube import scheduling
from ..._kube.api_types import CLAIM
from ..._kube.live import Live
from ..._kube.ownership import owner_labels, part_of
from ..._kube.pod_specs import Placement
from ..._kube.quantities import quantity
from ..model import monitor_claims
from ..model.cluster import Cluster, ExistingCluster
from ..pods.placement import placement_of
from ..spec.device_sets import DEVICE_CLASS_ANNOTATION, DeviceSet
from ..spec.storage import Device, OsdConfig, Selection

# Where programs/block_devices.py looks for it.
CLAIMED_DEVICE = "/mnt/osd"
CLAIM_LABEL = "ceph.rook.io/pvc"
SET_LABEL = "ceph.rook.io/DeviceSet"
# No node's name has a space.
_PLACE_PREFIX = "claim "
_SLOW_VOLUME = ["--osd-recovery-sleep=0.1", "--osd-snap-trim-sleep=2", "--osd-delete-sleep=2"]


def place_of(claim: str) -> str:
    return _PLACE_PREFIX + claim


def claim_at(place: str) -> str:
    """The name of the claim that this place is. Empty for a node."""
    if place.startswith(_PLACE_PREFIX):
        return place.removeprefix(_PLACE_PREFIX)
    return ""


def set_of(cluster: Cluster, claim: str) -> DeviceSet | None:
    """The device set of a claim. A claim beyond the set's count belongs to it too, so its OSD runs on as it did."""
    stem = _stem_of(claim)
    for device_set in cluster.spec.storage.storage_class_device_sets:
        if device_set.stem == stem:
            return device_set
    return None


def _stem_of(claim: str) -> str:
    return claim.rpartition("-data-")[0]


def observe_claims(cluster: ExistingCluster, live: Live) -> dict[str, Json]:
    """The claims of the cluster's OSDs, by name."""
    claims = live.owned(cluster.ref, CLAIM).items()
    return {ref.name: claim for ref, claim in claims if part_of(claim) != monitor_claims.PART}


def selections(cluster: Cluster) -> dict[str, Selection]:
    """For the place of each claim that the spec asks for, a selection of its one volume."""
    storage = cluster.spec.storage
    by_place: dict[str, Selection] = {}
    for device_set in storage.storage_class_device_sets:
        own_class = device_set.template.metadata.annotations.get(DEVICE_CLASS_ANNOTATION)
        config = OsdConfig(device_class=own_class or storage.config.device_class)
        selection = Selection(devices=(Device(name=CLAIMED_DEVICE),), config=config)
        for claim in device_set.claims:
            by_place[place_of(claim)] = selection
    return by_place


class CreateClaim(Create):
    """Creates a claim, and never takes over one of that name that somebody else made."""

    def vet(self, context: Context, live: Live) -> None:
        refuse_foreign(self.wanted, context, live, adoptable=False)


def missing_claims(cluster: Cluster, claims: Mapping[str, Json]) -> list[Action]:
    """The creation of each claim that the spec asks for and that is not among `claims`."""
    actions: list[Action] = []
    for device_set in cluster.spec.storage.storage_class_device_sets:
        for name in device_set.claims:
            if name not in claims:
                claim = _claim(cluster, device_set, name)
                actions.append(CreateClaim("create", str(Ref.of(claim)), "", claim))
    return actions


def _claim(cluster: Cluster, device_set: DeviceSet, name: str) -> Json:
    labels = {SET_LABEL: device_set.name, **owner_labels(cluster.ref, "osd")}
    claim = CLAIM.build(cluster.ref.namespace, name, labels, spec=device_set.claim_spec)
    users_metadata = {key: value for key, value in device_set.template.metadata.as_json().items() if key != "name"}
    return merged({"metadata": users_metadata}, claim)


def claims_unlike_their_template(cluster: Cluster, claims: Mapping[str, Json]) -> list[str]:
    """A warning for each device set whose template has changed since some of its claims were made."""
    warnings = []
    for device_set in cluster.spec.storage.storage_class_device_sets:
        existing = [name for name in device_set.claims if name in claims]
        unlike = [name for name in existing if _differs(claims[name]["spec"], device_set.claim_spec)]
        if unlike:
            warnings.append(
                f"{', '.join(unlike)} keep their size and class: "
                f"the template of {device_set.name} holds for new claims only"
            )
    return warnings


def _differs(live_spec: Json, wanted_spec: Json) -> bool:
    live_size = quantity(dig(live_spec, "resources", "requests", "storage"))
    wanted_size = quantity(dig(wanted_spec, "resources", "requests", "storage"))
    if live_size != wanted_size:
        return True
    wanted_class = wanted_spec.get("storageClassName")
    return wanted_class is not None and wanted_class != live_spec.get("storageClassName")


def placement(cluster: Cluster, claim: str, component: str) -> Placement:
    """The scheduling rules for `osd` or `prepareosd`, with those of the claim's device set if there is one."""
    device_set = set_of(cluster, claim)
    if not device_set:
        own = None
    elif component == "prepareosd" and device_set.prepare_placement:
        own = device_set.prepare_placement
    else:
        own = device_set.placement
    return scheduling.combined(placement_of(cluster, component), own)


def osd_arguments(cluster: Cluster, claim: str) -> list[str]:
    """The options that `tuneDeviceClass` adds to the OSD's command line."""
    device_set = set_of(cluster, claim)
    if device_set and device_set.tune_device_class:
        return _SLOW_VOLUME
    return []


def attach(cluster: Cluster, claim: str, pod: Json) -> Json:
    """The pod with the claim's volume as a block device in every container.

    The pod must not mount the host's /dev: container runtimes then leave out the devices that it asks for.
    """
    device_set = set_of(cluster, claim)
    spec = pod["spec"]
    devices = {"volumeDevices": [{"name": "claim", "devicePath": CLAIMED_DEVICE}]}
    changes: Json = {}
    for key in ("containers", "initContainers"):
        if key in spec:
            changes[key] = [{**container, **devices} for container in spec[key]]
    changes["volumes"] = [*spec["volumes"], {"name": "claim", "persistentVolumeClaim": {"claimName": claim}}]
    if device_set and device_set.scheduler_name:
        changes["schedulerName"] = device_set.scheduler_name
    set_name = device_set.name if device_set else _stem_of(claim)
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
