"""The StatefulSets of the application and of the backup daemons, which run the same image."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..._core.objects import Json
from .. import names
from ..appdb import automation
from ..model.state import OpsManagerState
from ..model.workload import ServerWorkload
from ..names import APPLICATION_TLS_FOLDER, HOME
from ..record.replica_set import ReplicaSet
from ..security import keys
from ..security.certificates import Pem
from ..spec.backup import Daemons, Logging
from ..spec.shared import Claim, StatefulSetOverride
from ..workloads import claims, stateful_sets
from ..workloads.overrides import overridden
from ..workloads.pod_templates import UNPRIVILEGED, empty_volume, mount, secret_volume, variables
from . import files, services, settings

_WRITABLE_FOLDERS = (
    "/tmp",
    "/etc/mongodb-mms",
    f"{HOME}/conf",
    f"{HOME}/logs",
    f"{HOME}/tmp",
    f"{HOME}/mongodb-releases",
)
_DAEMON_PORT = 8090
DAEMON_GRACE_SECONDS = 4200


@dataclass(frozen=True)
class _Program:
    """What differs between the application and a backup daemon."""

    service_name: str
    # Merged into the container that both have.
    container: Json
    variables: Mapping[str, object]
    jvm_variable: str
    jvm_parameters: Sequence[str]
    stop_command: str
    grace_seconds: int
    logging: Logging
    overrides: Sequence[StatefulSetOverride]
    # The StatefulSet's spec, apart from the pods' template.
    spec: Json


@dataclass(frozen=True)
class _MountedFiles:
    # By the paths at which they are mounted.
    of_the_user: Mapping[str, Pem]
    # These are in one folder.
    for_tls: Sequence[Pem]

    @property
    def names(self) -> list[str]:
        return [pem.file for pem in (*self.for_tls, *self.of_the_user.values())]


def of_application(state: OpsManagerState, workload: ServerWorkload, replica_set: ReplicaSet) -> list[Json]:
    if not workload.entry.members:
        return []
    health = {"httpGet": {"path": "/monitor/health", "port": 8080}}
    application = _Program(
        service_name=state.names.service,
        container={
            "name": names.SERVER,
            "ports": [{"containerPort": state.spec.port}],
            "startupProbe": _probe(health, period=2, failures=300),
            "readinessProbe": _probe(health, period=5, failures=12),
            "livenessProbe": _probe(health, period=30, failures=24),
        },
        variables={},
        jvm_variable="CUSTOM_JAVA_MMS_UI_OPTS",
        jvm_parameters=workload.entry.jvm_parameters or state.spec.jvm_parameters,
        stop_command="stop_mms",
        grace_seconds=300,
        logging=state.spec.logging,
        overrides=(state.spec.stateful_set, workload.entry.stateful_set),
        spec={"replicas": workload.entry.members},
    )
    return [_stateful_set(state, workload, replica_set, application)]


def of_daemons(state: OpsManagerState, workload: ServerWorkload, replica_set: ReplicaSet) -> list[Json]:
    replicas = state.spec.daemons_in(workload.entry)
    if not replicas:
        return []
    backup = state.spec.backup
    in_this_cluster = workload.entry.backup or Daemons()
    is_alive = {"exec": {"command": ["/opt/scripts/backup-daemon-liveness-probe.sh"]}}
    is_ready = {"exec": {"command": ["/opt/scripts/backup-daemon-readiness-probe"]}}
    head_database = claims.template("head", in_this_cluster.head_db or backup.head_db or Claim(), "32G")
    jvm_parameters = in_this_cluster.jvm_parameters or backup.jvm_parameters
    daemon = _Program(
        service_name=workload.own_service,
        container={
            "name": names.DAEMON,
            "startupProbe": _probe(is_alive, period=2, failures=300),
            "readinessProbe": _probe(is_ready, period=3, failures=10),
            "livenessProbe": _probe(is_alive, period=30, failures=10),
            "volumeMounts": [mount("head", names.HEAD_DIRECTORY)],
        },
        variables={"BACKUP_DAEMON": "backup", "HEALTH_ENDPOINT_PORT": _DAEMON_PORT},
        jvm_variable="CUSTOM_JAVA_DAEMON_OPTS",
        jvm_parameters=[*jvm_parameters, f"-DDAEMON.DEBUG.PORT={_DAEMON_PORT}"],
        stop_command="stop_backup_daemon",
        grace_seconds=DAEMON_GRACE_SECONDS,
        logging=backup.logging,
        overrides=(backup.stateful_set, in_this_cluster.stateful_set),
        # A daemon is not ready until it is configured, which must not hold up the others.
        spec={"replicas": replicas, "podManagementPolicy": "Parallel", "volumeClaimTemplates": [head_database]},
    )
    return [services.of_daemons(state, workload), _stateful_set(state, workload, replica_set, daemon)]


def _probe(check: Json, *, period: int, failures: int) -> Json:
    return {**check, "periodSeconds": period, "failureThreshold": failures, "timeoutSeconds": 10}


def _stateful_set(state: OpsManagerState, workload: ServerWorkload, replica_set: ReplicaSet, program: _Program) -> Json:
    mounted = _MountedFiles(files.user_files(state, program.logging), files.tls_files(state, replica_set))
    pod = {
        "serviceAccountName": names.IRSA_ACCOUNT if state.spec.backup.uses_irsa else state.names.service_account,
        "automountServiceAccountToken": False,
        "terminationGracePeriodSeconds": program.grace_seconds,
        "initContainers": [_init_container(state)],
        "containers": [_container(state, workload, replica_set, program, mounted)],
        "volumes": _volumes(state, mounted),
    }
    template = {"metadata": {"annotations": _annotations(state, replica_set, mounted)}, "spec": pod}
    spec = {**program.spec, "template": template}
    body = stateful_sets.stateful_set(state, workload, program.service_name, spec, program.overrides)
    return _with_jvm_options(body, program)


def _init_container(state: OpsManagerState) -> Json:
    return {
        "name": "mongodb-kubernetes-init-ops-manager",
        "image": state.image("mongodb-kubernetes-init-ops-manager", names.INIT_VERSION),
        "securityContext": UNPRIVILEGED,
        "volumeMounts": [mount("ops-manager-scripts", "/opt/scripts")],
    }


def _container(
    state: OpsManagerState, workload: ServerWorkload, replica_set: ReplicaSet, program: _Program, mounted: _MountedFiles
) -> Json:
    properties = settings.property_variables(state, workload, replica_set)
    stop = f"{HOME}/bin/mongodb-mms {program.stop_command}"
    common = {
        "image": state.image("mongodb-enterprise-ops-manager-ubi", state.spec.version),
        "command": ["/opt/scripts/docker-entry-point.sh"],
        "env": variables({**properties, "ENABLE_IRP": True, **program.variables}),
        "resources": {"limits": {"memory": "5G"}},
        "lifecycle": {"preStop": {"exec": {"command": ["/bin/sh", "-c", stop]}}},
        "securityContext": UNPRIVILEGED,
        "volumeMounts": _mounts(mounted),
    }
    return overridden(common, program.container)


def _mounts(mounted: _MountedFiles) -> list[Json]:
    mounts = [
        mount("ops-manager-scripts", "/opt/scripts"),
        mount("gen-key", f"{HOME}/.mongodb-mms"),
        mount("mongodb-uri", f"{HOME}/.mongodb-mms-connection-string"),
    ]
    for path in _WRITABLE_FOLDERS:
        mounts.append(mount("scratch", path, sub_path=path.strip("/").replace("/", "-")))
    if mounted.for_tls:
        mounts.append(mount("files", APPLICATION_TLS_FOLDER))
    for path, content in mounted.of_the_user.items():
        mounts.append(mount("files", path, sub_path=content.file))
    return mounts


def _volumes(state: OpsManagerState, mounted: _MountedFiles) -> list[Json]:
    volumes = [
        empty_volume("ops-manager-scripts"),
        empty_volume("scratch"),
        secret_volume("gen-key", state.names.encryption_key),
        secret_volume("mongodb-uri", state.names.connection_string),
    ]
    if mounted.for_tls or mounted.of_the_user:
        volumes.append(secret_volume("files", state.names.application_tls))
    return volumes


def _annotations(state: OpsManagerState, replica_set: ReplicaSet, mounted: _MountedFiles) -> dict[str, str]:
    """Returns what a pod was started with. A change to any of these restarts it."""
    annotations = {
        names.VERSION_ANNOTATION: state.spec.version,
        "connectionStringHash": keys.fingerprint(state, automation.connection_string(state, replica_set)),
    }
    if state.appdb_spec.security.uses_tls:
        annotations[names.USES_TLS_ANNOTATION] = "true"
    if file_names := mounted.names:
        annotations[names.FILES_ANNOTATION] = " ".join(file_names)
    return annotations


def _with_jvm_options(stateful_set: Json, program: _Program) -> Json:
    """Adds the JVM's options, unless an override sets them. This comes last, since an override may set the memory."""
    container = stateful_set["spec"]["template"]["spec"]["containers"][0]
    if any(variable["name"] == program.jvm_variable for variable in container["env"]):
        return stateful_set
    options = [*settings.heap_flags(container, program.jvm_parameters), *program.jvm_parameters]
    addition = {"name": container["name"], "env": variables({program.jvm_variable: " ".join(options)})}
    return overridden(stateful_set, {"spec": {"template": {"spec": {"containers": [addition]}}}})
