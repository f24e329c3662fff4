"""The devices that Ceph's OSDs use, whether this collection or Rook made them."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .._core.errors import Refusal
from .._core.objects import Json, Ref, annotation, dig, labels_of
from .._kube.api_types import CLAIM, CONFIG_MAP, DEPLOYMENT, NODE, POD, VOLUME
from .._kube.live import Live
from .._kube.ownership import KIND_LABEL, PART_LABEL
from .._kube.scheduling import HOSTNAME, Node

_OSDS = "app=rook-ceph-osd"
_UUID = "daytwo.io/osd-uuid"
_FIRST_DEVICE = "daytwo.io/device"
_CLAIM_LABEL = "ceph.rook.io/pvc"
_CLAIMED_DEVICE = "/mnt/osd"
_ROOKS_DEVICE_VARIABLES = ("ROOK_BLOCK_PATH", "ROOK_METADATA_DEVICE", "ROOK_WAL_DEVICE")
_UNKNOWN = "an unknown device"
_UNSURVEYED = "not surveyed since the node booted; apply its CephCluster with rescan_disks=true"


@dataclass(frozen=True)
class OsdDevice:
    # The node's name or hostname label. Empty if it is not known.
    node: str
    names: tuple[str, ...]
    # Who uses it, in words.
    user: str
    # Only then can another path be told to be another device.
    has_every_name: bool = False

    def may_be_on(self, node: Node) -> bool:
        return self.node in ("", node.name, node.hostname)

    def overlaps(self, path: str) -> bool:
        return overlaps(path, self.names)


def overlaps(path: str, names: Iterable[str]) -> bool:
    """Whether the path and one of the names are the same device, or a disk and its partition."""
    path = posixpath.normpath(path)
    return any(_is_disk_or_partition(path, of=name) or _is_disk_or_partition(name, of=path) for name in names)


def _is_disk_or_partition(path: str, *, of: str) -> bool:
    # After a digit, a partition's number needs a separator: sdb1, but nvme0n1p1.
    partition_suffix = r"((p|-part)\d+)?" if of[-1:].isdigit() else r"((-part)?\d+)?"
    return bool(re.fullmatch(re.escape(of) + partition_suffix, path))


def observe(live: Live) -> list[OsdDevice]:
    """Finds the OSDs' devices in our surveys of the nodes' disks, and for all other OSDs in their Deployments."""
    boot_ids = {body["metadata"]["name"]: Node.of(body).boot_id for body in live.items(NODE)}
    devices: list[OsdDevice] = []
    # The node and uuid of each OSD whose disk a current survey shows.
    located: set[tuple[str, str]] = set()
    for config_map in live.items(CONFIG_MAP, "", f"{KIND_LABEL}=CephCluster,{PART_LABEL}=disks"):
        survey = _survey_in(config_map)
        # A reboot can give the disks other names.
        is_current = bool(survey.get("boot")) and survey["boot"] == boot_ids.get(survey["node"])
        devices += _surveyed(survey, Ref.of(config_map).namespace, is_current)
        if is_current:
            located |= {(survey["node"], uuid) for disk in survey["disks"] for uuid in _osd_uuids(disk)}
    return [*devices, *_of_deployments(live, located)]


def _survey_in(body: Json) -> Json:
    try:
        survey = json.loads(body["data"]["survey"])
        return {**survey, "node": survey["node"], "disks": list(survey["disks"])}
    except (ValueError, KeyError, TypeError):
        raise Refusal(
            f"{Ref.of(body)} is damaged, so Ceph's disks are not known; delete it, and apply its CephCluster"
        ) from None


def _osd_uuids(disk: Json) -> list[str]:
    """The OSDs in a surveyed disk's own label, and on its logical volumes."""
    return [part["uuid"] for part in (disk["label"], *disk.get("volumes", ())) if part]


def _surveyed(survey: Json, namespace: str, is_current: bool) -> Iterator[OsdDevice]:
    node = survey["node"]
    user = f"an OSD in {namespace}"
    for disk in survey["disks"]:
        if _osd_uuids(disk):
            is_of_a_claim = _CLAIMED_DEVICE in disk["names"]
            described = user if is_current or is_of_a_claim else f"{user} ({_UNSURVEYED})"
            yield OsdDevice(node, (disk["path"], *disk["names"]), described, has_every_name=is_current)
    if survey.get("preparing") or survey.get("absent"):
        yield OsdDevice(node, (_UNKNOWN,), f"{user} that is being made or was not found")


def _of_deployments(live: Live, located: set[tuple[str, str]]) -> Iterator[OsdDevice]:
    """Yields the devices of the OSDs that no current survey shows, as far as their Deployments name them."""
    names_by_hostname = {Node.of(body).hostname: body["metadata"]["name"] for body in live.items(NODE)}
    nodes_of_pods = {_osd_key(pod): pod["spec"].get("nodeName") for pod in live.items(POD, "", _OSDS)}
    for deployment in live.items(DEPLOYMENT, "", _OSDS):
        pinned_to = dig(deployment["spec"]["template"]["spec"], "nodeSelector", HOSTNAME)
        node = pinned_to or nodes_of_pods.get(_osd_key(deployment)) or ""
        if (names_by_hostname.get(node), annotation(deployment, _UUID)) not in located:
            yield _of_deployment(deployment, node, live)


def _osd_key(body: Json) -> tuple[str, str | None]:
    """Returns what an OSD's Deployment and its pod have in common: the namespace and the OSD's id."""
    return Ref.of(body).namespace, labels_of(body).get("ceph-osd-id")


def _of_deployment(deployment: Json, node: str, live: Live) -> OsdDevice:
    """Rook names the device in a variable, and an OSD on a claim uses its volume's. Ours need a survey."""
    ref = Ref.of(deployment)
    pod = deployment["spec"]["template"]["spec"]
    paths = set(_paths_in_rooks_variables(pod))
    paths.update(_path_of_volume(volume, ref.namespace, live) for volume in pod.get("volumes", ()))
    user = f"{ref.name} in {ref.namespace}"
    is_ours_on_a_disk = annotation(deployment, _UUID) and _CLAIM_LABEL not in labels_of(deployment)
    if is_ours_on_a_disk:
        user += f" ({_UNSURVEYED})"
        paths.add(annotation(deployment, _FIRST_DEVICE))
    names = tuple(sorted(path for path in paths if path))
    return OsdDevice(node, names or (_UNKNOWN,), user)


def _paths_in_rooks_variables(pod: Json) -> Iterator[str]:
    for container in (*pod.get("initContainers", ()), *pod["containers"]):
        for variable in container.get("env", ()):
            if variable["name"] in _ROOKS_DEVICE_VARIABLES:
                yield variable.get("value", "")


def _path_of_volume(volume: Json, namespace: str, live: Live) -> str:
    """Returns the device behind a pod's volume, if that is a claim on a local volume. Otherwise it is empty."""
    claim_name = dig(volume, "persistentVolumeClaim", "claimName")
    if not claim_name:
        return ""
    volume_name = dig(live.get(CLAIM, namespace, claim_name), "spec", "volumeName")
    if not volume_name:
        return ""
    return str(dig(live.get(VOLUME, "", volume_name), "spec", "local", "path", default=""))
