"""What one look knows about the disks: which are selected, and which survey of them can be trusted."""

from __future__ import annotations

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from .._core.objects import Json, dig, digest
from .._engine.probes import Probe
from .._kube import scheduling
from . import device_sets, disks, osd_objects
from .cluster import Cluster
from .disks import Disk
from .keys import UNBORN
from .osd_objects import Seat
from .placement import placement_of
from .report import Osd
from .spec_storage import Selection
from .surveys import Survey


@dataclass(frozen=True, kw_only=True)
class Storage(Cluster):
    claims: Mapping[str, Json] = field(default_factory=dict)
    # These three are by place: a node, or a claim.
    stored: Mapping[str, Survey] = field(default_factory=dict)
    fresh: Mapping[str, Survey] = field(default_factory=dict)
    jobs: Mapping[str, Probe] = field(default_factory=dict)
    # Pods that outlive their deleted Job, and may still be writing.
    stragglers: tuple[Json, ...] = ()
    task: str = ""
    rescan: bool = False
    confirmed_wipes: frozenset[str] = frozenset()
    # When this look at Kubernetes and Ceph began.
    looked_at: float = field(default_factory=time.monotonic, compare=False)

    @property
    def fsid(self) -> str:
        return (self.identity or UNBORN).fsid

    @cached_property
    def osds_by_uuid(self) -> dict[str, Osd]:
        return {osd.uuid: osd for osd in self.report.osds.values()} if self.report else {}

    @cached_property
    def selections(self) -> dict[str, Selection]:
        """By place, for the claims of the spec and those of its nodes that exist."""
        storage = self.spec.storage
        if storage.use_all_nodes:
            placement = placement_of(self, "osd")
            found: dict[str, Selection] = {
                name: storage for name, node in self.nodes.items() if not scheduling.mismatch(node, placement)
            }
        else:
            found = {
                node.name: disks.selection_for(storage, each)
                for each in storage.nodes
                if (node := self.node(each.name))
            }
        return {name: each for name, each in found.items() if each.selects_anything} | device_sets.selections(self)

    @cached_property
    def deployed(self) -> dict[str, list[Seat]]:
        """By node, the OSDs on its own disks that have a Deployment."""
        node_names = {node.hostname: name for name, node in self.nodes.items()}
        found: dict[str, list[Seat]] = {}
        for seat in map(Seat.of, self.daemons("osd").values()):
            if not seat.claim:
                found.setdefault(node_names.get(seat.hostname, seat.hostname), []).append(seat)
        return found

    @property
    def hosts(self) -> set[str]:
        """Every node that is known to have had a monitor's folder or an OSD's disk."""
        surveyed = [place for place in self.stored if not device_sets.claim_at(place)]
        noted = [getattr(self.node(name), "name", name) for name in self.record.get("hosts", ())]
        return {*noted, *surveyed, *self.deployed, *(each.node for each in self.monitors)}

    def listed_devices(self, place: str) -> list[str]:
        """Those to look at even if they are not plain disks."""
        if device_sets.claim_at(place):
            return []
        named = [device.path for device in self.selections.get(place, Selection()).devices]
        return sorted({*named, *self.stored.get(place, Survey()).stacked_osds(self.fsid)})

    def job(self, place: str, orders: list[Json]) -> Json:
        return osd_objects.job(self, place, orders, self.listed_devices(place))

    def wipe_handle(self, place: str, disk: Disk | None) -> str:
        """What confirms the wiping of another cluster's disk; empty if the spec or the disk rules it out."""
        is_allowed = self.spec.cleanup_policy.wipe_devices_from_other_clusters
        if is_allowed and disk and disks.could_be_wiped(disk, self.selections[place], self.fsid, self.osds_by_uuid):
            return disks.wipe_handle(place, disk)
        return ""

    def exists(self, place: str) -> bool:
        return place in self.nodes or device_sets.claim_at(place) in self.claims

    def occasion(self, node: str) -> str:
        if claim := device_sets.claim_at(node):
            return str(dig(self.claims, claim, "metadata", "uid", default=""))
        selection = self.selections.get(node, Selection())
        ways = [[device.path for device in selection.devices], selection.device_filter, selection.device_path_filter]
        return digest([ways, self.nodes[node].boot_id if node in self.nodes else ""])

    def is_satisfied(self, node: str) -> bool:
        """Every disk that the selection can ever mean is an OSD already."""
        selection, survey = self.selections.get(node, Selection()), self.stored.get(node)
        choices = disks.chosen(selection, survey.disks) if survey and selection.devices else []
        return (
            bool(choices)
            and all(disks.osd_on(choice.disk, self.osds_by_uuid) for choice in choices)
            and not self.is_ailing(node)
        )

    def is_ailing(self, node: str) -> bool:
        """A disk may have died or been replaced since the stored survey."""
        osds = (disks.osd_on(disk, self.osds_by_uuid) for disk in self.stored.get(node, Survey()).disks)
        # The stored survey may be older than an OSD, or have missed its disk for a moment.
        deployed = (self.osds_by_uuid.get(seat.uuid) for seat in self.deployed.get(node, ()))
        undecided = [osd for osd in deployed if osd and (osd.is_in or self.spec.remove_osds_if_out)]
        return self.healing and any(osd and not osd.up for osd in (*osds, *undecided))

    def current_survey(self, place: str) -> Survey | None:
        """One that this task has taken, or that is of the very claim. Only that can show that a disk is gone."""
        survey = self.survey(place)
        if survey and (device_sets.claim_at(place) or survey.task == self.task or place in self.fresh):
            return survey
        return None

    def survey(self, node: str) -> Survey | None:
        """None if a Job has to look."""
        stored = self.stored.get(node)
        if stored and (stored.preparing or stored.task == self.task):
            return None if stored.preparing else stored
        if stored and device_sets.claim_at(node):  # its OSD's pod holds the volume, so no Job could look
            is_unused = not any(disks.osd_on(disk, self.osds_by_uuid) for disk in stored.disks)
            return stored if stored.occasion == self.occasion(node) and not (self.rescan and is_unused) else None
        if node in self.fresh or not stored:
            return self.fresh.get(node)
        # A cluster with no OSD is not converged, so it costs nothing to look again.
        is_recent = (
            stored.occasion == self.occasion(node)
            and not (self.rescan or self.is_ailing(node))
            and (self.osds_by_uuid or not self.report)
        )
        is_away = node not in self.nodes or self.nodes[node].unavailable
        is_settled = self.is_satisfied(node) and not self.rescan
        return stored if is_recent or is_settled or (is_away and self.is_ailing(node)) else None
