"""A run under a saved plan does nothing that the plan has not shown."""

import json

import pytest

from tests.unit.support.small_cluster import manifest
from tests.unit.support.whole_runs import TeamCluster, config_map, web

PASSWORD = "correct-horse-battery"


def login(password):
    return manifest("v1", "Secret", "login", stringData={"password": password})


@pytest.fixture
def cluster():
    cluster = TeamCluster()
    assert cluster.apply_all([web(), config_map("notes")])["ready"]
    return cluster


def test_a_plan_writes_nothing_and_the_run_then_does_what_it_has_shown(cluster):
    wanted = [web(image="tomcat:11"), config_map("notes", a="2"), config_map("more")]
    plan = cluster.plan(wanted)
    assert cluster.writes == []
    assert plan["totals"] == {"created": 1, "changed": 2, "restarted": 1, "destroyed": 0}
    assert cluster.apply_all(wanted, plan_file=plan["published"]["daytwo_plan"])["ready"]
    assert cluster.plan(wanted, fail_on_changes=True)["has_changes"] is False


def test_fail_on_changes_fails_and_still_writes_the_files(cluster, tmp_path):
    files = [tmp_path / "new/plan.json", tmp_path / "plan.md"]
    result = cluster.plan(config_map("notes", a="2"), fail_on_changes=True, dest=list(map(str, files)))
    assert "fail_on_changes" in result["msg"]
    assert json.loads(files[0].read_text())["format"] == 1
    assert "data.a: 1 -> 2" in files[1].read_text()


@pytest.mark.parametrize("drift", ["another field", "the same field", "another object"])
def test_drift_is_refused_before_the_first_write(cluster, drift):
    wanted = [config_map("first"), config_map("notes", a="2"), web()]
    plan = cluster.saved_plan(wanted)
    if drift == "another object":
        cluster.remove("Service", "shop")
    else:
        cluster.apply_all(config_map("notes", **({"a": "3"} if drift == "the same field" else {"a": "1", "b": "1"})))
    result = cluster.apply_all(wanted, plan_file=plan)
    named = {"another field": "change to data.b", "the same field": "change to data.a"}
    assert named.get(drift, "create Service ns/shop") in result["msg"]
    assert cluster.writes == []


def test_drift_during_the_run_stops_it_before_that_action(cluster):
    wanted = [config_map("notes", a="2"), web()]
    plan = cluster.saved_plan(wanted)
    result = cluster.apply_all(wanted, plan_file=plan, after_the_start=lambda: cluster.remove("Service", "shop"))
    assert "stopped before it could create Service ns/shop" in result["msg"]
    assert cluster.names("Service") == []


def test_a_run_that_was_cut_short_goes_on_under_the_same_plan(cluster):
    wanted = [config_map("notes", a="2"), web(image="tomcat:11")]
    plan = cluster.saved_plan(wanted)
    cluster.apply_all(wanted[:1])
    assert cluster.apply_all(wanted, plan_file=plan)["ready"]
    assert "tomcat:11" in str(cluster.find("Deployment", "shop"))


@pytest.mark.parametrize(
    "other",
    [
        {"manifests": [login("another-password")]},
        {"manifests": [login(PASSWORD), config_map("more")]},
        {"manifests": [login(PASSWORD)], "manifest_set": "team"},
        {"manifests": [login(PASSWORD)], "adopt": ["Secret/ns/login"]},
    ],
)
def test_other_input_is_refused(cluster, other):
    plan = cluster.saved_plan([login(PASSWORD)])
    assert "made from other manifests" in cluster.apply_all(plan_file=plan, **other)["msg"]
    assert cluster.writes == []


def test_the_order_of_the_manifests_and_the_patience_are_no_other_input(cluster):
    plan = cluster.saved_plan([login(PASSWORD), web()])
    assert cluster.apply_all([web(), login(PASSWORD)], plan_file=plan, wait_timeout=5)["ready"]


def test_another_cluster_at_the_same_address_is_refused(cluster):
    plan = cluster.saved_plan(config_map("more"))
    assert "made for another cluster" in TeamCluster().apply_all(config_map("more"), plan_file=plan)["msg"]


def test_no_form_of_a_plan_has_a_secret_or_the_key_of_its_digest(cluster, tmp_path):
    cluster.apply_all(login("the-old-password"))
    wanted = [login(PASSWORD), config_map("notes", a="1", url=f"https://user:{PASSWORD}@db/")]
    cluster.plan(wanted, dest=[str(tmp_path / "plan.json"), str(tmp_path / "plan.md")])
    for text in (cluster.output, *(file.read_text() for file in tmp_path.iterdir())):
        assert "(hidden, changed)" in text
        for secret in (PASSWORD, "the-old-password", cluster.find("Namespace", "kube-system")["metadata"]["uid"]):
            assert secret not in text


