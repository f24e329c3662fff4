"""The rarer changes to a running deployment, and the way back from wrong ones."""

import contextlib
import copy
import ssl

import pytest

from tests.integration.opsmanager_support import (
    NAME,
    NAMESPACE,
    NEW,
    OLD,
    QUICK,
    Database,
    deployment,
    given,
    items,
    new_authority,
    stand_in,
    writing,
)
from tests.integration.plan_check import AS_MODULE, play
from tests.integration.support import eventually, four_runs, ok, refusal
from tests.lab import images
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long
PERSISTENCE = {"multiple": {"data": {"storage": "1.7Gi"}}}


def manifests(appdb=None, **spec):
    pod_spec = {**QUICK["podSpec"], "persistence": PERSISTENCE, **(appdb or {}).get("podSpec", {})}
    return deployment(appdb={"version": OLD, **(appdb or {}), "podSpec": pod_spec}, **spec)


def born():
    return {name: pod["metadata"]["creationTimestamp"] for name, pod in items("pods").items() if "-db-" in name}


def test_a_size_with_a_fraction_converges_on_separate_claims():
    four_runs(manifests(externalConnectivity={"type": "NodePort", "port": 30880}))
    assert sorted(name.partition("-")[0] for name in items("pvc")) == [*["data"] * 3, *["journal"] * 3, *["logs"] * 3]
    assert items("services")[f"{NAME}-svc-ext"]["spec"]["ports"][0]["nodePort"] == 30880


def test_a_claim_grows_only_where_its_class_allows():
    larger = manifests({"podSpec": {"persistence": {"multiple": {"data": {"storage": "2Gi"}}}}})
    assert "resize" in refusal(play("apply", manifests=larger), writes_nothing=False)
    kubectl("patch", "storageclass", "standard", "-p", '{"allowVolumeExpansion": true}')
    four_runs(larger)
    assert items("pvc")[f"data-{NAME}-db-2"]["spec"]["resources"]["requests"] == {"storage": "2Gi"}


def test_a_misspelt_override_changes_nothing():
    wrong = manifests(statefulSet={"spec": {"template": {"spec": {"nodeSelecter": {"disk": "fast"}}}}})
    run = play("apply", manifests=wrong)
    assert "nodeSelecter" in refusal(run, writes_nothing=False)
    assert all("dryRun=All" in write.uri for write in run.writes)


def test_a_new_template_restarts_the_secondaries_first():
    with contextlib.closing(Database()) as database, writing():
        primary = database.primary_pod()
        _check, real = four_runs(manifests({"podSpec": {"memory": "2Gi"}}))
    restarted = [each.split()[2].partition("/")[2] for each in real.actions if each.startswith("restart Pod")]
    assert (len(set(restarted)), restarted[-1]) == (3, primary)
    assert sorted(born(), key=born().get) == restarted


@pytest.mark.parametrize(
    ("wrong", "complaint"),
    [
        (
            {"additionalMongodConfig": {**QUICK["additionalMongodConfig"], "storage.jornal": True}},
            "Unrecognized option",
        ),
        ({"agent": {"startupOptions": {"noSuchFlag": 1}}}, "flag provided but not defined"),
        ({"version": "8.0.99-ent"}, "cannot pull the image"),
    ],
    ids=["mongod setting", "agent flag", "version"],
)
def test_a_wrong_change_stops_at_one_member_and_the_old_manifest_mends_it(wrong, complaint):
    absent = {"quay.io/mongodb/mongodb-enterprise-server:8.0.99-*": "localhost/lab/absent:1"}
    with writing():
        run = play("apply", manifests=manifests(wrong), image_overrides=images.overrides() | absent)
        assert complaint in refusal(run, writes_nothing=False)
        assert (
            sum(
                all(each["ready"] for each in pod["status"]["containerStatuses"])
                for name, pod in items("pods").items()
                if "-db-" in name
            )
            == 2
        )
        ok(play("apply", manifests=manifests()))


def test_a_password_of_the_user_s_own_is_taken_as_typed():
    password = "p@ss:w/rd\u00a0$(HOME) \ufb01n\u00e9%41"
    wanted = manifests({"passwordSecretKeyRef": {"name": "own"}})
    four_runs([given("Secret", "own", password=f"{password}\n"), *wanted])
    with contextlib.closing(Database(password=password)) as database:
        assert database.write("own") == "own"
    ok(play("apply", manifests=manifests()))


def test_tls_is_turned_on_rotated_and_turned_off_with_the_database_up(tmp_path):
    issue = new_authority(tmp_path)
    security = {"certsSecretPrefix": "lab", "tls": {"ca": "ca"}}
    wanted = manifests({"security": security}, security=copy.deepcopy(security))
    with contextlib.closing(Database()) as plain:
        before = plain.stored()
    run = ok(play("apply", manifests=[*issue(), *wanted]))
    application = f"update StatefulSet {NAMESPACE}/{NAME} (its pods restart)"
    steps = [each for each in run.actions if "(TLS mode" in each or each == application]
    assert [each.split()[-1] for each in steps] == ["allowTLS)", "preferTLS)", "restart)", "requireTLS)"]
    with contextlib.closing(Database()) as plain, pytest.raises(Exception, match="no primary"):
        plain.primary()

    renewed = issue()
    with writing(tls=True, tlsInsecure=True):
        four_runs([*renewed, *wanted])
    with contextlib.closing(Database(tls=True, tlsInsecure=True)) as database:
        served = {ssl.get_server_certificate((address, 27017)) for address in database.addresses().values()}
    assert served == {renewed[1]["stringData"]["tls.crt"]}
    stand_in("data", groups={key: {**group, "pinged": []} for key, group in stand_in("data")["groups"].items()})
    eventually(lambda: [len(each["pinged"]) for each in stand_in("data")["groups"].values()] == [3], 150)

    ok(play("apply", manifests=manifests()))
    with contextlib.closing(Database()) as plain:
        assert before < plain.stored()
    assert ok(play("apply", manifests=manifests())).changed == 0


def test_the_compatibility_version_follows_the_last_member_when_asked():
    matching = manifests({"version": NEW, "featureCompatibilityVersion": "AlwaysMatchVersion"})
    _check, real = four_runs(matching, "opsmanager_upgrade", **AS_MODULE)
    reasons = [each.partition("(")[2] for each in real.actions if "automation configuration" in each]
    assert reasons == [f"MongoDB {OLD} to {NEW})", "feature compatibility version 8.0)"]
    with contextlib.closing(Database()) as database:
        assert (database.versions(), database.compatibility()) == ({"8.0.23"}, "8.0")


def test_a_disabled_process_pauses_the_work():
    paused = {**QUICK["automationConfig"], "processes": [{"name": f"{NAME}-db-2", "disabled": True}]}
    run = ok(play("apply", manifests=manifests({"version": NEW, "members": 4, "automationConfig": paused})))
    assert f"waiting for automationConfig to enable {NAME}-db-2 again" in run.output
    with contextlib.closing(Database()) as database:
        eventually(lambda: "not reachable" in database.members()[f"{NAME}-db-2"])
        assert len(database.members()) == 3
        ok(play("apply", manifests=manifests({"version": NEW})))
        assert database.members()[f"{NAME}-db-2"] in ("PRIMARY", "SECONDARY")


def test_nine_members_have_seven_votes():
    ok(play("apply", manifests=manifests({"version": NEW, "members": 9})))
    with contextlib.closing(Database()) as database:
        config = database.primary().admin.command("replSetGetConfig")["config"]
    assert [(each["votes"], each["priority"]) for each in config["members"]] == [(1, 1)] * 7 + [(0, 0)] * 2
