"""Closing the volumes of an OSD that has stopped for good.

Otherwise the node would keep the disk decrypted, and would hold on to it and to its name after it is pulled.
"""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime

from ...._engine.actions import Create, Delete, Fail
from ...._engine.plan import Action, Plan
from ...._engine.probes import Phase, Probe
from ...._kube.workloads import is_terminating
from ...model.report import Osd
from .. import device_sets
from . import program_calls
from .state import ClusterWithDisks

_START_SECONDS = 120


def plan(cluster: ClusterWithDisks, osds: Sequence[Osd]) -> Plan:
    """Runs a Job for each of these OSDs that is encrypted or on LVM, once its pod is gone."""
    actions: list[Action] = []
    later: list[Action] = []
    waits = []
    running = []
    for osd in osds:
        start = _start_job(cluster, osd)
        if not start:
            continue
        probe = cluster.closing_jobs.get(osd.uuid)
        if osd.id in cluster.osds_with_a_pod:
            waits.append(f"the pod of osd.{osd.id} to stop")
            later.append(start)
        elif not probe:
            actions.append(start)
        elif _cannot_start(cluster, probe):
            continue  # the volume is lost, which is often why the OSD goes
        elif probe.phase in (Phase.PENDING, Phase.RUNNING):
            waits.append(f"the volumes of osd.{osd.id} to be closed")
            running.append(probe.job)
        elif probe.phase is not Phase.SUCCEEDED:
            actions.append(Delete.of(probe.job, "cut short"))
            if probe.phase is Phase.FAILED:
                actions.append(Fail.because(f"the volumes of osd.{osd.id} could not be closed:\n{probe.last_lines}"))
    return Plan(actions=actions, later=later, waiting_for="; ".join(waits), watch=running)


def _cannot_start(cluster: ClusterWithDisks, probe: Probe) -> bool:
    if probe.phase is not Phase.PENDING:
        return False
    created = datetime.fromisoformat(probe.job["metadata"]["creationTimestamp"])
    return cluster.now - created.timestamp() > _START_SECONDS


def _start_job(cluster: ClusterWithDisks, osd: Osd) -> Action | None:
    """None if the OSD has nothing to close, or if no Job could run where it was."""
    seen = cluster.last_seen(osd.uuid)
    if not seen:
        return None
    place, disk = seen
    data = disk.data_of(osd.uuid)
    if not data or not (data.volume or data.encrypted) or not _can_run_a_job(cluster, place):
        return None
    job = program_calls.close_job(cluster, place, osd.uuid, (disk.lasting_names or [disk.path])[0])
    return Create.of(job, f"to close the volumes of osd.{osd.id}")


def _can_run_a_job(cluster: ClusterWithDisks, place: str) -> bool:
    node = cluster.node_of(place, cluster.stored_survey(place))
    claims = device_sets.claims_of_osd(cluster.claims, device_sets.claim_at(place)).values()
    return cluster.exists(place) and node is not None and node.ready and not any(map(is_terminating, claims))


def tidy_up(cluster: ClusterWithDisks) -> list[Action]:
    """Deletes the Jobs of the OSDs that are gone, or that run again and so have opened their volumes anew."""
    if not cluster.report:
        return []
    actions: list[Action] = []
    for uuid, probe in cluster.closing_jobs.items():
        osd = cluster.osds_by_uuid.get(uuid)
        if not osd or osd.destroyed or str(osd.id) in cluster.daemons("osd"):
            actions.append(Delete.of(probe.job, "finished"))
    return actions
