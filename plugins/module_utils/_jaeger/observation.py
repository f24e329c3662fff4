"""One look at an instance, which all of its steps share."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from .._core.images import Images
from .._core.objects import Json, Ref, annotation, decoded, dig, digest
from .._core.redaction import is_sensitive
from .._core.resources import Resource
from .._engine.consent import CHANGE, Consent
from .._engine.context import Context
from .._engine.image_settings import GivenImages, ImageSettings
from .._engine.record import Record
from .._kube.api_types import CLAIM, CLUSTER_ROLE_BINDING, CONFIG_MAP, DEPLOYMENT, SECRET, SERVICE_ACCOUNT
from .._kube.autoscaling import is_autoscaled
from .._kube.live import Live, unless_forbidden
from .._kube.rights import to_apply
from . import (
    adoption,
    agent,
    elasticsearch,
    holdings,
    image_choice,
    names,
    openshift,
    passwords,
    rollout,
    unnoted,
    v2_file,
    versions,
)
from .blueprint import INPUTS, Blueprint
from .instance import ECK, OPENSHIFT, STRIMZI, Instance
from .location import Location
from .roles import Role
from .server_notes import Revision, is_outdated, newest_revision, note_of, running_version, servers_among
from .spec import JaegerSpec
from .versions import Choice


class Request(NamedTuple):
    """What the run asks of the first step, which the later ones must foresee in check mode."""

    move: str = "keep"
    adopt: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class State:
    blueprint: Blueprint
    record: Record
    choice: Choice
    given_spec: Json = field(default_factory=dict)
    # To a change that hides stored traces.
    consent: Consent = field(default_factory=lambda: Consent(CHANGE, ""))
    images: ImageSettings = field(default_factory=ImageSettings)
    running: Choice | None = None
    # Where each server that exists looks for its traces. None if that cannot be told.
    locations: Mapping[Role, Location | None] = field(default_factory=dict)
    # For each server with no note, the Secrets that may have told its pods another location than they tell now.
    changed_secrets: Mapping[Role, list[str]] = field(default_factory=dict)
    # In check mode, where the first step has stored nothing.
    is_foreseen: bool = False
    adopts: bool = False
    # What the Go operator made, and we have not adopted yet.
    inherited: tuple[Json, ...] = ()
    custom_resource: Json | None = None
    is_custom_resource_unread: bool = False
    served: frozenset[str] = frozenset()
    # For each Secret and ConfigMap that the pods read; empty if it is missing.
    fingerprints: Mapping[Ref, str] = field(default_factory=dict)
    # The Deployments that an autoscaler of the user's own has scaled.
    scaled_by_others: frozenset[Ref] = frozenset()
    # An Elasticsearch that someone else provides.
    borrowed: Json | None = None

    @property
    def instance(self) -> Instance:
        return self.blueprint.instance

    @property
    def existing(self) -> Mapping[Ref, Json]:
        return self.instance.existing

    @cached_property
    def servers(self) -> dict[Role, Json]:
        """The Deployments that exist, whatever the strategy is now."""
        return servers_among(self.existing, self.instance.ref)

    @cached_property
    def is_record_outdated(self) -> bool:
        return is_outdated(self.record, self.servers.values())

    @cached_property
    def sidecar(self) -> Json:
        return agent.sidecar(self.instance)

    @cached_property
    def revision(self) -> Revision:
        images = self.instance.images
        settings = digest([self.sidecar, images.overrides, images.pull_secrets, self.blueprint.outline])
        return newest_revision(self.record, self.servers.values()).followed_by(self.choice, settings)

    @property
    def stored_revision(self) -> Revision:
        """A server is never ahead of the record, not even when its step is called alone."""
        return self.revision if self.is_foreseen else Revision.among(self.record.values)

    def wanted(self, part: str) -> list[Json]:
        return self.blueprint.objects_of(part, self.fingerprints)


def observe(resource: Resource[JaegerSpec], live: Live, context: Context, request: Request | None = None) -> State:
    asked = request or Request(*context.memory.get("jaeger request", ()))

    def checked() -> State:
        state = look(resource, live, context, asked)
        state.blueprint.refuse_the_impossible()
        return state

    return live.once((names.KIND, resource.ref), checked)


def look(resource: Resource[JaegerSpec], live: Live, context: Context, request: Request) -> State:
    ref, spec = resource.ref, resource.spec
    outside = holdings.outside_the_namespace(ref, live)
    existing = holdings.owned(ref, live, holdings.usual_apis(live)) | holdings.ours_among([*outside.values()], ref)
    record = Record.among(existing, ref)
    inherited = []
    adopts = ref.handle in request.adopt
    if adopts or not record.is_accepted:
        inherited = adoption.find(ref, [*holdings.usual_apis(live), *holdings.data_apis(live)], live, thorough=adopts)
        inherited += [body for body in outside.values() if body and adoption.is_the_old_operators(body, ref)]
    existing |= {Ref.of(body): adoption.as_adopted(body, ref) for body in inherited}
    servers = servers_among(existing, ref)
    running = running_version(record, spec, existing)
    choice = versions.choose(str(spec.version), running, request.move)
    instance = Instance(
        ref=ref,
        spec=spec,
        version=choice.version,
        images=Images(),
        existing=existing,
        openshift=holdings.is_openshift(live),
        has_users_account=spec.service_account == ref.name
        and ref._replace(kind=SERVICE_ACCOUNT.kind) not in existing
        and bool(live.given(SERVICE_ACCOUNT, ref.namespace, ref.name)),
    )
    instance = replace(instance, secrets=_secrets(instance, live, context), claims=_claims(instance, live))
    instance, served, borrowed = _with_providers(instance, live)
    images = image_choice.settings(
        GivenImages.of(context), resource, instance, record, (running or choice).version, live
    )
    may_delegate = _may_delegate(instance, outside.get(CLUSTER_ROLE_BINDING), live)
    instance = replace(instance, images=images.images, may_delegate=may_delegate)
    may_link = _may_link(outside.get(names.CONSOLE_LINK), context)
    blueprint = Blueprint(instance, may_link, sees_binding=outside.get(CLUSTER_ROLE_BINDING) is not None)
    context.secrets.add(decoded(blueprint.by_ref.get(passwords.secret_ref(ref))).values())
    custom_resources = _custom_resources(ref.namespace, live)
    return State(
        blueprint=blueprint,
        record=record,
        choice=choice,
        given_spec=resource.given_spec,
        consent=Consent.among(context.params, CHANGE, ref.handle),
        images=images,
        running=running,
        locations={role: _location(role, body, existing, live) for role, body in servers.items()},
        changed_secrets=_changed_secrets(blueprint, record, live),
        is_foreseen=context.check_mode,
        adopts=adopts,
        inherited=tuple(inherited),
        custom_resource=(custom_resources or {}).get(ref.name),
        is_custom_resource_unread=custom_resources is None,
        served=served,
        fingerprints={source: _fingerprint(source, live) for source in blueprint.foreign_inputs()},
        scaled_by_others=frozenset(filter(lambda key: _is_scaled_by_others(key, blueprint, live), existing)),
        borrowed=borrowed,
    )


def _location(role: Role, deployment: Json, existing: Mapping[Ref, Json], live: Live) -> Location | None:
    if note := note_of(deployment):
        return dict(note.get("location", {}))
    namespace = Ref.of(deployment).namespace
    secrets = [live.given(SECRET, namespace, name, awaited=False) for name in unnoted.secrets_of(deployment)]
    variables = {key: value for secret in secrets for key, value in decoded(secret).items()}
    return unnoted.location_of(role, deployment, existing, variables)


def _changed_secrets(blueprint: Blueprint, record: Record, live: Live) -> dict[Role, list[str]]:
    """The first release put a digest of all that the pods read into their template."""
    existing = blueprint.instance.existing
    if record.get("revision"):
        return {}  # the first step has asked, and has since changed our own files

    def content(source: Ref) -> object:
        return v2_file.without_copies(dig(existing.get(source), "data", default={})) or _fingerprint(source, live)

    def has_changed(server: Json) -> bool:
        at_the_start = annotation(server["spec"]["template"], INPUTS)
        return bool(at_the_start) and at_the_start != digest([*map(content, sorted(blueprint.inputs_of(server)))])

    servers = servers_among(existing, record.owner)
    readers = {role: body for role, body in servers.items() if not note_of(body) and unnoted.secrets_of(body)}
    return {role: unnoted.secrets_of(body) for role, body in readers.items() if has_changed(body)}


def _claims(instance: Instance, live: Live) -> dict[str, Json | None]:
    def read(name: str) -> Json | None:
        return unless_forbidden(lambda: live.given(CLAIM, instance.ref.namespace, name) or {})

    return {name: read(name) for role in instance.spec.roles for name in rollout.claims_of(instance, role)}


def _secrets(instance: Instance, live: Live, context: Context) -> dict[str, dict[str, str]]:
    secret_names = {name for role in instance.spec.roles for name in instance.secret_names(role)}
    secrets = {name: decoded(live.given(SECRET, instance.ref.namespace, name)) for name in secret_names}
    context.secrets.add(value for each in secrets.values() for key, value in each.items() if is_sensitive(key))
    return secrets


def _with_providers(instance: Instance, live: Live) -> tuple[Instance, frozenset[str], Json | None]:
    ref, existing, borrowed = instance.ref, dict(instance.existing), None
    kafka_apis = holdings.kafka_apis(live) if instance.needs_kafka else []
    elasticsearch_apis = holdings.elasticsearch_apis(live) if instance.needs_elasticsearch else []
    existing |= holdings.owned(ref, live, [*kafka_apis, *elasticsearch_apis])
    settings = instance.spec.storage.elasticsearch
    if settings.do_not_provision:
        borrowed = next(filter(None, (live.get(api, ref.namespace, settings.name) for api in elasticsearch_apis)), None)
    # A cluster stays with the operator that made it, whichever is installed later.
    cluster = borrowed or existing.get(Ref("Elasticsearch", ref.namespace, settings.name))
    expected = elasticsearch.api(OPENSHIFT if instance.openshift else ECK)
    instance = replace(
        instance,
        existing=existing,
        kafka_api=kafka_apis[0].api_version if kafka_apis else STRIMZI,
        elasticsearch_api=cluster["apiVersion"] if cluster else [*elasticsearch_apis, expected][0].api_version,
    )
    return instance, frozenset(api.kind for api in [*kafka_apis, *elasticsearch_apis]), borrowed


def _may_delegate(instance: Instance, binding: Json | None, live: Live) -> bool:
    if not (instance.has_proxy and instance.spec.ingress.openshift.delegate_urls) or binding:
        return True
    if binding is None:
        # Whoever made the proxy that runs could see to its binding.
        return any(map(openshift.delegates, servers_among(instance.existing, instance.ref).values()))
    # Only the API server knows whether this user holds all the rights that the role grants.
    return bool(unless_forbidden(lambda: live.client.create(openshift.delegator_binding(instance), dryRun="All")))


def _may_link(link: Json | None, context: Context) -> bool:
    """Reading links is commonly open to every user."""
    return bool(link) or (link is not None and all(map(context.rights.holds, to_apply("", names.CONSOLE_LINK))))


def _custom_resources(namespace: str, live: Live) -> dict[str, Json] | None:
    """None if this user may not list them."""

    def by_name() -> dict[str, Json]:
        return {body["metadata"]["name"]: body for body in live.items(names.JAEGER, namespace, metadata_only=True)}

    return live.once((names.JAEGER, namespace), lambda: unless_forbidden(by_name)) if live.serves(names.JAEGER) else {}


def _fingerprint(source: Ref, live: Live) -> str:
    api = SECRET if source.kind == "Secret" else CONFIG_MAP
    if not (body := live.given(api, source.namespace, source.name)):
        return ""
    # The uid is the salt, against guessing a password from the digest.
    uid = dig(live.get(api, source.namespace, source.name), "metadata", "uid")
    return digest([uid, body.get("data"), body.get("binaryData")])


def _is_scaled_by_others(ref: Ref, blueprint: Blueprint, live: Live) -> bool:
    existing, wanted = blueprint.instance.existing, blueprint.by_ref.get(ref)
    if ref.kind != DEPLOYMENT.kind or not wanted or wanted["spec"]["replicas"] == existing[ref]["spec"]["replicas"]:
        return False
    return ref._replace(kind="HorizontalPodAutoscaler") not in existing and is_autoscaled(ref, live)
