"""What is known about the disks of each node, and the volume of each claim.

A Job's findings are stored, because a converged run must not start pods. Where an OSD's pod already runs, a
read-only exec in it gives fresher ones, which are stored if they differ.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field, replace

from ...._core.errors import Refusal
from ...._core.objects import Json, Ref, annotation
from ...._kube.api_types import CONFIG_MAP
from ...._kube.client import Client
from ...._kube.ownership import owner_labels, part_of
from ...._kube.pod_exec import ExecFailed, run_in_pod
from ...model.cluster import ExistingCluster
from . import jobs, program_calls
from .disk import Disk, Part

PART = "disks"
FORMAT = "1"
_EXEC_SECONDS = 60
_EXECS_AT_ONCE = 8


@dataclass(frozen=True)
class Survey:
    """The disks of one node or claim at one time. The fields are stored under these names."""

    disks: tuple[Disk, ...] = ()
    node: str = ""
    # The selection and the node's boot, or the claim, that it was taken for; a change makes it old.
    occasion: str = ""
    # The task that stored it, or the operator's attempt, which spans many.
    task: str = ""
    # A Job is writing to these disks, or was and never reported back.
    preparing: bool = False
    # What ceph-volume said about each disk that it could not prepare.
    failures: Mapping[str, str] = field(default_factory=dict)
    # The node's boot id. After another boot, the disks' names may be others.
    boot: str = ""
    # The uuids of OSDs that Ceph still has, and whose disks an earlier survey saw here.
    absent: Sequence[str] = ()
    # A preparation failed or was cut short here, so Ceph may have given out an id that no disk carries.
    may_have_orphans: bool = False
    # The disks of the `absent` OSDs as they were last seen, so that a replacement can say which one to pull.
    gone: tuple[Disk, ...] = ()
    # The bytes that each claim's status gave at the time, by role. A volume that was made by hand may have fewer.
    capacities: Mapping[str, int] = field(default_factory=dict)

    def has_disk_of(self, osd_uuid: str) -> bool:
        return any(disk.data_of(osd_uuid) for disk in self.disks)

    def last_disk_of(self, osd_uuid: str) -> Disk | None:
        """The disk with the OSD's data, even if it is gone. For a logical volume it is the disk below, if known."""
        disks = [disk for disk in (*self.disks, *self.gone) if disk.data_of(osd_uuid)]
        return min(disks, key=lambda disk: disk.mapper == "lvm", default=None)

    def disk_named(self, path: str) -> Disk | None:
        return next((disk for disk in self.disks if path in disk.names), None)

    @property
    def parts(self) -> list[Part]:
        return list(dict.fromkeys(part for disk in self.disks for part in disk.parts))

    def with_absent(self, absent: Iterable[str], earlier_disks: Iterable[Disk]) -> Survey:
        uuids = tuple(sorted(absent))
        gone = tuple(disk for disk in earlier_disks if any(disk.data_of(uuid) for uuid in uuids))
        return replace(self, absent=uuids, gone=gone)

    @property
    def has_unreadable_disk(self) -> bool:
        return any(disk.is_unreadable for disk in self.disks)

    def osd_uuids(self, fsid: str) -> set[str]:
        """The uuids on the disks that carry this cluster's data, or did when they were last seen."""
        present = [part.uuid for part in self.parts if part.fsid == fsid and part.is_data]
        return {*self.absent, *present}

    def receipts_needed(self, fsid: str) -> set[str]:
        """What a wipe has to report: each OSD's uuid for its data, and UUID-db or UUID-wal for its metadata."""
        metadata = [f"{part.uuid}-{part.role}" for part in self.parts if part.fsid == fsid and not part.is_data]
        return {*self.osd_uuids(fsid), *metadata}

    def stacked_osds(self, fsid: str) -> list[str]:
        """The names of the loop, RAID, ZFS and device-mapper devices with this cluster's OSDs.

        They are looked at even when the spec drops them.
        """
        ours = [disk for disk in self.disks if disk.is_stacked and disk.is_labelled_by(fsid)]
        return sorted(name for disk in ours for name in disk.lasting_names)

    @classmethod
    def of(cls, fields: Json) -> Survey:
        disks = tuple(Disk.of(disk) for disk in fields["disks"])
        gone = tuple(Disk.of(disk) for disk in fields.get("gone", ()))
        absent = tuple(fields.get("absent", ()))
        return cls(**{**fields, "disks": disks, "absent": absent, "gone": gone})

    @classmethod
    def in_output(cls, output: str) -> Survey | None:
        """The survey in the last line that a program printed. None where the kubelet has since dropped the log."""
        last_line = output.strip().rpartition("\n")[2]
        if last_line.startswith("{") and last_line.endswith("}"):
            return cls.of(json.loads(last_line))
        return None


def config_map_name(place: str) -> str:
    return jobs.name_for("rook-ceph-disks", place)


def config_map(cluster: ExistingCluster, place: str, survey: Survey) -> Json:
    data = {"format": FORMAT, "survey": json.dumps(asdict(survey), sort_keys=True)}
    labels = owner_labels(cluster.ref, PART)
    body = CONFIG_MAP.build(cluster.ref.namespace, config_map_name(place), labels, data=data)
    body["metadata"]["annotations"] = {jobs.PLACE: place}
    return body


def stored_surveys(cluster: ExistingCluster) -> dict[str, Survey]:
    """The surveys in the cluster's ConfigMaps, by place."""
    by_place = {}
    for ref, body in cluster.existing.items():
        if ref.kind == "ConfigMap" and part_of(body) == PART:
            by_place[annotation(body, jobs.PLACE)] = _read(ref, body.get("data", {}))
    return by_place


def _read(ref: Ref, data: Json) -> Survey:
    if data.get("format", FORMAT) != FORMAT:
        raise Refusal(f"{ref} has format {data['format']}, from a newer release; upgrade this collection")
    try:
        return Survey.of(json.loads(data["survey"]))
    except (ValueError, KeyError, TypeError):
        raise Refusal(f"{ref} is damaged; delete it, and the node's disks are surveyed again") from None


def survey_through(client: Client, osd_pods: Mapping[str, Json], listed: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Surveys each node in its OSD's pod, and gives the outputs by node. It is empty where the pod did not answer."""

    def ask(node: str) -> str:
        command = program_calls.survey_command(listed[node])
        try:
            return run_in_pod(client, osd_pods[node], "osd", command, "", _EXEC_SECONDS)
        except ExecFailed:
            return ""

    with ThreadPoolExecutor(_EXECS_AT_ONCE) as pool:
        return dict(zip(osd_pods, pool.map(ask, osd_pods), strict=True))
