"""Crashes, a misbehaving API server, rival runs and missing rights, on ElasticWeb and Jaeger."""

import itertools
import json
import random
import threading
from datetime import UTC, datetime

import pytest

from tests.integration import fault_proxy
from tests.integration.crashes import crashes_after, end_state, is_converged
from tests.integration.jaeger_support import jaeger, without_pods
from tests.integration.plan_check import play
from tests.integration.support import create, get, kubeconfig_of, names, ok, refusal, web
from tests.lab import control_plane
from tests.lab.playbooks import command, start
from tests.lab.processes import kubectl


def life_of(kind, namespace, port):
    if kind == "ElasticWeb":
        first, second = web(namespace, port, totalQPS=1), web(namespace, port, totalQPS=1, image="localhost/lab/web:2")
    else:
        sampling = {"options": {"default_strategy": {"type": "probabilistic", "param": 1}}}
        first = jaeger(namespace, ingress={"enabled": True}, sampling=sampling)
        second = jaeger(namespace, ingress={"enabled": False}, ui={"options": {"dependencies": {"menuEnabled": False}}})
    return [("apply", first), ("apply", second), ("delete", second)]


def campaign(kind, namespace, port, points):
    """For each point, a create, an update and a delete that crash there. Returns how many crashed."""
    life, expected, count = life_of(kind, namespace, port), [], 0
    for playbook, manifest in life:
        ok(play(playbook, manifests=manifest))
        expected.append(end_state(namespace))
    assert expected[0] != expected[1] != expected[2] == {}
    for point in points:
        before = count
        for (playbook, manifest), undisturbed in zip(life, expected, strict=True):
            if crashes_after(point, playbook, manifest):
                count += 1
                ok(play(playbook, manifests=manifest))
            assert end_state(namespace) == undisturbed, f"{playbook}, after write {point}"
        if count == before:
            break
    print(f"{kind}: {count} crash points")
    return count


def test_a_run_that_crashes_after_a_write_is_finished_by_the_next(namespace, port):
    assert campaign("ElasticWeb", namespace, port, [2]) == 3


@pytest.mark.long
@pytest.mark.parametrize("kind", ["ElasticWeb", "Jaeger"])
def test_the_same_after_every_write(kind, namespace, port):
    assert campaign(kind, namespace, port, itertools.count(1)) > 6


def fleet(namespace, size, **spec):
    create(*without_pods(namespace))
    return [jaeger(namespace, f"j{number}", **spec) for number in range(size)]


def through(proxy, manifests, **variables):
    return start(command("apply", manifests=manifests, **{"wait_ready": False, **variables}), env=proxy.environment)


@pytest.mark.long
def test_a_fleet_converges_through_throttling_errors_resets_and_lost_replies(namespace):
    manifests, dice, seen = fleet(namespace, 12), random.Random(8), []

    def lose_the_reply(exchange):
        exchange.upstream()
        exchange.reset()

    faults = [
        lambda exchange: exchange.refuse(429, "too many requests", Retry_After="1"),
        lambda exchange: exchange.refuse(500, "etcdserver: leader changed"),
        lambda exchange: exchange.refuse(503, "unavailable"),
        fault_proxy.Exchange.reset,
        lose_the_reply,
    ]

    def fault(exchange):
        is_due = len(proxy.calls) > 1 and dice.random() < (0.3 if exchange.call.is_write else 0.05)
        chosen = faults[len(seen) % len(faults)] if is_due else fault_proxy.Exchange.pass_on
        seen.extend([chosen] if is_due else [])
        chosen(exchange)

    with fault_proxy.running() as proxy:
        proxy.fault = fault
        ok(through(proxy, manifests).finish())
    assert len(seen) >= 2 * len(faults)
    assert (len(names(namespace, "deployments")), names(namespace, "leases")) == (12, [])
    assert is_converged("apply", manifests, wait_ready=False)

    manifests[3]["spec"]["annotations"] = {"edited": "yes"}
    writes = ok(play("apply", manifests=manifests, wait_ready=False)).writes
    assert writes
    assert [each for each in writes if "j3" not in each.uri and "/leases" not in each.uri] == []


