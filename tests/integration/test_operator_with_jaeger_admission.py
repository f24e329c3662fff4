"""The operator's webhooks and metrics, as a pod under its own roles. Each test goes on from the one before."""

import base64
import http.client
import json
import ssl
import subprocess

import pytest

from plugins.module_utils._core.objects import merged
from tests.integration.jaeger_support import application, containers, jaeger
from tests.integration.operator_support import about, is_gone, reaches, status, submit
from tests.integration.plan_check import play
from tests.integration.support import eventually, example, get, names, ok, web
from tests.lab import operating, operator_image
from tests.lab.layout import KUBECONFIG, PROGRAMS
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long
TRACES = jaeger("apps")
AGENT = "jaeger-agent"
SETTINGS = {"sweep-period": 2}


def as_a_user(*arguments, given=None):
    """Returns whether kubectl succeeded, and its warnings and errors."""
    command = [PROGRAMS / "bin/kubectl", f"--kubeconfig={KUBECONFIG}", *arguments, *(["-f", "-"] if given else [])]
    done = subprocess.run(command, input=json.dumps(given), capture_output=True, text=True, check=False)
    return done.returncode == 0, done.stderr


def denial(manifest, *flags):
    is_admitted, said = as_a_user("apply", *flags, given=manifest)
    assert not is_admitted
    assert 'admission webhook "validate.daytwo.io" denied the request' in said
    return said


def is_denied(manifest):
    return not as_a_user("apply", "--dry-run=server", given=manifest)[0]


def warnings(manifest, *flags):
    is_admitted, said = as_a_user("apply", *flags, given=manifest)
    assert is_admitted, said
    return said


def with_spec(manifest, **changes):
    return merged(manifest, {"spec": changes})


def replica_sets(name):
    return names("apps", "replicasets", "-l", f"app={name}")


def rolled_out(name):
    kubectl("-n", "apps", "rollout", "status", f"deployment/{name}", "--timeout=60s")


def test_an_invalid_spec_is_denied_and_a_doubtful_one_is_warned_of():
    operator_image.load()
    ok(operating.install(settings=SETTINGS))
    kubectl("create", "namespace", "apps")
    misspelt = jaeger("apps", allInOne={"options": {"log-levl": "debug"}})
    eventually(lambda: is_denied(misspelt), 30)
    assert "did you mean 'log-level'" in denial(misspelt)
    assert is_gone(misspelt)
    assert "it names a Service" in denial(web("apps", 31800, name="1st"))
    client = {"apiVersion": "ceph.rook.io/v1", "kind": "CephClient", "metadata": {"name": "admin", "namespace": "apps"}}
    assert "the cluster's own users" in denial(with_spec(client, caps={"mon": "allow r"}))
    assert "Warning: spec.collector" in warnings(with_spec(TRACES, collector={"replicas": 2}), "--dry-run=server")


def test_a_new_deployment_has_its_agent_from_the_first_rollout_on():
    submit(TRACES)
    reaches(TRACES)
    for name, flags in (("client-side", []), ("server-side", ["--server-side"])):
        given = application("apps", name, inject="true")
        submit(given, flags=flags)
        assert AGENT in containers("apps", name)
        rolled_out(name)
        submit(merged(given, {"metadata": {"labels": {"applied": "again"}}}), flags=flags)
        kubectl("replace", "-f", "-", stdin=json.dumps(given))
        rolled_out(name)
        assert len(replica_sets(name)) == 1

        given["spec"]["template"]["spec"]["containers"][0]["env"] = [{"name": "RELEASE", "value": "2"}]
        submit(given, flags=[*flags, "--force-conflicts"] if flags else [])
        rolled_out(name)
        assert (list(containers("apps", name)), len(replica_sets(name))) == (["web", AGENT], 2)


def test_a_generated_name_and_a_dry_run_get_the_agent_too():
    given = application("apps", "generated", inject="true", generateName="generated-")
    del given["metadata"]["name"]
    for flags in (["--dry-run=server"], []):
        made = json.loads(kubectl("create", "-f", "-", "-o", "json", *flags, stdin=json.dumps(given)))
        agent = made["spec"]["template"]["spec"]["containers"][-1]
        assert f"deployment.name={made['metadata']['name']}," in agent["args"][0]
    rolled_out(made["metadata"]["name"])
    assert len(replica_sets("generated")) == 1


def test_a_playbooks_deployment_stays_converged_and_its_sweep_finds_nothing_to_do():
    given = [application("apps", "by-playbook", inject="true")]
    ok(play("apply", manifests=given))
    assert AGENT in containers("apps", "by-playbook")
    assert ok(play("apply", manifests=given)).changed == 0
    ok(play("plan", manifests=given, fail_on_changes=True))
    assert [len(replica_sets(name)) for name in ("by-playbook", "generated", "client-side")] == [1, 1, 2]


def test_the_sweep_still_takes_an_agent_away():
    kubectl("-n", "apps", "annotate", "--overwrite", "deployment/client-side", "sidecar.jaegertracing.io/inject=false")
    eventually(lambda: AGENT not in containers("apps", "client-side"), 30)


