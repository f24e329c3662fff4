"""Stopping a cluster that is being deleted: which objects go, in what order, and which outlive the daemons."""

from __future__ import annotations

from ...._core.objects import Json, labels_of
from ...._engine.actions import Delete
from ...._engine.plan import Action, Plan, in_turn
from ...._engine.safety import holds
from ...._kube.ownership import part_of
from ...._kube.workloads import is_terminating
from ... import guards, names
from ...model import protection
from ...mon import objects as mon_objects
from ...osd import device_sets
from ...osd.disks import surveys
from ...osd.placement import deployed_osds
from .state import TeardownState


def protect_keys_and_claims(cluster: TeardownState) -> list[Action]:
    """Adds our finalizer where it lacks. A stopped cluster may not be applied again before its namespace is tidied."""
    if not cluster.has_keys:
        return []
    vital = [body for body in cluster.existing.values() if protection.is_vital(body)]
    in_use = {labels_of(deployment).get(device_sets.CLAIM_LABEL) for deployment in cluster.daemons("osd").values()}
    for_data = [name for name in cluster.claims if name in in_use]
    claims = [claim for name in for_data for claim in device_sets.claims_of_osd(cluster.claims, name).values()]
    return holds.hold([*vital, *claims])


def stop_daemons(cluster: TeardownState) -> Plan:
    """Deletes all that is not kept, and waits for the pods. The monitors go last, so that the others can sign off."""
    monitors = []
    others = []
    for body in (*cluster.existing.values(), *cluster.custom_resources):
        if is_terminating(body) or outlives_the_daemons(body, cluster):
            continue
        if labels_of(body).get(names.DAEMON_TYPE) == "mon":
            monitors.append(Delete.of(body))
        else:
            others.append(Delete.of(body))
    other_pods = [pod for pod in cluster.pods if labels_of(pod).get(names.DAEMON_TYPE) != "mon"]
    return in_turn(
        _note_the_deletion(cluster),
        [*cluster.csi.deletions(), *others],
        _wait_for_pods(len(other_pods)),
        monitors,
        _wait_for_pods(len(cluster.pods)),
    )


def _wait_for_pods(count: int) -> Plan:
    return Plan(waiting_for=f"{count} pods to stop" if count else "")


def _note_the_deletion(cluster: TeardownState) -> list[Action]:
    """Stores what only the Deployments say, before they go."""
    if not cluster.all_daemons or cluster.record.deleting:
        return []
    # A later wipe has to find the nodes.
    hosts = set(cluster.record.hosts)
    hosts.update(cluster.nodes_with_monitor_data)
    hosts.update(osd.hostname for osd in deployed_osds(cluster) if osd.hostname)

    notes: Json = {"deleting": True, "hosts": sorted(hosts) or None}
    if _forgets_monitors(cluster):
        notes.update(versions=None, monitors=None)
    else:
        notes.update(versions=sorted(str(version) for version in guards.deployed_versions(cluster)))
    return cluster.record.remember("that the cluster is being deleted", **notes)


def _forgets_monitors(cluster: TeardownState) -> bool:
    """Whether the monitors never had a quorum. They then hold nothing, so the next apply places them anew."""
    if not cluster.all_daemons or cluster.record.deleting:
        return False
    if cluster.report or cluster.record.has_had_quorum:
        return False
    return not (cluster.daemons("mgr") or cluster.daemons("osd") or cluster.has_surveys)


def outlives_the_daemons(body: Json, cluster: TeardownState) -> bool:
    """Whether the object stays when the cluster is stopped. Only the end of a wipe deletes it."""
    part = part_of(body)
    if part == names.WIPE_PART:
        # A Job that is older than the daemons proves nothing about what they have written since.
        return cluster.is_wipe_requested and not cluster.all_daemons
    if body["metadata"]["name"] == names.PROGRAMS:
        return cluster.is_wipe_requested
    if body["kind"] == "Secret":
        return cluster.has_keys or bool(cluster.monitors) or holds.is_held(body)
    if part == mon_objects.ADDRESSES:
        return _may_have_monitors(cluster) and not _forgets_monitors(cluster)
    return part == surveys.PART


def _may_have_monitors(cluster: TeardownState) -> bool:
    return bool(cluster.monitors) or cluster.has_surveys or not cluster.record.is_accepted
