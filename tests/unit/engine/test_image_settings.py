import pytest

from plugins.module_utils._ceph.model.observe import observe_cluster
from plugins.module_utils._ceph.spec.cluster import CephClusterSpec
from plugins.module_utils._ceph.step import accept
from plugins.module_utils._core.objects import Ref
from plugins.module_utils._core.resources import typed
from plugins.module_utils._elasticweb.steps import WebStep
from plugins.module_utils._engine.context import Operation
from plugins.module_utils._engine.options import IMAGE_OPTIONS, MANIFEST_OPTIONS
from plugins.module_utils._kube import drift
from tests.unit.support.applying_cluster import ApplyingCluster
from tests.unit.support.small_cluster import manifest

RECORD = "daytwo-elasticweb-web"
MIRROR = {"image_overrides": {"docker.io/": "mirror.example/hub/"}, "image_pull_secrets": ["pull"]}
MIRRORED = ("mirror.example/hub/library/nginx:1", ["pull"])


def apply(cluster, image="docker.io/library/nginx:1", **variables):
    spec = {"image": image, "port": 30001, "singlePodQPS": 1, "totalQPS": 1}
    web = manifest("elasticweb.com.bolingcavalry/v1", "ElasticWeb", "web", spec=spec)
    return cluster.run(WebStep(), [web], wait_ready=False, **variables)


def pods(cluster):
    pod = cluster.find("Deployment", "web")["spec"]["template"]["spec"]
    return pod["containers"][0]["image"], [each["name"] for each in pod.get("imagePullSecrets", ())]


def applied(**variables):
    cluster = ApplyingCluster()
    assert apply(cluster, **variables)["changed"]
    return cluster


def from_the_first_release(**variables):
    cluster = applied(**variables)
    cluster.store_record(RECORD, {"format": 1, "spec": cluster.record(RECORD)["spec"]})
    deployment = cluster.find("Deployment", "web")
    written = {key: deployment[key] for key in ("apiVersion", "kind", "spec")}
    written["metadata"] = {key: deployment["metadata"][key] for key in ("name", "namespace", "labels")}
    cluster.remove("Deployment", "web")
    cluster.apply(drift.stamped(written))
    return cluster


def test_a_run_that_forgets_the_image_variables_changes_nothing():
    cluster = applied(**MIRROR)
    assert not apply(cluster)["changed"]
    assert pods(cluster) == MIRRORED
    apply(cluster, "docker.io/library/nginx:2")
    assert pods(cluster) == ("mirror.example/hub/library/nginx:2", ["pull"])


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"image_overrides": {}}, ("docker.io/library/nginx:1", ["pull"])),
        ({"image_overrides": "{}"}, ("docker.io/library/nginx:1", ["pull"])),
        ({"image_pull_secrets": []}, (MIRRORED[0], [])),
        ({"image_pull_secrets": ""}, (MIRRORED[0], [])),
        ({"image_pull_secrets": "[]"}, (MIRRORED[0], [])),
        ({"image_pull_secrets": "other"}, (MIRRORED[0], ["other"])),
        ({"image_overrides": None, "image_pull_secrets": None}, MIRRORED),
    ],
)
def test_each_image_variable_is_replaced_only_when_it_is_given(variables, expected):
    cluster = applied(**MIRROR)
    apply(cluster, **variables)
    assert pods(cluster) == expected
    assert not apply(cluster)["changed"]


def test_a_record_with_no_image_settings_takes_them_from_the_pods():
    cluster = from_the_first_release(**MIRROR)
    template = cluster.find("Deployment", "web")["spec"]["template"]
    apply(cluster)
    assert cluster.find("Deployment", "web")["spec"]["template"] == template
    apply(cluster, "docker.io/library/nginx:2")
    assert pods(cluster) == ("mirror.example/hub/library/nginx:2", ["pull"])


def test_a_record_with_no_image_settings_and_plain_pods_needs_no_write():
    cluster = from_the_first_release()
    assert not apply(cluster)["changed"]
    apply(cluster, "httpd:2")
    assert pods(cluster) == ("httpd:2", [])


