"""The real warm process and its playbook, against the small cluster over HTTP."""

import json
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from launcher.scheduling.batch import Batch
from launcher.scheduling.runs import Patience, Run
from launcher.warm.process import WarmProcess
from plugins.module_utils._core.objects import Ref
from plugins.module_utils._kube.client import ApiError
from tests.lab.layout import CHECKOUT
from tests.unit.operator.operated_cluster import OperatedCluster, resource, settings_with, web


def served_over_http(cluster):
    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            url = urlsplit(self.path)
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
            cluster.on_request(self.command, url.path)
            try:
                status, reply = 200, cluster.request(self.command, url.path, body, **dict(parse_qsl(url.query)))
            except ApiError as error:
                status, reply = error.status, "{}"
            self.send_response_only(status)
            self.end_headers()
            self.wfile.write(reply.encode())

        do_GET = do_PUT = do_POST = do_PATCH = do_DELETE = answer

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.handle_error = lambda *_arguments: None
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    return server


def test_the_life_of_some_resources(monkeypatch):
    """One test, since a warm process takes a second to start."""
    first, second = web(name="first", port=31001), web(name="second", port=31002)
    cluster = OperatedCluster(first, second)
    cluster.on_request = lambda _method, _path: None
    with served_over_http(cluster) as server, tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("K8S_AUTH_HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("K8S_AUTH_API_KEY", "unused")
        monkeypatch.setenv("K8S_AUTH_NO_PROXY", "*")
        monkeypatch.setenv("ANSIBLE_COLLECTIONS_PATH", str(CHECKOUT / ".venv/collections"))
        overrides = {"image_overrides": {"tomcat": "mirror.example.com/tomcat"}}
        warm = WarmProcess(Path(folder), settings_with(variables=overrides), ["ElasticWeb", "Jaeger"])

        def run(*bodies, patience=Patience(60, 60), **flags):  # noqa: B008
            batch = Batch([Ref.of(body) for body in bodies], started=0, **flags)
            this_run = Run(batch, patience, lambda _batch: None)
            this_run.follow(warm, cluster)
            return batch, this_run.had_a_playbook, [batch.answer_for(ref).outcome for ref in batch.refs]

        try:
            new_resources_share_a_playbook(cluster, run, first, second)
            a_step_runs_if_any_resource_of_the_batch_needs_it(cluster, run)
            a_look_starts_a_playbook_only_for_work(cluster, run, first, second)
            a_crash_in_a_look_shows_in_the_status(cluster, run, first, second)
            a_hang_is_laid_at_one_door(cluster, run, first, second)
            (killed := warm.process).kill()
            killed.wait()
            assert run(first, is_deletion=True)[1:] == (True, ["ready"])
            assert cluster.find("Deployment", "first") is None
        finally:
            warm.stop()
            server.shutdown()


def new_resources_share_a_playbook(cluster, run, first, second):
    assert run(first, second, is_edited=True)[1:] == (True, ["waiting", "waiting"])
    (container,) = cluster.find("Deployment", "second")["spec"]["template"]["spec"]["containers"]
    assert container["image"].startswith("mirror.example.com/tomcat")


def a_step_runs_if_any_resource_of_the_batch_needs_it(cluster, run):
    plain = cluster.add(resource("Jaeger", "plain"))
    with_agents = cluster.add(resource("Jaeger", "agents", agent={"strategy": "DaemonSet"}, version="1.62.0"))
    assert run(plain, with_agents, is_edited=True)[1:] == (True, ["waiting", "waiting"])
    assert cluster.find("Deployment", "plain")
    assert cluster.find("DaemonSet", "agents-agent-daemonset")


def a_look_starts_a_playbook_only_for_work(cluster, run, first, second):
    for name in ("first", "second"):
        cluster.find("Deployment", name)["status"] = {"observedGeneration": 1}
    cluster.writes.clear()
    assert run(first, second)[1:] == (False, ["ready", "ready"])
    assert (cluster.writes, cluster.current(first)["status"]["phase"]) == ([], "Ready")

    cluster.remove("Service", "second")
    assert run(first, second)[1:] == (True, ["ready", "ready"])
    assert cluster.find("Service", "second")


def a_crash_in_a_look_shows_in_the_status(cluster, run, first, second):
    service = cluster.find("Service", "second")
    entries, service["metadata"]["managedFields"] = service["metadata"]["managedFields"], [None]
    assert run(first, second)[2] == ["alone", "alone"]
    assert run(second)[2] == ["refused"]
    assert "a step crashed" in cluster.current(second)["status"]["message"]
    service["metadata"]["managedFields"] = entries


def a_hang_is_laid_at_one_door(cluster, run, first, second):
    released = threading.Event()

    def hang(method, path):
        if method == "PATCH" and path.endswith("/deployments/second"):
            released.wait(60)
            raise ConnectionError

    cluster.on_request = hang
    for body in (first, second):
        cluster.change(body, spec={"containerPort": 81})
    batch, _had_a_playbook, _outcomes = run(first, second, is_edited=True, patience=Patience(1, 1.5))
    released.set()
    assert (batch.was_broken_up, batch.slow_ones) == (True, {"second"})
    assert [body for body in cluster.objects.values() if "holderIdentity" in body.get("spec", {})] == []
    cluster.on_request = lambda _method, _path: None
    cluster.begin_to_delete(first)
