"""The steps that apply and delete an ElasticWeb.

The engine calls `observe` and then `decide`, performs the plan's actions, and starts again until a plan has nothing
to do and nothing to wait for. Check mode stops after the first `decide`. So a step needs no code for check mode, for
retries or for resuming.
"""

from __future__ import annotations

from .._core.images import Images
from .._core.kinds import Resource
from .._core.objects import Json
from .._core.spec import Section
from .._engine.actions import Delete
from .._engine.context import Context
from .._engine.converge import applies, prunes
from .._engine.image_settings import ImageSettings, as_noted_on, image_settings, with_note
from .._engine.plan import Plan
from .._engine.record import record_ref
from .._engine.step import Removal, Step
from .._kube.live import Live
from .._kube.workloads import is_terminating
from . import objects
from .spec import ElasticWebSpec
from .state import WebState, observe_web

KIND = "ElasticWeb"


class WebStep(Step[ElasticWebSpec, WebState]):
    kind = KIND
    declaration = ElasticWebSpec
    shares_leases = True

    def observe(self, resource: Resource[ElasticWebSpec], live: Live, context: Context) -> WebState:
        return observe_web(resource.ref, live, context, wanted_replicas=resource.spec.replicas)

    def decide(self, resource: Resource[ElasticWebSpec], state: WebState) -> Plan:
        settings = _image_settings(resource, state)
        warnings = list(settings.warnings)
        replicas = resource.spec.replicas
        if state.autoscaled:
            replicas = state.replicas
            warnings.append("an autoscaler sets the replicas, so totalQPS has no effect")

        service = objects.service(resource)
        deployment = with_note(objects.web_deployment(resource, settings.images, replicas), settings)
        # Each of these gives no action where the cluster is already as it should be.
        actions = [
            # The Service goes first: only the API server knows which node ports it allows.
            *applies([service], state.existing),
            *state.record.remember("the accepted spec", spec=resource.given_spec, **settings.to_store),
            *applies([deployment], state.existing),
            *prunes([service, deployment], state.existing, objects.PART),
        ]

        waiting_for = ""
        if not actions and not state.is_ready:
            waiting_for = f"its pods ({state.ready_pods} ready and {state.updated_replicas} up to date, of {replicas})"
        return Plan(
            actions=actions,
            waiting_for=waiting_for,
            # If the wait drags on, the engine looks into this Deployment's pods for the reason.
            watch=[state.deployment] if state.deployment else [],
            warnings=warnings,
            details=state.details(resource.spec.single_pod_qps),
        )


class WebRemoval(Removal[WebState]):
    """Deletes an ElasticWeb by its name alone. It holds no data, so that takes no confirmation."""

    kind = KIND
    shares_leases = True

    def observe(self, resource: Resource[Section], live: Live, context: Context) -> WebState:
        return observe_web(resource.ref, live, context)

    def decide(self, resource: Resource[Section], state: WebState) -> Plan:
        # The record goes last, so that a deletion which is cut short leaves no object without it.
        record = record_ref(resource.ref)
        in_order = [body for ref, body in state.existing.items() if ref != record]
        if record in state.existing:
            in_order.append(state.existing[record])

        deletions = [Delete.of(body) for body in in_order if not is_terminating(body)]
        remaining = len(state.existing) + state.pods
        if remaining and not deletions:
            return Plan(waiting_for=f"{remaining} pods and objects to go")
        return Plan(actions=deletions)


def _image_settings(resource: Resource[ElasticWebSpec], state: WebState) -> ImageSettings:
    """The image overrides and pull secrets that hold: this run's, or else those that were last given."""
    # The Deployment carries a copy of them, for when the record is lost or an older one is restored.
    record = as_noted_on(state.deployment, state.record)
    return image_settings(state.given_images, resource, record, state.existing, _workloads_without_overrides)


def _workloads_without_overrides(web: Resource[ElasticWebSpec]) -> list[Json]:
    return [objects.web_deployment(web, Images(), web.spec.replicas)]
