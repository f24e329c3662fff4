"""The database's plans while something is down, and the way back from a change that failed."""

from dataclasses import replace

import pytest

from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.objects import merged
from plugins.module_utils._engine.record_keys import as_json
from plugins.module_utils._opsmanager.appdb import tls_modes, waits
from plugins.module_utils._opsmanager.appdb.changes import next_change
from plugins.module_utils._opsmanager.appdb.immediate_changes import current_replica_set
from plugins.module_utils._opsmanager.steps import (
    acceptance,
    application,
)
from plugins.module_utils._opsmanager.steps.appdb_reconfiguration import finish_tls_change
from tests.unit.opsmanager.world import (
    CERTIFICATE,
    KEY,
    appdb_plan,
    as_stored,
    asking,
    at_goal,
    config_map,
    fresh,
    holding,
    layout,
    objects_of,
    running,
    secret,
    spec,
    steps,
    written,
)

TLS = {"security": {"certsSecretPrefix": "x", "tls": {"ca": "ca"}}}
FILES = [
    config_map("ca", **{"ca-pem": CERTIFICATE}),
    secret("x-om-db-cert", **{"tls.crt": CERTIFICATE, "tls.key": KEY}),
]
SPREAD = layout(a=2, b=2, c=1)


def stranded(state, *names):
    """As pods are for minutes after their node has died."""
    for cluster in state.clusters.values():
        pods = [merged(pod, {"status": {"conditions": []}}) for name, pod in cluster.pods.items() if name in names]
        state = holding(state, cluster.name, pods=pods)
    return state


def after_writes(state):
    for name, body in (pair for action in appdb_plan(state).actions for pair in written(action)):
        state = holding(state, name, objects=[as_stored(body)])
    return state


def now(state):
    return [str(action) for action in appdb_plan(state).actions]


def test_no_member_restarts_while_another_s_node_is_down():
    state = after_writes(asking(running(spec()), spec({"podSpec": {"memory": "2G"}})))
    assert now(state) == ["restart Pod ns/om-db-2 (its template has changed)"]
    assert now(stranded(state, "om-db-0")) == []


@pytest.mark.parametrize(
    ("before", "after", "down", "first"),
    [
        (SPREAD, layout(a=2, b=0, c=1), ["om-db-1-0", "om-db-1-1"], "om-db-1-1"),
        ({"members": 5}, {"members": 3}, ["om-db-3", "om-db-4"], "om-db-4"),
        (SPREAD, layout(a=2, b=2, c=0, d=1), ["om-db-2-0"], "om-db-2-0"),
    ],
)
def test_dead_members_are_removed_without_waiting_for_them(before, after, down, first):
    state = stranded(asking(running(spec(before)), spec(after)), *down)
    state = holding(state, appdb=as_json(current_replica_set(state)))
    assert f"update the automation configuration (remove {first})" in now(state)


def test_what_restarts_every_mongod_waits_for_a_cluster_that_is_away():
    state = running(spec(SPREAD))
    tuned = appdb_plan(
        asking(state, spec({**SPREAD, "additionalMongodConfig": {"net.maxIncomingConnections": 900}}), away={"b"})
    )
    assert (steps(tuned), "keeps its old settings" in tuned.warnings[0]) == ([], True)
    secured = asking(state, spec({**SPREAD, **TLS}), FILES, away={"c"})
    with pytest.raises(Refusal, match="security: every member must answer"):
        acceptance.plan_acceptance(secured)
    assert waits.for_running_database(secured).blocked


def test_a_tls_mode_that_a_member_cannot_reach_is_taken_back_at_once():
    state = asking(running(spec()), spec(TLS), FILES)
    failing = next_change(state, current_replica_set(state), "preferTLS").result
    reverted = asking(holding(state, appdb=as_json(failing)), spec())
    assert (failing.tls_mode, current_replica_set(reverted).tls_mode) == ("allowTLS", "disabled")


def test_a_pod_that_runs_but_never_reached_a_goal_gets_the_correction_at_once():
    wrong = running(spec({"podSpec": {"podTemplate": {"spec": {"serviceAccountName": "powerless"}}}}))
    pod = at_goal(wrong.central.pods["om-db-2"], "")
    state = after_writes(asking(holding(running(spec()), pods=[pod]), spec()))
    assert now(state) == ["restart Pod ns/om-db-2 (it does not run as it is)"]


def test_after_delete_the_database_starts_in_the_tls_mode_of_the_spec():
    deleted = holding(fresh(spec()), appdb=as_json(running(spec(TLS), FILES).stored_replica_set))
    assert current_replica_set(deleted).tls_mode == "disabled"


def test_the_old_kind_of_connection_stays_open_for_the_daemons_and_its_closing_is_foreseen():
    secured = running(spec(TLS), FILES)
    state = holding(secured, pods=[running(spec()).central.pods["om-backup-daemon-0"]])
    assert tls_modes.mode_for_now(state) == "preferTLS"
    assert steps(finish_tls_change(state)) == [
        "update the automation configuration (TLS mode requireTLS)",
        "restart each mongod (in turn; TLS mode requireTLS)",
    ]


def test_a_version_that_members_run_counts_even_if_no_run_stored_it():
    state = running(spec({"version": "8.0.4"}))
    state = holding(state, appdb=as_json(replace(state.stored_replica_set, reached="")))
    with pytest.raises(Refusal, match="is a downgrade"):
        acceptance.plan_acceptance(asking(state, spec()))


def test_the_record_of_an_earlier_deployment_in_a_member_never_wins():
    state = holding(holding(running(spec(SPREAD)), origin="new"), "c", origin="old", revision=99)
    with pytest.raises(Refusal, match="the central cluster and c hold different deployments"):
        acceptance.plan_acceptance(state)


def test_dropping_a_cluster_that_does_not_answer_says_what_that_means():
    state = asking(running(spec(layout(a=0, b=3))), spec(layout(a=0, b=3)), away={"a"})
    assert "a must never come back" in steps(acceptance.plan_acceptance(asking(state, spec(layout(b=3)))))[0]


def test_the_ports_of_an_external_service_add_up():
    ports = [{"name": "mongodb", "port": 27017}, {"name": "backup", "port": 27018}]
    state = fresh(spec({"externalAccess": {"externalService": {"spec": {"ports": ports}}}}))
    assert [each["port"] for each in objects_of(state)["Service", "om-db-0-svc-external"]["spec"]["ports"]] == [
        27017,
        27018,
    ]


def crashing(pod):
    waiting = {"state": {"waiting": {"reason": "CrashLoopBackOff"}}, "ready": False, "restartCount": 3}
    statuses = [each | waiting for each in pod["status"]["containerStatuses"]]
    return merged(pod, {"status": {"conditions": [], "containerStatuses": statuses}})


def test_the_plan_of_a_correction_names_the_crashing_member_that_it_may_restart():
    state = running(spec())
    state = holding(state, pods=[crashing(state.central.pods["om-db-2"])])
    corrected = spec({"additionalMongodConfig": {"net.maxIncomingConnections": 900}})
    assert "restart Pod ns/om-db-2 (if it still does not run by then)" in steps(appdb_plan(asking(state, corrected)))


def test_the_plan_of_a_correction_names_the_crashing_server_that_it_may_restart():
    state = running(spec())
    state = holding(state, pods=[crashing(state.central.pods["om-0"])])
    planned = application.ApplicationStep().plan(asking(state, spec(configuration={"mms.fromEmailAddr": "a@b.c"})))
    assert "restart Pod ns/om-0 (if it still does not run by then)" in steps(planned)
