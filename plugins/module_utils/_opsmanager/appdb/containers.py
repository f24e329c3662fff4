"""The Kubernetes objects of the application database."""

from __future__ import annotations

from collections.abc import Mapping

from .._core.objects import Json, present
from .._kube.api_types import ROLE, ROLE_BINDING, SERVICE_ACCOUNT
from . import claims, moves, names, versions, workloads
from .automation import DOWNLOAD_BASE
from .names import AGENT_LOGS, APPDB
from .overrides import overridden
from .spec_appdb import AppDbCluster, ExternalAccess, Persistence, PodSpec
from .spec_shared import Claim, StatefulSetOverride
from .state import Site, State
from .workloads import CONFINED, from_field, literal, mount, secret_volume, variables

MONITORING_FLAGS = "flags"
_MONGOD_CONFIG = "/data/automation-mongod.conf"
_COPY_TOOLS = "cp /probes/readinessprobe /opt/scripts/ && cp /probes/version-upgrade-hook /hooks/version-upgrade"
# The agent restarts mongod by stopping it, which the kubelet would answer with ever longer waits: hence the loop.
# The hook deletes the pod when that was for a change of version.
_START_MONGOD = f"""trap 'kill $! 2>/dev/null; wait $!; exit 0' TERM
tail -n 0 -F {AGENT_LOGS}/mongodb.log 2>/dev/null &
while true; do
  /hooks/version-upgrade & wait $!
  until [ -f {_MONGOD_CONFIG} ] && [ -f {names.KEYFILE} ]; do sleep 0.5; done
  sleep "$MONGOD_START_DELAY" & wait $!
  mongod -f {_MONGOD_CONFIG} & wait $! || {{ code=$?; sleep 1; exit $code; }}
done
"""
# The agent looks its user up by number.
_NAME_THE_USER = """if ! id -un >/dev/null 2>&1; then
  echo "mongodb:x:$(id -u):$(id -g)::/tmp:/bin/bash" >/tmp/passwd
  export LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_PASSWD=/tmp/passwd NSS_WRAPPER_GROUP=/etc/group
fi
"""
_START_AGENT = _NAME_THE_USER + 'exec /agent/mongodb-agent "$@"\n'
# Its key comes from Ops Manager, long after the pod has started. Waiting for it spares the database a restart.
_FLAGS_FILE = f"{names.CONFIG_FOLDER}/{MONITORING_FLAGS}"
_START_MONITORING = f"""trap 'exit 0' TERM
rm -f /tmp/flags
until [ -s {_FLAGS_FILE} ]; do sleep 1; done
cp {_FLAGS_FILE} /tmp/flags
mapfile -t flags </tmp/flags
set -- "$@" "${{flags[@]}}"
{_START_AGENT}"""
_FLAGS_ARE_CURRENT = f'[ ! -e /tmp/flags ] || [ "$(</tmp/flags)" = "$(<{_FLAGS_FILE})" ]'
_AGENT_RESOURCES = {"requests": {"cpu": "100m", "memory": "400M"}, "limits": {"memory": "500M"}}


def shared(state: State) -> list[Json]:
    """Once in each cluster. The readiness probe and the hook work on their own pod."""
    name = state.names.appdb
    rules = [
        {"apiGroups": [""], "resources": ["secrets"], "resourceNames": [state.names.config], "verbs": ["get"]},
        {"apiGroups": [""], "resources": ["pods"], "verbs": ["get", "patch", "delete"]},
    ]
    role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": name}
    account = {"kind": "ServiceAccount", "name": name, "namespace": state.ref.namespace}
    return [
        state.build(SERVICE_ACCOUNT, name, APPDB),
        state.build(ROLE, name, APPDB, rules=rules),
        state.build(ROLE_BINDING, name, APPDB, roleRef=role, subjects=[account]),
    ]


def of_site(state: State, site: Site[AppDbCluster], replicas: int, version: str) -> list[Json]:
    if not (replicas or site.entry.members):
        return []
    return [*_services(state, site, replicas), _stateful_set(state, site, replicas, version)]


