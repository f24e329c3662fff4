"""Ceph's kinds in the playbook `doctor`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial

from ..._core.errors import DaytwoError, Unreachable
from ..._core.objects import Json, Ref, labels_of
from ..._core.resources import as_stored
from ..._engine.context import Context
from ..._engine.doctor.diagnosis import examine
from ..._engine.doctor.examination import Examination
from ..._engine.doctor.findings import Depth, Finding, Remedy, not_examined
from ..._engine.doctor.parts import Parts
from ..._kube.api_types import SECRET
from ..._kube.live import Live
from .. import kinds, names
from ..lifecycle.status import status_as_observed
from ..model.observe import accepted_cluster_in
from ..osd.placement import deployed_osds
from ..record.service import ServiceRecord
from ..services import components
from ..step import cluster_lease
from . import flags, monitors, osds, symptoms, unfinished, volumes
from .state import CephState, observe

CAUSES = (
    unfinished.other_owner,
    unfinished.maintenance,
    unfinished.paused_upgrade,
    unfinished.deleted_keys,
    monitors.lost_quorum,
    monitors.clock_skew,
    osds.failed_disks,
    osds.unfinished_replacements,
    osds.left_over_osds,
    osds.full_osds,
    flags.flags_left_set,
    symptoms.daemons_that_are_down,
    symptoms.health_checks,
)


def examine_cluster(ref: Ref, live: Live, context: Context) -> Examination:
    state = observe(ref, live, context)
    found = list(findings(state))
    try:
        found += volumes.pending_claims(state, volumes.observe(state, live, context))
    except Unreachable:
        raise
    except DaytwoError as error:
        found.append(not_examined(ref, "users' claims", error))
    return Examination(
        status={} if state.forbidden else status_as_observed(state, live),
        parts=[_own_parts(state), state.driver_parts],
        findings=found,
        leases=[cluster_lease(ref)],
        is_serving=state.is_serving and not state.has_a_silent_monitor,
        reports=_reports(state),
    )


def findings(state: CephState) -> Iterator[Finding]:
    if under_way := unfinished.recovery_or_deletion(state):
        yield under_way
        return
    if state.record.deleting:
        return
    for cause in CAUSES:
        yield from cause(state)
    if not state.report and state.identity and not monitors.has_lost_its_quorum(state):
        why = state.forbidden or f"waiting for {state.waiting_for_report}"
        gap = not_examined(state.ref, "Ceph itself", why)
        yield replace(gap, depth=Depth.DAEMON, explains=frozenset([state.ref]))


def _own_parts(state: CephState) -> Parts:
    workloads = state.parts.workloads
    if not state.is_all_data_clean:
        # It is unready on purpose then, to hold a drain back.
        workloads = [body for body in workloads if Ref.of(body).name != names.RECOVERY_WATCHER]
    return replace(state.parts, workloads=workloads, after_losing=partial(_after_losing, state))


def _after_losing(state: CephState, pods: Sequence[Json]) -> list[Remedy]:
    """The way on once the node of these pods has been given up."""
    if not state.report:  # neither works without a quorum
        return []
    daemons = {(labels_of(pod).get(names.DAEMON_TYPE), labels_of(pod).get(names.DAEMON_ID)) for pod in pods}
    remedies = []
    if any(daemon_type in ("mon", "osd") for daemon_type, _id in daemons):
        advice = "Once it is given up, this replaces a lost monitor, and takes lost OSDs out:"
        remedies.append(Remedy(advice, state.playbook("ceph_heal")))
    # An OSD that moves with its volume is not lost.
    bound = [osd for osd in deployed_osds(state) if osd.hostname and ("osd", str(osd.id)) in daemons]
    # With OSDs down elsewhere too, these may hold the only copy of some data.
    down = {osd.id for osd in state.report.osds.values() if osd.is_in and not osd.up}
    if bound and down <= {osd.id for osd in bound}:
        removal = state.commands.plan_of("apply", remove_osds=",".join(f"osd.{osd.id}" for osd in bound))
        advice = "Then put another node in its place in the manifest. This shows the plan for removing its OSDs:"
        remedies.append(Remedy(advice, removal))
    return remedies


def _reports(state: CephState) -> Json:
    """Ceph's options are left out, because a Secret can give the value of any of them."""
    reports: Json = {"disks": {place: asdict(survey) for place, survey in state.surveys.items()}}
    if report := state.report:
        reports |= {"mon-dump": report.monitor_map, "osd-dump": report.osd_map, "fs-dump": report.mds_map}
        reports |= {"osd-crush-dump": report.crush, **state.answers}
    return reports


def examine_service(ref: Ref, live: Live, context: Context) -> Examination:
    """A service has no pods of its own: metadata servers and gateways are examined with their cluster."""
    cluster = _cluster_of(ref, live, context)
    if not cluster:
        return Examination(status=components.status(ref, live, context), leases=[cluster_lease(ref)])
    examination = Examination(lives_in=cluster, leases=[cluster_lease(cluster)])
    if not examine(cluster, live, context).is_serving:  # each question would hang until its time is up
        gap = not_examined(ref, "what lives in the cluster", "Ceph does not serve, or cannot be asked", about=[cluster])
        return replace(examination, findings=[gap])
    return replace(examination, status=components.status(ref, live, context))


def _cluster_of(ref: Ref, live: Live, context: Context) -> Ref | None:
    record = ServiceRecord.among(live.owned(ref, SECRET), ref)
    if record.deleting:
        return None
    namespace = ref.namespace
    if record.spec:
        kind = kinds.service_named(ref.kind)
        namespace = kind.step().cluster_namespace(as_stored(ref, record.spec, kind.declaration), record, live)
    cluster = live.once(("accepted cluster", namespace), lambda: accepted_cluster_in(namespace, live, context))
    return cluster.ref if cluster else None
