"""What the Jobs that survey, prepare and wipe disks have in common."""

from __future__ import annotations

import copy

from ...._core.objects import Json
from ...._engine.actions import Create
from ...._engine.context import Context
from ...._engine.probes import short_name
from ...._kube import destruction_guard
from ...pods import containers
from ...pods import templates as pods
from ...pods.mounts import PROGRAMS_MOUNT, Mount
from ...programs.disk_commands import MAY_WRITE
from .. import device_sets, encryption_keys
from ..device_sets import ClusterWithClaims

# The part label of the Jobs that survey or prepare.
PART = "osd-prepare"
CLOSING_PART = "osd-close"
# The annotation that names the node or the claim of a Job or a stored survey.
PLACE = "daytwo.io/node"
# The node's boot when the Job was made. Its findings may be collected after the next one.
BOOT = "daytwo.io/boot"

_DEVICES: Mount = ("devices", "/dev", {"hostPath": {"path": "/dev"}})
_UDEV: Mount = ("udev", "/run/udev", {"hostPath": {"path": "/run/udev"}})


def name_for(prefix: str, place: str) -> str:
    """The name of an object that belongs to a node or a claim."""
    return short_name(prefix, place.replace(" ", "-"))


def device_mounts(claim: str) -> list[Mount]:
    """What a pod mounts to see its disks. A pod on a claim gets its volume from Kubernetes, and not the host's /dev."""
    return [_UDEV] if claim else [_DEVICES, _UDEV]


def job_pod(
    cluster: ClusterWithClaims, place: str, name: str, command: list[str], mounts: list[Mount], labels: dict[str, str]
) -> Json:
    """A privileged pod that runs the command with the disks of a node, or with the volume of a claim."""
    claim = device_sets.claim_at(place)
    all_mounts = [PROGRAMS_MOUNT, *device_mounts(claim), *mounts]
    if claim:
        all_mounts.append(encryption_keys.key_mount(claim, is_optional=True))
    resources = containers.resources_of(cluster, "prepareosd")
    container = containers.ceph_container(cluster, name, command, all_mounts, resources, privileged=True)
    pod = pods.pod_template(
        cluster,
        "prepareosd",
        labels,
        [{**container, "env": containers.ENVIRONMENT}],
        all_mounts,
        hostname="" if claim else cluster.nodes[place].hostname,
        on_host=cluster.spec.network.on_host,
        own_placement=device_sets.placement(cluster, claim, "prepareosd"),
    )
    if claim:
        roles = list(device_sets.claims_of_osd(cluster.claims, claim))
        return device_sets.spread(device_sets.attach(cluster, claim, roles, pod))
    return pod


class StartWriting(Create):
    """Starts a Job that formats or wipes, and only from within a `Destroy` action.

    The Job's program writes nothing without the variable that is added here.
    """

    def perform(self, context: Context) -> None:
        destruction_guard.require_allowed(f"{self.verb} {self.target}")
        job = copy.deepcopy(self.wanted)
        (container,) = job["spec"]["template"]["spec"]["containers"]
        container["env"].append({"name": MAY_WRITE, "value": "true"})
        context.client.create(job)
