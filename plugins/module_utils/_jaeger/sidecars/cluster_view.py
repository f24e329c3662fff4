"""What the sweep for sidecars can see of the cluster, and where it cannot see."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple

from ..._core.errors import Refusal
from ..._core.objects import Json, Ref, annotation, dig, labels_of, merged, uid_of
from ..._engine.context import Context
from ..._kube import drift
from ..._kube.api_types import CLAIM, CONFIG_MAP, DEPLOYMENT, NAMESPACE, SECRET, ApiType
from ..._kube.client import ApiError
from ..._kube.live import Live, unless_forbidden
from ..._kube.ownership import KIND_LABEL, name_label, owner_of
from ..._kube.workloads import is_terminating
from .. import names
from ..record.jaeger import JaegerRecord
from ..record.server_notes import is_lost_or_outdated
from . import asking, injection
from .asking import ASK, INJECTED

SHARING_OPTION: Json = {"shared_namespaces": {"type": "list", "elements": "str", "default": []}}
_OF_ANY_JAEGER = f"{KIND_LABEL}={names.KIND}"
_WHOLE_CLUSTER = ""
_API_OF_KIND = {api.kind: api for api in (SECRET, CONFIG_MAP, CLAIM)}
# Begins one key for each instance.
_SIDECARS_IN_MEMORY = "sidecar of "


class Application(NamedTuple):
    deployment: Json
    # The name of the instance that it asks for, "true" for any instance, or nothing.
    asked: str


def foresee_sidecar(instance: Ref, sidecar: Json | None, context: Context) -> None:
    """Tells the sweep what the instance's record would say, since check mode stores none. None is for a deletion."""
    context.memory.put(f"{_SIDECARS_IN_MEMORY}{instance}", [instance, sidecar])


def confine_views(watched: list[str], shared: list[str], context: Context) -> None:
    """Has the run see only the `watched` namespaces, or all if there are none, and take `shared` for the option."""
    context.memory.put("watched namespaces", watched)
    context.memory.put("shared namespaces", shared)


def instance_named_by(handle: str) -> Ref:
    """Reads a handle such as Jaeger/namespace/name. It comes from a note that anyone can write, so any text will do."""
    kind, _slash, rest = handle.partition("/")
    namespace, _slash, name = rest.partition("/")
    return Ref(kind, namespace, name)


