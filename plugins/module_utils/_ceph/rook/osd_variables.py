"""The variables from which Rook learns what an OSD's Deployment runs.

They are added while the Deployment is paused, so that its pod goes on as it is until Rook replaces it.
"""

from __future__ import annotations

import json

from ..._core.objects import Json, dig, present
from .. import names
from ..model.inherited import is_inherited
from ..osd.placement import OsdPlacement

_KEY_STATUS = "cephx-status"
_NAMES = (
    *("ROOK_OSD_UUID", "ROOK_BLOCK_PATH", "ROOK_CV_MODE", "ROOK_NODE_NAME"),
    *("ROOK_OSD_DEVICE_CLASS", "ROOK_PVC_BACKED_OSD", "ROOK_TOPOLOGY_AFFINITY"),
)


def are_there(deployment: Json) -> bool:
    return any(variable["name"] in _NAMES for variable in _daemon_container(deployment).get("env", ()))


def adding(deployment: Json, osd: OsdPlacement, block_path: str, key_status: Json) -> Json:
    """The patch that pauses the Deployment and describes the OSD."""
    smallest_domain = [f"{label}={osd.topology[label]}" for label in names.TOPOLOGY_LABELS if label in osd.topology][
        -1:
    ]
    values = {
        "ROOK_OSD_UUID": osd.uuid,
        "ROOK_BLOCK_PATH": block_path,
        "ROOK_CV_MODE": "lvm" if osd.is_lvm else "raw",
        "ROOK_NODE_NAME": osd.hostname or osd.claim,
        "ROOK_OSD_DEVICE_CLASS": osd.device_class,
        "ROOK_PVC_BACKED_OSD": "true" if osd.claim else "",
        "ROOK_TOPOLOGY_AFFINITY": "".join(smallest_domain),
    }
    added = [{"name": name, "value": value} for name, value in present(values).items()]
    variables = [*_daemon_container(deployment)["env"], *added]
    return _patch(deployment, variables, json.dumps(key_status), paused=True)


def undoing(deployment: Json) -> Json:
    """The patch for a Deployment that was handed back and that Rook has not got to. It is empty for any other."""
    if is_inherited(deployment) or not dig(deployment, "spec", "paused"):
        return {}
    variables = [variable for variable in _daemon_container(deployment)["env"] if variable["name"] not in _NAMES]
    return _patch(deployment, variables, None, paused=None)


def _daemon_container(deployment: Json) -> Json:
    return dict(deployment["spec"]["template"]["spec"]["containers"][0])


def _patch(deployment: Json, variables: list[Json], key_status: str | None, paused: bool | None) -> Json:
    _daemon, *sidecars = deployment["spec"]["template"]["spec"]["containers"]
    containers = [{**_daemon_container(deployment), "env": variables}, *sidecars]
    template = {"metadata": {"annotations": {_KEY_STATUS: key_status}}, "spec": {"containers": containers}}
    return {"spec": {"paused": paused, "template": template}}
