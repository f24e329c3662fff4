"""The overrides, the pull secrets and the agent's image stay as they were last given."""

from __future__ import annotations

from dataclasses import replace

from .._core.images import Images
from .._core.objects import Json, dig
from .._core.resources import Resource
from .._engine.image_settings import GivenImages, image_settings
from . import names, versions
from .clusters import Cluster, names_in
from .final_objects import every_object
from .inputs import Inputs
from .spec import OpsManagerSpec
from .state import State

_AGENT_KEY = "agent_image"
_USUAL_AGENT = f"{names.REGISTRY}/mongodb-agent:{versions.DEFAULT_AGENT}"


def _plain_objects(state: State, resource: Resource[OpsManagerSpec], agent_image: str) -> list[Json]:
    empty = {name: Cluster(name=name, owner=state.ref) for name in names_in(resource.given_spec)}
    plain = replace(
        state,
        clusters={**empty, **state.clusters},
        spec=resource.spec,
        given_spec=resource.given_spec,
        images=Images(),
        agent_image=agent_image,
        inputs=Inputs(state.ref.namespace, is_offline=True),
    )
    return [body for _site, bodies in every_object(plain) for body in bodies]


def _agent_in(bodies: list[Json | None]) -> str:
    containers = (each for body in bodies for each in dig(body, "spec", "template", "spec", "containers", default=()))
    return next((each["image"] for each in containers if each["name"] == names.AGENT), "")


def _running_agent(state: State, resource: Resource[OpsManagerSpec], given: GivenImages) -> str:
    """For a record that has none stored: the image that neither the spec nor an override accounts for."""
    running = _agent_in([site.live for site in state.appdb_sites])
    if not running or running.rpartition("/")[2] == _USUAL_AGENT.rpartition("/")[2]:
        return ""
    overrides = given.overrides or dig(state.record.values, "image_settings", "overrides", default={})
    is_from_the_spec = _agent_in([*_plain_objects(state, resource, "")]) != _USUAL_AGENT
    return "" if is_from_the_spec or Images(overrides).resolve(_USUAL_AGENT) == running else running


def with_images(state: State, resource: Resource[OpsManagerSpec], given: GivenImages, agent: str | None) -> State:
    """`agent` is None where it is not given."""
    if agent is None:
        agent = state.record.get(_AGENT_KEY)
    if agent is None:
        agent = _running_agent(state, resource, given)
    existing = {ref: body for cluster in state.reachable for ref, body in cluster.existing.items()}
    settings = image_settings(given, resource, state.record, existing, lambda each: _plain_objects(state, each, agent))
    settings = replace(settings, to_store={**settings.to_store, _AGENT_KEY: agent})
    return replace(state, images=settings.images, agent_image=agent, image_settings=settings)
