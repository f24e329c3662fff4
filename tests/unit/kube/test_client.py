"""Retries, paging and Leases, against a scripted server on loopback. The integration tests use a real one."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from plugins.module_utils._core.objects import Ref
from plugins.module_utils._kube import lease
from plugins.module_utils._kube.api_types import SECRET
from plugins.module_utils._kube.client import ApiError, Client
from plugins.module_utils._kube.connection import Connection

DROP = (0, {})
LEASE = Ref("Lease", "a", "b")
BODY = SECRET.build("a", "b")


@pytest.fixture
def scripted():
    replies, seen = [], []

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            seen.append((self.command, self.path, self.headers))
            status, reply = replies.pop(0)
            if status:
                self.send_response(status)
                self.end_headers()
                self.wfile.write(body if reply is None else json.dumps(reply).encode())

        do_GET = do_PUT = do_POST = do_PATCH = answer

        def log_message(self, *_arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        options = {
            "host": f"http://127.0.0.1:{server.server_port}",
            "api_key": "token",
            "no_proxy": "*",
            "impersonate_groups": ["x", "y"],
        }
        connection = Connection(options)
        yield Client(connection), replies, seen
        server.shutdown()
        connection.close()


def test_throttling_server_errors_and_dropped_connections_are_retried(scripted):
    client, replies, seen = scripted
    replies += [(429, {}), (503, {}), DROP, (200, {"ok": True})]
    assert client.get(SECRET, "a", "b/../c") == {"ok": True}
    assert [path for _method, path, _headers in seen] == ["/api/v1/namespaces/a/secrets/b%2F..%2Fc"] * 4
    assert seen[0][2].get_all("Impersonate-Group") == ["x", "y"]


def test_a_rejection_is_final(scripted):
    client, replies, _seen = scripted
    replies += [(422, {"message": "spec.port: Invalid value"})]
    with pytest.raises(ApiError, match="Invalid value"):
        client.apply(BODY)


def test_lists_are_paged_and_start_again_when_the_token_expires(scripted):
    client, replies, _seen = scripted
    first = (200, {"items": [{"n": 1}], "metadata": {"continue": "next"}})
    replies += [first, (410, {}), first, (200, {"items": [{"n": 2}]})]
    assert [item["n"] for item in client.items(SECRET)] == [1, 2]


def test_every_try_of_a_write_asks_whether_it_still_may(scripted):
    client, replies, seen = scripted
    replies += [(503, {})]

    def only_once():
        if seen:
            raise lease.LeaseLost

    client.before_write = only_once
    with pytest.raises(lease.LeaseLost):
        client.apply(BODY)
    assert len(seen) == 1


def held_by(holder, renewed):
    spec = {"holderIdentity": holder, "renewTime": renewed, "leaseDurationSeconds": 15}
    return 200, {
        "apiVersion": "coordination.k8s.io/v1",
        "kind": "Lease",
        "metadata": {"name": "b", "namespace": "a"},
        "spec": spec,
    }


def test_a_lease_is_taken_only_once_expired_and_is_never_taken_back(scripted, monkeypatch):
    client, replies, seen = scripted
    leases = lease.Leases(client, "me", lambda: False)
    replies += [
        held_by("other", "2999-01-01T00:00:00.000000Z"),
        held_by("other", "2000-01-01T00:00:00.000000Z"),
        (200, None),
    ]
    assert leases.take(LEASE) == "other"
    assert leases.take(LEASE) is None
    leases.confirm(LEASE)

    monkeypatch.setattr(lease, "TRUSTED_SECONDS", -1)
    replies += [held_by("other", "2000-01-01T00:00:00.000000Z")]
    with pytest.raises(lease.LeaseLost):
        leases.confirm(LEASE)
    assert [method for method, _path, _headers in seen] == ["GET", "GET", "PUT", "GET"]


def test_a_rejection_does_not_quote_the_pod_template(scripted):
    client, replies, _seen = scripted
    replies += [(422, {"message": 'spec.template: Invalid value: {"Env":[{"Value":"sesame"}]}: field is immutable'})]
    with pytest.raises(ApiError, match=r"^spec\.template: Invalid value: field is immutable$"):
        client.apply(BODY)


def test_a_list_gives_up_when_the_token_keeps_expiring(scripted):
    client, replies, seen = scripted
    replies += [(410, {})] * 3
    with pytest.raises(ApiError):
        client.items(SECRET)
    assert len(seen) == 3


def test_a_shared_lease_and_those_that_it_stands_for_keep_each_other_out(scripted):
    client, replies, _seen = scripted
    single = LEASE._replace(name="b-1")
    leases = lease.Leases(client, "me", lambda: False)
    leases.shared_leases = {LEASE: LEASE, single: LEASE}
    _status, of_other = held_by("other", "2999-01-01T00:00:00.000000Z")
    replies += [(404, {}), (200, of_other)]
    assert leases.take(single) == "other"

    def listing(name):
        return 200, {"items": [{**of_other, "metadata": {"name": name, "namespace": "a"}}]}

    replies += [(404, {}), listing("b-1")]
    assert leases.take(LEASE) == "other"
    replies += [(404, {}), listing("b1"), (201, None), listing("b1")]
    assert leases.take(LEASE) is None
    assert leases.held() == [LEASE]


def test_a_caller_can_give_a_failing_request_up_sooner(monkeypatch):
    sent = []

    def send(*_arguments):
        sent.append(1)
        return SimpleNamespace(status=500 if len(sent) < 3 else 200, data=b"{}", reason="", headers={})

    impatient = Client(SimpleNamespace(configuration=SimpleNamespace(host="https://127.0.0.1:9")))
    monkeypatch.setattr(impatient, "_send", send)
    monkeypatch.setattr("time.sleep", lambda _seconds: None)
    with impatient.retrying_for(0), pytest.raises(ApiError):
        impatient.request("GET", "/log")
    assert (impatient.request("GET", "/log"), len(sent)) == (b"{}", 3)