def test_an_image_that_someone_set_by_hand_is_not_taken_for_an_override():
    cluster = from_the_first_release(image_pull_secrets=["pull"])
    deployment = cluster.find("Deployment", "web")
    deployment["spec"]["template"]["spec"]["containers"][0]["image"] = "other/nginx:1"
    owned = deployment["metadata"]["managedFields"][0]["fieldsV1"]["f:spec"]["f:template"]["f:spec"]["f:containers"]
    del owned['k:{"name": "web"}']["f:image"]
    apply(cluster)
    assert pods(cluster) == ("docker.io/library/nginx:1", ["pull"])


def test_a_new_tag_is_refused_where_only_the_old_tags_stand_in_is_known():
    cluster = from_the_first_release(image_overrides={"docker.io/library/nginx": "mirror.example/web:patched"})
    apply(cluster)
    assert "Give image_overrides once" in apply(cluster, "docker.io/library/nginx:2")["msg"]
    assert pods(cluster)[0] == "mirror.example/web:patched"
    apply(cluster, "docker.io/library/nginx:2", image_overrides={})
    assert pods(cluster)[0] == "docker.io/library/nginx:2"


@pytest.mark.parametrize("is_lost", [True, False])
@pytest.mark.parametrize(("older", "newer"), [({}, MIRROR), (MIRROR, {"image_overrides": {}})])
def test_a_lost_or_older_record_is_rebuilt_and_no_pod_changes(is_lost, older, newer):
    cluster = applied(**older)
    backup = cluster.record(RECORD)
    apply(cluster, "docker.io/library/nginx:2", **newer)
    current = cluster.record(RECORD)
    cluster.store_record(RECORD, backup)
    if is_lost:
        cluster.remove("Secret", RECORD)
    assert [line["action"] for line in apply(cluster, "docker.io/library/nginx:2")["plan"]] == ["store"]
    assert cluster.record(RECORD) == current


def test_with_no_record_and_no_note_another_image_than_the_specs_is_refused():
    cluster = from_the_first_release(**MIRROR)
    cluster.remove("Secret", RECORD)
    assert "its record is lost" in apply(cluster)["msg"]
    apply(cluster, image_overrides=MIRROR["image_overrides"])
    assert pods(cluster) == MIRRORED


class AcceptCeph(Operation):
    options = {**MANIFEST_OPTIONS, **IMAGE_OPTIONS}

    def run(self, context):
        ref = Ref("CephCluster", "ns", "c")
        resource = typed(ref, context.manifests.resources[0]["spec"], CephClusterSpec)
        for action in accept(observe_cluster(resource, context.look([ref]), context, ask_ceph=False)):
            action.perform(context)
        return {}


@pytest.mark.parametrize("is_from_the_first_release", [False, True])
def test_ceph_keeps_its_mirror_through_an_upgrade_that_forgets_it(is_from_the_first_release):
    cluster, record = ApplyingCluster(), "daytwo-cephcluster-c"

    def pulling(tag, **variables):
        spec = {"cephVersion": {"image": f"quay.io/ceph/ceph:{tag}"}}
        cluster.run(AcceptCeph(), [manifest("ceph.rook.io/v1", "CephCluster", "c", spec=spec)], **variables)
        return cluster.record(record)["pulling"]

    pulling("v18", image_overrides={"quay.io/": "mirror.example/"}, image_pull_secrets=["pull"])
    if is_from_the_first_release:
        cluster.store_record(record, {key: cluster.record(record)[key] for key in ("format", "spec", "pulling")})
    assert pulling("v18") == {"image": "mirror.example/ceph/ceph:v18", "secrets": ["pull"]}
    assert pulling("v19") == {"image": "mirror.example/ceph/ceph:v19", "secrets": ["pull"]}
    assert pulling("v19", image_overrides={}) == {"image": "quay.io/ceph/ceph:v19", "secrets": ["pull"]}
