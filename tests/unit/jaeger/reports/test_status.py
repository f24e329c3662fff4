"""`status` asks the storage, through a query server."""

import json
from types import SimpleNamespace

import pytest
import urllib3

from plugins.module_utils._core.objects import Ref, merged
from plugins.module_utils._jaeger.reports.status import status
from plugins.module_utils._kube.connection import OPTIONS, Connection
from plugins.module_utils._kube.live import Live
from tests.unit.jaeger.cluster import RECORD, JaegerCluster
from tests.unit.jaeger.world import production
from tests.unit.support.small_cluster import manifest

SERVICES = (200, {"data": ["shop"], "errors": None})
NO_NODE = (500, {"data": None, "errors": [{"code": 500, "msg": "http://me:planted@es: no available connection"}]})
BAD_REQUEST = (400, {"data": None, "errors": [{"code": 400, "msg": "parameter 'service' is required"}]})
FORBIDDEN = (403, {"kind": "Status", "message": 'cannot get resource "pods/proxy"'})
SILENCE = None


def running(spec):
    cluster = JaegerCluster().running(spec)
    template = (cluster.find("Deployment", "j-query") or cluster.find("Deployment", "j"))["spec"]["template"]
    ready = {"conditions": [{"type": "Ready", "status": "True"}]}
    cluster.add(merged(manifest("v1", "Pod", "q", status=ready), template))
    return cluster


def status_with(cluster, *replies):
    """Returns the status, and the paths that were asked through the API server."""

    def urlopen(_method, url, headers, **_options):
        assert headers["authorization"] == "Bearer unused"
        asked.append(url.removeprefix("http://127.0.0.1:9/api/v1/namespaces/ns/pods/"))
        if (reply := replies[len(asked) - 1]) is SILENCE:
            raise urllib3.exceptions.ReadTimeoutError(None, url, "timed out")
        return SimpleNamespace(status=reply[0], data=json.dumps(reply[1]).encode())

    asked, cluster.connection = (
        [],
        Connection(dict.fromkeys(OPTIONS) | {"host": "http://127.0.0.1:9", "api_key": "unused"}),
    )
    cluster.connection.pool.urlopen = urlopen
    return status(Ref("Jaeger", "ns", "j"), Live(cluster, ["ns"]), SimpleNamespace(safe_text=str)), asked


@pytest.fixture(scope="module")
def on_elasticsearch():
    return running(production())


@pytest.mark.parametrize(
    ("replies", "phase", "health", "text"),
    [
        ([SERVICES], "Running", "answers", "query 1/1"),
        ([NO_NODE], "Failed", "fails", "the storage does not answer: http://me:(hidden)@es: no available connection"),
        ([SILENCE, BAD_REQUEST], "Failed", "fails", "the storage does not answer"),
        ([SILENCE, SILENCE], "Running", "unchecked", "the storage was not checked"),
        ([FORBIDDEN], "Running", "unchecked", "pods/proxy"),
        ([(200, "<html>")], "Running", "unchecked", "the storage was not checked"),
    ],
)
def test_status_says_whether_the_storage_answers(on_elasticsearch, replies, phase, health, text):
    found, _asked = status_with(on_elasticsearch, *replies)
    assert (found["ready"], found["phase"], found["storageHealth"]) == (phase == "Running", phase, health)
    assert text in found["summary"]


@pytest.mark.parametrize("version", ["1.x", "2.x"])
def test_it_asks_where_the_query_server_listens(version):
    options = {
        "query": {"base-path": "/a b", "http-server.host-port": ":8000", "http.tls": {"cert": "/c", "key": "/k"}}
    }
    _found, asked = status_with(running(production(version=version, query={"options": options})), SERVICES)
    assert asked == ["https:q:8000/proxy/a%20b/api/services"]


def test_a_base_path_cannot_lead_the_question_away_from_the_pod():
    found, asked = status_with(running(production(query={"options": {"query.base-path": "/../../other"}})))
    assert (found["storageHealth"], asked) == ("unchecked", [])


def test_an_instance_whose_record_is_lost_is_not_called_absent():
    cluster = running({})
    cluster.remove("Secret", RECORD)
    found, asked = status_with(cluster)
    assert (found["ready"], found["phase"], found["version"], asked) == (False, "Unknown", "1.75.0", [])
    assert "all-in-one 1/1" in found["summary"]
