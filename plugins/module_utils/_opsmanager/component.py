"""MongoDBOpsManager for the `render` and `status` playbooks."""

from __future__ import annotations

from .._core.errors import Refusal
from .._core.footprints import Need, needs_of
from .._core.images import Images
from .._core.objects import Json, Ref, annotation, merged
from .._core.resources import Component, Resource, typed
from .._engine.context import Context
from .._kube.api_types import SECRET
from .._kube.live import Live
from . import appdb_objects, moves, server_objects, status, workloads
from .clusters import Cluster, names_in
from .final_objects import every_object
from .inputs import Inputs
from .names import Names
from .spec import OpsManagerSpec
from .state import State, observe_holdings, observe_state

CLUSTER_ANNOTATION = "daytwo.io/cluster"


def render(resource: Resource[OpsManagerSpec], images: Images) -> tuple[list[Json], list[str]]:
    ref = resource.ref
    state = State(
        ref=ref,
        clusters={name: Cluster(name=name, owner=ref) for name in ("", *sorted(names_in(resource.given_spec)))},
        spec=resource.spec,
        given_spec=resource.given_spec,
        images=images,
        inputs=Inputs(ref.namespace, is_offline=True),
    )
    shape = moves.final(state)
    placed = [(site.name, body) for site in state.appdb_sites for body in appdb_objects.shared(state)]
    for site in state.application_sites:
        placed += [
            (site.name, body) for body in server_objects.shared(state, shape, site.cluster) if body["kind"] != "Secret"
        ]
    placed += [(site.name, body) for site, bodies in every_object(state) for body in workloads.as_applied(bodies, site)]
    objects = [
        merged(body, {"metadata": {"annotations": {CLUSTER_ANNOTATION: name}}}) if name else body
        for name, body in placed
    ]
    return objects, ["the Secrets with keys and the automation configuration are left out: only apply makes them"]


def needs(resource: Resource[OpsManagerSpec]) -> list[Need]:
    """Without the Secrets with keys, which users may provide."""
    names, spec = Names(resource.ref), resource.spec
    try:
        objects = render(resource, Images())[0]
    except Refusal:  # its first step gives the reason
        return []
    secrets = [names.config, names.monitoring_config, names.connection_string]
    secrets += [names.appdb_tls] if spec.application_database.security.uses_tls else []
    secrets += [names.application_tls] if spec.security.uses_tls else []
    if not (spec.cluster_spec_list or spec.application_database.cluster_spec_list):
        objects += [SECRET.build(resource.namespace, name) for name in secrets]
    return [need for body in objects for need in needs_of(body, annotation(body, CLUSTER_ANNOTATION))]


def read_status(ref: Ref, live: Live, context: Context) -> Json:
    holdings = observe_holdings(ref, None, live, context)
    if not (spec := holdings.record.get("spec")):
        has_only_keys = holdings.central.keys_and_record and not holdings.stored_record.values
        if has_only_keys or any(each.kind == "StatefulSet" for each in holdings.central.existing):
            return {"ready": False, "phase": "Pending", "summary": "its record is lost or out of date; run apply"}
        return {"ready": False, "phase": "Absent", "summary": "not applied"}
    state = observe_state(typed(ref, spec, OpsManagerSpec), live, context)
    parts = {
        "applicationDatabase": status.of_appdb(state),
        "opsManager": status.of_application(state),
        "monitoring": status.of_monitoring(state),
        "backup": status.of_backup(state),
    }
    phases = {part["phase"] for part in parts.values()}
    phase = next((each for each in ("Failed", "Pending") if each in phases), "Running")
    texts = [
        f"{name} {part['phase']}" + (f" ({part['message']})" if part["message"] else "") for name, part in parts.items()
    ]
    summary = ", ".join([*texts, *(f"{name} does not answer" for name in state.away)])
    summary += "; its namespace is being deleted" if state.central.is_being_deleted else ""
    is_spread = state.shape and state.shape.members[0].cluster
    survival = {"survival": state.by_real_cluster(state.shape.survival).as_json()} if state.shape and is_spread else {}
    return {
        "ready": phase == "Running",
        "phase": phase,
        "summary": context.safe_text(summary),
        "unreachable": state.away,
        **parts,
        **survival,
    }


OPS_MANAGER = Component(OpsManagerSpec, render, read_status)
