"""The real helm, kubectl and sops, and servers on loopback, in place of the lab."""

import contextlib
import hashlib
import http.server
import json
import os
import subprocess
import threading

import pytest

from tests.charts.folders import OUR_CHART
from tests.lab import programs
from tests.unit.input.gitops import NODES

CHART = {"ceph_chart": str(OUR_CHART)}
CHOSEN = {"cephImage": {"tag": "v19.2.3"}, "cephClusterSpec": {"storage": NODES}}
NO_SERVICES = {"cephBlockPools": [], "cephFileSystems": [], "cephObjectStores": []}
PASSWORD = "correct-horse-battery"


@contextlib.contextmanager
def programs_alone(tmp_path_factory):
    """With settings and keys of their own."""
    home = tmp_path_factory.mktemp("home")
    folders = [program().parent for program in (programs.helm, programs.kubectl, programs.sops)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
        for name in ("HELM_CONFIG_HOME", "HELM_CACHE_HOME", "HELM_DATA_HOME"):
            patch.setenv(name, str(home))
        patch.setenv("no_proxy", "*")
        patch.setenv("SOPS_AGE_KEY_FILE", str(home / "key"))
        run("age-keygen", "-o", home / "key")
        patch.setenv("SOPS_AGE_RECIPIENTS", run("age-keygen", "-y", home / "key").strip())
        yield


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True, timeout=60).stdout


def release_of(reading):
    return reading.cluster["cephVersion"]["image"].rpartition(":")[2]


@contextlib.contextmanager
def serving(replies):
    """A server on loopback, with a reply for each path."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            reply = replies.get(self.path.partition("?")[0], 404)
            status, reply = (reply, {}) if isinstance(reply, int) else (200, reply)
            content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/vnd.oci.image.manifest.v1+json")
            self.send_header("Content-Length", str(len(content)))
            self.send_header("Docker-Content-Digest", digest(content))
            self.end_headers()
            self.wfile.write(content if self.command == "GET" else b"")

        do_HEAD = do_GET

        def log_message(self, *_arguments):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def digest(content):
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


@contextlib.contextmanager
def cluster_with(*objects, forbidden=()):
    """An API server that only answers questions."""
    replies = {"/version": {"gitVersion": "v1.31.2"}}
    for body in objects:
        base = f"/{'apis' if '/' in body['apiVersion'] else 'api'}/{body['apiVersion']}"
        plural = f"{body['kind'].lower()}s"
        served = {"kind": body["kind"], "name": plural, "namespaced": True}
        replies.setdefault(base, {"resources": []})["resources"].append(served)
        path = f"{base}/namespaces/{body['metadata']['namespace']}/{plural}/{body['metadata']['name']}"
        replies[path] = 403 if body["kind"] in forbidden else body
    with serving(replies) as url:
        yield {"host": url, "api_key": "a-token"}
