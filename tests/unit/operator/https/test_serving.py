"""The pod's two servers, over real TLS on loopback."""

import contextlib
import http.client
import json
import socket
import ssl
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta

import pytest

from launcher.https import certificates, issuing, metrics_access, server, serving
from plugins.module_utils._core.errors import Unreachable
from plugins.module_utils._kube.client import Client
from plugins.module_utils._operator.admission import responses
from tests.lab.layout import CHECKOUT
from tests.unit.operator.admission.reviews import SETTINGS, request_for
from tests.unit.operator.https.authorities import Authority
from tests.unit.operator.operated_cluster import web

HOST = "op-webhook.home.svc"
POD = {**SETTINGS, "operator-name": "op", "webhook-port": 0, "metrics-port": 0, "metrics-secure": True}
NEW = json.dumps({"request": request_for(web())})


class Reviewer(Client):
    """An API server that knows two tokens. The second is that of a user in the group that may read the metrics."""

    def __init__(self):
        super().__init__(None)
        self.asked = []

    def request(self, method, path, body=None, **options):
        self.asked.append(body["kind"])
        spec = body["spec"]
        if spec.get("token") == "outage":
            raise Unreachable("cannot reach the cluster")
        if body["kind"] == "TokenReview":
            user = {"username": spec["token"], "groups": [f"{spec['token']}s"]}
            status = {"authenticated": True, "user": user} if spec["token"] in ("stranger", "scraper") else {}
        else:
            is_for_metrics = spec["nonResourceAttributes"] == {"verb": "get", "path": "/metrics"}
            status = {"allowed": is_for_metrics and spec["groups"] == ["scrapers"]}
        return json.dumps({"status": status})


@pytest.fixture
def authority(tmp_path, monkeypatch):
    monkeypatch.setattr(certificates, "FOLDER", tmp_path)
    return Authority().put_into(tmp_path)


@pytest.fixture
def stack():
    with contextlib.ExitStack() as stack:
        yield stack


def serve(started, stack):
    threading.Thread(target=started.serve_forever, args=(0.005,), daemon=True).start()
    stack.callback(started.server_close)
    stack.callback(started.shutdown)
    return started.server_address[1]


def deny(_path, review):
    return responses.denied(review["request"]["uid"], "reviewed")


def webhook(stack, review=deny):
    return serve(serving.webhook_server(POD, Reviewer(), review), stack)


def connect(port, stack, authority=None, host=HOST):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=5)
    stack.callback(connection.close)
    connection.connect()
    if authority:
        connection.sock = authority.trust().wrap_socket(connection.sock, server_hostname=host)
    return connection


def send(connection, method, path, body=None, **headers):
    connection.request(method, path, body, headers)
    reply = connection.getresponse()
    return reply.status, reply.read()


def response(connection, body=NEW):
    status, reply = send(connection, "POST", "/validate?timeout=10s", body)
    assert status == 200
    return json.loads(reply)["response"]


def test_one_connection_carries_many_reviews_and_only_some_need_work(authority, stack):
    connection = connect(webhook(stack), stack, authority)
    first_socket = connection.sock
    body = web()
    body["metadata"]["uid"] = "uid"
    assert response(connection)["status"]["message"] == "reviewed"
    assert response(connection, json.dumps({"request": request_for(body, body)})) == {"uid": "asked", "allowed": True}
    assert connection.sock is first_socket


@pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="this host has no IPv6")
def test_it_listens_on_both_families(authority, stack):
    with serving.webhook_server(POD, Reviewer(), deny) as listening:
        assert listening.socket.family == socket.AF_INET6
        assert not listening.socket.getsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY)


def test_a_review_that_fails_admits_with_a_warning_that_tells_nothing(authority, stack):
    def fail(_path, _review):
        raise TimeoutError("hunter2")

    answer = response(connect(webhook(stack, fail), stack, authority))
    assert answer["allowed"]
    assert "could not check" in answer["warnings"][0]
    assert "hunter2" not in str(answer)


@pytest.mark.parametrize(
    ("method", "path", "body", "headers", "status"),
    [
        ("GET", "/metrics", None, {}, 404),
        ("POST", "/inject", "[]", {}, 400),
        ("POST", "/inject", "{", {}, 400),
        ("POST", "/inject", None, {"Content-Length": "-1"}, 411),
        ("POST", "/inject", None, {"Content-Length": str(server.LARGEST_BODY + 1)}, 413),
    ],
)
def test_a_wrong_request_is_turned_away(authority, stack, method, path, body, headers, status):
    assert send(connect(webhook(stack), stack, authority), method, path, body, **headers)[0] == status


