"""The claims of `storageClassDeviceSets`. Each is treated like a node that has one disk."""

from __future__ import annotations

from collections.abc import Mapping

from .._core.objects import Json, Ref, dig, merged
from .._engine.actions import Create, refuse_foreign
from .._engine.context import Context
from .._engine.plan import Action
from .._kube import scheduling
from .._kube.api_types import CLAIM
from .._kube.live import Live
from .._kube.ownership import owner_labels
from .._kube.pod_specs import Placement, quantity
from .cluster import Cluster, Site
from .placement import placement_of
from .spec_device_sets import DEVICE_CLASS_ANNOTATION, DeviceSet
from .spec_storage import Device, OsdConfig, Selection

# Where programs/block_devices.py looks for it.
CLAIMED_DEVICE = "/mnt/osd"
CLAIM_LABEL = "ceph.rook.io/pvc"
SET_LABEL = "ceph.rook.io/DeviceSet"
# No node's name has a space.
_PLACE = "claim "
_SLOW_VOLUME = ["--osd-recovery-sleep=0.1", "--osd-snap-trim-sleep=2", "--osd-delete-sleep=2"]


def place_of(claim: str) -> str:
    return _PLACE + claim


def claim_at(place: str) -> str:
    """Empty for a node."""
    return place.removeprefix(_PLACE) if place.startswith(_PLACE) else ""


def set_of(cluster: Cluster, claim: str) -> DeviceSet | None:
    """Also for a claim beyond the set's count, whose OSD runs on as it did."""
    sets = cluster.spec.storage.storage_class_device_sets
    return next((each for each in sets if claim.rpartition("-data-")[0] == each.stem), None)


def observe_claims(site: Site, live: Live) -> dict[str, Json]:
    return {ref.name: body for ref, body in live.owned(site.ref, CLAIM).items()}


def selections(cluster: Cluster) -> dict[str, Selection]:
    found: dict[str, Selection] = {}
    for each in cluster.spec.storage.storage_class_device_sets:
        device_class = each.template.metadata.annotations.get(DEVICE_CLASS_ANNOTATION)
        config = OsdConfig(device_class=device_class or cluster.spec.storage.config.device_class)
        found |= dict.fromkeys(
            map(place_of, each.claims), Selection(devices=(Device(name=CLAIMED_DEVICE),), config=config)
        )
    return found


class CreateClaim(Create):
    def vet(self, context: Context, live: Live) -> None:
        refuse_foreign(self.wanted, context, live, adoptable=False)


def missing_claims(cluster: Cluster, claims: Mapping[str, Json]) -> list[Action]:
    def claim(device_set: DeviceSet, name: str) -> Json:
        labels = {SET_LABEL: device_set.name, **owner_labels(cluster.ref, "osd")}
        users = {key: value for key, value in device_set.template.metadata.as_json().items() if key != "name"}
        return merged({"metadata": users}, CLAIM.build(cluster.ref.namespace, name, labels, spec=device_set.claim_spec))

    sets = cluster.spec.storage.storage_class_device_sets
    wanted = [claim(each, name) for each in sets for name in each.claims if name not in claims]
    return [CreateClaim("create", str(Ref.of(body)), "", body) for body in wanted]


def unlike_their_template(cluster: Cluster, claims: Mapping[str, Json]) -> list[str]:
    def differs(live: Json, wanted: Json) -> bool:
        sizes = {quantity(dig(spec, "resources", "requests", "storage")) for spec in (live, wanted)}
        return len(sizes) > 1 or wanted.get("storageClassName") not in (None, live.get("storageClassName"))

    return [
        f"{', '.join(names)} keep their size and class: the template of {each.name} holds for new claims only"
        for each in cluster.spec.storage.storage_class_device_sets
        if (
            names := [name for name in each.claims if name in claims and differs(claims[name]["spec"], each.claim_spec)]
        )
    ]


def placement(cluster: Cluster, claim: str, component: str) -> Placement:
    own = None
    if device_set := set_of(cluster, claim):
        own = (device_set.prepare_placement if component == "prepareosd" else None) or device_set.placement
    return scheduling.combined(placement_of(cluster, component), own)


def osd_arguments(cluster: Cluster, claim: str) -> list[str]:
    device_set = set_of(cluster, claim)
    return _SLOW_VOLUME if device_set and device_set.tune_device_class else []


def attach(cluster: Cluster, claim: str, pod: Json) -> Json:
    """The pod must not mount the host's /dev: container runtimes then leave out the devices that it asks for."""
    device_set, spec = set_of(cluster, claim), pod["spec"]
    devices = {"volumeDevices": [{"name": "claim", "devicePath": CLAIMED_DEVICE}]}
    changes: Json = {
        key: [each | devices for each in spec[key]] for key in ("containers", "initContainers") if key in spec
    }
    changes["volumes"] = [*spec["volumes"], {"name": "claim", "persistentVolumeClaim": {"claimName": claim}}]
    if device_set and device_set.scheduler_name:
        changes["schedulerName"] = device_set.scheduler_name
    labels = {CLAIM_LABEL: claim, SET_LABEL: device_set.name if device_set else claim.rpartition("-data-")[0]}
    return merged(pod, {"metadata": {"labels": labels}, "spec": changes})


def spread(pod: Json) -> Json:
    """A local volume stays where its first pod ran, so without the user's own rule a set's Jobs avoid each other."""
    if pod["spec"].get("topologySpreadConstraints") or dig(pod, "spec", "affinity", "podAntiAffinity"):
        return pod
    same_set = {"matchLabels": {SET_LABEL: pod["metadata"]["labels"][SET_LABEL]}}
    term = {"weight": 100, "podAffinityTerm": {"labelSelector": same_set, "topologyKey": scheduling.HOSTNAME}}
    apart = {"podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [term]}}
    return merged(pod, {"spec": {"affinity": apart}})
