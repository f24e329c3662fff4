"""Which OSDs may stop together."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from .._core.errors import Refusal
from .._engine.plan import Plan
from .._kube.client import Client
from . import rolling
from .admin import Tell, mgr, mon
from .cluster import Cluster
from .crush import failure_domains
from .report import Report

# With fewer, Ceph never agrees to stop one, so they restart one at a time unasked.
FEWEST_TO_SPARE_ONE = 3
_CANDIDATES_ASKED = 8


@dataclass(frozen=True)
class Clearance:
    """Ceph's answers, all from one moment."""

    # Counts of placement groups that are `outdated`, `inactive` and `unclean`.
    groups: Mapping[str, int] = field(default_factory=dict)
    # Batches in order of preference, each with Ceph's objection to stopping it.
    objections: Mapping[tuple[int, ...], str] = field(default_factory=dict)


def batches(cluster: Cluster, osd_ids: Iterable[int]) -> list[tuple[int, ...]]:
    """The order of a roll that meets no objection."""
    domains = failure_domains(cluster.report or Report())
    by_domain: dict[str, list[int]] = {}
    for osd_id in sorted(osd_ids):
        by_domain.setdefault(domains.get(osd_id, f"osd.{osd_id}"), []).append(osd_id)
    size = cluster.spec.storage.osd_max_updates_in_parallel if _asks_ceph(cluster) else 1
    return [
        tuple(ids[start : start + size])
        for _name, ids in sorted(by_domain.items())
        for start in range(0, len(ids), size)
    ]


def _asks_ceph(cluster: Cluster) -> bool:
    return (
        bool(cluster.report and len(cluster.report.osds) >= FEWEST_TO_SPARE_ONE)
        and not cluster.spec.skip_upgrade_checks
    )


def candidates(cluster: Cluster, osd_ids: Iterable[int]) -> list[tuple[int, ...]]:
    """A whole failure domain if Ceph allows it, else one of its OSDs, else another domain."""
    options = [option for batch in batches(cluster, osd_ids)[:_CANDIDATES_ASKED] for option in (batch, batch[:1])]
    return list(dict.fromkeys(options))[:_CANDIDATES_ASKED]


def ask_clearance(cluster: Cluster, client: Client, osd_ids: Iterable[int]) -> Clearance:
    asked = candidates(cluster, osd_ids)
    groups, *answers = cluster.admin.ask(
        client, [mgr("pg ls"), *(mgr("osd ok-to-stop", ids=list(map(str, batch))) for batch in asked)]
    )
    objections = {
        batch: (reply.message or "no reason given") if reply.code else ""
        for batch, reply in zip(asked, answers, strict=True)
    }
    return Clearance(groups.json() or {"outdated": 1}, objections)


def next_batch(cluster: Cluster, clearance: Clearance) -> tuple[Sequence[str], str]:
    if not clearance.objections:
        return [], "a manager to become active"
    if not cluster.spec.skip_upgrade_checks:
        needed = ("outdated", "inactive", *(["unclean"] if cluster.spec.upgrade_osd_requires_healthy_pgs else []))
        heeded = needed if rolling.heeds_ok_to_stop(cluster) else needed[:1]
        if state := next((state for state in heeded if clearance.groups.get(state)), None):
            what = {"outdated": "report again", "inactive": "be active", "unclean": "be clean"}[state]
            return [], f"{clearance.groups[state]} placement groups to {what}"
    batch = next((batch for batch, objection in clearance.objections.items() if not objection), None)
    first, objection = next(iter(clearance.objections.items()))
    if batch is None and _asks_ceph(cluster) and rolling.heeds_ok_to_stop(cluster):
        return [], f"{rolling.listed('osd', first)} to be safe to stop ({objection})"
    return [str(osd_id) for osd_id in batch or first[:1]], ""


def unstoppable_pool(cluster: Cluster) -> str:
    """Why no OSD could ever be restarted, with the way on."""
    if not (cluster.report and _asks_ceph(cluster) and rolling.heeds_ok_to_stop(cluster)):
        return ""
    for name, pool in cluster.report.pools.items():
        if pool["min_size"] >= pool["size"]:
            return (
                f"the OSDs must restart, but the pool {name} has size {pool['size']} and min_size "
                f"{pool['min_size']}, so stopping any of them blocks it. Change the pool, or accept the pauses "
                "with continueUpgradeAfterChecksEvenIfNotHealthy"
            )
    return ""


def refuse_unstoppable_pools(cluster: Cluster) -> None:
    if obstacle := unstoppable_pool(cluster):
        raise Refusal(obstacle)


def under_noout(cluster: Cluster, plan: Plan) -> Plan:
    """While OSDs restart, Ceph must not start moving their data. A flag that an administrator set stays theirs."""
    is_ours, is_set = cluster.record.get("noout"), "noout" in (cluster.report or Report()).flags
    clear = [Tell("unset", "the flag noout", "", cluster.admin, [mon("osd unset", key="noout")])]
    if any(action.verb == "restart" for action in plan.actions):
        if is_set:
            return replace(plan, later=[*plan.later, *(clear if is_ours else [])])
        note = cluster.record.remember("that the flag noout is ours", noout=True)
        flag = Tell("set", "the flag noout", "", cluster.admin, [mon("osd set", key="noout")])
        return replace(plan, actions=[*note, flag], later=[*plan.all_actions, *clear])
    if is_ours and (plan.is_done or plan.paused):
        return replace(plan, actions=[*clear, *cluster.record.remember("that the flag noout is gone", noout=None)])
    return plan
