"""Reaching into a pod: running a program there, or connecting to a port.

`kubernetes.stream` gives the addresses, the channels and port forwarding. Its way of connecting is not used: it has no
timeout, passes on no header but Authorization, takes every proxy for an HTTP one, and is not safe for threads. Its
client for exec can only connect in that way.
"""

from __future__ import annotations

import json
import socket as sockets
import ssl
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from .._core.errors import DaytwoError
from .._core.libraries import kubernetes, requests, websocket
from .._core.objects import Json, Ref, present
from . import proxies
from .api_types import POD
from .client import ApiError, Client

_CONNECT_SECONDS = 10


class ExecFailed(DaytwoError):
    """The pod could not be reached, or the program failed."""


@dataclass
class _Output:
    stdout: bytearray = field(default_factory=bytearray)
    stderr: bytearray = field(default_factory=bytearray)
    # The server's last word, as JSON. It stays empty if the connection is lost.
    status: bytearray = field(default_factory=bytearray)


def run_in_pod(client: Client, pod: Json, container: str, command: Sequence[str], stdin: str, seconds: float) -> str:
    """Runs a program and returns its output.

    The program must not wait for the end of its input, which older servers cannot signal.
    """
    ref = Ref.of(pod)
    try:
        output = _exec(client, ref, container, command, stdin, seconds)
    except websocket.WebSocketBadStatusException as error:
        if error.status_code in (401, 403):
            message = f"exec in {ref} is forbidden: allow get and create on pods/exec"
            raise ApiError(error.status_code, message) from None
        raise ExecFailed(f"exec in {ref} failed with status {error.status_code}") from None
    except (websocket.WebSocketException, OSError) as error:
        raise ExecFailed(f"exec in {ref} failed: {error}") from None
    status = json.loads(output.status or "{}")
    if status.get("status") != "Success":
        last_line = output.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        reason = last_line or status.get("message", "the connection was lost")
        raise ExecFailed(f"exec in {ref} failed: {reason}")
    return output.stdout.decode()


def _exec(client: Client, pod: Ref, container: str, command: Sequence[str], stdin: str, seconds: float) -> _Output:
    query = {
        "container": container,
        "stdout": "true",
        "stderr": "true",
        "stdin": "true" if stdin else "false",
        "command": list(command),
    }
    socket = _open(client, pod, "exec", query)
    try:
        if stdin:
            socket.send_binary(bytes([kubernetes.stream.ws_client.STDIN_CHANNEL]) + stdin.encode())
        return _read_output(socket, deadline=time.monotonic() + seconds)
    finally:
        socket.shutdown()  # type: ignore[no-untyped-call]


def connect_to_pod(client: Client, pod: Ref, port: int) -> sockets.socket:
    """Connects to a pod's port through the API server, so it works from wherever that can be reached.

    Like any connect, it raises OSError if it fails.
    """
    try:
        tunnel = _open(client, pod, "portforward", {"ports": port})
    except websocket.WebSocketException as error:
        status = getattr(error, "status_code", 0)
        if status in (401, 403):
            raise ApiError(status, f"reaching {pod} is forbidden: allow get and create on pods/portforward") from None
        raise ConnectionError(f"no tunnel to {pod}") from None
    forwarded = kubernetes.stream.ws_client.PortForward(tunnel, [port]).socket(port)
    return sockets.socket(fileno=forwarded.detach())


def _open(client: Client, pod: Ref, subresource: str, query: Json) -> websocket.WebSocket:
    configuration = client.connection.configuration
    address = f"{configuration.host}{POD.path(pod.namespace, pod.name)}/{subresource}"
    headers = [*client.connection.headers(), ("Sec-WebSocket-Protocol", "v4.channel.k8s.io")]
    try:
        opened: websocket.WebSocket = websocket.create_connection(
            kubernetes.stream.ws_client.get_websocket_url(address, query.items()),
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


def _read_output(socket: websocket.WebSocket, deadline: float) -> _Output:
    """Reads until the program's status comes or the connection ends. A message's first byte names its channel."""
    ws_client = kubernetes.stream.ws_client
    output = _Output()
    channels = {
        ws_client.STDOUT_CHANNEL: output.stdout,
        ws_client.STDERR_CHANNEL: output.stderr,
        ws_client.ERROR_CHANNEL: output.status,
    }
    while not output.status:
        socket.settimeout(max(deadline - time.monotonic(), 0.01))
        opcode, message = socket.recv_data()
        if opcode == websocket.ABNF.OPCODE_CLOSE:
            break
        if message and message[0] in channels:
            channels[message[0]].extend(message[1:])
    return output
