"""The columns of the table of kinds. Each component has its rows in its own kinds.py."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .._core.kinds import Kind
from .._core.lazy import Lazy
from .._core.objects import Json
from .._kube import api_types as api

# On each custom resource that the operator reconciles.
OPERATORS_FINALIZER = "daytwo.io/teardown"
READ = "get list"
WRITE = "get list create patch delete"
RBAC = "rbac.authorization.k8s.io"
# The objects of a kind that runs daemons from Deployments.
DAEMON_OBJECTS = (api.DEPLOYMENT, api.SERVICE, api.CONFIG_MAP)


def rule(group: str, resources: str, verbs: str) -> Json:
    """One rule of a Role. Resources and verbs are separated by spaces."""
    return {"apiGroups": [group], "resources": resources.split(), "verbs": verbs.split()}


# To tell a Secret that is about to be made from one that is missing.
LIST_SECRET_MAKERS = (
    rule("external-secrets.io", "externalsecrets", "list"),
    rule("bitnami.com", "sealedsecrets", "list"),
    rule("cert-manager.io", "certificates", "list"),
)


class Phases(NamedTuple):
    """The values of status.phase, as the upstream operator names them."""

    ready: str = "Ready"
    progressing: str = "Progressing"
    failed: str = "Failed"


@dataclass(frozen=True, kw_only=True)
class UnderTheOperator:
    """How the operator serves a kind."""

    phases: Phases = field(default_factory=Phases)
    # Its names in the API, if they are not the kind in lower case, without and with an s. Take upstream's.
    singular: str = ""
    plural: str = ""
    short_names: tuple[str, ...] = ()
    # For kubectl get, from a heading to a path.
    columns: Mapping[str, str] = field(default_factory=dict)
    # A change to one of these starts a reconcile. Never Secrets: the operator would cache every one in the cluster.
    children: tuple[api.ApiType, ...] = ()
    # What its steps need. The operator gets the rights of all kinds of a component together.
    rights_in_namespace: Sequence[Json] = ()
    # Without these it cannot work at all.
    rights_in_cluster: Sequence[Json] = ()
    # Whether the role daytwo-tenant may edit it.
    is_for_tenants: bool = False
    # Its steps heal when the spec is the accepted one, and its pods are privileged.
    is_ceph_cluster: bool = False
    # For a kind whose keys open data: what a deletion of its namespace leaves behind, and how to save the keys.
    outlives_namespace: str = ""
    how_to_save: str = ""


@dataclass(frozen=True, kw_only=True)
class Row(Kind):
    # The word by which `operator_components` names it.
    component_name: str
    operator: UnderTheOperator
    # For the admission webhook: from a resource, its record, a look at the cluster and a context to warnings. It
    # refuses only what no wait, no other object and no consent can make right.
    admit: Lazy | None = None
