"""What is sent for an exec and what is made of the reply. test_proxies.py uses real sockets."""

from types import SimpleNamespace

import pytest
import websocket

from plugins.module_utils._kube.api_types import POD
from plugins.module_utils._kube.connection import Connection
from plugins.module_utils._kube.pod_exec import ExecFailed, run_in_pod


class Socket:
    def __init__(self):
        self.url, self.sent, self.replies, self.is_shut = "", [], [], False

    def connect(self, url, **_options):
        self.url = url
        return self

    def send_binary(self, message):
        self.sent.append(message)

    def settimeout(self, _seconds):
        pass

    def recv_data(self):
        if not self.replies:
            return websocket.ABNF.OPCODE_CLOSE, b""
        return websocket.ABNF.OPCODE_BINARY, self.replies.pop(0)

    def shutdown(self):
        self.is_shut = True


@pytest.fixture
def socket(monkeypatch):
    socket = Socket()
    monkeypatch.setattr(websocket, "create_connection", socket.connect)
    return socket


def run(stdin=""):
    connection = Connection({"host": "https://127.0.0.1:9/prefix", "api_key": "token"})
    try:
        return run_in_pod(SimpleNamespace(connection=connection), POD.build("n", "p"), "c", ("ls", "a b"), stdin, 1)
    finally:
        connection.close()


def test_the_command_and_its_input_are_sent_and_only_its_output_is_returned(socket):
    socket.replies = [b"\x01", b"\x01\xc3", b"\x02noise", b"", b"\x01\xa9", b'\x03{"status": "Success"}']
    assert run("input") == "\u00e9"
    assert socket.url == (
        "wss://127.0.0.1:9/prefix/api/v1/namespaces/n/pods/p/exec"
        "?container=c&stdout=true&stderr=true&stdin=true&command=ls&command=a+b"
    )
    assert socket.sent == [b"\0input"]


@pytest.mark.parametrize(
    ("replies", "reason"),
    [
        ([b"\x02first\nlast\n", b'\x03{"message": "exit code 1"}'], "last"),
        ([b'\x03{"message": "exit code 1"}'], "exit code 1"),
        ([b"\x01half"], "the connection was lost"),
    ],
)
def test_anything_but_success_fails_with_its_reason(socket, replies, reason):
    socket.replies = replies
    with pytest.raises(ExecFailed, match=f"^exec in Pod n/p failed: {reason}$"):
        run()
    assert socket.is_shut
    assert socket.sent == []
