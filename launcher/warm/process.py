"""Keeping the warm process alive, and talking to its forks."""

from __future__ import annotations

import contextlib
import json
import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

from plugins.module_utils._core.objects import Json

from ..runtime import COLLECTION

log = logging.getLogger(__name__)
_PAUSE_BEFORE_A_RESTART = 0.5


class Fork:
    """One request, and the lines that its fork sends back."""

    def __init__(self, address: Path, request: Json) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.connect(str(address))
        self._request = f"{json.dumps(request)}\n".encode()
        self._received = b""
        self._pid = 0
        self._has_ended = False

    def next_line(self, seconds: float) -> Json | None:
        """Returns None once the fork and its workers have ended, and raises TimeoutError if it says nothing."""
        self._socket.settimeout(seconds)
        while b"\n" not in self._received:
            more = b""
            with contextlib.suppress(ConnectionError):
                more = self._socket.recv(65536)
            if not more:
                self._has_ended = True
                return None
            self._received += more
        text, _newline, self._received = self._received.partition(b"\n")
        line: Json = json.loads(text)
        if "pid" in line:
            # Only now, so that no fork works on a request that cannot be ended any more.
            self._pid = line["pid"]
            with contextlib.suppress(ConnectionError):
                self._socket.sendall(self._request)
        return line

    def close(self) -> None:
        if self._pid and not self._has_ended:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._pid, signal.SIGKILL)
        self._socket.close()


class WarmProcess:
    """The socket is ours, so requests that come while the process is down wait for the next one."""

    def __init__(self, folder: Path, settings: Json, kinds: list[str]) -> None:
        self._address = folder / "warm"
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(str(self._address))
        self._listener.listen(socket.SOMAXCONN)
        given = {"listener": self._listener.fileno(), "settings": settings, "kinds": kinds}
        self._command = [sys.executable, "-m", "launcher.warm", json.dumps(given)]
        # Of Ansible's output, only that of a task that has crashed is logged by default.
        ansible = {"ANSIBLE_HOME": str(folder / "ansible"), "ANSIBLE_DISPLAY_FAILED_STDERR": "true"}
        self._environment = {**os.environ, **ansible}
        self._output = None if settings["log-level"] == "debug" else subprocess.DEVNULL
        self._is_wanted = True
        self.process = self._start()
        threading.Thread(target=self._keep_alive, daemon=True).start()

    def _start(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            self._command,
            cwd=COLLECTION,
            env=self._environment,
            pass_fds=[self._listener.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=self._output,
        )

    def _keep_alive(self) -> None:
        while True:
            status = self.process.wait()
            if not self._is_wanted:
                return
            log.error("the warm process has ended with status %s, and starts again", status)
            time.sleep(_PAUSE_BEFORE_A_RESTART)
            self.process = self._start()

    def stop(self) -> None:
        self._is_wanted = False
        self.process.kill()
        self._listener.close()

    def fork(self, request: Json) -> Fork:
        return Fork(self._address, request)

    def ask(self, request: Json, seconds: float) -> Json:
        """Returns all that a fork says to a request, as one mapping. It raises TimeoutError after `seconds`."""
        said: Json = {}
        deadline = time.monotonic() + seconds
        with contextlib.closing(self.fork(request)) as fork:
            while line := fork.next_line(max(deadline - time.monotonic(), 0.001)):
                said |= line
        return said
