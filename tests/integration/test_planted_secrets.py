"""Known values go wherever a user can put a secret, and no run may show one, however loud it is."""

import json
import random
import sys

import pytest

from tests.integration.plan_check import play
from tests.integration.support import get, names, ok, open_schema, web
from tests.lab.processes import kubectl
from tests.unit.core.secrets.shapes import OBJECTS, TEXTS, planted
from tests.unit.support.planting import MARK, resources_with_secrets, value_from
from tests.unit.support.small_cluster import manifest

LOUDEST = ("-vvvvvv", "--diff")
NUMBER = 83920174


@pytest.fixture(params=["in the controller", pytest.param("as a module", marks=pytest.mark.long)])
def loudly(request, tmp_path):
    """From a file, since Ansible itself prints its command line."""
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\ntouch {tmp_path}/used\nexec {sys.executable} "$@"\n')
    python.chmod(0o755)
    mode = {"ansible_python_interpreter": str(python)} if request.param == "as a module" else {}

    def run(playbook, manifests, *arguments, **variables):
        (file := tmp_path / "manifests.json").write_text(json.dumps(manifests))
        result = play(playbook, *LOUDEST, *arguments, manifests=file, **mode, **variables)
        assert_discreet(result.output)
        return result

    yield run
    assert (tmp_path / "used").exists() == bool(mode)


def assert_discreet(output):
    for value in (MARK, str(NUMBER)):
        assert value not in output, output[max(output.find(value) - 600, 0) :][:700]


def pod_spec(password, **more):
    container = {"name": "a", "image": "localhost/lab/web:1", "env": [{"name": "DB_PASSWORD", "value": password}]}
    return {"containers": [container], "restartPolicy": "Never", "nodeSelector": {"no": "node"}, **more}


def ordinary(namespace, seed):
    chance = random.Random(seed)
    texts = {f"file-{index}": planted(text, value_from(chance)) for index, text in enumerate(TEXTS)}
    shapes = [planted(each, value_from(chance)) for each in OBJECTS]
    return [
        open_schema("example.com", "Widget", "widgets"),
        manifest("v1", "ConfigMap", "files", namespace, data=texts),
        manifest("example.com/v1", "Widget", "shapes", namespace, spec={"shapes": shapes}),
        manifest("v1", "Secret", "login", namespace, stringData={"plain": value_from(chance)}),
    ]


def test_ordinary_objects_and_the_servers_refusals_show_no_secret(loudly, namespace):
    def unchangeable(password):
        return [
            manifest("v1", "Pod", "pod", namespace, spec=pod_spec(password)),
            manifest("batch/v1", "Job", "job", namespace, spec={"template": {"spec": pod_spec(password)}}),
        ]

    ok(loudly("apply", [*ordinary(namespace, 1), *unchangeable(f"old{MARK}")]))
    assert MARK in json.dumps(get(namespace, "configmap/files"))
    assert "(hidden, changed)" in ok(loudly("apply", ordinary(namespace, 2))).output

    refused = [
        *unchangeable(f"new{MARK}"),
        manifest("v1", "Pod", "number", namespace, spec=pod_spec(NUMBER)),
        manifest("v1", "Pod", "url", namespace, spec=pod_spec("a", hostname=f"db://user:x{MARK}@host")),
        manifest("v1", "ConfigMap", "label", namespace, metadata={"labels": {"token": f"not a label {MARK}"}}),
        manifest("v1", "Secret", "slip", namespace, stringData={f"password:x{MARK}": None}),
        manifest("v1", "ConfigMap", "field", namespace, **{f"password:x{MARK}": "a"}),
    ]
    run = loudly("apply", refused)
    print(run.output[run.output.rfind("fatal:") :][:6000])
    assert run.failed
    for body in refused:
        assert f"{body['kind']} {namespace}/{body['metadata']['name']}: " in run.output
    assert run.says("field is immutable")

    ok(loudly("delete", ordinary(namespace, 2)))
    assert names(namespace, "secrets,widgets") == []


@pytest.mark.long
def test_no_kind_shows_a_secret(loudly, namespace, tmp_path):
    login = dict.fromkeys(("Username", "FirstName", "LastName"), "a") | {"Password": f"Aa1!x{MARK}"}
    for seed in (1, 2):
        given = [
            *resources_with_secrets(seed, namespace),
            manifest("v1", "Secret", "admin", namespace, stringData=login),
        ]
        given = [body for body in given if body["kind"] != "ElasticWeb"]
        ok(loudly("render", given, dest=tmp_path / "out"))
        assert "would store the accepted spec" in loudly("apply", given, "--check").output
        # Ceph is only planned: a real run would take the lab's disks and minutes.
        others = [body for body in given if body["kind"] in ("Jaeger", "MongoDBOpsManager", "Secret")]
        real = loudly("apply", others, wait_ready=False)
        assert real.changed, real.output[-3000:]
    assert "(hidden, changed)" in real.output
    ok(loudly("status", given))
    loudly("jaeger_migrate", others, "--check")
    assert loudly("delete", others, wait_ready=False).changed


def test_a_run_that_forgets_the_image_variables_writes_nothing(namespace, port):
    shop = web(namespace, port, image="public.example/web:1")
    mirror = {"image_overrides": {"public.example/": "localhost/lab/"}, "image_pull_secrets": ["pull"]}
    ok(play("apply", manifests=shop, **mirror))
    # The lab's own variables always give overrides, and null takes that back.
    assert ok(play("apply", manifests=shop, image_overrides=None, image_pull_secrets=None)).writes == []
    kubectl("-n", namespace, "delete", "secret/daytwo-elasticweb-shop")
    assert ok(play("apply", manifests=shop, image_overrides=None)).actions == ["store the accepted spec"]
    cleared = ok(play("apply", "--check", "--diff", "-e", "image_overrides={} image_pull_secrets=[]", manifests=shop))
    assert cleared.says("+ image: public.example/web:1") or cleared.says("+ - image: public.example/web:1")
    assert cleared.says("- imagePullSecrets:")
