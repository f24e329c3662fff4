"""Several installations in one cluster, and what removing one takes."""

import pytest

from plugins.module_utils._core.objects import Ref, merged
from plugins.module_utils._engine.memory import Memory
from plugins.module_utils._kube.api_types import CRD, DEPLOYMENT
from plugins.module_utils._kube.ownership import owned_by
from plugins.module_utils._operator.catalog import SERVED
from plugins.module_utils._operator.install.deployment import Installation
from tests.tools.packaging.releases import Package
from tests.tools.packaging.service_versions import service_version
from tests.unit.operator.operated_cluster import OperatedCluster, resource, web

FINALIZED = {"metadata": {"finalizers": ["daytwo.io/teardown"]}}


def installed(namespace, kinds, *watched):
    installation = Installation(image="x", namespace=namespace, watched=watched, settings={"kinds": kinds})
    owner = Ref("Operator", namespace, "daytwo-operator")
    return [owned_by(body, owner, namespace) for body in (installation.deployment(), installation.configuration())]


def by_olm(*watched, component="elasticweb"):
    (described,) = service_version(Package(component))["spec"]["install"]["spec"]["deployments"]
    described["spec"]["template"]["metadata"]["annotations"] = {"olm.targetNamespaces": ",".join(watched)}
    return [DEPLOYMENT.build("operators", described["name"], spec=described["spec"])]


def plan(module, cluster, **params):
    cluster.apis[CRD.api_version, CRD.kind] = CRD
    cluster.add({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "second"}})
    return cluster.task(module, Memory(), check=True, namespace="second", **params)


@pytest.mark.parametrize(
    ("first", "watched", "overlap"),
    [
        (installed("first", ["ElasticWeb"]), [], "ElasticWeb in every namespace"),
        (installed("first", ["ElasticWeb"], "ns", "b"), [], "ElasticWeb in b, ns"),
        (by_olm("ns"), ["ns"], "ElasticWeb in ns"),
        (by_olm("b"), ["ns"], None),
        (by_olm("ns", component="jaeger"), ["ns"], None),
        (installed("first", ["Jaeger"]), [], None),
        (installed("second", ["ElasticWeb"]), [], None),
    ],
)
def test_an_installation_that_overlaps_another_is_refused(first, watched, overlap):
    cluster = OperatedCluster(*first)
    result = plan("operator_install", cluster, image="x", components=["elasticweb"], watch_namespaces=watched)
    assert f"already serves {overlap}" in result.get("msg", "") if overlap else not result.get("failed"), result


def uninstalled(*others, forbidden=()):
    """The installation has been narrowed to ElasticWeb in one namespace."""
    resources = [merged(each, FINALIZED) for each in (web(), web(namespace="b"), resource("CephCluster"))]
    sweep = SERVED["SidecarSweep"].api.build("ns", "cluster")
    cluster = OperatedCluster(*others, *installed("second", ["ElasticWeb"], "ns"), *resources, sweep)
    cluster.forbidden = forbidden
    return plan("operator_uninstall", cluster)


@pytest.mark.parametrize(
    ("first", "uncovered"),
    [
        ([], ["CephCluster ns/shop"]),
        (installed("first", ["CephCluster", "Jaeger"]), []),
        (by_olm(component="ceph"), []),
    ],
    ids=["alone", "beside another", "beside a package"],
)
def test_uninstalling_lets_go_of_all_that_no_other_installation_serves(first, uncovered):
    stop, *released, deployment, settings = [each["target"] for each in uninstalled(*first)["plan"]]
    assert stop == deployment == "Deployment second/daytwo-operator"
    assert settings == "ConfigMap second/daytwo-operator"
    expected = [*uncovered, "ElasticWeb b/shop", "ElasticWeb ns/shop"]
    assert sorted(released) == [f"the finalizer of {each}" for each in expected]


def test_uninstalling_says_which_kinds_beyond_its_own_it_may_not_list():
    result = uninstalled(forbidden=("cephclusters",))
    assert not result.get("failed")
    assert [each for each in result["warnings"] if "CephCluster" in each]
    assert uninstalled(forbidden=("elasticwebs",))["failed"]


def test_uninstalling_leaves_the_finalizer_where_another_installation_serves_too():
    both = [*installed("first", ["ElasticWeb"], "ns"), *installed("second", ["ElasticWeb"])]
    cluster = OperatedCluster(*both, merged(web(), FINALIZED), merged(web(namespace="b"), FINALIZED))
    targets = [each["target"] for each in plan("operator_uninstall", cluster)["plan"]]
    assert [each for each in targets if "finalizer" in each] == ["the finalizer of ElasticWeb b/shop"]
