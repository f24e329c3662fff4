"""The causes that every kind can have, tried on ElasticWebs."""

import json
import shlex

import pytest

from plugins.module_utils._core.objects import Ref, encoded
from plugins.module_utils._engine.doctor.commands import Commands
from plugins.module_utils._engine.loop_parts import waiting
from plugins.module_utils._engine.plan import Plan
from plugins.module_utils._engine.step import Step
from plugins.module_utils._kube.diagnosis import Trouble
from plugins.module_utils._playbooks.doctor import Doctor
from tests.unit.doctor.clinic import (
    UNREADY,
    UNSCHEDULABLE,
    Clinic,
    claim,
    codes,
    commands,
    crashing,
    lease,
    node,
    record,
)
from tests.unit.support.small_cluster import manifest

SHOP = Ref("ElasticWeb", "ns", "shop")
MOUNTS_DATA = {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]}


def storage_class(mode):
    return manifest("storage.k8s.io/v1", "StorageClass", "fast", "", provisioner="a.example", volumeBindingMode=mode)


def test_what_is_healthy_or_only_kept_after_a_deletion_gives_no_finding():
    kept = record(Ref("MongoDBOpsManager", "ns", "om"), revision=2)
    clinic = Clinic(kept, record(Ref("CephCluster", "ns", "c"), spec={}, deleting=True), node("unused", "Unknown"))
    assert clinic.add_web().findings() == []
    assert (clinic.result["healthy"], clinic.said) == (True, ["No finding in 1 resource."])


def test_a_dead_node_is_one_finding_for_all_that_is_on_it():
    clinic = Clinic().add_web("shop", "n1").add_web("blog", "n1").add_web("wiki", "n2")
    clinic.cut_power("n1")
    clinic.add_pod(clinic.find("Deployment", "shop"), None, "shop-new")["status"] = UNSCHEDULABLE
    finding = clinic.only_finding("dead-node", context="prod")
    assert finding["cause"] == (
        "n1 has been unreachable for 4 minutes; the pod blog of ElasticWeb ns/blog "
        "and the pod shop and the pod shop-new of ElasticWeb ns/shop are on it"
    )
    assert commands(finding)[0] == "kubectl --context prod describe node n1"
    assert not clinic.result["healthy"]


@pytest.mark.parametrize(
    ("body", "code", "cause"),
    [
        (node("n7", "False"), "dead-node", "n7 has not been ready for 4 minutes (PLEG is not healthy)"),
        (node("other"), "dead-node", "Kubernetes has no node n7; the pod shop is bound to it"),
        ({**node("n7"), "spec": {"unschedulable": True}}, "cordoned-node", "n7 is cordoned; the pod shop is waiting"),
    ],
)
def test_a_pod_that_waits_for_its_own_node_is_blamed_on_that(body, code, cause):
    clinic = Clinic(body).add_web(nodeSelector={"kubernetes.io/hostname": "n7"})
    clinic.set_pod("shop", UNSCHEDULABLE, nodeName=None)
    finding = clinic.only_finding(code)
    assert finding["cause"].startswith(cause)
    assert "delete node" not in str(finding)


def test_a_dead_node_hides_no_other_cause():
    clinic = Clinic().add_web("shop", "n1")
    clinic.cut_power("n1")
    clinic.add_pod(clinic.find("Deployment", "shop"), "n2", "shop-2")["status"] = crashing("web")
    clinic.logs["shop-2"] = "panic: no database"
    _node, crash = clinic.findings()
    assert (crash["code"], crash["evidence"]) == ("stuck-pod", ["The last lines of its log:\n  panic: no database"])
    assert clinic.logs_read == ["shop-2"]


def test_an_image_is_one_finding_with_the_registrys_answer():
    clinic = Clinic().add_web("shop").add_web("blog")
    waiting_state = {"waiting": {"reason": "ImagePullBackOff", "message": 'Back-off pulling image "web:1"'}}
    for name in ("shop", "blog"):
        container = {"name": "web", "image": "web:1", "state": waiting_state, "restartCount": 0}
        clinic.set_pod(name, {**UNREADY, "containerStatuses": [container]})
        clinic.add_event(clinic.find("Pod", name), "Failed", 'Failed to pull image "web:1": 401 Unauthorized')
    finding = clinic.only_finding("image-pull")
    assert finding["evidence"] == ['Failed to pull image "web:1": 401 Unauthorized']
    assert finding["resources"] == ["ElasticWeb/ns/blog", "ElasticWeb/ns/shop"]
    assert "in the place of YOUR_MANIFESTS" in clinic.result["report"]


