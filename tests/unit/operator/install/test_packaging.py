"""The files that are generated for kustomize and for OLM."""

import pytest
import yaml

from plugins.module_utils._operator.catalog import SERVED
from tests.lab.layout import CHECKOUT
from tests.tools import packaging
from tests.tools.packaging import catalog
from tests.tools.packaging.releases import PACKAGES, VERSION, VERSIONS, Package
from tests.tools.packaging.service_versions import service_version


def test_the_generated_files_are_current_and_alone():
    files = packaging.files()
    assert {path: path.read_text() for path in files} == files, "run make docs"
    assert {path for name in ("config", "bundle") for path in (CHECKOUT / name).rglob("*.*")} <= files.keys()


@pytest.mark.parametrize("package", PACKAGES, ids=lambda package: package.name)
def test_the_catalog_has_every_release_up_to_the_collections(package):
    assert VERSIONS[-1] == VERSION
    assert {path.stem for path in CHECKOUT.glob(f"catalog/{package.name}/v*.yaml")} == {f"v{each}" for each in VERSIONS}


def test_each_release_replaces_the_one_before():
    first, _second, third = catalog.channel("ceph", ("0.2.0", "0.3.0", "0.4.0"))["entries"]
    assert first == {"name": "daytwo-operator-ceph.v0.2.0"}
    assert (third["replaces"], third["skipRange"]) == ("daytwo-operator-ceph.v0.3.0", ">=0.2.0 <0.4.0")


def test_no_two_packages_bring_the_same_object_and_together_they_bring_every_crd():
    names = [path.stem for path in CHECKOUT.glob("bundle/*/manifests/*.yaml")]
    assert len(names) == len(set(names))
    assert {served.crd_name for served in SERVED.values()} <= set(names)


def test_jaegers_package_has_nothing_of_the_other_components():
    install = service_version(Package("jaeger"))["spec"]["install"]["spec"]
    grants = [*install["permissions"], *install["clusterPermissions"]]
    groups = {group for grant in grants for rule in grant["rules"] for group in rule["apiGroups"]}
    assert "jaegertracing.io" in groups
    assert not groups & {"ceph.rook.io", "objectbucket.io", "mongodb.com", "elasticweb.daytwo.io", "storage.k8s.io"}


def test_only_jaegers_package_is_asked_about_deployments():
    paths = {
        package.component: [each["webhookPath"] for each in service_version(package)["spec"]["webhookdefinitions"]]
        for package in PACKAGES
    }
    assert paths.pop("jaeger") == ["/validate", "/inject"]
    assert list(paths.values()) == [["/validate"]] * 3


def kinds_in(path):
    if path.is_dir():
        entries = yaml.safe_load((path / "kustomization.yaml").read_text())["resources"]
        return {kind for entry in entries for kind in kinds_in(path / entry)}
    content = yaml.load(path.read_text(), yaml.CSafeLoader)
    return {each["kind"] for each in content.get("items", [content])}


@pytest.mark.parametrize("variant", ["default", "namespaced", "default-webhooks", "namespaced-webhooks"])
def test_deleting_a_kustomization_takes_no_namespace_and_no_crd(variant):
    kinds = kinds_in(CHECKOUT / "config" / variant)
    assert "Deployment" in kinds
    assert not kinds & {"Namespace", "CustomResourceDefinition"}
