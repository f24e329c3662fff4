"""`status` without manifests finds the resources by their records."""

import json

import pytest

from plugins.module_utils._core.objects import Ref, encoded, merged
from plugins.module_utils._engine.record import record_secret
from plugins.module_utils._playbooks.apply_objects import ApplyObjects
from plugins.module_utils._playbooks.delete_objects import DeleteObjects
from plugins.module_utils._playbooks.runs import StartRun
from plugins.module_utils._playbooks.status import KindInfo, StatusInfo
from tests.unit.support.small_cluster import SmallCluster

WEB = {"image": "web", "port": 30001, "singlePodQPS": 1, "totalQPS": 1}


def record(kind, namespace, name, **values):
    data = encoded({key: json.dumps(value) for key, value in {"format": 1, **values}.items()})
    return {**record_secret(Ref(kind, namespace, name)), "data": data}


def listed(result):
    return {f"{each['namespace']}/{each['name']}": each["summary"] for each in result["resources"]}


def test_all_namespaces_or_the_one_that_is_named():
    long_name = "j" * 100
    cluster = SmallCluster(record("Jaeger", "b", long_name), record("ElasticWeb", "a", "my-shop", spec=WEB))
    assert list(listed(cluster.run(StatusInfo(), ""))) == ["a/my-shop", f"b/{long_name}"]
    assert list(listed(cluster.run(StatusInfo(), None, target_namespace="a"))) == ["a/my-shop"]
    assert cluster.writes == []


def test_a_record_with_nothing_running_is_called_what_it_is():
    cluster = SmallCluster(
        record("CephCluster", "a", "deleted", spec={}, deleting=True),
        record("CephCluster", "b", "bare", spec={}),
        record("MongoDBOpsManager", "c", "kept", revision=3),
        record("CephBlockPool", "a", "pool", spec={"replicated": {"size": 3}}, deleting=True),
    )
    assert listed(cluster.run(StatusInfo(), "")) == {
        "a/deleted": "deleted; its keys and data are kept",
        "a/pool": "deleted; its data is kept",
        "b/bare": "it was applied, and its workloads are gone; apply brings them back",
        "c/kept": "deleted, or never fully applied; its record and any keys are kept",
    }


def test_a_damaged_record_a_copy_and_an_unknown_kind_hide_nothing_else():
    good = record("Jaeger", "a", "good")
    damaged = {**record("Jaeger", "a", "damaged"), "data": encoded({"spec": "{"})}
    copy = merged(good, {"metadata": {"name": "backup-of-good"}})
    result = SmallCluster(good, damaged, copy, record("CephNFS", "a", "new")).run(StatusInfo(), "")
    assert list(listed(result)) == ["a/damaged", "a/good"]
    assert "is damaged" in result["msg"]
    assert result["warnings"] == ["CephNFS a/new is left out, because this release of the collection lacks its kind"]


def test_nothing_managed_is_no_error():
    cluster = SmallCluster()
    result = cluster.run(StatusInfo(), "", target_namespace="empty")
    assert (result.get("failed"), result["resources"]) == (None, [])
    assert cluster.said == [result["table"], "This collection manages nothing in the namespace empty."]


def test_a_user_who_may_not_list_everywhere_is_told_the_way_on():
    assert "-e target_namespace=NAME" in SmallCluster(forbidden=["secrets"]).run(StatusInfo(), "")["msg"]


@pytest.mark.parametrize("operation", [StartRun(), ApplyObjects(), DeleteObjects(), KindInfo("Jaeger")])
def test_empty_manifests_mean_everything_to_nothing_else(operation):
    cluster = SmallCluster(record("Jaeger", "a", "j", spec={}))
    assert "manifests: give a file" in cluster.run(operation, "")["msg"]
    assert cluster.writes == []
