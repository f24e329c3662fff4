"""From selected disks to OSDs on them: survey, prepare, and clean up after a preparation that was cut short.

format_conditions.py lists what must hold before a disk is formatted.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from ...._core.errors import Refusal
from ...._core.objects import Json
from ...._engine.actions import Create
from ...._engine.plan import Action
from ... import names
from ...pods import keyrings
from .. import device_sets, encryption_keys
from . import format_conditions, formatting, half_made_osd_cleanup, job_results, program_calls, survey_updates
from .formatting import SkippedDisk
from .half_made_osd_conditions import no_preparation_is_under_way
from .orders import Order
from .state import ClusterWithDisks
from .surveys import Survey


@dataclass
class Provisioning:
    """The work on the disks, as `provision` gathers it."""

    actions: list[Action] = field(default_factory=list)
    later: list[Action] = field(default_factory=list)
    running_jobs: list[Json] = field(default_factory=list)
    pods_of_deleted_jobs: int = 0
    # The disks that are formatted now, by place.
    orders: dict[str, list[Order]] = field(default_factory=dict)
    # The places whose disks a Job has yet to look at.
    unsurveyed: list[str] = field(default_factory=list)
    # The places where a preparation has begun, and has not been seen to end.
    unfinished: list[str] = field(default_factory=list)
    # The confirmations that name a disk at a place that has to wait for a Job.
    foreseen_wipes: list[str] = field(default_factory=list)
    skipped: list[SkippedDisk] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def unverified(self) -> str:
        if self.unsurveyed:
            wiped = f", and {', '.join(self.foreseen_wipes)} is wiped to become one" if self.foreseen_wipes else ""
            return f"the disks of {', '.join(self.unsurveyed)}; each selected blank one becomes an OSD{wiped}"
        if self.unfinished:
            return f"how the preparation of disks on {', '.join(self.unfinished)} ends"
        if self.orders:
            return "the ids of the new OSDs, which each get a Deployment"
        return ""

    @property
    def waiting_for(self) -> str:
        count = len(self.running_jobs) + self.pods_of_deleted_jobs
        return f"{count} Jobs to look at or prepare disks" if count else ""

    @property
    def may_add_osds(self) -> bool:
        """Whether there is more to do than to store surveys and notes."""
        if self.waiting_for or self.later:
            return True
        return any(action.verb != "store" for action in self.actions)


def provision(cluster: ClusterWithDisks) -> Provisioning:
    work = Provisioning()
    if not format_conditions.is_osd_map_known(cluster):
        return work
    work.actions += device_sets.missing_claims(cluster)
    if cluster.confirmed_wipes and not cluster.spec.cleanup_policy.wipe_devices_from_other_clusters:
        work.warnings.append("confirm_wipe has no effect without cleanupPolicy.wipeDevicesFromOtherClusters: true")
    work.unfinished = _places_with_an_unfinished_preparation(cluster)

    _attend_to_jobs(cluster, work)
    if format_conditions.no_deleted_job_is_still_running(cluster):
        for place in sorted({*cluster.selections, *work.unfinished} - cluster.jobs.keys()):
            _survey_or_order_disks(cluster, place, work)
        _refuse_topology_conflict_unless_healing(cluster, work)
        _start_preparing(cluster, work)

    if work.actions or work.waiting_for:
        work.later += half_made_osd_cleanup.foreseen_purges(cluster)
    elif no_preparation_is_under_way(cluster):
        work.actions += _tidy_up(cluster)
    return work


def _places_with_an_unfinished_preparation(cluster: ClusterWithDisks) -> list[str]:
    return sorted(place for place, survey in cluster.stored.items() if survey.preparing and cluster.exists(place))


def _attend_to_jobs(cluster: ClusterWithDisks, work: Provisioning) -> None:
    """Waits for the Jobs that are at work, and collects the others."""
    work.pods_of_deleted_jobs = len(cluster.pods_of_deleted_jobs)
    for place, probe in cluster.jobs.items():
        if job_results.is_to_be_waited_for(cluster, place, probe):
            work.running_jobs.append(probe.job)
        else:
            work.actions += job_results.collect(cluster, place, probe)
        if place in cluster.selections and not program_calls.orders_of(probe.job):
            work.unsurveyed.append(place)
    for place in _places_that_wait_for_a_job(cluster):
        _foresee_wipes(cluster, place, work, only_if="it still holds that OSD when the Jobs have ended")


def _places_that_wait_for_a_job(cluster: ClusterWithDisks) -> list[str]:
    # A place waits for its own Job. All places wait for the pods that a deleted Job has left.
    places = sorted(place for place in cluster.selections if cluster.exists(place))
    if cluster.pods_of_deleted_jobs:
        return places
    return [place for place in places if place in cluster.jobs]


def _foresee_wipes(cluster: ClusterWithDisks, place: str, work: Provisioning, only_if: str = "") -> None:
    """Shows the confirmed wipes in the plan, although the disks are looked at again first."""
    if cluster.spec.cleanup_policy.wipe_devices_from_other_clusters:
        work.foreseen_wipes += sorted(handle for handle in cluster.confirmed_wipes if handle.startswith(f"{place}/"))
    survey = cluster.stored_survey(place)
    orders = formatting.sort_disks(cluster, place, survey).orders
    if any(order["given_up"] for order in orders):
        wipe = formatting.format_disks(cluster, place, survey, orders)
        work.later.append(replace(wipe, only_if=only_if))


def _survey_or_order_disks(cluster: ClusterWithDisks, place: str, work: Provisioning) -> None:
    """Orders the disks that are to be formatted at this place, or starts a Job to look at them first."""
    survey = cluster.trusted_survey(place)
    orders: list[Order] = []
    if survey:
        disks = formatting.sort_disks(cluster, place, survey)
        work.skipped += disks.skipped
        work.failures += disks.failures
        work.warnings += disks.warnings
        orders = disks.orders
        if not orders:
            return

    if reason := format_conditions.reason_to_skip_place(cluster, place):
        work.warnings.append(f"{place} gets no new OSD for now: it {reason}")
    elif orders and (missing := device_sets.missing_claims_of(cluster, device_sets.claim_at(place))):
        work.actions += missing
        work.unsurveyed.append(place)
    elif orders:
        work.orders[place] = orders
    else:
        job = program_calls.survey_job(cluster, place, cluster.listed_devices(place))
        work.unsurveyed.append(place)
        work.actions.append(Create.of(job, f"to look at the disks of {place}"))
        _foresee_wipes(cluster, place, work)


def _refuse_topology_conflict_unless_healing(cluster: ClusterWithDisks, work: Provisioning) -> None:
    """Refuses labels that CRUSH cannot hold. A heal goes on with a warning, and formats nothing."""
    places = list(work.orders)
    # A cluster that has OSDs is not held up by a node that may turn out to have no disk for it.
    if not cluster.osds_by_uuid:
        places += work.unsurveyed
    problem = format_conditions.topology_must_fit_into_crush(cluster, places)
    if not problem:
        return
    if not cluster.healing:
        raise Refusal(problem)
    work.warnings.append(problem)
    work.orders = {}


def _start_preparing(cluster: ClusterWithDisks, work: Provisioning) -> None:
    """Starts a Job at each place that has orders, after its survey is marked as being prepared."""
    if work.orders:
        work.actions += _note_and_bootstrap_key(cluster)
    elif work.unsurveyed:
        work.later += _note_and_bootstrap_key(cluster)
    for place, orders in work.orders.items():
        survey = cluster.trusted_survey(place) or Survey()
        is_from_an_exec = survey is cluster.fresh.get(place)
        to_store = survey_updates.completed(cluster, place, survey) if is_from_an_exec else survey
        if any(order["encrypted"] and order["claim"] for order in orders):
            work.actions += encryption_keys.new_key(cluster, device_sets.claim_at(place))
        work.actions += survey_updates.store(cluster, place, replace(to_store, preparing=True))
        work.actions.append(formatting.format_disks(cluster, place, survey, orders))


def _note_and_bootstrap_key(cluster: ClusterWithDisks) -> list[Action]:
    caps = {"mon": "allow profile bootstrap-osd"}
    return [
        *cluster.record.remember("that disks are being prepared", preparing=True),
        *keyrings.issue_key(cluster, names.BOOTSTRAP_KEYRING, "client.bootstrap-osd", caps),
    ]


def _tidy_up(cluster: ClusterWithDisks) -> list[Action]:
    """What is left to do once no Job runs and no disk is being prepared."""
    after_preparing = [
        *half_made_osd_cleanup.purges(cluster),
        *cluster.record.remember("that no disk is being prepared", preparing=None),
    ]
    return after_preparing or survey_updates.keep_current(cluster)
