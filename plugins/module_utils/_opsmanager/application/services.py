"""The Services of the application and of the backup daemons. Pods that are not ready get no traffic."""

from __future__ import annotations

from ..._core.objects import Json, Ref, dig, merged, present
from ..._engine.actions import Delete
from ..._engine.converge import applies
from ..._engine.plan import Action
from ..._kube import drift
from ..._kube.workloads import is_terminating
from ..model.state import OpsManagerState
from ..model.workload import ServerWorkload
from ..names import APPLICATION
from ..spec.ops_manager import Connectivity
from ..workloads import stateful_sets

_QUERY_PORT = 25999


def of_application(state: OpsManagerState, workload: ServerWorkload) -> list[Json]:
    backup = state.spec.backup
    services = [_service(state, state.names.service, _internal_connectivity(state, workload), backup.enabled)]
    if external := _external_connectivity(state, workload):
        with_queries = backup.enabled and backup.external_service_enabled
        services.append(_service(state, state.names.external_service, external, with_queries))
    return services


def of_daemons(state: OpsManagerState, workload: ServerWorkload) -> Json:
    name = workload.own_service
    ports = {"backup": _query_port(state)}
    selector = stateful_sets.selector(name)
    return stateful_sets.service(state, name, workload.part_label, ports, selector=selector, clusterIP="None")


def _internal_connectivity(state: OpsManagerState, workload: ServerWorkload) -> Connectivity:
    if state.spec.internal_connectivity:
        return state.spec.internal_connectivity
    # It is headless in a single cluster.
    return Connectivity(type="ClusterIP", cluster_ip="" if workload.cluster_name else "None")


def _external_connectivity(state: OpsManagerState, workload: ServerWorkload) -> Connectivity | None:
    return workload.entry.external_connectivity or state.spec.external_connectivity


def _query_port(state: OpsManagerState) -> int:
    """Returns the port for queryable backups."""
    return int(state.spec.configuration.get("brs.queryable.proxyPort", _QUERY_PORT))


def _service(state: OpsManagerState, name: str, given: Connectivity, with_queries: bool) -> Json:
    ports = {"ops-manager": state.spec.port}
    if with_queries:
        ports["backup"] = _query_port(state)
    settings = {
        "type": given.type,
        "clusterIP": given.cluster_ip,
        "loadBalancerIP": given.load_balancer_ip,
        "externalTrafficPolicy": given.external_traffic_policy,
    }
    selector = stateful_sets.selector(state.names.service)
    body = stateful_sets.service(state, name, APPLICATION, ports, selector=selector, **present(settings))
    if given.port:
        port_field = "nodePort" if given.type == "NodePort" else "port"
        body["spec"]["ports"][0][port_field] = given.port
    return merged(body, {"metadata": present({"annotations": given.annotations})})


def writes(state: OpsManagerState, workload: ServerWorkload) -> list[Action]:
    """Returns the actions that bring the application's Services in one cluster in line with the spec."""
    cluster = workload.cluster
    actions: list[Action] = []
    for wanted in of_application(state, workload):
        live = cluster.existing.get(Ref.of(wanted))
        if live and not drift.is_current(live, wanted) and _changes_cluster_ip(live, wanted):
            actions.append(Delete.of(live, "its address cannot change"))
            actions += applies([wanted], {})
        else:
            actions += applies([wanted], cluster.existing)
    external = cluster.live("Service", state.names.external_service)
    if external and not _external_connectivity(state, workload) and not is_terminating(external):
        actions.append(Delete.of(external, "no longer wanted"))
    return cluster.route(actions)


def _changes_cluster_ip(live: Json, wanted: Json) -> bool:
    old = dig(live, "spec", "clusterIP")
    new = wanted["spec"].get("clusterIP")
    if new:
        return bool(new != old)
    # Any address that Kubernetes has chosen will do, but a headless Service has none.
    return bool(old == "None")
