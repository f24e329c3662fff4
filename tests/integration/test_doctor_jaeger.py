"""The doctor on real Jaeger: a claim that stays Pending, and a storage that is down."""

import os
import signal
from pathlib import Path

import pytest

from tests.integration.doctor_support import assert_no_finding, findings, follow, only_finding, unpacked
from tests.integration.jaeger_support import jaeger, on_opensearch
from tests.integration.plan_check import play
from tests.integration.support import ok, refusal
from tests.lab import processes, stores
from tests.lab.layout import HUB
from tests.lab.processes import kubectl


def claim(namespace, class_name):
    request = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    return {
        "apiVersion": "v1",
        "kind": "PersistentVolumeClaim",
        "metadata": {"name": "badger", "namespace": namespace},
        "spec": {"storageClassName": class_name, **request},
    }


def test_a_claim_that_stays_pending(namespace):
    badger = {"ephemeral": False, "directory-key": "/badger/key", "directory-value": "/badger/data"}
    manifest = jaeger(
        namespace,
        storage={"type": "badger", "options": {"badger": badger}},
        volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": "badger"}}],
        volumeMounts=[{"name": "data", "mountPath": "/badger"}],
    )
    reason = "its StorageClass standrad does not exist"
    assert reason in refusal(play("apply", manifests=[claim(namespace, "standrad"), manifest]), writes_nothing=False)
    finding = only_finding("pending-claim", saying=reason, target_namespace=namespace)
    assert finding["cause"].startswith(f"the claim {namespace}/badger has been Pending for")
    assert "standard" in ok(follow(finding, "get storageclasses")).output

    kubectl("-n", namespace, "delete", "pvc", "badger")
    ok(play("apply", manifests=[claim(namespace, "standard"), manifest], wait_ready=False))
    assert_no_finding(target_namespace=namespace)


@pytest.mark.long
def test_a_storage_that_is_down(namespace, tmp_path):
    stores.serve("opensearch")
    storage = on_opensearch("doctor", username="me", password="planted-password")
    ok(play("apply", manifests=[jaeger(namespace, strategy="production", storage=storage)]))
    assert findings(target_namespace=namespace) == []

    (store,) = [
        pid for pid in processes.processes_in(HUB) if b"org.opensearch" in Path(f"/proc/{pid}/cmdline").read_bytes()
    ]
    os.kill(store, signal.SIGSTOP)
    try:
        finding = only_finding("storage-down", target_namespace=namespace, dest=tmp_path / "bundle.tar.gz")
    finally:
        os.kill(store, signal.SIGCONT)
    assert finding["cause"].startswith("the elasticsearch storage at elasticsearch.default:9200 does not answer")
    ok(follow(finding, "describe service elasticsearch"))
    files = unpacked(tmp_path / "bundle.tar.gz")
    assert [name for name in files if name.endswith(".jaeger-collector.log")]
    assert "planted-password" not in str(files)
    assert_no_finding(target_namespace=namespace)
