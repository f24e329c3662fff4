"""Requests and exec through a proxy, against a TLS server and proxies of our own on loopback."""

import base64
import contextlib
import hashlib
import importlib.util
import select
import socket
import socketserver
import ssl
import threading
from http.server import BaseHTTPRequestHandler

import pytest

from plugins.module_utils._ceph.mgr.certificates import self_signed
from plugins.module_utils._core.errors import InvalidInput, Unreachable
from plugins.module_utils._kube import client as client_module
from plugins.module_utils._kube.api_types import POD
from plugins.module_utils._kube.client import Client
from plugins.module_utils._kube.connection import Connection
from plugins.module_utils._kube.pod_exec import ExecFailed, run_in_pod

LOGIN, IN_A_URL = "jane:p@ss/word", "jane:p%40ss%2Fword"
A_POD = POD.build("ns", "pod")
# Only the proxies know where this is.
HIDDEN_NAME = "cluster.invalid"


class Api(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.server.seen.append(self.headers)
        self.close_connection = True
        if not (key := self.headers.get("Sec-WebSocket-Key")):
            self.wfile.write(b'HTTP/1.1 200 OK\r\nContent-Length: 8\r\nConnection: close\r\n\r\n{"a": 1}')
            return
        accept = base64.b64encode(hashlib.sha1(f"{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11".encode()).digest())
        head = b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: %b\r\n\r\n"
        frames = (b"\x82" + bytes([len(data)]) + data for data in (b"\x01hello", b'\x03{"status": "Success"}'))
        self.wfile.write(head % accept + b"".join(frames))


class Proxy(socketserver.StreamRequestHandler):
    """Speaks SOCKS 5 or HTTP, notes the login, and leads to the one API server whatever it is asked for."""

    def handle(self):
        self.server.seen.append(self.socks() if self.rfile.peek(1)[:1] == b"\x05" else self.http())
        with socket.create_connection(self.server.target) as api, contextlib.suppress(OSError):
            other = {api: self.request, self.request: api}
            while (ready := select.select(list(other), [], [], 5)[0]) and (data := ready[0].recv(65536)):
                other[ready[0]].sendall(data)

    def field(self):
        return self.rfile.read(self.rfile.read(1)[0]).decode()

    def socks(self):
        self.rfile.read(1), self.field()
        self.wfile.write(b"\x05\x02")
        self.rfile.read(1)
        login = f"{self.field()}:{self.field()}"
        self.wfile.write(b"\x01\x00")
        assert self.rfile.read(4)[3] == 3, "the name is the proxy's to resolve"
        self.field(), self.rfile.read(2)
        self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
        return login

    def http(self):
        lines = list(iter(lambda: self.rfile.readline().strip(), b""))
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        logins = [line.split()[-1] for line in lines if line.lower().startswith(b"proxy-authorization")]
        return base64.b64decode(b"".join(logins)).decode()


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    pem = tmp_path_factory.mktemp("tls") / "server.pem"
    pem.write_text("".join(self_signed([HIDDEN_NAME, "localhost"])))
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=pem)
    tls.load_cert_chain(pem)
    tls.verify_mode = ssl.CERT_REQUIRED
    api, proxy = (socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) for handler in (Api, Proxy))
    api.socket, proxy.target = tls.wrap_socket(api.socket, server_side=True), api.server_address
    with api, proxy:
        for server in (api, proxy):
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield api, proxy, str(pem)
        api.shutdown()
        proxy.shutdown()


@pytest.fixture
def connect(servers, monkeypatch):
    api, proxy, pem = servers
    api.seen, proxy.seen = [], []
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    with contextlib.ExitStack() as stack:

        def client(url, host=HIDDEN_NAME, **options):
            url = url.format(f"127.0.0.1:{proxy.server_address[1]}")
            files = dict.fromkeys(("ca_cert", "client_cert", "client_key"), pem)
            options = {"host": f"{host}:{api.server_address[1]}", "api_key": "token", "proxy": url, **files, **options}
            return Client(stack.enter_context(contextlib.closing(Connection(options))))

        yield client


def use(client):
    return client.get(POD, "ns", "pod"), run_in_pod(client, A_POD, "main", ["true"], "", 5)


@pytest.mark.parametrize(
    ("url", "options", "login"),
    [
        ("http://{}", {}, ""),
        (f"http://{IN_A_URL}@{{}}", {}, LOGIN),
        ("http://{}", {"proxy_headers": {"proxy_basic_auth": LOGIN}}, LOGIN),
        (f"socks5://{IN_A_URL}@{{}}", {}, LOGIN),
    ],
)
def test_requests_and_exec_both_pass_the_proxy_with_its_login(servers, connect, url, options, login):
    api, proxy, _pem = servers
    assert use(connect(url, impersonate_groups=["x", "y"], **options)) == ({"a": 1}, "hello")
    assert proxy.seen == [login, login]
    for headers in api.seen:
        assert (headers["Authorization"], headers.get_all("Impersonate-Group")) == ("Bearer token", ["x", "y"])
        assert "Proxy-Authorization" not in headers
    assert api.seen[1]["Sec-WebSocket-Protocol"] == "v4.channel.k8s.io"


def test_no_proxy_holds_for_both_whatever_the_environment_says(servers, connect, monkeypatch):
    _api, proxy, _pem = servers
    monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{proxy.server_address[1]}")
    assert use(connect("socks5://{}", "localhost", no_proxy="localhost")) == ({"a": 1}, "hello")
    assert proxy.seen == []


def test_requests_through_socks_check_the_servers_certificate(connect, monkeypatch):
    monkeypatch.setattr(client_module, "PATIENCE_AT_FIRST", 0)
    with pytest.raises(Unreachable, match="certificate"):
        connect(f"socks5://{IN_A_URL}@{{}}", "other.invalid").get(POD, "ns", "pod")


def test_exec_checks_the_servers_certificate_unless_told_not_to(connect):
    with pytest.raises(ExecFailed, match="certificate"):
        run_in_pod(connect("http://{}", "other.invalid"), A_POD, "main", ["true"], "", 5)
    assert run_in_pod(connect("http://{}", "other.invalid", validate_certs=False), A_POD, "main", ["true"], "", 5)


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        ("https://{}", "cannot go through an https://"),
        ("socks5://{}", "needs the Python"),
        ("ftp://{}", "must be a URL"),
    ],
)
def test_a_proxy_that_cannot_be_used_is_refused_before_anything_is_sent(servers, connect, monkeypatch, url, reason):
    monkeypatch.setattr(importlib.util, "find_spec", lambda _name: None)
    with pytest.raises(InvalidInput, match=reason) as caught:
        run_in_pod(connect(url.format(f"{IN_A_URL}@{{}}")), A_POD, "main", ["true"], "", 5)
    assert ("jane" in str(caught.value), servers[1].seen) == (False, [])
