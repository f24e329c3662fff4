"""What is known about each node's disks.

A Job's findings are stored, because a converged run must not start pods. Where an OSD's pod already runs, a
read-only exec in it gives fresher ones, which are stored if they differ.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field

from .._core.errors import Refusal
from .._core.objects import Json, Ref, annotation
from .._engine.probes import short_name
from .._kube.api_types import CONFIG_MAP
from .._kube.client import Client
from .._kube.ownership import owner_labels, part_of
from .._kube.pod_exec import ExecFailed, run_in_pod
from . import pods
from .cluster import Site
from .disks import Disk
from .osd_objects import NODE

PART = "disks"
FORMAT = "1"
_SECONDS = 60
_AT_ONCE = 8


@dataclass(frozen=True)
class Survey:
    disks: tuple[Disk, ...] = ()
    node: str = ""
    # The selection and the node's boot, or the claim, that it was taken for; a change makes it old.
    occasion: str = ""
    # The task that stored it, or the operator's attempt, which spans many.
    task: str = ""
    # A Job is writing to these disks, or was and never reported back.
    preparing: bool = False
    failures: Mapping[str, str] = field(default_factory=dict)
    # The node's boot id. After another boot, the disks' names may be others.
    boot: str = ""
    # The uuids of OSDs that Ceph still has, and whose disks an earlier survey saw here.
    absent: Sequence[str] = ()
    # A preparation failed or was cut short here, so Ceph may have given out an id that no disk carries.
    may_have_orphans: bool = False

    def osd_uuids(self, fsid: str) -> set[str]:
        """Of the disks that carry this cluster's data, or did when they were last seen."""
        return {*self.absent, *(disk.uuid for disk in self.disks if disk.label and disk.label["fsid"] == fsid)}

    def stacked_osds(self, fsid: str) -> list[str]:
        """Loop, RAID and ZFS devices with this cluster's OSDs. They are looked at even when the spec drops them."""
        ours = [disk for disk in self.disks if disk.is_stacked and disk.label and disk.label["fsid"] == fsid]
        return sorted(name for disk in ours for name in disk.names)

    @classmethod
    def of(cls, fields: Json) -> Survey:
        disks = tuple(Disk(**disk) for disk in fields["disks"])
        return cls(**{**fields, "disks": disks, "absent": tuple(fields.get("absent", ()))})

    @classmethod
    def in_output(cls, output: str) -> Survey | None:
        """None where the kubelet has since dropped the log."""
        last_line = output.strip().rpartition("\n")[2]
        return cls.of(json.loads(last_line)) if last_line.startswith("{") and last_line.endswith("}") else None


def name_of(place: str) -> str:
    return short_name("rook-ceph-disks", place.replace(" ", "-"))


def config_map(site: Site, node: str, survey: Survey) -> Json:
    data = {"format": FORMAT, "survey": json.dumps(asdict(survey), sort_keys=True)}
    body = CONFIG_MAP.build(site.ref.namespace, name_of(node), owner_labels(site.ref, PART), data=data)
    body["metadata"]["annotations"] = {NODE: node}
    return body


def stored_surveys(site: Site) -> dict[str, Survey]:
    found = {}
    for ref, body in site.existing.items():
        if ref.kind == "ConfigMap" and part_of(body) == PART:
            found[annotation(body, NODE)] = _read(ref, body.get("data", {}))
    return found


def _read(ref: Ref, data: Json) -> Survey:
    if data.get("format", FORMAT) != FORMAT:
        raise Refusal(f"{ref} has format {data['format']}, from a newer release; upgrade this collection")
    try:
        return Survey.of(json.loads(data["survey"]))
    except (ValueError, KeyError, TypeError):
        raise Refusal(f"{ref} is damaged; delete it, and the node's disks are surveyed again") from None


def survey_through(client: Client, osd_pods: Mapping[str, Json], listed: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Each node's output; empty where its pod did not answer."""

    def ask(node: str) -> str:
        try:
            command = pods.program("disks", "survey", *listed[node])
            return run_in_pod(client, osd_pods[node], "osd", command, "", _SECONDS)
        except ExecFailed:
            return ""

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return dict(zip(osd_pods, pool.map(ask, osd_pods), strict=True))
