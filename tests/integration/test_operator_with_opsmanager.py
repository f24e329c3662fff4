"""The operator with rights in two namespaces only, on the node's network."""

import pytest

from tests.integration.operator_support import (
    about,
    look_again_writes_nothing,
    reaches,
    settle,
    status,
    submit,
    submit_past_admission,
)
from tests.integration.opsmanager_support import NAME, NAMESPACE, OLD, deployment
from tests.integration.support import eventually, get, names, ok, web
from tests.lab import operating, operator_image
from tests.lab.layout import CHECKOUT
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long


def manifests(**spec):
    return deployment(appdb={"version": OLD}, version="7.0.23", **spec)


RESOURCE = manifests()[-1]


def test_it_serves_the_namespaces_that_it_watches_and_no_other():
    operator_image.load()
    for namespace in (NAMESPACE, "shop"):
        kubectl("create", "namespace", namespace)
    places = {"operator_watch_namespaces": [NAMESPACE, "shop"], "operator_host_network": True}
    ok(operating.install(operator_components=["opsmanager", "elasticweb"], **places))
    submit(inside := web("shop", 31800, totalQPS=1), outside := web("other", 31801), *manifests())
    reaches(inside)
    found = reaches(RESOURCE, seconds=600)
    assert [found[part]["phase"] for part in ("applicationDatabase", "opsManager", "backup")] == [
        "Running",
        "Running",
        "Disabled",
    ]
    assert status(outside) == {}
    assert [name for name in names("", "clusterrolebindings") if "daytwo" in name] == ["daytwo-system-metrics"]
    look_again_writes_nothing(RESOURCE, inside)


def test_an_edit_and_a_deleted_child_converge():
    submit(*manifests(replicas=2))
    assert reaches(RESOURCE, seconds=300)["opsManager"]["replicas"] == 2
    settle()
    kubectl("-n", NAMESPACE, "delete", f"service/{NAME}-db-svc")
    eventually(lambda: get(NAMESPACE, f"service/{NAME}-db-svc"))


def test_a_store_cannot_name_another_namespaces_secret():
    store = {"name": "oplog", "mongodbResourceRef": {"name": "passwords", "namespace": "shop"}}
    submit_past_admission(*manifests(backup={"opLogStores": [store]}))
    assert "mongodbResourceRef.namespace: must be the resource's own" in reaches(RESOURCE, "Stalled")["message"]


def test_a_deletion_keeps_keys_and_volumes():
    about(RESOURCE, "delete", "--timeout=300s")
    assert names(NAMESPACE, "statefulsets") == []
    assert f"{NAME}-gen-key" in names(NAMESPACE, "secrets")
    assert len(names(NAMESPACE, "pvc")) >= 3


@pytest.mark.parametrize("variant", ["default", "namespaced"])
def test_the_kustomization_installs_a_working_operator(variant, tmp_path):
    kubectl("-n", operating.NAMESPACE, "delete", "deploy", operating.NAME, "--cascade=foreground")
    kubectl("delete", "clusterrolebindings,rolebindings", "-A", "-l", "app.kubernetes.io/part-of=daytwo-operator")
    kubectl("-n", operating.NAMESPACE, "delete", "configmap", operating.NAME, "--ignore-not-found")
    (tmp_path / "config").symlink_to(CHECKOUT / "config")
    image = (
        f"{{name: registry.example.com/daytwo-operator, newName: {operator_image.NAME.partition(':')[0]}, newTag: '1'}}"
    )
    (tmp_path / "kustomization.yaml").write_text(f"resources: [config/{variant}]\nimages: [{image}]\n")
    for folder in (CHECKOUT / "config/namespace", CHECKOUT / "config/crd", tmp_path):
        kubectl("apply", "--server-side", "--force-conflicts", "-k", str(folder))
    namespace, port = ("shop", 31802) if variant == "default" else (operating.NAMESPACE, 31803)
    submit(idle := web(namespace, port, name=variant, totalQPS=0))
    assert reaches(idle, seconds=180)["realQPS"] == 0
