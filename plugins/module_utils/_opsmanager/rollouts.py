"""Rolling one StatefulSet of the application or of the daemons."""

from __future__ import annotations

from .._core.objects import Json
from .._engine.plan import Plan
from .._kube.workloads import is_rolled_out, is_terminating, pod_is_ready
from . import workloads
from .spec import ApplicationCluster
from .state import Site


def rollout(site: Site[ApplicationCluster], objects: list[Json], container: str) -> Plan:
    if actions := [*workloads.writes(objects, site), *workloads.growth(objects, site)]:
        return Plan(actions=actions)
    wanted = next((body for body in workloads.as_applied(objects, site) if body["kind"] == "StatefulSet"), None)
    if not wanted:
        return Plan(waiting_for=f"the pods of {site.stateful_set} to go" if site.pods else "")

    def holds_it_up(pod: Json) -> bool:
        """A StatefulSet never replaces a pod that is not ready. One that is still starting may be migrating."""
        seen = workloads.container_state(pod, container)
        is_starting = workloads.runs(pod, container) and not (seen.get("started") or seen.get("restartCount"))
        is_idle = not (pod_is_ready(pod) or is_terminating(pod) or is_starting)
        return is_idle and workloads.is_seen(site.live) and workloads.is_outdated(pod, wanted, site.live)

    if stuck := [workloads.restart(pod, "it does not run as it is") for pod in site.pods if holds_it_up(pod)]:
        return Plan(actions=site.cluster.there(stuck))
    if is_rolled_out(site.live) and not any(map(is_terminating, site.pods)):
        return Plan()
    updated = sum(pod_is_ready(pod) and not workloads.is_outdated(pod, wanted, site.live) for pod in site.pods)
    return Plan(
        waiting_for=f"{site.stateful_set}: {updated} of {wanted['spec']['replicas']} ready", troubles=site.troubles
    )
