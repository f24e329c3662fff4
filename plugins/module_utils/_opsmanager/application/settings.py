"""Ops Manager's properties and the size of its heap. Both reach it as environment variables."""

from __future__ import annotations

from collections.abc import Sequence

from ..._core.objects import Json, dig
from ..._kube.quantities import quantity
from ..model.state import OpsManagerState
from ..model.workload import ServerWorkload
from ..names import APPLICATION_TLS_FOLDER, HOME
from ..record.replica_set import ReplicaSet
from ..security import authorities, certificates
from .files import KMIP_AUTHORITY, QUERYABLE_PEM

_HEAP_SHARE = 0.9
_MEBIBYTE = 2**20


def property_variables(state: OpsManagerState, workload: ServerWorkload, replica_set: ReplicaSet) -> dict[str, object]:
    properties = _our_properties(state, workload, replica_set)
    given = {**state.spec.configuration, **workload.entry.configuration}
    for name, value in given.items():
        properties[name] = value.rstrip("\n") if isinstance(value, str) else value
    return {f"OM_PROP_{name.replace('.', '_')}": properties[name] for name in sorted(properties)}


def _our_properties(state: OpsManagerState, workload: ServerWorkload, replica_set: ReplicaSet) -> dict[str, object]:
    backup = state.spec.backup
    properties: dict[str, object] = {
        "mms.centralUrl": state.url(workload.entry.cluster_domain),
        "mms.featureControls.enable": True,
        "automation.versions.directory": f"{HOME}/mongodb-releases/",
    }
    if certificate := certificates.application_certificate(state):
        properties["mms.https.PEMKeyFile"] = f"{APPLICATION_TLS_FOLDER}/{certificate.file}"
    if appdb_authority := authorities.trusted(state, replica_set):
        properties["mongo.ssl"] = True
        properties["mongodb.ssl.CAFile"] = f"{APPLICATION_TLS_FOLDER}/{appdb_authority.file}"
    if backup.kmip:
        host, _colon, port = backup.kmip.server.url.rpartition(":")
        properties["backup.kmip.server.host"] = host
        properties["backup.kmip.server.port"] = port
        properties["backup.kmip.server.ca.file"] = KMIP_AUTHORITY
    if backup.queryable_backup_secret_ref.name:
        properties["brs.queryable.pem"] = QUERYABLE_PEM
    return properties


def heap_flags(container: Json, jvm_parameters: Sequence[str]) -> list[str]:
    """Returns the flags that fit the heap to the container's memory, unless the user's parameters set its size."""
    limit = quantity(dig(container, "resources", "limits", "memory"))
    request = quantity(dig(container, "resources", "requests", "memory")) or limit
    if not limit or not request:
        return []
    # One of ours beside one of the user's could put the minimum above the maximum.
    if any(parameter.startswith(("-Xmx", "-Xms")) for parameter in jvm_parameters):
        return []
    return [f"-Xmx{_heap_size(float(limit))}", f"-Xms{_heap_size(float(request))}"]


def _heap_size(memory: float) -> str:
    return f"{int(memory * _HEAP_SHARE / _MEBIBYTE)}m"
