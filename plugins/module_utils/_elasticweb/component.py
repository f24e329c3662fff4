"""ElasticWeb for the `render` and `status` playbooks."""

from __future__ import annotations

from .._core.footprints import Need, needs_of
from .._core.images import Images
from .._core.objects import Json, Ref
from .._core.resources import Component, Resource
from .._engine.context import Context
from .._kube.diagnosis import find_troubles
from .._kube.live import Live
from . import objects
from .spec import ElasticWebSpec
from .steps import observe_web

_NO_RECORD = "and its record is missing, which apply mends"


def render(web: Resource[ElasticWebSpec], images: Images) -> tuple[list[Json], list[str]]:
    return [objects.service(web), objects.deployment(web, images, web.spec.replicas)], []


def needs(web: Resource[ElasticWebSpec]) -> list[Need]:
    return [need for body in render(web, Images())[0] for need in needs_of(body)]


def status(ref: Ref, live: Live, context: Context) -> Json:
    seen = observe_web(ref, live, context)
    accepted = seen.record.get("spec", {})
    details = seen.details(accepted.get("singlePodQPS", 0))
    if not seen.existing:
        return {"ready": False, "phase": "Absent", "summary": "not applied", **details}
    load = f"{details['realQPS']} of {accepted['totalQPS']} QPS" if accepted else _NO_RECORD
    summary = f"{seen.ready_pods}/{details['replicas']} pods, {load}"
    missing = [kind for kind in ("Deployment", "Service") if ref._replace(kind=kind) not in seen.existing]
    if missing:
        summary += f"; its {' and '.join(missing)} is missing"
    elif trouble := next(find_troubles(live, [seen.deployment or {}]), None):
        summary += f"; {trouble.subject} {trouble.text}"
    ready = seen.is_ready and not missing
    return {"ready": ready, "phase": "Ready" if ready else "Progressing", "summary": summary, **details}


ELASTICWEB = Component(ElasticWebSpec, render, status)
