"""Daemons that were taken over from Rook, and still run in the pods that Rook gave them."""

from __future__ import annotations

from ..._core.objects import Json, dig, labels_of
from ..._kube.ownership import KIND_LABEL
from .. import names


def is_inherited(deployment: Json) -> bool:
    """Whether its pod is Rook's. A take-over labels the Deployment alone, so only our own pods have our labels."""
    pod_labels = dig(deployment, "spec", "template", "metadata", "labels")
    return bool(pod_labels) and KIND_LABEL not in pod_labels


def containers_of(deployment: Json) -> list[Json]:
    pod = deployment["spec"]["template"]["spec"]
    return [*pod.get("initContainers", ()), *pod["containers"]]


def arguments_of(deployment: Json) -> list[str]:
    return [argument for container in containers_of(deployment) for argument in container.get("args", ())]


def variables_of(deployment: Json) -> dict[str, str]:
    """The variables that have a plain value in any of its containers. That is where Rook describes an OSD."""
    return {
        variable["name"]: variable["value"]
        for container in containers_of(deployment)
        for variable in container.get("env", ())
        if variable.get("value")
    }


def is_on_logical_volumes(osd: Json) -> bool:
    return variables_of(osd).get("ROOK_CV_MODE", "lvm") == "lvm"


def is_encrypted(osd: Json) -> bool:
    variables = variables_of(osd)
    is_said = "true" in (labels_of(osd).get("encrypted"), variables.get("ROOK_ENCRYPTED_DEVICE"))
    return is_said or "-dmcrypt" in variables.get("ROOK_BLOCK_PATH", "")


def why_it_keeps_its_pod(deployment: Json) -> str:
    """Says why our pod could not run this daemon of Rook's, or "" if it could."""
    labels = labels_of(deployment)
    if labels.get(names.DAEMON_TYPE) != "osd" or not is_inherited(deployment):
        return ""
    if names.CLAIM_LABEL in labels:
        return "it is on a logical volume within a claim" if is_on_logical_volumes(deployment) else ""
    if is_on_logical_volumes(deployment):
        return ""
    variables = variables_of(deployment)
    if "ROOK_METADATA_DEVICE" in variables or "ROOK_WAL_DEVICE" in variables:
        return "it is a raw OSD with a metadata device on its node"
    if labels.get("encrypted") == "true":
        return "it is an encrypted raw OSD on its node's disk"
    return ""
