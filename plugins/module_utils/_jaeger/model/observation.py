"""One look at an instance in the cluster, which all of its steps share."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from ..._core.images import Images
from ..._core.kinds import Resource
from ..._core.objects import Json, Ref, decoded
from ..._engine.context import Context
from ..._engine.image_settings import GivenImages
from ..._engine.safety.consent import CHANGE, Consent
from ..._kube.api_types import AUTOSCALER, CLUSTER_ROLE_BINDING, DEPLOYMENT, SECRET, SERVICE_ACCOUNT
from ..._kube.autoscaling import is_autoscaled
from ..._kube.live import Live, unless_forbidden
from ..._kube.rights import to_apply
from .. import names, versions
from ..checks.refusals import refuse_what_cannot_work
from ..desired import DesiredObjects
from ..instance import Instance
from ..openshift import oauth_proxy
from ..pods import passwords
from ..record.jaeger import JaegerRecord
from ..record.server_notes import note_of
from ..roles import Role
from ..spec.jaeger import JaegerSpec
from ..storage.location import Location
from . import adoption, pod_inputs
from .existing import cluster_wide_objects, is_openshift, owned_among, owned_objects, storage_apis, usual_apis
from .image_choice import choose_image_settings
from .inferred_location import infer_location
from .servers import running_version, secrets_of, servers_among
from .state import JaegerState
from .storage_operators import read_storage_operators

_REQUEST_IN_MEMORY = "jaeger request"
IDENTITY_IN_MEMORY = "operator's identity"


class Request(NamedTuple):
    """What the run asks of the first step, which the later ones must foresee in check mode."""

    # One of keep, upgrade and migrate.
    move: str = "keep"
    # The instances to take over from the Go operator.
    adopt: tuple[str, ...] = ()


def tell_later_steps(request: Request, context: Context) -> None:
    context.memory.put(_REQUEST_IN_MEMORY, request)


def observe(
    resource: Resource[JaegerSpec], live: Live, context: Context, request: Request | None = None
) -> JaegerState:
    """Reads the instance's state once for all steps, and refuses a spec that cannot work.

    A later step gives no request, and goes by the first step's.
    """
    asked = request or Request(*context.memory.get(_REQUEST_IN_MEMORY, ()))

    def read_and_check() -> JaegerState:
        state = read_state(resource, live, context, asked)
        refuse_what_cannot_work(state.desired)
        return state

    return live.once((names.KIND, resource.ref), read_and_check)


def read_state(resource: Resource[JaegerSpec], live: Live, context: Context, request: Request) -> JaegerState:
    ref = resource.ref
    adopts = ref.handle in request.adopt

    # What exists. The Go operator's objects count as they will be once they are adopted.
    cluster_wide = cluster_wide_objects(ref, live)
    existing = owned_objects(ref, live, usual_apis(live)) | owned_among(cluster_wide.values(), ref)
    record = JaegerRecord.among(existing, ref)
    inherited = []
    if adopts or not record.is_accepted:
        inherited = _inherited_objects(ref, cluster_wide.values(), live, adopts)
    for body in inherited:
        existing[Ref.of(body)] = adoption.as_adopted(body, ref)

    # Which version is to run.
    running = running_version(record, resource.spec, existing)
    choice = versions.choose(str(resource.spec.version), running, request.move)

    # The instance. Each fact that is added needs those before it.
    instance = Instance(
        ref=ref,
        spec=resource.spec,
        version=choice.version,
        images=Images(),
        existing=existing,
        on_openshift=is_openshift(live),
        has_users_account=_has_users_account(resource, existing, live),
    )
    secrets = pod_inputs.read_secrets(instance, live, context)
    instance = replace(instance, secrets=secrets, claims=pod_inputs.read_claims(instance, live))
    operators = read_storage_operators(instance, live)
    instance = replace(
        instance,
        existing=existing | operators.objects,
        kafka_api=operators.kafka_api,
        elasticsearch_api=operators.elasticsearch_api,
    )
    version_now = running.version if running else choice.version
    images = choose_image_settings(GivenImages.of(context), resource, instance, record, version_now, live)
    binding = cluster_wide.get(CLUSTER_ROLE_BINDING)
    instance = replace(instance, images=images.images, may_delegate=_may_delegate(instance, binding, live))

    # What should exist.
    may_link = _may_link(cluster_wide.get(names.CONSOLE_LINK), context)
    desired = DesiredObjects(instance, may_link, may_read_binding=binding is not None)
    context.secrets.add(decoded(desired.by_ref.get(passwords.secret_ref(ref))).values())

    custom_resources = _custom_resources(ref.namespace, live)
    return JaegerState(
        desired=desired,
        choice=choice,
        given_spec=resource.given_spec,
        images=images,
        consent=Consent.among(context.params, CHANGE, ref.handle),
        adopts=adopts,
        check_mode=context.check_mode,
        record=record,
        running=running,
        locations=_locations(ref, existing, live),
        changed_secrets=pod_inputs.changed_secrets(desired, record, live),
        fingerprints={source: pod_inputs.fingerprint(source, live) for source in desired.foreign_inputs()},
        scaled_by_others=frozenset(key for key in existing if _is_scaled_by_others(key, desired, live)),
        inherited=tuple(inherited),
        custom_resource=custom_resources.get(ref.name) if custom_resources else None,
        operator=context.memory.get(IDENTITY_IN_MEMORY, ""),
        may_list_custom_resources=custom_resources is not None,
        served_kinds=operators.served_kinds,
        external_elasticsearch=operators.external_elasticsearch,
    )


def _inherited_objects(ref: Ref, cluster_wide: Iterable[Json | None], live: Live, adopts: bool) -> list[Json]:
    apis = usual_apis(live) + storage_apis(live)
    inherited = adoption.find_inherited(ref, apis, live, must_see_all=adopts)
    for body in cluster_wide:
        if body and adoption.is_made_by_the_go_operator(body, ref):
            inherited.append(body)
    return inherited


def _has_users_account(resource: Resource[JaegerSpec], existing: Mapping[Ref, Json], live: Live) -> bool:
    """Whether the spec names a service account that has the name of ours, and someone else provides it."""
    ref = resource.ref
    if resource.spec.service_account != ref.name:
        return False
    if Ref(SERVICE_ACCOUNT.kind, ref.namespace, ref.name) in existing:
        return False
    return bool(live.given(SERVICE_ACCOUNT, ref.namespace, ref.name))


def _may_delegate(instance: Instance, binding: Json | None, live: Live) -> bool:
    """Whether the proxy has, or can be given, its cluster role. `binding` is None if this user may not read it."""
    if binding or not oauth_proxy.wants_to_delegate(instance):
        return True
    if binding is None:
        # Whoever made the proxy that runs could see to its binding.
        servers = servers_among(instance.existing, instance.ref)
        return any(oauth_proxy.is_delegating(deployment) for deployment in servers.values())
    # Only the API server knows whether this user holds all the rights that the role grants.
    wanted_binding = oauth_proxy.delegator_binding(instance)
    return bool(unless_forbidden(lambda: live.client.create(wanted_binding, dryRun="All")))


def _may_link(link: Json | None, context: Context) -> bool:
    """Whether the instance has, or can be given, a link in the console. `link` is None if it cannot be read."""
    if link is None:
        return False
    if link:
        return True
    # Every user may commonly read links, so that says nothing about writing one.
    return all(context.rights.holds(right) for right in to_apply("", names.CONSOLE_LINK))


def _custom_resources(namespace: str, live: Live) -> dict[str, Json] | None:
    """Returns the metadata of the Jaeger resources in a namespace by name, or None if this user may not list them."""
    if not live.serves(names.JAEGER):
        return {}

    def by_name() -> dict[str, Json]:
        if live.sole_resource:
            only_this = f"metadata.name={live.sole_resource.name}"
            bodies = live.client.items(names.JAEGER, namespace, metadata_only=True, fieldSelector=only_this)
        else:
            bodies = live.items(names.JAEGER, namespace, metadata_only=True)
        return {body["metadata"]["name"]: body for body in bodies}

    return live.once((names.JAEGER, namespace), lambda: unless_forbidden(by_name))


def _locations(ref: Ref, existing: Mapping[Ref, Json], live: Live) -> dict[Role, Location | None]:
    """Returns where each server that exists looks for its traces, by its note or else by its settings."""
    locations: dict[Role, Location | None] = {}
    for role, deployment in servers_among(existing, ref).items():
        note = note_of(deployment)
        if note:
            locations[role] = note.location
            continue
        variables: dict[str, str] = {}
        for name in secrets_of(deployment):
            variables |= decoded(live.given(SECRET, ref.namespace, name, awaited=False))
        locations[role] = infer_location(role, deployment, existing, variables)
    return locations


def _is_scaled_by_others(ref: Ref, desired: DesiredObjects, live: Live) -> bool:
    """Whether this is a Deployment that an autoscaler of the user's own has taken to another count than ours."""
    existing = desired.instance.existing
    wanted = desired.by_ref.get(ref)
    if ref.kind != DEPLOYMENT.kind or not wanted:
        return False
    if wanted["spec"]["replicas"] == existing[ref]["spec"]["replicas"]:
        return False
    has_our_autoscaler = Ref(AUTOSCALER.kind, ref.namespace, ref.name) in existing
    return not has_our_autoscaler and is_autoscaled(ref, live)
