"""The changes to the replica set, and what is refused."""

import itertools
from dataclasses import replace

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._engine.record_keys import as_json
from plugins.module_utils._opsmanager.appdb import automation, members
from plugins.module_utils._opsmanager.appdb.changes import final_replica_set, next_change
from plugins.module_utils._opsmanager.appdb.immediate_changes import current_replica_set
from plugins.module_utils._opsmanager.steps import (
    acceptance,
    recovery,
)
from tests.stand_ins import automation_rules
from tests.unit.opsmanager.world import (
    appdb_plan,
    as_stored,
    asking,
    at_goal,
    claim,
    fresh,
    holding,
    layout,
    objects_of,
    running,
    spec,
    steps,
    written,
)

LAYOUTS = st.fixed_dictionaries(dict.fromkeys("abc", st.integers(0, 4))).filter(lambda each: sum(each.values()) >= 3)


def reasons(plan):
    return [each.partition("(")[2][:-1] for each in steps(plan) if "automation configuration" in each]


@pytest.mark.parametrize(
    ("members", "survives"),
    [({"a": 3, "b": 2}, [["b"]]), ({"a": 2, "b": 2, "c": 1}, [["a"], ["b"], ["c"]]), ({"a": 4, "b": 3}, [["b"]])],
    ids=["3+2", "2+2+1", "4+3"],
)
def test_survival_gives_the_answers_of_mongodb_s_own_guide(members, survives):
    plan = acceptance.plan_acceptance(fresh(spec(layout(**members))))
    assert plan.details["survival"]["survives"] == survives
    assert [each.split()[1] for each in plan.warnings if "majority" in each] == ([] if len(members) == 3 else ["a"])


def test_seven_votes_are_spread_so_that_three_large_clusters_survive_any_one_loss():
    survival = members.wanted_fault_tolerance(fresh(spec(layout(a=5, b=5, c=5))))
    assert (survival.votes, survival.indispensable) == ({"a": 3, "b": 2, "c": 2}, [])


@settings(max_examples=60)
@given(LAYOUTS, LAYOUTS, st.sets(st.sampled_from("abc"), max_size=1))
def test_from_any_layout_to_any_other_one_member_changes_at_a_time(before, after, away):
    first = fresh(spec(layout(**before)))
    stored = holding(first, appdb=as_json(final_replica_set(first)), indexes=as_json(first.indexes))
    state = asking(stored, spec(layout(**after)), away=away)
    replica_sets = [current_replica_set(state)]
    assume(replica_sets[0].fault_tolerance.survives(*away))
    while change := next_change(state, replica_sets[-1], "disabled"):
        replica_sets.append(change.result)
        assert len(replica_sets) < 40
    for old, new in itertools.pairwise(replica_sets):
        voters, everyone = (
            [{each.pod for each in replica_set.members if each.votes >= least} for replica_set in (old, new)]
            for least in (1, 0)
        )
        assert len(voters[0] ^ voters[1]) <= 1
        assert len(everyone[0] ^ everyone[1]) <= 1
        assert new.number == old.number + 1
        assert new.fault_tolerance.survives(*away)
        assert all(each.id >= old.next_id for each in new.members if each.pod not in everyone[0])
        assert not list(automation_rules.problems(automation.configuration(state, new)))
    if not away:
        reached = {(each.cluster, each.ordinal, each.votes, each.priority) for each in replica_sets[-1].members}
        assert reached == {wanted[:4] for wanted in state.spec.application_database.wanted_members}


def test_a_converged_database_has_no_plan_and_keeps_its_version():
    state = running(spec())
    assert (appdb_plan(state).is_done, current_replica_set(state).number) == (True, 1)


def test_a_member_joins_only_once_its_pod_runs_and_the_others_have_arrived():
    state = asking(running(spec()), spec({"members": 4}))
    assert [str(each) for each in appdb_plan(state).actions] == [
        "repair StatefulSet ns/om-db (someone changed spec, spec.replicas)"
    ]
    late = at_goal(state.central.pods["om-db-1"], 0)
    plan = appdb_plan(holding(state, pods=[late]))
    assert (plan.actions, plan.waiting_for) == ((), "om-db-1 to reach version 1 of the configuration")


