"""The devices that Ceph's OSDs use, whether this collection or Rook made them."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .._core.errors import Refusal
from .._core.objects import Json, Ref, annotation, dig, labels_of
from .._kube.api_types import CLAIM, CONFIG_MAP, DEPLOYMENT, NODE, POD, ApiType
from .._kube.live import Live
from .._kube.ownership import KIND_LABEL, PART_LABEL
from .._kube.scheduling import HOSTNAME, Node

_VOLUME = ApiType("v1", "PersistentVolume", "persistentvolumes", namespaced=False)
_OSDS = "app=rook-ceph-osd"
_UUID = "daytwo.io/osd-uuid"
_FIRST_DEVICE = "daytwo.io/device"
_CLAIM_LABEL = "ceph.rook.io/pvc"
_CLAIMED_DEVICE = "/mnt/osd"
_UNKNOWN = "an unknown device"
_UNSURVEYED = "not surveyed since the node booted; apply its CephCluster with rescan_disks=true"


@dataclass(frozen=True)
class OsdDevice:
    # The node's name or hostname label.
    node: str
    names: tuple[str, ...]
    user: str
    # Only then can another path be told to be another device.
    has_every_name: bool = False

    def overlaps(self, path: str) -> bool:
        return overlaps(path, self.names)


def overlaps(path: str, names: Iterable[str]) -> bool:
    """The same device, or a disk and its partition."""
    pairs = [pair for name in names for pair in ((name, posixpath.normpath(path)), (posixpath.normpath(path), name))]
    return any(
        re.fullmatch(re.escape(disk) + (r"((p|-part)\d+)?" if disk[-1:].isdigit() else r"((-part)?\d+)?"), part)
        for disk, part in pairs
    )


def observe(live: Live) -> list[OsdDevice]:
    boots = {body["metadata"]["name"]: Node.of(body).boot_id for body in live.items(NODE)}
    found: list[OsdDevice] = []
    located: set[tuple[str, str]] = set()
    for body in live.items(CONFIG_MAP, "", f"{KIND_LABEL}=CephCluster,{PART_LABEL}=disks"):
        survey, namespace = _survey_in(body), Ref.of(body).namespace
        # A reboot can give the disks other names.
        is_current = bool(survey.get("boot")) and survey["boot"] == boots.get(survey["node"])
        found += _surveyed(survey, namespace, is_current)
        if is_current:
            located |= {(survey["node"], disk["label"]["uuid"]) for disk in survey["disks"] if disk["label"]}
    return [*found, *_of_deployments(live, located)]


def _survey_in(body: Json) -> Json:
    try:
        survey = json.loads(body["data"]["survey"])
        return {**survey, "node": survey["node"], "disks": list(survey["disks"])}
    except (ValueError, KeyError, TypeError):
        raise Refusal(
            f"{Ref.of(body)} is damaged, so Ceph's disks are not known; delete it, and apply its CephCluster"
        ) from None


def _surveyed(survey: Json, namespace: str, is_current: bool) -> Iterator[OsdDevice]:
    node, user = survey["node"], f"an OSD in {namespace}"
    for disk in survey["disks"]:
        if disk["label"]:
            is_of_a_claim = _CLAIMED_DEVICE in disk["names"]
            described = user if is_current or is_of_a_claim else f"{user} ({_UNSURVEYED})"
            yield OsdDevice(node, (disk["path"], *disk["names"]), described, has_every_name=is_current)
    if survey.get("preparing") or survey.get("absent"):
        yield OsdDevice(node, (_UNKNOWN,), f"{user} that is being made or was not found")


def _of_deployments(live: Live, located: set[tuple[str, str]]) -> Iterator[OsdDevice]:
    """Rook names the device in a variable; an OSD on a claim uses its volume's. Ours need a survey."""
    node_names = {Node.of(body).hostname: body["metadata"]["name"] for body in live.items(NODE)}
    placed = {
        (Ref.of(pod).namespace, labels_of(pod).get("ceph-osd-id")): pod["spec"].get("nodeName")
        for pod in live.items(POD, "", _OSDS)
    }
    for deployment in live.items(DEPLOYMENT, "", _OSDS):
        ref, pod = Ref.of(deployment), deployment["spec"]["template"]["spec"]
        node = dig(pod, "nodeSelector", HOSTNAME) or placed.get(
            (ref.namespace, labels_of(deployment).get("ceph-osd-id"))
        )
        uuid = annotation(deployment, _UUID)
        if (node_names.get(node or ""), uuid) in located:
            continue
        variables = [
            each
            for container in (*pod.get("initContainers", ()), *pod["containers"])
            for each in container.get("env", ())
        ]
        paths = {
            each.get("value")
            for each in variables
            if each["name"] in ("ROOK_BLOCK_PATH", "ROOK_METADATA_DEVICE", "ROOK_WAL_DEVICE")
        }
        paths |= {_device_of(volume, ref.namespace, live) for volume in pod.get("volumes", ())}
        user = f"{ref.name} in {ref.namespace}"
        if uuid and _CLAIM_LABEL not in labels_of(deployment):
            user += f" ({_UNSURVEYED})"
            paths.add(annotation(deployment, _FIRST_DEVICE))
        yield OsdDevice(node or "", tuple(sorted(filter(None, paths))) or (_UNKNOWN,), user)


def _device_of(volume: Json, namespace: str, live: Live) -> str:
    claim = dig(volume, "persistentVolumeClaim", "claimName")
    name = dig(live.get(CLAIM, namespace, claim), "spec", "volumeName") if claim else None
    return str(dig(live.get(_VOLUME, "", name), "spec", "local", "path", default="")) if name else ""
