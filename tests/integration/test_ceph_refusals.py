"""What stops a cluster before any daemon starts."""

import pytest

from tests.integration.plan_check import play
from tests.integration.support import example, names, refusal
from tests.lab.processes import kubectl


@pytest.fixture
def manifest(namespace):
    cluster = example("ceph/cluster.yaml")
    cluster["metadata"]["namespace"] = namespace
    return cluster


def test_an_unknown_node(manifest, namespace):
    manifest["spec"]["storage"]["nodes"][1]["name"] = "node-9"
    assert refusal(play("apply", manifests=[manifest])) == (
        f"CephCluster {namespace}/rook-ceph: spec.storage.nodes[1]: the cluster has no node 'node-9'; "
        "it has node-1, node-2, node-3, node-4"
    )


def test_a_pod_security_level(manifest, namespace):
    kubectl("create", "namespace", namespace)
    kubectl("label", "namespace", namespace, "pod-security.kubernetes.io/enforce=baseline")
    assert "Pod Security level 'baseline'" in refusal(play("apply", manifests=[manifest]))


def test_a_namespace_with_rooks_operator(manifest, namespace):
    kubectl("create", "namespace", namespace)
    kubectl("-n", namespace, "create", "deployment", "rook-ceph-operator", "--image=localhost/lab/pause:1")
    assert "is managed by Rook" in refusal(play("apply", manifests=[manifest]))


def test_an_image_that_cannot_be_pulled_or_holds_no_ceph(manifest, namespace):
    for image, expected in (
        ("missing:1", "cannot pull the image localhost/lab/missing:1"),
        ("web:1", "is not a Ceph image"),
    ):
        manifest["spec"]["cephVersion"]["image"] = f"localhost/lab/{image}"
        assert expected in refusal(play("apply", manifests=[manifest]), writes_nothing=False)
    assert names(namespace, "deployments,secrets,jobs") == []


def test_a_step_alone_does_not_run_ahead(manifest, tmp_path):
    (tmp_path / "site.yml").write_text(
        "- hosts: localhost\n  gather_facts: false\n  roles: [daytwo.operators.ceph_osd]\n"
    )
    assert "this step needs the version of the image (ceph_version)" in refusal(
        play(tmp_path / "site.yml", manifests=[manifest])
    )
