import pytest

from tests.integration.plan_check import play
from tests.integration.support import create, eventually, fetch, four_runs, get, names, ok, refusal, repeating, web
from tests.lab.layout import NODES
from tests.lab.playbooks import command, start
from tests.lab.processes import kubectl


def url(port):
    return f"http://{NODES['node-1'].address}:{port}/"


def first_page(port):
    """kube-proxy learns of a ready pod a moment after we do."""
    return eventually(lambda: fetch(url(port)), 10)


def test_life_cycle_drops_no_request(namespace, port):
    manifest = {**web(namespace, port), "apiVersion": "elasticweb.com.example/v1"}
    check, real = four_runs([manifest])
    assert check.writes == []
    assert "+  replicas: 2" in check.output
    assert real.stats["daytwo_status"][0]["realQPS"] == 1000
    assert first_page(port) == "Hello from the lab\n"

    with repeating(lambda: fetch(url(port)), pause=0.01) as (pages, errors):
        manifest["spec"]["totalQPS"] = 1501
        check, real = four_runs([manifest])
        assert "-  replicas: 2\n+  replicas: 4" in check.output
        assert f"update Deployment {namespace}/shop" in check.actions
        assert real.stats["daytwo_status"][0]["realQPS"] == 2000
        manifest["spec"] |= {"image": "localhost/lab/web:2", "totalQPS": 1}
        four_runs([manifest])
        eventually(lambda: len(names(namespace, "pods")) == 1)
    assert errors == []
    assert (pages[0], pages[-1]) == ("Hello from the lab\n", "Hello again\n")

    status = ok(play("status", manifests=[manifest]))
    assert status.writes == []
    assert f"ElasticWeb  {namespace}  shop  yes    Ready  1/1 pods, 500 of 1 QPS" in status.output
    assert ok(play("status", manifests=[manifest], query="[0].realQPS")).stats["daytwo_query"] == 500

    manifest["spec"]["totalQPS"] = 0
    assert ok(play("apply", manifests=[manifest])).stats["daytwo_status"][0]["realQPS"] == 0
    four_runs([manifest], "delete")
    assert names(namespace, "deployments,services,secrets,pods,leases") == []
    assert get("", "namespace", namespace)


def test_drift_is_repaired_and_others_fields_stay(namespace, port):
    manifests = [web(namespace, port, totalQPS=1, resources={"requests": {"cpu": 0.05, "memory": "0.0625Gi"}})]
    ok(play("apply", manifests=manifests))
    kubectl("-n", namespace, "set", "env", "deploy/shop", "ADDED=by-someone-else")
    kubectl("-n", namespace, "annotate", "deploy/shop", "note=theirs")
    assert ok(play("apply", manifests=manifests)).writes == []

    kubectl("-n", namespace, "set", "image", "deploy/shop", "web=localhost/lab/web:2")
    kubectl("-n", namespace, "scale", "deploy/shop", "--replicas=3")
    kubectl("-n", namespace, "delete", "service/shop")
    check, _real = four_runs(manifests)
    assert "someone changed spec.template.spec.containers[0].image, spec.replicas" in check.output
    spec = get(namespace, "deploy/shop")["spec"]
    container = spec["template"]["spec"]["containers"][0]
    assert (spec["replicas"], container["image"], container["env"][0]["name"]) == (1, "localhost/lab/web:1", "ADDED")

    kubectl("-n", namespace, "autoscale", "deploy/shop", "--min=2", "--max=3")
    eventually(lambda: get(namespace, "deploy/shop")["spec"]["replicas"] == 2)
    scaled = ok(play("apply", manifests=manifests))
    assert scaled.writes == []
    assert scaled.says("an autoscaler sets the replicas")


def test_what_is_not_ours_is_left_alone_until_adopted(namespace, port):
    kubectl("create", "namespace", namespace)
    kubectl("-n", namespace, "create", "service", "clusterip", "shop", "--tcp=80")
    manifests = [web(namespace, port, totalQPS=0)]
    for arguments in (["--check"], []):
        message = refusal(play("apply", *arguments, manifests=manifests))
        assert f"Service {namespace}/shop already exists and is not ours" in message
    assert ok(play("delete", manifests=manifests)).writes == []
    ok(play("apply", "-e", f"adopt=Service/{namespace}/shop", manifests=manifests))
    assert get(namespace, "service/shop")["spec"]["type"] == "NodePort"


