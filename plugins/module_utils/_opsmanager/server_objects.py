"""The Kubernetes objects of the application and of the backup daemons, which run the same image."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .._core.objects import Json, Ref, annotation, dig, merged, present
from .._kube.api_types import SERVICE_ACCOUNT
from .._kube.pod_specs import quantity
from .._kube.workloads import is_rolled_out
from . import authorities, automation, certificates, claims, keys, names, workloads
from .clusters import Cluster
from .names import APPLICATION, APPLICATION_TLS_FOLDER, HOME
from .overrides import overridden
from .shape import Shape
from .spec import ApplicationCluster, Connectivity
from .spec_backup import Daemons, Logging
from .spec_shared import Claim, StatefulSetOverride
from .state import Site, State
from .workloads import CONFINED, mount, secret_volume, variables

_SCRATCH = ("/tmp", "/etc/mongodb-mms", *(f"{HOME}/{name}" for name in ("conf", "logs", "tmp", "mongodb-releases")))
_DAEMON_PORT, _QUERY_PORT = 8090, 25999
_HEAP_SHARE = 0.9


@dataclass(frozen=True)
class _Role:
    """Where a daemon differs from the application."""

    container: Json
    variables: Mapping[str, object]
    jvm_variable: str
    jvm_parameters: Sequence[str]
    stop_verb: str
    grace_seconds: int
    logging: Logging
    overrides: Sequence[StatefulSetOverride]
    spec: Json


def _files(state: State, logging: Logging | None) -> dict[str, str]:
    """By the path at which they are mounted."""
    backup, inputs = state.spec.backup, state.inputs
    files = {}
    if backup.enabled and (kmip := backup.encryption.kmip):
        field = "spec.backup.encryption.kmip"
        files[f"{HOME}/kmip/server/ca.pem"] = inputs.text("ConfigMap", kmip.server.ca, "ca.pem", field)
        for name in inputs.kmip_clients:
            files[f"{HOME}/kmip/client/{name}/tls.crt"] = inputs.text("Secret", name, "tls.crt", field)
    if name := backup.queryable_backup_secret_ref.name:
        files["/certs/queryable.pem"] = inputs.text(
            "Secret", name, "queryable.pem", "spec.backup.queryableBackupSecretRef"
        )
    logs = {"logback.xml": logging.log_back_ref, "logback-access.xml": logging.log_back_access_ref} if logging else {}
    for key, given in logs.items():
        if given.name:
            files[f"{HOME}/conf-template/{key}"] = inputs.text("ConfigMap", given.name, key, "logging")
    return {path: f"{text}\n" for path, text in files.items()}


def _pems(state: State, shape: Shape) -> list[certificates.Pem]:
    return [certificates.certificate(state, of_appdb=False), authorities.trusted(state, shape)]


def _key_of(text: str) -> str:
    return certificates.Pem(text).file


def shared(state: State, shape: Shape, cluster: Cluster) -> list[Json]:
    """Once in each cluster. Files are named by their content, so that a pod that restarts finds its own."""
    files = [
        text for logging in (state.spec.logging, state.spec.backup.logging) for text in _files(state, logging).values()
    ]
    sites = [site for site in (*state.application_sites, *state.daemon_sites) if site.cluster is cluster and site.live]
    in_use = {name for site in sites for pod in site.pods for name in annotation(pod, names.FILES_ANNOTATION).split()}
    at_rest = all(is_rolled_out(site.live) for site in sites)
    live = cluster.live("Secret", state.names.application_tls)
    wanted = [*_pems(state, shape), *map(certificates.Pem, files)]
    uri = {"connectionString": automation.connection_string(state, shape)}
    objects = [
        state.build(SERVICE_ACCOUNT, state.names.of("app"), APPLICATION),
        state.secret(state.names.connection_string, APPLICATION, uri),
    ]
    if any(wanted):
        kept = certificates.beside_the_old(wanted, live, in_use if at_rest else None)
        objects.append(state.secret(state.names.application_tls, APPLICATION, kept))
    return objects


def _properties(state: State, site: Site[ApplicationCluster], shape: Shape) -> dict[str, object]:
    spec, (certificate, appdb_authority) = state.spec, _pems(state, shape)
    properties: dict[str, object] = {
        "mms.centralUrl": state.url(site.entry.cluster_domain),
        "mms.featureControls.enable": True,
        "automation.versions.directory": f"{HOME}/mongodb-releases/",
    }
    if certificate:
        properties["mms.https.PEMKeyFile"] = f"{APPLICATION_TLS_FOLDER}/{certificate.file}"
    if appdb_authority:
        properties |= {"mongo.ssl": True, "mongodb.ssl.CAFile": f"{APPLICATION_TLS_FOLDER}/{appdb_authority.file}"}
    if spec.backup.enabled and (kmip := spec.backup.encryption.kmip):
        host, _colon, port = kmip.server.url.rpartition(":")
        server = {"host": host, "port": port, "ca.file": f"{HOME}/kmip/server/ca.pem"}
        properties |= {f"backup.kmip.server.{name}": value for name, value in server.items()}
    if spec.backup.queryable_backup_secret_ref.name:
        properties["brs.queryable.pem"] = "/certs/queryable.pem"
    given = {**spec.configuration, **site.entry.configuration}
    return properties | {name: value.rstrip("\n") if isinstance(value, str) else value for name, value in given.items()}


def _heap(container: Json, given: Sequence[str]) -> list[str]:
    limit = quantity(dig(container, "resources", "limits", "memory"))
    request = quantity(dig(container, "resources", "requests", "memory")) or limit
    # One of ours beside one of the user's could put the minimum above the maximum.
    if not limit or not request or any(each.startswith(("-Xmx", "-Xms")) for each in given):
        return []
    return [f"{flag}{int(float(size) * _HEAP_SHARE / 2**20)}m" for flag, size in (("-Xmx", limit), ("-Xms", request))]


def _stateful_set(state: State, site: Site[ApplicationCluster], shape: Shape, service: str, role: _Role) -> Json:
    files, pems = _files(state, role.logging), [pem for pem in _pems(state, shape) if pem]
    scratch = {path.strip("/").replace("/", "-"): path for path in _SCRATCH}
    properties = {
        f"OM_PROP_{name.replace('.', '_')}": value for name, value in sorted(_properties(state, site, shape).items())
    }
    scripts = mount("ops-manager-scripts", "/opt/scripts")
    container = {
        "image": state.image("mongodb-enterprise-ops-manager-ubi", state.spec.version),
        "command": ["/opt/scripts/docker-entry-point.sh"],
        "env": variables({**properties, "ENABLE_IRP": True, **role.variables}),
        "resources": {"limits": {"memory": "5G"}},
        "lifecycle": {"preStop": {"exec": {"command": ["/bin/sh", "-c", f"{HOME}/bin/mongodb-mms {role.stop_verb}"]}}},
        "securityContext": CONFINED,
        "volumeMounts": [
            scripts,
            mount("gen-key", f"{HOME}/.mongodb-mms"),
            mount("mongodb-uri", f"{HOME}/.mongodb-mms-connection-string"),
            *(mount("scratch", path, name) for name, path in scratch.items()),
            *([mount("files", APPLICATION_TLS_FOLDER)] if pems else []),
            *(mount("files", path, _key_of(text)) for path, text in files.items()),
        ],
    }
    tools = {
        "name": "mongodb-kubernetes-init-ops-manager",
        "image": state.image("mongodb-kubernetes-init-ops-manager", names.INIT_VERSION),
        "securityContext": CONFINED,
        "volumeMounts": [scripts],
    }
    annotations = {
        names.VERSION_ANNOTATION: state.spec.version,
        "connectionStringHash": keys.fingerprint(state, automation.connection_string(state, shape)),
        names.USES_TLS_ANNOTATION: "true" if state.spec.application_database.security.uses_tls else "",
        names.FILES_ANNOTATION: " ".join([*(pem.file for pem in pems), *map(_key_of, files.values())]),
    }
    pod = {
        "serviceAccountName": names.IRSA_ACCOUNT if state.spec.backup.uses_irsa else state.names.of("app"),
        "automountServiceAccountToken": False,
        "terminationGracePeriodSeconds": role.grace_seconds,
        "initContainers": [tools],
        "containers": [overridden(container, role.container)],
        "volumes": [
            {"name": "ops-manager-scripts", "emptyDir": {}},
            {"name": "scratch", "emptyDir": {}},
            secret_volume("gen-key", state.names.encryption_key),
            secret_volume("mongodb-uri", state.names.connection_string),
            *([secret_volume("files", state.names.application_tls)] if pems or files else []),
        ],
    }
    spec = {**role.spec, "template": {"metadata": {"annotations": present(annotations)}, "spec": pod}}
    body = workloads.stateful_set(state, site, service, spec, role.overrides)
    main = body["spec"]["template"]["spec"]["containers"][0]
    jvm = variables({role.jvm_variable: " ".join([*_heap(main, role.jvm_parameters), *role.jvm_parameters])})
    if all(each["name"] != role.jvm_variable for each in main["env"]):
        body = overridden(body, {"spec": {"template": {"spec": {"containers": [{"name": main["name"], "env": jvm}]}}}})
    return body


def application(state: State, site: Site[ApplicationCluster], shape: Shape) -> list[Json]:
    def health(period: int, failures: int) -> Json:
        check = {"path": "/monitor/health", "port": 8080}
        return {"httpGet": check, "periodSeconds": period, "failureThreshold": failures, "timeoutSeconds": 10}

    container = {
        "name": names.SERVER,
        "ports": [{"containerPort": state.spec.port}],
        "startupProbe": health(2, 300),
        "readinessProbe": health(5, 12),
        "livenessProbe": health(30, 24),
    }
    role = _Role(
        container=container,
        variables={},
        jvm_variable="CUSTOM_JAVA_MMS_UI_OPTS",
        jvm_parameters=site.entry.jvm_parameters or state.spec.jvm_parameters,
        stop_verb="stop_mms",
        grace_seconds=300,
        logging=state.spec.logging,
        overrides=(state.spec.stateful_set, site.entry.stateful_set),
        spec={"replicas": site.entry.members},
    )
    return [_stateful_set(state, site, shape, state.names.service, role)] if site.entry.members else []


def daemons(state: State, site: Site[ApplicationCluster], shape: Shape) -> list[Json]:
    if not (count := state.spec.daemons_in(site.entry)):
        return []

    def probe(program: str, period: int, failures: int) -> Json:
        check = {"command": [f"/opt/scripts/{program}"]}
        return {"exec": check, "periodSeconds": period, "failureThreshold": failures, "timeoutSeconds": 10}

    backup, own, name = state.spec.backup, site.entry.backup or Daemons(), f"{site.stateful_set}-svc"
    container = {
        "name": names.DAEMON,
        "startupProbe": probe("backup-daemon-liveness-probe.sh", 2, 300),
        "readinessProbe": probe("backup-daemon-readiness-probe", 3, 10),
        "livenessProbe": probe("backup-daemon-liveness-probe.sh", 30, 10),
        "volumeMounts": [mount("head", names.HEAD_DIRECTORY)],
    }
    head = claims.template("head", own.head_db or backup.head_db or Claim(), "32G")
    role = _Role(
        container=container,
        variables={"BACKUP_DAEMON": "backup", "HEALTH_ENDPOINT_PORT": _DAEMON_PORT},
        jvm_variable="CUSTOM_JAVA_DAEMON_OPTS",
        jvm_parameters=[*(own.jvm_parameters or backup.jvm_parameters), f"-DDAEMON.DEBUG.PORT={_DAEMON_PORT}"],
        stop_verb="stop_backup_daemon",
        grace_seconds=4200,
        logging=backup.logging,
        overrides=(backup.stateful_set, own.stateful_set),
        # A daemon is not ready until it is configured, which must not hold up the others.
        spec={"replicas": count, "podManagementPolicy": "Parallel", "volumeClaimTemplates": [head]},
    )
    ports = {"backup": _query_port(state)}
    headless = workloads.service(state, name, site.own_part, ports, selector=workloads.selector(name), clusterIP="None")
    return [headless, _stateful_set(state, site, shape, name, role)]


def _query_port(state: State) -> int:
    return int(state.spec.configuration.get("brs.queryable.proxyPort", _QUERY_PORT))


def external_service(state: State) -> Ref:
    return Ref("Service", state.ref.namespace, state.names.of("svc-ext"))


def services(state: State, site: Site[ApplicationCluster]) -> list[Json]:
    """Unready pods get no traffic."""
    spec = state.spec

    def service(name: str, given: Connectivity, with_backup: bool) -> Json:
        ports = {"ops-manager": spec.port, **({"backup": _query_port(state)} if with_backup else {})}
        settings = {
            "type": given.type,
            "clusterIP": given.cluster_ip,
            "loadBalancerIP": given.load_balancer_ip,
            "externalTrafficPolicy": given.external_traffic_policy,
        }
        selector = workloads.selector(state.names.service)
        body = workloads.service(state, name, APPLICATION, ports, selector=selector, **present(settings))
        if given.port:
            body["spec"]["ports"][0]["nodePort" if given.type == "NodePort" else "port"] = given.port
        return merged(body, {"metadata": present({"annotations": given.annotations})})

    internal = spec.internal_connectivity or Connectivity(type="ClusterIP", cluster_ip="" if site.name else "None")
    objects = [service(state.names.service, internal, spec.backup.enabled)]
    if external := site.entry.external_connectivity or spec.external_connectivity:
        with_backup = spec.backup.enabled and spec.backup.external_service_enabled
        objects.append(service(external_service(state).name, external, with_backup))
    return objects
