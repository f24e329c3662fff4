"""What the playbooks that serve every kind, such as `render` and `status`, need to know of an ElasticWeb."""

from __future__ import annotations

from .._core.footprints import Need, needs_of
from .._core.images import Images
from .._core.kinds import Resource
from .._core.objects import Json, Ref
from .._engine.context import Context
from .._engine.doctor.examination import Examination
from .._engine.doctor.parts import observe_parts
from .._kube.api_types import DEPLOYMENT
from .._kube.diagnosis import find_troubles
from .._kube.live import Live
from . import objects
from .spec import ElasticWebSpec
from .state import WebState, observe_web


def render(web: Resource[ElasticWebSpec], images: Images) -> tuple[list[Json], list[str]]:
    """The objects that can be built with no cluster, and notes on what cannot. Here that is all, and no note."""
    return [objects.service(web), objects.web_deployment(web, images, web.spec.replicas)], []


def needs(web: Resource[ElasticWebSpec]) -> list[Need]:
    """What the resource takes for itself, so that two manifests that would collide are refused before any write."""
    bodies, _notes = render(web, Images())
    return [need for body in bodies for need in needs_of(body)]


def status(ref: Ref, live: Live, context: Context) -> Json:
    """How the resource is doing. This goes by its accepted spec, so it needs no manifest."""
    state = observe_web(ref, live, context)
    details = state.details(state.record.accepted_single_pod_qps)
    if not state.existing:
        return {"ready": False, "phase": "Absent", "summary": "not applied", **details}

    summary = f"{state.ready_pods}/{state.replicas} pods, {_describe_load(state)}"
    missing = [kind for kind in ("Deployment", "Service") if Ref(kind, ref.namespace, ref.name) not in state.existing]
    if missing:
        summary += f"; its {' and '.join(missing)} is missing"
    elif trouble := next(find_troubles(live, [state.deployment or {}]), None):
        summary += f"; {trouble.subject} {trouble.text}"

    ready = state.is_ready and not missing
    return {"ready": ready, "phase": "Ready" if ready else "Progressing", "summary": summary, **details}


def examine(ref: Ref, live: Live, context: Context) -> Examination:
    """For `doctor`. All that can be wrong with it is in its pods, where the doctor looks for every kind."""
    return Examination(status=status(ref, live, context), parts=[observe_parts(ref, live, [DEPLOYMENT])])


def _describe_load(state: WebState) -> str:
    record = state.record
    if not record.spec:
        return "and its record is missing, which apply mends"
    return f"{state.real_qps(record.accepted_single_pod_qps)} of {record.accepted_total_qps} QPS"
