"""A Jaeger's objects and plans, with no cluster."""

import yaml

from plugins.module_utils._core.images import Images
from plugins.module_utils._core.objects import Ref, merged
from plugins.module_utils._core.resources import typed
from plugins.module_utils._jaeger import versions
from plugins.module_utils._jaeger.checks import caveats
from plugins.module_utils._jaeger.checks.refusals import refuse_what_cannot_work
from plugins.module_utils._jaeger.desired import DesiredObjects
from plugins.module_utils._jaeger.instance import Instance
from plugins.module_utils._jaeger.model.state import JaegerState
from plugins.module_utils._jaeger.record.jaeger import JaegerRecord
from plugins.module_utils._jaeger.spec.jaeger import JaegerSpec

ES = {"type": "elasticsearch", "options": {"es.server-urls": "http://es:9200"}}
BROKERS = {
    "collector": {"options": {"kafka.producer.brokers": "kafka:9092"}},
    "ingester": {"options": {"kafka.consumer.brokers": "kafka:9092"}},
}


def production(**spec):
    return merged({"strategy": "production", "storage": ES}, spec)


def streaming(**spec):
    return merged({"strategy": "streaming", "storage": ES, **BROKERS}, spec)


class World:
    def __init__(self, spec, name="j", existing=(), fingerprints=None, **surroundings):
        self.resource = typed(Ref("Jaeger", "ns", name), spec, JaegerSpec)
        choice = versions.choose(str(self.resource.spec.version), None, "keep")
        self.instance = Instance(
            ref=self.resource.ref,
            spec=self.resource.spec,
            version=choice.version,
            images=Images(),
            existing={Ref.of(body): body for body in existing},
            **surroundings,
        )
        self.desired = DesiredObjects(self.instance)
        refuse_what_cannot_work(self.desired)
        record = JaegerRecord(self.resource.ref, {"spec": spec, "revision": 1})
        self.state = JaegerState(desired=self.desired, record=record, choice=choice, fingerprints=fingerprints or {})
        self.objects = [body for part in self.desired.by_part for body in self.state.wanted(part)]
        setup_job = self.desired.jobs.setup_job()
        if setup_job:
            self.objects.append(setup_job)
        self.warnings = caveats.warnings(self.desired, spec)

    def names(self, kind):
        return sorted(body["metadata"]["name"] for body in self.objects if body["kind"] == kind)

    def get(self, kind, name):
        return next(body for body in self.objects if (body["kind"], body["metadata"]["name"]) == (kind, name))

    def template(self, name, kind="Deployment"):
        spec = self.get(kind, name)["spec"]
        return spec.get("jobTemplate", {"spec": spec})["spec"]["template"]

    def container(self, name, kind="Deployment"):
        return self.template(name, kind)["spec"]["containers"][0]

    def env(self, name, kind="Deployment"):
        return {each["name"]: each.get("value") for each in self.container(name, kind).get("env", ())}

    def config(self, name):
        return yaml.safe_load(self.get("ConfigMap", f"{name}-configuration")["data"]["config.yaml"])