def test_the_consent_that_a_warning_names_is_the_one_that_the_operator_takes():
    options = {"badger": {"ephemeral": False, "directory-key": "/data/key", "directory-value": "/data/value"}}
    volumes = {
        "volumes": [{"name": "data", "hostPath": {"path": "/var/lib/traces", "type": "DirectoryOrCreate"}}],
        "securityContext": {"runAsUser": 0},
        "volumeMounts": [{"name": "data", "mountPath": "/data"}],
    }
    kept = jaeger("apps", "kept", storage={"type": "badger", "options": options}, **volumes)
    submit(kept)
    reaches(kept)
    moved = with_spec(kept, storage={"options": {"badger": {"directory-key": "/data/other"}}})
    consent = warnings(moved).partition("annotate the resource with ")[2].split()[0]
    assert consent == f"daytwo.io/confirm-change={get('apps', 'jaeger/kept')['metadata']['uid']}:2"
    assert consent in reaches(kept, "Stalled")["message"]
    about(kept, "annotate", consent)
    eventually(lambda: "/data/other" in str(containers("apps", "kept")), 30)


def test_ops_managers_port_cannot_change():
    manager = example("opsmanager/ops-manager.yaml")
    submit(example("opsmanager/admin.yaml"))
    assert "backup is enabled, but" in warnings(with_spec(manager, backup={"enabled": True}), "--dry-run=server")
    submit(manager)
    other_port = with_spec(manager, applicationDatabase={"additionalMongodConfig": {"net": {"port": 27018}}})
    eventually(lambda: is_denied(other_port), 60)
    assert "cannot change from 27017 to 27018" in denial(other_port)
    about(manager, "annotate", "daytwo.io/release=true")
    assert not is_denied(other_port)


def test_cephs_data_folder_cannot_change():
    cluster = with_spec(example("ceph/cluster.yaml"), mon={"count": 1}, dashboard={"enabled": False})
    submit(cluster)
    moved = with_spec(cluster, dataDirHostPath="/srv/ceph")
    eventually(lambda: is_denied(moved), 90)
    assert "the monitors' data is under /var/lib/rook" in denial(moved)
    about(cluster, "annotate", "daytwo.io/release=true")


def trusted_by_the_api_server():
    (webhook,) = get("", "validatingwebhookconfiguration", f"{operating.NAMESPACE}-admission")["webhooks"]
    return base64.b64decode(webhook["clientConfig"]["caBundle"]).decode()


def metrics_status(token=""):
    """Calls the Service, and checks its certificate."""
    service = f"{operating.NAME}-metrics"
    connection = http.client.HTTPConnection(get(operating.NAMESPACE, "service", service)["spec"]["clusterIP"], 8383, 5)
    connection.connect()
    tls = ssl.create_default_context(cadata=trusted_by_the_api_server())
    with tls.wrap_socket(connection.sock, server_hostname=f"{service}.{operating.NAMESPACE}.svc") as connection.sock:
        connection.request("GET", "/metrics", headers={"Authorization": f"Bearer {token}"} if token else {})
        return connection.getresponse().status


def token_of(account):
    kubectl("-n", "apps", "create", "serviceaccount", account)
    return kubectl("-n", "apps", "create", "token", account).strip()


def test_metrics_are_for_those_who_have_the_role():
    binding = ("--clusterrole=daytwo-metrics-reader", "--serviceaccount=apps:scraper")
    kubectl("create", "clusterrolebinding", "scraper", *binding)
    tokens = ["", "not-a-token", token_of("stranger"), token_of("scraper")]
    assert [metrics_status(token) for token in tokens] == [401, 401, 403, 200]


def test_a_new_authority_is_served_without_a_restart():
    pod_before, trusted_before = operating.pod()["metadata"]["uid"], trusted_by_the_api_server()
    kubectl("-n", operating.NAMESPACE, "delete", "secret", f"{operating.NAME}-authority")
    ok(operating.install(settings=SETTINGS))
    assert trusted_by_the_api_server() != trusted_before
    eventually(lambda: is_denied(web("apps", 31800, name="1st")), 120)
    assert metrics_status() == 401
    assert operating.pod()["metadata"]["uid"] == pod_before


def test_with_the_operator_down_everything_is_admitted():
    assert status(TRACES)["phase"] == "Running"
    kubectl("-n", operating.NAMESPACE, "scale", f"deployment/{operating.NAME}", "--replicas=0")
    eventually(lambda: not names(operating.NAMESPACE, "pods"), 60)
    submit(application("apps", "meanwhile", inject="traces"))
    assert AGENT not in containers("apps", "meanwhile")
    about(jaeger("apps", "kept"), "delete", "--wait=false")
    about(jaeger("apps", "kept"), "patch", "--type=merge", '--patch={"metadata": {"finalizers": null}}')
    assert is_gone(jaeger("apps", "kept"))

    kubectl("-n", operating.NAMESPACE, "scale", f"deployment/{operating.NAME}", "--replicas=1")
    eventually(lambda: AGENT in containers("apps", "meanwhile"), 90)
