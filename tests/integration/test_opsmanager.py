"""One deployment's life on one cluster. Each test starts from what the one before left."""

import contextlib
import json

import pytest
import yaml
from pymongo.errors import OperationFailure

from tests.integration.opsmanager_support import (
    ACCESS_KEY,
    HANDLE,
    NAME,
    NAMESPACE,
    NEW,
    OLD,
    RECORD,
    SECRET_KEY,
    Database,
    bucket_keys,
    deployment,
    items,
    lose,
    secret_text,
    stand_in,
    with_stores,
    writing,
)
from tests.integration.plan_check import play
from tests.integration.support import eventually, four_runs, ok, refusal
from tests.lab.playbooks import command, start
from tests.lab.processes import kubectl

FAULTS = {
    "page": 2,
    "reads": [503, *[None] * 5, "drop", *[None] * 6],
    "writes": [502, "drop", None, 409, "drop after", None, None],
}


def manifests(appdb_version=OLD, members=3, **spec):
    return deployment(appdb={"version": appdb_version, "members": members}, **{"version": "7.0.23", **spec})


def killed_at(pattern, playbook, manifests):
    start(command(playbook, manifests=manifests)).read_until(pattern).kill(whole_tree=True)


@pytest.fixture
def database():
    with contextlib.closing(Database()) as opened:
        yield opened


@pytest.fixture(scope="module")
def older():
    """The record from before the upgrade."""
    return {}


def test_a_manifest_becomes_a_replica_set_that_takes_a_majority_write():
    _check, real = four_runs(manifests())
    order = [f"{NAME}-db", NAME]
    assert [each.rpartition("/")[2] for each in real.actions if each.startswith("create StatefulSet")] == order
    with contextlib.closing(Database()) as database:
        assert sorted(database.members().values()) == ["PRIMARY", "SECONDARY", "SECONDARY"]
        assert database.write("first") == "first"
        database.options = {}
        with (
            database.connect(database.addresses()[database.primary_pod()]) as anonymous,
            pytest.raises(OperationFailure),
        ):
            anonymous.test.writes.find_one()
    (status,) = ok(play("status", manifests=manifests())).stats["daytwo_status"]
    phases = [status[part]["phase"] for part in ("applicationDatabase", "opsManager", "monitoring", "backup")]
    assert phases == ["Running", "Running", "Running", "Disabled"]
    eventually(lambda: [len(each.get("pinged", ())) for each in stand_in("data")["groups"].values()] == [3])


def test_backup_converges_through_pages_and_faults_and_shows_no_secret(tmp_path):
    wanted = tmp_path / "manifests.yaml"  # at -vvvv, Ansible itself prints its command line
    wanted.write_text(yaml.safe_dump_all([bucket_keys(), *manifests(**with_stores("a", "b", "c"))]))
    stand_in("faults", **FAULTS)
    runs = [ok(play("apply", "-vvvv", "--diff", *check, manifests=wanted)) for check in (["--check"], [], [])]
    assert [bool(run.changed) for run in runs] == [True, True, False]
    assert {"reads 503", "reads drop", "writes 409", "writes 502", "writes drop after"} <= set(
        stand_in("faults")["injected"]
    )
    data = stand_in("data")
    assert {kind: sorted(stores) for kind, stores in data["stores"].items() if stores} == {
        "oplog/mongoConfigs": ["oplog"],
        "snapshot/s3Configs": ["a", "b", "c"],
    }
    assert [each["labels"] for each in data["daemons"].values()] == [["lab"]]
    passwords = [secret_text(f"{NAME}-db-{name}", "password") for name in ("om-password", "agent-password")]
    keys = [*data["keys"].values(), *(key for group in data["groups"].values() for key in group["keys"])]
    for secret in (ACCESS_KEY, SECRET_KEY, *passwords, *keys, secret_text(f"{NAME}-db-keyfile", "keyfile")):
        assert not [line for run in runs for line in run.output.splitlines() if secret in line]


def test_members_go_to_five_and_back_one_at_a_time_though_runs_are_killed(database):
    with writing():
        killed_at("add ops-manager-db-3", "apply", manifests(members=5))
        grown = ok(play("apply", manifests=manifests(members=5)))
        assert sorted(database.members().values()) == ["PRIMARY", *["SECONDARY"] * 4]
        assert "add ops-manager-db-4" in grown.output
        _check, shrunk = four_runs(manifests())
    removals = [each.partition("(")[2] for each in shrunk.actions if "(remove" in each]
    assert removals == ["remove ops-manager-db-4)", "remove ops-manager-db-3)"]
    assert sorted(database.members()) == sorted(database.addresses()) == [f"{NAME}-db-{n}" for n in range(3)]


