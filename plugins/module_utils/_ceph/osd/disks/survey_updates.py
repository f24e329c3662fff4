"""Storing surveys. The guard of LVM Storage and the wipe go by what is stored."""

from __future__ import annotations

from dataclasses import replace

from ...._core.objects import Ref
from ...._engine.converge import apply_if_needed
from ...._engine.plan import Action
from .. import device_sets
from . import surveys
from .state import ClusterWithDisks
from .surveys import Survey


def store(cluster: ClusterWithDisks, place: str, survey: Survey) -> list[Action]:
    """The write that stores the survey, or nothing if it is stored already."""
    wanted = surveys.config_map(cluster, place, survey)
    change = apply_if_needed(wanted, cluster.existing.get(Ref.of(wanted)))
    if not change:
        return []
    reason = "before they are formatted" if survey.preparing else ""
    return [replace(change, verb="store", target=f"the state of {place}'s disks", reason=reason, shows_diff=False)]


def completed(cluster: ClusterWithDisks, place: str, findings: Survey) -> Survey:
    """Adds to a program's findings what only the cluster knows, and what the stored survey hands on."""
    before = cluster.stored_survey(place)
    node = cluster.nodes.get(place)
    vanished = before.osd_uuids(cluster.fsid) - {part.uuid for part in findings.parts if part.is_data}
    if cluster.report:
        vanished = {uuid for uuid in vanished if uuid in cluster.osds_by_uuid}
    return replace(
        findings.with_absent(vanished, [*before.disks, *before.gone]),
        node=place if node else findings.node,
        occasion=cluster.occasion(place),
        boot=node.boot_id if node else "",
        may_have_orphans=before.may_have_orphans,
        capacities=_capacities(cluster, place),
    )


def _capacities(cluster: ClusterWithDisks, place: str) -> dict[str, int]:
    claim = device_sets.claim_at(place)
    return device_sets.capacities(cluster.claims, claim) if claim else {}


def keep_current(cluster: ClusterWithDisks) -> list[Action]:
    """Stores the fresh surveys that differ, and forgets the absent disks of OSDs that Ceph no longer has."""
    if not cluster.report:
        return []
    actions = []
    for place in sorted({*cluster.stored, *cluster.fresh}):
        newest = _newest_survey(cluster, place)
        still_absent = tuple(uuid for uuid in newest.absent if uuid in cluster.osds_by_uuid)
        current = newest.with_absent(still_absent, newest.gone)
        current = replace(current, capacities=current.capacities or _capacities(cluster, place))
        if current != cluster.stored_survey(place):
            actions += store(cluster, place, current)
    return actions


def _newest_survey(cluster: ClusterWithDisks, place: str) -> Survey:
    stored = cluster.stored_survey(place)
    if place not in cluster.fresh:
        return stored
    if stored.task and stored.task == cluster.task:
        return stored  # a Job of this task has looked later than the exec did
    fresh = completed(cluster, place, cluster.fresh[place])
    return replace(fresh, task=stored.task, failures=stored.failures)
