"""OSDs' Deployments, and the Jobs that look at and prepare a node's disks."""

from __future__ import annotations

import copy
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from .._core.objects import Json, annotation, labels_of, merged, present
from .._engine.actions import Create
from .._engine.context import Context
from .._engine.probes import probe_job, short_name
from .._kube import door
from .._kube.pod_specs import Resources
from .._kube.scheduling import HOSTNAME, Node
from . import device_sets, names, pods, topology
from .cluster import Cluster
from .disks import Disk
from .programs.disk_commands import MAY_WRITE
from .report import Osd

PREPARE = "rook-ceph-osd-prepare"
JOBS = "osd-prepare"
NODE = "daytwo.io/node"
# The node's boot when the Job was made. Its findings may be collected after the next one.
BOOT = "daytwo.io/boot"
_ORDERS = "daytwo.io/orders"
_UUID = "daytwo.io/osd-uuid"
_LOCATION = "daytwo.io/crush-location"
_DEVICE = "daytwo.io/device"
DEVICES: pods.Mount = ("devices", "/dev", {"hostPath": {"path": "/dev"}})
_UDEV: pods.Mount = ("udev", "/run/udev", {"hostPath": {"path": "/run/udev"}})
# What Ceph's packages set in /etc/sysconfig/ceph, which nothing reads in a container.
_ALLOCATOR_CACHE = {"name": "TCMALLOC_MAX_TOTAL_THREAD_CACHE_BYTES", "value": str(128 * 2**20)}


@dataclass(frozen=True)
class Seat:
    """Where an OSD lives."""

    id: int
    uuid: str
    # Empty for an OSD that moves with its volume.
    hostname: str
    location: str
    device_class: str
    claim: str = ""
    # The node labels that keep such an OSD within its place in CRUSH.
    topology: Mapping[str, str] = field(default_factory=dict)
    # Where its disk was first seen. It is tried first, and never updated, since that would restart the OSD.
    device: str = ""

    @classmethod
    def of(cls, deployment: Json) -> Seat:
        labels = labels_of(deployment)
        selector = dict(deployment["spec"]["template"]["spec"].get("nodeSelector", {}))
        return cls(
            int(labels[names.DAEMON_ID]),
            annotation(deployment, _UUID),
            selector.pop(HOSTNAME, ""),
            annotation(deployment, _LOCATION),
            labels.get("device-class", ""),
            labels.get(device_sets.CLAIM_LABEL, ""),
            {label: value for label, value in selector.items() if label in topology.LABELS},
            annotation(deployment, _DEVICE),
        )


def first_seat(cluster: Cluster, osd: Osd, disk: Disk, node: Node, claim: str) -> Seat:
    location = topology.crush_location(node, crush_host(cluster, node, claim))
    seat = Seat(osd.id, osd.uuid, node.hostname, location, osd.device_class or disk.kind, claim)
    if _is_portable(cluster, claim):
        labels = {label: node.labels[label] for label in topology.LABELS if node.labels.get(label)}
        return replace(seat, hostname="", topology=labels)
    return seat if claim else replace(seat, device=_lasting_name(disk))


def _is_portable(cluster: Cluster, claim: str) -> bool:
    device_set = device_sets.set_of(cluster, claim)
    return bool(device_set and device_set.portable)


def crush_host(cluster: Cluster, node: Node, claim: str) -> str:
    return claim if _is_portable(cluster, claim) else node.hostname


def _lasting_name(disk: Disk) -> str:
    """A stacked device goes by its kernel name, which tells the OSD's pod where else to look."""
    by_id = [name for name in disk.names if name.startswith("/dev/disk/by-id/") and not disk.is_stacked]
    return by_id[0] if by_id else f"/dev/{disk.name}"


def _resources(cluster: Cluster, seat: Seat) -> Resources:
    entries = (
        [device_sets.set_of(cluster, seat.claim)]
        if seat.claim
        else [
            each
            for each in cluster.spec.storage.nodes
            if getattr(cluster.node(each.name), "hostname", each.name) == seat.hostname
        ]
    )
    own = next((each.resources for each in entries if each), None)
    return own or pods.resources_of(cluster, f"osd-{seat.device_class}", "osd")


