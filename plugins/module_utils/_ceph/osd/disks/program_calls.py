"""Every call of ../../programs/disks.py, which identifies, prepares, activates, closes and wipes OSDs of every format.

Nothing here decides whether a disk may be written.
"""

from __future__ import annotations

import json
from collections.abc import Sequence

from ...._core.objects import Json, annotation, merged
from ...._engine.probes import probe_job
from ...._kube.pod_specs import Resources
from ... import names
from ...model.cluster import Cluster
from ...pods import containers, metadata
from ...pods.mounts import OVERRIDE_MOUNT, SOCKETS_MOUNT, Mount, host_mount
from ...spec.cleanup import Sanitize
from ..device_sets import ClusterWithClaims
from ..placement import UUID, OsdPlacement
from . import jobs
from .orders import Order

_PREPARE = "rook-ceph-osd-prepare"
_CLOSE = "rook-ceph-osd-close"
_FSID = containers.ENVIRONMENT[0]
_ORDERS = "daytwo.io/orders"
_BOOTSTRAP_KEYRING: Mount = (
    "bootstrap-keyring",
    "/var/lib/ceph/bootstrap-osd",
    {"secret": {"secretName": names.BOOTSTRAP_KEYRING, "items": [{"key": "keyring", "path": "ceph.keyring"}]}},
)


# Identifying


def survey_command(listed: Sequence[str]) -> list[str]:
    """The command that reads the labels of the plain disks, and of the devices that are `listed`."""
    return containers.program_command("disks", "survey", *listed)


def survey_job(cluster: ClusterWithClaims, place: str, listed: Sequence[str]) -> Json:
    """The Job that only looks."""
    return _job(cluster, place, survey_command(_literals(listed)), mounts=[], orders=[])


# Preparing


def prepare_job(cluster: ClusterWithClaims, place: str, orders: Sequence[Order], listed: Sequence[str]) -> Json:
    """The Job that formats the ordered disks, and then surveys all."""
    command = containers.program_command("disks", "format", *_literals([json.dumps(orders), *listed]))
    return _job(cluster, place, command, [OVERRIDE_MOUNT, SOCKETS_MOUNT, _BOOTSTRAP_KEYRING], orders)


def orders_of(job: Json) -> list[Order]:
    """The disks that a Job formats. Empty for a Job that only looks."""
    return list(json.loads(annotation(job, _ORDERS) or "[]"))


def _job(
    cluster: ClusterWithClaims, place: str, command: list[str], mounts: list[Mount], orders: Sequence[Order]
) -> Json:
    labels = metadata.common_labels(cluster, _PREPARE, jobs.PART)
    pod = jobs.job_pod(cluster, place, "provision", command, mounts, labels)
    job = probe_job(cluster.ref.namespace, jobs.name_for(_PREPARE, place), pod)
    boot = cluster.nodes[place].boot_id if place in cluster.nodes else ""
    annotations = {jobs.PLACE: place, jobs.BOOT: boot, _ORDERS: json.dumps(orders)}
    return merged(job, {"metadata": {"annotations": annotations}})


# Activating


def activation_container(cluster: Cluster, osd: OsdPlacement, mounts: list[Mount], resources: Resources) -> Json:
    """The init container that finds the OSD's disk by its uuid, and fills the OSD's folder from it."""
    arguments = [str(osd.id), osd.uuid]
    if osd.device:
        arguments.append(containers.escape_dollars(osd.device))
    command = containers.program_command("disks", "activate-lvm" if osd.is_lvm else "activate", *arguments)
    container = containers.ceph_container(cluster, "activate", command, mounts, resources, privileged=True)
    return {**container, "env": [_FSID]} if osd.is_lvm else container


# Closing


def close_job(cluster: ClusterWithClaims, place: str, osd_uuid: str, disk_name: str) -> Json:
    """The Job that closes the encrypted and logical volumes of an OSD that has stopped for good."""
    command = containers.program_command("disks", "close", osd_uuid, *_literals([disk_name]))
    labels = metadata.common_labels(cluster, _CLOSE, jobs.CLOSING_PART)
    pod = jobs.job_pod(cluster, place, "close", command, [], labels)
    _reach_the_disks(pod)
    job = probe_job(cluster.ref.namespace, jobs.name_for(_CLOSE, osd_uuid), pod)
    return merged(job, {"metadata": {"annotations": {UUID: osd_uuid}}})


# Wiping


def wipe_job_name(place: str) -> str:
    return jobs.name_for("cluster-cleanup-job", place)


def wipe_job(cluster: ClusterWithClaims, place: str, sanitize: Sanitize, listed: Sequence[str]) -> Json:
    """The Job that wipes this cluster's disks at a place, and on a node also its monitors' folders."""
    mounts = []
    if place in cluster.nodes:
        mounts.append(host_mount("data", "/host", cluster.spec.data_dir_host_path))
    how = [sanitize.method, sanitize.data_source, str(sanitize.iteration)]
    command = containers.program_command("disks", "wipe", *how, *_literals(listed))
    labels = metadata.common_labels(cluster, "rook-ceph-cleanup", names.WIPE_PART)
    pod = jobs.job_pod(cluster, place, "wipe", command, mounts, labels)
    _reach_the_disks(pod)
    # It gets only the fsid, since the other Secrets may be gone.
    pod["spec"]["containers"][0]["env"] = [_FSID]
    return probe_job(cluster.ref.namespace, wipe_job_name(place), pod)


def _reach_the_disks(pod: Json) -> None:
    """Lets the pod run where the data is, whatever the spec says about placement."""
    pod["spec"].pop("affinity", None)
    pod["spec"].pop("topologySpreadConstraints", None)
    pod["spec"]["tolerations"] = [{"operator": "Exists"}]


def _literals(arguments: Sequence[str]) -> list[str]:
    return [containers.escape_dollars(argument) for argument in arguments]
