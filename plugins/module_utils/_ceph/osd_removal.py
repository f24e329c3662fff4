"""OSDs that leave. Only a user's word or a vanished disk starts it, and only Ceph's word ends it."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from .._core.errors import Refusal
from .._core.objects import Json
from .._engine import holds
from .._engine.actions import Delete
from .._engine.destruction import Destroy, Target
from .._engine.plan import Action, Plan, in_turn
from . import crush, device_sets, disks, osd_losses, osd_objects, osd_room
from .admin import Reply, Tell, mgr, mon
from .osd_objects import Seat
from .report import Osd, Report
from .storage import Storage


def unselected(cluster: Storage, seats: Mapping[int, Seat]) -> list[int]:
    """Those whose node or disk the spec no longer names. A node that merely lost a label still counts as named."""
    storage, found = cluster.spec.storage, []
    listed = {getattr(cluster.node(each.name), "hostname", each.name) for each in storage.nodes}
    for seat in seats.values():
        node = cluster.node(seat.hostname)
        survey = node and (cluster.fresh.get(node.name) or cluster.stored.get(node.name))
        if seat.claim:
            found += [] if device_sets.place_of(seat.claim) in cluster.selections else [seat.id]
        elif not storage.use_all_nodes and seat.hostname not in listed:
            found.append(seat.id)
        elif (
            node and survey and node.name in cluster.selections and any(disk.uuid == seat.uuid for disk in survey.disks)
        ):
            chosen = {
                choice.disk.uuid for choice in disks.chosen(cluster.selections[node.name], survey.disks) if choice.disk
            }
            found += [] if seat.uuid in chosen else [seat.id]
    return found


def begun(cluster: Storage) -> dict[str, Json]:
    """The record's notes, as far as Ceph's map bears them out: an old record may name a removal that was called off.

    They go by uuid, because an id is used again as soon as it is free.
    """
    notes = cluster.record.get("removing", {})
    weights = osd_room.weights(cluster.report) if notes and cluster.report else {}
    return {
        uuid: note | {"stopped": note["stopped"] and not osd.is_in}
        for uuid, note in notes.items()
        if (osd := cluster.osds_by_uuid.get(uuid)) and not weights.get(osd.id)
    }


def _candidates(cluster: Storage, seats: Mapping[int, Seat], confirmed: Collection[int]) -> list[Osd]:
    lost = osd_losses.lost(cluster, seats) if cluster.spec.remove_osds_if_out else {}
    noted = begun(cluster)
    return [osd for osd in cluster.osds_by_uuid.values() if osd.id in confirmed or osd.uuid in noted or osd in lost]


def questions(cluster: Storage, seats: Mapping[int, Seat], confirmed: Collection[int]) -> dict[str, Json]:
    return {
        osd.uuid: mgr("osd safe-to-destroy", ids=[str(osd.id)], format="plain")
        for osd in _candidates(cluster, seats, confirmed)
    }


def _calling_off(cluster: Storage, wanted: list[Osd]) -> list[Action]:
    noted = begun(cluster)
    returns = [
        Tell(
            "keep",
            f"osd.{osd.id}",
            "the spec selects its disk again",
            cluster.admin,
            _placing(osd, noted.pop(osd.uuid)["weight"]),
        )
        for osd in wanted
    ]
    return [*returns, *cluster.record.remember("which OSDs are being removed", removing=noted or None)]


def _placing(osd: Osd, weight: float) -> list[Json]:
    reweight = mon("osd crush reweight", name=f"osd.{osd.id}", weight=weight)
    return [reweight, mon("osd in" if weight else "osd out", ids=[str(osd.id)])]


def foreseen(cluster: Storage, seats: Mapping[int, Seat], confirmed: Collection[int]) -> list[Action]:
    """While new disks are on their way, whether the rest has room cannot be judged yet."""
    leaving = _candidates(cluster, seats, confirmed)
    drains = [_drain(cluster, osd) for osd in leaving if osd.is_in and osd.id in confirmed]
    return [*drains, *_foreseen_ends(cluster, leaving)]


def once_out(cluster: Storage, seats: Mapping[int, Seat], leaving: Collection[int]) -> list[Action]:
    """What removeOSDsIfOutAndSafeToRemove does to the OSDs that a heal is taking out."""
    lost = [osd for osd in _candidates(cluster, seats, ()) if osd.is_in and osd.id not in leaving]
    return _foreseen_ends(cluster, lost)


def _foreseen_ends(cluster: Storage, leaving: list[Osd]) -> list[Action]:
    return [*_stops(cluster, leaving), *(Tell("purge", f"osd.{osd.id}", "", cluster.admin, []) for osd in leaving)]


def _stops(cluster: Storage, leaving: list[Osd]) -> list[Action]:
    """Foreseen only. Once an OSD may stop it has no seat, and its Deployment goes with the other leftovers."""
    stopped = {uuid for uuid, note in begun(cluster).items() if note["stopped"]}
    deployments = (cluster.daemons("osd").get(str(osd.id)) for osd in leaving if osd.uuid not in stopped)
    return [Delete.of(body, "no longer wanted") for body in deployments if body]


def _drain(cluster: Storage, osd: Osd) -> Action:
    return Tell("drain", f"osd.{osd.id}", "it is to be removed", cluster.admin, _placing(osd, 0.0))


def plan(cluster: Storage, seats: Mapping[int, Seat], confirmed: Collection[int], answers: Mapping[str, Reply]) -> Plan:
    noted, report = begun(cluster), cluster.report
    if not report:
        return Plan()
    safe = {uuid for uuid, reply in answers.items() if not reply.code}
    # Unasked, only what Ceph has done without already.
    leaving = [
        osd
        for osd in _candidates(cluster, seats, confirmed)
        if osd.id in confirmed or osd.uuid in noted or (osd.uuid in safe and not osd.is_in)
    ]
    selected = seats.keys() - set(unselected(cluster, seats)) if leaving else set()
    wanted = [osd for osd in leaving if osd.id in selected and (osd.up or osd.never_started)]
    if named := [osd.id for osd in wanted if osd.id in confirmed]:
        raise Refusal(f"remove_osds: osd.{named[0]} has not failed, and the spec still selects its disk")
    if kept := [osd for osd in wanted if osd.uuid in noted]:
        return Plan(actions=_calling_off(cluster, kept))
    if any(osd.is_in and osd.uuid not in noted for osd in leaving):
        staying = [osd for osd in report.osds.values() if osd.id in seats and osd not in leaving]
        if joining := [f"osd.{osd.id}" for osd in staying if osd.never_started]:
            return Plan(waiting_for=f"{', '.join(joining)} to add its room", later=foreseen(cluster, seats, confirmed))
        ids = [osd.id for osd in leaving]
        if lack := osd_room.lack_of_domains(report, ids) or osd_room.lack_of_space(report, ids):
            raise Refusal(f"remove_osds: {lack}")
    weights = osd_room.weights(report)
    notes = {osd.uuid: {"stopped": False, "weight": weights.get(osd.id, 0)} for osd in leaving} | noted
    drains = [_drain(cluster, osd) for osd in leaving if osd.is_in or weights.get(osd.id)]
    unsafe = [
        f"osd.{osd.id} to be safe to destroy ({getattr(answers.get(osd.uuid), 'message', 'not asked yet')})"
        for osd in leaving
        if osd.uuid not in safe
    ]
    stopping = {uuid: note | {"stopped": note["stopped"] or uuid in safe} for uuid, note in notes.items()}
    running = [f"osd.{osd.id} to stop" for osd in leaving if osd.up or str(osd.id) in cluster.daemons("osd")]
    return in_turn(
        cluster.record.remember("which OSDs are being removed", removing=notes or None),
        drains,
        Plan(waiting_for="; ".join(unsafe)),
        cluster.record.remember("which OSDs may stop", removing=stopping or None),
        Plan(waiting_for="; ".join(running), later=_stops(cluster, leaving)),
        [action for osd in leaving for action in _destruction(cluster, report, osd, answers.get(osd.uuid))],
    )


def _purge(report: Report, osd_id: int) -> list[Json]:
    host = crush.ancestors(report)[osd_id].get("host")
    # Without force, Ceph checks once more that no data is lost. A host that still has OSDs stays.
    return [mgr("osd purge", id=osd_id), *([{**mon("osd crush remove", name=host), "harmless": [-39]}] if host else [])]


def _releases(cluster: Storage, osd: Osd) -> list[Action]:
    """Its claim and its rotated key stay, and can be deleted from now on."""
    places = [place for place, survey in cluster.stored.items() if any(disk.uuid == osd.uuid for disk in survey.disks)]
    claims = [cluster.claims.get(device_sets.claim_at(place)) for place in places]
    bodies = [*claims, cluster.get("Secret", osd_objects.keyring_name(osd.uuid))]
    return [holds.Release.of(body, f"osd.{osd.id} is removed") for body in bodies if body and holds.is_held(body)]


def _destruction(cluster: Storage, report: Report, osd: Osd, answer: Reply | None) -> list[Action]:
    """`remove_osds` is no consent to lose data, so only Ceph's answer counts."""
    name = f"osd.{osd.id}"
    if not answer or answer.code:  # foreseen only
        return [*_releases(cluster, osd), Tell("purge", name, "", cluster.admin, [])]
    steps = [*_releases(cluster, osd), Tell("purge", name, "", cluster.admin, _purge(report, osd.id))]
    return [Destroy.of(step, [Target.empty(name, answer.read_at)]) for step in steps]