def deployment(cluster: Cluster, seat: Seat) -> Json:
    osd_id, network, resources = str(seat.id), cluster.spec.network, _resources(cluster, seat)
    # On a claim it holds a device file, which a node's own file system may forbid.
    folder = {"emptyDir": {"medium": "Memory"} if seat.claim else {}}
    data: pods.Mount = ("activate-osd", f"/var/lib/ceph/osd/ceph-{osd_id}", folder)
    mounts = [*pods.DAEMON, *([] if seat.claim else [DEVICES]), _UDEV, data]
    arguments = [f"--crush-location={seat.location}", *device_sets.osd_arguments(cluster, seat.claim)]
    if cluster.binds_to_pod_address("osd", network.on_host):
        arguments.append("--public-addr=$(ROOK_POD_IP)")
    daemon = pods.daemon_container(cluster, "osd", osd_id, arguments, mounts, resources, privileged=True)
    daemon["env"] += [_ALLOCATOR_CACHE]
    finding = pods.program(
        "disks", "activate", osd_id, seat.uuid, *([pods.literal(seat.device)] if seat.device else [])
    )
    activate = pods.container(cluster, "activate", finding, mounts, resources, privileged=True)
    name, path, source = pods.keyring_mount(keyring_name(seat.uuid))
    rotated_key: pods.Mount = (name, path, merged(source, {"secret": {"optional": True}}))
    activate["volumeMounts"].append({"name": name, "mountPath": path})
    buckets = dict(pair.split("=") for pair in seat.location.split())
    labels = {
        **pods.daemon_labels(cluster, "osd", osd_id),
        "ceph-osd-id": osd_id,
        "device-class": seat.device_class,
        "failure-domain": seat.hostname or seat.claim,
        "osd-store": "bluestore",
        "portable": "false" if seat.hostname else "true",
        **{f"topology-location-{kind}": name for kind, name in buckets.items()},
    }
    pod = pods.template(
        cluster,
        "osd",
        labels,
        [daemon],
        [*mounts, rotated_key],
        hostname=seat.hostname,
        on_host=network.on_host,
        own_placement=device_sets.placement(cluster, seat.claim, "osd"),
    )
    pod["spec"] |= {"initContainers": [activate], **present({"nodeSelector": dict(seat.topology)})}
    body = pods.daemon_deployment(
        cluster, "osd", osd_id, device_sets.attach(cluster, seat.claim, pod) if seat.claim else pod
    )
    annotations = present({_UUID: seat.uuid, _LOCATION: seat.location, _DEVICE: seat.device})
    return merged(body, {"metadata": {"annotations": annotations}})


def keyring_name(seat_uuid: str) -> str:
    """By uuid, because ids are used again."""
    return f"rook-ceph-osd-{seat_uuid}-keyring"


def job_name(prefix: str, place: str) -> str:
    return short_name(prefix, place.replace(" ", "-"))


def job_pod(
    cluster: Cluster, place: str, name: str, command: list[str], mounts: list[pods.Mount], labels: dict[str, str]
) -> Json:
    """With the disks of a node, or the volume of a claim."""
    claim = device_sets.claim_at(place)
    mounts = [pods.PROGRAMS, *([] if claim else [DEVICES]), _UDEV, *mounts]
    container = pods.container(
        cluster, name, command, mounts, pods.resources_of(cluster, "prepareosd"), privileged=True
    )
    pod = pods.template(
        cluster,
        "prepareosd",
        labels,
        [{**container, "env": pods.ENVIRONMENT}],
        mounts,
        hostname="" if claim else cluster.nodes[place].hostname,
        on_host=cluster.spec.network.on_host,
        own_placement=device_sets.placement(cluster, claim, "prepareosd"),
    )
    return device_sets.spread(device_sets.attach(cluster, claim, pod)) if claim else pod


def job(cluster: Cluster, place: str, orders: Sequence[Json], listed: Sequence[str]) -> Json:
    """With no orders, it only looks: at the plain disks, and at the devices that are `listed`."""
    mounts: list[pods.Mount] = []
    command = pods.program("disks", "survey")
    if orders:
        bootstrap = {
            "secret": {"secretName": names.BOOTSTRAP_KEYRING, "items": [{"key": "keyring", "path": "ceph.keyring"}]}
        }
        mounts += [pods.OVERRIDE, pods.SOCKETS, ("bootstrap-keyring", "/var/lib/ceph/bootstrap-osd", bootstrap)]
        command = pods.program("disks", "prepare", pods.literal(json.dumps(orders)))
    command += map(pods.literal, listed)
    pod = job_pod(cluster, place, "provision", command, mounts, pods.labels(cluster, PREPARE, JOBS))
    boot = cluster.nodes[place].boot_id if place in cluster.nodes else ""
    return merged(
        probe_job(cluster.ref.namespace, job_name(PREPARE, place), pod),
        {"metadata": {"annotations": {NODE: place, BOOT: boot, _ORDERS: json.dumps(orders)}}},
    )


class StartWriting(Create):
    """Starts a Job that formats or wipes. Its program writes only with the variable that is added here."""

    def perform(self, context: Context) -> None:
        door.require_open(f"{self.verb} {self.target}")
        armed = copy.deepcopy(self.wanted)
        (container,) = armed["spec"]["template"]["spec"]["containers"]
        container["env"].append({"name": MAY_WRITE, "value": "true"})
        context.client.create(armed)


def orders_of(live_job: Json) -> list[Json]:
    return list(json.loads(annotation(live_job, _ORDERS) or "[]"))
