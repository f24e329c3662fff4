"""An object store's gateways and their Service."""

from __future__ import annotations

from collections.abc import Mapping

from .._core.errors import Refusal
from .._core.objects import Json, Ref, decoded, digest, merged, present
from .._engine.converge import applies
from .._engine.plan import Plan, in_turn
from .._kube.api_types import SECRET, SERVICE
from .._kube.live import Live
from . import names, pods, rolling, service_pods
from .admin import tool
from .cluster import Cluster
from .spec_objects import ObjectStoreSpec

CAPS = {"mon": "allow rw", "osd": "allow rwx", "mgr": "allow rw"}
LABEL = "rook_object_store"
_CERTIFICATE_PATH = "/etc/ceph-tls"
# A gateway that is told to stop keeps serving until every node has taken it out of the Service.
_DRAIN_SECONDS = 5
_APIS_BUT_S3 = ("s3website", "swift", "swift_auth", "admin", "sts", "iam", "notifications")


def scope(store: str) -> list[str]:
    """As in Rook, a store is its own realm, zone group and zone."""
    return [f"--rgw-{level}={store}" for level in ("realm", "zonegroup", "zone")]


def daemon_id(store: str) -> str:
    return f"{store}-a"


def service_host(namespace: str, store: str) -> str:
    return f"{names.daemon('rgw', store)}.{namespace}.svc"


def listener(spec: ObjectStoreSpec) -> tuple[str, int]:
    """The Service's scheme and port."""
    return ("http", spec.gateway.port) if spec.gateway.port else ("https", spec.gateway.secure_port)


def endpoint(namespace: str, store: str, spec: ObjectStoreSpec) -> tuple[str, str, int]:
    """The scheme, host and port that clients are told."""
    if advertised := spec.hosting.advertise_endpoint:
        return "https" if advertised.use_tls else "http", advertised.dns_name, advertised.port
    scheme, port = listener(spec)
    return scheme, service_host(namespace, store), port


def read_secrets(namespace: str, spec: ObjectStoreSpec, live: Live) -> dict[str, dict[str, str]]:
    used = {spec.gateway.certificate, *(each.name for each in spec.gateway.rgw_config_from_secret.values())}
    return {name: decoded(live.given(SECRET, namespace, name)) for name in sorted(used - {""})}


def _is_on_host(cluster: Cluster, spec: ObjectStoreSpec) -> bool:
    return cluster.spec.network.on_host if spec.gateway.host_network is None else spec.gateway.host_network


def _ports(cluster: Cluster, spec: ObjectStoreSpec) -> dict[str, tuple[int, int]]:
    """The Service's port and the gateway's, by scheme."""
    gateway = spec.gateway
    outer = {"http": (gateway.port, 8080), "https": (gateway.secure_port if gateway.certificate else 0, 8443)}
    return {
        name: (port, port if _is_on_host(cluster, spec) else inner) for name, (port, inner) in outer.items() if port
    }


def _labels(cluster: Cluster, store: str) -> dict[str, str]:
    """Rook's, which name the store. Only ceph_daemon_id differs: it is in the Deployment's selector."""
    of_the_store = (LABEL, "rgw", "app.kubernetes.io/instance", "app.kubernetes.io/part-of")
    return pods.daemon_labels(cluster, "rgw", daemon_id(store)) | dict.fromkeys(of_the_store, store)


def service(cluster: Cluster, store: str, spec: ObjectStoreSpec) -> Json:
    ports = [
        {"name": name, "port": outer, "targetPort": name} for name, (outer, _inner) in _ports(cluster, spec).items()
    ]
    labels = _labels(cluster, store) | {names.DAEMON_ID: store}
    selector = pods.daemon_selector(cluster, "rgw", daemon_id(store))
    body = SERVICE.build(
        cluster.ref.namespace, names.daemon("rgw", store), labels, spec={"selector": selector, "ports": ports}
    )
    return merged({"metadata": spec.gateway.service.as_json()}, body)


def _frontend(cluster: Cluster, spec: ObjectStoreSpec, secrets: Mapping[str, Mapping[str, str]]) -> str:
    ports, name = _ports(cluster, spec), spec.gateway.certificate
    words = ["beast", *([f"port={ports['http'][1]}"] if "http" in ports else [])]
    if "https" in ports:
        if {"tls.crt", "tls.key"} <= secrets[name].keys() or not spec.gateway.ssl_certificate_ref:
            files = {"ssl_certificate": "tls.crt", "ssl_private_key": "tls.key"}
        elif "cert" in secrets[name]:
            files = {"ssl_certificate": "cert"}
        else:
            raise Refusal(f"spec.gateway.sslCertificateRef: no Secret {name} with tls.crt and tls.key, or with cert")
        words += [
            f"ssl_port={ports['https'][1]}",
            *(f"{key}={_CERTIFICATE_PATH}/{file}" for key, file in files.items()),
        ]
    return " ".join(words)


def _implied_options(namespace: str, store: str, spec: ObjectStoreSpec) -> dict[str, str]:
    """From `hosting` and `protocols`."""
    advertised, protocols, swift = spec.hosting.advertise_endpoint, spec.protocols, spec.protocols.swift
    hosts = [*([advertised.dns_name] if advertised else []), *spec.hosting.dns_names]
    if hosts:  # a name that is not listed would be taken for a bucket's
        hosts.append(service_host(namespace, store))
    has_no_s3 = protocols.s3.enabled is False or swift.url_prefix == "/"
    switches = {"account_in_url": swift.account_in_url, "versioning_enabled": swift.versioning_enabled}
    return present(
        {
            "rgw_dns_name": ",".join(dict.fromkeys(hosts)),
            "rgw_enable_apis": ",".join(protocols.enable_apis or (_APIS_BUT_S3 if has_no_s3 else ())),
            "rgw_swift_url_prefix": swift.url_prefix,
            **{f"rgw_swift_{name}": str(on).lower() for name, on in switches.items() if on is not None},
        }
    )


