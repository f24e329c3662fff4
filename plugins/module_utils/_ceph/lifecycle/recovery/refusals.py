"""What stops a recovery before it stops or reads anything, in the order in which it is asked."""

from __future__ import annotations

from dataclasses import replace

from ...._core.errors import Refusal
from ...._core.objects import labels_of
from ... import guards, names
from ...mon import pod_reports
from ...pods.placement import refuse_crowded_managers, refuse_unplaceable_monitors
from .state import RecoveryState


def refuse_namespace_managed_by_another(cluster: RecoveryState) -> None:
    if cluster.other_owner:
        raise Refusal(
            f"nothing is recovered: the namespace {cluster.ref.namespace} is managed by {cluster.other_owner}. If that "
            "is Rook, first clear the namespace as the manual's page on recovery says. A plain deletion of Rook's "
            "CephCluster would take the claims and the keys of encrypted disks with it"
        )


def refuse_too_few_nodes(cluster: RecoveryState) -> None:
    """Every monitor is a new one, so the old ones take up no node."""
    refuse_unplaceable_monitors(replace(cluster, record=cluster.record.with_values(monitors=None)))
    refuse_crowded_managers(cluster)


def refuse_another_release(cluster: RecoveryState) -> None:
    """A newer Ceph would convert what it opens, and a recovery passes none of an upgrade's gates."""
    majors = {version.major for version in guards.deployed_versions(cluster)}
    if cluster.release and majors and cluster.release.version.major != max(majors):
        raise Refusal(
            f"the cluster ran Ceph {max(majors)}, and {cluster.named_image} holds {cluster.release.version}. "
            "Recover it with the release that it ran, and upgrade afterwards"
        )


def refuse_nodes_that_are_not_ready(cluster: RecoveryState) -> None:
    silent = [place for place in cluster.places if place in cluster.nodes and not cluster.nodes[place].ready]
    if silent:
        raise Refusal(
            f"nothing is recovered while {', '.join(silent)} is not ready: it may hold the newest maps, or run a "
            "monitor. Bring it back. If it is gone for good, switch it off, and delete it from Kubernetes and the spec"
        )


def refuse_monitors_that_run(cluster: RecoveryState) -> None:
    """That Ceph gives no answer in time does not show that the stores are lost."""
    pods = [pod for pod in cluster.daemon_pods if pod_reports.is_running(pod)]
    running = sorted(labels_of(pod)["mon"] for pod in pods if labels_of(pod).get(names.DAEMON_TYPE) == "mon")
    if running and not cluster.progress and not cluster.report:
        raise Refusal(
            f"nothing is recovered while {names.list_daemons('mon', running)} runs: its store may be whole, and Ceph "
            "only slow. To go on from one monitor, run ceph_restore_quorum. If it is of no use, scale it to 0"
        )


def refuse_unconfirmed(cluster: RecoveryState) -> None:
    if not cluster.is_confirmed:
        raise Refusal(
            "this stops every daemon and replaces every monitor. To see the plan, add "
            f"-e confirm_restore={cluster.ref.handle} and --check. To carry it out, leave --check away"
        )


REFUSALS = (
    guards.refuse_terminating_namespace,
    guards.refuse_partly_wiped_cluster,
    guards.refuse_stale_keys,
    guards.refuse_changed_data_dir,
    guards.refuse_unknown_storage_nodes,
    guards.refuse_override_that_locks_out,
    guards.refuse_restrictive_pod_security,
    guards.refuse_spec_that_asks_for_a_wipe,
    refuse_nodes_that_are_not_ready,
    refuse_too_few_nodes,
    guards.refuse_unsupported_release,
    refuse_another_release,
    guards.refuse_release_that_cannot_read_the_keys,
    refuse_monitors_that_run,
    refuse_unconfirmed,
)


def refuse_unsafe(cluster: RecoveryState) -> None:
    for refuse in REFUSALS:
        refuse(cluster)