def halfway_down(members, wanted, late):
    """The last member has been removed from the configuration, and the agents in `late` have not carried that out."""
    state = asking(running(spec({"members": members})), spec({"members": wanted}))
    removal = next_change(state, state.stored_replica_set, "disabled")
    published = [as_stored(body) for _cluster, body in written(appdb_plan(state).actions[0])]
    state = holding(state, objects=published, appdb=as_json(removal.result))
    arrived = [
        at_goal(pod, state.stored_replica_set.number) for name, pod in state.central.pods.items() if name not in late
    ]
    return holding(state, pods=arrived)


def test_the_writes_are_the_planned_ones_though_the_next_member_to_leave_is_the_last_to_arrive():
    prompt, slow = (appdb_plan(halfway_down(5, 3, late)) for late in ([], ["om-db-3"]))
    assert steps(slow) == steps(prompt)
    assert reasons(slow) == ["remove om-db-3"]
    assert [body["spec"]["replicas"] for _cluster, body in written(slow.actions[0])] == [4]


def test_a_removed_member_keeps_its_pod_until_those_that_stay_have_arrived():
    plan = appdb_plan(halfway_down(5, 3, late=["om-db-1"]))
    assert (plan.actions, plan.waiting_for) == ((), "om-db-1 to reach version 2 of the configuration")


def test_a_member_that_is_down_can_still_be_removed():
    state = asking(running(spec({"members": 4})), spec())
    pods = {name: pod for name, pod in state.central.pods.items() if name != "om-db-3"}
    state = replace(state, clusters={"": replace(state.central, pods=pods)})
    assert str(appdb_plan(state).actions[0]) == "update the automation configuration (remove om-db-3)"


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("7.0", "", ["MongoDB 7.0.34-ent to 8.0.4-ent"]),
        ("6.0", "", ["feature compatibility version 7.0", "MongoDB 7.0.34-ent to 8.0.4-ent"]),
        ("7.0", "8.0", ["MongoDB 7.0.34-ent to 8.0.4-ent", "feature compatibility version 8.0"]),
        ("7.0", "AlwaysMatchVersion", ["MongoDB 7.0.34-ent to 8.0.4-ent", "feature compatibility version 8.0"]),
    ],
)
def test_the_compatibility_version_never_changes_together_with_the_binaries(before, after, expected):
    state = running(spec({"featureCompatibilityVersion": before}))
    assert (
        reasons(appdb_plan(asking(state, spec({"version": "8.0.4-ent", "featureCompatibilityVersion": after}))))
        == expected
    )


def test_the_new_image_is_in_place_before_the_agents_hear_of_it():
    plan = appdb_plan(asking(running(spec()), spec({"version": "8.0.4-ent"})))
    assert [each.target for each in plan.actions] == ["StatefulSet ns/om-db", "the automation configuration"]


def test_restarts_end_with_the_primary_and_never_cost_the_majority():
    state = running(spec(layout(a=2, b=2, c=1)))
    changed = spec({**layout(a=2, b=2, c=1), "podSpec": {"memory": "2G"}})
    restarts = [each for each in steps(appdb_plan(asking(state, changed), primary="om-db-1-1")) if "restart" in each]
    assert (len(restarts), restarts[-1].split()[2]) == (5, "ns/om-db-1-1")
    degraded = appdb_plan(asking(state, changed, away={"b"}))
    assert not [each for each in steps(degraded) if "restart" in each]
    assert "a restart would cost the majority" in degraded.warnings[0]


def test_an_index_is_never_given_to_another_cluster():
    state = holding(fresh(spec(layout(c=2, d=1))), indexes={"appdb": {"a": 0, "c": 1, "b": 2}})
    assert [workload.name for workload in state.appdb_workloads] == ["om-db-1", "om-db-3"]


