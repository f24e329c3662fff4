"""The Kubernetes objects of the application database."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..._core.objects import Json, dig
from ..._kube.api_types import ROLE, ROLE_BINDING, SERVICE_ACCOUNT
from ..model.state import OpsManagerState
from ..model.workload import AppDbWorkload, WorkloadObjects
from ..names import AGENT_LOGS, APPDB
from ..record.replica_set import ReplicaSet
from ..spec.appdb import Persistence
from ..spec.shared import Claim, StatefulSetOverride
from ..workloads import claims, stateful_sets
from ..workloads.pod_templates import empty_volume, mount, secret_volume
from . import members
from .changes import Change
from .containers import containers, init_container
from .services import appdb_services

_MOUNT_PATHS = {"data": "/data", "journal": "/journal", "logs": AGENT_LOGS}


class _Storage(NamedTuple):
    claim_templates: list[Json]
    mounts: list[Json]


def rbac_objects(state: OpsManagerState) -> list[Json]:
    """Builds the members' account and rights, once for each cluster. The probe and the hook work on their own pod."""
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


def before_change(
    state: OpsManagerState, replica_set: ReplicaSet, change: Change | None, may_stop_pods: bool
) -> Iterator[WorkloadObjects]:
    """Yields each workload's objects as they must be before the change is published.

    A pod comes before its member, and goes after it.
    """
    version = change.result.version if change else replica_set.version
    joining = change.joining if change else None
    for workload in state.appdb_workloads:
        replicas = len(replica_set.members_in(workload.cluster_name))
        if joining and joining.cluster == workload.cluster_name:
            replicas += 1
        if not may_stop_pods and not members.abandoned_claims(state, workload):
            replicas = max(replicas, dig(workload.live, "spec", "replicas", default=0))
        yield WorkloadObjects(workload, of_workload(state, workload, replicas, version))


def of_workload(state: OpsManagerState, workload: AppDbWorkload, replicas: int, version: str) -> list[Json]:
    if not replicas and not workload.entry.members:
        return []
    return [*appdb_services(state, workload, replicas), _stateful_set(state, workload, replicas, version)]


def persistence_of(state: OpsManagerState, workload: AppDbWorkload) -> Persistence:
    """Returns the sizes and classes of a workload's claims. A cluster may have its own."""
    return workload.entry.pod_spec.persistence or state.appdb_spec.pod_spec.persistence or Persistence()


def _storage(persistence: Persistence) -> _Storage:
    if separate := persistence.separate_claims:
        templates = [
            claims.template("data", separate.data, "16G"),
            claims.template("journal", separate.journal, "1G"),
            claims.template("logs", separate.logs, "3G"),
        ]
        return _Storage(templates, [mount(name, path) for name, path in _MOUNT_PATHS.items()])
    single = claims.template("data", persistence.single or Claim(), "16G")
    return _Storage([single], [mount("data", path, sub_path=name) for name, path in _MOUNT_PATHS.items()])


def _stateful_set(state: OpsManagerState, workload: AppDbWorkload, replicas: int, version: str) -> Json:
    storage = _storage(persistence_of(state, workload))
    pod = {
        "serviceAccountName": state.names.appdb,
        "initContainers": [init_container(state)],
        "containers": containers(state, workload, version, storage.mounts),
        "volumes": [
            secret_volume("automation-config", state.names.config),
            # Always there, so that turning TLS or monitoring on is a matter of configuration alone.
            secret_volume("certificates", state.names.appdb_tls, optional=True),
            secret_volume("monitoring-config", state.names.monitoring_config, optional=True),
            *(empty_volume(name) for name in ("keyfile", "health", "hooks", "agent-scripts", "tmp")),
        ],
    }
    spec = {
        "replicas": replicas,
        "podManagementPolicy": "Parallel",
        # Kubernetes knows neither the primary nor the members in other clusters.
        "updateStrategy": {"type": "OnDelete"},
        "template": {"spec": pod},
        "volumeClaimTemplates": storage.claim_templates,
    }
    overrides = [
        StatefulSetOverride(spec={"template": state.appdb_spec.pod_spec.pod_template}),
        StatefulSetOverride(spec={"template": workload.entry.pod_spec.pod_template}),
        workload.entry.stateful_set,
    ]
    return stateful_sets.stateful_set(state, workload, workload.own_service, spec, overrides)
