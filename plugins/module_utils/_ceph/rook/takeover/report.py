"""What a take-over tells its user, beyond its plan."""

from __future__ import annotations

from ...._core.objects import Json, Ref, labels_of
from ...._kube.ownership import KIND_LABEL
from ... import names
from ...model import inherited
from ...model.cluster import has_do_not_reconcile_label
from .preview import Preview
from .sorting import spec_problems
from .state import RooksCluster


def details(cluster: RooksCluster, preview: Preview) -> Json:
    return {
        "taken_over": [str(ref) for ref in (cluster.ref, *sorted(cluster.services.taken))],
        "staying": _staying(cluster),
        "later_restarts": _later_restarts(cluster),
        "later_changes": preview.changes,
    }


def lines(report: Json) -> list[str]:
    restarts = ", ".join(report["later_restarts"])
    return [
        *(f"comes along: {resource}" for resource in report["taken_over"]),
        *(f"stays as Rook made it: {line}" for line in report["staying"]),
        *([f"later, apply moves these to our pods, through the gates: {restarts}"] if restarts else []),
        *(f"later, apply or ceph_heal would {change}" for change in report["later_changes"]),
    ]


def warnings(cluster: RooksCluster, preview: Preview) -> list[str]:
    _refusals, of_the_spec = spec_problems(cluster.ref, cluster.given_spec)
    unread = [keeper for keeper in cluster.keepers if keeper.is_active is None]
    return [
        *(
            f"this user may not read {each.ref}. Make sure that it is suspended: {each.how_to_suspend}"
            for each in unread
        ),
        *of_the_spec,
        *cluster.services.warnings,
        *preview.warnings,
    ]


def _staying(cluster: RooksCluster) -> list[str]:
    staying = [f"{ref} ({reason})" for ref, reason in sorted(cluster.services.staying.items())]
    taken = {Ref.of(body) for body in cluster.deployments}
    for body in (*cluster.of_kind("Deployment"), *cluster.of_kind("DaemonSet"), *cluster.of_kind("CronJob")):
        if reason := _why_it_is_not_moved(body) if Ref.of(body) in taken else _why_it_is_not_taken(body):
            staying.append(f"{Ref.of(body)} ({reason})")
    return staying


def _why_it_is_not_moved(daemon: Json) -> str:
    if has_do_not_reconcile_label(daemon) and inherited.is_inherited(daemon):
        return f"it has the label {names.DO_NOT_RECONCILE}"
    return inherited.why_it_keeps_its_pod(daemon)


def _why_it_is_not_taken(workload: Json) -> str:
    labels = labels_of(workload)
    if labels.get("app") in ("rook-ceph-crashcollector", "rook-ceph-exporter"):
        return "it serves Rook's pods alone, so you can delete it once those are gone"
    is_rooks = "rook_cluster" in labels or "rook-version" in labels
    return "it keeps running, and nothing upgrades it" if is_rooks and KIND_LABEL not in labels else ""


def _later_restarts(cluster: RooksCluster) -> list[str]:
    return [
        f"{daemon_type}.{daemon_id}"
        for daemon_type in names.DAEMON_TYPES
        for daemon_id, body in cluster.as_if_adopted.daemons(daemon_type).items()
        if inherited.is_inherited(body) and not _why_it_is_not_moved(body)
    ]
