"""A storage is provisioned only where its operator is there, or is expected."""

import pytest

from plugins.module_utils._jaeger.steps.storage import StorageStep
from tests.unit.jaeger.cluster import JaegerCluster, jaeger
from tests.unit.jaeger.world import ES

NEEDS_KAFKA = {"strategy": "streaming", "storage": ES}
NEEDS_ELASTICSEARCH = {"strategy": "production", "storage": {"type": "elasticsearch"}}


@pytest.mark.parametrize(
    ("spec", "params", "message"),
    [
        (NEEDS_KAFKA, {}, "no Strimzi with node pools"),
        (NEEDS_KAFKA, {"kafka_provision": False}, "provisioning is off"),
        (NEEDS_ELASTICSEARCH, {}, "neither ECK nor"),
        (NEEDS_ELASTICSEARCH, {"es_provision": "no"}, "provisioning is off"),
        ({}, {"es_provision": "perhaps"}, "es_provision: must be auto, true or false"),
    ],
)
def test_a_storage_that_cannot_be_provisioned_is_refused(spec, params, message):
    assert message in JaegerCluster().refusal(spec, **params)


def test_with_provisioning_on_the_run_waits_for_the_operator():
    cluster = JaegerCluster().running(NEEDS_ELASTICSEARCH, es_provision=True)
    result = cluster.step(StorageStep(), [jaeger(NEEDS_ELASTICSEARCH)])
    assert "an operator to serve the kind Elasticsearch" in str(result["waiting_for"])


def test_a_missing_secret_is_only_a_warning_while_no_pod_runs():
    result = JaegerCluster().converge({"storage": {"type": "memory", "secretName": "login"}}, check=True)
    assert result["warnings"] == ["Secret ns/login does not exist, so the pods of Deployment ns/j cannot start"]
