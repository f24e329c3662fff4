"""Our packages under the real OLM, installed by `olm_operator`. Each test goes on from the one before."""

import json
import shutil
import time

import pytest

from plugins.module_utils._operator.catalog import NAME, SERVED
from tests.integration.jaeger_support import application, containers, jaeger
from tests.integration.operator_support import about, pod_uids, status, submit
from tests.integration.plan_check import play
from tests.integration.support import create, eventually, get, names, ok, open_schema, playbooks_of, refusal, web
from tests.lab import images, olm, operator_image
from tests.lab.layout import CHECKOUT
from tests.lab.processes import LabError, kubectl
from tests.tools.packaging import bundles, catalog
from tests.tools.packaging.releases import IMAGE, PACKAGES, VERSION, VERSIONS, Package

pytestmark = [pytest.mark.long, pytest.mark.skipif(bool(olm.what_is_missing()), reason=olm.what_is_missing())]
RELEASED = "7fd1375"
# OLM's chart gives it an OperatorGroup for all namespaces.
HOME = "operators"
SHOP = web("shop", 31820)
TRACES = jaeger("shop")
JAEGER = Package("jaeger")
NEXT_JAEGER = Package("jaeger", "99.0.0")
BUNDLES = {package.bundle_image: CHECKOUT / "bundle" / package.name for package in PACKAGES}


def subscribe(package, namespace=HOME, **variables):
    source = {"olm_source": olm.CATALOG, "olm_source_namespace": olm.NAMESPACE}
    return play(
        "olm_operator", olm_package=package, olm_namespace=namespace, olm_channel="stable", **source, **variables
    )


def is_reconciled(manifest):
    generation = json.loads(about(manifest, "get", "--output=json"))["metadata"]["generation"]
    found = status(manifest)
    is_ready = {"type": "Ready", "status": "True"}.items() <= next(iter(found.get("conditions", ())), {}).items()
    return found.get("observedGeneration") == generation and is_ready


def follows_an_edit(manifest, **spec):
    about(manifest, "patch", "--type=merge", "--patch", json.dumps({"spec": spec}))
    eventually(lambda: is_reconciled(manifest), 120)


def old_package_is_called_deprecated():
    """OLM tells a Subscription so only when it next looks at it."""
    kubectl("-n", HOME, "annotate", "--overwrite", "subscription", NAME, f"example.com/nudge={time.time()}")
    return "gets no more releases" in str(get(HOME, "subscription", NAME)["status"]["conditions"])


