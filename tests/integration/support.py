"""What the integration tests share. They use the product only through ansible-playbook."""

import base64
import contextlib
import json
import os
import subprocess
import threading
import time
import urllib.request
from pathlib import Path

import pytest
import yaml

from tests.integration.plan_check import check_and_play
from tests.lab.layout import CHECKOUT, KUBECONFIG
from tests.lab.playbooks import command, start
from tests.lab.processes import kubectl

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
# Probes and notes to self, which a plan can foresee only once the probes have run.
BOOKKEEPING = ("store ", "forget ", "create Job ", "delete Job ")


def peer_data(pattern):
    if not (folder := os.environ.get("DAYTWO_PEER_DATA")):
        pytest.skip("DAYTWO_PEER_DATA is not set, so upstream's own manifests cannot be tried")
    return next(Path(folder).glob(pattern))


def example(path):
    return yaml.safe_load((CHECKOUT / "examples" / path).read_text())


def example_documents(path):
    return list(yaml.safe_load_all((CHECKOUT / "examples" / path).read_text()))


def web(namespace, port, name="shop", **spec):
    return {
        "apiVersion": "elasticweb.daytwo.io/v1",
        "kind": "ElasticWeb",
        "metadata": {"name": name, "namespace": namespace},
        "spec": {"image": "tomcat:10", "port": port, "singlePodQPS": 500, "totalQPS": 800, **spec},
    }


def get(namespace, *what):
    found = kubectl("-n", namespace, "get", *what, "--ignore-not-found", "-o", "json")
    return json.loads(found) if found else None


def names(namespace, *what):
    return sorted(item["metadata"]["name"] for item in (get(namespace, *what) or {}).get("items", ()))


def secret(namespace, name):
    return {key: base64.b64decode(value).decode() for key, value in get(namespace, "secret", name)["data"].items()}


def create(*objects):
    kubectl("create", "-f", "-", stdin=json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))


def kubeconfig_of(namespace, cluster_role, folder):
    """For the service account `user`, which has that role in the namespace alone."""
    kubectl("-n", namespace, "create", "serviceaccount", "user")
    kubectl(
        "-n",
        namespace,
        "create",
        "rolebinding",
        "user",
        f"--clusterrole={cluster_role}",
        f"--serviceaccount={namespace}:user",
    )
    settings = json.loads(KUBECONFIG.read_text())
    settings["users"][0]["user"] = {"token": kubectl("-n", namespace, "create", "token", "user").strip()}
    (path := folder / "kubeconfig").write_text(json.dumps(settings))
    return path


def fetch(url):
    with DIRECT.open(url, timeout=5) as reply:
        return reply.read().decode()


def eventually(check, seconds=60):
    deadline = time.monotonic() + seconds
    while True:
        try:
            if result := check():
                return result
        except Exception:
            if time.monotonic() > deadline:
                raise
        assert time.monotonic() <= deadline, "the condition never held"
        time.sleep(0.5)


@contextlib.contextmanager
def repeating(action, pause=0.05):
    """Runs `action` over and over in the background, and yields its results and errors."""
    results, errors, stop = [], [], threading.Event()

    def loop():
        while not stop.wait(pause):
            try:
                results.append(action())
            except Exception as error:
                errors.append(error)

    thread = threading.Thread(target=loop)
    thread.start()
    try:
        yield results, errors
    finally:
        stop.set()
        thread.join()


def install_schemas(*names):
    for name in names:
        kubectl("apply", "--server-side", "-f", str(peer_data(f"peer-schemas/{name}.yaml")))
    # kubectl wait fails on a CRD that has no conditions yet.
    eventually(lambda: kubectl("wait", "--for=condition=Established", "crd", "--all"))


def open_schema(group, kind, plural, scope="Namespaced"):
    """A CRD that takes any spec."""
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    version = {"name": "v1", "served": True, "storage": True, "subresources": {"status": {}}, "schema": schema}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {"group": group, "scope": scope, "names": {"kind": kind, "plural": plural}, "versions": [version]},
    }


def play_controller(namespace, target, status):
    """What the operator of a custom resource would report."""
    patch = json.dumps({"status": status})
    kubectl("-n", namespace, "patch", target, "--subresource=status", "--type=merge", "-p", patch)


def playbooks_of(commit, collections):
    """Installs the collection of an earlier commit in a folder, and returns the function that runs its playbooks."""
    folder = collections / "ansible_collections/daytwo/operators"
    folder.mkdir(parents=True)
    archive = subprocess.check_output(["git", "archive", commit], cwd=CHECKOUT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)

    def run(playbook, *arguments, **variables):
        arguments = command(playbook, *arguments, **variables)
        return start(arguments, env={"ANSIBLE_COLLECTIONS_PATH": str(collections)}).finish()

    assert str(folder) in run("status", "--syntax-check").output
    return run


def ok(run):
    assert not run.failed, run.output
    return run


def refusal(run, writes_nothing=True):
    assert run.failed, run.output
    assert "Traceback" not in run.output
    assert not (writes_nothing and run.writes), run.writes
    return run.message


def four_runs(manifests, playbook="apply", conditional=False, **variables):
    """Check, apply, check, apply. Returns the first two."""
    check, real = map(ok, check_and_play(playbook, manifests=manifests, **variables))
    assert check.changed
    predicted, performed = ([a for a in run.actions if not a.startswith(BOOKKEEPING)] for run in (check, real))
    if conditional:
        assert "unverified" in check.output
        assert set(predicted) <= set(performed), (check.output, real.output)
    else:
        assert sorted(predicted) == sorted(performed), (check.output, real.output)
    for again in map(ok, check_and_play(playbook, manifests=manifests, **variables)):
        assert again.requests, "the audit log shows nothing, so it proves nothing"
        assert (again.changed, again.writes) == (0, []), again.output
    return check, real
