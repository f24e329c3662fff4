"""Earlier specs are kept, shown with no secret, and applied again."""

import stat

import pytest
import yaml

from plugins.module_utils._core.objects import encoded, merged
from tests.unit.support.small_cluster import manifest
from tests.unit.support.whole_runs import TeamCluster, web

SHOP = "ElasticWeb/ns/shop"


def with_images(*tags):
    cluster = TeamCluster()
    for tag in tags:
        cluster.apply_all(web(image=f"tomcat:{tag}"))
    return cluster


def numbers(cluster):
    return [each["revision"] for each in cluster.play("history_info", resource=SHOP)["revisions"]]


def test_a_first_spec_takes_no_second_secret_and_ten_are_kept():
    cluster = with_images(1, 1)
    assert (cluster.names("Secret"), numbers(cluster)) == (["daytwo-elasticweb-shop"], [1])
    assert numbers(with_images(*range(1, 13))) == list(range(3, 13))


def test_a_rollback_is_a_new_revision():
    cluster = with_images(1, 2)
    assert cluster.play("rollback_start", resource=SHOP, revision=1)["ready"]
    assert "tomcat:1" in str(cluster.find("Deployment", "shop"))
    assert numbers(cluster) == [1, 2, 3]
    assert cluster.output.endswith("(the latest)\n  spec.image: tomcat:2 -> tomcat:1")


def test_a_run_that_dies_between_the_history_and_the_record_doubles_no_revision():
    cluster = with_images(1)
    record = dict(cluster.find("Secret", "daytwo-elasticweb-shop"))
    cluster.apply_all(web(image="tomcat:2"))
    cluster.add(record)
    assert numbers(cluster) == [1]
    cluster.apply_all(web(image="tomcat:3"))
    assert numbers(cluster) == [1, 2]


def test_a_record_of_an_earlier_release_begins_the_history():
    cluster = with_images(1)
    del cluster.find("Secret", "daytwo-elasticweb-shop")["metadata"]["annotations"]
    cluster.apply_all(web(image="tomcat:2"))
    assert numbers(cluster) == [1, 2]
    assert "revision 1, accepted at an unknown time" in cluster.output


def test_a_new_resource_of_the_same_name_inherits_no_history():
    cluster = with_images(1, 2)
    cluster.delete_all(web())
    cluster.apply_all(web())
    assert numbers(cluster) == [1]


def test_no_secret_is_shown_even_if_only_its_origin_tells():
    cluster = TeamCluster()
    for tag in ("first-private-tag", "second-private-tag"):
        source = manifest("v1", "Secret", "values", data=encoded({"TAG": tag}))
        cluster.apply_all(web(image="tomcat:${TAG}"), flux_variables=[source])
    assert "second-private-tag" in str(cluster.find("Deployment", "shop"))
    result = cluster.play("history_info", resource=SHOP)
    assert "spec.image" in cluster.output
    assert "private-tag" not in f"{result}{cluster.output}"


def test_where_the_operator_holds_the_resource_the_spec_is_only_written_out(tmp_path):
    cluster = with_images(1, 2)
    cluster.add(merged(web(), {"metadata": {"finalizers": ["daytwo.io/teardown"]}}))
    dest = tmp_path / "shop.yaml"
    assert "the operator holds" in cluster.play("rollback_start", resource=SHOP, revision=1, dest=str(dest))["msg"]
    assert (yaml.safe_load(dest.read_text()), cluster.writes) == (web(image="tomcat:1"), [])
    assert stat.S_IMODE(dest.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"resource": "shop"}, "give it as Kind/namespace/name"),
        ({"resource": "elasticweb/ns/shop"}, "did you mean 'ElasticWeb'"),
        ({"resource": "ElasticWeb/ns/other"}, "no spec of ElasticWeb ns/other"),
        ({"resource": SHOP, "revision": 7}, "ElasticWeb ns/shop: 1, 2."),
        ({"resource": SHOP}, "ElasticWeb ns/shop: 1, 2."),
    ],
)
def test_what_is_not_there_is_refused(variables, message):
    assert message in with_images(1, 2).play("rollback_start", **variables)["msg"]
