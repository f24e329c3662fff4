"""Nodes that `kubectl drain` or a maintenance takes out: their data stays put, and no other node may be drained."""

from __future__ import annotations

from ..._core.objects import Json
from ..._engine.plan import Action
from .. import names
from ..model.admin import CephCommands, mon
from ..model.cluster import Cluster
from ..model.report import Report
from ..pods import deployments
from . import recovery_watcher, topology
from .placement import Placements


def _drained_host(cluster: Cluster, placements: Placements) -> str:
    """The one host that counts as drained. Empty if there is none.

    It goes by nodes and OSDs and not by placement groups, which all stay clean if the host holds no data.
    """
    if cluster.host_in_maintenance in {osd.hostname for osd in placements.values() if osd.hostname}:
        return cluster.host_in_maintenance
    down = _hosts_with_an_osd_down_and_in(cluster, placements)
    if still_drained := down & cluster.record.drained_since.keys():
        return min(still_drained)
    if not cluster.healing or not cluster.spec.disruption_management.manage_pod_budgets:
        return ""
    cordoned = {node.hostname for node in cluster.nodes.values() if node.cordoned}
    return min(down & cordoned, default="")


def _hosts_with_an_osd_down_and_in(cluster: Cluster, placements: Placements) -> set[str]:
    osds = cluster.report.osds if cluster.report else {}
    hosts = set()
    for placement in placements.values():
        osd = osds.get(placement.id)
        if placement.hostname and osd and osd.is_in and not osd.up:
            hosts.add(placement.hostname)
    return hosts


def down_and_out(cluster: Cluster, placements: Placements) -> list[int]:
    """The ids of the OSDs that are down and out."""
    osds = cluster.report.osds if cluster.report else {}
    return [osd_id for osd_id in placements if osd_id in osds and osds[osd_id].is_down_and_out]


def needs_watcher(cluster: Cluster, placements: Placements) -> bool:
    """Whether the recovery watcher is wanted.

    It holds back the drain of a second host. With one host there is none, and the watcher would block that host.
    """
    hosts = {osd.hostname or osd.claim for osd in placements.values()}
    return cluster.spec.disruption_management.manage_pod_budgets and len(hosts) > 1


def watcher_and_budgets(cluster: Cluster, placements: Placements) -> list[Json]:
    """All the objects that hold a drain back."""
    watcher = recovery_watcher.objects(cluster) if needs_watcher(cluster, placements) else []
    return [*watcher, *budget(cluster, placements)]


def budget(cluster: Cluster, placements: Placements) -> list[Json]:
    """The OSDs' PodDisruptionBudgets.

    The budget allows one pod that is not ready. While data recovers, the watcher turns unready on purpose and uses that
    up, so no OSD can be evicted.
    """
    osd_app = names.app("osd")
    apps = [osd_app]
    off_the_drained_host = []
    may_be_down = 1
    if drained_host := _drained_host(cluster, placements):
        # Its OSDs may all go, and no others.
        off_the_drained_host = [_label("failure-domain", "NotIn", [drained_host])]
        may_be_down = 0
    elif needs_watcher(cluster, placements):
        apps.append(names.RECOVERY_WATCHER)
    covered = [_label("app", "In", apps), *off_the_drained_host]

    dead_ids = [str(osd_id) for osd_id in down_and_out(cluster, placements)]
    if not dead_ids:
        return _budget(cluster, osd_app, covered, may_be_down)
    # A dead OSD holds up no drain. If it comes back to life, it may not go until a run has counted it in again.
    living = [*covered, _label("ceph-osd-id", "NotIn", dead_ids)]
    dead = [_label("app", "In", [osd_app]), *off_the_drained_host, _label("ceph-osd-id", "In", dead_ids)]
    return [*_budget(cluster, osd_app, living, may_be_down), *_budget(cluster, names.DOWN_AND_OUT_BUDGET, dead, 0)]


def _label(key: str, operator: str, values: list[str]) -> Json:
    return {"key": key, "operator": operator, "values": values}


def _budget(cluster: Cluster, name: str, conditions: list[Json], may_be_down: int) -> list[Json]:
    spec = {
        "maxUnavailable": may_be_down,
        "selector": {"matchExpressions": conditions},
        # Else a drain would hang at the watcher, which is not ready because of that very drain.
        "unhealthyPodEvictionPolicy": "AlwaysAllow",
    }
    return [{**body, "spec": spec} for body in deployments.disruption_budgets(cluster, "osd", name, may_be_down)]


def noout_on_drained_host(cluster: Cluster, placements: Placements) -> list[Action]:
    """Sets `noout` on the drained host, and unsets it afterwards. A flag that an administrator set stays theirs."""
    if not cluster.report:
        return []
    drained_since = None
    wanted = set()
    if host := _drained_host(cluster, placements):
        since = cluster.record.drained_since.get(host, int(cluster.now))
        drained_since = {host: since}
        timeout_seconds = cluster.spec.disruption_management.osd_maintenance_timeout * 60
        if host == cluster.host_in_maintenance or cluster.now - since < timeout_seconds:
            wanted.add(topology.bucket_name(host))

    ours = set(cluster.record.noout_hosts)
    flagged = _buckets_with_noout(cluster.report)
    to_set = wanted - flagged
    to_unset = (ours & flagged) - wanted
    # A flag is noted as ours before it is set, and the note goes only after the flag has.
    changes = [
        *cluster.record.remember(
            "which hosts are drained", drained_since=drained_since, noout_hosts=sorted(ours | to_set) or None
        ),
        *(_noout(cluster, "set", bucket) for bucket in sorted(to_set)),
        *(_noout(cluster, "unset", bucket) for bucket in sorted(to_unset)),
    ]
    if changes:
        return changes
    return cluster.record.remember("which hosts have our noout", noout_hosts=sorted(ours & wanted) or None)


def _buckets_with_noout(report: Report) -> set[str]:
    flags_by_bucket = report.osd_map.get("crush_node_flags", {})
    return {bucket for bucket, flags in flags_by_bucket.items() if "noout" in flags}


def _noout(cluster: Cluster, verb: str, host: str) -> Action:
    command = mon(f"osd {verb}-group", flags="noout", who=[host])
    return CephCommands(verb, f"the flag noout on {host}", "", cluster.admin, [command])
