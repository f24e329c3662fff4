"""The Services of the application database."""

from __future__ import annotations

from collections.abc import Mapping

from ..._core.objects import Json, present
from ..model.state import OpsManagerState
from ..model.workload import AppDbWorkload
from ..spec.appdb import ExternalAccess
from ..workloads import stateful_sets
from ..workloads.overrides import overridden
from .members import host_of


def appdb_services(state: OpsManagerState, workload: AppDbWorkload, replicas: int) -> list[Json]:
    """Builds the headless Service, and those that each pod has with several clusters or with external access."""

    def service(name: str, selector: Mapping[str, str], **spec: object) -> Json:
        # Members must find each other before any is ready.
        spec |= {"selector": selector, "publishNotReadyAddresses": True}
        return stateful_sets.service(state, name, workload.part_label, {"mongodb": state.appdb_spec.port}, **spec)

    all_pods = stateful_sets.selector(workload.own_service)
    access = state.appdb_spec.external_access_in(workload.entry)
    objects = [service(workload.own_service, all_pods, clusterIP="None")]
    for ordinal in range(replicas):
        pod = workload.pod_name(ordinal)
        one_pod = {**all_pods, "statefulset.kubernetes.io/pod-name": pod}
        if workload.cluster_name:
            objects.append(service(f"{pod}-svc", one_pod))
        if access:
            external = service(f"{pod}-svc-external", one_pod, type="LoadBalancer")
            objects.append(overridden(external, _external_settings(state, workload, access, ordinal)))
    return objects


def _external_settings(state: OpsManagerState, workload: AppDbWorkload, access: ExternalAccess, ordinal: int) -> Json:
    """Returns what the user has set for a pod's external Service, with the placeholders filled in."""
    pod = workload.pod_name(ordinal)
    host = host_of(state, workload, pod)
    placeholders = {
        "resourceName": state.names.appdb,
        "namespace": state.ref.namespace,
        "podIndex": ordinal,
        "podName": pod,
        "statefulSetName": workload.name,
        "externalServiceName": f"{pod}-svc-external",
        "mongodProcessDomain": host.partition(".")[2],
        "mongodProcessFQDN": host,
        "clusterName": workload.cluster_name,
        "clusterIndex": workload.cluster_index or 0,
    }

    def filled_in(text: str) -> str:
        for name, value in placeholders.items():
            text = text.replace("{" + name + "}", str(value))
        return text

    annotations = {key: filled_in(text) for key, text in access.external_service.annotations.items()}
    return {"metadata": present({"annotations": annotations}), "spec": access.external_service.spec}
