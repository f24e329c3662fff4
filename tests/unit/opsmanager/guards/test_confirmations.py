"""One confirm_change answers every question of a run, so each is shown, and no key is lost to it."""

import functools
from dataclasses import replace

import pytest

from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.objects import Ref, decoded
from plugins.module_utils._engine.safety import holds
from plugins.module_utils._opsmanager.backup import store_sync
from plugins.module_utils._opsmanager.clusters.cluster import KubernetesCluster
from plugins.module_utils._opsmanager.steps import (
    acceptance,
    appdb,
)
from tests.unit.opsmanager.backup import test_evidence as backups
from tests.unit.opsmanager.model.test_lost_state import (
    REPLACEMENTS,
    SPREAD,
    STOPPED,
    accept,
    applied_since,
    with_claims,
    with_key,
    without,
)
from tests.unit.opsmanager.world import (
    CERTIFICATE,
    KEY,
    KEYS,
    RECORD,
    REF,
    asking,
    config_map,
    fresh,
    holding,
    running,
    secret,
    spec,
    steps,
    stored_by,
    written,
)

EMPTY, REPLACED, COPY = "would start with no data", "om-gen-key is not the one", "differs from its copy in a"


@functools.cache
def with_two_clusters_rebuilt():
    state = with_claims(running(spec(SPREAD)))
    for _stage in range(4):
        state = stored_by(accept(state), state)
    return replace(
        state, clusters={**state.clusters, **{name: KubernetesCluster(name=name, owner=REF) for name in "bc"}}
    )


def without_claims():
    state = without(applied_since(), *STOPPED)
    return replace(state, clusters={"": replace(state.central, claims={})})


def appdb_step(state):
    return appdb.AppDbStep().decide(None, state.extended(appdb.AppDbState))


@pytest.mark.parametrize("step", [accept, appdb_step])
def test_all_risks_are_in_one_refusal_and_each_is_a_warning_once_confirmed(step):
    state = with_key(with_two_clusters_rebuilt(), REPLACEMENTS[0])
    with pytest.raises(Refusal, match=f"{EMPTY}.*{REPLACED}.*{COPY}, and the copy is the one.*confirm_change"):
        step(state)
    warnings = step(replace(state, is_change_confirmed=True)).warnings
    assert [sum(risk in each for each in warnings) for risk in (EMPTY, REPLACED, COPY)] == [1, 1, 1]


def test_a_risk_that_the_run_ends_is_the_reason_of_the_action_that_ends_it():
    """A real run reports the warnings of its last look only."""
    assert REPLACED in steps(accept(with_key(applied_since(), REPLACEMENTS[0]), confirmed=True))[0]
    assert "c may hold a deployment" in steps(accept(fresh(spec(SPREAD), away={"c"}), confirmed=True))[0]


def test_a_copy_that_is_overwritten_is_first_kept_under_another_name():
    state = with_key(with_two_clusters_rebuilt(), REPLACEMENTS[0])
    plan = accept(state, confirmed=True)
    actions = [each for each in (*plan.actions, *plan.later) if each.verb != "protect"]
    keeping, overwriting = (each for each in actions if "om-gen-key" in each.target and " in a" in each.target)
    ((cluster, kept),) = written(keeping)
    assert (cluster, decoded(kept), holds.is_held(kept)) == ("a", {"gen.key": "k" * 24}, True)
    assert Ref.of(kept).name in overwriting.reason
    again = steps(accept(holding(state, "a", objects=[kept]), confirmed=True))
    assert (str(keeping) in again, str(overwriting) in again) == (False, True)


def test_an_empty_majority_takes_consent_while_the_cluster_with_the_data_is_away():
    with pytest.raises(Refusal, match=EMPTY):
        accept(asking(with_two_clusters_rebuilt(), spec(SPREAD), away={"a"}))


@pytest.mark.parametrize("step", [accept, appdb_step])
def test_a_database_that_has_run_starts_without_its_claims_only_with_consent(step):
    with pytest.raises(Refusal, match=r"has run, and its claims are missing.*confirm_change"):
        step(without_claims())
    assert "create StatefulSet ns/om-db" in steps(appdb_step(replace(without_claims(), is_change_confirmed=True)))


def test_the_keys_are_guarded_while_the_claims_are_yet_to_be_restored():
    with pytest.raises(Refusal, match=REPLACED):
        accept(with_key(without_claims(), REPLACEMENTS[0]))
    keyless = replace(without_claims(), keys={Ref.of(each).name: each for each in KEYS[1:]})
    with pytest.raises(Refusal, match="om-gen-key is missing"):
        accept(keyless)
    assert "create Secret ns/om-gen-key" in steps(accept(keyless, confirmed=True))


@pytest.mark.parametrize(
    ("given", "risk"),
    [(backups.with_store(**backups.MOVES[0][0]), "the bucket changes"), (spec(), "store a leaves the spec")],
    ids=["moved", "removed"],
)
def test_a_question_about_a_store_is_asked_with_the_others(given, risk):
    state = asking(without(backups.in_step(True)[0], *STOPPED), given, backups.INPUTS)
    state = state.extended(acceptance.InstanceState)
    with pytest.raises(Refusal, match=f"claims are missing.*{risk}"):
        acceptance.InstanceStep().decide(None, state)
    plan = acceptance.InstanceStep().decide(None, replace(state, is_change_confirmed=True))
    assert [each for each in plan.warnings if risk in each]


def test_the_backup_step_asks_about_all_stores_at_once():
    state, live = backups.in_step(True)
    state = holding(state, stores={**state.record.values["stores"], "s3Stores/b": {}})
    state = asking(state, backups.with_store(**backups.MOVES[0][0]), backups.INPUTS)
    shown = {"s3Stores/a": live, "s3Stores/b": {}}
    with pytest.raises(Refusal, match=r"the bucket changes.*whether the S3 snapshot store b holds"):
        store_sync.plan(state, backups.wanted(state), shown)
    plan = store_sync.plan(replace(state, is_change_confirmed=True), backups.wanted(state), shown)
    assert [each for each in steps(plan) if each.startswith("delete") and "does not say whether" in each]


def test_the_way_to_remove_a_leftover_deployment_lets_go_of_its_secrets():
    state = holding(holding(fresh(spec(SPREAD)), origin="mine"), "c", origin="other", objects=[holds.held(KEYS[0])])
    with pytest.raises(Refusal, match=f"in c: kubectl -n ns patch secret/om-gen-key secret/{RECORD} -p"):
        accept(state)


@pytest.mark.parametrize(
    ("trusted", "wanted", "pauses"), [("a", "b", True), ("a", "a", False), ("a", "ab", False), ("ab", "b", False)]
)
def test_the_plan_says_that_monitoring_pauses_for_a_new_authority_of_ops_manager(trusted, wanted, pauses):
    def bundle(names):
        return "".join(map(CERTIFICATE.format, names))

    given = spec(security={"certsSecretPrefix": "p", "tls": {"ca": "ca"}})
    inputs = [
        secret("p-om-cert", **{"tls.crt": bundle("c"), "tls.key": KEY}),
        config_map("ca", **{"mms-ca.crt": bundle(wanted)}),
    ]
    state = holding(fresh(given, inputs), objects=[secret("om-db-monitoring-config", **{"x.pem": bundle(trusted)})])
    assert any("monitoring pauses" in each for each in accept(state).warnings) == pauses
