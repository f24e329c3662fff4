"""Pruning deletes what has left its set, and nothing else."""

import json
import re

import pytest
import yaml

from plugins.module_utils._core.files import kustomize
from plugins.module_utils._core.objects import merged
from tests.unit.support.small_cluster import manifest
from tests.unit.support.whole_runs import TeamCluster, config_map, web

KEPT = config_map("kept")
PRUNING = {"manifest_set": "team", "prune": True}


def users_config_maps(cluster):
    return [name for name in cluster.names("ConfigMap") if not name.startswith("daytwo-set-")]


def members(cluster):
    return [
        each["metadata"]["name"] for each in json.loads(cluster.find("ConfigMap", "daytwo-set-team")["data"]["members"])
    ]


@pytest.fixture
def cluster():
    cluster = TeamCluster()
    assert cluster.apply_all([KEPT, config_map("leaving"), web()], manifest_set="team")["ready"]
    return cluster


def test_what_has_left_stays_until_pruning_is_asked_for(cluster):
    cluster.apply_all(KEPT, manifest_set="team")
    assert cluster.writes == []
    plan = cluster.saved_plan(KEPT, **PRUNING)
    assert "ElasticWeb ns/shop, which has left the set\n-   delete" in cluster.output
    result = cluster.apply_all(KEPT, plan_file=plan, **PRUNING)
    assert [(each["name"], each["pruned"]) for each in result["resources"]] == [("shop", True)]
    assert (users_config_maps(cluster), cluster.names("Deployment"), members(cluster)) == (["kept"], [], ["kept"])
    cluster.apply_all(KEPT, **PRUNING)
    assert cluster.writes == []


def test_what_another_set_has_too_only_leaves_this_one(cluster):
    cluster.apply_all([config_map("leaving"), config_map("theirs")], manifest_set="other")
    cluster.apply_all(config_map("in-no-set"))
    assert cluster.apply_all([KEPT, web()], **PRUNING)["ready"]
    assert "is in the set other too" in cluster.output
    assert (users_config_maps(cluster), members(cluster)) == (
        ["in-no-set", "kept", "leaving", "theirs"],
        ["kept", "shop"],
    )


def test_a_list_cannot_have_anything_pruned_in_another_namespace(cluster):
    cluster.apply_all(config_map("elsewhere", "other"))
    data = cluster.find("ConfigMap", "daytwo-set-team")["data"]
    data["members"] = json.dumps([*json.loads(data["members"]), manifest("v1", "ConfigMap", "elsewhere", "other")])
    cluster.apply_all(KEPT, **PRUNING)
    assert users_config_maps(cluster) == ["elsewhere", "kept"]


def test_what_delete_has_removed_is_no_member_any_more(cluster):
    cluster.delete_all([config_map("leaving"), web()])
    cluster.apply_all([config_map("leaving"), web()])
    cluster.apply_all(KEPT, **PRUNING)
    assert (users_config_maps(cluster), cluster.names("Deployment")) == (["kept", "leaving"], ["shop"])


def test_the_guards_of_delete_hold_and_a_kept_object_waits_for_its_confirmation(cluster):
    claim = manifest("v1", "PersistentVolumeClaim", "data")
    cluster.apply_all([KEPT, claim, manifest("v1", "Secret", "key", stringData={"a": "b"})], manifest_set="team")
    cluster.plan(KEPT, **PRUNING)
    assert "Secret ns/key: kept, because data that stays in the namespace may need it" in cluster.output
    cluster.apply_all(KEPT, **PRUNING)
    assert (cluster.names("Secret"), members(cluster)) == (["key"], ["kept", "key"])
    cluster.apply_all(KEPT, confirm_delete=["Secret/ns/key"], **PRUNING)
    assert (cluster.names("Secret"), cluster.names("PersistentVolumeClaim")) == ([], ["data"])


def test_an_account_under_which_a_resource_runs_is_kept(cluster):
    cluster.apply_all([KEPT, web(), manifest("v1", "ServiceAccount", "daemons")], **PRUNING)
    cluster.find("Deployment", "shop")["spec"]["template"]["spec"]["serviceAccountName"] = "daemons"
    cluster.apply_all([KEPT, web()], **PRUNING)
    assert ("could start no pod without it" in cluster.output, cluster.names("ServiceAccount")) == (True, ["daemons"])
    cluster.apply_all(KEPT, **PRUNING)
    assert cluster.names("ServiceAccount") == []


def jaeger(**spec):
    return manifest("jaegertracing.io/v1", "Jaeger", "main", spec=spec)


@pytest.mark.parametrize(
    ("needed", "spec"),
    [
        (manifest("v1", "ServiceAccount", "old"), {"serviceAccount": "old"}),
        (config_map("old"), {"volumes": [{"name": "ui", "configMap": {"name": "old"}}]}),
        (manifest("v1", "Secret", "old"), {"volumes": [{"name": "ui", "secret": {"secretName": "old"}}]}),
    ],
)
def test_what_pods_need_is_pruned_by_the_run_that_ends_the_need_and_its_plan_says_so(needed, spec):
    cluster = TeamCluster()
    cluster.apply_all([needed, jaeger(**spec)], **PRUNING)
    cluster.apply_all(jaeger(**spec), **PRUNING)
    assert "Deployment ns/main could start no pod without it" in cluster.output
    plan = cluster.saved_plan(jaeger(), **PRUNING)
    assert f"-   delete {needed['kind']} ns/old" in cluster.output
    assert cluster.apply_all(jaeger(), plan_file=plan, **PRUNING)["ready"]
    assert "old" not in cluster.names(needed["kind"])


