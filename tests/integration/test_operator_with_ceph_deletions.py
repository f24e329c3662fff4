"""A prune and a deleted namespace, under the real operator and with data in Ceph. The tests run in order."""

import re
import shlex

import pytest

from tests.integration.ceph_support import NAMESPACE, ceph, pods, read_object, small_cluster, toolbox, write_object
from tests.integration.operator_support import about, is_gone, reaches, status, submit, uid_of
from tests.integration.plan_check import play
from tests.integration.support import eventually, get, names, ok
from tests.lab import operating, operator_image
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long


def from_git(manifest, **annotations):
    """With a consent that somebody once gave, by name, and committed."""
    handle = f"{manifest['kind']}/{NAMESPACE}/{manifest['metadata']['name']}"
    annotations = {"daytwo.io/confirm-delete": handle, **annotations}
    return {**manifest, "metadata": {**manifest["metadata"], "labels": {"set": "ceph"}, "annotations": annotations}}


CLUSTER = from_git(small_cluster())
POOL = from_git(
    {
        "apiVersion": "ceph.rook.io/v1",
        "kind": "CephBlockPool",
        "metadata": {"name": "theirs", "namespace": NAMESPACE},
        "spec": {"replicated": {"size": 3}},
    },
    **{"daytwo.io/adopt": f"CephBlockPool/{NAMESPACE}/theirs"},
)


@pytest.fixture(scope="module")
def stored():
    operator_image.load()
    ok(operating.install(settings={"heal-period": 20}, operator_components=["ceph"]))
    submit(CLUSTER)
    reaches(CLUSTER, seconds=400)
    return write_object()


def says(manifest, text, seconds=90):
    eventually(lambda: text in status(manifest)["message"], seconds)
    return status(manifest)["message"]


def test_a_pool_is_adopted_only_when_the_cluster_offers_it(stored):
    ceph("osd", "pool", "create", "theirs", "8")
    ceph("osd", "pool", "application", "enable", "theirs", "rbd")
    toolbox("rados", "-p", "theirs", "put", "proof", "-", stdin="precious")
    submit(POOL)
    offer = says(POOL, "daytwo.io/adoptable-by=").split()[-1]
    assert "daytwo-cephblockpool-theirs" not in names(NAMESPACE, "secrets")
    about(CLUSTER, "annotate", offer)
    assert reaches(POOL, seconds=200)["acceptedUID"] == uid_of(POOL)


def test_a_prune_with_an_old_annotation_takes_nothing_and_the_cluster_still_heals(stored):
    rest = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "rest", "namespace": NAMESPACE}}
    kinds = [f"--prune-allowlist=ceph.rook.io/v1/{each['kind']}" for each in (CLUSTER, POOL)]
    submit(from_git(rest), flags=["-n", NAMESPACE, "--prune", "-l", "set=ceph", *kinds])
    for manifest in (POOL, CLUSTER):
        says(manifest, f"daytwo.io/confirm-delete={uid_of(manifest)}")
    assert toolbox("rados", "-p", "theirs", "get", "proof", "-") == "precious"
    kubectl("-n", NAMESPACE, "delete", "deploy/rook-ceph-mgr-a")
    eventually(lambda: get(NAMESPACE, "deploy/rook-ceph-mgr-a"), 120)
    assert (status(CLUSTER)["phase"], len(pods("app=rook-ceph-osd")), read_object()) == ("Deleting", 3, stored)


def test_the_printed_consent_deletes_the_pool_and_a_release_saves_the_cluster(stored):
    about(POOL, "annotate", "--overwrite", f"daytwo.io/confirm-delete={uid_of(POOL)}")
    eventually(lambda: is_gone(POOL), 180)
    assert "theirs" not in ceph("osd", "pool", "ls")
    about(CLUSTER, "annotate", "daytwo.io/release=true")
    eventually(lambda: is_gone(CLUSTER))
    submit(CLUSTER)
    assert reaches(CLUSTER, seconds=200)["acceptedUID"] == uid_of(CLUSTER)


def test_a_deleted_namespace_keeps_the_keys_and_the_printed_way_on_brings_the_data_back(stored, tmp_path):
    (tmp_path / "password").write_text("open sesame")
    vault, export = ["--vault-password-file", str(tmp_path / "password")], tmp_path / "keys.vault"
    kubectl("delete", "namespace", NAMESPACE, "--wait=false")
    eventually(lambda: names(NAMESPACE, "pods,deployments") == [], 120)
    way_on = says(CLUSTER, "A finalizer holds its keys")
    assert "rook-ceph-mon" in names(NAMESPACE, "secrets")

    ok(play("ceph_export", *vault, manifests=[small_cluster()], dest=export))
    about(CLUSTER, "annotate", re.search(r"daytwo\.io/release=\w+", way_on)[0])
    kubectl(*shlex.split(way_on.partition("kubectl ")[2]))
    eventually(lambda: get("", "namespace", NAMESPACE) is None, 120)
    ok(play("ceph_restore", *vault, manifests=export))
    submit(CLUSTER)
    reaches(CLUSTER, seconds=300)
    assert read_object() == stored
