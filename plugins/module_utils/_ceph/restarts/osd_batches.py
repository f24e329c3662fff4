"""Which OSDs restart together, and asking Ceph whether they may. ../osd/restart_gates.py acts on the answers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ..._core.errors import Refusal
from ..._kube.client import Client
from ..model.admin import mgr
from ..model.cluster import Cluster
from ..model.crush import failure_domains
from ..model.report import Report
from . import gate_exceptions

_CANDIDATES_ASKED = 8
_CHANGE_THE_POOL_OR_ACCEPT_PAUSES = (
    "Change the pool, or accept the pauses with continueUpgradeAfterChecksEvenIfNotHealthy"
)

# The ids of OSDs that stop together.
Batch = tuple[int, ...]


@dataclass(frozen=True)
class Clearance:
    """Ceph's answers about stopping OSDs, all from one moment."""

    # Counts of placement groups that are `outdated`, `inactive` and `unclean`.
    groups: Mapping[str, int] = field(default_factory=dict)
    # Batches in order of preference, each with Ceph's objection to stopping it. Empty text means ok-to-stop.
    objections: Mapping[Batch, str] = field(default_factory=dict)


def batches_by_failure_domain(cluster: Cluster, osd_ids: Iterable[int]) -> list[Batch]:
    """The batches in the order in which they restart if Ceph has no objection. None spans two failure domains."""
    domain_of = failure_domains(cluster.report or Report())
    by_domain: dict[str, list[int]] = {}
    for osd_id in sorted(osd_ids):
        domain = domain_of.get(osd_id, f"osd.{osd_id}")
        by_domain.setdefault(domain, []).append(osd_id)

    size = cluster.spec.storage.osd_max_updates_in_parallel if _may_restart_in_batches(cluster) else 1
    batches = []
    for domain in sorted(by_domain):
        ids = by_domain[domain]
        for start in range(0, len(ids), size):
            batches.append(tuple(ids[start : start + size]))
    return batches


def _may_restart_in_batches(cluster: Cluster) -> bool:
    """Whether the OSDs of a failure domain may restart together. If not, they restart one at a time."""
    if not cluster.report or gate_exceptions.spec_skips_ok_to_stop_and_batches(cluster):
        return False
    return not gate_exceptions.too_few_osds_for_ok_to_stop(cluster)


def needs_ok_to_stop(cluster: Cluster) -> bool:
    """Whether no OSD stops for as long as Ceph objects to every batch."""
    return _may_restart_in_batches(cluster) and not gate_exceptions.spec_overrules_ok_to_stop(cluster)


def candidates(cluster: Cluster, osd_ids: Iterable[int]) -> list[Batch]:
    """The batches to ask Ceph about, best first: a whole failure domain, one of its OSDs, then the next domain."""
    options: list[Batch] = []
    for batch in batches_by_failure_domain(cluster, osd_ids)[:_CANDIDATES_ASKED]:
        options.append(batch)
        if len(batch) > 1:
            options.append(batch[:1])
    return options[:_CANDIDATES_ASKED]


def ask_clearance(cluster: Cluster, client: Client, osd_ids: Iterable[int]) -> Clearance:
    """Asks Ceph, in one exec, about its placement groups and whether each candidate is ok to stop."""
    batches = candidates(cluster, osd_ids)
    questions = [mgr("pg ls")]
    for batch in batches:
        questions.append(mgr("osd ok-to-stop", ids=[str(osd_id) for osd_id in batch]))
    groups, *replies = cluster.admin.ask(client, questions)
    objections = {batch: reply.objection for batch, reply in zip(batches, replies, strict=True)}
    return Clearance(groups.json() or {"outdated": 1}, objections)


def unstoppable_pool(cluster: Cluster) -> str:
    """Says which pool keeps every OSD from ever restarting, and the way on. Empty if no pool does."""
    pool = pool_that_cannot_spare_an_osd(cluster)
    if not pool or not needs_ok_to_stop(cluster):
        return ""
    return f"the OSDs must restart, but the pool {pool}. {_CHANGE_THE_POOL_OR_ACCEPT_PAUSES}"


def pool_that_cannot_spare_an_osd(cluster: Cluster) -> str:
    """Names the first pool whose min_size is its size, with its sizes. Empty if there is none."""
    pools = cluster.report.pools if cluster.report else {}
    for name, pool in pools.items():
        size, min_size = pool["size"], pool["min_size"]
        if min_size >= size:
            return f"{name} has size {size} and min_size {min_size}, so stopping any of them blocks it"
    return ""


def refuse_unstoppable_pools(cluster: Cluster) -> None:
    if obstacle := unstoppable_pool(cluster):
        raise Refusal(obstacle)
