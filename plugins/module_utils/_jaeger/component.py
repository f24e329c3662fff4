"""Jaeger for the `render` and `status` playbooks."""

from __future__ import annotations

from dataclasses import replace

from .._core.errors import Refusal
from .._core.footprints import Need, needs_of
from .._core.images import Images
from .._core.objects import Json, Ref, dig
from .._core.resources import Component, Resource, typed
from .._engine.context import Context
from .._engine.record import Record
from .._kube.api_types import DAEMON_SET, DEPLOYMENT, SECRET
from .._kube.diagnosis import find_troubles
from .._kube.live import Live
from .._kube.workloads import is_rolled_out, rollout_counts
from . import caveats, holdings, names, openshift, versions
from .blueprint import Blueprint
from .instance import Instance
from .options import variable_name
from .spec import JaegerSpec


def render(jaeger: Resource[JaegerSpec], images: Images) -> tuple[list[Json], list[str]]:
    """For plain Kubernetes, with today's Strimzi and ECK."""
    storage, version = jaeger.spec.storage, versions.choose(str(jaeger.spec.version), None, "keep").version
    instance, assumptions = Instance(ref=jaeger.ref, spec=jaeger.spec, version=version, images=images), []
    if instance.is_v2 and storage.secret_name and storage.prefix in ("es", "cassandra"):
        keys = [variable_name(f"{storage.prefix}.{name}") for name in ("username", "password")]
        instance = replace(instance, secrets={storage.secret_name: dict.fromkeys(keys, "")})
        assumptions.append(f"the Secret {storage.secret_name} is taken to hold {' and '.join(keys)}")
    blueprint = Blueprint(instance)
    blueprint.refuse_the_impossible()
    parts = {part: blueprint.objects_of(part, {}) for part in blueprint.parts}
    parts[names.STORAGE] += blueprint.jobs.first()
    objects = [body for part in parts.values() for body in part]
    return objects, [*assumptions, *caveats.of(blueprint, jaeger.given_spec)]


def needs(jaeger: Resource[JaegerSpec]) -> list[Need]:
    ref, spec = jaeger.ref, jaeger.spec
    try:
        version = versions.choose(str(spec.version), None, "keep").version
        has_users_account = spec.service_account == ref.name
        instance = Instance(ref=ref, spec=spec, version=version, images=Images(), has_users_account=has_users_account)
        blueprint = Blueprint(instance)
        parts, first_jobs = dict(blueprint.parts), blueprint.jobs.first()
    except Refusal:  # its first step gives the reason
        return []
    if any(map(instance.secret_names, spec.roles)):
        del parts[names.STORAGE]  # a Secret may give the address of a storage, and then none is provisioned
    objects = [*first_jobs, *(body for part in parts.values() for body in part)]
    if parts[names.INGRESS]:
        objects.append(names.ROUTE.build(ref.namespace, openshift.route_name(ref)))
    return [need for body in objects for need in needs_of(body)]


def _as_it_runs(ref: Ref, accepted: Json) -> JaegerSpec:
    """Only what says which workloads there are, so that a spec that would be refused today still has a status."""
    storage = dig(accepted, "storage", "type") or ""
    shape = {
        "strategy": dig(accepted, "strategy", default=""),
        "storage": {"type": "grpc" if storage == "grpc-plugin" else storage},
        "agent": {"strategy": dig(accepted, "agent", "strategy", default="")},
    }
    return typed(ref, shape, JaegerSpec).spec


def status(ref: Ref, live: Live, context: Context) -> Json:
    existing = holdings.owned(ref, live, [DEPLOYMENT, DAEMON_SET, SECRET])
    record = Record.among(existing, ref)
    if not record.is_accepted:
        return {"ready": False, "phase": "Absent", "summary": "not applied", "version": "", "components": {}}
    spec = _as_it_runs(ref, record.get("spec"))
    expected = {role.name: Ref("Deployment", ref.namespace, role.workload(ref.name)) for role in spec.roles}
    if spec.agent.is_daemon_set:
        expected["agent"] = Ref("DaemonSet", ref.namespace, f"{ref.name}-agent-daemonset")
    workloads = {name: existing.get(each) for name, each in expected.items()}
    counts = {name: rollout_counts(body) for name, body in workloads.items() if body}
    pods = [
        f"{name} {counts[name].available}/{counts[name].wanted}" if name in counts else f"{name} missing"
        for name in expected
    ]
    summary = f"{record.get('version')}, {spec.effective_strategy} on {spec.storage.kind}: {', '.join(pods)}"
    unready = [body for body in workloads.values() if body and not is_rolled_out(body)]
    if trouble := next(find_troubles(live, unready), None):
        summary += f"; {trouble.subject} {trouble.text}"
    ready = all(map(is_rolled_out, workloads.values()))
    return {
        "ready": ready,
        "phase": "Running" if ready else "Failed" if trouble else "Progressing",
        "summary": summary,
        "version": record.get("version"),
        "strategy": spec.effective_strategy,
        "storage": spec.storage.kind,
        "components": {
            name: {"replicas": each.wanted, "readyReplicas": each.available} for name, each in counts.items()
        },
    }


JAEGER = Component(JaegerSpec, render, status)