class ClusterView:
    """The whole cluster, or for a user who may not list that, the namespaces of the manifests.

    The operator narrows it to the namespaces that it watches. Each thing is read when it is first asked for.
    """

    def __init__(self, context: Context, live: Live) -> None:
        self._context = context
        self._live = live
        self._manifest_objects = {Ref.of(body): body for body in context.manifests.placed_objects()}
        self._watched_namespaces: list[str] = context.memory.get("watched namespaces", [])
        in_the_manifests = {ref.namespace for ref in [*context.manifests.refs(), *self._manifest_objects]}
        self._own_namespaces = self._watched_namespaces or sorted(in_the_manifests - {""})
        # The namespaces whose instances may serve other namespaces.
        shared_by_option = context.params.get("shared_namespaces", [])
        self.shared_namespaces: list[str] = context.memory.get("shared namespaces", shared_by_option)

        # These two grow as things are read.
        self._namespaces_with_damaged_records: set[str] = set()
        self._forbidden_listings: set[tuple[ApiType, str]] = set()

    # Reading

    def items(self, api: ApiType, selector: str = "", metadata_only: bool = False) -> list[Json]:
        """Lists the objects of a kind, as far as this user may."""
        if not self._watched_namespaces:
            everywhere = self._list(api, _WHOLE_CLUSTER, selector, metadata_only)
            if everywhere is not None:
                return everywhere
        bodies: list[Json] = []
        for namespace in self._own_namespaces:
            bodies += self._list(api, namespace, selector, metadata_only) or ()
        return bodies

    def _list(self, api: ApiType, namespace: str, selector: str, metadata_only: bool) -> list[Json] | None:
        listing = partial(self._live.items, api, namespace, selector, metadata_only)
        question = ("if allowed", api, namespace, selector, metadata_only)
        bodies = self._live.once(question, lambda: unless_forbidden(listing))
        if bodies is None:
            self._forbidden_listings.add((api, namespace))
        return bodies

    def read(self, ref: Ref) -> Json | None:
        """Reads a Secret, a ConfigMap or a claim. It is empty if missing, and None if this user may not read it."""
        return unless_forbidden(lambda: self._live.given(_API_OF_KIND[ref.kind], ref.namespace, ref.name) or {})

    # The instances

    @cached_property
    def records(self) -> dict[Ref, JaegerRecord]:
        records: dict[Ref, JaegerRecord] = {}
        for secret in self.items(SECRET, _OF_ANY_JAEGER):
            try:
                records |= JaegerRecord.of_all([secret])
            except Refusal:  # that instance's own steps report it
                self._namespaces_with_damaged_records.add(Ref.of(secret).namespace)
        return records

    @cached_property
    def sidecars(self) -> dict[Ref, Json]:
        """Returns the sidecar of each instance that has one."""
        stored = {instance: record.sidecar for instance, record in self.records.items()}
        return {instance: sidecar for instance, sidecar in (stored | self._foreseen_sidecars).items() if sidecar}

    @cached_property
    def _foreseen_sidecars(self) -> dict[Ref, Json | None]:
        foreseen = self._context.memory.all_under(_SIDECARS_IN_MEMORY)
        return {Ref(*instance): sidecar for instance, sidecar in foreseen}

    @cached_property
    def _servers(self) -> dict[tuple[str, str], list[Json]]:
        """Returns the metadata of the servers' Deployments, by their namespace and their instance's label."""
        servers: dict[tuple[str, str], list[Json]] = {}
        for deployment in self.items(DEPLOYMENT, _OF_ANY_JAEGER, metadata_only=True):
            if not is_terminating(deployment):
                _kind, instance_label = owner_of(deployment)
                servers.setdefault((Ref.of(deployment).namespace, instance_label or ""), []).append(deployment)
        return servers

    def watches(self, handle: str) -> bool:
        """Whether this instance is ours to look after, and not another operator's."""
        return not self._watched_namespaces or instance_named_by(handle).namespace in self._watched_namespaces

    # The applications

    @cached_property
    def namespaces(self) -> dict[str, Json]:
        """Returns the Namespaces that this user may read, by name."""
        bodies = None
        if not self._watched_namespaces:
            bodies = unless_forbidden(lambda: self._live.items(NAMESPACE, metadata_only=True))
        if bodies is None:
            bodies = [body for body in map(self.namespace, self._own_namespaces) if body]
        return {ref.name: body for ref, body in self._as_they_will_be(NAMESPACE, bodies).items()}

    def namespace(self, name: str) -> Json | None:
        """Reads one Namespace. It is None if this user may not."""
        return unless_forbidden(partial(self._live.get, NAMESPACE, "", name))

    def applications(self) -> Iterator[Application]:
        """Yields the Deployments that have a sidecar or ask for one."""
        injected = self.items(DEPLOYMENT, INJECTED)
        may_have_instances = self._may_have_instances()
        all_metadata = self.items(DEPLOYMENT, metadata_only=True) if may_have_instances else []

        for ref, body in self._as_they_will_be(DEPLOYMENT, [*all_metadata, *injected]).items():
            if asking.is_jaegers_own(body) or is_terminating(body):
                continue
            asked = asking.asked_for(body, self.namespaces.get(ref.namespace))
            may_get_an_agent = asked and may_have_instances
            if INJECTED not in labels_of(body) and not may_get_an_agent:
                continue
            deployment = body if "spec" in body else self._live.get(DEPLOYMENT, ref.namespace, ref.name)
            if deployment:
                yield Application(deployment if uid_of(deployment) else self._as_admitted(deployment), asked)

    def _as_admitted(self, manifest: Json) -> Json:
        """Returns a Deployment that check mode has not created, with the agent if a webhook would add one."""
        try:
            admitted = self._live.client.create(manifest, dryRun="All")
        except ApiError:  # its namespace may not exist yet
            return manifest
        return admitted if admitted and INJECTED in labels_of(admitted) else manifest

    def _may_have_instances(self) -> bool:
        """Whether there is an instance, or a namespace whose records this user may not list."""
        if self.sidecars:
            return True
        return any(api == SECRET and namespace != _WHOLE_CLUSTER for api, namespace in self._forbidden_listings)

    def _as_they_will_be(self, api: ApiType, bodies: list[Json]) -> dict[Ref, Json]:
        """Returns the objects by reference. In check mode, each asks for an agent as its manifest does."""
        by_ref = {Ref.of(body): body for body in bodies}
        if not (self._context.check_mode and self._context.memory.spans_tasks):
            return by_ref
        for ref, manifest in self._manifest_objects.items():
            if ref.kind != api.kind:
                continue
            asked = annotation(manifest, ASK)
            if ref not in by_ref:
                by_ref[ref] = manifest
            elif asked or drift.owns(by_ref[ref], "metadata", "annotations", ASK):
                by_ref[ref] = merged(by_ref[ref], {"metadata": {"annotations": {ASK: asked}}})
        return by_ref

    def variables_from_env_from(self, deployment: Json) -> set[str]:
        """Returns the names of the variables that the Deployment's containers get from Secrets and ConfigMaps."""
        variables: set[str] = set()
        for container in injection.pod_of(deployment)["containers"]:
            for source in container.get("envFrom", ()):
                body = self.read(_source_ref(source, Ref.of(deployment).namespace))
                if body is None:
                    # A source that we may not read could hold any variable but those that we have added.
                    return set(injection.CLIENT_VARIABLES) - _variables_added_by_us(deployment)
                variables.update(source.get("prefix", "") + key for key in dig(body, "data", default=()))
        return variables

    # What cannot be seen

    def forbidden_listings(self) -> list[str]:
        """Describes each listing so far that this user was not allowed."""
        return sorted(
            f"{api.plural} in {namespace or 'the whole cluster'}" for api, namespace in self._forbidden_listings
        )

    def why_undecidable(self, deployment: Json, asked: str) -> str:
        """Says what is not known, of all that decides which agent a Deployment should have. It is empty if nothing."""
        namespace = Ref.of(deployment).namespace
        current_handle = str(injection.note_of(deployment).get("instance", ""))
        if current_handle and not self.watches(current_handle):
            return ""

        has_agent = INJECTED in labels_of(deployment)
        asks_by_itself = annotation(deployment, ASK).strip()
        if has_agent and not asks_by_itself and namespace not in self.namespaces:
            return f"this user may not read the Namespace {namespace}, which may ask for the agent"
        if not asked:
            return ""

        if current_handle:
            reason = self._why_instance_is_unknown(instance_named_by(current_handle))
            if reason:
                return reason
        return self._why_records_are_unknown(namespace)

    def _why_instance_is_unknown(self, instance: Ref) -> str:
        """Says why an instance's record cannot be relied on. One with no record is gone only if its servers are."""
        record = self.records.get(instance, JaegerRecord(instance))
        if instance in self._foreseen_sidecars:
            return ""
        reason = self._why_records_are_unknown(instance.namespace)
        if reason:
            return reason
        servers = self._servers.get((instance.namespace, name_label(instance.name)), [])
        if not self._was_listed(DEPLOYMENT, instance.namespace):
            return f"this user may not list Deployments in {instance.namespace}, where its Jaeger is"
        if servers and is_lost_or_outdated(record, servers):
            return f"the record of {instance} is lost or out of date; apply that Jaeger again"
        return ""

    def _why_records_are_unknown(self, namespace: str) -> str:
        # Only trying to list them shows whether this user may.
        self.items(SECRET, _OF_ANY_JAEGER)
        if not self._was_listed(SECRET, namespace):
            return f"this user may not list Secrets in {namespace}, where the records of Jaegers are"
        if namespace in self._namespaces_with_damaged_records:
            return f"the record of a Jaeger in {namespace} cannot be read"
        return ""

    def _was_listed(self, api: ApiType, namespace: str) -> bool:
        if not self._watched_namespaces and (api, _WHOLE_CLUSTER) not in self._forbidden_listings:
            return True
        return namespace in self._own_namespaces and (api, namespace) not in self._forbidden_listings


def _source_ref(env_from: Json, namespace: str) -> Ref:
    if "secretRef" in env_from:
        return Ref(SECRET.kind, namespace, env_from["secretRef"]["name"])
    return Ref(CONFIG_MAP.kind, namespace, env_from["configMapRef"]["name"])


def _variables_added_by_us(deployment: Json) -> set[str]:
    by_container = injection.note_of(deployment).get("env", {})
    return {variable["name"] for env in by_container.values() for variable in env}
