"""Bringing a lost or old record up to date: from its spare copy, and from what the cluster itself shows.

A monitor's name is never used twice. So one that the record has not heard of is newer than the record, and one that it
has heard of and no longer lists is gone for good. The same holds for the ConfigMap that lists the monitors.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from ..._core.objects import Json, decoded, dig, labels_of
from ..._engine.plan import Action
from ..._kube.scheduling import Node
from .. import names
from ..record.cluster import ClusterRecord
from ..record.monitor import Monitor
from . import monitor_sources
from .cluster import Cluster, ExistingCluster

State = TypeVar("State", bound=Cluster)


def repaired_record(cluster: ExistingCluster, nodes: Mapping[str, Node]) -> ClusterRecord:
    """Returns the record as it should be. For one that is up to date, that is the record itself."""
    if not cluster.identity:
        return cluster.record
    record = cluster.spare.mended(cluster.record) if cluster.spare else cluster.record
    if not record.is_accepted:
        return record
    cluster = replace(cluster, record=record)
    corrections = _monitor_corrections(cluster, nodes)
    if _shows_an_earlier_quorum(cluster):  # without this note, blank monitors would found an empty cluster
        corrections.update(has_had_quorum=True)
    if key_rounds := _highest_key_rounds(cluster):  # an older count would restart the daemons for nothing
        corrections.update(key_rounds=key_rounds)
    return record.with_values(**corrections)


def with_repaired_record(cluster: State) -> State:
    record = repaired_record(cluster, cluster.nodes)
    return cluster if record == cluster.record else replace(cluster, record=record)


def repairs(stored: ClusterRecord, mended: ClusterRecord) -> list[Action]:
    """Returns the write that stores the mended record, or nothing if it does not differ."""
    what = "the record, brought up to date" if stored.exists else "the record, rebuilt from its spare copy"
    return stored.overwrite_with(what, mended)


def _monitor_corrections(cluster: ExistingCluster, nodes: Mapping[str, Node]) -> Json:
    """Returns those of the record's keys about monitors that are out of date, with their true values."""
    newer = _monitors_newer_than_the_record(cluster, nodes)
    monitors = []
    for monitor in [*cluster.monitors, *newer]:
        if monitor.retiring or not _was_removed(cluster, monitor):
            monitors.append(monitor)
        elif _has_objects(cluster, monitor):
            monitors.append(replace(monitor, retiring=True))  # so that its objects go

    names_used = monitor_sources.names_used_by_endpoints(cluster)
    for monitor in newer:
        names_used = max(names_used, names.index_of(monitor.name) + 1)

    corrections: Json = {}
    if monitors != cluster.monitors:
        corrections.update(monitors=monitors)
    if names_used > cluster.record.monitors_named:
        # A new monitor is placed only once a restore of the quorum is over.
        corrections.update(monitors_named=names_used, sole_survivor=None)
    return corrections


def _monitors_newer_than_the_record(cluster: ExistingCluster, nodes: Mapping[str, Node]) -> list[Monitor]:
    """Returns the monitors whose names were given after the record was written, oldest first."""
    # Where the sources disagree about a monitor, the later one wins.
    observed = {
        **monitor_sources.in_monitor_map(cluster, nodes),
        **monitor_sources.in_endpoints(cluster),
        **monitor_sources.in_deployments(cluster, nodes),
    }
    recorded = {monitor.name for monitor in cluster.monitors}
    newer = [
        name for name in observed if name not in recorded and names.index_of(name) >= cluster.record.monitors_named
    ]
    return [observed[name] for name in sorted(newer, key=names.index_of)]


def _was_removed(cluster: ExistingCluster, monitor: Monitor) -> bool:
    """Whether the monitor has left the cluster for good."""
    if cluster.is_exempt("mon", monitor.name):
        return False
    if not cluster.report:
        return _was_dropped_from_endpoints(cluster, monitor) and monitor.name not in cluster.daemons("mon")
    if monitor.name in cluster.report.monitors:
        return False
    return _was_dropped_from_endpoints(cluster, monitor) or not _may_be_joining(cluster, monitor)


def _was_dropped_from_endpoints(cluster: ExistingCluster, monitor: Monitor) -> bool:
    """Whether rook-ceph-mon-endpoints has heard of the monitor, and no longer lists it."""
    listed = monitor_sources.in_endpoints(cluster)
    if not listed or monitor.name in listed:
        return False
    return names.index_of(monitor.name) < monitor_sources.names_used_by_endpoints(cluster)


def _may_be_joining(cluster: ExistingCluster, monitor: Monitor) -> bool:
    """Whether it is the newest monitor. They join one at a time, so no other can be joining."""
    known_names = [recorded.name for recorded in cluster.monitors]
    if cluster.report:
        known_names.extend(cluster.report.monitors)
    return names.index_of(monitor.name) == max(names.index_of(name) for name in known_names)


def _has_objects(cluster: ExistingCluster, monitor: Monitor) -> bool:
    name = names.daemon("mon", monitor.name)
    return bool(cluster.get("Deployment", name) or cluster.get("Service", name))


def _shows_an_earlier_quorum(cluster: ExistingCluster) -> bool:
    """Whether there are objects that are made only once the monitors have had a quorum."""
    was_published = decoded(cluster.get("Secret", names.CONNECTION)).get("has_had_quorum")
    return bool(was_published or cluster.daemons("mgr") or cluster.daemons("osd"))


def _highest_key_rounds(cluster: ExistingCluster) -> dict[str, int]:
    """Returns how often each type of daemon has had new keys, by the record or by its pods, whichever is higher."""
    rounds = dict(cluster.record.key_rounds)
    for deployment in cluster.all_daemons:
        count = dig(deployment, "spec", "template", "metadata", "annotations", names.KEY_ROUND, default="")
        daemon_type = labels_of(deployment)[names.DAEMON_TYPE]
        if count.isdecimal() and int(count) > rounds.get(daemon_type, 0):
            rounds[daemon_type] = int(count)
    return rounds
