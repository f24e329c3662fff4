"""Ceph 20 on the host network, with monitors and OSDs on claims and with rotated keys. The tests run in order."""

import pytest

from tests.integration import ceph_support as support
from tests.integration import recovery_support as recovery
from tests.integration.ceph_support import NAMESPACE, ceph, small_cluster
from tests.integration.plan_check import AS_MODULE, play
from tests.integration.recovery_support import CONFIRMED
from tests.integration.support import create, get, names, ok, refusal, secret
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long


def cluster(key_generation):
    for_osds = {"resources": {"requests": {"storage": "8Gi"}}, "volumeMode": "Block"}
    for_monitors = {"storageClassName": "standard", "resources": {"requests": {"storage": "1Gi"}}}
    manifest = small_cluster("v20.2.4")
    manifest["spec"] |= {
        "network": {"provider": "host"},
        "mon": {"count": 3, "volumeClaimTemplate": {"spec": for_monitors}},
        "storage": {
            "storageClassDeviceSets": [{"name": "set", "count": 3, "volumeClaimTemplates": [{"spec": for_osds}]}]
        },
        "security": {"cephx": {"daemon": {"keyRotationPolicy": "KeyGeneration", "keyGeneration": key_generation}}},
    }
    return manifest


MANIFESTS = [cluster(key_generation=2), *recovery.SERVICES]


@pytest.fixture(scope="module")
def data():
    ok(play("apply", manifests=[cluster(key_generation=1)]))
    ok(play("apply", manifests=MANIFESTS))
    return recovery.Data.write()


def rotated_osd_keys():
    return {
        name: secret(NAMESPACE, name)
        for name in names(NAMESPACE, "secrets")
        if len(name) == len("rook-ceph-osd--keyring") + 36
    }


def lose_every_object():
    """Returns the volumes and the claims as the user makes them again: with the old names, and none of our labels.

    A power cut would take the lab's block volumes away, so the objects are deleted.
    """
    claims, volumes = get(NAMESPACE, "pvc")["items"], get("", "pv")["items"]
    kubectl("delete", "namespace", NAMESPACE, "app", "--wait=false")
    support.eventually(lambda: not support.pods("app"), 120)
    for namespace in (NAMESPACE, "app"):
        for kind in ("secret", "pvc"):
            for name in names(namespace, kind):
                kubectl("-n", namespace, "patch", kind, name, "-p", '{"metadata":{"finalizers":null}}', check=False)
    kubectl("wait", "--for=delete", f"namespace/{NAMESPACE}", "namespace/app", "--timeout=120s")
    kubectl("delete", "pv", "--all")
    for volume in volumes:
        del volume["spec"]["claimRef"]
    return [
        {
            **{key: body[key] for key in ("apiVersion", "kind", "spec")},
            "metadata": {key: body["metadata"][key] for key in ("name", "namespace") if key in body["metadata"]},
        }
        for body in (*volumes, *claims)
    ]


def assert_monitors_on_new_claims():
    quorum = ceph("quorum_status")["quorum_names"]
    assert len(quorum) == 3
    assert {f"rook-ceph-mon-{name}" for name in quorum} <= set(names(NAMESPACE, "pvc", "-l", "daytwo.io/kind"))


def test_the_objects_are_lost_and_the_volumes_are_bound_again(data):
    identity, osd_keys = secret(NAMESPACE, "rook-ceph-mon"), rotated_osd_keys()
    assert len(osd_keys) == 3
    *others, last_claim = lose_every_object()
    assert last_claim["metadata"]["name"] == "set-data-2"
    kubectl("create", "namespace", NAMESPACE)
    create(*others)

    message = refusal(play("ceph_recover", manifests=MANIFESTS, **CONFIRMED), writes_nothing=False)
    assert "the claims set-data-2 have no volume" in message
    assert names(NAMESPACE, "jobs,deployments") == []

    create(last_claim)
    run = ok(play("ceph_recover", manifests=MANIFESTS, **CONFIRMED))
    assert run.says("from a copy of that of mon.")
    assert not run.says("rotate the key")
    data.assert_is_back()
    assert_monitors_on_new_claims()
    assert (secret(NAMESPACE, "rook-ceph-mon"), rotated_osd_keys()) == (identity, osd_keys)
    recovery.assert_converged(MANIFESTS)


def test_every_store_is_lost(data):
    keys = {entity: ceph("auth", "get-key", entity) for entity in ("osd.0", "mgr.a", "client.csi-rbd-node")}
    recovery.lose_every_store()

    run = ok(play("ceph_recover", manifests=MANIFESTS, **CONFIRMED, **AS_MODULE))
    assert run.says("from the maps of osd.")
    data.assert_is_back()
    assert_monitors_on_new_claims()
    assert {entity: ceph("auth", "get-key", entity) for entity in keys} == keys
    assert recovery.fscid() == 1
    recovery.assert_converged(MANIFESTS)
