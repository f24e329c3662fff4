"""Ops Manager over three Kubernetes clusters whose power is cut. east is the central one."""

import contextlib
import json

import pytest
from pymongo import WriteConcern

from tests.integration.opsmanager_support import HANDLE, NAME, Database, deployment, given, items, stand_in, writing
from tests.integration.plan_check import in_both_modes, play
from tests.integration.support import eventually, four_runs, ok, refusal
from tests.lab import mesh
from tests.lab.layout import KUBECONFIG
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long
EAST, WEST, NORTH = mesh.CLUSTERS.values()


def spread(configuration=None, **members):
    layout = [{"clusterName": name, "members": count} for name, count in members.items()]
    return deployment("opsmanager-multi-cluster", {"clusterSpecList": layout}, configuration=configuration or {})


def members(*clusters):
    with contextlib.closing(Database(*clusters)) as database:
        return {
            name.removesuffix("-svc").removeprefix(f"{NAME}-db-"): state for name, state in database.members().items()
        }


def test_the_example_spreads_over_three_clusters_with_no_owner_across_them():
    check, _real = four_runs(spread(east=2, west=2, north=1))
    assert "survives the loss of: east; west; north" in check.output
    assert sorted(members(EAST, WEST, NORTH)) == ["0-0", "0-1", "1-0", "1-1", "2-0"]
    assert sorted(items("statefulsets", cluster=WEST)) == [f"{NAME}-1", f"{NAME}-1-backup-daemon", f"{NAME}-db-1"]
    for cluster in (WEST, NORTH):
        found = items("statefulsets,services,secrets,roles", cluster=cluster)
        assert not [name for name, each in found.items() if each["metadata"].get("ownerReferences")]
    eventually(
        lambda: (
            [len(each.get("pinged", ())) for each in stand_in("data", EAST, f"{NAME}-0-0")["groups"].values()] == [5]
        )
    )


def test_the_members_can_come_from_a_kubeconfig_secret(tmp_path):
    everything = json.loads(KUBECONFIG.read_text())
    (central := tmp_path / "kubeconfig").write_text(json.dumps({**everything, "contexts": everything["contexts"][:1]}))
    wanted = spread(east=2, west=2, north=1)
    assert "there is no context north" in refusal(play("apply", manifests=wanted, kubeconfig=central))
    stored = given("Secret", "mongodb-enterprise-operator-multi-cluster-kubeconfig", kubeconfig=json.dumps(everything))
    run = ok(play("apply", manifests=[stored, *wanted], kubeconfig=central))
    assert (len(run.actions), run.stats["daytwo_status"][0]["unreachable"]) == (1, [])


def test_two_two_one_keeps_a_primary_and_apply_converges_the_other_two():
    changed = spread({"mms.replyToEmailAddr": "ops@example.com"}, east=3, west=2, north=1)
    with writing(EAST, NORTH) as acknowledged:
        eventually(lambda: len(acknowledged) > 10)
        mesh.cut("west")
        before = len(acknowledged)
        run = ok(play("apply", manifests=changed))
        assert len(acknowledged) > before + 10
    assert run.says("west is left as it is")
    assert members(EAST, NORTH)["0-2"] == "SECONDARY"
    assert "ops@example.com" in json.dumps(items("pods", cluster=EAST)[f"{NAME}-0-0"])
    assert ok(play("apply", manifests=changed)).changed == 0
    assert "nothing needs forcing" in refusal(
        play("opsmanager_recover", manifests=changed, lost_clusters="west", confirm_recovery=HANDLE)
    )
    mesh.restore("west")
    ok(play("apply", manifests=changed))
    assert "ops@example.com" in json.dumps(items("pods", cluster=WEST)[f"{NAME}-1-0"])
    assert sorted(members(EAST, WEST, NORTH).values()) == ["PRIMARY", *["SECONDARY"] * 5]


def test_a_cluster_leaves_only_by_way_of_zero_members():
    assert "north is no longer listed but still has members" in refusal(play("apply", manifests=spread(east=3, west=2)))
    ok(play("apply", manifests=spread(east=3, west=2, north=0)))
    run = ok(play("apply", manifests=spread(east=3, west=2)))
    assert run.says("losing east costs the application database its majority")
    assert sorted(members(EAST, WEST)) == ["0-0", "0-1", "0-2", "1-0", "1-1"]
    assert not items("statefulsets,pods", cluster=NORTH)


def test_three_two_loses_its_majority_with_the_first_cluster_and_is_recovered():
    wanted, from_west = spread(east=3, west=2), {"context": "west"}
    with contextlib.closing(Database(EAST, WEST)) as database:
        database.primary().test.writes.with_options(write_concern=WriteConcern(w=5)).insert_one({"_id": "before"})
    mesh.cut("east")
    with contextlib.closing(Database(WEST)) as database:
        eventually(
            lambda: (
                not any(
                    database.connect(each).admin.command("hello")["isWritablePrimary"]
                    for each in database.addresses().values()
                )
            )
        )
        assert "run opsmanager_recover" in refusal(play("apply", manifests=wanted, **from_west), writes_nothing=False)
        assert f"confirm_recovery={HANDLE}" in refusal(
            play("opsmanager_recover", manifests=wanted, lost_clusters="east", **from_west)
        )
        ok(
            in_both_modes(
                "opsmanager_recover", manifests=wanted, lost_clusters="east", confirm_recovery=HANDLE, **from_west
            )
        )
        assert (database.write("after"), "before" in database.stored()) == ("after", True)
    assert sorted(members(WEST)) == ["1-0", "1-1"]
    assert stand_in("data", WEST, f"{NAME}-1-0")["users"] == ["admin@example.com"]
    assert ok(play("apply", manifests=wanted, **from_west)).changed == 0


def test_the_lost_cluster_joins_again_only_with_new_claims():
    wanted = spread(east=3, west=2)
    mesh.restore("east")
    # From the old central cluster, whose record is from before the recovery.
    assert ok(play("apply", manifests=wanted)).says("east stays out of the replica set")
    assert sorted(members(WEST)) == ["1-0", "1-1"]
    assert not [name for name in items("pods", cluster=EAST) if "-db-" in name]
    kubectl("-n", "mongodb", "delete", "pvc", "--all", cluster=EAST)
    ok(play("apply", manifests=wanted))
    assert sorted(members(EAST, WEST).values()) == ["PRIMARY", *["SECONDARY"] * 4]
    with contextlib.closing(Database(EAST, WEST)) as database:
        assert {"before", "after"} <= database.stored()


def test_a_deleted_central_namespace_takes_no_key_and_no_other_cluster_s_member():
    kubectl("delete", "namespace", "mongodb", "--wait=false", cluster=EAST)
    eventually(lambda: not items("statefulsets,pods", cluster=EAST), 120)
    assert f"{NAME}-gen-key" in items("secrets", cluster=EAST)
    assert "The deployment is not deleted" in refusal(play("delete", manifests=spread(east=3, west=2)[-1:]))
    assert f"{NAME}-db-1-0" in items("pods", cluster=WEST)


def test_delete_reaches_every_cluster():
    ok(play("delete", manifests=spread(east=3, west=2), confirm_delete=HANDLE, context="west"))
    for cluster in (EAST, WEST, NORTH):
        assert not items("statefulsets,pods,pvc,services,secrets", "-l", "daytwo.io/name", cluster=cluster)