def test_a_large_object_is_reviewed_but_endless_headers_are_not_read(authority, stack):
    connection = connect(webhook(stack), stack, authority)
    assert not response(connection, json.dumps({"request": request_for(web(image="x" * 2**20))}))["allowed"]
    with pytest.raises((ConnectionError, ssl.SSLError)):
        send(connection, "POST", "/validate", NEW, Padding="x" * server.LARGEST_HEADERS)


def test_a_silent_caller_is_dropped(authority, stack, monkeypatch):
    monkeypatch.setattr(server, "REQUEST_SECONDS", 0.02)
    assert connect(webhook(stack), stack).sock.recv(1) == b""


def test_silent_callers_do_not_keep_the_api_server_out(authority, stack, monkeypatch):
    monkeypatch.setattr(server, "MOST_CONNECTIONS", 3)
    port = webhook(stack)
    api_server = connect(port, stack, authority)
    assert response(api_server)
    silent = [connect(port, stack) for _index in range(6)]
    assert response(connect(port, stack, authority))
    assert response(api_server)
    assert silent[0].sock.recv(1) == b""


def test_metrics_are_for_authorised_callers(authority, stack):
    port = serve(serving.metrics_server(POD, Reviewer(), lambda: b"up 1\n"), stack)

    def get(authorization):
        connection = connect(port, stack, authority, host="op-metrics.home.svc")
        return send(connection, "GET", "/metrics", Authorization=authorization)

    assert get("Bearer scraper") == (200, b"up 1\n")
    assert get("Bearer stranger") == (403, b"Forbidden\n")
    assert get("Bearer outage") == (503, b"Service Unavailable\n")
    assert [get(given)[0] for given in ("", "Bearer", "Bearer forged", "Basic scraper")] == [401] * 4


def test_metrics_can_be_plain_and_open(stack):
    port = serve(serving.metrics_server(POD | {"metrics-secure": False}, None, lambda: b"up 1\n"), stack)
    assert send(connect(port, stack), "GET", "/metrics") == (200, b"up 1\n")


def test_a_verdict_is_remembered_briefly():
    reviewer = Reviewer()
    now = 0
    access = metrics_access.MetricsAccess(reviewer, lambda: now)
    assert [access.verdict("Bearer scraper") for _index in range(3)] == [200] * 3
    assert reviewer.asked == ["TokenReview", "SubjectAccessReview"]
    now = 31
    access.verdict("Bearer scraper")
    assert len(reviewer.asked) == 4


def test_a_new_authority_is_taken_up_and_a_half_written_one_is_not(authority, stack, tmp_path):
    port = webhook(stack)
    assert response(connect(port, stack, authority))
    successor = Authority()
    (tmp_path / "authority.key").write_bytes(successor.key)
    assert response(connect(port, stack, authority))

    (tmp_path / "authority.crt").write_bytes(successor.certificate + authority.certificate)
    assert response(connect(port, stack, successor))
    with pytest.raises(ssl.SSLCertVerificationError):
        connect(port, stack, authority)


def test_a_given_certificate_wins_and_is_reloaded(authority, stack, tmp_path):
    port = webhook(stack)
    for issuer in (Authority(), Authority()):
        issued = issuing.signed_by(issuer.certificate, issuer.key, ["olm.svc"], datetime.now(UTC))
        key, start, certificate = issued.partition(b"-----BEGIN CERTIFICATE")
        (tmp_path / "tls.key").write_bytes(key.strip())
        (tmp_path / "tls.crt").write_bytes(start + certificate)
        assert response(connect(port, stack, issuer, host="olm.svc"))


def test_its_own_certificate_is_renewed_before_it_ends(authority, stack, tmp_path):
    now = datetime.now(UTC) - issuing.LIFETIME - timedelta(hours=1)
    port = serve(server.Server(0, {}, certificates.Certificates(tmp_path, [HOST], lambda: now)), stack)
    with pytest.raises(ssl.SSLCertVerificationError, match="expired"):
        connect(port, stack, authority)
    now += issuing.LIFETIME / 2
    assert connect(port, stack, authority).sock.getpeercert()["subjectAltName"] == (("DNS", HOST),)


def test_with_an_empty_folder_it_signs_for_itself(stack, tmp_path):
    port = serve(server.Server(0, {}, certificates.Certificates(tmp_path / "missing", [HOST])), stack)
    with pytest.raises(ssl.SSLCertVerificationError, match=r"self.signed"):
        connect(port, stack, Authority())


def test_the_main_process_loads_no_steps():
    program = "import sys, launcher.https.serving; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], cwd=CHECKOUT, capture_output=True, text=True, check=True)
    heavy = ("ansible.executor", "._engine.context", "._jaeger.spec", "._ceph.spec", "._opsmanager.spec")
    assert [name for name in loaded.stdout.split() if any(part in name for part in heavy)] == []
