"""Ordinary objects, and the ways in which manifests arrive."""

import base64
import json
import subprocess
import threading

from tests.integration.plan_check import play
from tests.integration.support import create, eventually, four_runs, get, names, ok, open_schema, refusal, secret, web
from tests.lab.playbooks import command, environment, start
from tests.lab.processes import kubectl

PASSWORD = "correct-horse-battery"
TEXT = "{{ 7 * 7 }} $(id) `id` 'single' \"double\" 日本語 🙂"
MIXED = f"""
apiVersion: example.com/v1
kind: Widget
metadata: {{name: one}}
spec: {{nested: {{size: 3}}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{name: app}}
spec:
  replicas: 0
  selector: {{matchLabels: {{app: app}}}}
  template:
    metadata: {{labels: {{app: app}}, creationTimestamp: null}}
    spec:
      hostNetwork: false
      containers:
        - name: app
          image: localhost/lab/web:1
          ports: [{{containerPort: 53}}, {{containerPort: 53, protocol: UDP}}]
          resources: {{limits: {{cpu: 0.5}}}}
          env:
            - {{name: DB_PASSWORD, value: {PASSWORD}}}
            - {{name: POD, valueFrom: {{fieldRef: {{fieldPath: metadata.name}}}}}}
---
apiVersion: v1
kind: Secret
metadata: {{name: login}}
stringData: {{a: {PASSWORD}, dropped: soon}}
---
apiVersion: v1
kind: ConfigMap
metadata: {{name: text}}
data:
  text: {json.dumps(TEXT, ensure_ascii=False)}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: widgets.example.com}}
spec:
  group: example.com
  scope: Namespaced
  names: {{kind: Widget, plural: widgets}}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {{openAPIV3Schema: {{type: object, x-kubernetes-preserve-unknown-fields: true}}}}
"""


def config_map(namespace, name, **data):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "namespace": namespace}, "data": data}


def test_ordinary_objects_converge_and_keep_their_text_and_secrets(namespace, tmp_path):
    file = tmp_path / "my manifests.yaml"
    file.write_text(MIXED)
    four_runs(file, target_namespace=namespace)
    assert get(namespace, "configmap/text")["data"]["text"] == TEXT

    kubectl("-n", namespace, "patch", "widget/one", "--type=merge", "-p", '{"spec": {"nested": {"size": 4}}}')
    file.write_text(MIXED.replace(", dropped: soon", "").replace(PASSWORD, f"{PASSWORD}-2"))
    loud = ok(play("apply", "-vvvv", "--diff", manifests=file, target_namespace=namespace))
    assert "(hidden, changed)" in loud.output
    assert PASSWORD not in loud.output
    assert base64.b64encode(PASSWORD.encode()).decode()[:-4] not in loud.output
    assert secret(namespace, "login") == {"a": f"{PASSWORD}-2"}
    assert get(namespace, "widget/one")["spec"]["nested"]["size"] == 3

    four_runs(file, "delete", target_namespace=namespace)
    assert names(namespace, "deployments,widgets,secrets") == []
    assert get("", "crd/widgets.example.com")


def test_the_server_checks_every_object_before_the_first_is_written(namespace, port):
    misspelt = {**config_map(namespace, "second"), "dataa": {"a": "b"}}
    run = play("apply", manifests=[config_map(namespace, "first", a="b"), misspelt, web(namespace, port)])
    assert ".dataa: field not declared in schema" in refusal(run, writes_nothing=False)
    assert get("", "namespace", namespace) is None


def test_delete_keeps_claims_and_the_secrets_beside_them(namespace):
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}}
    container = {
        "name": "app",
        "image": "localhost/lab/web:1",
        "volumeMounts": [{"name": "data", "mountPath": "/data"}],
    }
    pod = {"containers": [container], "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]}
    manifests = [
        {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "app"}, "spec": pod},
        {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "data"}, "spec": claim},
        {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "key"}, "stringData": {"key": PASSWORD}},
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}},
    ]
    ok(play("apply", manifests=manifests, target_namespace=namespace))
    kubectl("-n", namespace, "wait", "--for=condition=Ready", "pod/app", "--timeout=60s")
    assert ok(play("delete", manifests=manifests, target_namespace=namespace)).actions == [
        f"delete Pod {namespace}/app"
    ]


def test_vault_files_kustomizations_and_text(namespace, tmp_path):
    (tmp_path / "password").write_text("open sesame")
    (tmp_path / "sealed.yaml").write_text(json.dumps(config_map(namespace, "sealed", a="b")))
    vault = ["--vault-password-file", str(tmp_path / "password")]
    subprocess.run(
        ["ansible-vault", "encrypt", *vault, tmp_path / "sealed.yaml"],
        env=environment(),
        check=True,
        capture_output=True,
        input="",
        text=True,
    )
    (tmp_path / "overlay").mkdir()
    (tmp_path / "overlay/map.yaml").write_text(json.dumps(config_map(namespace, "base", a="b")))
    (tmp_path / "overlay/kustomization.yaml").write_text("namePrefix: built-\nresources: [map.yaml]\n")
    text = f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: typed\n  namespace: {namespace}\n"
    manifests = ["sealed.yaml", "overlay", text]
    assert "no vault password" in refusal(start(command("apply", manifests=manifests), cwd=tmp_path).finish())
    ok(start(command("apply", *vault, manifests=manifests), cwd=tmp_path).finish())
    assert names(namespace, "configmaps") == ["built-base", "kube-root-ca.crt", "sealed", "typed"]