def deployment(cluster: Cluster, store: str, spec: ObjectStoreSpec, secrets: Mapping[str, Mapping[str, str]]) -> Json:
    gateway, name, ports = spec.gateway, daemon_id(store), _ports(cluster, spec)
    mounts = [*pods.DAEMON, pods.keyring_mount(service_pods.keyring_name("rgw", name))]
    if gateway.certificate:
        mounts.append(("certificate", _CERTIFICATE_PATH, {"secret": {"secretName": gateway.certificate}}))
    for index, extra in enumerate(gateway.additional_volume_mounts):
        mounts.append((f"extra-{index}", f"/var/rgw/{extra.sub_path.strip('/')}", extra.volume_source))
    # The last of two flags wins, so the user's own options come after the implied ones.
    given = _implied_options(cluster.ref.namespace, store, spec) | gateway.rgw_config | gateway.rgw_command_flags
    options = {key: pods.literal(value) for key, value in given.items()}
    variables = []
    for index, (key, source) in enumerate(gateway.rgw_config_from_secret.items()):
        if source.key in secrets[source.name]:
            options[key] = f"$(RGW_OPTION_{index})"
            variables.append(pods.from_secret(f"RGW_OPTION_{index}", source.name, source.key))
        elif not source.optional:
            raise Refusal(f"spec.gateway.rgwConfigFromSecret.{key}: no Secret {source.name} with the key {source.key}")
    arguments = [
        f"--keyring={pods.KEYRING_PATH}",
        f"--rgw-frontends={_frontend(cluster, spec, secrets)}",
        *scope(store),
    ]
    arguments += [f"--{key.replace(' ', '_')}={value}" for key, value in options.items()]
    container = pods.daemon_container(
        cluster, "rgw", entity(store).removeprefix("client."), arguments, mounts, gateway.resources
    )
    del container["livenessProbe"]
    listening = {"tcpSocket": {"port": next(iter(ports))}}
    container |= {
        "env": container["env"] + variables,
        "ports": [{"name": scheme, "containerPort": inner} for scheme, (_outer, inner) in ports.items()],
        "lifecycle": {**container["lifecycle"], "preStop": {"sleep": {"seconds": _DRAIN_SECONDS}}},
        "startupProbe": {**listening, "periodSeconds": 2, "failureThreshold": 300},
        "readinessProbe": {**listening, "periodSeconds": 10},
    }
    pods.adjust_probes(
        container,
        {"startupProbe": spec.health_check.startup_probe, "readinessProbe": spec.health_check.readiness_probe},
        listening,
    )
    labels = _labels(cluster, store)
    pod = service_pods.template(cluster, "rgw", gateway, labels, container, mounts, _is_on_host(cluster, spec))
    if secrets:  # read once, at the start
        pod = merged(
            pod, {"metadata": {"annotations": {"daytwo.io/secrets": digest([cluster.admin.identity.fsid, secrets])}}}
        )
    # A second pod can start beside the only one, unless they would compete for a node or its ports.
    can_surge = gateway.instances == 1 and not _is_on_host(cluster, spec) and not _has_required_anti_affinity(spec)
    pace = {"maxSurge": int(can_surge), "maxUnavailable": int(not can_surge)}
    changes = {"replicas": gateway.instances, "strategy": {"type": "RollingUpdate", "rollingUpdate": pace}}
    return merged(service_pods.deployment(cluster, "rgw", name, gateway, pod), {"spec": changes})


def _has_required_anti_affinity(spec: ObjectStoreSpec) -> bool:
    placement = spec.gateway.placement
    return bool(placement and placement.pod_anti_affinity and placement.pod_anti_affinity.required)


def admin_tool(store: str, *arguments: str, harmless: tuple[int, ...] = ()) -> Json:
    return tool("radosgw-admin", *arguments, *scope(store), harmless=harmless)


def entity(store: str) -> str:
    return f"client.rgw.{store}.a"


def objects_of(cluster: Cluster, store: str) -> list[Json]:
    refs = [
        Ref("Deployment", cluster.ref.namespace, names.daemon("rgw", daemon_id(store))),
        Ref("Service", cluster.ref.namespace, names.daemon("rgw", store)),
    ]
    found = [cluster.existing[ref] for ref in refs if ref in cluster.existing]
    return [*service_pods.existing_budgets(cluster, "rgw", store), *found]


def plan(cluster: Cluster, store: str, spec: ObjectStoreSpec, secrets: Mapping[str, Mapping[str, str]]) -> Plan:
    name = daemon_id(store)
    live = cluster.daemons("rgw").get(name)
    is_serving = bool(live and live.get("status", {}).get("availableReplicas")) or not spec.gateway.instances
    fleet = rolling.sort_fleet(
        cluster, "rgw", {name: deployment(cluster, store, spec, secrets)}, lambda _name: is_serving
    )
    key = service_pods.key(cluster, service_pods.keyring_name("rgw", name), entity(store), CAPS)
    budget = service_pods.budget(cluster, "rgw", store, {LABEL: store}, spec.gateway.instances)
    certificate = spec.gateway.certificate
    is_unsigned = certificate and not secrets[certificate]
    signing = f"the Secret {certificate}, which OpenShift makes for the Service's annotation" if is_unsigned else ""
    return in_turn(
        [*key, *applies([service(cluster, store, spec)], cluster.existing), *budget],
        Plan(waiting_for=signing),
        rolling.roll(cluster, fleet, lambda: ([name], "")),
    )
