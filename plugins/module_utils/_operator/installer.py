"""Installing the operator, and removing it without touching what it runs."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from .._core.errors import InvalidInput, Refusal, did_you_mean
from .._core.objects import Json, Ref, condition, dig, labels_of, merged
from .._core.resources import DNS_LABEL, Resource
from .._core.spec import Section
from .._engine.actions import Delete
from .._engine.context import ADOPT_OPTION, WAIT_OPTIONS, Context
from .._engine.converge import applies, prunes
from .._engine.plan import Action, Plan, in_turn
from .._engine.step import Step
from .._kube import api_types as api
from .._kube import connection
from .._kube.live import Live, unless_forbidden
from .._kube.ownership import has_same_owner, owned_by, owner_labels, part_of
from .._kube.workloads import is_rolled_out, is_terminating
from .catalog import COMPONENTS, FINALIZER, NAME, SERVED, SWEEP, Served
from .crds import CRD, PART_OF, crd
from .deployment import DEFAULT_NAMESPACE, WATCH_NAMESPACE, Installation
from .permissions import tenant_roles
from .scope import Scope, operators_in, scope_of
from .settings import checked

_KIND = "Operator"
# In the order in which they are deleted. An installation's part is its namespace, and what all share has none.
_APIS = (
    *(api.SERVICE, api.ROLE_BINDING, api.ROLE, api.CLUSTER_ROLE_BINDING, api.CLUSTER_ROLE),
    *(api.SERVICE_ACCOUNT, api.DEPLOYMENT, api.CONFIG_MAP),
)


@dataclass(frozen=True, kw_only=True)
class Installed:
    # In every namespace, and other installations' too.
    existing: Mapping[Ref, Json]
    crds: Mapping[str, Json]
    deployment: Json | None
    # What each other installation in the cluster serves, however it was installed.
    others: Mapping[Ref, Scope]
    pods: int = 0
    custom_resources: tuple[Json, ...] = ()


class _OperatorStep(Step[Section, Installed]):
    options = {**connection.OPTIONS, **WAIT_OPTIONS, "namespace": {"type": "str", "default": DEFAULT_NAMESPACE}}
    kind = _KIND
    declaration = Section

    def resources(self, context: Context) -> list[Resource[Section]]:
        params = context.params
        for name in (params["namespace"], *params.get("watch_namespaces", ())):
            if not DNS_LABEL.fullmatch(name):
                raise InvalidInput(f"the namespace '{name}' must be up to 63 lower-case letters, digits and '-'")
        return [Resource(Ref(_KIND, params["namespace"], NAME), Section(), params)]

    def lease(self, ref: Ref) -> Ref:
        return Ref("Lease", ref.namespace, f"{NAME}-installer")

    def observe(self, resource: Resource[Section], live: Live, context: Context) -> Installed:
        existing = live.owned(resource.ref._replace(namespace=""), *_APIS)
        crds = {name: body for name, served in SERVED.items() if (body := live.get(CRD, "", served.crd_name))}
        own = resource.ref._replace(kind="Deployment")
        others = {Ref.of(body): scope_of(body, live) for body in operators_in(live) if Ref.of(body) != own}
        return Installed(existing=existing, crds=crds, deployment=existing.get(own), others=others)


class Install(_OperatorStep):
    options = {
        **_OperatorStep.options,
        **ADOPT_OPTION,
        "image": {"type": "str", "required": True},
        "image_pull_secrets": {"type": "list", "elements": "str", "default": [], "no_log": False},
        "watch_namespaces": {"type": "list", "elements": "str", "default": []},
        "components": {"type": "list", "elements": "str", "choices": list(COMPONENTS), "default": list(COMPONENTS)},
        "use_foreign_crds": {"type": "list", "elements": "str", "default": []},
        "settings": {"type": "dict", "default": {}},
        "host_network": {"type": "bool", "default": False},
    }

    def observe(self, resource: Resource[Section], live: Live, context: Context) -> Installed:
        for name in context.params["watch_namespaces"]:
            if name != resource.namespace and not live.get(api.NAMESPACE, "", name):
                raise Refusal(f"there is no namespace {name} to watch")
        return super().observe(resource, live, context)

    def decide(self, resource: Resource[Section], seen: Installed) -> Plan:
        # The round trip leaves plain values, whatever Ansible wrapped them in.
        ref, params = resource.ref, json.loads(json.dumps(resource.given_spec, default=str))
        kinds, warnings = _kinds_to_watch(params, seen)
        installation = Installation(
            image=params["image"],
            namespace=ref.namespace,
            watched=tuple(dict.fromkeys(params["watch_namespaces"])),
            kinds=kinds,
            settings={**checked(params["settings"], "settings"), "kinds": [each.name for each in kinds]},
            host_network=params["host_network"],
            pull_secrets=tuple(params["image_pull_secrets"]),
        )
        _refuse_overlap(
            Scope.chosen({}, {WATCH_NAMESPACE: ",".join(installation.watched)}, installation.settings), seen
        )
        # A CRD that someone else applied is never written, even if it is a copy of ours.
        ours = {"metadata": {"labels": owner_labels(ref)}}
        definitions = [crd(each) for each in kinds if has_same_owner(seen.crds.get(each.name, ours), ours)]
        shared = [owned_by(body, ref, "") for body in (*definitions, *tenant_roles())]
        access = [body for component in installation.components for body in installation.access(component)]
        pod_labels = {"spec": {"template": {"metadata": {"labels": owner_labels(ref)}}}}
        deployment = owned_by(merged(installation.deployment(), pod_labels), ref, ref.namespace)
        around = [*installation.identity(), *access, installation.configuration(), installation.metrics_service()]
        around = [owned_by(body, ref, ref.namespace) for body in around]
        existing = {**seen.existing, **{Ref.of(body): body for body in seen.crds.values()}}
        unserved = [each.name for each in kinds if not _is_established(seen.crds.get(each.name))]
        plan = in_turn(
            applies([*shared, *around], existing),
            Plan(waiting_for=f"the API server to serve {', '.join(unserved)}" if unserved else ""),
            applies([deployment], existing),
            Plan(
                waiting_for="" if is_rolled_out(seen.deployment) else "its pod",
                watch=[seen.deployment] if seen.deployment else [],
            ),
            prunes([*around, deployment], seen.existing, ref.namespace),
        )
        return replace(plan, warnings=warnings, details={"kinds": installation.settings["kinds"]})


def _refuse_overlap(scope: Scope, seen: Installed) -> None:
    """Two operators would undo each other's images and settings, and share one finalizer."""
    for deployment, other in seen.others.items():
        if shared := scope.shared_with(other):
            raise Refusal(
                f"the operator in the namespace {deployment.namespace} already serves {shared}. Keep the two apart "
                "with operator_components or operator_watch_namespaces, or uninstall that one"
            )