def test_a_resource_that_the_operator_holds_only_leaves_the_set(cluster):
    cluster.add(merged(web(), {"metadata": {"finalizers": ["daytwo.io/teardown"]}}))
    assert cluster.apply_all(KEPT, **PRUNING)["ready"]
    assert "ElasticWeb ns/shop is not pruned, since the operator holds it" in cluster.output
    assert (cluster.names("Deployment"), members(cluster)) == (["shop"], ["kept"])


def test_a_wrong_default_namespace_prunes_nothing():
    cluster = TeamCluster()
    manifests = [KEPT, {**config_map("settings"), "metadata": {"name": "settings"}}]
    cluster.apply_all(manifests, **PRUNING)
    result = cluster.apply_all(manifests, target_namespace="default", **PRUNING)
    assert ("would delete ConfigMap ns/settings" in result["msg"], cluster.writes) == (True, [])


def test_a_member_is_pruned_after_its_version_was_withdrawn(cluster):
    old, new = (manifest(f"example.org/{version}", "Widget", "a") for version in ("v1beta1", "v1"))
    cluster.serve(old)
    cluster.apply_all([KEPT, old], **PRUNING)
    cluster.serve(new)
    stored = cluster.find("Widget", "a")
    cluster.remove("Widget", "a")
    cluster.add({**stored, "apiVersion": new["apiVersion"]})
    del cluster.apis[old["apiVersion"], "Widget"]
    cluster._served.clear()
    assert cluster.apply_all(KEPT, **PRUNING)["ready"]
    assert cluster.names("Widget") == []


def test_a_damaged_list_in_another_teams_namespace_stops_nothing(cluster):
    cluster.apply_all(config_map("theirs", "other"), manifest_set="other")
    cluster.find("ConfigMap", "daytwo-set-other")["data"]["members"] = "{"
    assert cluster.apply_all(KEPT, **PRUNING)["ready"]
    assert not cluster.delete_all(KEPT).get("failed")
    assert users_config_maps(cluster) == ["theirs"]


def test_a_saved_plan_does_not_prune_what_was_made_anew_since(cluster):
    plan = cluster.saved_plan(KEPT, **PRUNING)
    cluster.apply_all(KEPT, plan_file=plan, **PRUNING)
    cluster.apply_all([KEPT, config_map("leaving"), web()], manifest_set="team")
    refusal = cluster.apply_all(KEPT, plan_file=plan, **PRUNING)["msg"]
    for made_anew in ("ConfigMap ns/leaving", "Deployment ns/shop", "Secret ns/daytwo-elasticweb-shop"):
        assert re.search(f"{made_anew}.*made anew since the plan", refusal)
    assert cluster.writes == []


def test_an_empty_file_of_a_kustomization_is_a_gap(tmp_path):
    (tmp_path / "kustomization.yaml").write_text("resources: [a.yaml, b.yaml, c.yaml]\n")
    for name, content in {"a": yaml.safe_dump(KEPT), "b": "# Generated\n", "c": "# kind: Secret\n"}.items():
        (tmp_path / f"{name}.yaml").write_text(content)
    named_by = kustomize.named_files(tmp_path / "kustomization.yaml")
    assert [file.name for file in kustomize.empty_resources(named_by)] == ["b.yaml"]


def test_a_run_that_has_failed_prunes_nothing(cluster):
    result = cluster.apply_all([KEPT, web("renamed")], **PRUNING)
    assert "is taken" in result["msg"]
    assert (users_config_maps(cluster), cluster.names("Deployment")) == (["kept", "leaving"], ["shop"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        *(
            ("web.yaml", nothing, "web.yaml has no object")
            for nothing in ("", "null\n", "---\n", "[]", "# Generated\n")
        ),
        ("moved/web.yaml.j2", yaml.safe_dump(web()), "may only have moved"),
        ("web.yaml.j2", yaml.safe_dump(web()), "may only have moved"),
        ("web.yaml", "kind: [", "web.yaml:"),
        ("moved/web.yaml", yaml.safe_dump(web()), "may only have moved"),
    ],
)
def test_input_that_may_be_incomplete_prunes_nothing(cluster, tmp_path, name, content, message):
    (tmp_path / "kept.yaml").write_text(yaml.safe_dump(KEPT))
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(content)
    assert message in cluster.apply_all(str(tmp_path), **PRUNING)["msg"]
    assert cluster.writes == []


def test_a_file_that_is_commented_out_and_an_unrelated_subfolder_are_no_obstacle(cluster, tmp_path):
    (tmp_path / "kept.yaml").write_text(yaml.safe_dump(KEPT))
    (tmp_path / "web.yaml").write_text("# kind: ElasticWeb\n")
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/site.yaml").write_text("name: manual\n")
    assert cluster.apply_all(str(tmp_path), **PRUNING)["ready"]
    assert cluster.names("Deployment") == []


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"manifests": [], **PRUNING}, "there is no object"),
        ({"manifests": [KEPT, []], **PRUNING}, "manifests[1] has no object"),
        ({"manifests": KEPT, "prune": True}, "name one with -e manifest_set"),
        ({"manifests": KEPT, "manifest_set": "My Set"}, "lower-case letters"),
        ({"manifests": config_map("kept", "other"), "manifest_set": "team"}, "confirm_change=ManifestSet/team"),
    ],
)
def test_refusals_come_before_the_first_write(cluster, variables, message):
    assert message in cluster.apply_all(**variables)["msg"]
    assert cluster.writes == []


def test_a_whole_set_can_be_replaced_with_a_confirmation(cluster):
    cluster.apply_all(config_map("new"), confirm_change=["ManifestSet/team"], **PRUNING)
    assert (users_config_maps(cluster), members(cluster)) == (["new"], ["new"])
