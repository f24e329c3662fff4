"""One cluster with its OSDs on block volume claims. The tests run in order."""

import pytest

from tests.integration import ceph_support as support
from tests.integration.ceph_support import NAMESPACE, ceph
from tests.integration.plan_check import play
from tests.integration.support import example, four_runs, get, names, ok
from tests.lab.playbooks import command, start
from tests.lab.processes import kubectl, run

pytestmark = pytest.mark.long


def device_set(name, count, **settings):
    claim = {"resources": {"requests": {"storage": "8Gi"}}, "volumeMode": "Block"}
    template = {"metadata": {"name": "data", "annotations": {"crushDeviceClass": name}}, "spec": claim}
    return {"name": name, "count": count, "volumeClaimTemplates": [template], **settings}


def device_of(claim):
    return get("", "pv", get(NAMESPACE, "pvc", claim)["spec"]["volumeName"])["spec"]["local"]["path"]


def held_claims():
    claims = (each["metadata"] for each in get(NAMESPACE, "pvc")["items"])
    return [each["name"] for each in claims if "daytwo.io/disaster-protection" in each["finalizers"]]


def osd_on(claim):
    (pod,) = support.pods(f"app=rook-ceph-osd,ceph.rook.io/pvc={claim}")
    return pod


@pytest.fixture(scope="module")
def manifest():
    cluster = example("ceph/cluster.yaml")
    cluster["spec"] |= {"dashboard": {}, "storage": {"storageClassDeviceSets": [device_set("local", 3)]}}
    return cluster


@pytest.fixture(scope="module")
def stored(manifest):
    start(command("apply", manifests=[manifest])).read_until("format /mnt/osd on claim").kill(True)
    ok(play("apply", manifests=[manifest]))
    return support.write_object()


def test_each_claim_becomes_an_osd_on_a_node_of_its_own(stored, manifest):
    support.assert_healthy(monitors=3, osds=3)
    assert names(NAMESPACE, "pvc") == ["local-data-0", "local-data-1", "local-data-2"]
    assert len({pod["spec"]["nodeName"] for pod in support.pods("app=rook-ceph-osd")}) == 3
    assert ceph("osd", "crush", "class", "ls-osd", "local") == [0, 1, 2]
    assert ok(play("apply", manifests=[manifest])).writes == []


def test_a_portable_osd_is_its_own_host_and_its_deployment_comes_back(stored, manifest):
    manifest["spec"]["storage"]["storageClassDeviceSets"].append(device_set("cloud", 1, portable=True))
    four_runs([manifest], conditional=True)
    assert "nodeSelector" not in osd_on("cloud-data-0")["spec"]
    assert ceph("osd", "find", "3")["crush_location"] == {"root": "default", "host": "cloud-data-0"}
    kubectl("-n", NAMESPACE, "delete", "deploy/rook-ceph-osd-3", "--cascade=foreground")
    assert ok(play("ceph_heal", target_namespace=NAMESPACE)).actions == ["create Deployment rook-ceph/rook-ceph-osd-3"]
    support.assert_healthy(monitors=3, osds=4)


def test_an_upgrade_through_apply_finds_the_volumes_again(stored, manifest):
    manifest["spec"]["cephVersion"]["image"] = "quay.io/ceph/ceph:v20.2.4"
    manifest["spec"]["storage"]["storageClassDeviceSets"][1]["count"] = 2
    ok(play("apply", manifests=[manifest]))
    assert [(text[:15], count) for text, count in ceph("versions")["osd"].items()] == [("ceph version 20", 5)]
    assert support.read_object() == stored


def test_a_lower_count_removes_nothing_until_it_is_confirmed(stored, manifest):
    leaving = osd_on("cloud-data-1")["metadata"]["labels"]["ceph-osd-id"]
    manifest["spec"]["storage"]["storageClassDeviceSets"][1]["count"] = 1
    assert ok(play("apply", manifests=[manifest])).says(f"osd.{leaving}: kept")
    ok(play("apply", manifests=[manifest], remove_osds=leaving))
    assert ceph("osd", "ls") == [0, 1, 2, 3]
    assert "cloud-data-1" in names(NAMESPACE, "pvc")
    assert held_claims() == ["cloud-data-0", "local-data-0", "local-data-1", "local-data-2"]
    assert support.read_object() == stored


def test_the_cleanup_policy_wipes_the_volumes_and_keeps_the_claims(stored, manifest):
    def signatures():
        return {run("wipefs", "--noheadings", "--output=TYPE", device_of(claim)).strip() for claim in claims}

    claims = names(NAMESPACE, "pvc")
    assert signatures() == {"ceph_bluestore"}
    manifest["spec"]["cleanupPolicy"] = {"confirmation": "yes-really-destroy-data"}
    ok(play("delete", manifests=[manifest], confirm_delete="CephCluster/rook-ceph/rook-ceph"))
    assert signatures() == {""}
    assert held_claims() == []