def write(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def test_the_last_release_runs_from_its_one_package(tmp_path):
    playbooks_of(RELEASED, tmp_path)
    source = tmp_path / "ansible_collections/daytwo/operators"
    operator_image.load(source, f"registry.example.com/{NAME}:0.1.0")
    olm.install()
    olm.serve_catalog(source / "catalog", {f"registry.example.com/{NAME}-bundle:0.1.0": source / "bundle"})
    settings = json.dumps({"variables": {"image_overrides": images.overrides()}})
    kubectl("-n", HOME, "create", "configmap", NAME, f"--from-literal=config.yaml={settings}")
    assert ok(subscribe(NAME)).says(f"{NAME}.v0.1.0 runs")
    submit(SHOP, TRACES)
    eventually(lambda: is_reconciled(SHOP) and is_reconciled(TRACES), 180)


def test_the_catalog_lists_each_package_with_its_own_kinds():
    operator_image.load(name=IMAGE)
    olm.serve_catalog(CHECKOUT / "catalog", BUNDLES)
    eventually(lambda: {package.name for package in PACKAGES} <= olm.listed_packages().keys(), 120)
    for package in PACKAGES:
        (channel,) = olm.listed_packages()[package.name]["channels"]
        owned = channel["currentCSVDesc"]["customresourcedefinitions"]["owned"]
        assert channel["currentCSV"] == package.csv_name
        assert [each["kind"] for each in owned] == [served.name for served in package.kinds]
    eventually(old_package_is_called_deprecated, 90)


def test_a_new_package_is_not_installed_beside_the_old_one():
    assert "ResolutionFailed" in refusal(subscribe(JAEGER.name), writes_nothing=False)
    kubectl("-n", HOME, "delete", "subscription", JAEGER.name)


def test_it_moves_to_two_packages_beside_rooks_crd_and_no_workload_restarts():
    before = pod_uids("shop")
    kubectl("-n", HOME, "delete", f"subscription/{NAME}", f"csv/{NAME}.v0.1.0")
    kubectl("delete", "crd", *(served.crd_name for served in SERVED.values() if served.component == "ceph"))
    create(open_schema("ceph.rook.io", "CephCluster", "cephclusters"))
    rooks = get("", "crd", "cephclusters.ceph.rook.io")

    for package in (Package("elasticweb"), JAEGER):
        assert ok(subscribe(package.name, olm_version_range=f"<={VERSION}")).says(f"{package.csv_name} runs")
    follows_an_edit(SHOP, totalQPS=900)
    follows_an_edit(TRACES, ingress={"enabled": False})

    assert pod_uids("shop") == before
    assert names(HOME, "deployments") == [f"{NAME}-elasticweb", f"{NAME}-jaeger"]
    assert {f"{NAME}-elasticweb", f"{NAME}-jaeger"} <= set(names(HOME, "leases"))
    assert get("", "crd", "cephclusters.ceph.rook.io")["spec"] == rooks["spec"]
    as_jaeger = f"--as=system:serviceaccount:{HOME}:{JAEGER.name}"
    assert kubectl("auth", "can-i", "list", "cephclusters", "-A", as_jaeger, check=False).strip() == "no"
    assert ok(subscribe(JAEGER.name, olm_version_range=f"<={VERSION}")).changed == 0


def test_users_keep_the_old_roles_and_get_a_packages_own():
    assert {"daytwo-tenant", f"{JAEGER.name}-tenant"} <= set(names("", "clusterroles"))
    assert any("jaegers" in rule["resources"] for rule in get("", "clusterrole/edit")["rules"])


def test_the_webhooks_refuse_a_bad_resource_and_give_a_deployment_its_sidecar():
    with pytest.raises(LabError, match=r'"jaeger\.validate\.daytwo\.io" denied'):
        submit(jaeger("shop", "bad", storage={"type": "elasticsearch"}, strategy="streaming", version="0.1"))
    create(application("shop", "app", inject="true"))
    assert get("shop", "deployment/app")["metadata"]["generation"] == 1
    assert "jaeger-agent" in containers("shop", "app")
    kubectl("-n", "shop", "delete", "deployment/app", "--cascade=foreground")


def test_the_installer_refuses_to_serve_what_a_package_does():
    run = play("operator_install", operator_image=IMAGE, operator_components=["jaeger"])
    assert f"{JAEGER.name} in the namespace {HOME} already serves Jaeger" in refusal(run)


def test_an_upgrade_waits_for_its_range_and_restarts_no_workload(tmp_path):
    before = pod_uids("shop")
    operator_image.load(name=NEXT_JAEGER.image)
    write(tmp_path / "bundle", bundles.files(NEXT_JAEGER))
    shutil.copytree(CHECKOUT / "catalog", tmp_path / "catalog")
    write(tmp_path / "catalog" / JAEGER.name, catalog.files(NEXT_JAEGER, (*VERSIONS, NEXT_JAEGER.version)))
    olm.serve_catalog(tmp_path / "catalog", {**BUNDLES, NEXT_JAEGER.bundle_image: tmp_path / "bundle"})
    eventually(lambda: get(HOME, "subscription", JAEGER.name)["status"]["state"] == "UpgradePending", 180)

    assert ok(subscribe(JAEGER.name, olm_version_range=f"<={VERSION}")).says(f"{NEXT_JAEGER.csv_name} is outside")
    assert ok(subscribe(JAEGER.name, olm_version_range="<100.0.0")).says(f"{NEXT_JAEGER.csv_name} runs")
    (container,) = get(HOME, "deployment", JAEGER.name)["spec"]["template"]["spec"]["containers"]
    assert container["image"] == NEXT_JAEGER.image
    follows_an_edit(TRACES, ingress={"enabled": True})
    assert pod_uids("shop") == before


def test_all_four_packages_run_in_one_namespace():
    kubectl("delete", "crd", "cephclusters.ceph.rook.io")
    for package in (Package("ceph"), Package("opsmanager")):
        assert ok(subscribe(package.name)).says(f"{package.csv_name} runs")
    eventually(lambda: {package.name for package in PACKAGES} <= set(names(HOME, "leases")))
    assert [each["status"]["readyReplicas"] for each in get(HOME, "deployments")["items"]] == [1, 1, 1, 1]


def test_a_package_serves_and_checks_only_the_namespaces_of_its_group():
    before, package = pod_uids("shop"), Package("elasticweb")
    kubectl("-n", HOME, "delete", f"subscription/{package.name}", f"csv/{package.csv_name}")
    ok(subscribe(package.name, "confined", olm_watch_namespaces=["shop"]))
    follows_an_edit(SHOP, totalQPS=950)
    assert pod_uids("shop") == before
    with pytest.raises(LabError, match="denied the request"):
        submit(web("shop", 31821, name="1st"))
    submit(web("elsewhere", 31821, name="1st"))
    as_operator = f"--as=system:serviceaccount:confined:{package.name}"
    assert kubectl("-n", "elsewhere", "auth", "can-i", "list", "secrets", as_operator, check=False).strip() == "no"
