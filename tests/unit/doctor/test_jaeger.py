"""Jaeger's storage."""

import copy
import functools

import pytest

from plugins.module_utils._jaeger.reports import status
from plugins.module_utils._jaeger.reports.storage_health import ANSWERS, FAILS, UNCHECKED, Health
from tests.unit.doctor.clinic import Clinic, commands, crashing
from tests.unit.jaeger.cluster import JaegerCluster
from tests.unit.support.small_cluster import manifest


@functools.cache
def objects():
    storage = {"type": "elasticsearch", "options": {"es.server-urls": "http://es.logging.svc:9200"}}
    return list(JaegerCluster().running({"storage": storage}).objects.values())


@pytest.fixture
def clinic():
    cluster = Clinic(*copy.deepcopy(objects()), manifest("v1", "Service", "es", "logging"))
    cluster.add_pod(cluster.find("Deployment", "j"), "n0")
    return cluster


def with_endpoint(clinic, is_ready):
    fields = {
        "metadata": {"labels": {"kubernetes.io/service-name": "es"}},
        "endpoints": [{"conditions": {"ready": is_ready}}],
    }
    clinic.add(manifest("discovery.k8s.io/v1", "EndpointSlice", "es", "logging", **fields))


def test_the_storage_is_asked_once_and_named_if_it_fails(clinic, monkeypatch):
    answers = [Health(UNCHECKED, "no pods/proxy"), Health(FAILS, "no available connection"), Health(ANSWERS)]
    monkeypatch.setattr(status, "ask_query_server", lambda *_arguments: answers.pop())
    with_endpoint(clinic, is_ready=True)
    assert clinic.findings() == []
    finding = clinic.only_finding("storage-down")
    assert finding["cause"].startswith("the elasticsearch storage at es.logging:9200 does not answer")
    assert finding["evidence"] == ["The query server says: no available connection"]
    assert commands(finding)[0] == "kubectl -n logging describe service es"
    assert clinic.only_finding("not-examined")["cause"] == "the storage could not be examined: no pods/proxy"


@pytest.mark.parametrize(("is_ready", "code"), [(False, "storage-down"), (True, "stuck-pod")])
def test_a_server_that_crashes_is_blamed_on_a_storage_with_no_endpoint(clinic, is_ready, code):
    with_endpoint(clinic, is_ready)
    clinic.set_pod("j", crashing("jaeger"))
    assert ("Service logging/es has no endpoint that is ready." in clinic.only_finding(code)["evidence"]) != is_ready
