"""What the operator's roles allow."""

import pytest

from plugins.module_utils._ceph import csi_rights
from plugins.module_utils._operator import permissions
from plugins.module_utils._operator.catalog import COMPONENTS, SERVED
from plugins.module_utils._operator.install.deployment import Installation


def rights(rules):
    return {(resource, verb) for rule in rules for resource in rule["resources"] for verb in rule["verbs"]}


def test_no_role_has_a_wildcard_or_can_grant_more_than_it_has():
    roles = [body for name in COMPONENTS for body in Installation(image="x").access(name)] + permissions.tenant_roles()
    words = {word for role in roles for rule in role.get("rules", ()) for each in rule.values() for word in each}
    assert "secrets" in words
    assert not words & {"*", "bind", "escalate", "impersonate"}


def test_only_ceph_binds_cluster_roles_and_it_holds_all_that_it_grants_to_the_csi_drivers():
    confined = Installation(image="x", watched=("a",))
    held = {
        name: rights(rule for body in confined.access(name) for rule in body.get("rules", ())) for name in COMPONENTS
    }
    assert {name for name in COMPONENTS if ("clusterrolebindings", "create") in held[name]} == {"ceph"}
    granted = (csi_rights.CONTROLLER, csi_rights.RBD_NODE_PLUGIN, csi_rights.CEPHFS_NODE_PLUGIN)
    assert rights(rule for rules in (*granted, csi_rights.LEADER_ELECTION) for rule in rules) <= held["ceph"]


def test_only_ceph_needs_rights_outside_the_watched_namespaces():
    confined = Installation(image="x", watched=("a", "b"))
    outside = {name for name in COMPONENTS for body in confined.access(name) if "namespace" not in body["metadata"]}
    assert outside == {"ceph"}


@pytest.mark.parametrize(
    ("component", "more"),
    [
        ("elasticweb", ()),
        ("ceph", ("configmaps", "jobs")),
        ("jaeger", ("configmaps", "jobs")),
        ("opsmanager", ("configmaps",)),
    ],
)
def test_a_component_may_watch_what_it_uses_and_nothing_else(component, more):
    kinds = [served for served in SERVED.values() if served.component == component]
    held = rights(permissions.needs_of(component, kinds).in_namespace)
    watched = {resource for resource, verb in held if verb == "watch" and (resource, "list") in held}
    own = {api.plural for served in kinds for api in (served.api, *served.children)}
    assert watched == {"secrets", "pods", *more, *own}


@pytest.mark.parametrize("is_secure", [True, False])
def test_it_may_review_tokens_only_while_its_metrics_are_protected(is_secure):
    identity = Installation(image="x", settings={"metrics-secure": is_secure}).identity()
    held = rights(rule for body in identity for rule in body.get("rules", ()))
    assert (("tokenreviews", "create") in held) == is_secure
