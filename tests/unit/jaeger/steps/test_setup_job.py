"""The Job that prepares a storage is waited for, and made again where it has failed or no longer fits."""

import pytest

from plugins.module_utils._jaeger.steps.acceptance import InstanceStep
from plugins.module_utils._jaeger.steps.storage import StorageStep
from tests.unit.jaeger.cluster import JaegerCluster, jaeger

JOB = "j-cassandra-schema-job"


def on_cassandra(**schema):
    return {"strategy": "production", "storage": {"type": "cassandra", "cassandraCreateSchema": schema}}


def with_a_job(*conditions, **metadata):
    job = JaegerCluster().running(on_cassandra()).find("Job", JOB)
    job["status"] = {"conditions": list(conditions)}
    job["metadata"] |= metadata
    cluster = JaegerCluster(job)
    cluster.step(InstanceStep(), [jaeger(on_cassandra())])
    return cluster


@pytest.mark.parametrize(
    ("metadata", "waiting_for"),
    [({}, f"Job ns/{JOB} to finish"), ({"deletionTimestamp": "2026-01-01T00:00:00Z"}, f"the old Job ns/{JOB} to go")],
)
def test_a_job_that_runs_or_is_leaving_is_waited_for(metadata, waiting_for):
    cluster = with_a_job(**metadata)
    assert waiting_for in str(cluster.step(StorageStep(), [jaeger(on_cassandra())])["waiting_for"])
    assert "prepared" not in cluster.record()


def test_a_failed_job_fails_the_run_and_goes_so_that_the_next_run_tries_again():
    cluster = with_a_job({"type": "Failed", "status": "True", "message": "out of time"})
    assert f"Job ns/{JOB} failed: out of time" in cluster.step(StorageStep(), [jaeger(on_cassandra())])["msg"]
    assert cluster.names("Job") == []
    assert f"create Job ns/{JOB} ()" in cluster.plan(on_cassandra())


def test_an_unfinished_job_for_other_settings_is_replaced():
    assert f"delete Job ns/{JOB} (it was made for other settings)" in with_a_job().plan(on_cassandra(mode="test"))


def test_new_settings_for_a_keyspace_that_exists_give_a_warning():
    cluster = JaegerCluster().running(on_cassandra())
    assert cluster.record()["schema"] == ["prod", "test", 172800]
    assert cluster.converge(on_cassandra())["warnings"] == []
    assert "the keyspace keeps its replication" in cluster.converge(on_cassandra(traceTTL="1h"))["warnings"][0]
