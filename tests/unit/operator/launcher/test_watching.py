"""Which changes a watch reports, from a scripted server on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from launcher.scheduling.watching import Watch, watched_for
from plugins.module_utils._core.errors import DaytwoError
from plugins.module_utils._core.objects import Ref
from plugins.module_utils._kube.api_types import AUTOSCALER, SECRET
from plugins.module_utils._kube.client import Client
from plugins.module_utils._kube.connection import Connection
from plugins.module_utils._operator import permissions
from plugins.module_utils._operator.catalog import SERVED

OF_A_JAEGER = {"daytwo.io/kind": "Jaeger", "daytwo.io/name": "traces"}


def event(kind, version, labels=None, **content):
    metadata = {"name": "a", "namespace": "ns", "uid": "1", "resourceVersion": str(version), "labels": labels}
    return {"type": kind, "object": {"metadata": metadata, **content}}


@pytest.fixture
def server():
    state = SimpleNamespace(events=[], asked=[], reported=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append((self.path, self.headers["Accept"]))
            lines = state.events if "watch=true" in self.path else [{"metadata": {"resourceVersion": "5"}}]
            self.send_response_only(200)
            self.end_headers()
            self.wfile.write("".join(f"{json.dumps(line)}\n" for line in lines).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        client = Client(Connection({"host": f"http://127.0.0.1:{http.server_port}", "api_key": "x", "no_proxy": "*"}))
        state.watch = lambda api: Watch(
            client, api, "ns", lambda *refs: state.reported.append(refs), state.reported.append
        )
        yield state
        http.shutdown()


def test_a_watch_goes_on_where_it_ended_and_says_when_it_cannot(server):
    watch = server.watch(SECRET)
    server.events = [event("MODIFIED", 6), event("BOOKMARK", 7)]
    watch.follow_once()
    server.events = [{"type": "ERROR", "object": {"code": 410, "message": "too old"}}]
    with pytest.raises(DaytwoError, match="too old"):
        watch.follow_once()
    assert "resourceVersion=7" in server.asked[-1][0]
    server.events = []
    watch.follow_once()
    assert server.reported == ["ns", (Ref("Secret", "ns", "a"), None), "ns"]
    assert all("PartialObjectMetadata" in accepted for _path, accepted in server.asked)


def test_an_autoscalers_status_starts_nothing(server):
    server.events = [
        event("ADDED", 6, OF_A_JAEGER, spec={"maxReplicas": 3}),
        event("MODIFIED", 7, OF_A_JAEGER, spec={"maxReplicas": 3}, status={"currentMetrics": [1]}),
        event("MODIFIED", 8, OF_A_JAEGER, spec={"maxReplicas": 4}),
        event("DELETED", 9, OF_A_JAEGER, spec={"maxReplicas": 4}),
    ]
    server.watch(AUTOSCALER).follow_once()
    assert server.reported[1:] == [(Ref(AUTOSCALER.kind, "ns", "a"), Ref("Jaeger", "ns", "traces"))] * 3


@pytest.mark.parametrize("kind", SERVED)
def test_the_operator_may_watch_what_it_does(kind):
    rules = permissions.needs_of(SERVED[kind].component, [SERVED[kind]]).in_namespace
    allowed = {name for rule in rules if {"list", "watch"} <= set(rule["verbs"]) for name in rule["resources"]}
    assert {api.plural for api in watched_for(kind)} <= allowed
