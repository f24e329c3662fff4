"""A record that is lost or older than the servers changes nothing that runs."""

import pytest

from plugins.module_utils._core.objects import merged
from plugins.module_utils._jaeger.steps.workloads import PartStep
from tests.unit.jaeger.cluster import HANDLE, RECORD, JaegerCluster, jaeger
from tests.unit.jaeger.world import production
from tests.unit.support.small_cluster import manifest

ALIASES = production(storage={"options": {"es.use-aliases": True}})
MIRROR = {"image_overrides": {"jaegertracing/": "mirror/"}, "image_pull_secrets": ["pull"]}


def lose(cluster, _older):
    cluster.remove("Secret", RECORD)


def restore(cluster, older):
    cluster.add(older)


def only_the_record_is_written(run):
    return run["msg"] == "" and {line.split()[0] for line in run["plan"]} == {"store"}


@pytest.mark.parametrize("mishap", [lose, restore])
@pytest.mark.parametrize("move", ["upgrade", "migrate"])
def test_the_version_that_runs_stays(mishap, move):
    cluster = JaegerCluster().running({"version": "1.65.0"})
    older = cluster.find("Secret", RECORD)
    before = cluster.running({}, move=move).record()
    mishap(cluster, older)
    assert only_the_record_is_written(cluster.converge({}))
    assert cluster.record() == before


def test_a_move_that_was_taken_back_is_not_made_again():
    cluster = JaegerCluster().running({}, move="migrate")
    older = cluster.find("Secret", RECORD)
    restore(cluster.running({"version": "1.x"}), older)
    assert cluster.running({}).container("j")["image"] == "jaegertracing/all-in-one:1.75.0"


@pytest.mark.parametrize("mishap", [lose, restore])
def test_what_the_first_release_migrated_stays_on_v2(mishap):
    cluster = JaegerCluster().running({})
    older = cluster.as_the_first_release_left_it().find("Secret", RECORD)
    mishap(cluster.running({}, move="migrate").as_the_first_release_left_it(), older)
    assert cluster.running({}).container("j")["image"] == "jaegertracing/jaeger:2.12.0"


@pytest.mark.parametrize("mishap", [lose, restore])
def test_a_storage_in_use_is_not_prepared_again(mishap):
    cluster, moved = (
        JaegerCluster().running(ALIASES),
        merged(ALIASES, {"storage": {"options": {"es.index-prefix": "p"}}}),
    )
    older = cluster.find("Secret", RECORD)
    cluster.running(moved, confirm_change=[HANDLE]).remove("Job", "j-es-rollover-create-mapping")
    mishap(cluster, older)
    assert "confirm_change" in cluster.refusal(ALIASES)
    assert only_the_record_is_written(cluster.converge(moved))


def test_nor_is_one_that_the_first_release_prepared():
    cluster = JaegerCluster().running(ALIASES).as_the_first_release_left_it()
    cluster.remove("Job", "j-es-rollover-create-mapping")
    cluster.remove("Secret", RECORD)
    assert cluster.running(ALIASES).names("Job") == []


def test_a_server_whose_step_is_called_alone_does_not_outdate_the_record():
    cluster, edited = JaegerCluster().running({}), {"version": "1.76.0"}
    assert cluster.step(PartStep("all_in_one"), [jaeger(edited)])["changed"]
    assert "out of date" not in cluster.plan(edited)[0]


def test_the_plan_of_a_migration_does_not_say_that_it_has_happened():
    def says_moved(run):
        return any("moved it to v2" in text for text in run["warnings"])

    cluster = JaegerCluster().running({})
    assert not says_moved(cluster.converge({}, check=True, move="migrate"))
    assert says_moved(cluster.converge({}, move="migrate"))


@pytest.mark.parametrize("is_of_the_first_release", [False, True])
def test_image_overrides_and_pull_secrets_hold_until_others_are_given(is_of_the_first_release):
    cluster = JaegerCluster().running({}, **MIRROR)
    if is_of_the_first_release:
        cluster.as_the_first_release_left_it()
    pod = cluster.running({}).find("Deployment", "j")["spec"]["template"]["spec"]
    assert (pod["containers"][0]["image"], pod["imagePullSecrets"]) == ("mirror/all-in-one:1.75.0", [{"name": "pull"}])
    assert cluster.running({}, move="migrate").container("j")["image"] == "mirror/jaeger:2.12.0"
    assert cluster.running({}, image_overrides={}).container("j")["image"] == "jaegertracing/jaeger:2.12.0"


@pytest.mark.parametrize("mishap", [lose, restore])
def test_pods_do_not_fall_back_to_the_public_image(mishap):
    cluster = JaegerCluster().running({})
    older = cluster.find("Secret", RECORD)
    mishap(cluster.running({}, **MIRROR), older)
    assert only_the_record_is_written(cluster.converge({}))
    assert cluster.container("j")["image"] == "mirror/all-in-one:1.75.0"


def test_a_binding_that_may_not_be_read_takes_nothing_from_the_proxy():
    spec = {"ingress": {"openshift": {"delegateUrls": '{"/": {}}'}}}
    cluster = JaegerCluster(manifest("route.openshift.io/v1", "Route", "other")).running(spec)
    cluster.forbidden = ["clusterrolebindings"]
    assert cluster.plan(spec) == []


def test_an_adoption_is_refused_where_the_resource_cannot_be_read():
    cluster = JaegerCluster(manifest("jaegertracing.io/v1", "Jaeger", "j"), forbidden=["jaegers"])
    assert "may not list jaegers" in cluster.refusal({}, adopt=[HANDLE])
    assert any("may not list jaegers" in text for text in cluster.converge({}, check=True)["warnings"])
