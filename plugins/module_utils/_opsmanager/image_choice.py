"""The overrides, the pull secrets and the agent's image stay as they were last given."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from .._core.images import Images
from .._core.kinds import Resource
from .._core.objects import Json, dig
from .._engine.image_settings import GivenImages, image_settings
from . import names, versions
from .clusters.cluster import KubernetesCluster
from .final_objects import final_objects
from .model.inputs import Inputs
from .model.state import OpsManagerState
from .spec.cluster_names import listed_clusters
from .spec.ops_manager import OpsManagerSpec

_USUAL_AGENT = f"{names.REGISTRY}/mongodb-agent:{versions.DEFAULT_AGENT}"


def with_images(
    state: OpsManagerState, resource: Resource[OpsManagerSpec], given: GivenImages, given_agent: str | None
) -> OpsManagerState:
    """Returns the state with the images that hold for this run. `given_agent` is None where it is not given."""
    if given_agent is not None:
        agent = given_agent
    elif state.record.agent_image is not None:
        agent = state.record.agent_image
    else:
        agent = _infer_agent_image(state, resource, given)

    def without_overrides(some_resource: Resource[OpsManagerSpec]) -> list[Json]:
        return _objects_without_overrides(state, some_resource, agent)

    existing = {ref: body for cluster in state.reachable for ref, body in cluster.existing.items()}
    settings = image_settings(given, resource, state.record, existing, without_overrides)
    settings = replace(settings, to_store={**settings.to_store, "agent_image": agent})
    return replace(state, images=settings.images, agent_image=agent, image_settings=settings)


def _infer_agent_image(state: OpsManagerState, resource: Resource[OpsManagerSpec], given: GivenImages) -> str:
    """Returns the agent's image that runs, unless the spec or an override accounts for it. Then it is empty."""
    running = _agent_image_in(workload.live for workload in state.appdb_workloads)
    if not running or _without_registry(running) == _without_registry(_USUAL_AGENT):
        return ""
    by_the_spec = _agent_image_in(_objects_without_overrides(state, resource, agent_image=""))
    if by_the_spec != _USUAL_AGENT:
        return ""
    stored = state.record.image_settings
    stored_overrides = stored.overrides if stored else {}
    by_an_override = Images(given.overrides or stored_overrides).resolve(_USUAL_AGENT)
    return "" if by_an_override == running else running


def _without_registry(image: str) -> str:
    return image.rpartition("/")[2]


def _agent_image_in(bodies: Iterable[Json | None]) -> str:
    for body in bodies:
        for container in dig(body, "spec", "template", "spec", "containers", default=()):
            if container["name"] == names.AGENT:
                return str(container["image"])
    return ""


def _objects_without_overrides(
    state: OpsManagerState, resource: Resource[OpsManagerSpec], agent_image: str
) -> list[Json]:
    """Builds the objects of a resource, which may be the one that was last accepted, with the images that it names."""
    empty_clusters = {
        name: KubernetesCluster(name=name, owner=state.ref) for name in listed_clusters(resource.given_spec)
    }
    plain = replace(
        state,
        clusters={**empty_clusters, **state.clusters},
        spec=resource.spec,
        given_spec=resource.given_spec,
        images=Images(),
        agent_image=agent_image,
        inputs=Inputs(state.ref.namespace, is_offline=True),
    )
    return [body for _workload, bodies in final_objects(plain) for body in bodies]
