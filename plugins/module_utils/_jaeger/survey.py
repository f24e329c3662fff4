"""What the sweep for sidecars can see, and where it cannot."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, partial

from .._core.errors import Refusal
from .._core.objects import Json, Ref, annotation, dig, labels_of, merged
from .._engine.context import Context
from .._engine.record import Record
from .._kube import drift
from .._kube.api_types import CLAIM, CONFIG_MAP, DEPLOYMENT, NAMESPACE, SECRET, ApiType
from .._kube.live import Live, unless_forbidden
from .._kube.ownership import KIND_LABEL, name_label, owner_of
from .._kube.workloads import is_terminating
from . import injection, names, server_notes
from .injection import ASK, INJECTED

SHARING_OPTION: Json = {"shared_namespaces": {"type": "list", "elements": "str", "default": []}}
_OURS = f"{KIND_LABEL}={names.KIND}"
_BY_KIND = {api.kind: api for api in (SECRET, CONFIG_MAP, CLAIM)}


class Survey:
    """The whole cluster, or for a user who may not list that, the namespaces of the manifests.

    The operator narrows it to the namespaces that it watches.
    """

    def __init__(self, context: Context, live: Live) -> None:
        self._context, self._live = context, live
        manifests = context.manifests
        self._given = {Ref.of(body): body for body in manifests.placed_objects()}
        self._watched: list[str] = context.memory.get("watched namespaces", [])
        # Those whose instances may serve other namespaces.
        self.shared: list[str] = context.memory.get("shared namespaces", context.params.get("shared_namespaces", []))
        self._damaged: set[str] = set()
        # Each kind that could not be listed, with the namespace. An empty one is the whole cluster.
        self._forbidden: set[tuple[ApiType, str]] = set()
        named = {ref.namespace for ref in [*manifests.refs(), *self._given]}
        self._own_namespaces = self._watched or sorted(named - {""})

    def items(self, api: ApiType, selector: str = "", metadata_only: bool = False) -> list[Json]:
        """As far as this user may list them."""

        def read(namespace: str) -> list[Json] | None:
            listing = partial(self._live.items, api, namespace, selector, metadata_only)
            found = self._live.once(("if allowed", *listing.args), lambda: unless_forbidden(listing))
            if found is None:
                self._forbidden.add((api, namespace))
            return found

        everywhere = None if self._watched else read("")
        if everywhere is None:
            return [body for name in self._own_namespaces for body in read(name) or ()]
        return everywhere

    def blind_spots(self) -> list[str]:
        return sorted(f"{api.plural} in {namespace or 'the whole cluster'}" for api, namespace in self._forbidden)

    @cached_property
    def records(self) -> dict[Ref, Record]:
        found: dict[Ref, Record] = {}
        for secret in self.items(SECRET, _OURS):
            try:
                found |= Record.of_all([secret])
            except Refusal:  # that instance's own steps report it
                self._damaged.add(Ref.of(secret).namespace)
        return found

    @cached_property
    def _foreseen(self) -> dict[Ref, Json | None]:
        return {Ref(*handle.split("/")): each for handle, each in self._context.memory.get("sidecars", {}).items()}

    @cached_property
    def sidecars(self) -> dict[Ref, Json]:
        stored = {ref: record.get("sidecar") for ref, record in self.records.items()}
        return {ref: sidecar for ref, sidecar in (stored | self._foreseen).items() if sidecar}

    def can_see(self, handle: str) -> bool:
        """False for an instance that is another operator's to look after."""
        return not self._watched or handle.partition("/")[2].partition("/")[0] in self._watched

    def doubt_about(self, deployment: Json, asked: str) -> str:
        """What is not known, of all that decides which agent it should have. Empty if nothing."""
        namespace, handle = Ref.of(deployment).namespace, str(injection.note_of(deployment).get("instance", ""))
        if handle and not self.can_see(handle):
            return ""
        has_agent = INJECTED in labels_of(deployment)
        if has_agent and not annotation(deployment, ASK).strip() and namespace not in self.namespaces:
            return f"this user may not read the Namespace {namespace}, which may ask for the agent"
        if not asked:
            return ""
        kind, _slash, place = handle.partition("/")
        doubt = self._doubt_about_instance(Ref(kind, *place.partition("/")[::2])) if handle else ""
        return doubt or self._doubt_about_records(namespace)

    def _is_listed(self, api: ApiType, namespace: str) -> bool:
        is_whole = not self._watched and (api, "") not in self._forbidden
        return is_whole or (namespace in self._own_namespaces and (api, namespace) not in self._forbidden)

    def _doubt_about_records(self, namespace: str) -> str:
        self.items(SECRET, _OURS)
        if not self._is_listed(SECRET, namespace):
            return f"this user may not list Secrets in {namespace}, where the records of Jaegers are"
        return f"the record of a Jaeger in {namespace} cannot be read" if namespace in self._damaged else ""

    def _doubt_about_instance(self, instance: Ref) -> str:
        """One with no record is gone only if its servers are."""
        record = self.records.get(instance, Record(instance))
        if instance in self._foreseen:
            return ""
        if doubt := self._doubt_about_records(instance.namespace):
            return doubt
        servers = self._servers.get((instance.namespace, name_label(instance.name)), [])
        if not self._is_listed(DEPLOYMENT, instance.namespace):
            return f"this user may not list Deployments in {instance.namespace}, where its Jaeger is"
        if servers and (not record.is_accepted or server_notes.is_outdated(record, servers)):
            return f"the record of {instance} is lost or out of date; apply that Jaeger again"
        return ""

    @cached_property
    def _servers(self) -> dict[tuple[str, str], list[Json]]:
        found: dict[tuple[str, str], list[Json]] = {}
        for body in self.items(DEPLOYMENT, _OURS, metadata_only=True):
            if not is_terminating(body):
                found.setdefault((Ref.of(body).namespace, owner_of(body)[1] or ""), []).append(body)
        return found

    def _as_it_will_be(self, api: ApiType, found: list[Json]) -> dict[Ref, Json]:
        by_ref = {Ref.of(body): body for body in found}
        for ref, body in self._given.items() if self._context.check_mode and self._context.memory.spans_tasks else ():
            if ref.kind == api.kind:
                asks = {"metadata": {"annotations": {ASK: annotation(body, ASK)}}}
                if ref not in by_ref:
                    by_ref[ref] = body
                elif annotation(body, ASK) or drift.owns(by_ref[ref], "metadata", "annotations", ASK):
                    by_ref[ref] = merged(by_ref[ref], asks)
        return by_ref

    @cached_property
    def namespaces(self) -> dict[str, Json]:
        found = None if self._watched else unless_forbidden(lambda: self._live.items(NAMESPACE, metadata_only=True))
        if found is None:
            reads = (partial(self._live.get, NAMESPACE, "", name) for name in self._own_namespaces)
            found = list(filter(None, map(unless_forbidden, reads)))
        return {ref.name: body for ref, body in self._as_it_will_be(NAMESPACE, found).items()}

    def deployments(self) -> Iterator[tuple[Json, str]]:
        """Those that have a sidecar or ask for one, with what they ask for."""
        injected = self.items(DEPLOYMENT, INJECTED)
        may_have_instances = bool(self.sidecars) or any(api == SECRET and name for api, name in self._forbidden)
        everyone = self.items(DEPLOYMENT, metadata_only=True) if may_have_instances else []
        for ref, body in self._as_it_will_be(DEPLOYMENT, [*everyone, *injected]).items():
            if labels_of(body).get(names.PART_OF_LABEL) == "jaeger" or is_terminating(body):
                continue
            asked = injection.asked_for(body, self.namespaces.get(ref.namespace))
            if INJECTED in labels_of(body) or (asked and may_have_instances):
                whole = body if "spec" in body else self._live.get(DEPLOYMENT, ref.namespace, ref.name)
                yield from [(whole, asked)] if whole else []

    def read(self, ref: Ref) -> Json | None:
        """A Secret, a ConfigMap or a claim. Empty if it is missing, and None if this user may not read it."""
        return unless_forbidden(lambda: self._live.given(_BY_KIND[ref.kind], ref.namespace, ref.name) or {})

    def provided(self, deployment: Json) -> set[str]:
        """The variables that come through envFrom. A source that we may not read could hold any but ours."""
        found: set[str] = set()
        for container in injection.pod_of(deployment)["containers"]:
            for source in container.get("envFrom", ()):
                api, key = (SECRET, "secretRef") if "secretRef" in source else (CONFIG_MAP, "configMapRef")
                body = self.read(Ref(api.kind, Ref.of(deployment).namespace, source[key]["name"]))
                if body is None:
                    added = injection.note_of(deployment).get("env", {}).values()
                    return set(injection.CLIENT_VARIABLES) - {each["name"] for env in added for each in env}
                found |= {source.get("prefix", "") + name for name in dig(body, "data", default=())}
        return found
