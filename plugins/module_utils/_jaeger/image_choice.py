"""The image settings that hold for an instance: this run's, else the stored ones, else those behind what runs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from .._core.objects import Json, annotation, dig
from .._core.resources import Resource, as_stored
from .._engine.image_settings import (
    GivenImages,
    ImageSettings,
    Running,
    as_noted_on,
    compare,
    images_in,
    may_be_an_update,
    settle,
)
from .._engine.record import Record
from .._kube.api_types import DEPLOYMENT
from .._kube.drift import APPLIED
from .._kube.live import Live, unless_forbidden
from . import agent, injection, names, versions
from .blueprint import Blueprint
from .instance import Instance
from .server_notes import Revision, is_outdated, note_of, runs_v2, servers_among
from .spec import JaegerSpec
from .versions import Version


def settings(
    given: GivenImages, resource: Resource[JaegerSpec], plain: Instance, record: Record, running: Version, live: Live
) -> ImageSettings:
    """`plain` is the instance with no overrides, and `running` is the version that its servers run now."""
    trusted = _trusted(record, [*servers_among(plain.existing, plain.ref).values()])
    ours = {ref: body for ref, body in plain.existing.items() if _is_comparable(body, running)}

    def found() -> Running:
        if not (ours or trusted.is_accepted):
            return Running()
        spec = as_stored(plain.ref, trusted.get("spec"), JaegerSpec).spec if trusted.is_accepted else plain.spec
        before = replace(plain, spec=spec, version=running)
        pods = compare(Blueprint(before).by_ref.values(), ours)
        agents = _stored_agent(before, trusted) if trusted.is_accepted else dict(_injected_agents(before, live))
        return replace(pods, images={**pods.images, **agents})

    def named() -> list[str]:
        return [*images_in(Blueprint(plain).by_ref.values()), agent.image(plain)]

    return settle(given, trusted, resource.given_spec, found, named)


def _trusted(record: Record, servers: list[Json]) -> Record:
    """In place of a record that is lost or out of date, only the settings of the server that was changed last."""
    if not is_outdated(record, servers):
        return record
    newest = max(servers, key=lambda each: Revision.among(note_of(each)).number)
    return as_noted_on(newest, Record(record.owner))


def _is_comparable(body: Json, running: Version) -> bool:
    """The Go operator's images were never an override, nor are those of a server on its way to v2 or back."""
    is_on_its_way = body["kind"] == DEPLOYMENT.kind and runs_v2(body) != (running.major == 2)
    return bool(annotation(body, APPLIED)) and not is_on_its_way


def _stored_agent(accepted: Instance, record: Record) -> dict[str, str]:
    """The sidecar was stored together with the spec and the version, so whatever differs was an override."""
    named = agent.image(replace(accepted, version=versions.parse(record.get("version", "")) or accepted.version))
    return {named: dig(record.get("sidecar"), "container", "image", default=named)}


def _injected_agents(instance: Instance, live: Live) -> Iterator[tuple[str, str]]:
    """Those that run another image. Anyone can write such a Deployment, so this may only lead to a refusal."""
    ref, named = instance.ref, agent.image(instance)
    selector = f"{injection.INJECTED}={names.fitted(ref.name)}"
    everywhere = unless_forbidden(lambda: live.items(DEPLOYMENT, "", selector))
    for body in live.items(DEPLOYMENT, ref.namespace, selector) if everywhere is None else everywhere:
        image = dig(injection.agent_in(body), "image", default=named)
        if injection.note_of(body).get("instance") == ref.handle and not may_be_an_update(image, named):
            yield named, image
