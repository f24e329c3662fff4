"""Installing the operator."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..._core.errors import InvalidInput, Refusal, did_you_mean
from ..._core.kinds import Resource
from ..._core.objects import Json, Ref, condition, labels_of, merged
from ..._core.spec import Section
from ..._engine.actions import Delete
from ..._engine.context import Context
from ..._engine.converge import applies, prunes
from ..._engine.options import ADOPT_OPTION
from ..._engine.plan import Action, Plan, in_turn
from ..._kube.api_types import NAMESPACE, SECRET
from ..._kube.live import Live
from ..._kube.ownership import has_same_owner, owned_by, owner_labels
from ..._kube.workloads import is_rolled_out
from ..catalog import COMPONENTS, NAME, SERVED, SWEEP, Served
from ..crds import PART_OF, crd
from ..permissions import metrics_reader, tenant_roles
from ..settings import checked
from .certificates import trust_for
from .deployment import WATCH_NAMESPACE, Certificates, Installation
from .scope import Scope
from .step import InstallationStep, Installed


class Install(InstallationStep):
    options = {
        **InstallationStep.options,
        **ADOPT_OPTION,
        "image": {"type": "str", "required": True},
        "image_pull_secrets": {"type": "list", "elements": "str", "default": [], "no_log": False},
        "watch_namespaces": {"type": "list", "elements": "str", "default": []},
        "components": {"type": "list", "elements": "str", "choices": list(COMPONENTS), "default": list(COMPONENTS)},
        "use_foreign_crds": {"type": "list", "elements": "str", "default": []},
        "settings": {"type": "dict", "default": {}},
        "host_network": {"type": "bool", "default": False},
        "certificates": {"type": "str", "choices": [each.value for each in Certificates], "default": "installer"},
    }

    def observe(self, resource: Resource[Section], live: Live, context: Context) -> Installed:
        for name in context.params["watch_namespaces"]:
            if name != resource.namespace and not live.get(NAMESPACE, "", name):
                raise Refusal(f"there is no namespace {name} to watch")
        return super().observe(resource, live, context)

    def decide(self, resource: Resource[Section], installed: Installed) -> Plan:
        ref = resource.ref
        # The round trip leaves plain values, whatever Ansible wrapped them in.
        params = json.loads(json.dumps(resource.given_spec, default=str))
        choice = _choose_kinds(params, installed)
        installation = _installation(ref.namespace, choice.kinds, params)
        _refuse_overlap(installation, installed)

        shared = _shared_objects(choice.kinds, installed, ref)
        trust = trust_for(installation, ref, installed)
        supporting = _as_own([*_supporting_objects(installation), *trust.objects], ref)
        webhooks = _as_own(trust.webhooks, ref)
        deployment = _deployment(installation, ref)
        existing = {**installed.existing, **{Ref.of(body): body for body in installed.crds.values()}}
        plan = in_turn(
            applies([*shared, *supporting], existing),
            trust.before_the_pod,
            _wait_for_crds(choice.kinds, installed),
            applies([deployment], existing),
            _wait_for_pod(installed.deployment),
            applies(webhooks, existing),
            trust.after_the_webhooks,
            prunes([*supporting, deployment, *webhooks], installed.existing, ref.namespace),
            _delete_unused_secrets(trust.secret_names, installed),
        )
        return replace(plan, warnings=choice.warnings, details={"kinds": installation.settings["kinds"]})


class _Choice(NamedTuple):
    kinds: tuple[Served, ...]
    # One for each kind that is left out.
    warnings: list[str]


def _choose_kinds(params: Json, installed: Installed) -> _Choice:
    """Chooses the kinds to watch: those of the components, except where the CRD is another operator's."""
    for name in params["use_foreign_crds"]:
        if name not in SERVED:
            raise InvalidInput(f"use_foreign_crds: there is no kind {name}{did_you_mean(name, SERVED)}")
    kinds = []
    warnings = []
    for served in SERVED.values():
        if served.component not in params["components"]:
            continue
        if _is_foreign(installed.crds.get(served.name)) and served.name not in params["use_foreign_crds"]:
            warnings.append(
                f"{served.name} is not watched: the CRD {served.crd_name} is another operator's. "
                f"Once that one is stopped, add -e operator_use_foreign_crds={served.name}"
            )
        else:
            kinds.append(served)
    if SWEEP in kinds and SERVED["Jaeger"] not in kinds:
        kinds.remove(SWEEP)
    if not kinds:
        raise Refusal("\n".join(["there is nothing to watch", *warnings]))
    return _Choice(tuple(kinds), warnings)


