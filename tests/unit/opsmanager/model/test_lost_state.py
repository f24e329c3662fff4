"""Data is never taken for new: not without its record, not with an older one, and not with other keys."""

import functools
import json
from dataclasses import replace

import pytest

from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.objects import Ref, merged
from plugins.module_utils._engine.record_keys import as_json
from plugins.module_utils._opsmanager.appdb.changes import final_replica_set
from plugins.module_utils._opsmanager.appdb.immediate_changes import current_replica_set
from plugins.module_utils._opsmanager.steps import (
    acceptance,
    appdb,
)
from tests.unit.opsmanager.world import (
    KEYS,
    RECORD,
    appdb_plan,
    asking,
    at_goal,
    claim,
    fresh,
    holding,
    layout,
    running,
    secret,
    spec,
    steps,
    stored_by,
)

UPGRADED = {"version": "8.0.4", "members": 5}
SAME = spec(UPGRADED, version="8.0.12")
SPREAD = layout(a=2, b=2, c=1)


def accept(state, confirmed=False):
    return acceptance.plan_acceptance(replace(state, is_change_confirmed=True) if confirmed else state)


def with_claims(state):
    for workload in state.appdb_workloads:
        state = holding(
            state, workload.cluster_name, claims=[claim(f"data-{pod['metadata']['name']}") for pod in workload.pods]
        )
    return state


def accepted(state, confirmed=False):
    while (plan := accept(state, confirmed)).actions:
        state = stored_by(plan, state)
    return state


@functools.cache
def of_the_last_release():
    """Five members on MongoDB 8.0 that are still compatible with 7.0, at the configuration's ninth version."""
    state = running(spec({**UPGRADED, "featureCompatibilityVersion": "7.0"}, version="8.0.12"))
    state = asking(holding(state, appdb=as_json(replace(state.stored_replica_set, number=9)), spec=SAME), SAME)
    state = holding(state, pods=[at_goal(pod, 9) for name, pod in state.central.pods.items() if "-db-" in name])
    return with_claims(stored_by(appdb_plan(state), state))


@functools.cache
def applied_since():
    return accepted(of_the_last_release())


def without(state, *names):
    """Objects by name, or all of a kind."""

    def emptied(cluster):
        existing = {ref: body for ref, body in cluster.existing.items() if not {ref.kind, ref.name} & {*names}}
        return replace(cluster, existing=existing, pods={} if "Pod" in names else cluster.pods)

    return replace(state, clusters={name: emptied(cluster) for name, cluster in state.clusters.items()})


def older(state):
    first = running(spec()).central.record.values
    return holding(without(state, RECORD), **first)


