"""The ordinary objects beside the custom resources: Namespaces, Secrets, an application's Deployment."""

from __future__ import annotations

import time
from collections.abc import Iterable
from typing import NamedTuple

from .._core.errors import DaytwoError, Refusal, Unreachable
from .._core.objects import Json, Ref, dig
from .._engine.actions import Apply
from .._engine.context import Context
from .._engine.plan import Action, Outcome, module_result
from .._engine.review.binding import require_shown
from .._kube.live import Live, unless_forbidden
from .._kube.ownership import ORDINARY, as_ordinary

_CRD = "CustomResourceDefinition"
# What others refer to comes first, and what intercepts other writes comes last.
_FIRST = (
    "Namespace",
    _CRD,
    "PriorityClass",
    "StorageClass",
    "ResourceQuota",
    "LimitRange",
    "NetworkPolicy",
    "ServiceAccount",
    "ClusterRole",
    "Role",
    "ClusterRoleBinding",
    "RoleBinding",
    "Secret",
    "ConfigMap",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "Service",
)
_LAST = ("APIService", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
# How long the API server may take to serve the kind of a new CRD.
_CRD_SECONDS = 30


def in_order(objects: list[Json]) -> list[Json]:
    """Sorts objects into the order in which they are applied."""
    return sorted(objects, key=_rank)


def _rank(body: Json) -> int:
    if body["kind"] in _FIRST:
        return _FIRST.index(body["kind"])
    if body["kind"] in _LAST:
        return len(_FIRST) + 1
    return len(_FIRST)


def _definitions_among(objects: list[Json]) -> dict[tuple[str, str], Json]:
    """Returns the specs of the CRDs among these objects, by the apiVersion and kind that they define."""
    definitions = {}
    for crd in objects:
        if crd["kind"] != _CRD:
            continue
        for version in dig(crd, "spec", "versions", default=()):
            api_version = f"{dig(crd, 'spec', 'group')}/{version.get('name')}"
            definitions[api_version, dig(crd, "spec", "names", "kind")] = crd["spec"]
    return definitions


class OrdinaryObjects:
    """The given objects, each with its place in the API and what is there now."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.given = in_order(context.manifests.objects)
        self._namespaces = {Ref.of(body).namespace for body in context.manifests.placed_objects()}
        self.live = Live(context.client, self._namespaces)
        self._defined_here = _definitions_among(self.given)

    def look_again(self) -> None:
        self.live = Live(self.context.client, self._namespaces)

    def is_served(self, body: Json) -> bool:
        try:
            return bool(self.context.client.type_of(body))
        except Refusal:
            return False

    def is_known(self, body: Json) -> bool:
        """Whether its kind is served, or is about to be by a CRD in the manifests."""
        return (body["apiVersion"], body["kind"]) in self._defined_here or self.is_served(body)

    def refuse_unserved(self, body: Json) -> None:
        """Refuses an object of a kind that the cluster does not serve, unless a CRD in the manifests defines it."""
        if (body["apiVersion"], body["kind"]) in self._defined_here:
            return
        try:
            self.context.client.type_of(body)
        except Refusal as refusal:
            remedy = "" if "did you mean" in str(refusal) else "; install what defines it, or leave the object out"
            raise Refusal(f"{Ref.of(body)}: {refusal}{remedy}") from None

    def wait_until_served(self, body: Json) -> None:
        deadline = time.monotonic() + _CRD_SECONDS
        while not self.is_served(body) and time.monotonic() < deadline:
            time.sleep(0.2)
            self.context.client.served(body["apiVersion"], fresh=True)

    def placed(self, body: Json) -> Json:
        """Returns the object as it is written: with our label, and with a namespace if and only if its kind has one."""
        metadata = {"namespace": self.context.manifests.default_namespace, **body["metadata"]}
        if not self._is_namespaced(body):
            del metadata["namespace"]
        return as_ordinary({**body, "metadata": metadata})

    def _is_namespaced(self, body: Json) -> bool:
        if definition := self._defined_here.get((body["apiVersion"], body["kind"])):
            return definition.get("scope") != "Cluster"
        return self.context.client.type_of(body).namespaced

    def existing(self, wanted: Json) -> Json | None:
        """Finds the object of this name, whoever owns it. Ours come from one list for each kind and namespace."""
        if not self.is_served(wanted):
            return None
        api = self.context.client.type_of(wanted)
        ref = Ref.of(wanted)

        def ours_by_name() -> dict[str, Json]:
            ours = unless_forbidden(lambda: self.live.of_kind(api, ref.namespace, ORDINARY))
            return {body["metadata"]["name"]: body for body in ours or ()}

        by_name = self.live.once(("ordinary", api, ref.namespace), ours_by_name)
        return by_name.get(ref.name) or self.live.get_if_name_is_taken(api, ref.namespace, ref.name)


class Write(NamedTuple):
    ref: Ref
    action: Action


def carry_out(writes: Iterable[Write], objects: OrdinaryObjects) -> Json:
    """Performs the writes in order, and returns the module's result. One that fails does not stop the others."""
    context = objects.context
    outcomes = []
    for ref, action in writes:
        outcome = Outcome(ref)
        outcomes.append(outcome)
        try:
            require_shown(ref, [action], context)
            _perform(action, objects)
        except Unreachable:
            raise
        except DaytwoError as error:
            outcome.error = context.safe_text(error)
        else:
            outcome.actions.append(action)
            context.say(f"would {action}" if context.check_mode else str(action))
    return module_result(outcomes, context)


def _perform(action: Action, objects: OrdinaryObjects) -> None:
    if objects.context.check_mode:
        return
    if isinstance(action, Apply):
        objects.wait_until_served(action.wanted)
    action.perform(objects.context)
