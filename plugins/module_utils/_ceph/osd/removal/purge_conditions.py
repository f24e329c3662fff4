"""What must hold before an OSD is purged, in the order in which it is asked. A purge leaves the disk as it is.

1. The step is not held back (../../guards.py and ../restart_gates.py), and no new disk is on its way
   (`may_add_osds` in ../disks/provisioning.py).
2. `is_asked_for_or_lost_and_safe` holds for the OSD.
3. Nothing in BEFORE_DRAINING stops the removal.
4. Each of BEFORE_PURGING is done, in turn.
5. The `Destroy` action in _engine/safety/destruction.py has a fresh safe-to-destroy from Ceph, and Ceph checks once
   more during `osd purge` (`purge` in actions.py).

The id of a half-made OSD is purged by other rules, which are in ../disks/half_made_osd_conditions.py.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from ...._core.errors import Refusal
from ...._engine.plan import Action, Plan, in_turn
from ...model.admin import Reply
from ...model.report import Osd, Report
from ...record.cluster import OsdRemoval
from ..disks import closing
from ..disks.state import ClusterWithDisks
from ..placement import Placements
from ..weights import crush_weights
from . import actions, room
from .candidates import candidates, removals_under_way, unselected


@dataclass(frozen=True)
class Removal:
    """What the rules go by."""

    cluster: ClusterWithDisks
    report: Report
    placements: Placements
    # The ids in `remove_osds`.
    named: Collection[int]
    # Ceph's replies to safe-to-destroy, by uuid, as safe_to_destroy.py has corrected them.
    answers: Mapping[str, Reply]

    @cached_property
    def under_way(self) -> dict[str, OsdRemoval]:
        return removals_under_way(self.cluster)

    @cached_property
    def leaving(self) -> list[Osd]:
        osds = candidates(self.cluster, self.placements, self.named)
        return [osd for osd in osds if is_asked_for_or_lost_and_safe(self, osd)]

    @cached_property
    def selected_and_not_failed(self) -> list[Osd]:
        """The leaving OSDs that the spec still wants, and that are up or have yet to start."""
        if not self.leaving:
            return []
        selected = self.placements.keys() - set(unselected(self.cluster, self.placements))
        return [osd for osd in self.leaving if osd.id in selected and (osd.up or osd.never_started)]

    @cached_property
    def begins_a_drain(self) -> bool:
        return any(osd.is_in and osd.uuid not in self.under_way for osd in self.leaving)

    @cached_property
    def weights(self) -> dict[int, float]:
        return crush_weights(self.report)

    @cached_property
    def notes(self) -> dict[str, OsdRemoval]:
        """A note for each leaving OSD, by uuid. One that is under way keeps its own, with the weight it once had."""
        new = {osd.uuid: OsdRemoval(stopped=False, weight=self.weights.get(osd.id, 0)) for osd in self.leaving}
        return {**new, **self.under_way}

    def is_safe_to_destroy(self, uuid: str) -> bool:
        return uuid in self.answers and not self.answers[uuid].code


def is_asked_for_or_lost_and_safe(removal: Removal, candidate: Osd) -> bool:
    """Whether a candidate leaves. Unasked, only a lost OSD does that Ceph has done without already."""
    if candidate.id in removal.named or candidate.uuid in removal.under_way:
        return True
    return removal.is_safe_to_destroy(candidate.uuid) and not candidate.is_in


def refuse_working_osd_that_the_spec_selects(removal: Removal) -> None:
    for osd in removal.selected_and_not_failed:
        if osd.id in removal.named:
            raise Refusal(f"remove_osds: osd.{osd.id} has not failed, and the spec still selects its disk")


def call_off_if_the_spec_selects_the_disk_again(removal: Removal) -> Plan | None:
    kept = [osd for osd in removal.selected_and_not_failed if osd.uuid in removal.under_way]
    if not kept:
        return None
    notes = dict(removal.under_way)
    calling_off = []
    for osd in kept:
        note = notes.pop(osd.uuid)
        calling_off.append(actions.call_off(removal.cluster, osd, note.weight))
    return Plan(actions=[*calling_off, *_remember_removals(removal, notes)])


def wait_for_new_osds_to_add_their_room(removal: Removal) -> Plan | None:
    if not removal.begins_a_drain:
        return None
    new = [osd for osd in removal.report.osds.values() if osd.never_started and osd.id in removal.placements]
    joining = [f"osd.{osd.id}" for osd in new if osd not in removal.leaving]
    if not joining:
        return None
    foreseen = actions.foreseen_removals(removal.cluster, removal.placements, removal.named)
    return Plan(waiting_for=f"{', '.join(joining)} to add its room", later=foreseen)


def refuse_if_too_few_failure_domains_are_left(removal: Removal) -> None:
    if not removal.begins_a_drain:
        return
    if lack := room.lack_of_domains(removal.report, [osd.id for osd in removal.leaving]):
        raise Refusal(f"remove_osds: {lack}")


def refuse_if_too_little_space_is_left(removal: Removal) -> None:
    if not removal.begins_a_drain:
        return
    if lack := room.lack_of_space(removal.report, [osd.id for osd in removal.leaving]):
        raise Refusal(f"remove_osds: {lack}")


# Each raises a refusal, gives the plan that takes the place of the removal, or gives None to let it go on.
BEFORE_DRAINING: tuple[Callable[[Removal], Plan | None], ...] = (
    refuse_working_osd_that_the_spec_selects,
    call_off_if_the_spec_selects_the_disk_again,
    wait_for_new_osds_to_add_their_room,
    refuse_if_too_few_failure_domains_are_left,
    refuse_if_too_little_space_is_left,
)


def note_the_removal(removal: Removal) -> Plan:
    return Plan(actions=_remember_removals(removal, removal.notes))


def drain_the_osds(removal: Removal) -> Plan:
    undrained = [osd for osd in removal.leaving if osd.is_in or removal.weights.get(osd.id)]
    return Plan(actions=[actions.drain(removal.cluster, osd) for osd in undrained])


def wait_for_safe_to_destroy(removal: Removal) -> Plan:
    waits = []
    for osd in removal.leaving:
        if not removal.is_safe_to_destroy(osd.uuid):
            answer = removal.answers.get(osd.uuid)
            objection = answer.message if answer else "not asked yet"
            waits.append(f"osd.{osd.id} to be safe to destroy ({objection})")
    return Plan(waiting_for="; ".join(waits))


def note_that_the_osds_may_stop(removal: Removal) -> Plan:
    notes = {
        uuid: replace(note, stopped=note.stopped or removal.is_safe_to_destroy(uuid))
        for uuid, note in removal.notes.items()
    }
    return Plan(actions=removal.cluster.record.remember("which OSDs may stop", removing=notes or None))


def wait_for_the_osds_to_stop(removal: Removal) -> Plan:
    deployments = removal.cluster.daemons("osd")
    waits = [f"osd.{osd.id} to stop" for osd in removal.leaving if osd.up or str(osd.id) in deployments]
    return Plan(waiting_for="; ".join(waits), later=actions.foreseen_stops(removal.cluster, removal.leaving))


def close_their_volumes(removal: Removal) -> Plan:
    return closing.plan(removal.cluster, removal.leaving)


# Each gives what is left of its work. The first that has any is the plan, and the rest is foreseen.
BEFORE_PURGING = (
    note_the_removal,
    drain_the_osds,
    wait_for_safe_to_destroy,
    note_that_the_osds_may_stop,
    wait_for_the_osds_to_stop,
    close_their_volumes,
)


def plan(
    cluster: ClusterWithDisks, placements: Placements, named: Collection[int], answers: Mapping[str, Reply]
) -> Plan:
    """The next step in removing OSDs."""
    if not cluster.report:
        return Plan()
    removal = Removal(cluster, cluster.report, placements, named, answers)
    for rule in BEFORE_DRAINING:
        if instead := rule(removal):
            return instead
    preparation = [rule(removal) for rule in BEFORE_PURGING]
    purges: list[Action] = []
    for osd in removal.leaving:
        purges += actions.purge(cluster, removal.report, osd, answers.get(osd.uuid))
    return in_turn(*preparation, purges)


def _remember_removals(removal: Removal, notes: dict[str, OsdRemoval]) -> list[Action]:
    return removal.cluster.record.remember("which OSDs are being removed", removing=notes or None)
