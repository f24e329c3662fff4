"""A small cluster with nodes, pods, events and logs, on which the whole doctor runs."""

import json
import re
import tarfile
from datetime import UTC, datetime

from plugins.module_utils._core.objects import Ref, encoded, merged
from plugins.module_utils._engine.record import record_secret
from plugins.module_utils._kube.ownership import owner_labels
from plugins.module_utils._playbooks.doctor import Doctor
from tests.unit.support.small_cluster import SmallCluster, manifest

NOW = 1_800_000_000
READY = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
UNREADY = {"phase": "Running", "conditions": [{"type": "Ready", "status": "False"}]}
UNSCHEDULABLE = {
    "phase": "Pending",
    "conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "0/3 nodes fit"}],
}


def ago(seconds):
    return datetime.fromtimestamp(NOW - seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def record(owner, **values):
    return {**record_secret(owner), "data": encoded({key: json.dumps(value) for key, value in values.items()})}


def node(name, status="True"):
    ready = {"type": "Ready", "status": status, "lastTransitionTime": ago(250), "message": "PLEG is not healthy"}
    metadata = {"labels": {"kubernetes.io/hostname": name}}
    return manifest("v1", "Node", name, "", metadata=metadata, status={"conditions": [ready]})


def crashing(container, key="containerStatuses"):
    ended = {"terminated": {"exitCode": 1, "reason": "Error"}}
    state = {"state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": ended, "restartCount": 3}
    return {**UNREADY, key: [{"name": container, "image": "any", **state}]}


def claim(name, class_name, namespace="ns", age=300):
    content = {"spec": {"storageClassName": class_name}, "status": {"phase": "Pending"}}
    return manifest("v1", "PersistentVolumeClaim", name, namespace, metadata={"creationTimestamp": ago(age)}, **content)


def lease(name, renewed_ago, seconds=15):
    spec = {"holderIdentity": "laptop-1a2b", "renewTime": ago(renewed_ago), "leaseDurationSeconds": seconds}
    return manifest("coordination.k8s.io/v1", "Lease", name, spec=spec)


class Clinic(SmallCluster):
    def __init__(self, *bodies, **options):
        super().__init__(*(node(f"n{number}") for number in range(3)), *bodies, **options)
        # By the pod's name.
        self.logs = {}
        self.logs_read = []

    def now(self):
        return NOW

    def request(self, method, path, body=None, *, headers=None, **query):
        if found := re.search(r"/pods/([^/]+)/log$", path):
            self.logs_read.append(found[1])
            return self.logs.get(found[1], "").encode()
        reply = super().request(method, path, body, headers=headers, **query)
        if uid := query.get("fieldSelector", "").removeprefix("involvedObject.uid="):
            return json.dumps({"items": [e for e in json.loads(reply)["items"] if e["involvedObject"]["uid"] == uid]})
        return reply

    def run(self, operation, manifests, **params):
        """As with the shell's own kubeconfig, which no printed command names."""
        return super().run(operation, manifests, **{"host": None, "api_key": None, **params})

    def add_pod(self, workload, node_name, name=None):
        template = workload["spec"]["template"]
        running = [
            {"name": each["name"], "state": {"running": {"startedAt": ago(900)}}}
            for each in template["spec"]["containers"]
        ]
        status = {**READY, "containerStatuses": [{**each, "ready": True, "restartCount": 0} for each in running]}
        own = {"metadata": {"creationTimestamp": ago(900)}, "spec": {"nodeName": node_name}, "status": status}
        return self.add(merged(template, manifest("v1", "Pod", name or workload["metadata"]["name"], **own)))

    def add_web(self, name="shop", node_name="n0", **pod_spec):
        """An ElasticWeb with one pod, which has the name of its Deployment."""
        ref = Ref("ElasticWeb", "ns", name)
        metadata = {"labels": {**owner_labels(ref), "app": name}, "generation": 1}
        template = {"metadata": metadata, "spec": {"containers": [{"name": "web", "image": "web:1"}], **pod_spec}}
        spec = {"replicas": 1, "selector": {"matchLabels": {"app": name}}, "template": template}
        status = {"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "availableReplicas": 1}
        self.add(record(ref, spec={"image": "web:1", "port": 30001, "singlePodQPS": 1, "totalQPS": 1}))
        self.add(manifest("v1", "Service", name, metadata=metadata, spec={"ports": [{"nodePort": 30001}]}))
        deployment = self.add(manifest("apps/v1", "Deployment", name, metadata=metadata, spec=spec, status=status))
        self.add_pod(deployment, node_name)
        return self

    def set_pod(self, name, status, **spec):
        """Makes a pod unready, and with it the Deployment of the same name."""
        pod = self.find("Pod", name)
        pod["status"] = status
        pod["spec"] = {**pod["spec"], **spec}
        if deployment := self.find("Deployment", name):
            deployment["status"] = {**deployment["status"], "availableReplicas": 0}

    def cut_power(self, name):
        """As in Kubernetes, the node's pods turn unready and their containers keep the state that they had."""
        self.add(node(name, "Unknown"))
        for body in list(self.objects.values()):
            if body["kind"] == "Pod" and body["spec"]["nodeName"] == name:
                self.set_pod(body["metadata"]["name"], {**body["status"], **UNREADY})

    def add_event(self, about, reason, message, kind="Warning"):
        involved = {"kind": about["kind"], "name": about["metadata"]["name"], "uid": about["metadata"]["uid"]}
        fields = {"involvedObject": involved, "reason": reason, "message": message, "type": kind}
        self.add(manifest("v1", "Event", f"event-{len(self.objects)}", about["metadata"]["namespace"], **fields))

    def remove(self, kind, name):
        gone = self.find(kind, name)
        self.objects = {path: body for path, body in self.objects.items() if body is not gone}

    def findings(self, manifests="", **params):
        writes = list(self.writes)
        self.result = self.run(Doctor(), manifests, **params)
        assert not self.result.get("failed"), self.result
        assert self.writes == writes
        return self.result["findings"]

    def only_finding(self, code, **params):
        findings = self.findings(**params)
        assert codes(findings) == [code], self.result["report"]
        return findings[0]


def codes(findings):
    return [finding["code"] for finding in findings]


def commands(finding):
    return [remedy["command"] for remedy in finding["remedies"] if remedy["command"]]


def unpacked(bundle):
    """The text of each file in a support bundle, by its name."""
    with tarfile.open(bundle) as archive:
        return {each.name.partition("/")[2]: archive.extractfile(each).read().decode() for each in archive}
