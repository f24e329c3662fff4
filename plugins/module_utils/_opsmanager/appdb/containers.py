"""The containers of a member's pod: mongod, the automation agent and the monitoring agent."""

from __future__ import annotations

from collections.abc import Mapping

from ..._core.objects import Json
from .. import names, versions
from ..model.state import OpsManagerState
from ..model.workload import AppDbWorkload
from ..names import AGENT_LOGS
from ..workloads.pod_templates import UNPRIVILEGED, literal, mount, variable_from_field, variables
from .automation import DOWNLOAD_BASE
from .members import host_of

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


def containers(state: OpsManagerState, workload: AppDbWorkload, version: str, storage_mounts: list[Json]) -> list[Json]:
    shared_mounts = [*storage_mounts, _certificates_mount(), mount("keyfile", names.KEYFILE.rpartition("/")[0])]
    return [
        _mongod(state, workload, version, shared_mounts),
        _automation_agent(state, workload, shared_mounts),
        _monitoring_agent(state, workload),
    ]


def init_container(state: OpsManagerState) -> Json:
    """Builds the container that copies the readiness probe and the upgrade hook out of MongoDB's image."""
    return {
        "name": "mongodb-kubernetes-init-database",
        "image": state.image("mongodb-kubernetes-init-database", names.INIT_VERSION),
        "command": ["/bin/sh", "-c", _COPY_TOOLS],
        "volumeMounts": [mount("agent-scripts", "/opt/scripts"), mount("hooks", "/hooks")],
        "securityContext": UNPRIVILEGED,
    }


def _mongod(state: OpsManagerState, workload: AppDbWorkload, version: str, shared_mounts: list[Json]) -> Json:
    health_file = names.HEALTH_FILE.rpartition("/")[2]
    container: Json = {
        "name": names.MONGOD,
        "image": state.image("mongodb-enterprise-server", versions.server_tag(version)),
        "command": ["/bin/bash", "-c", _START_MONGOD],
        "env": variables({"AGENT_STATUS_FILEPATH": f"/healthstatus/{health_file}", "MONGOD_START_DELAY": 15}),
        "ports": [{"containerPort": state.appdb_spec.port}],
        "volumeMounts": [
            *shared_mounts,
            mount("health", "/healthstatus"),
            mount("hooks", "/hooks"),
            mount("tmp", "/tmp", "mongod"),
        ],
    }
    if limits := _mongod_limits(state, workload):
        container["resources"] = {"limits": limits}
    container["securityContext"] = UNPRIVILEGED
    return container


def _mongod_limits(state: OpsManagerState, workload: AppDbWorkload) -> dict[str, str]:
    """Returns the limits in the spec. A cluster's own win over those for all clusters."""
    limits = {}
    for pod_spec in (state.appdb_spec.pod_spec, workload.entry.pod_spec):
        if pod_spec.cpu:
            limits["cpu"] = str(pod_spec.cpu)
        if pod_spec.memory:
            limits["memory"] = str(pod_spec.memory)
    return limits


def _automation_agent(state: OpsManagerState, workload: AppDbWorkload, shared_mounts: list[Json]) -> Json:
    options = {"healthCheckFilePath": names.HEALTH_FILE, **state.appdb_spec.agent.startup_options}
    settings = {
        "HEADLESS_AGENT": "true",
        "AUTOMATION_CONFIG_MAP": state.names.config,
        "AGENT_STATUS_FILEPATH": names.HEALTH_FILE,
    }
    health_folder = names.HEALTH_FILE.rpartition("/")[0]
    return {
        "name": names.AGENT,
        "image": state.images.resolve(state.agent_image) or state.image("mongodb-agent", versions.DEFAULT_AGENT),
        "command": ["/bin/bash", "-c", _START_AGENT, "agent"],
        "args": [*_agent_flags(state, workload, 5000, options), "-skipMongoStart", "-useLocalMongoDbTools"],
        "env": _pod_identity() + variables(settings),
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
        "securityContext": UNPRIVILEGED,
    }


def _monitoring_agent(state: OpsManagerState, workload: AppDbWorkload) -> Json:
    return {
        "name": names.MONITORING_AGENT,
        "image": state.image("mongodb-agent", versions.monitoring_agent(state.spec.version)),
        "command": ["/bin/bash", "-c", _START_MONITORING, "agent"],
        "args": _agent_flags(state, workload, 5001, state.appdb_spec.monitoring_agent.startup_options),
        "env": _pod_identity(),
        "livenessProbe": {
            "exec": {"command": ["/bin/bash", "-c", _FLAGS_ARE_CURRENT]},
            "periodSeconds": 30,
            "timeoutSeconds": 10,
            "failureThreshold": 2,
        },
        "resources": _AGENT_RESOURCES,
        "volumeMounts": [
            _certificates_mount(),
            mount("monitoring-config", names.CONFIG_FOLDER),
            mount("tmp", "/tmp", "monitoring"),
            mount("tmp", AGENT_LOGS, "monitoring-logs"),
            mount("tmp", DOWNLOAD_BASE, "monitoring-files"),
        ],
        "securityContext": UNPRIVILEGED,
    }


def _agent_flags(
    state: OpsManagerState, workload: AppDbWorkload, status_port: int, options: Mapping[str, object]
) -> list[str]:
    agent = state.appdb_spec.agent
    settings: dict[str, object] = {
        "cluster": f"{names.CONFIG_FOLDER}/{names.CONFIG_FILE}",
        "serveStatusPort": status_port,
        "logLevel": agent.log_level,
        "maxLogFileDurationHrs": agent.max_log_file_duration_hours,
    }
    for name, value in options.items():
        settings[name.lstrip("-")] = value
    flags = [literal(f"-{name}=") + literal(value) for name, value in settings.items()]
    own_host = host_of(state, workload, "$(POD_NAME)")
    return [*flags, "-noDaemonize", f"-overrideLocalHost={own_host}"]


def _pod_identity() -> list[Json]:
    return [
        variable_from_field("POD_NAME", "metadata.name"),
        variable_from_field("POD_NAMESPACE", "metadata.namespace"),
    ]


def _certificates_mount() -> Json:
    return mount("certificates", names.APPDB_TLS_FOLDER)
