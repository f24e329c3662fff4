"""`status` without manifests, and the doctor's causes that need no more than a web server."""

import json

from tests.integration.doctor_support import assert_no_finding, codes, findings, follow, only_finding, unpacked
from tests.integration.plan_check import AS_MODULE, play
from tests.integration.support import create, eventually, kubeconfig_of, names, ok, refusal, web
from tests.lab.playbooks import command, start


def listed(**variables):
    statuses = ok(play("status", **variables)).stats["daytwo_status"]
    return [(each["namespace"], each["name"], each["ready"]) for each in statuses]


def test_status_finds_what_we_manage_and_the_doctor_finds_it_healthy(namespace, port, tmp_path):
    assert ok(play("status")).says("This collection manages nothing in this cluster.")
    other = f"{namespace}-other"
    manifests = [web(namespace, port, totalQPS=1), web(other, port + 500, "blog", totalQPS=1)]
    ok(play("apply", manifests=manifests))
    assert listed() == [(namespace, "shop", True), (other, "blog", True)]
    assert listed(target_namespace=other) == [(other, "blog", True)]
    assert findings() == []
    assert ok(play("doctor", **AS_MODULE)).stats["daytwo_healthy"] is True

    tenant = kubeconfig_of(namespace, "admin", tmp_path)
    assert "-e target_namespace=NAME" in refusal(play("status", kubeconfig=tenant))
    assert listed(kubeconfig=tenant, target_namespace=namespace) == [(namespace, "shop", True)]
    as_tenant = findings(kubeconfig=tenant, target_namespace=namespace)
    assert set(codes(as_tenant)) == {"not-examined"}
    assert "this user may not list nodes" in as_tenant[0]["cause"]

    assert "manifests: give a file" in refusal(play("delete", "-e", "manifests="))
    ok(play("delete", manifests=manifests))
    assert listed() == []


def test_an_image_that_cannot_be_pulled(namespace, port, tmp_path):
    file = tmp_path / "my web.json"
    file.write_text(json.dumps(web(namespace, port, image="localhost/lab/missing:1", totalQPS=1)))
    ok(play("apply", manifests=file, wait_ready=False))
    finding = only_finding("image-pull", manifests=file)
    assert finding["cause"].startswith("the image localhost/lab/missing:1 cannot be pulled")
    assert finding["resources"] == [f"ElasticWeb/{namespace}/shop"]

    ok(play("doctor", manifests=file, dest=tmp_path / "bundle.tar.gz"))
    files = unpacked(tmp_path / "bundle.tar.gz")
    assert "Failed to pull image" in files[f"ElasticWeb/{namespace}/shop/events-of-ElasticWeb.yaml"]
    assert "node-1" in files["nodes.yaml"]

    file.write_text(json.dumps(web(namespace, port, totalQPS=1)))
    ok(follow(finding, "daytwo.operators.apply"))
    assert_no_finding(manifests=file)


def test_the_lease_of_a_killed_run_and_one_that_keeps_every_run_out(namespace, port):
    killed = start(command("apply", manifests=[web(namespace, port, containerPort=9, totalQPS=1)]))
    killed.read_until("waiting for its pods")
    assert codes(findings(target_namespace=namespace)) == ["unready-workload"]
    killed.kill(whole_tree=True)
    eventually(lambda: codes(findings(target_namespace=namespace)) == ["unready-workload", "stale-lease"], 90)
    ok(play("apply", manifests=[web(namespace, port, totalQPS=1)]))
    assert_no_finding(target_namespace=namespace)

    spec = {"holderIdentity": "far-ahead", "leaseDurationSeconds": 15, "renewTime": "2099-01-01T00:00:00.000000Z"}
    metadata = {"name": "daytwo-elasticweb-shop", "namespace": namespace}
    create({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": metadata, "spec": spec})
    finding = only_finding("stale-lease", saying="keeps every run out", target_namespace=namespace)
    held_up = start(command("apply", manifests=[web(namespace, port, totalQPS=600)], wait_timeout=2)).finish()
    assert "no progress for 2 s while waiting for another run" in refusal(held_up, writes_nothing=False)
    assert finding["remedies"][0]["command"] in held_up.message
    ok(follow(finding, "delete lease"))
    assert names(namespace, "leases") == []
    assert findings(target_namespace=namespace) == []