def _is_foreign(definition: Json | None) -> bool:
    return definition is not None and not PART_OF.items() <= labels_of(definition).items()


def _installation(namespace: str, kinds: tuple[Served, ...], params: Json) -> Installation:
    settings = checked(params["settings"], "settings")
    if "operator-name" in settings:
        raise InvalidInput(f"settings: operator-name cannot be set, since the installer names the operator {NAME}")
    return Installation(
        image=params["image"],
        namespace=namespace,
        watched=tuple(dict.fromkeys(params["watch_namespaces"])),
        kinds=kinds,
        settings={**settings, "kinds": [served.name for served in kinds]},
        host_network=params["host_network"],
        pull_secrets=tuple(params["image_pull_secrets"]),
        certificates=Certificates(params["certificates"]),
    )


def _refuse_overlap(installation: Installation, installed: Installed) -> None:
    """Refuses to serve what another operator does. They would undo each other's work, and share one finalizer."""
    environment = {WATCH_NAMESPACE: ",".join(installation.watched)}
    scope = Scope.chosen({}, environment, installation.settings)
    for deployment, other_scope in installed.others.items():
        if shared := scope.shared_with(other_scope):
            raise Refusal(
                f"the operator {deployment.name} in the namespace {deployment.namespace} already serves {shared}. "
                "Keep the two apart with operator_components or operator_watch_namespaces, or uninstall that one"
            )


def _shared_objects(kinds: Sequence[Served], installed: Installed, owner: Ref) -> list[Json]:
    """Returns what all installations share: the CRDs, and the roles for users."""
    ours = {"metadata": {"labels": owner_labels(owner)}}
    definitions = []
    for served in kinds:
        existing = installed.crds.get(served.name)
        # A CRD that someone else applied is never written, even if it is a copy of ours.
        if existing is None or has_same_owner(existing, ours):
            definitions.append(crd(served))
    return [owned_by(body, owner, "") for body in (*definitions, *tenant_roles(), metrics_reader())]


def _supporting_objects(installation: Installation) -> list[Json]:
    """Returns the installation's account, rights, settings and Services."""
    objects = installation.identity()
    for component in installation.components:
        objects += installation.access(component)
    return [*objects, installation.configuration(), installation.metrics_service(), installation.webhook_service()]


def _as_own(objects: list[Json], owner: Ref) -> list[Json]:
    return [owned_by(body, owner, owner.namespace) for body in objects]


def _deployment(installation: Installation, owner: Ref) -> Json:
    pod_labels = {"spec": {"template": {"metadata": {"labels": owner_labels(owner)}}}}
    return owned_by(merged(installation.deployment(), pod_labels), owner, owner.namespace)


def _delete_unused_secrets(used: list[str], installed: Installed) -> list[Action]:
    """Pruning spares all Secrets, but the keys of a former source of certificates open no data."""
    secrets = {ref.name: body for ref, body in installed.existing.items() if ref.kind == SECRET.kind}
    return [Delete.of(body, "no longer wanted") for name, body in secrets.items() if name not in used]


def _wait_for_crds(kinds: Sequence[Served], installed: Installed) -> Plan:
    unserved = [served.name for served in kinds if not _is_established(installed.crds.get(served.name))]
    if unserved:
        return Plan(waiting_for=f"the API server to serve {', '.join(unserved)}")
    return Plan()


def _is_established(definition: Json | None) -> bool:
    return condition(definition or {}, "Established").get("status") == "True"


def _wait_for_pod(deployment: Json | None) -> Plan:
    if is_rolled_out(deployment):
        return Plan()
    return Plan(waiting_for="its pod", watch=[deployment] if deployment else [])
