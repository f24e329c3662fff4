"""What becomes of a Job that surveys or prepares disks: it is waited for, collected, or called off."""

from __future__ import annotations

from dataclasses import replace

from ...._core.objects import annotation
from ...._engine.actions import Delete, Fail
from ...._engine.plan import Action
from ...._engine.probes import Phase, Probe
from . import jobs, leftovers, program_calls, survey_updates
from .foreign_disk_wipe_conditions import user_has_confirmed_this_very_disk
from .orders import Order, is_as_the_spec_says
from .state import ClusterWithDisks
from .surveys import Survey


def is_to_be_waited_for(cluster: ClusterWithDisks, place: str, probe: Probe) -> bool:
    if probe.phase is Phase.PENDING:
        return is_still_wanted(cluster, place, probe)
    return probe.phase is Phase.RUNNING


def is_still_wanted(cluster: ClusterWithDisks, place: str, probe: Probe) -> bool:
    """Whether this run would start the same Job.

    One that has not started must not format what the spec has stopped selecting, nor wipe without a confirmation.
    """
    orders = program_calls.orders_of(probe.job)
    if not _are_selected_and_confirmed(cluster, place, orders) or not cluster.exists(place):
        return False
    # The orders were made for the disks as they will be once the leftovers are discarded.
    selected = cluster.selected_disks(place, leftovers.without_leftovers(cluster, cluster.stored_survey(place)))
    if not all(is_as_the_spec_says(order, selected) for order in orders):
        return False
    listed = cluster.listed_devices(place)
    if orders:
        return probe.answers(program_calls.prepare_job(cluster, place, orders, listed))
    return probe.answers(program_calls.survey_job(cluster, place, listed))


def _are_selected_and_confirmed(cluster: ClusterWithDisks, place: str, orders: list[Order]) -> bool:
    selected_names = set()
    confirmed_uuids = set()
    for selected in cluster.selected_disks(place, cluster.stored_survey(place)):
        selected_names.add(selected.name)
        if selected.disk and user_has_confirmed_this_very_disk(cluster, place, selected.disk):
            confirmed_uuids.add(selected.disk.uuid)
    ordered_names = {order["name"] for order in orders}
    uuids_to_wipe = {order["given_up"] for order in orders if order.get("given_up")}
    return ordered_names <= selected_names and uuids_to_wipe <= confirmed_uuids


def collect(cluster: ClusterWithDisks, place: str, probe: Probe) -> list[Action]:
    """Stores what the Job has found and deletes it. After a Job that failed, the run fails."""
    findings = Survey.in_output(probe.output) if probe.phase is Phase.SUCCEEDED else None
    if findings:
        survey = _survey_to_store(cluster, place, probe, findings)
        return [*survey_updates.store(cluster, place, survey), Delete.of(probe.job, "finished")]
    actions: list[Action] = [Delete.of(probe.job, "cut short")]
    if probe.phase is Phase.FAILED:
        actions.append(Fail.because(f"the Job for the disks of {place} failed:\n{probe.last_lines}"))
    return actions


def _survey_to_store(cluster: ClusterWithDisks, place: str, probe: Probe, findings: Survey) -> Survey:
    before = cluster.stored_survey(place)
    # A preparation has begun here, and it is not its own Job that reports back.
    was_cut_short = before.preparing and not program_calls.orders_of(probe.job)
    return replace(
        survey_updates.completed(cluster, place, findings),
        task=cluster.task,
        boot=annotation(probe.job, jobs.BOOT),
        may_have_orphans=before.may_have_orphans or was_cut_short or bool(findings.failures),
    )
