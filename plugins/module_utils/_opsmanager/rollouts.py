"""Rolling one StatefulSet of the application or of the daemons."""

from __future__ import annotations

from .._core.objects import Json
from .._engine.plan import Plan
from .._kube.workloads import is_rolled_out, is_terminating, pod_is_ready
from . import workloads
from .spec import ApplicationCluster
from .state import Site


def rollout(site: Site[ApplicationCluster], objects: list[Json], container: str) -> Plan:
    wanted = next((body for body in workloads.as_applied(objects, site) if body["kind"] == "StatefulSet"), None)
    stuck = [pod for pod in site.pods if wanted and _holds_it_up(pod, container, wanted, site)]
    revivals = site.cluster.there(map(workloads.revival, stuck))
    if actions := [*workloads.writes(objects, site), *workloads.growth(objects, site)]:
        return Plan(actions=actions, later=workloads.if_still_down(revivals))
    if not wanted:
        return Plan(waiting_for=f"the pods of {site.stateful_set} to go" if site.pods else "")
    if revivals and workloads.is_seen(site.live):
        return Plan(actions=revivals)
    if is_rolled_out(site.live) and not any(map(is_terminating, site.pods)):
        return Plan()
    updated = sum(pod_is_ready(pod) and not workloads.is_outdated(pod, wanted, site.live) for pod in site.pods)
    return Plan(
        waiting_for=f"{site.stateful_set}: {updated} of {wanted['spec']['replicas']} ready", troubles=site.troubles
    )


def _holds_it_up(pod: Json, container: str, wanted: Json, site: Site[ApplicationCluster]) -> bool:
    """A StatefulSet never replaces a pod that is not ready. One that is still starting may be migrating."""
    seen = workloads.container_state(pod, container)
    is_starting = workloads.runs(pod, container) and not (seen.get("started") or seen.get("restartCount"))
    is_idle = not (pod_is_ready(pod) or is_terminating(pod) or is_starting)
    return is_idle and workloads.is_outdated(pod, wanted, site.live)
