"""Nodes that are taken out for a while: their data stays put, and no other node may be drained meanwhile."""

from __future__ import annotations

from collections.abc import Mapping

from .._core.objects import Json
from .._engine.plan import Action
from . import names, pods
from .admin import Tell, mon
from .cluster import Cluster
from .osd_objects import Seat


def _drained(cluster: Cluster, seats: Mapping[int, Seat]) -> dict[str, int]:
    """At most one host, and since when. It goes by nodes and OSDs: one that holds no data leaves every PG clean."""
    osds, stored = cluster.report.osds if cluster.report else {}, cluster.record.get("drained_since", {})
    on_nodes = [seat for seat in seats.values() if seat.hostname]
    down = {seat.hostname for seat in on_nodes if seat.id in osds and not osds[seat.id].up and osds[seat.id].is_in}
    cordoned = {node.hostname for node in cluster.nodes.values() if node.cordoned}
    noticed = down & cordoned if cluster.healing and cluster.spec.disruption_management.manage_pod_budgets else set()
    resting = {cluster.resting_host} & {seat.hostname for seat in on_nodes}
    hosts = sorted(resting or down & stored.keys() or noticed)[:1]
    return {host: stored.get(host, int(cluster.now)) for host in hosts}


def needs_watcher(cluster: Cluster, seats: Mapping[int, Seat]) -> bool:
    """With one host there is no next one to hold back, and the watcher would have nowhere to go."""
    hosts = {seat.hostname or seat.claim for seat in seats.values()}
    return cluster.spec.disruption_management.manage_pod_budgets and len(hosts) > 1


def budget(cluster: Cluster, seats: Mapping[int, Seat]) -> list[Json]:
    """One pod may be missing. While data recovers the watcher is that one, so no OSD may go."""
    hosts = list(_drained(cluster, seats))
    osds = cluster.report.osds if cluster.report else {}
    written_off = [str(each) for each in seats if each in osds and osds[each].is_written_off]
    has_watcher = needs_watcher(cluster, seats) and not hosts
    apps = [names.app("osd"), *([names.RECOVERY_WATCHER] if has_watcher else [])]
    resting = [_label("failure-domain", "NotIn", hosts)] if hosts else []  # its OSDs may all go, and no others
    conditions = [_label("app", "In", apps), *resting]
    if not written_off:
        return _budget(cluster, names.app("osd"), conditions, 0 if hosts else 1)
    # A dead one holds up no drain. If it comes back to life, it may not go until a run has counted it in again.
    dead = [_label("app", "In", [names.app("osd")]), *resting, _label("ceph-osd-id", "In", written_off)]
    conditions.append(_label("ceph-osd-id", "NotIn", written_off))
    return [
        *_budget(cluster, names.app("osd"), conditions, 0 if hosts else 1),
        *_budget(cluster, names.WRITTEN_OFF_BUDGET, dead, 0),
    ]


def _label(key: str, operator: str, values: list[str]) -> Json:
    return {"key": key, "operator": operator, "values": values}


def _budget(cluster: Cluster, name: str, conditions: list[Json], may_be_down: int) -> list[Json]:
    spec = {
        "maxUnavailable": may_be_down,
        "selector": {"matchExpressions": conditions},
        # Else a drain would hang at the watcher, which is not ready because of that very drain.
        "unhealthyPodEvictionPolicy": "AlwaysAllow",
    }
    return [{**body, "spec": spec} for body in pods.budgets(cluster, "osd", name, may_be_down)]


def flags(cluster: Cluster, seats: Mapping[int, Seat]) -> list[Action]:
    """A flag that an administrator set on a host stays theirs."""
    if not cluster.report:
        return []
    drained, ours = _drained(cluster, seats), set(cluster.record.get("noout_hosts", ()))
    patience = cluster.spec.disruption_management.osd_maintenance_timeout * 60
    wanted = {
        host.replace(".", "-")
        for host, since in drained.items()
        if host == cluster.resting_host or cluster.now - since < patience
    }
    flagged = {host for host, each in cluster.report.osd_map.get("crush_node_flags", {}).items() if "noout" in each}

    def tell(verb: str, hosts: set[str]) -> list[Action]:
        return [
            Tell(
                verb,
                f"the flag noout on {host}",
                "",
                cluster.admin,
                [mon(f"osd {verb}-group", flags="noout", who=[host])],
            )
            for host in sorted(hosts)
        ]

    noting = cluster.record.remember(
        "which hosts are drained", drained_since=drained or None, noout_hosts=sorted(ours | (wanted - flagged)) or None
    )
    changes = [*noting, *tell("set", wanted - flagged), *tell("unset", (ours & flagged) - wanted)]
    return changes or cluster.record.remember("which hosts have our noout", noout_hosts=sorted(ours & wanted) or None)
