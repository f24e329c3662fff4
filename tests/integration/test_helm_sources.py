"""Where charts and values are fetched from: repositories, registries and the cluster, all served on loopback."""

import json
import shutil

import pytest

from tests.charts.folders import OUR_CHART
from tests.integration.gitops_support import (
    CHART,
    CHOSEN,
    NO_SERVICES,
    PASSWORD,
    cluster_with,
    digest,
    programs_alone,
    release_of,
    run,
    serving,
)
from tests.unit.input.gitops import (
    SOURCES,
    Reading,
    application,
    config_map,
    helm_release,
    helm_repository,
    manifest,
    refusal,
    save,
    secret,
)


@pytest.fixture(scope="module", autouse=True)
def lab(tmp_path_factory):
    with programs_alone(tmp_path_factory):
        yield


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    """Our chart in two versions, whose default images differ."""
    folder = tmp_path_factory.mktemp("packages")
    copy = shutil.copytree(OUR_CHART, folder / "next")
    (copy / "values.yaml").write_text((copy / "values.yaml").read_text().replace("v18.2.7", "v19.2.3"))
    run("helm", "package", OUR_CHART, "-d", folder)
    run("helm", "package", copy, "--version=v1.3.0", "-d", folder)
    run("helm", "repo", "index", folder)
    return {path.name: path for path in folder.iterdir() if path.is_file()}


@pytest.fixture(scope="module")
def repository(packages):
    with serving({f"/{name}": path.read_bytes() for name, path in packages.items()}) as url:
        yield url


def test_a_wrapper_in_the_repository_is_rendered_with_its_own_templates(packages, tmp_path):
    (tmp_path / ".git").mkdir()
    wrapper = tmp_path / "charts/storage"
    dependency = {"name": "rook-ceph-cluster", "version": "v1.2.3", "alias": "ceph"}
    save(
        wrapper / "Chart.yaml",
        {"apiVersion": "v2", "name": "storage", "version": "1.0.0", "dependencies": [dependency]},
    )
    save(wrapper / "values.yaml", {"ceph": CHOSEN})
    save(wrapper / "production.yaml", {"ceph": {"cephClusterSpec": {"mon": {"count": 5}}}})
    save(wrapper / "templates/mine.yaml", config_map("mine", {}, None))
    source = {"chart": None, "path": "charts/storage", "helm": {"valueFiles": ["production.yaml"]}}
    file = save(tmp_path / "apps/ceph.yaml", application(source=source))
    assert "helm dependency build" in refusal(file)
    without_wrapper = Reading(file, **CHART)

    (wrapper / "charts").mkdir()
    shutil.copy(packages["rook-ceph-cluster-v1.2.3.tgz"], wrapper / "charts")
    reading = Reading(file)
    assert (release_of(reading), reading.cluster["mon"]["count"]) == ("v19.2.3", 5)
    assert reading.cluster == without_wrapper.cluster
    assert reading.the("ConfigMap")["metadata"] == {"name": "mine", "namespace": "ceph"}
    assert (reading.warns("Ceph's image"), reading.warns("default StorageClass")) == (False, True)
    flat = refusal(ceph_chart=str(wrapper), ceph_chart_values=NO_SERVICES)
    assert "sees only what is under the key ceph" in flat


def test_the_named_version_is_fetched_and_none_is_guessed(repository, packages):
    source = helm_repository(repository)
    assert release_of(Reading([helm_release(version="1.2.3"), source])) == "v18.2.7"
    assert release_of(Reading(application(source={"repoURL": repository, "targetRevision": "v1.3.0"}))) == "v19.2.3"
    for version in ("1.x", ">=1.2.0", "*", 1.2, None):
        assert "never guessed" in refusal([helm_release(version=version), source])
    assert release_of(Reading([helm_release(version="1.x"), source], ceph_chart_version="v1.2.3")) == "v18.2.7"
    assert "helm could not fetch rook-ceph-cluster v9.9.9" in refusal([helm_release(version="v9.9.9"), source])
    with_password = helm_repository(repository.replace("//", f"//me:{PASSWORD}@"))
    assert PASSWORD not in refusal([helm_release(), with_password])

    run("helm", "repo", "add", "mine", repository)
    assert release_of(Reading(helm_release(), ceph_chart="mine/rook-ceph-cluster")) == "v18.2.7"
    assert "never guessed" in refusal(ceph_chart_values={}, ceph_chart="mine/rook-ceph-cluster")
    newer = str(packages["rook-ceph-cluster-v1.3.0.tgz"])
    overruled = Reading([helm_release(), source], ceph_chart=newer)
    assert (release_of(overruled), overruled.warns("names the version v1.2.3, but")) == ("v19.2.3", True)
    assert "it is v1.2.3, but" in refusal(helm_release(), ceph_chart=newer, ceph_chart_version="v1.2.3")
    assert "is not a Helm chart" in refusal(helm_release(), ceph_chart=str(packages["index.yaml"]))
    assert "does not exist" in refusal(helm_release(), ceph_chart="./nothing")


