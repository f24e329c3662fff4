"""A Jaeger's steps, run against an API server in a dict."""

import copy
import json

from plugins.module_utils._core.objects import Ref, decoded, merged
from plugins.module_utils._jaeger.all_steps import STEPS
from plugins.module_utils._jaeger.sidecars import Sweep
from plugins.module_utils._jaeger.teardown import Teardown
from tests.unit.small_cluster import SmallCluster, manifest

HANDLE = "Jaeger/ns/j"
RECORD = "daytwo-jaeger-j"


def jaeger(spec, namespace="ns"):
    return manifest("jaegertracing.io/v1", "Jaeger", "j", namespace, spec=copy.deepcopy(spec))


def _fields(value):
    return {f"f:{key}": _fields(item) for key, item in value.items()} if isinstance(value, dict) else {}


class JaegerCluster(SmallCluster):
    """Its Jobs succeed at once. So do its rollouts, while `pods_start` is set."""

    def __init__(self, *bodies, **options):
        super().__init__(manifest("v1", "Namespace", "ns", ""), *bodies, **options)
        self.pods_start = True

    def apply(self, body, **query):
        before = self.objects.get(self.path_of(body))
        owner = {"manager": "daytwo", "operation": "Apply", "fieldsV1": _fields(body)}
        body = merged(body, {"metadata": {"generation": 1, "managedFields": [owner]}})
        if body["kind"] == "Deployment":
            is_same = before and before["spec"]["template"] == body["spec"]["template"]
            body["status"] = before["status"] if is_same else self._rollout(body, before)
        if body["kind"] == "DaemonSet":
            body["status"] = {"observedGeneration": 1}
        self.writes.append(("PATCH", self.path_of(body)))
        return self.add(merged(body, {"metadata": {"uid": before["metadata"]["uid"]}} if before else {}))

    def _rollout(self, body, before):
        wanted = body["spec"]["replicas"]
        old = before["status"]["availableReplicas"] if before and not self.pods_start else 0
        reason = "NewReplicaSetAvailable" if self.pods_start else "ReplicaSetUpdated"
        return {
            "observedGeneration": 1,
            "replicas": wanted + old,
            "updatedReplicas": wanted,
            "availableReplicas": wanted if self.pods_start else old,
            "conditions": [{"type": "Progressing", "status": "True", "reason": reason}],
        }

    def create(self, body, **query):
        complete = {"status": {"conditions": [{"type": "Complete", "status": "True"}]}}
        return super().create(merged(body, complete) if body["kind"] == "Job" else body, **query)

    def step(self, operation, manifests, check=False, **params):
        params = {"wait_ready": False, **params}
        taken = {name: value for name, value in params.items() if name in operation.options}
        return self.run(operation, copy.deepcopy(manifests), check, **taken)

    def converge(self, spec, check=False, **params):
        """All steps, up to the first that fails."""
        run = {"plan": [], "warnings": [], "msg": ""}
        self.writes.clear()
        for step in STEPS:
            result = self.step(step, [jaeger(spec)], check, **params)
            run["plan"] += [f"{each['action']} {each['target']} ({each['reason']})" for each in result.get("plan", ())]
            run["warnings"] += result["warnings"]
            if result.get("failed"):
                return run | {"msg": result["msg"]}
        return run

    def running(self, spec, **params):
        assert self.converge(spec, **params)["msg"] == ""
        return self

    def refusal(self, spec, **params):
        """The same in check mode, and before any write."""
        message = self.converge(spec, **params)["msg"]
        assert message
        assert self.writes == []
        assert self.converge(spec, check=True, **params)["msg"] == message
        return message

    def tear_down(self, **params):
        return self.step(Teardown(), [jaeger({})], **params)

    def sweep(self, *manifests, **params):
        return self.step(Sweep(), list(manifests), **params)

    def remove(self, kind, name):
        return self.objects.pop(self.path_of(self.find(kind, name)))

    def names(self, kind):
        return sorted(Ref.of(body).name for body in self.objects.values() if body["kind"] == kind)

    def container(self, name):
        return self.find("Deployment", name)["spec"]["template"]["spec"]["containers"][0]

    def record(self):
        return {key: json.loads(text) for key, text in decoded(self.find("Secret", RECORD)).items()}
