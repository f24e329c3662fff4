"""An HTTP server that any pod may call, so that its threads, its waits and the size of a request are bounded."""

from __future__ import annotations

import contextlib
import io
import logging
import socket
import socketserver
import sys
import threading
import time
from collections.abc import Callable, Mapping
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any, NamedTuple

from .certificates import Certificates

MOST_CONNECTIONS = 64
LARGEST_HEADERS = 32 * 2**10
# A review holds an object twice, and etcd stores objects of up to 1.5 MiB.
LARGEST_BODY = 4 * 2**20
# Larger bodies are taken one at a time, so that all connections together cannot use up the pod's memory.
_USUAL_BODY = 128 * 2**10
# For the handshake, one request and its reply.
REQUEST_SECONDS = 15.0
# The API server drops an idle connection after 90 s. If we did so first, a request could cross with that.
IDLE_SECONDS = 120.0
_LOOK_EVERY_SECONDS = 2.0

_log = logging.getLogger(__name__)


class Request(NamedTuple):
    path: str
    authorization: str
    body: bytes


class Reply(NamedTuple):
    status: HTTPStatus
    body: bytes = b""
    content_type: str = "text/plain; charset=utf-8"


# From a method and a path to what answers there.
Routes = Mapping[tuple[str, str], Callable[[Request], Reply]]


class Server(socketserver.ThreadingTCPServer):
    """Has a thread for each connection. With no certificates it speaks plain HTTP."""

    daemon_threads = True
    allow_reuse_address = True
    request_queue_size = 128

    def __init__(self, port: int, routes: Routes, certificates: Certificates | None) -> None:
        self.routes = routes
        self.turn_for_a_large_body = threading.Lock()
        self._certificates = certificates
        self._deadlines: dict[socket.socket, float] = {}
        self._lock = threading.Lock()
        self._free_threads = threading.Semaphore(MOST_CONNECTIONS)
        self.address_family = socket.AF_INET6 if socket.has_dualstack_ipv6() else socket.AF_INET
        super().__init__(("", port), _Handler)

    def server_bind(self) -> None:
        if self.address_family == socket.AF_INET6:
            self.socket.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, False)
        super().server_bind()

    def start(self) -> None:
        threading.Thread(target=self.serve_forever, args=(_LOOK_EVERY_SECONDS,), daemon=True).start()

    def get_request(self) -> tuple[socket.socket, Any]:
        connection, address = super().get_request()
        if self._certificates:
            # The handshake comes with the first read, in the connection's own thread.
            context = self._certificates.context()
            connection = context.wrap_socket(connection, server_side=True, do_handshake_on_connect=False)
        return connection, address

    def process_request(self, request: Any, client_address: Any) -> None:
        # Callers that only hold connections open must not keep the API server out.
        if not self._free_threads.acquire(blocking=False):
            self._hang_up_on_the_most_overdue()
            self._free_threads.acquire()
        self.allow(request, REQUEST_SECONDS)
        super().process_request(request, client_address)

    def shutdown_request(self, request: Any) -> None:
        with self._lock:
            had_a_thread = self._deadlines.pop(request, None) is not None
        super().shutdown_request(request)
        if had_a_thread:
            self._free_threads.release()

    def allow(self, connection: socket.socket, seconds: float) -> None:
        """Sets the connection's deadline. A socket's own time-out would start anew with every byte."""
        with self._lock:
            self._deadlines[connection] = time.monotonic() + seconds

    def service_actions(self) -> None:
        with self._lock:
            for connection, deadline in self._deadlines.items():
                if deadline < time.monotonic():
                    _hang_up(connection)

    def _hang_up_on_the_most_overdue(self) -> None:
        with self._lock:
            if self._deadlines:
                _hang_up(min(self._deadlines, key=self._deadlines.__getitem__))

    def handle_error(self, request: Any, client_address: Any) -> None:
        error = sys.exception()
        if isinstance(error, OSError):  # the caller has gone, or does not trust the certificate
            _log.debug("the connection from %s has ended: %s", client_address[0], error)
        else:
            _log.exception("a request from %s has failed", client_address[0])


def _hang_up(connection: socket.socket) -> None:
    """Wakes the thread that waits on the connection. It goes past TLS, whose state belongs to that thread."""
    with contextlib.suppress(OSError):
        socket.socket.shutdown(connection, socket.SHUT_RDWR)


def _read_headers(stream: io.BufferedIOBase) -> bytes:
    headers = b""
    while line := stream.readline(LARGEST_HEADERS - len(headers)):
        headers += line
        if not line.strip():
            return headers
    raise ConnectionError("the headers are too long, or have no end")


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def parse_request(self) -> bool:
        self.server.allow(self.connection, REQUEST_SECONDS)
        # The library would take megabytes of headers.
        stream = self.rfile
        self.rfile = io.BytesIO(_read_headers(stream))
        try:
            return super().parse_request()
        finally:
            self.rfile = stream

    def do_GET(self) -> None:
        self._send(self._reply())
        self.server.allow(self.connection, IDLE_SECONDS)

    do_POST = do_GET

    def _reply(self) -> Reply:
        path = self.path.partition("?")[0]
        route = self.server.routes.get((self.command, path))
        length = self.headers.get("Content-Length", "0")
        if not route:
            return Reply(HTTPStatus.NOT_FOUND)
        if "Transfer-Encoding" in self.headers or not length.isdecimal():
            return Reply(HTTPStatus.LENGTH_REQUIRED)
        if float(length) > LARGEST_BODY:
            return Reply(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        with self.server.turn_for_a_large_body if int(length) > _USUAL_BODY else contextlib.nullcontext():
            return route(Request(path, self.headers.get("Authorization", ""), self.rfile.read(int(length))))

    def _send(self, reply: Reply) -> None:
        body = reply.body or f"{reply.status.phrase}\n".encode()
        self.send_response_only(reply.status)
        self.send_header("Content-Type", reply.content_type)
        self.send_header("Content-Length", str(len(body)))
        if reply.status == HTTPStatus.UNAUTHORIZED:
            self.send_header("WWW-Authenticate", "Bearer")
        if reply.status != HTTPStatus.OK:  # the request's body may be unread
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        _log.debug(format, *args)
