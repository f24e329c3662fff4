"""What must hold before the disks of a deleted cluster are wiped, in the order in which it is asked.

1. The manifest has `cleanupPolicy.confirmation` (`is_wipe_requested` in state.py). Without it, none of this is asked
   and nothing is wiped.
2. WIPE_CONDITIONS below.
3. The record notes that wiping has begun, and the claims are wiped before the nodes (wipe_jobs.py).
4. The `Destroy` action in _engine/safety/destruction.py asks for the confirmation again. Only within it does
   `StartWriting` (../../osd/disks/jobs.py) give a Job the variable without which its program writes nothing.
5. On the node, `wipe` in ../../programs/disk_wipe.py touches only disks and folders that carry this cluster's fsid.
   `wipe_disk` leaves a disk that has found another use, and fails on one that is still open elsewhere.
   Unless `sanitizeDisks.method` is `complete`, it overwrites only the disk's labels and LUKS headers.
   `wipe_group` does the same for logical volumes, by their tags, and leaves every other volume of the group.

The keys are deleted only when every known disk is reported as wiped (wipe_receipts.py).

Disks are also written under ../../osd/disks: see format_conditions.py, foreign_disk_wipe_conditions.py and
half_made_osd_conditions.py. LVM Storage wipes the devices of an LVMCluster if its manifest asks for that; the guards
for this are in _platform/lvm_wipe_conditions.py.
"""

from __future__ import annotations

from collections.abc import Callable

from ...._core.errors import Refusal
from ...._core.objects import Ref
from ...._engine.plan import Plan
from ...._engine.safety import holds
from ...._kube.workloads import is_terminating
from ... import guards, names
from ...model import protection
from ...osd import device_sets
from .keep_data_conditions import about_lost_record
from .state import TeardownState
from .stopping import stop_daemons


def namespace_must_be_ours(cluster: TeardownState) -> None:
    guards.refuse_namespace_managed_by_another(cluster)


def namespace_must_not_be_terminating(cluster: TeardownState) -> None:
    if cluster.is_namespace_going and cluster.existing:
        explanation = protection.about_namespace(cluster.ref.namespace, cluster.existing.values())
        raise Refusal(f"nothing is wiped: {explanation}")


def record_must_exist(cluster: TeardownState) -> None:
    if cluster.identity and not cluster.record.is_accepted:
        raise Refusal(f"nothing is wiped: {about_lost_record(cluster)}")


def secret_with_the_fsid_must_exist(cluster: TeardownState) -> None:
    """Refuses without that Secret, unless a finished wipe has deleted it, which it does after all other keys."""
    if cluster.identity:
        return
    may_have_data = (cluster.monitors or cluster.has_surveys) and not cluster.record.is_wiped
    if cluster.has_keys or cluster.all_daemons or may_have_data:
        raise Refusal(
            f"nothing is wiped: without the Secret {names.IDENTITY}, this cluster's disks cannot be told from others. "
            "Restore it first"
        )


def confirm_delete_must_name_the_cluster_in_this_run(cluster: TeardownState) -> None:
    if cluster.confirmed:
        return
    if cluster.existing or cluster.dependants_secrets:
        raise Refusal(
            "not deleted: cleanupPolicy.confirmation wipes its disks and deletes its keys. "
            f"To destroy its data, {cluster.consent.how_to_give}"
        )


def every_unwiped_node_must_be_up_or_deleted(cluster: TeardownState) -> None:
    wipe = cluster.wipe
    if not wipe:
        return
    down = [name for name in wipe.nodes if not wipe.cluster.nodes[name].ready and not wipe.is_done_at(name)]
    if down:
        raise Refusal(
            f"{', '.join(down)} cannot be wiped while down, so the keys stay. Bring it back, or delete its Node"
        )


def no_unwiped_claim_may_be_terminating(cluster: TeardownState) -> None:
    wipe = cluster.wipe
    if not wipe:
        return
    for_data = [device_sets.claim_at(place) for place in wipe.claims if not wipe.is_done_at(place)]
    unwiped = [claim for name in for_data for claim in device_sets.claims_of_osd(cluster.claims, name).values()]
    deleted = [claim for claim in unwiped if is_terminating(claim)]
    if deleted:
        raise Refusal(
            f"{Ref.of(deleted[0])} is being deleted, so no Job can wipe its volume, and the keys stay. "
            f"To go on without wiping it: {holds.how_to_let_go(deleted)}"
        )


def every_daemon_must_have_stopped(cluster: TeardownState) -> Plan:
    """Stops the daemons, and waits until their last pod is gone."""
    return stop_daemons(cluster)


# Each raises a refusal, or gives the plan that has to be done before a disk is wiped, or gives None.
WIPE_CONDITIONS: tuple[Callable[[TeardownState], Plan | None], ...] = (
    namespace_must_be_ours,
    namespace_must_not_be_terminating,
    record_must_exist,
    secret_with_the_fsid_must_exist,
    confirm_delete_must_name_the_cluster_in_this_run,
    every_unwiped_node_must_be_up_or_deleted,
    no_unwiped_claim_may_be_terminating,
    every_daemon_must_have_stopped,
)


def check(cluster: TeardownState) -> list[Plan]:
    """Raises a refusal for the first condition that cannot hold, and gives the plans that make the others hold."""
    plans = []
    for condition in WIPE_CONDITIONS:
        if plan := condition(cluster):
            plans.append(plan)
    return plans