def test_a_taken_node_port_stops_only_its_resource(namespace, port):
    first, second = web(namespace, port, "first", totalQPS=0), web(namespace, port, "second", totalQPS=0)
    assert f"node port {port}" in refusal(play("apply", manifests=[first, second]))
    ok(play("apply", manifests=[first]))
    third = web(namespace, port + 500, "third", totalQPS=0)
    expected = (
        f"ElasticWeb {namespace}/second: node port {port} is taken by Service {namespace}/first; choose another port"
    )
    assert refusal(play("apply", "--check", manifests=[third, second])) == expected
    run = play("apply", manifests=[third, second])
    assert refusal(run, writes_nothing=False) == expected
    assert [each["ready"] for each in run.stats["daytwo_status"]] == [True, False]
    assert names(namespace, "deployments") == ["first", "third"]


def test_an_image_that_cannot_be_pulled_is_reported_and_can_be_corrected(namespace, port):
    run = play("apply", manifests=[web(namespace, port, image="localhost/missing:1", totalQPS=1)])
    assert "cannot pull the image localhost/missing:1" in refusal(run, writes_nothing=False)
    assert "no progress" not in run.message
    assert ok(play("apply", manifests=[web(namespace, port, totalQPS=1)])).stats["daytwo_status"][0]["ready"]


@pytest.mark.long
def test_hopeless_states_are_reported_before_the_timeout(namespace, port):
    limited = f"{namespace}-limited"
    kubectl("create", "namespace", limited)
    create(
        {
            "apiVersion": "v1",
            "kind": "ResourceQuota",
            "metadata": {"name": "none", "namespace": limited},
            "spec": {"hard": {"pods": "0"}},
        }
    )
    manifests = [
        web(namespace, port, "crashes", image="localhost/lab/ceph:18", totalQPS=1),
        web(namespace, port + 500, "huge", resources={"requests": {"cpu": "999"}}, totalQPS=1),
        web(limited, port + 1000, totalQPS=1),
    ]
    crashes, huge, over_quota = (each["error"] for each in play("apply", manifests=manifests).stats["daytwo_status"])
    assert "keeps crashing: container web, exit code 0" in crashes
    assert "Insufficient cpu" in huge
    assert "exceeded quota: none" in over_quota
    ok(play("delete", manifests=manifests))


def test_waits_are_optional_and_bounded(namespace, port):
    never_ready = [web(namespace, port, containerPort=9, totalQPS=1)]
    (status,) = ok(play("apply", "-e", "wait_ready=false", manifests=never_ready)).stats["daytwo_status"]
    assert (status["ready"], status["realQPS"]) == (False, 0)
    run = play("apply", "-e", "wait_timeout=3", manifests=never_ready)
    assert "no progress for 3 s while waiting for its pods (0 ready and 1 up to date, of 1)" in refusal(run)


def test_a_lease_keeps_a_second_run_out_until_the_first_is_dead(namespace, port):
    first = start(command("apply", manifests=[web(namespace, port, containerPort=9, totalQPS=1)]))
    first.read_until("waiting for its pods")
    second = start(command("apply", manifests=[web(namespace, port, totalQPS=1)]))
    second.read_until(r"waiting for another run .*\[2\d s\]")  # longer than a Lease lasts unless it is renewed
    assert get(namespace, "service/shop")["spec"]["ports"][0]["port"] == 9
    first.kill(whole_tree=False)
    ok(second.finish())
    assert first_page(port) == "Hello from the lab\n"
    assert names(namespace, "leases") == []


@pytest.mark.parametrize(
    ("line", "edited", "expected"),
    [
        ("totalQPS: 800", "totalQps: 800", "web.yaml:12: spec.totalQps: unknown field; did you mean 'totalQPS'?"),
        ("port: 30080", "port: '30080'", "web.yaml:10: spec.port: must be a whole number, not text"),
        ("singlePodQPS: 500", "singlePodQPS: 0", "web.yaml:11: spec.singlePodQPS: must be greater than or equal to 1"),
    ],
)
def test_bad_input_changes_nothing(tmp_path, request, line, edited, expected):
    text = (request.config.rootpath / "examples/elasticweb/web.yaml").read_text()
    (tmp_path / "web.yaml").write_text(text.replace(line, edited))
    (tmp_path / "first.yaml").write_text("{apiVersion: v1, kind: Namespace, metadata: {name: never}}")
    run = start(command("apply", "-e", "manifests=."), cwd=tmp_path).finish()
    assert refusal(run) == expected
    assert run.requests == []


def test_an_unreachable_cluster_is_named(namespace, port):
    run = start(command("apply", manifests=[web(namespace, port)]), env={"K8S_AUTH_HOST": "https://127.0.0.1:9"})
    assert refusal(run.finish()) == "cannot reach the cluster at https://127.0.0.1:9: Connection refused"
