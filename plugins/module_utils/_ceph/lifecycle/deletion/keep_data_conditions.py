"""What must hold before a cluster is deleted without a wipe, which stops its daemons and keeps its data."""

from __future__ import annotations

from ...._core.errors import Refusal
from ...._engine.record import record_ref
from ... import guards
from .state import TeardownState

_CEPHS_OWN_POOLS = (".mgr",)


def namespace_must_be_ours(cluster: TeardownState) -> None:
    guards.refuse_namespace_managed_by_another(cluster)


def record_must_exist(cluster: TeardownState) -> None:
    # Without the record, the Deployments are all that says where the monitors' data is.
    if cluster.all_daemons and not cluster.record.is_accepted:
        raise Refusal(f"not deleted: {about_lost_record(cluster)}")


def must_be_unused_or_confirmed(cluster: TeardownState) -> None:
    if cluster.confirmed or not cluster.daemons("osd"):
        return
    if use := _use_of(cluster):
        raise Refusal(f"not deleted: {use}. To stop it anyway, {cluster.consent.how_to_give}")


KEEP_DATA_CONDITIONS = (
    namespace_must_be_ours,
    record_must_exist,
    must_be_unused_or_confirmed,
)


def check(cluster: TeardownState) -> None:
    """Raises a refusal for the first condition that does not hold."""
    for condition in KEEP_DATA_CONDITIONS:
        condition(cluster)


def about_lost_record(cluster: TeardownState) -> str:
    return (
        f"{record_ref(cluster.ref)}, which says where the monitors' data is, is gone. "
        "Bring it back first, with ceph_restore or with apply"
    )


def _use_of(cluster: TeardownState) -> str:
    """Says how the cluster is or may be in use. Empty if it is not."""
    dependants = [f"{ref.kind} {ref.name}" for ref, record in cluster.dependants.items() if not record.deleting]
    if dependants:
        return f"{', '.join(dependants)} depend on it"
    if not cluster.report:
        return "Ceph does not answer, so it may be in use"
    users_pools = [name for name in cluster.report.pools if name not in _CEPHS_OWN_POOLS]
    staying = [name for name in users_pools if f"the pool {name}" not in cluster.gone_by_now]
    if staying:
        return f"it serves the pools {', '.join(staying)}"
    return ""
