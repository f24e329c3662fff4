"""What each component may do, and what tenants may."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .._core.objects import Json
from .._kube.api_types import CLUSTER_ROLE, CLUSTER_ROLE_BINDING, ROLE, ROLE_BINDING
from .catalog import NAME, SERVED, SWEEP, Served
from .crds import PART_OF

_READ = "get list"
_WRITE = "get list create patch delete"
_RBAC = "rbac.authorization.k8s.io"


def _rule(group: str, resources: str, verbs: str) -> Json:
    return {"apiGroups": [group], "resources": resources.split(), "verbs": verbs.split()}


class Needs(NamedTuple):
    in_namespace: Sequence[Json]
    # Without these it cannot work at all.
    in_cluster: Sequence[Json] = ()


_LEASES = _rule("coordination.k8s.io", "leases", "get create update delete")
_EVERYONES = (
    _rule("", "secrets services", _WRITE),
    _rule("", "pods", _READ),
    _rule("", "pods/log", "get"),
    _rule("", "events", "list create"),
    # To see that it is being deleted. A Role grants this for its own namespace alone.
    _rule("", "namespaces", "get"),
    _LEASES,
)
# To tell a Secret that is about to be made from one that is missing.
_SECRET_MAKERS = (
    _rule("external-secrets.io", "externalsecrets", "list"),
    _rule("bitnami.com", "sealedsecrets", "list"),
    _rule("cert-manager.io", "certificates", "list"),
)
_NEEDS = {
    "elasticweb": Needs(
        [_rule("apps", "deployments", _WRITE), _rule("autoscaling", "horizontalpodautoscalers", "list")]
    ),
    "ceph": Needs(
        [
            _rule("", "configmaps serviceaccounts persistentvolumeclaims", _WRITE),
            # The managers label their own pods, and a role can grant only what its author has.
            _rule("", "pods", "patch"),
            _rule("", "pods/exec", "get create"),
            _rule("apps", "deployments", _WRITE),
            _rule("batch", "jobs", _WRITE),
            _rule("policy", "poddisruptionbudgets", _WRITE),
            _rule(_RBAC, "roles rolebindings", _WRITE),
            _rule("monitoring.coreos.com", "servicemonitors prometheusrules", _WRITE),
            _rule("csi.ceph.io", "cephconnections clientprofiles", _WRITE),
            *_SECRET_MAKERS,
        ],
        [_rule("", "nodes", "list"), _rule("storage.k8s.io", "storageclasses", "get")],
    ),
    "jaeger": Needs(
        [
            _rule("", "configmaps serviceaccounts", _WRITE),
            _rule("", "namespaces", _READ),
            # To see whether two pods can share a claim, and to ask a query server whether its storage answers.
            _rule("", "persistentvolumeclaims pods/proxy", "get"),
            _rule("apps", "deployments daemonsets", _WRITE),
            _rule("batch", "jobs cronjobs", _WRITE),
            _rule("autoscaling", "horizontalpodautoscalers", _WRITE),
            _rule("networking.k8s.io", "ingresses", _WRITE),
            _rule("route.openshift.io", "routes", _WRITE),
            _rule("route.openshift.io", "routes/custom-host", "create update"),
            _rule("kafka.strimzi.io", "kafkas kafkanodepools kafkausers", _WRITE),
            _rule("elasticsearch.k8s.elastic.co", "elasticsearches", _WRITE),
            _rule("logging.openshift.io", "elasticsearches", _WRITE),
            *_SECRET_MAKERS,
        ]
    ),
    "opsmanager": Needs(
        [
            _rule("", "configmaps serviceaccounts", _WRITE),
            _rule("", "persistentvolumeclaims", "get list patch delete"),
            _rule("", "pods", "patch delete"),
            _rule("", "pods/exec pods/portforward", "get create"),
            _rule("apps", "statefulsets", _WRITE),
            _rule(_RBAC, "roles rolebindings", _WRITE),
            _rule("mongodb.com", "mongodb mongodbusers", _READ),
            *_SECRET_MAKERS,
        ]
    ),
}
LEADER_ELECTION = (_rule("coordination.k8s.io", "leases", "get create update"), _rule("", "events", "create patch"))


def needs_of(component: str, kinds: Sequence[Served]) -> Needs:
    """`kinds` are those that the operator watches."""
    rules = [*_EVERYONES, *_NEEDS[component].in_namespace]
    for served in (each for each in kinds if each.component == component):
        rules += [
            _rule(
                served.group, served.api.plural, "get list watch update " + ("create" if served is SWEEP else "patch")
            ),
            _rule(served.group, f"{served.api.plural}/status", "patch"),
            *(_rule(child.api_version.rpartition("/")[0], child.plural, "watch") for child in served.children),
        ]
    return Needs(folded(rules), _NEEDS[component].in_cluster)


def folded(rules: Iterable[Json]) -> list[Json]:
    """One rule for each group and set of verbs."""
    verbs: dict[tuple[str, str], set[str]] = {}
    for rule in rules:
        for resource in rule["resources"]:
            verbs.setdefault((rule["apiGroups"][0], resource), set()).update(rule["verbs"])
    resources: dict[tuple[str, str], list[str]] = {}
    for (group, resource), allowed in sorted(verbs.items()):
        resources.setdefault((group, " ".join(sorted(allowed))), []).append(resource)
    return [_rule(group, " ".join(names), allowed) for (group, allowed), names in resources.items()]


def grant(rules: Sequence[Json], name: str, account_namespace: str, namespace: str = "") -> list[Json]:
    """A role and its binding to the operator: in one namespace, or else in the whole cluster."""
    role, binding = (ROLE, ROLE_BINDING) if namespace else (CLUSTER_ROLE, CLUSTER_ROLE_BINDING)
    account = {"kind": "ServiceAccount", "name": NAME, "namespace": account_namespace}
    reference = {"apiGroup": _RBAC, "kind": role.kind, "name": name}
    return [
        role.build(namespace, name, dict(PART_OF), rules=list(rules)),
        binding.build(namespace, name, dict(PART_OF), roleRef=reference, subjects=[account]),
    ]


def tenant_roles() -> list[Json]:
    """Not folded into Kubernetes' own roles: a spec may hold passwords, and Ceph's pods are privileged."""

    def role(name: str, verbs: str, kinds: Iterable[Served]) -> Json:
        rules = folded(_rule(each.group, each.api.plural, verbs) for each in kinds)
        return CLUSTER_ROLE.build("", f"daytwo-{name}", dict(PART_OF), rules=rules)

    editing, kinds = "get list watch create update patch delete", SERVED.values()
    return [
        role("viewer", "get list watch", kinds),
        role("tenant", editing, (each for each in kinds if each.is_for_tenants)),
        role("storage-admin", editing, (each for each in kinds if each.component == "ceph")),
    ]
