"""Jaeger for the `render` and `status` playbooks."""

from __future__ import annotations

from dataclasses import replace

from .._core.errors import Refusal
from .._core.footprints import Need, needs_of
from .._core.images import Images
from .._core.objects import Json
from .._core.resources import Component, Resource
from . import caveats, names, openshift, versions
from .blueprint import Blueprint
from .instance import Instance
from .options import variable_name
from .spec import JaegerSpec
from .status import status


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


JAEGER = Component(JaegerSpec, render, status)
