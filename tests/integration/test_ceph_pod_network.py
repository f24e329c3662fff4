"""One cluster, from Rook's own example. The tests run in order."""

import pytest
import yaml

from tests.integration import ceph_support as support
from tests.integration.ceph_support import NAMESPACE, ceph
from tests.integration.plan_check import play
from tests.integration.support import eventually, four_runs, get, names, ok, peer_data, refusal
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def rooks_example():
    path = peer_data("peer-examples/rook/cluster.yaml")
    four_runs(path, conditional=True)
    return path


def test_rooks_example_becomes_a_healthy_cluster(rooks_example):
    assert support.write_object() == support.read_object()
    support.assert_healthy(monitors=3, osds=8, standbys=1)
    assert all(version.startswith("ceph version 20.") for version in ceph("versions")["overall"])
    assert support.dashboard_login() == 201
    assert names(NAMESPACE, "poddisruptionbudgets") == ["rook-ceph-mgr-pdb", "rook-ceph-mon-pdb", "rook-ceph-osd"]
    assert {pod["spec"]["priorityClassName"] for pod in support.pods("app=rook-ceph-osd")} == {"system-node-critical"}


def test_services_follow_the_active_manager_with_no_playbook(rooks_example):
    def labelled_active():
        return [pod["metadata"]["labels"]["mgr"] for pod in support.pods("mgr_role=active")]

    (before,) = labelled_active()
    ceph("mgr", "fail", before)
    eventually(lambda: labelled_active() == [{"a": "b", "b": "a"}[before]])
    eventually(lambda: support.dashboard_login() == 201)
    assert ok(play("apply", manifests=rooks_example)).writes == []


def test_a_monitors_service_comes_back_with_its_address(rooks_example):
    address = get(NAMESPACE, "service/rook-ceph-mon-b")["spec"]["clusterIP"]
    kubectl("-n", NAMESPACE, "delete", "service/rook-ceph-mon-b")
    ok(play("apply", manifests=rooks_example))
    assert get(NAMESPACE, "service/rook-ceph-mon-b")["spec"]["clusterIP"] == address


def test_a_major_downgrade_is_refused_before_anything_restarts(rooks_example):
    manifest, before = yaml.safe_load(rooks_example.read_text()), support.daemon_uids()
    manifest["spec"]["cephVersion"]["image"] = "quay.io/ceph/ceph:v18.2.7"
    assert "Ceph cannot go back from 20.2" in refusal(play("apply", manifests=[manifest]), writes_nothing=False)
    assert support.daemon_uids() == before
    ok(play("apply", manifests=rooks_example))
    assert names(NAMESPACE, "jobs") == []
