"""What starts a run of the operator, what shares one, and what a run survives. The tests run in order."""

import json
import socket

import pytest

from tests.integration.jaeger_support import jaeger
from tests.integration.operator_support import about, reaches, settle, submit
from tests.integration.support import create, eventually, get, ok, web
from tests.lab import operating, operator_image
from tests.lab.layout import HOST_ADDRESS
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long
FLEET = [web("fleet", 31800 + number, name=f"web-{number}", totalQPS=0) for number in range(30)]


@pytest.fixture(scope="module", autouse=True)
def operator(lab):
    operator_image.load()
    ok(operating.install(operator_components=["elasticweb", "jaeger"]))


def playbooks():
    return operating.total("daytwo_playbooks_total")


def edit_all(port, manifests=FLEET):
    submit(*({**each, "spec": {**each["spec"], "containerPort": port}} for each in manifests))


def those_with_port(port):
    deployments = get("fleet", "deployments")["items"]
    return {each["metadata"]["name"] for each in deployments if f'"containerPort": {port}' in json.dumps(each["spec"])}


def restarts():
    return operating.pod()["status"]["containerStatuses"][0]["restartCount"]


def warm_process():
    """Its forks have the same command line, and come after it."""
    return next(pid for pid, command in operating.processes().items() if "launcher.warm" in command)


def test_new_resources_share_runs_and_a_refused_one_fails_no_other():
    rival = web("fleet", 31800, name="web-rival")
    submit(*FLEET, rival)
    for manifest in FLEET:
        reaches(manifest)
    assert "node port 31800 is taken" in reaches(rival, "Stalled")["message"]
    assert playbooks() < len(FLEET) / 2
    about(rival, "delete", "--timeout=60s")


def test_an_edit_takes_one_playbook_although_its_writes_and_its_pods_cause_events():
    submit(traces := jaeger("tracing"))
    reaches(traces)
    settle()
    before = playbooks()
    submit(jaeger("tracing", allInOne={"options": {"log-level": "warn"}}))
    assert reaches(traces)["observedGeneration"] == 2
    settle()
    assert playbooks() == before + 1
    labels = get("tracing", "jaeger/traces")["metadata"]["labels"]
    assert labels["jaegertracing.io/operated-by"] == f"{operating.NAMESPACE}.{operating.NAME}"


def test_a_secret_and_a_pod_are_noticed_long_before_the_resync():
    def generation():
        return get("tracing", "deploy/traces")["metadata"]["generation"]

    kubectl("-n", "tracing", "create", "secret", "generic", "extras", "--from-literal=NOTE=one")
    submit(traces := jaeger("tracing", storage={"secretName": "extras"}))
    reaches(traces)
    settle()
    before = generation()
    kubectl("-n", "tracing", "patch", "secret/extras", "-p", '{"stringData": {"NOTE": "two"}}')
    eventually(lambda: generation() > before)
    settle()
    reaches(traces)

    kubectl("cordon", "--selector=kubernetes.io/hostname")
    kubectl("-n", "tracing", "delete", "pods", "--all")
    reaches(traces, "Reconciling")
    kubectl("uncordon", "--selector=kubernetes.io/hostname")
    reaches(traces)


def test_the_warm_process_comes_back_and_no_edit_is_lost():
    killed = warm_process()
    edit_all(81, FLEET[:15])
    operating.kill("launcher.warm")
    edit_all(81, FLEET[15:])
    eventually(lambda: len(those_with_port(81)) == len(FLEET), 90)
    assert [reaches(manifest)["observedGeneration"] for manifest in FLEET] == [2] * len(FLEET)
    assert (warm_process() != killed, restarts()) == (True, 0)


def test_a_resource_whose_writes_hang_holds_up_no_other():
    stuck, *others = FLEET
    with socket.create_server((HOST_ADDRESS, 0)) as never_answers:
        webhook = {
            "name": "hang.example.com",
            "clientConfig": {"url": f"https://{HOST_ADDRESS}:{never_answers.getsockname()[1]}"},
            "rules": [{"operations": ["UPDATE"], "apiGroups": ["apps"], "apiVersions": ["v1"], "resources": ["*"]}],
            "objectSelector": {"matchLabels": {"daytwo.io/name": "web-0"}},
            "timeoutSeconds": 30,
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
        }
        head = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration"}
        create({**head, "metadata": {"name": "hang"}, "webhooks": [webhook]})
        settle()
        edit_all(82, [*others[:10], stuck, *others[10:]])
        assert [reaches(manifest)["observedGeneration"] for manifest in others] == [3] * len(others)
        assert len(those_with_port(82)) == len(others)

        # By now it hangs in a run of its own, and holds its Lease.
        eventually(lambda: get("fleet", "lease/daytwo-elasticweb-web-0"))
        edit_all(83, others)
        eventually(lambda: len(those_with_port(83)) == len(others), 25)
        kubectl("delete", "validatingwebhookconfiguration", "hang")
    assert reaches(stuck, seconds=120)["observedGeneration"] == 3