def test_a_registry_serves_the_chart_by_tag_or_digest(packages):
    def blob(kind, content):
        return {"mediaType": f"application/vnd.cncf.helm.{kind}", "digest": digest(content), "size": len(content)}

    archive = packages["rook-ceph-cluster-v1.3.0.tgz"].read_bytes()
    config = json.dumps({"apiVersion": "v2", "name": "rook-ceph-cluster", "version": "v1.3.0"}).encode()
    parts = {"config": blob("config.v1+json", config), "layers": [blob("chart.content.v1.tar+gzip", archive)]}
    index = json.dumps({"schemaVersion": 2, **parts}).encode()
    replies = {f"blobs/{digest(each)}": each for each in (archive, config)}
    replies |= {"manifests/v1.3.0": index, f"manifests/{digest(index)}": index}
    with serving({f"/v2/mirror/rook-ceph-cluster/{path}": reply for path, reply in replies.items()}) as url:
        spec = {"url": f"{url.replace('http', 'oci')}/mirror/rook-ceph-cluster", "insecure": True}
        release = helm_release(chartRef={"kind": "OCIRepository", "name": "any"})
        for ref in ({"tag": "v1.3.0"}, {"digest": digest(index)}):
            source = manifest(SOURCES, "OCIRepository", "any", spec={**spec, "ref": ref})
            assert release_of(Reading([release, source])) == "v19.2.3"
        assert "never guessed" in refusal([release, manifest(SOURCES, "OCIRepository", "any", spec=spec)])


def test_the_source_the_values_and_the_capabilities_come_from_the_cluster(repository):
    values = secret("values", {"values.yaml": f"cephClusterSpec: {{dataDirHostPath: '/{PASSWORD}/${{AS_IT_IS}}'}}"})
    openshift = manifest("security.openshift.io/v1", "SecurityContextConstraints", "a")
    release = helm_release(valuesFrom=[{"kind": "Secret", "name": "values"}])
    with cluster_with(helm_repository(repository), values, openshift) as cluster:
        reading = Reading(release, **cluster)
    assert reading.cluster["dataDirHostPath"] == f"/{PASSWORD}/${{AS_IT_IS}}"
    assert reading.the("ConfigMap")["data"] == {"kubernetes": "v1.31.2"}
    assert PASSWORD not in reading.context.safe_text(reading.cluster)
    with cluster_with() as cluster:
        assert "rook-ceph/values is neither among the manifests nor in the cluster" in refusal(release, **cluster)


def test_a_release_that_its_controller_still_installs_is_refused():
    automated = application(syncPolicy={"automated": {}})
    with cluster_with(helm_release(), automated) as cluster:
        assert "flux suspend helmrelease storage --namespace rook-ceph" in refusal(helm_release(), **CHART, **cluster)
        assert "remove its syncPolicy.automated" in refusal(application(), **CHART, **cluster)
        assert Reading(helm_release(), applies=False, **CHART, **cluster).warns("Flux goes on installing it")
    with cluster_with(helm_release(suspend=True), application()) as cluster:
        assert Reading(helm_release(suspend=True), **CHART, **cluster).cluster
        assert Reading(application(), **CHART, **cluster).warns("Argo CD must not sync it any more")
    with cluster_with(helm_release(), forbidden=["HelmRelease"]) as cluster:
        assert Reading(helm_release(), **CHART, **cluster).warns("unverified")
