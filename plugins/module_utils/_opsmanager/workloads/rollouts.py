"""Rolling one StatefulSet of the application or of the backup daemons."""

from __future__ import annotations

from ..._core.objects import Json
from ..._engine.plan import Action, Plan
from ..._kube.workloads import is_rolled_out, is_terminating, pod_is_ready
from ..model.workload import ServerWorkload
from . import applying, pods


def rollout(workload: ServerWorkload, objects: list[Json], container: str) -> Plan:
    """Writes the objects, restarts the pods that hold the rollout up, and then waits for it to end."""
    wanted = applying.wanted_stateful_set(objects, workload)
    restarts = _restart_stuck_pods(workload, wanted, container) if wanted else []
    if writes := applying.writes(objects, workload):
        return Plan(actions=writes, later=pods.if_still_stuck(restarts))
    if not wanted:
        return Plan(waiting_for=f"the pods of {workload.name} to go") if workload.pods else Plan()
    if restarts and pods.is_observed(workload.live):
        return Plan(actions=restarts)
    return _wait_until_rolled_out(workload, wanted)


def _restart_stuck_pods(workload: ServerWorkload, wanted: Json, container: str) -> list[Action]:
    """Restarts the outdated pods that are not ready, because a StatefulSet never replaces those."""
    stuck = [pod for pod in workload.pods if _is_stuck(pod, container) and pods.is_outdated(pod, wanted, workload.live)]
    return workload.cluster.route(pods.restart_stuck(pod) for pod in stuck)


def _is_stuck(pod: Json, container: str) -> bool:
    if pod_is_ready(pod) or is_terminating(pod):
        return False
    # One that is still starting may be migrating the database.
    status = pods.container_status(pod, container)
    is_starting = pods.runs(pod, container) and not status.get("started") and not status.get("restartCount")
    return not is_starting


def _wait_until_rolled_out(workload: ServerWorkload, wanted: Json) -> Plan:
    if is_rolled_out(workload.live) and not any(is_terminating(pod) for pod in workload.pods):
        return Plan()
    updated = [pod for pod in workload.pods if pod_is_ready(pod) and not pods.is_outdated(pod, wanted, workload.live)]
    progress = f"{len(updated)} of {wanted['spec']['replicas']} ready"
    return Plan(waiting_for=f"{workload.name}: {progress}", troubles=workload.troubles)