def _services(state: State, site: Site[AppDbCluster], replicas: int) -> list[Json]:
    appdb, headless = state.spec.application_database, f"{site.stateful_set}-svc"

    def service(name: str, selector: Mapping[str, str], **spec: object) -> Json:
        # Members must find each other before any is ready.
        spec |= {"selector": selector, "publishNotReadyAddresses": True}
        return workloads.service(state, name, site.own_part, {"mongodb": appdb.port}, **spec)

    services = [service(headless, workloads.selector(headless), clusterIP="None")]
    for ordinal in range(replicas):
        pod = f"{site.stateful_set}-{ordinal}"
        only_it = {**workloads.selector(headless), "statefulset.kubernetes.io/pod-name": pod}
        if site.name:
            services.append(service(f"{pod}-svc", only_it))
        if access := appdb.access(site.entry):
            external = service(f"{pod}-svc-external", only_it, type="LoadBalancer")
            services.append(overridden(external, _external_settings(state, site, access, ordinal)))
    return services


def _external_settings(state: State, site: Site[AppDbCluster], access: ExternalAccess, ordinal: int) -> Json:
    pod = f"{site.stateful_set}-{ordinal}"
    host = moves.host_of(state, site, pod)
    placeholders = {
        "resourceName": state.names.appdb,
        "namespace": state.ref.namespace,
        "podIndex": ordinal,
        "podName": pod,
        "statefulSetName": site.stateful_set,
        "externalServiceName": f"{pod}-svc-external",
        "mongodProcessDomain": host.partition(".")[2],
        "mongodProcessFQDN": host,
        "clusterName": site.name,
        "clusterIndex": site.index or 0,
    }
    annotations = dict(access.external_service.annotations)
    for name, value in placeholders.items():
        annotations = {key: text.replace(f"{{{name}}}", str(value)) for key, text in annotations.items()}
    return {"metadata": present({"annotations": annotations}), "spec": access.external_service.spec}


def _persistence(state: State, site: Site[AppDbCluster]) -> Persistence:
    """A cluster may have its own sizes and classes."""
    return site.entry.pod_spec.persistence or state.spec.application_database.pod_spec.persistence or Persistence()


def has_separate_claims(state: State, site: Site[AppDbCluster]) -> bool:
    given = _persistence(state, site)
    return bool(given.multiple and not given.single)


def _storage(state: State, site: Site[AppDbCluster]) -> tuple[list[Json], list[Json]]:
    """The claims' templates, and their mounts."""
    given, paths = _persistence(state, site), {"data": "/data", "journal": "/journal", "logs": AGENT_LOGS}
    if has_separate_claims(state, site):
        sizes = {"data": "16G", "journal": "1G", "logs": "3G"}
        templates = [claims.template(name, getattr(given.multiple, name), size) for name, size in sizes.items()]
        return templates, [mount(name, path) for name, path in paths.items()]
    single = claims.template("data", given.single or Claim(), "16G")
    return [single], [mount("data", path, name) for name, path in paths.items()]


def _agent(state: State, site: Site[AppDbCluster], status_port: int, options: Mapping[str, object]) -> list[str]:
    agent = state.spec.application_database.agent
    flags: dict[str, object] = {
        "cluster": f"{names.CONFIG_FOLDER}/{names.CONFIG_FILE}",
        "serveStatusPort": status_port,
        "logLevel": agent.log_level,
        "maxLogFileDurationHrs": agent.max_log_file_duration_hours,
    }
    flags |= {name.lstrip("-"): value for name, value in options.items()}
    own_name = [f"-overrideLocalHost={moves.host_of(state, site, '$(POD_NAME)')}"]
    return [*(literal(f"-{name}=") + literal(value) for name, value in flags.items()), "-noDaemonize", *own_name]


