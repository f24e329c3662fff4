"""Modules and roles from a user's own playbook, other credentials, and the installed collection."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.integration.plan_check import AS_MODULE, in_both_modes, play
from tests.integration.support import eventually, get, names, ok, refusal, web
from tests.lab.layout import API_SERVER, CHECKOUT, KUBECONFIG, RUN
from tests.lab.playbooks import command, environment, start
from tests.lab.processes import kubectl
from tests.tools.sanity import copy_of_checkout


def playbook(folder, *tasks, **keywords):
    path = folder / "site.yml"
    path.write_text(json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": tasks, **keywords}]))
    return path


def publish(**data):
    return {"ansible.builtin.set_stats": {"data": data}}


def test_a_module_gives_the_same_result_wherever_it_runs(namespace, port, tmp_path):
    login = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "stringData": {"a": "very-secret-text"}}
    (tmp_path / "web.json").write_text(json.dumps([web(namespace, port, image="localhost/lab/web:1"), login]))
    other_python = tmp_path / "python"
    other_python.write_text(f'#!/bin/sh\ntouch {tmp_path}/used\nexec {sys.executable} "$@"\n')
    other_python.chmod(0o755)
    step = {"daytwo.operators.elasticweb": {"manifests": "web.json"}, "check_mode": True, "diff": True}
    site = playbook(
        tmp_path,
        {
            "ansible.builtin.add_host": {
                "name": "far",
                "ansible_connection": "local",
                "ansible_python_interpreter": str(other_python),
            }
        },
        {**step, "register": "inside"},
        {**step, "register": "delegated", "delegate_to": "far"},
        {**step, "register": "detached", "check_mode": False, "async": 120, "poll": 1},
        {**step, "register": "after", "vars": {"ansible_python_interpreter": str(other_python)}},
        publish(**{name: f"{{{{ {name} }}}}" for name in ("inside", "delegated", "detached", "after")}),
    )
    run = ok(start(command(site, "-vvv"), cwd=tmp_path).finish())
    assert (tmp_path / "used").exists()
    inside, delegated, detached, after = (run.stats[name] for name in ("inside", "delegated", "detached", "after"))
    for key in ("changed", "ready", "waiting_for", "plan", "diff", "resources"):
        assert inside[key] == delegated[key]
    assert (detached["plan"], detached["ready"]) == (inside["plan"], True)
    assert (after["changed"], after["ready"]) == (False, True)
    assert "very-secret-text" not in run.output


def test_the_playbooks_for_every_kind_do_the_same_as_ordinary_modules(namespace, port, tmp_path):
    manifests = [web(namespace, port, totalQPS=1)]
    assert ok(in_both_modes("apply", manifests=manifests)).changed
    inside, outside = ok(play("status", manifests=manifests)), ok(play("status", manifests=manifests, **AS_MODULE))
    assert inside.stats == outside.stats
    assert ok(play("render", manifests=manifests, dest=tmp_path, **AS_MODULE)).changed
    assert not ok(play("render", manifests=manifests, dest=tmp_path)).changed
    ok(in_both_modes("delete", manifests=manifests))
    assert names(namespace, "deployments,secrets,leases") == []


def key_files_in_memory():
    return set(Path("/dev/shm").glob("daytwo-*/*"))


def test_connection_options_environment_and_no_log(namespace, port, tmp_path):
    quiet = {"daytwo.operators.elasticweb": {"definition": web(namespace, port, "unseen", totalQPS=0)}, "no_log": True}
    role = {
        "ansible.builtin.include_role": {"name": "daytwo.operators.elasticweb"},
        "vars": {"manifests": [web(namespace, port + 500, totalQPS=0)]},
    }
    site = playbook(
        tmp_path,
        {"block": [quiet], "environment": {"K8S_AUTH_KUBECONFIG": str(KUBECONFIG)}},
        {
            "block": [role],
            "module_defaults": {"group/daytwo.operators.k8s": {"kubeconfig": json.loads(KUBECONFIG.read_text())}},
        },
    )
    in_memory_before = key_files_in_memory()
    run = ok(start(command(site, "--diff"), env={"KUBECONFIG": "/nowhere", "TMPDIR": str(tmp_path)}).finish())
    assert names(namespace, "deployments,leases") == ["shop", "unseen"]
    assert "unseen" not in run.output
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["site.yml"], "key files were left behind"
    # The folder is shared, so another program may have some there for a while.
    new_files = key_files_in_memory() - in_memory_before
    eventually(lambda: not new_files & key_files_in_memory())


def test_a_token_with_rights_in_one_namespace(namespace, port):
    kubectl("create", "namespace", namespace)
    kubectl("-n", namespace, "create", "serviceaccount", "deployer")
    token = kubectl("-n", namespace, "create", "token", "deployer").strip()
    awx = {
        "KUBECONFIG": "/nowhere",
        "K8S_AUTH_HOST": API_SERVER,
        "K8S_AUTH_API_KEY": token,
        "K8S_AUTH_VERIFY_SSL": "True",
        "K8S_AUTH_SSL_CA_CERT": str(RUN / "ca.crt"),
    }
    arguments = command("apply", "-vvv", manifests=[web(namespace, port, totalQPS=1)])
    assert 'cannot list resource \\"deployments\\"' in start(arguments, env=awx).finish().output
    kubectl(
        "-n",
        namespace,
        "create",
        "rolebinding",
        "deployer",
        "--clusterrole=edit",
        f"--serviceaccount={namespace}:deployer",
    )
    assert token not in ok(start(arguments, env=awx).finish()).output
    assert get(namespace, "deploy/shop")["status"]["readyReplicas"] == 1
    wrong = start(command("status", manifests=[web(namespace, port)]), env={**awx, "K8S_AUTH_API_KEY": "expired-token"})
    assert "rejected the credentials" in refusal(wrong.finish())


def shell(*arguments, cwd, env=None):
    done = subprocess.run(
        arguments, cwd=cwd, env=environment(env), capture_output=True, text=True, input="", check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["tarball", "git"])
def test_the_installed_collection_applies_and_documents_itself(source, namespace, port, tmp_path):
    if source == "tarball":
        shell("ansible-galaxy", "collection", "build", "--output-path", tmp_path, cwd=CHECKOUT)
        address = next(tmp_path.glob("*.tar.gz"))
    else:
        repository = copy_of_checkout(tmp_path / "repository")
        shell(
            "sh",
            "-c",
            "git init -q . && git add . && git -c user.name=t -c user.email=t@t commit -qm t",
            cwd=repository,
        )
        address = f"git+file://{repository}"
    installed = {"ANSIBLE_COLLECTIONS_PATH": str(tmp_path / "installed")}
    shell("ansible-galaxy", "collection", "install", "--offline", address, cwd=tmp_path, env=installed)
    (tmp_path / "web.json").write_text(json.dumps(web(namespace, port, totalQPS=1)))
    ok(start(command("apply", "-e", "manifests=web.json"), cwd=tmp_path, env=installed).finish())
    assert get(namespace, "deploy/shop")["status"]["readyReplicas"] == 1

    for kind, pattern in (("module", "plugins/modules/*.py"), ("role", "roles/*")):
        expected = sorted(f"daytwo.operators.{path.stem}" for path in Path(CHECKOUT).glob(pattern))
        shown = json.loads(shell("ansible-doc", "--json", "-t", kind, *expected, cwd=tmp_path, env=installed))
        assert sorted(shown) == expected
