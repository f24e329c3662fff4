"""The warm process. It loads Ansible and the collection once, and forks for each request.

It never reads a request itself, so no fork can find anything of another in its memory. It has no thread either,
which would not be safe across a fork.
"""

from __future__ import annotations

import gc
import importlib
import json
import os
import signal
import socket
import sys
import traceback
from typing import Any

from ansible.cli.playbook import PlaybookCLI
from ansible.plugins.loader import init_plugin_loader


def _load(settings: dict[str, Any], kinds: list[str]) -> Any:
    # Ansible's classes take their defaults from the command line, so there has to be one.
    PlaybookCLI(["ansible-playbook", "reconcile.yml"]).parse()
    init_plugin_loader()
    # Under the name that Ansible gives it, so that the playbook's tasks find their code loaded.
    jobs = importlib.import_module("ansible_collections.daytwo.operators.plugins.plugin_utils._warm.jobs")
    return jobs.Jobs(settings, kinds)


def _serve_in_a_fork(connection: socket.socket, jobs: Any) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    # So that it can be ended together with Ansible's workers.
    os.setpgid(0, 0)
    with connection.makefile("rb") as requests, connection.makefile("wb") as replies:
        replies.write(f"{json.dumps({'pid': os.getpid()})}\n".encode())
        replies.flush()
        jobs.carry_out(json.loads(requests.readline()), replies)


def main() -> None:
    given = json.loads(sys.argv[1])
    listener = socket.socket(fileno=given["listener"])
    jobs = _load(given["settings"], given["kinds"])
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        connection, _address = listener.accept()
        if os.fork() == 0:
            listener.close()
            try:
                _serve_in_a_fork(connection, jobs)
            except BaseException:
                traceback.print_exc()
            os._exit(0)
        connection.close()


if __name__ == "__main__":
    main()
