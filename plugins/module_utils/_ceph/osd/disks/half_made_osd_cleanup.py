"""Purging the ids that ceph-volume took for disks that it never finished. half_made_osd_conditions.py says when."""

from __future__ import annotations

from dataclasses import replace

from ...._engine.plan import Action
from ...._engine.safety.destruction import Destroy, Target
from ...model.admin import CephCommands, mon
from ...model.report import Osd
from . import survey_updates
from .half_made_osd_conditions import (
    is_unused_id,
    may_purge_unused_ids,
    skipped_half_made_osds,
    surveys_after_a_failure,
)
from .state import ClusterWithDisks


def purges(cluster: ClusterWithDisks) -> list[Action]:
    """Purges the unused ids, and then notes in each survey that none is left, unless one has to wait."""
    if not may_purge_unused_ids(cluster):
        return []
    actions = [_purge(cluster, osd) for osd in _unused_ids(cluster)]
    for place, survey in surveys_after_a_failure(cluster).items():
        if not skipped_half_made_osds(cluster, survey):
            actions += survey_updates.store(cluster, place, replace(survey, may_have_orphans=False))
    return actions


def foreseen_purges(cluster: ClusterWithDisks) -> list[Action]:
    """The purges that may come when all disks have been looked at. They are only shown."""
    if not any(survey.preparing or survey.may_have_orphans for survey in cluster.stored.values()):
        return []
    return [
        replace(_purge(cluster, osd), reason="", only_if="it turns out to have no disk") for osd in _unused_ids(cluster)
    ]


def _unused_ids(cluster: ClusterWithDisks) -> list[Osd]:
    return [osd for osd in cluster.osds_by_uuid.values() if is_unused_id(cluster, osd)]


def _purge(cluster: ClusterWithDisks, osd: Osd) -> Action:
    name = f"osd.{osd.id}"
    command = mon("osd purge-new", id=osd.id, yes_i_really_mean_it=True)
    purge = CephCommands("purge", name, "it never got a disk", cluster.admin, [command])
    # The evidence is Ceph's map, in which it has never been up.
    return Destroy.of(purge, [Target.empty(name, cluster.observation_began_at)])
