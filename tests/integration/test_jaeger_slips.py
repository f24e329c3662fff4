"""Wrong changes to real Jaeger on real OpenSearch, under a client that sends steadily and never tries again."""

import json
import os
import secrets
import signal
import time
import urllib.request
from pathlib import Path

import pytest

from tests.integration import jaeger_support as support
from tests.integration.jaeger_support import OPENSEARCH_URL, containers, jaeger, on_opensearch, round_trip
from tests.integration.plan_check import play
from tests.integration.support import DIRECT, eventually, get, kubeconfig_of, ok, refusal, repeating
from tests.lab import processes, stores
from tests.lab.layout import HUB
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long


@pytest.fixture(scope="module", autouse=True)
def opensearch(lab):
    stores.serve("opensearch")


def sender(manifest):
    url = f"{support.address(manifest, 'collector', 4318)}/v1/traces"
    service = {"attributes": [{"key": "service.name", "value": {"stringValue": "steady"}}]}

    def send():
        trace_id, now = secrets.token_hex(16), str(time.time_ns())
        span = {"traceId": trace_id, "spanId": "1" * 16, "name": "n", "startTimeUnixNano": now, "endTimeUnixNano": now}
        body = json.dumps({"resourceSpans": [{"resource": service, "scopeSpans": [{"spans": [span]}]}]}).encode()
        with DIRECT.open(urllib.request.Request(url, body, {"Content-Type": "application/json"}), timeout=10):
            return trace_id

    return send


def lost(trace_ids, prefix):
    hits = support.opensearch(f"{prefix}-jaeger-span-*/_search?size=10000&_source=traceID")["hits"]["hits"]
    return {int(each, 16) for each in trace_ids} - {int(each["_source"]["traceID"], 16) for each in hits}


def status_of(manifest, **variables):
    (status,) = ok(play("status", manifests=[manifest], **variables)).stats["daytwo_status"]
    return status


def test_no_slip_and_no_rollout_turns_a_trace_away_or_loses_one(namespace):
    collector = {"replicas": 2, "strategy": {"type": "Recreate"}}
    manifest = jaeger(namespace, strategy="production", collector=collector, storage=on_opensearch("steady"))
    es, handle = manifest["spec"]["storage"]["options"]["es"], f"Jaeger/{namespace}/traces"

    def apply(**variables):
        return play("apply", manifests=[manifest], **variables)

    ok(apply())
    del collector["strategy"]
    ok(apply())
    first = round_trip(manifest)
    with repeating(sender(manifest), pause=0.04) as (accepted, turned_away):
        es["num-shardz"] = es.pop("num-shards")
        assert "did you mean 'es.num-shards'" in refusal(apply())
        del es["num-shardz"]
        es["num-shards"] = "one"
        assert "es.num-shards must be a whole number" in refusal(apply())
        es["num-shards"], collector["options"] = 1, {"log-level": "loud"}
        assert 'unrecognized level: "loud"' in refusal(apply(), writes_nothing=False)

        del collector["options"]
        manifest["spec"]["version"] = "2.x"
        ok(apply())
        es["server-urls"] = OPENSEARCH_URL.replace("9200", "9201")
        assert f"confirm_change={handle}" in refusal(apply())
        pods = get(namespace, "pods", "-l", "app.kubernetes.io/component=collector")["items"]
        old_pod = next(pod["metadata"]["name"] for pod in pods if "deletionTimestamp" not in pod["metadata"])
        ok(apply(confirm_change=handle, wait_ready=False))
        kubectl("-n", namespace, "delete", "pod", old_pod)
        eventually(lambda: get(namespace, "deploy/traces-collector")["status"]["availableReplicas"] == 2)
        assert not status_of(manifest)["ready"]
        es["server-urls"] = OPENSEARCH_URL
        ok(apply())

        es["index-prefx"] = es.pop("index-prefix")
        assert "did you mean 'es.index-prefix'" in refusal(apply())
        del es["index-prefx"]
        assert "es.index-prefix from steady to none" in refusal(apply())
    print(f"{len(accepted)} accepted, {len(turned_away)} turned away")
    assert (len(accepted) > 300, turned_away) == (True, [])
    eventually(lambda: not lost(accepted, "steady"), 30)
    assert support.operations_in(manifest, first) == ["checkout"]
    ok(play("delete", manifests=[manifest], wait_ready=False))


def test_a_lost_record_changes_no_pod_and_status_sees_the_storage_stop(namespace, tmp_path):
    storage = on_opensearch("kept", **{"use-aliases": True, "username": "me", "password": "planted-password"})
    v1, v2 = jaeger(namespace, "one", storage=on_opensearch("one")), jaeger(namespace, storage=storage)
    ok(play("apply", manifests=[v1, v2]))
    older = get(namespace, "secret/daytwo-jaeger-traces")["data"]
    ok(play("jaeger_migrate", manifests=[v2]))
    assert "planted-password" not in json.dumps(get(namespace, "deployments,pods,jobs,cronjobs,configmaps"))
    trace_id = round_trip(v2)
    kubectl("-n", namespace, "delete", "jobs", "--all")
    for mishap in (["patch", "--type=merge", "-p", json.dumps({"data": older})], ["delete"]):
        kubectl("-n", namespace, *mishap, "secret/daytwo-jaeger-traces")
        assert {action.split()[0] for action in ok(play("apply", manifests=[v2])).actions} == {"store"}
    assert containers(namespace, "traces")["jaeger"]["image"].endswith(":2.12.0")
    assert support.operations_in(v2, trace_id) == ["checkout"]

    assert [status_of(each)["storageHealth"] for each in (v1, v2)] == ["answers", "answers"]
    (store,) = [
        pid for pid in processes.processes_in(HUB) if b"org.opensearch" in Path(f"/proc/{pid}/cmdline").read_bytes()
    ]
    os.kill(store, signal.SIGSTOP)
    assert "the storage does not answer" in status_of(v2)["summary"]
    os.kill(store, signal.SIGKILL)
    for status in map(status_of, (v1, v2)):
        print(status["summary"])
        assert (status["ready"], status["phase"], status["storageHealth"]) == (False, "Failed", "fails")
    kubectl(
        "create",
        "clusterrole",
        "no-proxy",
        "--verb=get,list",
        "--resource=secrets,pods,configmaps,deployments,daemonsets",
    )
    assert "pods/proxy" in status_of(v1, kubeconfig=kubeconfig_of(namespace, "no-proxy", tmp_path))["summary"]