@pytest.mark.parametrize(
    ("wanted", "complaint"),
    [
        (spec(version="7.0.22"), "cannot go back to 7.0.22"),
        (spec(version="9.0.0"), "skips a major release; go to 8.0 first"),
        (spec({"version": "7.0.30-ent"}), "is a downgrade"),
        (spec({"version": "8.2.1"}), "skips a release; go to 8.0 first"),
        (spec({"featureCompatibilityVersion": "6.0"}), "from 7.0 to 6.0 is a downgrade"),
        (spec({"additionalMongodConfig": {"net.port": 27018}}), "port of the application database cannot change"),
        (spec(clusterDomain="other.local"), "the address of om-db-0 cannot change"),
        (spec(layout(a=3)), "topology cannot change"),
        (spec({"podSpec": {"persistence": {"multiple": {}}}}), "the claims of om-db need 'single'"),
        (spec({"podSpec": {"persistence": {"single": {"storage": "8G"}}}}), "cannot shrink from 16G to 8G"),
        (
            spec({"podSpec": {"persistence": {"single": {"storageClass": "fast"}}}}),
            "storageClassName of the claim data",
        ),
        (spec({"passwordSecretKeyRef": {"name": "absent"}}), "passwordSecretKeyRef: there is no Secret ns/absent"),
        (spec(security={"certsSecretPrefix": "x"}), "there is no Secret ns/x-om-cert"),
        (
            spec(statefulSet={"spec": {"template": {"spec": {"containers": [{"name": "ops-manager"}]}}}}),
            "did you mean 'mongodb-ops",
        ),
    ],
)
def test_an_unsafe_change_is_refused_before_anything_is_stored(wanted, complaint):
    state = holding(running(spec()), claims=[claim("data-om-db-0")])
    with pytest.raises(Refusal, match=complaint):
        acceptance.plan_acceptance(asking(state, wanted))


def test_a_version_that_never_started_can_be_taken_back():
    state = running(spec(version="8.0.99"), version="7.0.23")
    unpulled = [{**pod, "status": {}} for name, pod in state.central.pods.items() if "-db-" not in name]
    assert steps(acceptance.plan_acceptance(asking(holding(state, pods=unpulled), spec())))[0] == "store the spec"
    with pytest.raises(Refusal, match=r"8.0.99 has migrated its database"):
        acceptance.plan_acceptance(asking(state, spec()))


def test_an_upgrade_needs_every_cluster():
    state = running(spec(layout(a=2, b=2, c=1)))
    with pytest.raises(Refusal, match="every member must answer for an upgrade; c: no answer"):
        acceptance.plan_acceptance(asking(state, spec({**layout(a=2, b=2, c=1), "version": "8.0.4"}), away={"c"}))


@pytest.mark.parametrize(
    ("lost", "away", "confirmed", "complaint"),
    [
        (["a"], {"a"}, False, "confirm_recovery=MongoDBOpsManager/ns/om"),
        (["a"], set(), True, "a is not lost: it answers, and om-db-0-0 runs there"),
        (["b"], {"b"}, True, "has a majority without b"),
        (["a", "b"], {"a", "b"}, True, "no member of the application database would be left"),
        (["x"], {"a"}, True, "lost_clusters must name some of a, b"),
    ],
)
def test_recovery_forces_nothing_unless_it_is_needed_and_confirmed(lost, away, confirmed, complaint):
    state = asking(running(spec(layout(a=3, b=2))), spec(layout(a=3, b=2)), away=away)
    with pytest.raises(Refusal, match=complaint):
        recovery.RecoveryStep().plan(state.extended(recovery.RecoveryState, lost=lost, confirmed=confirmed, now=1.0))


@pytest.mark.parametrize(
    ("server", "agent"),
    [
        ("8.0.5", "108.0.4.8770-1"),
        ("8.0.0", "108.0.1.8718-1"),
        ("7.0.99", "107.0.23.8833-1"),
        ("6.0.27", "12.0.35.7911-1"),
    ],
)
def test_the_monitoring_agent_follows_the_server_whatever_the_automation_agent_is(server, agent):
    state = replace(fresh(spec(version=server)), agent_image="registry.example/agent:1")
    pod = objects_of(state)["StatefulSet", "om-db"]["spec"]["template"]["spec"]
    assert [each["image"] for each in pod["containers"][1:]] == [
        "registry.example/agent:1",
        f"quay.io/mongodb/mongodb-agent:{agent}",
    ]
