"""The files that the application and the backup daemons mount, and the Secrets that hold them."""

from __future__ import annotations

from ..._core.objects import Json, annotation
from ..._kube.api_types import SERVICE_ACCOUNT
from ..._kube.workloads import is_rolled_out
from .. import names
from ..appdb import automation
from ..clusters.cluster import KubernetesCluster
from ..model.state import OpsManagerState
from ..names import APPLICATION, HOME
from ..record.replica_set import ReplicaSet
from ..security import authorities, certificates
from ..security.certificates import Pem
from ..spec.backup import Logging

KMIP_AUTHORITY = f"{HOME}/kmip/server/ca.pem"
QUERYABLE_PEM = "/certs/queryable.pem"


def user_files(state: OpsManagerState, logging: Logging) -> dict[str, Pem]:
    """Returns the files from the user's Secrets and ConfigMaps, by the paths at which they are mounted.

    Not all are in PEM format, but all are named by their content, as a certificate is.
    """
    backup = state.spec.backup
    inputs = state.inputs
    texts = {}
    if backup.kmip:
        field = "spec.backup.encryption.kmip"
        texts[KMIP_AUTHORITY] = inputs.text("ConfigMap", backup.kmip.server.ca, "ca.pem", field)
        for secret in inputs.kmip_clients:
            texts[f"{HOME}/kmip/client/{secret}/tls.crt"] = inputs.text("Secret", secret, "tls.crt", field)
    if secret := backup.queryable_backup_secret_ref.name:
        texts[QUERYABLE_PEM] = inputs.text("Secret", secret, "queryable.pem", "spec.backup.queryableBackupSecretRef")
    config_maps = {"logback.xml": logging.log_back_ref.name, "logback-access.xml": logging.log_back_access_ref.name}
    for key, config_map in config_maps.items():
        if config_map:
            texts[f"{HOME}/conf-template/{key}"] = inputs.text("ConfigMap", config_map, key, "logging")
    return {path: Pem(f"{text}\n") for path, text in texts.items()}


def tls_files(state: OpsManagerState, replica_set: ReplicaSet) -> list[Pem]:
    """Returns the application's own certificate and the database's authorities, as far as TLS is on."""
    files = [certificates.application_certificate(state), authorities.trusted(state, replica_set)]
    return [pem for pem in files if pem]


def shared_objects(state: OpsManagerState, replica_set: ReplicaSet, cluster: KubernetesCluster) -> list[Json]:
    """Builds the account and the Secrets that each cluster has once.

    Files are named by their content, so that a pod that restarts finds its own.
    """
    of_application = user_files(state, state.spec.logging)
    of_daemons = user_files(state, state.spec.backup.logging)
    wanted = [*tls_files(state, replica_set), *of_application.values(), *of_daemons.values()]
    uri = automation.connection_string(state, replica_set)
    objects = [
        state.build(SERVICE_ACCOUNT, state.names.service_account, APPLICATION),
        state.secret(state.names.connection_string, APPLICATION, {"connectionString": uri}),
    ]
    if wanted:
        live = cluster.live("Secret", state.names.application_tls)
        files = certificates.beside_the_old(wanted, live, _files_in_use(state, cluster))
        objects.append(state.secret(state.names.application_tls, APPLICATION, files))
    return objects


def _files_in_use(state: OpsManagerState, cluster: KubernetesCluster) -> set[str] | None:
    """Returns the files that this cluster's pods mount, or None during a rollout."""
    in_use = set()
    for workload in state.server_workloads:
        if workload.cluster is not cluster or not workload.live:
            continue
        if not is_rolled_out(workload.live):
            return None
        for pod in workload.pods:
            in_use.update(annotation(pod, names.FILES_ANNOTATION).split())
    return in_use
