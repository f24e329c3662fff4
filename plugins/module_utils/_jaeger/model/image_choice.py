"""The image settings that hold for an instance: this run's, else the stored ones, else those behind what runs."""

from __future__ import annotations

from dataclasses import replace

from ..._core.kinds import Resource
from ..._core.objects import Json, annotation, dig
from ..._core.resources import as_stored
from ..._engine.image_settings import GivenImages, ImageSettings, as_noted_on, settle
from ..._engine.running_images import Running, compare, images_in, may_be_an_update
from ..._kube.api_types import DEPLOYMENT
from ..._kube.drift import APPLIED
from ..._kube.live import Live, unless_forbidden
from .. import names, versions
from ..desired import DesiredObjects
from ..instance import Instance
from ..objects import agent
from ..record.jaeger import JaegerRecord
from ..record.server_notes import is_outdated, note_of
from ..sidecars import asking, injection
from ..spec.jaeger import JaegerSpec
from ..versions import Version
from .servers import runs_v2, servers_among


def choose_image_settings(
    given: GivenImages,
    resource: Resource[JaegerSpec],
    plain_instance: Instance,
    record: JaegerRecord,
    running_version: Version,
    live: Live,
) -> ImageSettings:
    """Returns the settings that hold. `plain_instance` is the instance with no overrides."""
    servers = servers_among(plain_instance.existing, plain_instance.ref)
    trusted_record = _trusted_record(record, list(servers.values()))

    def running_images() -> Running:
        return _running_images(plain_instance, trusted_record, running_version, live)

    def named_images() -> list[str]:
        return [*images_in(DesiredObjects(plain_instance).by_ref.values()), agent.image(plain_instance)]

    return settle(given, trusted_record, resource.given_spec, running_images, named_images)


def _trusted_record(record: JaegerRecord, servers: list[Json]) -> JaegerRecord:
    """Returns the record. In place of one that is lost or out of date, it returns only the newest server's settings."""
    if not is_outdated(record, servers):
        return record
    newest_server = max(servers, key=_revision_number)
    return JaegerRecord.of(as_noted_on(newest_server, JaegerRecord(record.owner)))


def _revision_number(deployment: Json) -> int:
    note = note_of(deployment)
    return note.revision.number if note else 0


def _running_images(plain_instance: Instance, record: JaegerRecord, version: Version, live: Live) -> Running:
    """Returns how the pods and sidecars differ from those that the accepted spec would give with no overrides."""
    comparable = {ref: body for ref, body in plain_instance.existing.items() if _may_show_an_override(body, version)}
    if not comparable and not record.is_accepted:
        return Running()

    spec = plain_instance.spec
    if record.is_accepted:
        spec = as_stored(plain_instance.ref, record.spec, JaegerSpec).spec
    as_it_runs = replace(plain_instance, spec=spec, version=version)

    of_the_pods = compare(DesiredObjects(as_it_runs).by_ref.values(), comparable)
    of_the_agents = _stored_agent(as_it_runs, record) if record.is_accepted else _injected_agents(as_it_runs, live)
    return replace(of_the_pods, images={**of_the_pods.images, **of_the_agents})


def _may_show_an_override(body: Json, running_version: Version) -> bool:
    """Whether another image in this object could be an override.

    The Go operator's images were never one, nor are those of a server on its way to v2 or back.
    """
    is_changing_major_version = body["kind"] == DEPLOYMENT.kind and runs_v2(body) != (running_version.major == 2)
    was_applied_by_us = bool(annotation(body, APPLIED))
    return was_applied_by_us and not is_changing_major_version


def _stored_agent(accepted: Instance, record: JaegerRecord) -> dict[str, str]:
    """Returns the stored sidecar's image, by the one that the spec names.

    The sidecar was stored together with the spec and the version, so whatever differs was an override.
    """
    version = versions.parse(record.version or "") or accepted.version
    named_image = agent.image(replace(accepted, version=version))
    return {named_image: dig(record.sidecar, "container", "image", default=named_image)}


def _injected_agents(instance: Instance, live: Live) -> dict[str, str]:
    """Returns the image of a sidecar that runs another than the spec names, by the one that it names.

    Anyone can write such a Deployment, so this may only lead to a refusal.
    """
    ref = instance.ref
    named_image = agent.image(instance)
    selector = f"{asking.INJECTED}={names.truncated(ref.name)}"
    deployments = unless_forbidden(lambda: live.items(DEPLOYMENT, "", selector))
    if deployments is None:
        deployments = live.items(DEPLOYMENT, ref.namespace, selector)

    images = {}
    for deployment in deployments:
        image = dig(injection.agent_in(deployment), "image", default=named_image)
        is_from_this_instance = injection.note_of(deployment).get("instance") == ref.handle
        if is_from_this_instance and not may_be_an_update(image, named_image):
            images[named_image] = image
    return images
