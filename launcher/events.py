"""Taking an event from the gate, and answering ansible-operator as ansible-runner would.

A resource's content goes no further than here, so not even a CRD of someone else's can turn a field into a variable.
"""

from __future__ import annotations

import http.client
import json
import socket
import socketserver
import threading
import uuid
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from plugins.module_utils._core.objects import Json, Ref, dig
from plugins.module_utils._operator.catalog import SERVED
from plugins.module_utils._operator.reconcile.job import Answer, Outcome


class Event(NamedTuple):
    ref: Ref
    is_deletion: bool
    # Its spec is newer than its status.
    is_edited: bool


# Queues the event. For a deletion it also waits for the run, and returns its answer.
Handler = Callable[[Event], Answer | None]


def serve(folder: Path, handle: Handler) -> socketserver.BaseServer:
    class FromTheGate(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            events_folder = Path(self.rfile.readline().decode().removesuffix("\n"))
            event = _read_event(events_folder)
            _post(_reply_to(event, handle(event)), events_folder)

    class Server(socketserver.ThreadingUnixStreamServer):
        daemon_threads = True
        request_queue_size = socket.SOMAXCONN

    server = Server(str(folder / "gate"), FromTheGate)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def _read_event(folder: Path) -> Event:
    variables_file = folder / "env/extravars"
    variables = json.loads(variables_file.read_bytes())
    variables_file.unlink()  # it has the spec, with any password in it
    (folder / "artifacts").mkdir(exist_ok=True)  # ansible-operator logs an error without it

    # ansible-operator sets these after the spec's fields, so no field can replace them.
    served = SERVED[variables["daytwo_kind"]]
    names = variables["ansible_operator_meta"]
    body = variables[f"_{served.group}_{served.name.lower()}".replace(".", "_").replace("-", "_")]
    return Event(
        Ref(served.name, names["namespace"], names["name"]),
        is_deletion=variables["daytwo_finalizing"],
        is_edited=body["metadata"]["generation"] != dig(body, "status", "observedGeneration"),
    )


def _reply_to(event: Event, answer: Answer | None) -> Json:
    """After `playbook_on_stats` ansible-operator removes the finalizer, so only a finished deletion gets that."""
    if event.is_deletion and answer and answer.outcome == Outcome.READY:
        return {"event": "playbook_on_stats", "event_data": {}}
    # With no time it waits for the next event. The queue has the timers of all resources that stay.
    seconds = max(answer.seconds, 1) if answer else 0
    return {"event": "runner_on_ok", "event_data": {"task_action": "requeue_after", "res": {"period": f"{seconds}s"}}}


def _post(reply: Json, folder: Path) -> None:
    receiver = json.loads((folder / "env/settings").read_bytes())
    with closing(http.client.HTTPConnection("localhost")) as connection:
        connection.sock = socket.socket(socket.AF_UNIX)
        connection.sock.connect(receiver["runner_http_url"])
        body = json.dumps({"uuid": str(uuid.uuid4()), **reply})
        connection.request("POST", receiver["runner_http_path"], body, {"Content-Type": "application/json"})
        connection.getresponse().read()
