"""The playbooks' modules, one after another on the small cluster, with a run's memory and no Ansible."""

import importlib

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from plugins.module_utils._ansible.module import execute
from plugins.module_utils._ansible.variables import variables_of
from plugins.module_utils._engine.context import Context
from plugins.module_utils._engine.memory import Memory
from plugins.module_utils._kinds import KINDS
from plugins.module_utils._kube.connection import Connection
from plugins.module_utils._playbooks import parts, runs
from plugins.module_utils._playbooks.contents import MODULES_OF_PARTS
from tests.unit.support.applying_cluster import ApplyingCluster
from tests.unit.support.small_cluster import manifest

CONNECTION = {"host": "http://127.0.0.1:9", "api_key": "unused"}


def namespace(name):
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}


def config_map(name, namespace="ns", **data):
    return manifest("v1", "ConfigMap", name, namespace, data=data or {"a": "1"})


def web(name="shop", port=31000, **spec):
    spec = {"image": "tomcat:10", "port": port, "singlePodQPS": 500, "totalQPS": 500, **spec}
    return manifest("elasticweb.daytwo.io/v1", "ElasticWeb", name, spec=spec)


class TeamCluster(ApplyingCluster):
    """Its Deployments are rolled out at once, with one pod each."""

    def __init__(self, *bodies, **options):
        super().__init__(namespace("kube-system"), namespace("ns"), *bodies, **options)

    def add(self, body):
        if body["kind"] == "Deployment":
            counts = ("replicas", "updatedReplicas", "readyReplicas", "availableReplicas")
            body = {**body, "status": {"observedGeneration": 1, **dict.fromkeys(counts, body["spec"]["replicas"])}}
        return super().add(body)

    def _list(self, kinds, namespace, selector):
        if kinds != ["Pod"]:
            return super()._list(kinds, namespace, selector)
        ready = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
        deployments = super()._list(["Deployment"], namespace, selector)
        return [{**body, "kind": "Pod", "spec": {}, "status": ready} for body in deployments]

    def names(self, kind):
        return sorted(body["metadata"]["name"] for body in self.objects.values() if body["kind"] == kind)

    def play(self, first_module, after_the_start=lambda: None, **variables):
        self.said.clear()
        self.writes.clear()
        run = _Run(self, variables)
        result = run.task(first_module, first=True)
        if result.get("failed") or "parts" not in result:
            return result
        after_the_start()
        if first_module == "run_start":
            run.parts([*result["parts_to_delete"], parts.LEAVE_SETS], "absent")
        else:
            run.parts(result["parts"], "present")
        return {**run.task("run_finish"), "warnings": run.warnings}

    def apply_all(self, manifests, **variables):
        return self.play("apply_start", manifests=manifests, **variables)

    def plan(self, manifests, **variables):
        return self.play("plan_info", manifests=manifests, **variables)

    def saved_plan(self, manifests, **variables):
        return self.plan(manifests, **variables)["published"]["daytwo_plan"]

    def delete_all(self, manifests, **variables):
        return self.play("run_start", manifests=manifests, validate_specs=False, **variables)

    @property
    def output(self):
        return "\n".join(self.said)


class _Run:
    def __init__(self, cluster, variables):
        self.cluster = cluster
        self.variables = {"target_namespace": "ns", "reference": "run", "wait_timeout": 0, **variables}
        self.memory = Memory.holding({}, spans_tasks=True)
        self.warnings = []

    def prepare(self, module, state="present"):
        operation = importlib.import_module(f"plugins.modules.{module}").OPERATION
        names = {option: option for option in operation.options} | variables_of(module, operation.options)
        given = {option: self.variables[name] for option, name in names.items() if name in self.variables}
        given |= {**CONNECTION, **({"state": state} if "state" in operation.options else {})}
        return operation, ArgumentSpecValidator(operation.options).validate(given).validated_parameters

    def task(self, module, state="present", first=False):
        operation, params = self.prepare(module, state)
        context = Context(params, KINDS, say=self.cluster.said.append, memory=self.memory, prepare_module=self.prepare)
        context.check_specs = operation.needs_valid_specs(params)
        context.client = self.cluster
        context.connection = Connection(params)
        result = execute(operation, context)
        self.warnings += context.warnings
        return runs.note_result(result, self.memory) if operation.is_step and not first else result

    def parts(self, names, state):
        for name in names:
            for module in MODULES_OF_PARTS[name]:
                if not runs.has_stopped(self.memory):
                    self.parts(self.task(module, state).get("parts_to_delete", ()), "absent")