STOPPED = ("Pod", "StatefulSet")
LOSSES = {
    "deleted": lambda: without(of_the_last_release(), RECORD),
    "older": lambda: older(of_the_last_release()),
    "restored claims and keys": lambda: without(applied_since(), "Secret", *STOPPED),
    "older, after delete": lambda: older(without(applied_since(), "Secret", *STOPPED)),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_the_record_is_rebuilt_and_the_replica_set_stays_as_it_is(loss):
    state = LOSSES[loss]()
    assert "rebuilt from" in steps(accept(state))[0]
    state = accepted(state)
    assert final_replica_set(state) == of_the_last_release().stored_replica_set
    assert (state.stored_replica_set.number, state.stored_replica_set.compatibility, state.record.version) == (
        9,
        "7.0",
        "8.0.12",
    )


@pytest.mark.parametrize("loss", LOSSES)
def test_the_guards_hold_without_the_record(loss):
    state = LOSSES[loss]()
    with pytest.raises(Refusal, match=r"to 6\.0\.9 is a downgrade"):
        accept(asking(state, spec({"version": "6.0.9", "members": 5}, version="8.0.12")), confirmed=True)
    with pytest.raises(Refusal, match=r"cannot go back to 7\.0\.23"):
        accept(asking(state, spec(UPGRADED)), confirmed=True)
    shrinking = steps(appdb_plan(asking(state, spec({"version": "8.0.4"}, version="8.0.12"))))
    assert [each.partition("(remove ")[2] for each in shrinking if "(remove" in each] == ["om-db-4)", "om-db-3)"]


def test_no_later_step_acts_on_an_older_record():
    plan = appdb.AppDbStep().decide(None, asking(older(of_the_last_release()), spec()).extended(appdb.AppDbState))
    assert (plan.actions, plan.blocked) == ((), True)


@pytest.mark.parametrize(
    ("gone", "risk"),
    [
        (("Secret", *STOPPED), "which MongoDB wrote the data in data-om-db-0"),
        ((RECORD, *STOPPED), "which release of Ops Manager"),
        (("Secret",), "which MongoDB wrote the data"),
    ],
    ids=["only claims and keys", "and the configuration", "running"],
)
def test_data_that_nothing_describes_takes_the_user_s_word(gone, risk):
    state = without(of_the_last_release(), *gone)
    with pytest.raises(Refusal, match=f"{risk}.*confirm_change=MongoDBOpsManager/ns/om"):
        accept(state)
    assert accept(state, confirmed=True).actions


def test_agents_that_are_ahead_of_everything_stored_get_a_higher_number_and_lose_no_member():
    state = without(of_the_last_release(), "Secret")
    assert current_replica_set(state).number == 10
    with pytest.raises(Refusal, match="om-db-3, om-db-4 run, and the manifest does not have them"):
        accept(asking(state, spec({"version": "8.0.4"}, version="8.0.12")), confirmed=True)


def test_claims_alone_get_no_new_keys():
    state = replace(without(applied_since(), "Secret", *STOPPED), keys={})
    with pytest.raises(Refusal, match="om-gen-key is missing, and a new one would not open the data"):
        accept(state, confirmed=True)


def test_each_cluster_gets_its_index_back_in_whatever_order_it_is_listed():
    state = without(with_claims(running(spec(SPREAD))), RECORD)
    reordered = asking(state, spec(layout(c=1, a=2, b=2)))
    assert reordered.indexes.appdb == {"a": 0, "b": 1, "c": 2}
    assert not [each for each in steps(appdb_plan(reordered)) if not each.startswith("store")]
    with pytest.raises(Refusal, match="om-db-2-0 is in none of the listed clusters that answer"):
        accept(asking(state, spec(SPREAD), away={"c"}), confirmed=True)


def test_a_cluster_that_does_not_answer_is_not_taken_for_empty():
    with pytest.raises(Refusal, match="c may hold a deployment of this name"):
        accept(fresh(spec(SPREAD), away={"c"}))
    keyless = replace(asking(running(spec(SPREAD)), spec(SPREAD), away={"c"}), keys={})
    with pytest.raises(Refusal, match="a new one would not open the data in c"):
        accept(keyless)


REPLACEMENTS = [
    secret("om-gen-key", **{"gen.key": "n" * 24}),
    secret("om-db-keyfile", keyfile="bmV3"),
    secret("om-db-agent-password", password="new"),
]


def with_key(state, key):
    name = Ref.of(key).name
    return replace(state, keys={**state.keys, name: {**state.keys[name], "data": key["data"]}})


@pytest.mark.parametrize("key", REPLACEMENTS, ids=lambda key: Ref.of(key).name)
def test_a_replaced_key_is_refused_by_every_step_and_on_restored_claims(key):
    complaint = f"the Secret {Ref.of(key).name} is not the one"
    state = with_key(applied_since(), key)
    with pytest.raises(Refusal, match=complaint):
        accept(state)
    with pytest.raises(Refusal, match=complaint):
        appdb.AppDbStep().decide(None, state.extended(appdb.AppDbState))
    restored = without(state, "Secret", *STOPPED)
    with pytest.raises(Refusal, match=complaint):
        accept(restored)
    assert accept(accepted(restored, confirmed=True)).is_done


@pytest.mark.parametrize("key", REPLACEMENTS[1:], ids=lambda key: Ref.of(key).name)
def test_running_members_never_get_another_key_though_the_record_has_no_digest(key):
    with pytest.raises(Refusal, match=r"auth\.\w+ in the Secret om-db-config"):
        accept(with_key(of_the_last_release(), key), confirmed=True)


def test_a_key_can_be_replaced_while_there_is_no_data():
    state = accepted(fresh(spec()))
    assert accept(with_key(state, REPLACEMENTS[0])).actions


def test_a_claim_s_note_holds_no_setting_and_no_key():
    tuned = with_claims(running(spec({"additionalMongodConfig": {"net.tls.certificateKeyFilePassword": "hunter2"}})))
    note = json.dumps(accepted(tuned).central.claims["data-om-db-0"])
    assert "7.0.34" in note
    assert not [each for each in ("hunter2", "a2V5ZmlsZQ", 'agent-password\\"}', "k" * 24) if each in note]


def test_a_key_of_the_user_s_own_has_a_spare_copy():
    theirs = merged(KEYS[0], {"metadata": {"labels": None}})
    state = fresh(spec(), keys=[theirs, *KEYS[1:]])
    assert "create Secret ns/om-gen-key-copy" in steps(accept(state))
    lost = holding(fresh(spec(), keys=KEYS[1:]), objects=[secret("om-gen-key-copy", **{"gen.key": "k" * 24})])
    assert "create Secret ns/om-gen-key (from om-gen-key-copy)" in steps(accept(lost))
