"""Eight faults that were reported against MongoDB's operator."""

from dataclasses import replace

import pytest

from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.objects import decoded, merged
from plugins.module_utils._engine.record_keys import as_json
from plugins.module_utils._opsmanager.appdb.immediate_changes import current_replica_set
from plugins.module_utils._opsmanager.steps import (
    acceptance,
    application,
    backup,
    teardown,
)
from plugins.module_utils._opsmanager.workloads import applying
from tests.unit.opsmanager.world import (
    CERTIFICATE,
    KEY,
    KEYS,
    REF,
    appdb_plan,
    as_stored,
    asking,
    at_goal,
    claim,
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


def accept(state):
    return acceptance.plan_acceptance(state)


def test_1_a_resource_made_again_on_old_data_keeps_its_keys_and_makes_no_first_user():
    stored = [merged(body, {"metadata": {"labels": {"daytwo.io/part": "keys"}}}) for body in KEYS]
    state = holding(running(spec()), objects=stored, claims=[claim("data-om-db-0")])
    deleting = teardown.TeardownState(ref=REF, clusters=state.clusters, confirmed=False)
    deleted = " ".join(each for each in steps(teardown.Teardown().decide(None, deleting)) if each.startswith("delete"))
    assert "delete StatefulSet ns/om-db" in deleted
    assert not [body for body in KEYS if body["metadata"]["name"] in deleted]

    claims = [claim(f"data-om-db-{ordinal}") for ordinal in range(3)]
    again = holding(fresh(spec()), claims=claims, appdb=as_json(state.stored_replica_set))
    assert steps(accept(again)) == ["store the spec", "store the digests of the keys"]
    assert not [each for each in steps(application.ApplicationStep().plan(again)) if "first user" in each]
    with pytest.raises(Refusal, match="om-gen-key is missing, and a new one would not open the data in data-om-db-0"):
        accept(replace(again, keys={}))


def test_2_the_old_daemons_are_gone_before_the_new_ones_start():
    state = asking(running(spec()), spec(version="8.0.12")).extended(backup.BackupState)
    plan = backup.BackupStep().plan(state)
    assert (plan.actions, plan.blocked) == ((), True), "not before the application"
    assert steps(plan)[:3] == [
        "delete StatefulSet ns/om-backup-daemon (for Ops Manager 8.0.12)",
        "stop Pod ns/om-backup-daemon-0 (for Ops Manager 8.0.12)",
        "create StatefulSet ns/om-backup-daemon",
    ]


@pytest.mark.parametrize("stored", ["1825361100800m", "1825361101"])
def test_3_a_size_with_a_fraction_equals_what_the_server_made_of_it(stored):
    state = running(spec({"podSpec": {"persistence": {"single": {"storage": "1.7Gi"}}}}))
    (workload,) = state.appdb_workloads
    wanted = objects_of(state)["StatefulSet", "om-db"]
    before = applying.as_applied([wanted], workload)
    workload.live["spec"]["volumeClaimTemplates"][0]["spec"]["resources"] = {"requests": {"storage": stored}}
    assert applying.as_applied([wanted], workload) == before


def test_4_a_certificate_that_is_rotated_in_a_rollout_keeps_the_older_ones_beside_it():
    given = spec({"security": {"certsSecretPrefix": "x", "tls": {"ca": "ca"}}})

    def rotated(state, text):
        pair = {"tls.crt": CERTIFICATE.format(text), "tls.key": KEY}
        inputs = [config_map("ca", **{"ca-pem": CERTIFICATE.format("ca")}), secret("x-om-db-cert", **pair)]
        if not state:
            return running(given, inputs)
        state = asking(state, given, inputs)
        bodies = [body for action in appdb_plan(state).actions for _cluster, body in written(action)]
        return holding(state, objects=map(as_stored, bodies), appdb=as_json(current_replica_set(state)))

    def certificates(state):
        return sorted(text.split("\n")[1] for text in decoded(state.central.live("Secret", "om-db-cert-pem")).values())

    mid_rollout = rotated(rotated(rotated(None, "first"), "second"), "third")
    assert certificates(mid_rollout) == ["ca", "first", "second", "third"]
    arrived = [at_goal(pod, mid_rollout.stored_replica_set.number) for pod in mid_rollout.central.pods.values()]
    at_rest = holding(mid_rollout, pods=arrived)
    assert certificates(rotated(at_rest, "fourth")) == ["ca", "fourth", "third"]


def test_5_a_cluster_with_members_cannot_be_dropped_from_the_list():
    state = running(spec(layout(a=2, b=2, c=1)))
    with pytest.raises(Refusal, match=r"c is no longer listed but still has members. Keep it with members: 0"):
        accept(asking(state, spec(layout(a=2, b=2))))
    emptying = steps(appdb_plan(asking(state, spec(layout(a=2, b=2, c=0)))))
    assert emptying[0] == "update the automation configuration (remove om-db-2-0)"
    assert "delete StatefulSet ns/om-db-2 in c (no longer wanted)" in emptying[1:]


def test_6_a_malformed_api_key_is_an_error_that_names_the_cause():
    hand_made = secret("ns-om-admin-key", user="admin", publicApiKey="1234")
    with pytest.raises(Refusal, match="Secret ns/ns-om-admin-key has no publicKey; it has publicApiKey, user"):
        accept(fresh(spec(), keys=[*KEYS, hand_made]))


def test_7_only_the_database_publishes_pods_that_are_not_ready():
    objects = objects_of(fresh(spec(externalConnectivity={"type": "LoadBalancer"})))
    publishes = {
        name: body["spec"].get("publishNotReadyAddresses", False)
        for (kind, name), body in objects.items()
        if kind == "Service"
    }
    assert publishes == {"om-db-svc": True, "om-svc": False, "om-svc-ext": False, "om-backup-daemon-svc": False}


def test_8_objects_in_member_clusters_are_owned_by_labels_and_deleted_by_name():
    state = running(spec(layout(a=2, b=1)))
    remote = [body for name in "ab" for body in state.clusters[name].existing.values()]
    assert all(body["metadata"]["labels"]["daytwo.io/name"] == "om" for body in remote)
    assert not any("ownerReferences" in body["metadata"] for body in remote)
    plan = teardown.Teardown().decide(None, teardown.TeardownState(ref=REF, clusters=state.clusters, confirmed=False))
    assert (
        len([each for each in steps(plan) if each.startswith("delete") and each.endswith((" in a", " in b"))])
        == len(remote)
        > 10
    )
