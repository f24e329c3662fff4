"""One cluster on Tentacle, with the names and fields that other people's files have. The tests run in order."""

import os
import re

import pytest

from tests.integration import ceph_support as support
from tests.integration import writers
from tests.integration.ceph_support import NAMESPACE, applied_twice, ceph
from tests.integration.plan_check import play
from tests.integration.support import eventually, fetch, get, ok, secret
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long
COPIES = {"replicated": {"size": 3}}
TOOLS = {"app": "rook-ceph-tools"}


def manifest(kind, name, api_version="ceph.rook.io/v1", **spec):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": NAMESPACE}, "spec": spec}


def cluster():
    body = support.small_cluster("v20.2.4")
    balancer = {"name": "balancer", "enabled": True, "settings": {"balancerMode": "upmap-read"}}
    body["spec"] |= {"dataDirHostPath": "", "mgr": {"modules": [balancer]}, "monitoring": {"rulesNamespace": "a"}}
    return body


def test_a_new_cluster_takes_a_read_balancer_an_empty_path_and_a_pool_with_a_dot():
    applied_twice([cluster(), manifest("CephBlockPool", "fast.ssd", **COPIES)])
    assert ceph("balancer", "status")["mode"] == "upmap-read"
    assert "fast.ssd" in ceph("osd", "pool", "ls")


def test_the_metrics_have_the_daemons_counters():
    address = f"http://{support.service_address('rook-ceph-mgr')}/metrics"
    eventually(lambda: re.search(r'^ceph_osd_op_r\{ceph_daemon="osd.0"', fetch(address), re.MULTILINE), 90)


def test_a_store_with_host_names_serves_a_user_with_a_dot_and_a_claim():
    gateway, hosting = {"port": 80}, {"dnsNames": ["s3.example.com"]}
    store = manifest("CephObjectStore", "named", metadataPool=COPIES, dataPool=COPIES, gateway=gateway, hosting=hosting)
    buckets = {
        "apiVersion": "storage.k8s.io/v1",
        "kind": "StorageClass",
        "metadata": {"name": "buckets"},
        "provisioner": f"{NAMESPACE}.ceph.rook.io/bucket",
        "parameters": {"objectStoreName": "named", "objectStoreNamespace": NAMESPACE},
    }
    claim = manifest(
        "ObjectBucketClaim", "b", "objectbucket.io/v1alpha1", bucketName="pics", storageClassName="buckets"
    )
    applied_twice([store, buckets, claim, manifest("CephObjectStoreUser", "backup.daily", store="named")])
    url = f"http://{support.service_address('rook-ceph-rgw-named')}"
    keys = secret(NAMESPACE, "b")
    s3 = writers.s3_client(keys["AWS_ACCESS_KEY_ID"], keys["AWS_SECRET_ACCESS_KEY"], url)
    assert writers.is_intact(s3, "pics", writers.put(s3, "pics", os.urandom(1000)))
    keys = secret(NAMESPACE, "rook-ceph-object-user-named-backup.daily")
    assert writers.s3_client(keys["AccessKey"], keys["SecretKey"], url).list_buckets()["Buckets"] == []


def test_a_toolbox_of_the_users_takes_the_place_of_ours():
    image = get(NAMESPACE, "deployment/rook-ceph-tools")["spec"]["template"]["spec"]["containers"][0]["image"]
    container = {"name": "rook-ceph-tools", "image": image, "command": ["sleep", "infinity"]}
    template = {"metadata": {"labels": TOOLS}, "spec": {"containers": [container]}}
    applied_twice(
        [
            cluster(),
            manifest("Deployment", "rook-ceph-tools", "apps/v1", selector={"matchLabels": TOOLS}, template=template),
        ]
    )
    kubectl("-n", NAMESPACE, "rollout", "status", "deploy/rook-ceph-tools", "--timeout=120s")
    assert ok(play("apply", manifests=[cluster()])).writes == []
    (running,) = get(NAMESPACE, "deployment/rook-ceph-tools")["spec"]["template"]["spec"]["containers"]
    assert running["command"] == ["sleep", "infinity"]
