"""A small cluster whose resources are reconciled as the warm process does it."""

import importlib
import json
from typing import NamedTuple

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from plugins.module_utils._ansible.module import execute
from plugins.module_utils._core.objects import Ref, encoded, merged
from plugins.module_utils._engine.context import Context
from plugins.module_utils._engine.memory import Memory
from plugins.module_utils._engine.record import record_ref
from plugins.module_utils._kinds import KINDS
from plugins.module_utils._kube.connection import Connection
from plugins.module_utils._kube.ownership import owner_labels
from plugins.module_utils._operator.catalog import SERVED
from plugins.module_utils._operator.reconcile.finish import FinishReconcile
from plugins.module_utils._operator.reconcile.start import StartReconcile
from plugins.module_utils._operator.settings import SETTINGS
from plugins.module_utils._playbooks import runs
from tests.unit.support.applying_cluster import ApplyingCluster
from tests.unit.support.small_cluster import manifest

MOMENT = "2026-01-01T00:00:00Z"
# The modules that apply and that delete. For the other kinds, a test gives the steps' result.
STEPS = {"ElasticWeb": ("elasticweb", "elasticweb"), "Jaeger": ("jaeger_instance", "jaeger_teardown")}


def operation(module):
    if module in ("start", "finish"):
        return StartReconcile() if module == "start" else FinishReconcile()
    return importlib.import_module(f"plugins.modules.{module}").OPERATION


def resource(kind, name="shop", namespace="ns", annotations=None, labels=None, **spec):
    metadata = {"generation": 1, "annotations": annotations or {}, "labels": labels or {}}
    return manifest(SERVED[kind].api.api_version, kind, name, namespace, metadata=metadata, spec=spec)


def web(**changes):
    return resource("ElasticWeb", **{"image": "tomcat", "port": 31000, "singlePodQPS": 5, "totalQPS": 0, **changes})


def owned(owner, api_version, kind, name, part="", **content):
    labels = {"metadata": {"labels": owner_labels(Ref.of(owner), part)}}
    return merged(manifest(api_version, kind, name, Ref.of(owner).namespace, **content), labels)


def record_of(owner, **values):
    data = encoded({key: json.dumps(value) for key, value in {"format": 1, "spec": owner["spec"], **values}.items()})
    return owned(owner, "v1", "Secret", record_ref(Ref.of(owner)).name, "record", data=data)


def settings_with(**changes):
    defaults = {name: setting.default for name, setting in SETTINGS.items()}
    return {**defaults, "variables": {}, "own-namespace": "home", **changes}


def job_for(*bodies, finalizing=False, **settings):
    refs = [Ref.of(body) for body in bodies]
    where = {"kind": refs[0].kind, "namespace": refs[0].namespace, "names": [ref.name for ref in refs]}
    return {**where, "finalizing": finalizing, "settings": settings_with(**settings)}


class Reconciled(NamedTuple):
    started: dict
    finished: dict
    status: dict

    @property
    def lets_go(self):
        return self.answer.get("outcome") == "ready"

    @property
    def answer(self):
        return self.finished.get("answers", [{}])[0]

    @property
    def message(self):
        return self.status["message"]


class OperatedCluster(ApplyingCluster):
    def __init__(self, *bodies, **options):
        super().__init__(**options)
        self.apis |= {(each.api.api_version, each.name): each.api for each in SERVED.values()}
        self.events, self.verbs = [], ["create", "get", "list", "delete"]
        for body in ({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "ns"}}, *bodies):
            self.add(body)

    def add(self, body):
        return super().add(merged({"metadata": {"generation": 1}}, body))

    def request(self, method, path, body=None, **options):
        if method == "POST" and path.endswith("/events"):
            self.events.append(body)
            return "{}"
        if path.endswith("/status"):
            self.objects[path.removesuffix("/status")]["status"] = body[-1]["value"]
            return "{}"
        reply = json.loads(super().request(method, path, body, **options))
        if "resources" in reply:
            reply["resources"] = [{**each, "verbs": self.verbs} for each in reply["resources"]]
        return json.dumps(reply)

    def current(self, body):
        return self.objects[self.path_of(body)]

    def change(self, body, **changes):
        """As the API server does it, an edit of the spec counts a generation."""
        changed = merged(self.current(body), changes)
        if "spec" in changes:
            changed = merged(changed, {"metadata": {"generation": changed["metadata"]["generation"] + 1}})
        return self.add(changed)

    def annotate(self, body, assignment):
        key, _equals, value = assignment.partition("=")
        self.change(body, metadata={"annotations": {key: value}})

    def begin_to_delete(self, body, *finalizers):
        self.change(body, metadata={"deletionTimestamp": MOMENT, "finalizers": ["daytwo.io/teardown", *finalizers]})

    def task(self, module, memory, check=False, **given):
        chosen = operation(module)
        given = {key: value for key, value in given.items() if key in chosen.options}
        given |= {"host": "http://127.0.0.1:9", "api_key": "unused"}
        params = ArgumentSpecValidator(chosen.options).validate(given).validated_parameters
        context = Context(params, KINDS, check_mode=check, memory=memory, check_specs=chosen.needs_valid_specs(params))
        context.client, context.connection = self, Connection(params)
        result = execute(chosen, context)
        if chosen.is_step and memory.get("steps") is not None:
            runs.note_step(module, 0, result, context)
            runs.note_result(result, memory)
        return {**result, "warnings": context.warnings}

    def playbook(self, body):
        """Applies it with no operator."""
        given = {key: body[key] for key in ("apiVersion", "kind", "spec")}
        given["metadata"] = {key: body["metadata"][key] for key in ("name", "namespace")}
        result = self.task(STEPS[body["kind"]][0], Memory(), manifests=[given], wait_ready=False)
        assert not result.get("failed"), result["msg"]

    def reconcile(self, body, error="", waiting_for="", steps_run=True, **settings):
        """`error` and `waiting_for` stand for the steps of a kind that needs more than an API server."""
        ref, memory = Ref.of(body), Memory()
        finalizing = "deletionTimestamp" in self.current(body)["metadata"]
        started = self.task("start", memory, job=job_for(body, finalizing=finalizing, **settings))
        if started.get("failed"):
            return Reconciled(started, {}, self.current(body).get("status", {}))
        if steps_run and started["kinds"] and ref.kind in STEPS and not error:
            state = "absent" if finalizing else "present"
            self.task(STEPS[ref.kind][finalizing], memory, **started, state=state, wait_ready=False)
        elif steps_run and started["kinds"]:
            outcome = {"changed": False, "ready": not (error or waiting_for), "waiting_for": waiting_for}
            runs.note_result({"resources": [{**ref._asdict(), **outcome, "error": error}]}, memory)
        finished = self.task("finish", memory, reference="run")
        handed = {"manifests": memory.get("manifests")["resources"]}
        return Reconciled(started | handed, finished, self.current(body).get("status", {}))

    def reconcile_together(self, *bodies, crashed=False, **settings):
        """Returns each one's outcome by name."""
        memory = Memory()
        started = self.task("start", memory, job=job_for(*bodies, **settings), expects_work=True)
        self.task(STEPS[bodies[0]["kind"]][0], memory, **started, wait_ready=False)
        finished = self.task("finish", memory, reference="run", crashed=crashed)
        return {answer["name"]: answer["outcome"] for answer in finished["answers"]}

    def kinds_left(self):
        return sorted(body["kind"] for body in self.objects.values() if "daytwo.io/kind" in str(body["metadata"]))