def test_the_upgrade_goes_database_application_daemons_and_loses_no_write(database, older):
    older.update(items("secrets")[RECORD]["data"])
    backup = with_stores("a", "b", "c")
    ok(play("apply", manifests=[bucket_keys(), *manifests(**backup)]))
    upgraded, primary = manifests(NEW, version="8.0.12", **backup), database.primary_pod()
    with writing():
        killed_at("MongoDB 7.0.34-ent to 8.0.23-ent", "opsmanager_upgrade", upgraded)
        run = ok(play("opsmanager_upgrade", manifests=upgraded))
    assert (database.versions(), database.compatibility()) == ({"8.0.23"}, "7.0")
    born = {name: pod["metadata"]["creationTimestamp"] for name, pod in items("pods").items()}
    assert sorted(born, key=born.get)[2:] == [primary, f"{NAME}-0", f"{NAME}-backup-daemon-0"]
    assert f"delete StatefulSet mongodb/{NAME}-backup-daemon (for Ops Manager 8.0.12)" in run.actions


@pytest.mark.parametrize(
    ("wanted", "complaint"),
    [(manifests(NEW), "cannot go back to 7.0.23"), (manifests(OLD, version="8.0.12"), "is a downgrade")],
    ids=["application", "database"],
)
def test_a_downgrade_is_refused(wanted, complaint):
    assert complaint in refusal(play("opsmanager_upgrade", manifests=wanted))


@pytest.mark.parametrize("loss", ["older", "deleted, with no notes on the claims"])
def test_a_lost_record_is_rebuilt_and_no_member_notices(loss, older, database):
    def untouched():
        pods = {pod["metadata"]["uid"] for pod in items("pods").values()}
        return pods, secret_text(f"{NAME}-db-config", "cluster-config.json"), database.compatibility()

    before, backup = untouched(), with_stores("a", "b", "c")
    if loss == "older":
        kubectl("-n", NAMESPACE, "patch", "secret", RECORD, "--type=merge", "-p", json.dumps({"data": older}))
    else:
        lose(RECORD)
        kubectl("-n", NAMESPACE, "annotate", "pvc", "--all", "daytwo.io/data-")
    assert "is a downgrade" in refusal(play("apply", manifests=manifests(OLD, version="8.0.12", **backup)))
    assert ok(play("apply", manifests=manifests(NEW, version="8.0.12", **backup))).says("is rebuilt from")
    assert untouched() == before


def test_a_deleted_key_stays_and_a_replaced_one_reaches_no_member():
    wanted, keyfile = manifests(NEW, version="8.0.12", **with_stores("a", "b", "c")), f"{NAME}-db-keyfile"

    def put(text):
        kubectl("-n", NAMESPACE, "patch", "secret", keyfile, "-p", json.dumps({"stringData": {"keyfile": text}}))

    kubectl("-n", NAMESPACE, "delete", "secret", keyfile, "--wait=false")
    right = secret_text(keyfile, "keyfile")
    put("YW5vdGhlcg")
    assert "is not the one that the members run with" in refusal(play("apply", manifests=wanted))
    put(right)


def test_keys_and_data_outlive_deletion():
    wanted = [bucket_keys(), *manifests(NEW, version="8.0.12")]
    before = {name: each["data"] for name, each in items("secrets", "-l", "daytwo.io/part=keys").items()}
    assert ok(play("delete", manifests=wanted)).says(f"confirm_delete={HANDLE}")
    assert not items("pods,statefulsets,services")
    lose(RECORD)
    assert "cannot go back to 7.0.23" in refusal(play("apply", manifests=manifests(NEW)), writes_nothing=False)
    assert "with the first user" not in ok(play("apply", manifests=wanted)).output
    assert {name: each["data"] for name, each in items("secrets", "-l", "daytwo.io/part=keys").items()} == before
    with contextlib.closing(Database()) as database:
        assert ("first" in database.stored(), database.compatibility()) == (True, "7.0")
    ok(play("delete", manifests=wanted, confirm_delete=HANDLE))
    assert not items("pods,statefulsets,services,secrets,pvc")