def _stateful_set(state: State, site: Site[AppDbCluster], replicas: int, version: str) -> Json:
    appdb = state.spec.application_database
    templates, storage = _storage(state, site)
    tls = mount("certificates", names.APPDB_TLS_FOLDER)
    shared_mounts = [*storage, tls, mount("keyfile", names.KEYFILE.rpartition("/")[0])]
    identity = [from_field("POD_NAME", "metadata.name"), from_field("POD_NAMESPACE", "metadata.namespace")]
    health_folder, _slash, health_file = names.HEALTH_FILE.rpartition("/")
    limits = {
        name: str(amount)
        for each in (appdb.pod_spec, site.entry.pod_spec)
        for name, amount in present({"cpu": each.cpu, "memory": each.memory}).items()
    }
    mongod = {
        "name": names.MONGOD,
        "image": state.image("mongodb-enterprise-server", versions.server_tag(version)),
        "command": ["/bin/bash", "-c", _START_MONGOD],
        "env": variables({"AGENT_STATUS_FILEPATH": f"/healthstatus/{health_file}", "MONGOD_START_DELAY": 15}),
        "ports": [{"containerPort": appdb.port}],
        "volumeMounts": [
            *shared_mounts,
            mount("health", "/healthstatus"),
            mount("hooks", "/hooks"),
            mount("tmp", "/tmp", "mongod"),
        ],
        **present({"resources": present({"limits": limits})}),
    }
    automation_flags = _agent(
        state, site, 5000, {"healthCheckFilePath": names.HEALTH_FILE, **appdb.agent.startup_options}
    )
    headless = {"HEADLESS_AGENT": "true", "AUTOMATION_CONFIG_MAP": state.names.config}
    agent = {
        "name": names.AGENT,
        "image": state.images.resolve(state.agent_image) or state.image("mongodb-agent", versions.DEFAULT_AGENT),
        "command": ["/bin/bash", "-c", _START_AGENT, "agent"],
        "args": [*automation_flags, "-skipMongoStart", "-useLocalMongoDbTools"],
        "env": identity + variables({**headless, "AGENT_STATUS_FILEPATH": names.HEALTH_FILE}),
        "readinessProbe": {
            "exec": {"command": ["/opt/scripts/readinessprobe"]},
            "periodSeconds": 2,
            "timeoutSeconds": 10,
            "failureThreshold": 15,
        },
        "resources": _AGENT_RESOURCES,
        "volumeMounts": [
            *shared_mounts,
            mount("health", health_folder),
            mount("automation-config", names.CONFIG_FOLDER),
            mount("agent-scripts", "/opt/scripts"),
            mount("tmp", "/tmp", "agent"),
        ],
    }
    monitoring = {
        "name": names.MONITORING_AGENT,
        "image": state.image("mongodb-agent", versions.monitoring_agent(state.spec.version)),
        "command": ["/bin/bash", "-c", _START_MONITORING, "agent"],
        "args": _agent(state, site, 5001, appdb.monitoring_agent.startup_options),
        "env": identity,
        "livenessProbe": {
            "exec": {"command": ["/bin/bash", "-c", _FLAGS_ARE_CURRENT]},
            "periodSeconds": 30,
            "timeoutSeconds": 10,
            "failureThreshold": 2,
        },
        "resources": _AGENT_RESOURCES,
        "volumeMounts": [
            tls,
            mount("monitoring-config", names.CONFIG_FOLDER),
            mount("tmp", "/tmp", "monitoring"),
            mount("tmp", AGENT_LOGS, "monitoring-logs"),
            mount("tmp", DOWNLOAD_BASE, "monitoring-files"),
        ],
    }
    tools = {
        "name": "mongodb-kubernetes-init-database",
        "image": state.image("mongodb-kubernetes-init-database", names.INIT_VERSION),
        "command": ["/bin/sh", "-c", _COPY_TOOLS],
        "volumeMounts": [mount("agent-scripts", "/opt/scripts"), mount("hooks", "/hooks")],
    }
    pod = {
        "serviceAccountName": state.names.appdb,
        "initContainers": [tools | {"securityContext": CONFINED}],
        "containers": [each | {"securityContext": CONFINED} for each in (mongod, agent, monitoring)],
        "volumes": [
            secret_volume("automation-config", state.names.config),
            # Always there, so that turning TLS or monitoring on is a matter of configuration alone.
            secret_volume("certificates", state.names.appdb_tls, optional=True),
            secret_volume("monitoring-config", state.names.monitoring_config, optional=True),
            *({"name": name, "emptyDir": {}} for name in ("keyfile", "health", "hooks", "agent-scripts", "tmp")),
        ],
    }
    spec = {
        "replicas": replicas,
        "podManagementPolicy": "Parallel",
        # Kubernetes knows neither the primary nor the members in other clusters.
        "updateStrategy": {"type": "OnDelete"},
        "template": {"spec": pod},
        "volumeClaimTemplates": templates,
    }
    overrides = [*map(_as_override, (appdb.pod_spec, site.entry.pod_spec)), site.entry.stateful_set]
    return workloads.stateful_set(state, site, f"{site.stateful_set}-svc", spec, overrides)


def _as_override(pod_spec: PodSpec) -> StatefulSetOverride:
    return StatefulSetOverride(spec={"template": pod_spec.pod_template})
