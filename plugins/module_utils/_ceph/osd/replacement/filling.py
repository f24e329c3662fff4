"""The second half of a replacement, which any run carries on: from the vacant id to the new OSD that is up and in.

../disks/formatting.py gives the id to the new disk. ../vacancies.py lists the states.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from ...._core.objects import Ref, uid_of
from ...._engine.actions import Foreseen
from ...._engine.plan import Action
from ...._engine.safety.destruction import Destroy, Target
from ...model.admin import CephCommands, mgr, mon
from ...model.cluster import Cluster
from ...model.report import Osd, stand_in_for_uuid
from ...record.cluster import OsdReplacement
from .. import device_classes, device_sets, vacancies, weights
from ..disks.state import ClusterWithDisks
from ..placement import Placements

# Sizes that are this close count as the same.
_TOLERANCE = 0.01


def actions(cluster: ClusterWithDisks, placements: Placements) -> list[Action]:
    if not cluster.report:
        return []
    before: list[Action] = []
    after: list[Action] = []
    notes: dict[int, OsdReplacement | None] = dict.fromkeys(_outdated_notes(cluster))
    for osd, note in vacancies.under_way(cluster).items():
        if not vacancies.is_a_successor(osd, note):
            continue
        if _is_half_made(cluster, osd, note):
            # Once Ceph has forgotten the uuid, only the note shows that a label with it is ours.
            notes[osd.id] = replace(note, attempts=sorted({*note.attempts, osd.uuid}))
            after.append(_vacate_again(cluster, osd))
        elif osd.id in placements:
            before += _fit_to_the_new_disk(cluster, osd, note)
            if osd.up:
                before += [] if osd.is_in else [_take_in(cluster, osd)]
                notes[osd.id] = replace(note, is_done=True)
    return [*before, *vacancies.remember(cluster, "how far the replacements have come", notes), *after]


def _outdated_notes(cluster: ClusterWithDisks) -> list[int]:
    """The ids that were purged, and those whose old OSD is up and in again, which calls the replacement off."""
    osds = cluster.report.osds if cluster.report else {}
    outdated = []
    for osd_id, note in cluster.record.replacing.items():
        osd = osds.get(int(osd_id))
        if not osd or (vacancies.is_the_old_osd(osd, note) and osd.up and osd.is_in):
            outdated.append(int(osd_id))
    return outdated


def _is_half_made(cluster: ClusterWithDisks, osd: Osd, note: OsdReplacement) -> bool:
    """Whether the preparation of this successor has ended without a whole OSD."""
    if not vacancies.is_a_successor_that_never_ran(osd, note):
        return False
    if osd.uuid in cluster.osds_with_a_disk or str(osd.id) in cluster.daemons("osd"):
        return False
    is_job_at_work = note.place in cluster.jobs or bool(cluster.pods_of_deleted_jobs)
    return not is_job_at_work and cluster.trusted_survey(note.place) is not None


def _vacate_again(cluster: ClusterWithDisks, osd: Osd) -> Action:
    name = f"osd.{osd.id}"
    command = mgr("osd destroy", id=osd.id, force=True)
    destroy = CephCommands("destroy", name, "its new disk was never finished", cluster.admin, [command])
    # The evidence is Ceph's map, in which it has never been up.
    return Destroy.of(destroy, [Target.empty(f"the half-made {name}", cluster.observation_began_at)])


def foreseen_retries(cluster: ClusterWithDisks) -> list[Action]:
    """What may follow when a preparation that is under way turns out to have been cut short. It is only shown."""
    return [
        Foreseen("destroy", f"osd.{osd.id}", "", only_if="its new disk turns out to be half made")
        for osd, note in vacancies.under_way(cluster).items()
        if cluster.stored_survey(note.place).preparing and not vacancies.is_the_old_osd(osd, note) and not osd.up
    ]


def _fit_to_the_new_disk(cluster: ClusterWithDisks, osd: Osd, note: OsdReplacement) -> list[Action]:
    """The id keeps its weight and its class in CRUSH, unless the new disk is of another size or kind."""
    seen = cluster.last_seen(osd.uuid)
    data = seen[1].data_of(osd.uuid) if seen else None
    if not seen or not data or not cluster.report:
        return []
    place, disk = seen
    changes = []
    weight = weights.crush_weights(cluster.report).get(osd.id, 0)
    is_other_size = note.bytes and abs(data.bytes - note.bytes) > note.bytes * _TOLERANCE
    if is_other_size and weight and weight != weights.of_size(data.bytes):
        changes.append(weights.reweight(cluster, osd.id, data.bytes, "its new disk has another size"))
    if note.rotational not in (None, disk.rotational):
        selected = cluster.selected_disks(place, cluster.trusted_survey(place) or cluster.stored_survey(place))
        named = [each.device_class for each in selected if each.device_class and osd in cluster.osds_on(each.disk)]
        wanted_class = named[0] if named else disk.detected_class
        if wanted_class != osd.device_class:
            changes.append(device_classes.set_class(cluster, osd, wanted_class))
    return changes


def _take_in(cluster: ClusterWithDisks, osd: Osd) -> Action:
    command = mon("osd in", ids=[str(osd.id)])
    return CephCommands("take in", f"osd.{osd.id}", "it has its new disk", cluster.admin, [command])


def warnings(cluster: ClusterWithDisks) -> list[str]:
    """Says what each unfinished replacement needs from the user."""
    found = []
    for osd, note in vacancies.under_way(cluster).items():
        if vacancies.is_the_old_osd(osd, note):
            found.append(
                f"the replacement of osd.{osd.id} has begun. To go on, run ceph_replace_osd again; "
                f"to call it off, run ceph osd in {osd.id} while the OSD is up"
            )
        elif osd.destroyed:
            found.append(f"osd.{osd.id} waits for its new disk. {how_to_swap(cluster, note)}")
    return found


def how_to_swap(cluster: ClusterWithDisks, note: OsdReplacement) -> str:
    if claim := device_sets.claim_at(note.place):
        names = " ".join(Ref.of(body).name for body in device_sets.claims_of_osd(cluster.claims, claim).values())
        return f"Run kubectl -n {cluster.ref.namespace} delete pvc {names or claim}, and then run again"
    return f"Take out {note.disk}, put in a blank disk that the spec selects, and run again"


def as_if_destroyed(cluster: Cluster, gone_by_now: Collection[str]) -> Cluster:
    """In check mode, the cluster as ceph_replace_osd would have left it earlier in this run."""
    destroyed = [osd for osd in vacancies.under_way(cluster) if f"osd.{osd.id}" in gone_by_now]
    if not destroyed or not cluster.report:
        return cluster
    changed = {osd.id: replace(osd, uuid=stand_in_for_uuid(osd.id), up=False, destroyed=True) for osd in destroyed}
    existing = {ref: body for ref, body in cluster.existing.items() if uid_of(body) not in gone_by_now}
    return replace(cluster, report=replace(cluster.report, osds={**cluster.report.osds, **changed}), existing=existing)