def test_the_file_has_nothing_that_ansible_would_take_for_a_template(cluster):
    text = "{{{ a }} {% b %} {# c #}"
    plan = cluster.saved_plan(config_map("notes", a=text))
    assert [start for start in ("{{", "{%", "{#") if start in plan] == []
    assert json.loads(plan)["resources"][0]["actions"][0]["fields"][0]["after"] == text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("### Plan", "this is no plan"),
        ("[]", "this is no plan"),
        ('{"format": "1"}', "this is no plan"),
        ('{"format": 1,\n', "not valid JSON: Expecting property name enclosed in double quotes: line 2"),
        ('{"format": 2}', "has format 2"),
        ('{"format": 1}', "is damaged"),
    ],
)
def test_a_file_that_is_no_plan_is_refused(cluster, tmp_path, content, message):
    (file := tmp_path / "plan.json").write_text(content)
    assert message in cluster.apply_all(config_map("more"), plan_file=str(file))["msg"]


def test_a_plan_with_a_refusal_replaces_the_old_file_and_cannot_be_applied(cluster, tmp_path):
    file = str(tmp_path / "plan.json")
    wanted = [config_map("more"), web("second")]
    assert "node port 31000 is taken" in cluster.plan(wanted, dest=[file])["msg"]
    assert "that plan had errors" in cluster.apply_all(wanted, plan_file=file)["msg"]


@pytest.mark.parametrize(
    ("first", "second"), [(web(), web(image="tomcat:11")), (config_map("a"), config_map("a", b="2"))]
)
def test_the_plan_that_has_created_something_does_not_undo_a_later_edit(first, second):
    cluster = TeamCluster()
    plan = cluster.saved_plan(first)
    cluster.apply_all(first, plan_file=plan)
    cluster.apply_all(second)
    assert "the cluster has changed since the plan" in cluster.apply_all(first, plan_file=plan)["msg"]


def test_a_secret_that_has_left_the_manifests_is_not_shown_as_an_old_value():
    cluster = TeamCluster()
    source = manifest("v1", "Secret", "values", stringData={"TAG": "a-private-tag"})
    cluster.apply_all(web(image="tomcat:${TAG}"), flux_variables=[source])
    plan = cluster.saved_plan(web())
    assert ("spec.image: (hidden" in cluster.output, "a-private-tag" in plan + cluster.output) == (True, False)
    assert cluster.apply_all(web(), plan_file=plan)["ready"]


def app(*variables, **annotations):
    pod = {"metadata": {"annotations": annotations}, "spec": {"containers": [{"name": "a", "env": list(variables)}]}}
    return manifest("apps/v1", "Deployment", "app", spec={"replicas": 1, "template": pod})


@pytest.mark.parametrize("successors", [[], [{"name": "LICENCE", "value": "none"}], [{"name": "B", "value": "${T}"}]])
def test_the_same_holds_for_an_ordinary_object(successors):
    cluster = TeamCluster()
    old, new = (manifest("v1", "Secret", "values", stringData={"T": f"{age}-private-value"}) for age in ("old", "new"))
    cluster.apply_all(app({"name": "LICENCE", "value": "${T}"}), flux_variables=[old])
    plan = cluster.saved_plan(app(*successors), flux_variables=[new])
    assert ("LICENCE" in plan, "private-value" in plan + cluster.output) == (True, False)
    assert cluster.apply_all(app(*successors), flux_variables=[new], plan_file=plan)["ready"]


def test_a_charts_checksum_of_a_secret_is_hidden():
    cluster = TeamCluster()
    cluster.apply_all(app(**{"checksum/config": "0a" * 32}))
    cluster.plan(app(**{"checksum/config": "0b" * 32}))
    assert "checksum/config: (hidden) -> (hidden, changed)" in cluster.output


def with_a_password(password):
    return manifest("jaegertracing.io/v1", "Jaeger", "a", spec={"annotations": {"password": password}})


@pytest.mark.parametrize("holder", [login, with_a_password])
def test_a_hidden_value_that_has_changed_since_the_plan_is_not_overwritten(holder):
    cluster = TeamCluster()
    cluster.apply_all(holder("first-password"))
    plan = cluster.saved_plan(holder("second-password"))
    cluster.apply_all(holder("emergency-rotation"))
    assert "a hidden value has changed" in cluster.apply_all(holder("second-password"), plan_file=plan)["msg"]
    cluster.apply_all(holder("first-password"))
    assert cluster.apply_all(holder("second-password"), plan_file=plan)["ready"]


def test_a_refusal_before_the_plan_reaches_the_merge_request(cluster, tmp_path):
    assert cluster.plan(web(), prune=True, dest=[str(tmp_path / "plan.md")])["failed"]
    assert "# error: prune: it deletes what has left a set" in (tmp_path / "plan.md").read_text()


def test_a_file_name_that_tells_no_format_is_refused(cluster, tmp_path):
    assert "must end in .json" in cluster.plan(web(), dest=[str(tmp_path / "plan.txt")])["msg"]
