"""Reconciling and removing an ElasticWeb."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from .._core.images import Images
from .._core.objects import Json, Ref, dig
from .._core.resources import Resource
from .._core.spec import Section
from .._engine.actions import Delete
from .._engine.context import Context
from .._engine.converge import applies, prunes
from .._engine.image_settings import GivenImages, as_noted_on, image_settings, with_note
from .._engine.plan import Plan
from .._engine.record import Record, record_ref
from .._engine.step import Removal, Step
from .._kube.api_types import DEPLOYMENT, POD, SECRET, SERVICE
from .._kube.autoscaling import is_autoscaled
from .._kube.live import Live
from .._kube.workloads import is_rolled_out, is_terminating, pod_is_ready
from . import objects
from .spec import ElasticWebSpec

KIND = "ElasticWeb"
_AUTOSCALED = "an autoscaler sets the replicas, so totalQPS has no effect"


@dataclass(frozen=True)
class WebState:
    existing: Mapping[Ref, Json]
    record: Record
    deployment: Json | None
    pods: int
    ready_pods: int
    given_images: GivenImages
    autoscaled: bool = False

    def details(self, single_pod_qps: int) -> Json:
        replicas = self.deployment["spec"]["replicas"] if self.deployment else 0
        return {"replicas": replicas, "readyReplicas": self.ready_pods, "realQPS": single_pod_qps * self.ready_pods}

    @property
    def is_ready(self) -> bool:
        return is_rolled_out(self.deployment) and self.details(0)["replicas"] == self.ready_pods


def observe_web(ref: Ref, live: Live, context: Context, wanted_replicas: int | None = None) -> WebState:
    existing = live.owned(ref, DEPLOYMENT, SERVICE, SECRET)
    pods = live.owned(ref, POD).values()
    deployment = existing.get(deployment_ref := ref._replace(kind="Deployment"))
    was_scaled = deployment and wanted_replicas not in (None, deployment["spec"]["replicas"])
    return WebState(
        existing,
        Record.among(existing, ref),
        deployment,
        pods=len(pods),
        ready_pods=sum(map(pod_is_ready, pods)),
        given_images=GivenImages.of(context),
        autoscaled=bool(was_scaled) and is_autoscaled(deployment_ref, live),
    )


def _plain_objects(web: Resource[ElasticWebSpec]) -> list[Json]:
    return [objects.deployment(web, Images(), web.spec.replicas)]


class WebStep(Step[ElasticWebSpec, WebState]):
    kind = KIND
    declaration = ElasticWebSpec
    runs_fleets = True

    def observe(self, resource: Resource[ElasticWebSpec], live: Live, context: Context) -> WebState:
        return observe_web(resource.ref, live, context, resource.spec.replicas)

    def decide(self, resource: Resource[ElasticWebSpec], seen: WebState) -> Plan:
        details = seen.details(resource.spec.single_pod_qps)
        replicas = details["replicas"] if seen.autoscaled else resource.spec.replicas
        record = as_noted_on(seen.deployment, seen.record)
        settings = image_settings(seen.given_images, resource, record, seen.existing, _plain_objects)
        service = objects.service(resource)
        deployment = with_note(objects.deployment(resource, settings.images, replicas), settings)
        # The Service goes first: only the API server knows which node ports it allows.
        actions = [
            *applies([service], seen.existing),
            *seen.record.remember("the accepted spec", spec=resource.given_spec, **settings.to_store),
            *applies([deployment], seen.existing),
            *prunes([service, deployment], seen.existing, objects.PART),
        ]
        updated = dig(seen.deployment, "status", "updatedReplicas", default=0)
        progress = f"its pods ({seen.ready_pods} ready and {updated} up to date, of {replicas})"
        return Plan(
            actions=actions,
            waiting_for="" if actions or seen.is_ready else progress,
            watch=[seen.deployment] if seen.deployment else [],
            warnings=[*settings.warnings, *([_AUTOSCALED] if seen.autoscaled else [])],
            details=details,
        )


class WebRemoval(Removal[WebState]):
    kind = KIND
    runs_fleets = True

    def observe(self, resource: Resource[Section], live: Live, context: Context) -> WebState:
        return observe_web(resource.ref, live, context)

    def decide(self, resource: Resource[Section], seen: WebState) -> Plan:
        record_last = sorted(seen.existing.items(), key=lambda item: item[0] == record_ref(resource.ref))
        actions = [Delete.of(body) for _ref, body in record_last if not is_terminating(body)]
        left = len(seen.existing) + seen.pods
        return Plan(actions=actions, waiting_for=f"{left} pods and objects to go" if left and not actions else "")
