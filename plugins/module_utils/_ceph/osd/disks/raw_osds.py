"""The on-disk format of an OSD, which is ceph-volume's raw mode: how one is identified, prepared, activated and wiped.

Every call of ../../programs/disks.py is built here. Nothing here decides whether a disk may be written.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import TypedDict

from ...._core.objects import Json, annotation, merged
from ...._engine.probes import probe_job
from ...._kube.pod_specs import Resources
from ... import names
from ...model.cluster import Cluster
from ...pods import containers, metadata
from ...pods.mounts import OVERRIDE_MOUNT, SOCKETS_MOUNT, Mount, host_mount
from ...spec.cleanup import Sanitize
from ..placement import OsdPlacement
from . import jobs
from .disk import Disk
from .selection import SelectedDisk

_PREPARE = "rook-ceph-osd-prepare"
_ORDERS = "daytwo.io/orders"
_BOOTSTRAP_KEYRING: Mount = (
    "bootstrap-keyring",
    "/var/lib/ceph/bootstrap-osd",
    {"secret": {"secretName": names.BOOTSTRAP_KEYRING, "items": [{"key": "keyring", "path": "ceph.keyring"}]}},
)

# What a Job is told about one disk that it is to format. programs/disk_preparation.py reads it.
Order = TypedDict(
    "Order",
    {
        "name": str,
        "bytes": int,
        "class": str,
        # The uuid of our own half-made OSD, whose label the Job may erase.
        "unfinished": str,
        # The uuid of another cluster's OSD, which the user has confirmed may be wiped.
        "given_up": str,
        # Ceph's options for while the disk is formatted.
        "options": dict[str, str],
    },
)


# Identifying


def survey_command(listed: Sequence[str]) -> list[str]:
    """The command that reads the labels of the plain disks, and of the devices that are `listed`."""
    return containers.program_command("disks", "survey", *listed)


def survey_job(cluster: Cluster, place: str, listed: Sequence[str]) -> Json:
    """The Job that only looks."""
    return _job(cluster, place, survey_command(_literals(listed)), mounts=[], orders=[])


# Preparing


def order_for(selected: SelectedDisk, disk: Disk, options: Mapping[str, str]) -> Order:
    return {
        "name": selected.name,
        "bytes": disk.bytes,
        "class": selected.device_class or disk.detected_class,
        "unfinished": "" if disk.has_finished_osd else disk.uuid,
        "given_up": disk.uuid if disk.has_finished_osd else "",
        "options": dict(options),
    }


def prepare_job(cluster: Cluster, place: str, orders: Sequence[Order], listed: Sequence[str]) -> Json:
    """The Job that formats the ordered disks, and then surveys all."""
    command = containers.program_command("disks", "prepare", *_literals([json.dumps(orders), *listed]))
    return _job(cluster, place, command, [OVERRIDE_MOUNT, SOCKETS_MOUNT, _BOOTSTRAP_KEYRING], orders)


def orders_of(job: Json) -> list[Order]:
    """The disks that a Job formats. Empty for a Job that only looks."""
    return list(json.loads(annotation(job, _ORDERS) or "[]"))


def _job(cluster: Cluster, place: str, command: list[str], mounts: list[Mount], orders: Sequence[Order]) -> Json:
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
    command = containers.program_command("disks", "activate", *arguments)
    return containers.ceph_container(cluster, "activate", command, mounts, resources, privileged=True)


# Wiping


def wipe_job_name(place: str) -> str:
    return jobs.name_for("cluster-cleanup-job", place)


def wipe_job(cluster: Cluster, place: str, sanitize: Sanitize, listed: Sequence[str]) -> Json:
    """The Job that wipes this cluster's disks at a place, and on a node also its monitors' folders."""
    mounts = []
    if place in cluster.nodes:
        mounts.append(host_mount("data", "/host", cluster.spec.data_dir_host_path))
    how = [sanitize.method, sanitize.data_source, str(sanitize.iteration)]
    command = containers.program_command("disks", "wipe", *how, *_literals(listed))
    labels = metadata.common_labels(cluster, "rook-ceph-cleanup", names.WIPE_PART)
    pod = jobs.job_pod(cluster, place, "wipe", command, mounts, labels)
    # It has to reach the data, whatever the spec says about placement.
    pod["spec"].pop("affinity", None)
    pod["spec"].pop("topologySpreadConstraints", None)
    pod["spec"]["tolerations"] = [{"operator": "Exists"}]
    # It gets only the fsid, since the other Secrets may be gone.
    pod["spec"]["containers"][0]["env"] = containers.ENVIRONMENT[:1]
    return probe_job(cluster.ref.namespace, wipe_job_name(place), pod)


def _literals(arguments: Sequence[str]) -> list[str]:
    return [containers.escape_dollars(argument) for argument in arguments]
