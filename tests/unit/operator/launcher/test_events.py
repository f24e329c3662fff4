"""The gate, between a stand-in for ansible-operator's receiver and the queue. The lab has the real one."""

import json
import socketserver
import subprocess
import tempfile
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

from launcher import events, runtime
from plugins.module_utils._core.objects import Ref
from plugins.module_utils._operator.reconcile.job import Answer, Outcome


def pass_the_gate(is_deletion, answer, observed_generation=1):
    """Returns the event that was queued, what ansible-operator was told, and the files that are left."""
    queued, posted = [], []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            posted.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response_only(204)
            self.end_headers()

    body = {"metadata": {"generation": 2}, "status": {"observedGeneration": observed_generation}}
    variables = {
        "ansible_connection": "ssh",
        "ansible_operator_meta": {"namespace": "ns", "name": "a"},
        "daytwo_kind": "CephCluster",
        "daytwo_finalizing": is_deletion,
        "_ceph_rook_io_cephcluster": body,
    }
    with tempfile.TemporaryDirectory() as name, socketserver.UnixStreamServer(f"{name}/receiver", Receiver) as receiver:
        folder = Path(name)
        (env := folder / "env").mkdir()
        (env / "extravars").write_text(json.dumps(variables))
        (env / "settings").write_text(json.dumps({"runner_http_url": f"{name}/receiver", "runner_http_path": "/e/"}))
        threading.Thread(target=receiver.handle_request, daemon=True).start()
        runtime.install_gate(folder)
        events.serve(folder, lambda event: queued.append(event) or answer)
        subprocess.run([folder / "ansible-runner", "run", folder, "-p", "reconcile.yml"], check=True, timeout=20)
        return *queued, *posted, [file.name for file in env.iterdir()]


@pytest.mark.parametrize(("observed_generation", "is_edited"), [(1, True), (2, False)])
def test_only_a_resources_name_passes(observed_generation, is_edited):
    event, reply, files = pass_the_gate(False, None, observed_generation)
    assert event == events.Event(Ref("CephCluster", "ns", "a"), False, is_edited)
    assert (reply["event_data"]["res"], files) == ({"period": "0s"}, ["settings"])


@pytest.mark.parametrize("outcome", list(Outcome))
def test_only_a_finished_deletion_lets_the_finalizer_go(outcome):
    _event, reply, _files = pass_the_gate(True, Answer("a", outcome))
    if outcome == Outcome.READY:
        assert reply["event"] == "playbook_on_stats"
    else:
        assert reply["event_data"] == {"task_action": "requeue_after", "res": {"period": "1s"}}
