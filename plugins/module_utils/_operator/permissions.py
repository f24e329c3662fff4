"""What each component may do, and what tenants may."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from .._core.objects import Json
from .._engine.kind_rows import RBAC, READ, WRITE, rule
from .._kube.api_types import CLUSTER_ROLE, CLUSTER_ROLE_BINDING, ROLE, ROLE_BINDING
from .catalog import NAME, SERVED, SWEEP, Served
from .crds import PART_OF


class Needs(NamedTuple):
    in_namespace: Sequence[Json]
    # Without these it cannot work at all.
    in_cluster: Sequence[Json] = ()


_EVERY_COMPONENT_NEEDS = (
    rule("", "secrets services", WRITE),
    rule("", "pods", READ),
    rule("", "pods/log", "get"),
    rule("", "events", "get list create"),
    # To see that it is being deleted. A Role grants this for its own namespace alone.
    rule("", "namespaces", "get"),
    rule("coordination.k8s.io", "leases", "get list create update delete"),
)
LEADER_ELECTION = (rule("coordination.k8s.io", "leases", "get create update"), rule("", "events", "create patch"))
# To ask the API server who calls for the metrics, and whether they may.
CHECKING_CALLERS = (
    rule("authentication.k8s.io", "tokenreviews", "create"),
    rule("authorization.k8s.io", "subjectaccessreviews", "create"),
)
# A change to one of these starts a reconcile, in each component whose steps have rights on it.
_WATCHED_WHERE_USED = {"": ("secrets", "pods", "configmaps"), "batch": ("jobs",)}


def needs_of(component: str, watched: Sequence[Served]) -> Needs:
    """The rights for the steps of all of a component's kinds, and for watching those that the operator watches."""
    in_namespace = list(_EVERY_COMPONENT_NEEDS)
    in_cluster: list[Json] = []
    for served in SERVED.values():
        if served.component == component:
            in_namespace += served.rights_in_namespace
            in_cluster += served.rights_in_cluster
    in_namespace += _rights_to_notice_changes(in_namespace)
    for served in watched:
        if served.component == component:
            in_namespace += _rights_to_watch(served)
    return Needs(folded(in_namespace), in_cluster)


def _rights_to_notice_changes(rights_of_steps: Sequence[Json]) -> list[Json]:
    rules = []
    for given in rights_of_steps:
        (group,) = given["apiGroups"]
        watched = _WATCHED_WHERE_USED.get(group, ())
        rules += [rule(group, resource, "list watch") for resource in given["resources"] if resource in watched]
    return rules


def _rights_to_watch(served: Served) -> list[Json]:
    # The operator makes the resource of its own kind itself.
    verbs = "get list watch update create" if served is SWEEP else "get list watch update patch"
    rules = [rule(served.group, served.api.plural, verbs), rule(served.group, f"{served.api.plural}/status", "patch")]
    for child in served.children:
        rules.append(rule(child.api_version.rpartition("/")[0], child.plural, "list watch"))
    return rules


def folded(rules: Iterable[Json]) -> list[Json]:
    """The same rights, with one rule for each group and set of verbs."""
    verbs: dict[tuple[str, str], set[str]] = {}
    for given in rules:
        for resource in given["resources"]:
            verbs.setdefault((given["apiGroups"][0], resource), set()).update(given["verbs"])
    resources: dict[tuple[str, str], list[str]] = {}
    for (group, resource), allowed in sorted(verbs.items()):
        resources.setdefault((group, " ".join(sorted(allowed))), []).append(resource)
    return [rule(group, " ".join(names), allowed) for (group, allowed), names in resources.items()]


def grant(rules: Sequence[Json], name: str, account_namespace: str, namespace: str = "") -> list[Json]:
    """A role and its binding to the operator: in one namespace, or else in the whole cluster."""
    role, binding = (ROLE, ROLE_BINDING) if namespace else (CLUSTER_ROLE, CLUSTER_ROLE_BINDING)
    account = {"kind": "ServiceAccount", "name": NAME, "namespace": account_namespace}
    reference = {"apiGroup": RBAC, "kind": role.kind, "name": name}
    return [
        role.build(namespace, name, dict(PART_OF), rules=list(rules)),
        binding.build(namespace, name, dict(PART_OF), roleRef=reference, subjects=[account]),
    ]


def metrics_reader(prefix: str = "daytwo") -> Json:
    """The ClusterRole for whoever collects the operator's metrics."""
    rules = [{"nonResourceURLs": ["/metrics"], "verbs": ["get"]}]
    return CLUSTER_ROLE.build("", f"{prefix}-metrics-reader", dict(PART_OF), rules=rules)


def tenant_roles(kinds: Collection[Served] = SERVED.values(), prefix: str = "daytwo") -> list[Json]:
    """The ClusterRoles for users of the custom resources.

    They are not aggregated into Kubernetes' own roles: a spec may hold passwords, and Ceph's pods are privileged.
    """

    def role(name: str, verbs: str, kinds: Iterable[Served]) -> Json:
        rules = folded(rule(served.group, served.api.plural, verbs) for served in kinds)
        return CLUSTER_ROLE.build("", f"{prefix}-{name}", dict(PART_OF), rules=rules)

    editing = "get list watch create update patch delete"
    roles = [
        role("viewer", "get list watch", kinds),
        role("tenant", editing, (served for served in kinds if served.is_for_tenants)),
        role("storage-admin", editing, (served for served in kinds if served.component == "ceph")),
    ]
    return [each for each in roles if each["rules"]]
