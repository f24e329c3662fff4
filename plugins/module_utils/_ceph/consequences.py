"""What a step's actions bring about in later rounds and steps, which cannot see that until it has happened."""

from __future__ import annotations

from dataclasses import replace

from .._core.objects import Ref
from .._engine.actions import Foreseen
from .._engine.plan import Action, Plan
from .._kube.api_types import DISRUPTION_BUDGET
from . import names
from .model.cluster import Cluster
from .releases import RELEASE_NAMES


def with_consequences(plan: Plan, cluster: Cluster) -> Plan:
    actions = plan.all_actions
    if any(_changes_the_monitors(action, cluster) for action in actions):
        plan = replace(plan, also_changes="the lists of monitors for daemons and clients, as each one joins or leaves")
    verbs_for_osds = {action.verb for action in actions if _is_of("osd", action, cluster)}
    possible = []
    if "restart" in verbs_for_osds:
        possible += _around_restarts_of_osds(cluster)
    if verbs_for_osds - {"delete"}:
        possible += _when_a_dead_osd_returns(cluster)
    planned = {(action.verb, action.target) for action in actions}
    if unplanned := [action for action in possible if (action.verb, action.target) not in planned]:
        plan = replace(plan, may_also=unplanned)
    return plan


def _is_of(daemon_type: str, action: Action, cluster: Cluster) -> bool:
    return action.target.startswith(f"Deployment {cluster.ref.namespace}/rook-ceph-{daemon_type}-")


def _changes_the_monitors(action: Action, cluster: Cluster) -> bool:
    joins_or_leaves = action.verb in ("create", "delete") and _is_of("mon", action, cluster)
    return joins_or_leaves or action.target.startswith("mon.")


def _when_a_dead_osd_returns(cluster: Cluster) -> list[Action]:
    """The budgets list the OSDs that are down and out."""
    of_the_living = Ref(DISRUPTION_BUDGET.kind, cluster.ref.namespace, names.app("osd"))
    of_the_dead = of_the_living._replace(name=names.DOWN_AND_OUT_BUDGET)
    if of_the_dead not in cluster.existing:
        return []
    changes = [("update", of_the_living), ("update", of_the_dead), ("delete", of_the_dead)]
    return [Foreseen(verb, str(ref), "", only_if="an OSD that is down and out comes back") for verb, ref in changes]


def _around_restarts_of_osds(cluster: Cluster) -> list[Action]:
    actions: list[Action] = [Foreseen("set", "the flag noout", ""), Foreseen("unset", "the flag noout", "")]
    if cluster.release and cluster.report:
        release = RELEASE_NAMES.get(cluster.release.version.major)
        if release and release != cluster.report.osd_map.get("require_osd_release"):
            actions.append(Foreseen("require", f"the release {release} of all OSDs", ""))
    return actions
