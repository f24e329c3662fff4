"""What a step's actions bring about in later rounds and steps, which cannot see that until it has happened."""

from __future__ import annotations

from dataclasses import replace

from .._engine.actions import Foreseen
from .._engine.plan import Action, Plan
from .model.cluster import Cluster
from .releases import RELEASE_NAMES


def with_consequences(plan: Plan, cluster: Cluster) -> Plan:
    actions = plan.all_actions
    if any(_changes_the_monitors(action, cluster) for action in actions):
        plan = replace(plan, also_changes="the lists of monitors for daemons and clients, as each one joins or leaves")
    if any(action.verb == "restart" and _is_of("osd", action, cluster) for action in actions):
        planned = {(action.verb, action.target) for action in actions}
        around = [action for action in _around_restarts_of_osds(cluster) if (action.verb, action.target) not in planned]
        plan = replace(plan, may_also=around)
    return plan


def _is_of(daemon_type: str, action: Action, cluster: Cluster) -> bool:
    return action.target.startswith(f"Deployment {cluster.ref.namespace}/rook-ceph-{daemon_type}-")


def _changes_the_monitors(action: Action, cluster: Cluster) -> bool:
    joins_or_leaves = action.verb in ("create", "delete") and _is_of("mon", action, cluster)
    return joins_or_leaves or action.target.startswith("mon.")


def _around_restarts_of_osds(cluster: Cluster) -> list[Action]:
    actions: list[Action] = [Foreseen("set", "the flag noout", ""), Foreseen("unset", "the flag noout", "")]
    if cluster.release and cluster.report:
        release = RELEASE_NAMES.get(cluster.release.version.major)
        if release and release != cluster.report.osd_map.get("require_osd_release"):
            actions.append(Foreseen("require", f"the release {release} of all OSDs", ""))
    return actions