def _is_established(definition: Json | None) -> bool:
    return condition(definition or {}, "Established").get("status") == "True"


def _kinds_to_watch(params: Json, seen: Installed) -> tuple[tuple[Served, ...], list[str]]:
    for name in set(params["use_foreign_crds"]) - SERVED.keys():
        raise InvalidInput(f"use_foreign_crds: there is no kind {name}{did_you_mean(name, SERVED)}")
    wanted = [each for each in SERVED.values() if each.component in params["components"]]
    foreign = [name for name, body in seen.crds.items() if not PART_OF.items() <= labels_of(body).items()]
    left_out = [each for each in wanted if each.name in foreign and each.name not in params["use_foreign_crds"]]
    kinds = [each for each in wanted if each not in left_out]
    if SERVED["Jaeger"] not in kinds:
        kinds = [each for each in kinds if each is not SWEEP]
    warnings = [
        f"{each.name} is not watched: the CRD {each.crd_name} is another operator's. "
        f"Once that one is stopped, add -e operator_use_foreign_crds={each.name}"
        for each in left_out
    ]
    if not kinds:
        raise Refusal("\n".join(["there is nothing to watch", *warnings]))
    return tuple(kinds), warnings


@dataclass(frozen=True)
class _Patch(Action):
    live: Json
    changes: Json

    def perform(self, context: Context) -> None:
        context.client.patch(self.live, self.changes)


class Uninstall(_OperatorStep):
    def observe(self, resource: Resource[Section], live: Live, context: Context) -> Installed:
        seen = super().observe(resource, live, context)
        if not any(part_of(body) == resource.namespace for body in seen.existing.values()):
            return seen
        scope = scope_of(seen.deployment, live) if seen.deployment else Scope(frozenset(), frozenset())
        found, unlisted = _resources(scope, live)
        # Not through the plan: the last one is made when the installation is gone.
        warning = f"{', '.join(unlisted)} may not be listed everywhere, so some may keep the finalizer {FINALIZER}"
        if unlisted and warning not in context.warnings:
            context.warnings.append(warning)
        own = [body for body in found if not any(other.covers(Ref.of(body)) for other in seen.others.values())]
        pods = len(live.owned(resource.ref, api.POD))
        return replace(seen, pods=pods, custom_resources=tuple(own))

    def decide(self, resource: Resource[Section], seen: Installed) -> Plan:
        """The Deployment stops first. It and its settings go last: they say which resources hold its finalizer."""
        deployment, stopping = seen.deployment, []
        if deployment and deployment["spec"]["replicas"]:
            stopping = [_Patch("stop", str(Ref.of(deployment)), "", deployment, {"spec": {"replicas": 0}})]
        own = [body for body in seen.existing.values() if part_of(body) == resource.namespace]
        return in_turn(
            stopping,
            Plan(waiting_for="its pod to stop" if seen.pods else ""),
            [action for body in seen.custom_resources for action in _letting_go(body)],
            [Delete.of(body) for body in own if not is_terminating(body)],
        )


def _resources(scope: Scope, live: Live) -> tuple[list[Json], list[str]]:
    """Also beyond its scope, which may once have been wider. Then the kinds for which that is forbidden."""
    found, unlisted = [], []
    for served in (each for each in SERVED.values() if live.serves(each.api)):
        listing = partial(live.items, served.api, metadata_only=True)
        # A sweep is deleted, not let go of, so only its own count.
        everywhere = None if served is SWEEP else unless_forbidden(partial(listing, ""))
        found += everywhere or []
        if everywhere is None and served.name in scope.kinds:
            found += [body for namespace in sorted(scope.namespaces) or [""] for body in listing(namespace)]
        if everywhere is None and served is not SWEEP:
            unlisted.append(served.name)
    return found, unlisted


def _letting_go(body: Json) -> list[Action]:
    if body["kind"] == SWEEP.name:
        return [Delete.of(body)]
    if FINALIZER not in (finalizers := dig(body, "metadata", "finalizers", default=())):
        return []
    rest = [each for each in finalizers if each != FINALIZER]
    metadata = {"finalizers": rest, "resourceVersion": body["metadata"]["resourceVersion"]}
    reason = "it is being deleted, so it goes, and what it runs stays" if is_terminating(body) else ""
    return [_Patch("remove", f"the finalizer of {Ref.of(body)}", reason, body, {"metadata": metadata})]
