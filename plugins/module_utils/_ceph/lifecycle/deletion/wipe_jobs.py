"""Running the Jobs that wipe a stopped cluster. wipe_conditions.py lists what must hold before that."""

from __future__ import annotations

from dataclasses import replace

from ...._core.objects import Ref
from ...._engine.actions import Delete, Fail
from ...._engine.converge import applies
from ...._engine.plan import Action, Plan, in_turn
from ...._engine.probes import Phase
from ...._engine.safety.destruction import Destroy, Target
from ...cluster_wide import program_sources
from ...osd.disks import program_calls
from ...osd.disks.jobs import StartWriting
from .wipe_places import Wipe
from .wipe_receipts import fail_for_missed_disks


def plan(wipe: Wipe) -> Plan:
    """Runs a Job at every place. The plan is done only when their reports account for every known disk."""
    cluster = wipe.cluster
    programs = [program_sources.programs_config_map(cluster)] if wipe.places else []
    preparation = [
        *applies(programs, cluster.existing),
        # From here on `apply` refuses: it would take a wiped disk for a new one.
        *cluster.record.remember("where the wiping has begun", wiped=wipe.places or None),
    ]
    # A node sees a claim's volume too, and two Jobs cannot have one disk.
    wiping = in_turn(preparation, _run_jobs(wipe, wipe.claims), _run_jobs(wipe, wipe.nodes))
    warnings = [wipe.about_lost_nodes] if wipe.about_lost_nodes else []
    if wiping.is_done:
        return Plan(actions=fail_for_missed_disks(wipe), warnings=warnings)
    made_only_for_the_jobs = [Delete.of(body) for body in programs if Ref.of(body) not in cluster.existing]
    return replace(wiping, later=[*wiping.later, *made_only_for_the_jobs], warnings=warnings)


def _run_jobs(wipe: Wipe, places: list[str]) -> Plan:
    actions: list[Action] = []
    later: list[Action] = []
    running = []
    for place in places:
        probe = wipe.job_at(place)
        if not probe:
            actions.append(_start_job(wipe, place))
        elif probe.phase in (Phase.PENDING, Phase.RUNNING):
            running.append(probe.job)
            later.append(replace(_start_job(wipe, place), only_if="the Job that is at it is cut short"))
        elif probe.phase is Phase.LOST:
            actions.append(Delete.of(probe.job, "cut short"))
            later.append(_start_job(wipe, place))
        elif probe.phase is Phase.FAILED:
            actions.append(Delete.of(probe.job, "cut short"))
            actions.append(Fail.because(f"wiping {place} failed, so the keys stay:\n{probe.last_lines}"))
    waiting_for = f"{len(running)} nodes to be wiped" if running else ""
    return Plan(actions=actions, later=later, waiting_for=waiting_for, watch=running)


def _start_job(wipe: Wipe, place: str) -> Action:
    job = program_calls.wipe_job(wipe.cluster, place, wipe.sanitize, wipe.cluster.listed_devices(place))
    what = f"this cluster's disks and folders on {place}"
    start = StartWriting("wipe", what, wipe.sanitize.method, job)
    return Destroy.of(start, [Target(what)], wipe.consent)
