"""MongoDBOpsManager for the `render` and `status` playbooks."""

from __future__ import annotations

from collections.abc import Iterable

from .._core.errors import Refusal
from .._core.footprints import Need, needs_of
from .._core.images import Images
from .._core.kinds import Resource
from .._core.objects import Json, Ref, annotation, merged
from .._core.resources import typed
from .._engine.context import Context
from .._kube.api_types import SECRET
from .._kube.live import Live
from . import status
from .appdb import objects as appdb_objects
from .appdb.changes import final_replica_set
from .application import files
from .clusters.cluster import KubernetesCluster
from .final_objects import final_objects
from .model.inputs import Inputs
from .model.installation import Installation, observe_installation
from .model.state import OpsManagerState, observe_state
from .names import Names
from .spec.cluster_names import listed_clusters
from .spec.ops_manager import OpsManagerSpec
from .workloads import applying

CLUSTER_ANNOTATION = "daytwo.io/cluster"


def render(resource: Resource[OpsManagerSpec], images: Images) -> tuple[list[Json], list[str]]:
    """Returns the objects of a new deployment, and a note on those that are left out."""
    state = state_without_clusters(resource, images)
    replica_set = final_replica_set(state)
    objects = []
    for database in state.appdb_workloads:
        objects += _marked_for(database.cluster_name, appdb_objects.rbac_objects(state))
    for application in state.application_workloads:
        shared = files.shared_objects(state, replica_set, application.cluster)
        objects += _marked_for(application.cluster_name, [body for body in shared if body["kind"] != "Secret"])
    for workload, bodies in final_objects(state):
        objects += _marked_for(workload.cluster_name, applying.as_applied(bodies, workload))
    return objects, ["the Secrets with keys and the automation configuration are left out: only apply makes them"]


def state_without_clusters(resource: Resource[OpsManagerSpec], images: Images) -> OpsManagerState:
    ref = resource.ref
    cluster_names = ["", *sorted(listed_clusters(resource.given_spec))]
    return OpsManagerState(
        ref=ref,
        clusters={name: KubernetesCluster(name=name, owner=ref) for name in cluster_names},
        spec=resource.spec,
        given_spec=resource.given_spec,
        images=images,
        inputs=Inputs(ref.namespace, is_offline=True),
    )


def _marked_for(cluster_name: str, bodies: Iterable[Json]) -> list[Json]:
    """Says on each object which member cluster it is for. Those for the central cluster get no mark."""
    if not cluster_name:
        return list(bodies)
    return [merged(body, {"metadata": {"annotations": {CLUSTER_ANNOTATION: cluster_name}}}) for body in bodies]


def needs(resource: Resource[OpsManagerSpec]) -> list[Need]:
    """Returns what no other manifest may have too. The keys' Secrets are left out, since users may provide them."""
    try:
        objects, _notes = render(resource, Images())
    except Refusal:  # its first step gives the reason
        return []
    spec = resource.spec
    if not spec.cluster_spec_list and not spec.application_database.cluster_spec_list:
        objects += [SECRET.build(resource.namespace, name) for name in _secrets_that_we_write(resource)]
    return [need for body in objects for need in needs_of(body, annotation(body, CLUSTER_ANNOTATION))]


def _secrets_that_we_write(resource: Resource[OpsManagerSpec]) -> list[str]:
    names = Names(resource.ref)
    secrets = [names.config, names.monitoring_config, names.connection_string]
    if resource.spec.application_database.security.uses_tls:
        secrets.append(names.appdb_tls)
    if resource.spec.security.uses_tls:
        secrets.append(names.application_tls)
    return secrets


def read_status(ref: Ref, live: Live, context: Context) -> Json:
    installation = observe_installation(ref, None, live, context)
    if not installation.record.spec:
        return _status_without_a_spec(installation)
    state = observe_state(typed(ref, installation.record.spec, OpsManagerSpec), live, context)
    return status_as_observed(state, context)


def status_as_observed(state: OpsManagerState, context: Context) -> Json:
    parts = {
        "applicationDatabase": status.of_appdb(state),
        "opsManager": status.of_application(state),
        "monitoring": status.of_monitoring(state),
        "backup": status.of_backup(state),
    }
    phase = _worst_phase(parts)
    result = {
        "ready": phase == "Running",
        "phase": phase,
        "summary": context.safe_text(_summary(state, parts)),
        "unreachable": state.unreachable_names,
        **parts,
    }
    stored = state.stored_replica_set
    if stored and stored.is_multi_cluster:
        result["survival"] = state.by_real_cluster(stored.fault_tolerance).as_json()
    return result


def _status_without_a_spec(installation: Installation) -> Json:
    central = installation.central
    has_only_keys = central.keys_and_record and not installation.stored_record.exists
    if has_only_keys or any(ref.kind == "StatefulSet" for ref in central.existing):
        return {"ready": False, "phase": "Pending", "summary": "its record is lost or out of date; run apply"}
    return {"ready": False, "phase": "Absent", "summary": "not applied"}


def _worst_phase(parts: dict[str, Json]) -> str:
    phases = {part["phase"] for part in parts.values()}
    if "Failed" in phases:
        return "Failed"
    if "Pending" in phases:
        return "Pending"
    return "Running"


def _summary(state: OpsManagerState, parts: dict[str, Json]) -> str:
    clauses = []
    for name, part in parts.items():
        message = f" ({part['message']})" if part["message"] else ""
        clauses.append(f"{name} {part['phase']}{message}")
    clauses += [f"{name} does not answer" for name in state.unreachable_names]
    summary = ", ".join(clauses)
    if state.central.is_namespace_terminating:
        summary += "; its namespace is being deleted"
    return summary
