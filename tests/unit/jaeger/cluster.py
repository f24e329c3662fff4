"""A Jaeger's steps, run against an API server in a dict."""

import copy
import json

from plugins.module_utils._core.objects import Ref, decoded, merged
from plugins.module_utils._engine.context import Operation
from plugins.module_utils._jaeger.all_steps import STEPS
from plugins.module_utils._jaeger.sidecars.sweep import Sweep
from plugins.module_utils._jaeger.steps.teardown import Teardown
from tests.unit.support.small_cluster import SmallCluster, manifest

HANDLE = "Jaeger/ns/j"
RECORD = "daytwo-jaeger-j"


def jaeger(spec, namespace="ns"):
    return manifest("jaegertracing.io/v1", "Jaeger", "j", namespace, spec=copy.deepcopy(spec))


def _fields(value):
    return {f"f:{key}": _fields(item) for key, item in value.items()} if isinstance(value, dict) else {}


class _EveryStep(Operation):
    """Looks again only after a write, which makes it several times as quick as a task for each step."""

    options = STEPS[0].options

    def run(self, context):
        context.memory.put("jaeger request", [context.params["move"], context.params["adopt"]])
        (resource,) = STEPS[0].resources(context)
        live, steps, lines = context.look([resource.ref]), [each for each in STEPS if each.concerns(resource)], []
        while steps:
            plan = steps[0].decide(resource, steps[0].observe(resource, live, context))
            actions = [*plan.actions, *plan.later] if context.check_mode else plan.actions
            lines += [f"{each.verb} {each.target} ({each.reason})" for each in actions]
            assert len(lines) < 100, f"a step never ends: {lines[-1]}"
            if context.check_mode or not actions:
                context.warnings += plan.warnings
                del steps[0]
                continue
            for action in actions:
                action.perform(context)
            live = context.look([resource.ref])
        return {"plan": lines}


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
        self.writes.clear()
        result = self.step(_EveryStep(), [jaeger(spec)], check, **params)
        return {"plan": [], "msg": "", **result}

    def running(self, spec, **params):
        self.plan(spec, **params)
        return self

    def plan(self, spec, **params):
        result = self.converge(spec, **params)
        assert result["msg"] == ""
        return result["plan"]

    def refusal(self, spec, **params):
        message = self.converge(spec, **params)["msg"]
        assert message
        assert self.writes == []
        return message

    def each_step_alone(self, spec):
        """The errors of those that have a part in this spec."""
        self.writes.clear()
        return [result["msg"] for step in STEPS if (result := self.step(step, [jaeger(spec)])).get("failed")]

    def finish_rollouts(self):
        self.pods_start = True
        for name in self.names("Deployment"):
            body = self.find("Deployment", name)
            body["status"] = self._rollout(body, None)

    def as_the_first_release_left_it(self):
        """With Recreate, and with no more than it noted on a server and in the record."""
        for name in self.names("Deployment"):
            body = self.find("Deployment", name)
            body["metadata"]["annotations"] = {"daytwo.io/applied": "what that release wanted"}
            body["spec"]["strategy"] = {"type": "Recreate"}
        record = self.find("Secret", RECORD)
        kept = ("format", "spec", "version", "migrated", "prepared", "schema", "sidecar")
        self.add(record | {"data": {key: value for key, value in record["data"].items() if key in kept}})
        return self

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
