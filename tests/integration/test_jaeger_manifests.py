"""Upstream's manifests unchanged, and what the real programs and the API server say to the objects made of them."""

import re

import pytest
import yaml

from tests.integration import jaeger_support as support
from tests.integration.crashes import is_converged
from tests.integration.jaeger_support import application, assert_the_programs_agree, containers, jaeger, without_pods
from tests.integration.plan_check import in_both_modes, play
from tests.integration.support import create, four_runs, get, names, ok, peer_data, refusal
from tests.lab.layout import CHECKOUT
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long
REFUSED = {
    "example-with-grpc-storage-plugin": "removed storage plugins",
    "example-auto-provision-kafka": "no Strimzi",
    "example-openshift-simple-prod-deploy-es": "neither ECK nor OpenShift's Elasticsearch operator",
    "manual-4": "no Strimzi",
    "manual-9": "neither ECK nor OpenShift's Elasticsearch operator",
    "manual-14": "Kubernetes forbids the name 'nameOfServiceAccount'",
}


def the_manuals():
    text = peer_data("spec/004_*").read_text()
    return [yaml.safe_load(each) for each in re.findall(r"(?m)^apiVersion: jaegertracing.io/v1\n(?:.+\n)+", text)]


@pytest.fixture(scope="module")
def upstream():
    """The documents of each manifest, by a namespace of its own."""
    files = sorted(peer_data("peer-examples/jaeger").glob("*.yaml"))
    found = {f"example-{file.stem}": [*filter(None, yaml.safe_load_all(file.read_text()))] for file in files}
    found |= {f"manual-{number}": [document] for number, document in enumerate(the_manuals())}
    for namespace, documents in found.items():
        for document in documents:
            document["metadata"]["namespace"] = namespace
    return found


def test_the_check_of_flags_and_configurations_can_fail(tmp_path):
    assert "unknown flag" in support.complaints(
        {"image": "x/jaeger-query:1", "args": ["--collector.tags=a"]}, [], tmp_path
    )
    config = [{"config.yaml": "service: {pipelines: {}}\nexporters: {kafka: {topik: a}}"}]
    assert "topik" in support.complaints({"image": "x/jaeger:2"}, config, tmp_path)


def test_upstreams_manifests_apply_unchanged_and_migrate(upstream, tmp_path):
    create(*without_pods(*upstream))
    for namespace, message in REFUSED.items():
        assert message in refusal(play("apply", manifests=upstream[namespace], wait_ready=False)), namespace
    manifests = [document for name, documents in upstream.items() if name not in REFUSED for document in documents]
    assert len(manifests) > 35
    for playbook in ("apply", "jaeger_migrate"):
        assert ok(play(playbook, manifests=manifests, wait_ready=False)).changed
        again = ok(play(playbook, manifests=manifests, wait_ready=False))
        assert (again.changed, again.writes) == (0, []), again.output
        assert_the_programs_agree(tmp_path, 35)
    ok(play("delete", manifests=manifests))
    assert names("", "deployments,daemonsets,cronjobs,ingresses,hpa", "-A") == []


def test_every_option_that_we_translate_is_one_of_v1_and_valid_in_v2(tmp_path):
    manifests = CHECKOUT / "tests/integration/every_jaeger_option"
    create(*without_pods("options"))
    variables = {"manifests": manifests, "target_namespace": "options", "wait_ready": False}
    ok(play("apply", **variables))
    assert_the_programs_agree(tmp_path, 10)
    reports = ok(play("jaeger_migrate", **variables)).stats["daytwo_migration"]
    assert [(each["dropped"], each["blocking"]) for each in reports] == [([], [])] * len(reports)
    assert_the_programs_agree(tmp_path, 10)
    ok(play("delete", **variables))


def test_jaeger_operator_487_a_long_name_with_dots_works(namespace):
    manifest = jaeger(namespace, "a.very-long-name." + "x" * 44 + "-" + "y" * 30)
    four_runs([manifest])
    assert ok(play("status", manifests=[manifest])).stats["daytwo_status"][0]["ready"]
    ok(play("delete", manifests=[manifest]))
    assert names(namespace, "all,secrets") == []


def test_jaeger_operator_1232_an_owner_that_undoes_the_sidecar_is_not_fought(namespace):
    create(
        *without_pods(namespace),
        {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "boss", "namespace": namespace}},
    )
    uid = get(namespace, "configmap/boss")["metadata"]["uid"]
    owners = [{"apiVersion": "v1", "kind": "ConfigMap", "name": "boss", "uid": uid, "controller": True}]
    create(shop := application(namespace, inject="true", ownerReferences=owners))
    ok(play("apply", manifests=[jaeger(namespace)], wait_ready=False))
    assert list(containers(namespace, "shop")) == ["web", "jaeger-agent"]
    kubectl("replace", "-f", "-", stdin=yaml.safe_dump(shop))
    again = ok(play("apply", manifests=[jaeger(namespace)], wait_ready=False))
    assert again.writes == []
    assert again.says("ConfigMap boss, undid the agent")


def test_jaeger_operator_2370_new_labels_and_a_new_rollout_strategy_need_no_new_deployment(namespace):
    create(*without_pods(namespace))
    manifest = jaeger(namespace, labels={"team": "a"})
    ok(play("apply", manifests=[manifest], wait_ready=False))
    uid = get(namespace, "deploy/traces")["metadata"]["uid"]
    four_runs([jaeger(namespace, labels={"team": "b"}, allInOne={"strategy": {"type": "Recreate"}})], wait_ready=False)
    after = get(namespace, "deploy/traces")
    assert (after["metadata"]["uid"], after["spec"]["strategy"]) == (uid, {"type": "Recreate"})
    assert after["spec"]["template"]["metadata"]["labels"]["team"] == "b"


def test_an_instance_moves_to_the_default_version_only_through_the_upgrade(namespace):
    def image():
        return containers(namespace, "traces")["jaeger"]["image"]

    create(*without_pods(namespace))
    variables = {"wait_ready": False, "image_overrides": {}}
    options = {"options": {"collector.zipkin.allowed-origins": "*"}}
    ok(play("apply", manifests=[jaeger(namespace, version="1.40.0", allInOne=options)], **variables))
    ok(play("apply", manifests=[unpinned := jaeger(namespace, allInOne=options)], **variables))
    assert image() == "jaegertracing/all-in-one:1.40.0"
    ok(in_both_modes("jaeger_upgrade", manifests=[unpinned], **variables))
    assert is_converged("jaeger_upgrade", [unpinned], **variables)
    assert image() == "jaegertracing/all-in-one:1.75.0"
    assert containers(namespace, "traces")["jaeger"]["args"][0] == "--collector.zipkin.cors.allowed-origins=*"


def test_rendered_objects_are_accepted(tmp_path):
    manifests = [*map(str, CHECKOUT.glob("examples/jaeger*"))]
    ok(play("render", manifests=manifests, dest=tmp_path))
    kubectl("create", "namespace", "observability")
    created = kubectl("create", "--dry-run=server", "--validate=strict", "-f", str(tmp_path))
    assert {"deployment.apps/traces", "cronjob.batch/production-es-index-cleaner"} <= set(created.split())
