"""The Kubernetes objects of a store's gateways."""

from __future__ import annotations

from ...._core.objects import Json, dig, digest, labels_of, merged
from ...._kube.api_types import SERVICE
from ...._kube.live import Live
from ... import names
from ...model.cluster import Cluster
from ...model.daemon_pods import pods_of
from ...pods import containers, health_probes, keyrings, metadata, service_pods
from ...pods.mounts import DAEMON_MOUNTS, Mount, keyring_mount
from ...spec.services.object_store import ObjectStoreSpec
from . import rgw_names, rgw_options
from .rgw_options import Secrets

# A gateway that is told to stop keeps serving until every node has taken it out of the Service.
_DRAIN_SECONDS = 5


def service(cluster: Cluster, store: str, spec: ObjectStoreSpec) -> Json:
    ports = [
        {"name": scheme, "port": port.of_service, "targetPort": scheme}
        for scheme, port in rgw_options.ports(cluster, store, spec).items()
    ]
    selector = metadata.daemon_selector(cluster, "rgw", rgw_names.daemon_id(store))
    name = rgw_names.service_name(store)
    body = SERVICE.build(
        cluster.ref.namespace, name, _labels(cluster, store), spec={"selector": selector, "ports": ports}
    )
    return merged({"metadata": spec.gateway.service.as_json()}, body)


def has_rooks_service(cluster: Cluster, store: str) -> bool:
    """Whether the store's Service is still as Rook made it."""
    live = cluster.get("Service", rgw_names.service_name(store))
    return any(isinstance(port.get("targetPort"), int) for port in dig(live, "spec", "ports", default=()))


def deployment(cluster: Cluster, store: str, spec: ObjectStoreSpec, secrets: Secrets) -> Json:
    gateway = spec.gateway
    mounts = _mounts(store, spec)
    container = _container(cluster, store, spec, secrets, mounts)
    on_host = rgw_options.is_on_host(cluster, spec)
    pod = service_pods.template(cluster, "rgw", gateway, _labels(cluster, store), container, mounts, on_host)
    if secrets:  # a gateway reads them only when it starts, so a change to one must restart it
        annotations = {"daytwo.io/secrets": digest([cluster.admin.identity.fsid, secrets])}
        pod = merged(pod, {"metadata": {"annotations": annotations}})

    body = service_pods.deployment(cluster, "rgw", rgw_names.daemon_id(store), gateway, pod)
    strategy = {"type": "RollingUpdate", "rollingUpdate": _rolling_update(spec, on_host)}
    return merged(body, {"spec": {"replicas": gateway.instances, "strategy": strategy}})


def existing(cluster: Cluster, store: str) -> list[Json]:
    """The store's existing disruption budget, Deployment and Service."""
    objects = list(service_pods.existing_budgets(cluster, "rgw", store))
    if live_deployment := existing_deployment(cluster, store):
        objects.append(live_deployment)
    if live_service := cluster.get("Service", rgw_names.service_name(store)):
        objects.append(live_service)
    return objects


def existing_deployment(cluster: Cluster, store: str) -> Json | None:
    return cluster.get("Deployment", names.daemon("rgw", rgw_names.daemon_id(store)))


def count_pods(cluster: Cluster, store: str, live: Live) -> int:
    return len([pod for pod in pods_of(cluster, live) if labels_of(pod).get(rgw_names.LABEL) == store])


def _labels(cluster: Cluster, store: str) -> dict[str, str]:
    """Rook's labels, which name the store."""
    return {
        **metadata.daemon_labels(cluster, "rgw", store),
        rgw_names.LABEL: store,
        "app.kubernetes.io/part-of": store,
    }


def _mounts(store: str, spec: ObjectStoreSpec) -> list[Mount]:
    gateway = spec.gateway
    keyring = keyring_mount(keyrings.keyring_name("rgw", rgw_names.daemon_id(store)))
    mounts = [*DAEMON_MOUNTS, keyring]
    if gateway.certificate:
        mounts.append(("certificate", rgw_options.CERTIFICATE_PATH, {"secret": {"secretName": gateway.certificate}}))
    for index, extra in enumerate(gateway.additional_volume_mounts):
        mounts.append((f"extra-{index}", f"/var/rgw/{extra.sub_path.strip('/')}", extra.volume_source))
    return mounts


def _container(cluster: Cluster, store: str, spec: ObjectStoreSpec, secrets: Secrets, mounts: list[Mount]) -> Json:
    command_line = rgw_options.command_line(cluster, store, spec, secrets)
    user = rgw_names.entity(cluster, store).removeprefix("client.")
    container = containers.daemon_container(
        cluster, "rgw", user, command_line.arguments, mounts, spec.gateway.resources
    )

    ports = rgw_options.ports(cluster, store, spec)
    container["env"] = [*container["env"], *command_line.variables]
    container["ports"] = [{"name": scheme, "containerPort": port.of_container} for scheme, port in ports.items()]
    container["lifecycle"] = {**container["lifecycle"], "preStop": {"sleep": {"seconds": _DRAIN_SECONDS}}}

    del container["livenessProbe"]  # a busy gateway is not restarted
    first_port = next(iter(ports))
    is_listening = {"tcpSocket": {"port": first_port}}
    container["startupProbe"] = {**is_listening, "periodSeconds": 2, "failureThreshold": 300}
    container["readinessProbe"] = {**is_listening, "periodSeconds": 10}
    given = {"startupProbe": spec.health_check.startup_probe, "readinessProbe": spec.health_check.readiness_probe}
    health_probes.adjust_probes(container, given, is_listening)
    return container


def _rolling_update(spec: ObjectStoreSpec, on_host: bool) -> Json:
    """Lets a second pod start beside the only one, unless the two would compete for a node or its ports."""
    if spec.gateway.instances == 1 and not on_host and not _has_required_anti_affinity(spec):
        return {"maxSurge": 1, "maxUnavailable": 0}
    return {"maxSurge": 0, "maxUnavailable": 1}


def _has_required_anti_affinity(spec: ObjectStoreSpec) -> bool:
    placement = spec.gateway.placement
    return bool(placement and placement.pod_anti_affinity and placement.pod_anti_affinity.required)