def test_render_needs_no_cluster_and_the_server_accepts_its_files(namespace, port, tmp_path):
    kubectl("create", "namespace", namespace)
    kubectl("create", "namespace", "rook-ceph")
    arguments = command("render", manifests=[web(namespace, port), "examples/ceph"], dest=tmp_path)
    runs = [ok(start(arguments, env={"KUBECONFIG": "/nowhere"}).finish()) for _twice in range(2)]
    assert [(run.changed, run.requests) for run in runs] == [(1, []), (0, [])]
    accepted = kubectl("apply", "--dry-run=server", "--validate=strict", "-o", "name", "-f", str(tmp_path)).split()
    assert {"service/shop", "deployment.apps/shop", "deployment.apps/rook-ceph-mgr-a"} <= set(accepted)


def test_a_dump_outlives_the_garbage_collector_and_hooks_for_deletion_stay_out(namespace):
    kubectl("create", "namespace", namespace)
    create(config_map(namespace, "parent"))
    parent = {"apiVersion": "v1", "kind": "ConfigMap", "name": "parent"}
    here = {**parent, "uid": get(namespace, "configmap/parent")["metadata"]["uid"]}
    elsewhere = {**parent, "uid": "00000000-0000-0000-0000-000000000001"}
    child, orphan, hook = (config_map(namespace, name, a="b") for name in ("child", "orphan", "hook"))
    child["metadata"]["ownerReferences"], orphan["metadata"]["ownerReferences"] = [here], [elsewhere]
    hook["metadata"]["annotations"] = {"helm.sh/hook": "pre-delete"}
    _check, real = four_runs([child, orphan, hook])
    assert "ownerReference" in real.output
    assert get(namespace, "configmap/child")["metadata"]["ownerReferences"] == [here]

    kubectl("-n", namespace, "delete", "configmap/parent")
    eventually(lambda: get(namespace, "configmap/child") is None)
    assert names(namespace, "configmaps") == ["kube-root-ca.crt", "orphan"]


def test_a_secret_that_is_about_to_be_made_is_waited_for(namespace):
    metadata = {"name": "login", "namespace": namespace}
    schema = open_schema("external-secrets.io", "ExternalSecret", "externalsecrets")
    maker = {"apiVersion": "external-secrets.io/v1", "kind": "ExternalSecret", "metadata": metadata, "spec": {}}
    spec = {"storage": {"secretName": "login"}}
    jaeger = {"apiVersion": "jaegertracing.io/v1", "kind": "Jaeger", "metadata": metadata, "spec": spec}
    awaited = f"waiting for Secret {namespace}/login, which ExternalSecret {namespace}/login makes"
    try:
        assert "unverified" in ok(play("apply", "--check", manifests=[schema, maker, jaeger])).output
        run = play("apply", manifests=[schema, maker, jaeger], wait_timeout=2)
        assert awaited in refusal(run, writes_nothing=False)
        assert names(namespace, "deployments") == []

        # Now the ExternalSecret is only in the cluster, and its controller answers while the run waits.
        made = {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"A": "b"}}
        controller = threading.Timer(10, create, [made])
        controller.start()
        run = play("apply", manifests=[jaeger])
        controller.join()
        assert awaited in ok(run).output
    finally:
        kubectl("delete", "crd", schema["metadata"]["name"], "--ignore-not-found")


def test_a_users_toolbox_takes_the_place_of_ours(namespace):
    def toolbox(labels, **selector):
        pod = {"metadata": {"labels": selector}, "spec": {"containers": [{"name": "tools", "image": "localhost/none"}]}}
        return {
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": {"name": "rook-ceph-tools", "namespace": namespace, "labels": labels},
            "spec": {"replicas": 0, "selector": {"matchLabels": selector}, "template": pod},
        }

    kubectl("create", "namespace", namespace)
    ours = {"daytwo.io/kind": "CephCluster", "daytwo.io/name": "ceph", "daytwo.io/part": "toolbox"}
    create(toolbox(ours, app="rook-ceph-tools"))
    own = toolbox({"team": "storage"}, app="tools")
    broken = {**own, "spec": {**own["spec"], "replicas": -1}}
    assert "spec.replicas" in refusal(play("apply", manifests=[broken]), writes_nothing=False)
    assert get(namespace, "deployment/rook-ceph-tools")["metadata"]["labels"] == ours

    four_runs([own])
    assert get(namespace, "deployment/rook-ceph-tools")["spec"]["selector"] == {"matchLabels": {"app": "tools"}}


def test_manifests_that_collide_are_refused_before_any_write(namespace, port):
    metadata = {"name": "mine", "namespace": namespace}
    spec = {"type": "NodePort", "ports": [{"port": 80, "nodePort": port}]}
    service = {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec}
    for arguments in (["--check"], []):
        message = refusal(play("apply", *arguments, manifests=[service, web(namespace, port)]))
        assert f"node port {port}, and so does ElasticWeb {namespace}/shop" in message