@pytest.mark.parametrize(
    ("classes", "event", "reason"),
    [
        ([], None, "its StorageClass fast does not exist"),
        ([storage_class("Immediate")], ("ProvisioningFailed", "out of quota"), "out of quota"),
        ([storage_class("Immediate")], ("ExternalProvisioning", "Waiting", "Normal"), "a.example has not answered"),
    ],
)
def test_a_pending_claim_is_the_cause_and_not_its_pod(classes, event, reason):
    clinic = Clinic(claim("data", "fast"), *classes).add_web(**MOUNTS_DATA)
    clinic.set_pod("shop", UNSCHEDULABLE, nodeName=None)
    if event:
        clinic.add_event(clinic.find("PersistentVolumeClaim", "data"), *event)
    cause = clinic.only_finding("pending-claim")["cause"]
    assert cause.startswith("the claim ns/data has been Pending for 5 minutes: ")
    assert reason in cause


def test_a_claim_that_waits_for_its_pod_to_be_scheduled_is_not_the_cause():
    clinic = Clinic(claim("data", "fast"), storage_class("WaitForFirstConsumer")).add_web(**MOUNTS_DATA)
    clinic.set_pod("shop", UNSCHEDULABLE, nodeName=None)
    assert clinic.only_finding("stuck-pod")["cause"] == "Pod ns/shop cannot be scheduled: 0/3 nodes fit"


@pytest.mark.parametrize(
    ("body", "severities"),
    [
        (lease("daytwo-elasticweb-shop", 2), []),
        (lease("daytwo-elasticweb-shop", 30), []),
        (lease("daytwo-dependant-1234", 9000), []),
        (lease("daytwo-elasticweb-shop", 600), ["warning"]),
        (lease("daytwo-elasticweb", 600), ["warning"]),
        (lease("daytwo-elasticweb-shop", -7200), ["error"]),
        (lease("daytwo-elasticweb-shop", 600, seconds=86400), ["error"]),
    ],
)
def test_a_lease_is_stale_if_no_run_renews_it(body, severities):
    findings = Clinic(body).add_web("shop").add_web("blog").findings()
    assert [finding["severity"] for finding in findings] == severities
    assert all(commands(each)[-1] == f"kubectl -n ns delete lease {body['metadata']['name']}" for each in findings)


def test_what_no_cause_explains_is_still_reported():
    clinic = Clinic().add_web()
    clinic.remove("Service", "shop")
    assert "its Service is missing" in clinic.only_finding("not-ready")["cause"]
    clinic = Clinic().add_web()
    clinic.set_pod("shop", UNREADY)
    assert commands(clinic.only_finding("unready-workload")) == ["kubectl -n ns describe pod shop"]
    absent = manifest("elasticweb.daytwo.io/v1", "ElasticWeb", "new", spec={})
    assert Clinic().only_finding("not-ready", manifests=[absent])["cause"].endswith("not applied")


def test_a_run_that_is_at_work_is_named_first():
    clinic = Clinic(lease("daytwo-elasticweb-shop", 2)).add_web()
    clinic.set_pod("shop", UNREADY)
    assert (
        "The run laptop-1a2b is working on it now" in clinic.only_finding("unready-workload")["remedies"][0]["advice"]
    )


def test_what_could_not_be_examined_is_said_once():
    clinic = Clinic(forbidden=["nodes", "leases"]).add_web("shop").add_web("blog")
    assert [finding["cause"] for finding in clinic.findings()] == [
        "the nodes could not be examined: this user may not list nodes",
        "the Leases could not be examined: this user may not read them",
    ]
    assert not clinic.result["healthy"]


def test_a_damaged_record_does_not_stop_the_examination_of_its_pods():
    clinic = Clinic().add_web()
    clinic.find("Secret", "daytwo-elasticweb-shop")["data"] = encoded({"spec": "{"})
    clinic.cut_power("n0")
    assert codes(clinic.findings()) == ["dead-node", "not-examined"]


