"""What installing and uninstalling the operator have in common."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from ..._core.errors import InvalidInput
from ..._core.kinds import Resource
from ..._core.objects import DNS_LABEL, Json, Ref
from ..._core.spec import Section
from ..._engine.context import Context
from ..._engine.options import WAIT_OPTIONS
from ..._engine.step import Step
from ..._kube import api_types as api
from ..._kube import connection
from ..._kube.api_types import CRD
from ..._kube.live import Live
from ..catalog import NAME, SERVED
from .cert_manager import CERTIFICATE, ISSUER
from .deployment import DEFAULT_NAMESPACE
from .scope import Scope, operators_in, scope_of

_KIND = "Operator"
WEBHOOK_APIS = (api.VALIDATING_WEBHOOKS, api.MUTATING_WEBHOOKS)
# In the order in which they are deleted. An installation's part is its namespace, and what all share has none.
_APIS = (
    *WEBHOOK_APIS,
    api.SERVICE,
    api.ROLE_BINDING,
    api.ROLE,
    api.CLUSTER_ROLE_BINDING,
    api.CLUSTER_ROLE,
    api.SERVICE_ACCOUNT,
    api.DEPLOYMENT,
    api.CONFIG_MAP,
)


@dataclass(frozen=True, kw_only=True)
class Installed:
    # In every namespace, and other installations' too.
    existing: Mapping[Ref, Json]
    # By the name of their kind.
    crds: Mapping[str, Json]
    deployment: Json | None
    # What each other installation in the cluster serves, however it was installed.
    others: Mapping[Ref, Scope]
    has_cert_manager: bool
    now: float
    # These two are observed only for an uninstallation.
    pod_count: int = 0
    custom_resources: tuple[Json, ...] = ()


class InstallationStep(Step[Section, Installed]):
    """Its one resource is the installation, and that resource's spec is the module's parameters."""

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
        existing = {
            # Before the Secrets, which cert-manager would make again.
            **live.owned_if_served(resource.ref, CERTIFICATE, ISSUER),
            **live.owned(resource.ref, api.SECRET),
            **live.owned(resource.ref._replace(namespace=""), *_APIS),
        }
        crds = {}
        for name, served in SERVED.items():
            if definition := live.get(CRD, "", served.crd_name):
                crds[name] = definition
        own_deployment = resource.ref._replace(kind="Deployment")
        others = {}
        for deployment in operators_in(live):
            if Ref.of(deployment) != own_deployment:
                others[Ref.of(deployment)] = scope_of(deployment, live)
        return Installed(
            existing=existing,
            crds=crds,
            deployment=existing.get(own_deployment),
            others=others,
            has_cert_manager=live.serves(CERTIFICATE),
            now=live.client.now(),
        )