@pytest.mark.long
def test_a_list_whose_token_expires_is_read_again(namespace):
    manifests, expired = fleet(namespace, 3), []
    ok(play("apply", manifests=manifests, wait_ready=False))

    def fault(exchange):
        exchange.path = exchange.path.replace("limit=500", "limit=2")
        if "continue=" in exchange.path and (kind := exchange.path.partition("?")[0]) not in expired:
            expired.append(kind)
            exchange.refuse(410, "the provided continue parameter is too old")
        else:
            exchange.pass_on()

    with fault_proxy.running() as proxy:
        proxy.fault = fault
        assert ok(through(proxy, manifests).finish()).changed == 0
    assert len(expired) > 2


@pytest.mark.long
def test_a_token_that_expires_ends_the_run_with_its_reason(namespace):
    manifests = fleet(namespace, 2)

    def fault(exchange):
        has_expired = sum(call.is_write and not call.is_lease for call in proxy.calls) > 3
        exchange.refuse(401, "Unauthorized") if has_expired else exchange.pass_on()

    with fault_proxy.running() as proxy:
        proxy.fault = fault
        assert "rejected the credentials" in refusal(through(proxy, manifests).finish(), writes_nothing=False)


@pytest.mark.long
def test_a_run_outlasts_a_restart_of_the_api_server(namespace, port):
    run = start(command("apply", manifests=web(namespace, port))).read_until("create Service")
    control_plane.restart_api_server()
    ok(run.finish())
    assert get(namespace, "deploy/shop")["status"]["readyReplicas"] == 2


@pytest.mark.long
def test_two_runs_with_the_resources_in_opposite_orders_take_turns(namespace, port):
    def resources(order, size):
        return [web(namespace, port + 500 + each, name=f"web-{each}", totalQPS=size) for each in order]

    def instances(order, note):
        return [jaeger(namespace, f"j{each}", annotations={"note": note}, allInOne={}) for each in order]

    kubectl("create", "namespace", namespace)
    both = [[*instances(order, note), *resources(order, 0)] for order, note in (((0, 1), "a"), ((1, 0), "b"))]
    runs = [start(command("apply", manifests=manifests)) for manifests in both]
    readers = [threading.Thread(target=run.finish) for run in runs]
    for action in (threading.Thread.start, threading.Thread.join):
        list(map(action, readers))
    assert any("waiting for another run" in ok(run).output for run in runs)
    assert not any(run.failed for run in runs)
    assert any(ok(play("apply", "--check", manifests=manifests)).changed == 0 for manifests in both)


@pytest.mark.long
def test_a_run_that_loses_its_lease_stops_writing(namespace, port):
    create(*without_pods(namespace))
    lease = "lease/daytwo-elasticweb-shop"
    with fault_proxy.running() as proxy:

        def fault(exchange):
            """The first write stalls for longer than the Lease is trusted, and another run takes over."""
            if exchange.call.is_write and "/services" in exchange.path and not stalled:
                stalled.append(exchange.call)
                renewed = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
                theirs = {"holderIdentity": "another", "leaseDurationSeconds": 300, "renewTime": renewed}
                kubectl("-n", namespace, "patch", lease, "--type=merge", "-p", json.dumps({"spec": theirs}))
                threading.Event().wait(8)
            exchange.pass_on()

        stalled, proxy.fault = [], fault
        assert "another run has taken over" in refusal(through(proxy, web(namespace, port)).finish(), False)
    assert [call for call in proxy.calls if call.is_write and not call.is_lease] == stalled
    assert get(namespace, lease)["spec"]["holderIdentity"] == "another"


def test_a_missing_permission_is_named_before_anything_is_written(namespace, tmp_path):
    create(*without_pods(namespace))
    rules = [
        {**rule, "verbs": ["get", "list"] if "ingresses" in rule["resources"] else rule["verbs"]}
        for rule in get("", "clusterrole/edit")["rules"]
        if "resources" in rule
    ]
    create(
        {
            "apiVersion": "rbac.authorization.k8s.io/v1",
            "kind": "ClusterRole",
            "metadata": {"name": "almost"},
            "rules": rules,
        }
    )
    as_user = {"kubeconfig": kubeconfig_of(namespace, "almost", tmp_path), "wait_ready": False}
    message = refusal(play("apply", manifests=jaeger(namespace, ingress={"enabled": True}), **as_user))
    assert f"lacks the permission to create ingresses.networking.k8s.io in the namespace {namespace}" in message
    assert (end_state(namespace), names(namespace, "leases")) == ({}, [])
    ok(play("apply", manifests=jaeger(namespace, ingress={"enabled": False}), **as_user))