def test_commands_carry_the_users_words_through_the_shell_and_through_ansible(tmp_path):
    folder = tmp_path / "my 'files'"
    folder.mkdir()
    given = Commands.of({"manifests": str(folder), "kubeconfig": str(folder), "context": "a b; $(id)"})
    _program, playbook, *words = shlex.split(given.with_manifests("apply"))
    assert (playbook, words[::2]) == ("daytwo.operators.apply", ["-e"] * 3)
    variables = [{"manifests": str(folder)}, {"kubeconfig": str(folder)}, {"context": "a b; $(id)"}]
    assert [json.loads(word) for word in words[1::2]] == variables
    assert shlex.split(given.kubectl("", "get"))[1:] == ["--kubeconfig", str(folder), "--context", "a b; $(id)", "get"]


@pytest.mark.parametrize("content", [{"users": [{"token": "planted"}]}, "token: planted\n", "daytwo-run:planted"])
def test_commands_never_repeat_what_was_given_as_content(content):
    command = Commands.of({"manifests": content, "kubeconfig": content}).with_manifests("apply")
    assert command == "ansible-playbook daytwo.operators.apply -e manifests=YOUR_MANIFESTS -e context=YOUR_CONTEXT"


@pytest.mark.parametrize(
    ("variables", "command"),
    [
        ({"K8S_AUTH_CONTEXT": "prod"}, "kubectl --context prod get"),
        ({"K8S_AUTH_KUBECONFIG": "/"}, "kubectl --kubeconfig / get"),
        ({"K8S_AUTH_KUBECONFIG": "/:/etc"}, "env KUBECONFIG=/:/etc kubectl get"),
        ({"K8S_AUTH_HOST": "https://prod.example", "K8S_AUTH_CONTEXT": "test"}, "kubectl --context YOUR_CONTEXT get"),
    ],
)
def test_kubectl_never_goes_to_another_cluster_than_the_run(monkeypatch, variables, command):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert Commands.of({}).kubectl("", "get") == command


class Waits(Step):
    poll_seconds = 0

    def __init__(self, *troubles):
        self.plan = Plan(waiting_for="its pods", troubles=troubles)

    def resources(self, context):
        return [type("Resource", (), {"ref": SHOP})]

    def observe(self, resource, live, context):
        return None

    def decide(self, resource, observation):
        return self.plan


def test_a_wait_that_fails_ends_with_what_the_doctor_says():
    clinic = Clinic().add_web()
    clinic.cut_power("n0")
    diagnosis = clinic.run(Doctor(), "")["report"].removesuffix("\n\n1 finding in 1 resource.")
    timed_out = clinic.run(Waits(), "", wait_timeout=0)["msg"]
    assert timed_out == f"{SHOP}: no progress for 0 s while waiting for its pods\nThe diagnosis:\n{diagnosis}"
    hopeless = clinic.run(Waits(Trouble(Ref("Pod", "ns", "p"), "cannot be scheduled", 0)), "")["msg"]
    assert hopeless == f"{SHOP}: Pod ns/p cannot be scheduled\nThe diagnosis:\n{diagnosis}"


def test_a_wait_quotes_a_log_without_the_pods_secrets():
    password = manifest("v1", "Secret", "db", data=encoded({"anything": "c0rrect-horse"}))
    clinic = Clinic(password).add_web(volumes=[{"name": "db", "secret": {"secretName": "db"}}])
    clinic.set_pod("shop", crashing("web"))
    clinic.logs["shop"] = "could not use c0rrect-horse today"
    message = clinic.run(Waits(), "", wait_timeout=0)["msg"]
    assert "could not use (hidden) today" in message
    assert message.endswith("Put the file or folder of your manifests in the place of YOUR_MANIFESTS.")


def test_a_wait_names_a_dead_node_although_a_secret_holds_its_name():
    note = manifest("v1", "Secret", "disk", data=encoded({"node": "node-2"}))
    clinic = Clinic(note).add_web("shop", "node-2", volumes=[{"name": "disk", "secret": {"secretName": "disk"}}])
    clinic.add({**clinic.find("Node", "n0"), "metadata": {"name": "node-2"}})
    clinic.cut_power("node-2")
    assert "ERROR: node-2 has been unreachable" in clinic.run(Waits(), "", wait_timeout=0)["msg"]


def test_a_diagnosis_that_fails_does_not_hide_the_timeout(monkeypatch):
    monkeypatch.setattr(waiting, "diagnose", lambda *_arguments: {}["a bug"])
    message = Clinic().run(Waits(), "", wait_timeout=0)["msg"]
    assert message == f"{SHOP}: no progress for 0 s while waiting for its pods\nThe diagnosis failed: 'a bug'"
