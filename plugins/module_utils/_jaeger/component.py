"""Jaeger for the `render` and `status` playbooks, and the names that an instance takes for itself."""

from __future__ import annotations

from dataclasses import replace

from .._core.errors import Refusal
from .._core.footprints import Need, needs_of
from .._core.images import Images
from .._core.kinds import Resource
from .._core.objects import Json
from . import names, versions
from .checks import caveats
from .checks.refusals import refuse_what_cannot_work
from .desired import DesiredObjects
from .instance import Instance
from .openshift.route import route_name
from .spec.jaeger import JaegerSpec
from .spec.options import variable_name


def render(jaeger: Resource[JaegerSpec], images: Images) -> tuple[list[Json], list[str]]:
    """Returns the objects and warnings of a new instance on plain Kubernetes, with today's Strimzi and ECK."""
    instance = _new_instance(jaeger, images)
    storage = jaeger.spec.storage
    warnings = []
    # v2's configuration names each variable that it reads, and here no Secret can be looked into.
    if instance.is_v2 and storage.secret_name and storage.prefix in ("es", "cassandra"):
        keys = [variable_name(f"{storage.prefix}.username"), variable_name(f"{storage.prefix}.password")]
        instance = replace(instance, secrets={storage.secret_name: dict.fromkeys(keys, "")})
        warnings.append(f"the Secret {storage.secret_name} is taken to hold {' and '.join(keys)}")

    desired = DesiredObjects(instance)
    refuse_what_cannot_work(desired)

    bodies = []
    for part in desired.by_part:
        bodies += desired.ready_to_apply(part, fingerprints={})
        if part == names.STORAGE_PART:
            bodies += _setup_jobs(desired)
    warnings += caveats.warnings(desired, jaeger.given_spec)
    return bodies, warnings


def needs(jaeger: Resource[JaegerSpec]) -> list[Need]:
    """Returns the names and node ports that no other manifest may have, as far as the spec alone shows."""
    ref = jaeger.ref
    try:
        instance = replace(_new_instance(jaeger, Images()), has_users_account=jaeger.spec.service_account == ref.name)
        desired = DesiredObjects(instance)
        by_part = dict(desired.by_part)
        bodies = _setup_jobs(desired)
    except Refusal:  # its first step gives the reason
        return []

    if any(instance.secret_names(role) for role in jaeger.spec.roles):
        # A Secret may give the address of a storage, and then none is provisioned.
        del by_part[names.STORAGE_PART]
    for bodies_of_part in by_part.values():
        bodies += bodies_of_part
    if by_part[names.INGRESS_PART]:
        # On OpenShift, a Route takes the place of the Ingress.
        bodies.append(names.ROUTE.build(ref.namespace, route_name(ref)))
    return [need for body in bodies for need in needs_of(body)]


def _new_instance(jaeger: Resource[JaegerSpec], images: Images) -> Instance:
    choice = versions.choose(str(jaeger.spec.version), running=None, move="keep")
    return Instance(ref=jaeger.ref, spec=jaeger.spec, version=choice.version, images=images)


def _setup_jobs(desired: DesiredObjects) -> list[Json]:
    job = desired.jobs.setup_job()
    return [job] if job else []
