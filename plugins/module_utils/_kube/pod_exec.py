"""Reaching into a pod: running a program there, or connecting to a port."""

from __future__ import annotations

import json
import socket as sockets
import ssl
import time
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

from .._core.errors import DaytwoError
from .._core.libraries import kubernetes, requests, websocket
from .._core.objects import Json, Ref, present
from . import proxies
from .api_types import POD
from .client import ApiError, Client

_STDOUT, _STDERR, _STATUS = 1, 2, 3
_CONNECT_SECONDS = 10


class ExecFailed(DaytwoError):
    """The pod could not be reached, or the program failed."""


def run_in_pod(client: Client, pod: Json, container: str, command: Sequence[str], stdin: str, seconds: float) -> str:
    """The program's output. It must not wait for the end of its input, which older servers cannot signal."""
    ref = Ref.of(pod)
    streams = [("container", container), ("stdout", "true"), ("stderr", "true"), ("stdin", str(bool(stdin)).lower())]
    query = urlencode(streams + [("command", word) for word in command])
    try:
        socket = _open(client, ref, f"exec?{query}")
        try:
            if stdin:
                socket.send_binary(b"\0" + stdin.encode())
            channels = _read_until_closed(socket, time.monotonic() + seconds)
        finally:
            socket.shutdown()  # type: ignore[no-untyped-call]
    except websocket.WebSocketBadStatusException as error:
        if error.status_code in (401, 403):
            raise ApiError(
                error.status_code, f"exec in {ref} is forbidden: allow get and create on pods/exec"
            ) from None
        raise ExecFailed(f"exec in {ref} failed with status {error.status_code}") from None
    except (websocket.WebSocketException, OSError) as error:
        raise ExecFailed(f"exec in {ref} failed: {error}") from None
    status = json.loads(channels[_STATUS] or "{}")
    if status.get("status") != "Success":
        last_line = channels[_STDERR].decode(errors="replace").strip().rpartition("\n")[2]
        raise ExecFailed(f"exec in {ref} failed: {last_line or status.get('message', 'the connection was lost')}")
    return channels[_STDOUT].decode()


def connect_to_pod(client: Client, pod: Ref, port: int) -> sockets.socket:
    """Through the API server, so it works from wherever that can be reached. Raises OSError like any connect."""
    try:
        tunnel = _open(client, pod, f"portforward?ports={port}")
    except websocket.WebSocketException as error:
        if (status := getattr(error, "status_code", 0)) in (401, 403):
            raise ApiError(status, f"reaching {pod} is forbidden: allow get and create on pods/portforward") from None
        raise ConnectionError(f"no tunnel to {pod}") from None
    forwarded = kubernetes.stream.ws_client.PortForward(tunnel, [port]).socket(port)
    return sockets.socket(fileno=forwarded.detach())


def _open(client: Client, pod: Ref, subresource: str) -> websocket.WebSocket:
    """The Kubernetes client's own helper passes on one header only, and takes every proxy for an HTTP one."""
    configuration = client.connection.configuration
    url = f"{configuration.host.replace('http', 'ws', 1)}{POD.path(pod.namespace, pod.name)}/{subresource}"
    headers = [*client.connection.headers(), ("Sec-WebSocket-Protocol", "v4.channel.k8s.io")]
    try:
        opened: websocket.WebSocket = websocket.create_connection(
            url,
            timeout=_CONNECT_SECONDS,
            header=[f"{name}: {value}" for name, value in headers],
            sslopt=_tls_options(configuration),
            http_proxy_timeout=_CONNECT_SECONDS,
            **proxies.websocket_options(configuration),
        )
    except websocket._http.ProxyError as error:  # type: ignore[attr-defined]
        raise ConnectionError(f"the SOCKS proxy refused: {error}") from None
    return opened


def _tls_options(configuration: Any) -> Json:
    given = {
        "ca_certs": configuration.ssl_ca_cert or requests.utils.DEFAULT_CA_BUNDLE_PATH,
        "certfile": configuration.cert_file,
        "keyfile": configuration.key_file,
        "server_hostname": configuration.tls_server_name,
    }
    return present(given) | {"cert_reqs": ssl.CERT_REQUIRED if configuration.verify_ssl else ssl.CERT_NONE}


def _read_until_closed(socket: websocket.WebSocket, deadline: float) -> dict[int, bytearray]:
    channels = {channel: bytearray() for channel in (_STDOUT, _STDERR, _STATUS)}
    while not channels[_STATUS]:
        socket.settimeout(max(deadline - time.monotonic(), 0.01))
        opcode, data = socket.recv_data()
        if opcode == websocket.ABNF.OPCODE_CLOSE:
            break
        if data and data[0] in channels:
            channels[data[0]] += data[1:]
    return channels
