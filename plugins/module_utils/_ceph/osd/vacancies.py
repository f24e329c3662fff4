"""The ids that are kept for replacements, by the record's notes as far as Ceph's map bears them out.

A replacement goes through these states:

1. The old OSD is still in the map. Only ceph_replace_osd takes it further (replacement/taking_out.py).
2. It is destroyed, and its id is vacant. Any run gives the id to the next new disk at that place.
3. A successor has the id, and has never run. If it is only half made, the id is vacated again (replacement/filling.py).
4. The successor has come up.
"""

from __future__ import annotations

from ..._engine.plan import Action
from ..model.cluster import Cluster
from ..model.report import Osd
from ..record.cluster import OsdReplacement


def under_way(cluster: Cluster) -> dict[Osd, OsdReplacement]:
    """The unfinished replacements, by the OSD that has the id now."""
    osds = cluster.report.osds if cluster.report else {}
    notes = {int(osd_id): note for osd_id, note in cluster.record.replacing.items() if not note.is_done}
    return {osds[osd_id]: notes[osd_id] for osd_id in sorted(notes) if osd_id in osds}


def is_being_replaced(cluster: Cluster, osd_id: int) -> bool:
    return any(osd.id == osd_id for osd in under_way(cluster))


def is_the_old_osd(osd: Osd, note: OsdReplacement) -> bool:
    return osd.uuid == note.uuid and not osd.destroyed


def is_a_successor(osd: Osd, note: OsdReplacement) -> bool:
    return osd.uuid != note.uuid and not osd.destroyed


def is_a_successor_that_never_ran(osd: Osd, note: OsdReplacement) -> bool:
    return is_a_successor(osd, note) and not osd.up and osd.up_from == note.up_from


def at(cluster: Cluster, place: str) -> dict[int, OsdReplacement]:
    """The vacant ids at a node or a claim."""
    return {osd.id: note for osd, note in under_way(cluster).items() if osd.destroyed and note.place == place}


def successors_that_never_ran(cluster: Cluster) -> set[str]:
    """Their uuids, with those of the attempts that Ceph has since forgotten."""
    uuids = {uuid for note in cluster.record.replacing.values() for uuid in note.attempts}
    uuids.update(osd.uuid for osd, note in under_way(cluster).items() if is_a_successor_that_never_ran(osd, note))
    return uuids


def destroyed_uuids(cluster: Cluster) -> set[str]:
    """The uuids of the old OSDs that a replacement has destroyed, and whose ids still wait for a disk."""
    return {note.uuid for osd, note in under_way(cluster).items() if osd.destroyed}


def reason_to_wait(cluster: Cluster, place: str) -> str:
    """Why a blank disk here is not formatted yet: it may be meant for an id that is about to be vacant."""
    for osd, note in under_way(cluster).items():
        if note.place != place:
            continue
        if is_the_old_osd(osd, note) and not osd.up:
            return f"is kept for the replacement of osd.{osd.id}; run ceph_replace_osd again to go on with that"
        if is_a_successor_that_never_ran(osd, note) and str(osd.id) not in cluster.daemons("osd"):
            return f"waits until the replacement of osd.{osd.id} has gone on"
    return ""


def remember(cluster: Cluster, what: str, changes: dict[int, OsdReplacement | None]) -> list[Action]:
    """The write that stores these notes beside the others. None drops a note."""
    merged = {**cluster.record.replacing, **{str(osd_id): note for osd_id, note in changes.items()}}
    notes = {osd_id: note for osd_id, note in merged.items() if note}
    return cluster.record.remember(what, replacing=notes or None)
