"""The first half of a replacement: finding the OSD's disk, and taking the OSD out so that its id is vacant."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ...._core.errors import InvalidInput, Refusal
from ...._core.kinds import Resource
from ...._engine.context import Context
from ...._engine.plan import Plan
from ...._kube.live import Live
from ...model.admin import Reply
from ...model.observe import observe_cluster
from ...model.report import Osd, Report
from ...record.cluster import OsdReplacement
from ...spec.cluster import CephClusterSpec
from ...step import ClusterStep, held_back
from .. import device_sets, vacancies
from ..placement import OsdPlacement
from ..state import OsdState, observe_disks, osd_ids
from . import taking_out
from .taking_out import TakingOut


@dataclass(frozen=True, kw_only=True)
class ReplacementState(OsdState):
    osd_id: int
    confirmations: frozenset[str] = frozenset()
    accepts_fewer_copies: bool = False
    answers: Mapping[str, Reply] = field(default_factory=dict)


class ReplacementStep(ClusterStep[ReplacementState]):
    options = {
        **ClusterStep.options,
        "osd": {"type": "str", "required": True},
        "confirm_replace": {"type": "list", "elements": "str", "default": []},
        "accept_fewer_copies": {"type": "bool", "default": False},
    }
    accepts_spec = False

    def resources(self, context: Context) -> list[Resource[CephClusterSpec]]:
        clusters = super().resources(context)
        if len(clusters) > 1:
            raise InvalidInput("every cluster has OSDs with the same ids, so name one with target_namespace")
        return clusters

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> ReplacementState:
        (osd_id,) = osd_ids("osd", [context.params["osd"] or "none"])
        cluster = observe_disks(observe_cluster(resource, live, context, ask_ceph=True), live, context)
        state = ReplacementState(
            **cluster.as_fields(),
            osd_id=osd_id,
            confirmations=frozenset(value.strip() for value in context.params["confirm_replace"]),
            accepts_fewer_copies=context.params["accept_fewer_copies"],
        )
        osds = _osds_to_take_out(state)
        if osds and state.report and state.report.managers.available:
            return replace(state, answers=state.admin.ask_by_key(live.client, taking_out.questions(osds)))
        return state

    def plan(self, cluster: ReplacementState) -> Plan:
        if waiting := held_back(cluster, [], "manager"):
            return waiting
        report = cluster.report or Report()
        if cluster.osd_id not in report.osds:
            raise Refusal(f"the cluster has no osd.{cluster.osd_id}; ceph osd tree lists its OSDs")
        osds = _osds_to_take_out(cluster)
        if not osds:
            return _with_nothing_to_take_out(cluster, report.osds[cluster.osd_id])
        notes = {osd: _note(cluster, osd) for osd in osds}
        work = TakingOut(cluster, report, notes, cluster.confirmations, cluster.accepts_fewer_copies, cluster.answers)
        return replace(taking_out.plan(work), details={"disk": work.disk})


def _osds_to_take_out(cluster: ReplacementState) -> list[Osd]:
    """The named OSD and the others on its disk, as far as they are not destroyed yet."""
    named = cluster.report.osds.get(cluster.osd_id) if cluster.report else None
    if not named:
        return []
    earlier = cluster.record.replacing.get(str(named.id))
    if earlier and (named.destroyed or _is_the_same_command_again(cluster, named, earlier)):
        # A run may have died between two OSDs of one disk.
        under_way = vacancies.under_way(cluster).items()
        return [osd for osd, note in under_way if note.disk == earlier.disk and vacancies.is_the_old_osd(osd, note)]
    if named.destroyed:
        return []
    seen = cluster.last_seen(named.uuid)
    # The other volumes of a user's own group are not this OSD's disk: only its volume may be what is replaced.
    shares_its_disk = seen is not None and seen[1].group is not None
    siblings = cluster.osds_on(seen[1]) if seen and shares_its_disk else []
    return sorted({named, *siblings}, key=lambda osd: osd.id)


def _is_the_same_command_again(cluster: ReplacementState, osd: Osd, earlier: OsdReplacement) -> bool:
    """Whether the id has its new disk already, and the user has not named that one."""
    is_named = taking_out.confirmation_for(cluster, osd) in cluster.confirmations
    return vacancies.is_a_successor(osd, earlier) and bool(cluster.confirmations) and not is_named


def _with_nothing_to_take_out(cluster: ReplacementState, osd: Osd) -> Plan:
    earlier = cluster.record.replacing.get(str(osd.id))
    if osd.destroyed and (not earlier or earlier.is_done):
        raise Refusal(
            f"osd.{osd.id} was destroyed by hand, so its disk is not known. Purge it with remove_osds, and add the disk"
        )
    if not earlier or not earlier.is_done:
        return Plan(details={"disk": earlier.disk if earlier else ""})
    again = f"To replace its new disk as well, add -e confirm_replace={taking_out.confirmation_for(cluster, osd)}"
    if not osd.up:
        raise Refusal(f"osd.{osd.id} has been replaced before, and is down. {again}")
    return Plan(notes=[f"osd.{osd.id} has been replaced, and is up. {again}"])


def _note(cluster: ReplacementState, osd: Osd) -> OsdReplacement:
    """The note for an OSD. One that is under way keeps its own, since the disk may be gone by now."""
    earlier = cluster.record.replacing.get(str(osd.id))
    if earlier and vacancies.is_the_old_osd(osd, earlier):
        return replace(earlier, up_from=osd.up_from)
    seen = cluster.last_seen(osd.uuid)
    if not seen:
        place = _place_in_deployment(cluster, osd)
        return OsdReplacement(osd.uuid, place, f"a disk on {place} that no survey has seen", up_from=osd.up_from)
    place, disk = seen
    data = disk.data_of(osd.uuid)
    what = f"the volume of the {place}" if device_sets.claim_at(place) else f"{disk.description} on {place}"
    if data and data.volume and not disk.group:
        what = f"the logical volume {data.volume} of {what}"
    return OsdReplacement(osd.uuid, place, what, data.bytes if data else 0, disk.rotational, osd.up_from)


def _place_in_deployment(cluster: ReplacementState, osd: Osd) -> str:
    deployment = cluster.daemons("osd").get(str(osd.id))
    if not deployment:
        raise Refusal(
            f"osd.{osd.id} has no Deployment and no known disk, so a new disk cannot take its place. "
            "Purge it with remove_osds, and add the disk"
        )
    placement = OsdPlacement.of(deployment)
    if placement.claim:
        return device_sets.place_of(placement.claim)
    node = cluster.node(placement.hostname)
    return node.name if node else placement.hostname
