"""What the spec takes, and what it refuses by its form."""

import os
from pathlib import Path

import pytest
import yaml

from plugins.module_utils._core.errors import InvalidInput
from plugins.module_utils._core.objects import dotted
from plugins.module_utils._core.validation import validate
from plugins.module_utils._jaeger.spec.jaeger import JaegerSpec
from tests.unit.jaeger.world import World


def problems(spec):
    return [f"{dotted(each.path)}: {each.text}" for each in validate(JaegerSpec, spec)[1]]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"strategy": "prodution"}, "did you mean 'production'"),
        ({"storage": {"type": "elastic"}}, "did you mean 'elasticsearch'"),
        ({"storage": {"type": "grpc-plugin"}}, "removed storage plugins"),
        ({"storage": {"type": "kafka"}}, "cannot be queried"),
        ({"agent": {"strategy": "demonset"}}, "unknown strategy"),
        ({"version": 2.1}, "2.1 or 2.10"),
        ({"version": "3.0"}, "must be 1.x, 2.x"),
        ({"serviceAccount": "myAccount"}, "Kubernetes forbids the name 'myAccount'"),
        ({"allInOne": {"options": {"--log-level": "debug"}}}, "without dashes"),
        ({"allInOne": {"options": {"a.b": 1, "a": {"b": 2}}}}, "gives a.b a second time"),
        ({"query": {"options": {"query.additional-headers": [{"A": "b"}]}}}, "in quotes"),
        ({"volumes": [{"name": "a", "configmap": {}}]}, "did you mean 'configMap'"),
        ({"ingress": {"hosts": ["https://a.example"]}}, "no scheme"),
        ({"ingress": {"openshift": {"sar": "{'a': 1}"}}}, "must be JSON"),
        ({"storage": {"esRollover": {"readTTL": "7d"}}}, "readTTL: must match"),
        ({"storage": {"elasticsearch": {"nodeCount": 1, "redundancyPolicy": "SingleRedundancy"}}}, "second node"),
        ({"collector": {"minReplicas": 3, "maxReplicas": 2}}, "above maxReplicas"),
    ],
)
def test_bad_specs_are_refused(spec, message):
    with pytest.raises(InvalidInput, match=message):
        World(spec)


def test_every_field_of_the_operators_schema_is_known_by_name():
    if not (folder := os.environ.get("DAYTWO_PEER_DATA")):
        pytest.skip("DAYTWO_PEER_DATA is not set, so the Go operator's schema cannot be compared")
    definition = yaml.load(Path(folder, "peer-schemas/jaeger.yaml").read_text(), yaml.CSafeLoader)

    def every_field(schema):
        if "properties" in schema:
            return {name: every_field(each) for name, each in schema["properties"].items()}
        return [every_field(schema["items"])] if "items" in schema else 1

    found = problems(every_field(definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]))
    assert found, "the made-up values should have been rejected"
    assert [each for each in found if "unknown field" in each] == []


def test_production_without_a_storage_runs_as_all_in_one_and_says_what_it_drops():
    spec = {"strategy": "production", "collector": {"maxReplicas": 5, "serviceType": "NodePort"}}
    assert "runs as allInOne" in problems(spec)[0]
    assert World(spec).names("Deployment") == ["j"]
    assert [text.partition(":")[0] for text in World(spec).warnings] == ["spec.collector.maxReplicas"]
