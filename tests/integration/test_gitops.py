"""Releases, kustomizations and encrypted files, with the real helm, kubectl and sops. They need no lab."""

import json
import os
import shutil
import subprocess

import pytest
import yaml

from plugins.module_utils._core.objects import decoded, merged
from tests.charts.folders import OUR_CHART, ROOKS_CHART
from tests.integration.gitops_support import (
    CHART,
    CHOSEN,
    NO_SERVICES,
    PASSWORD,
    cluster_with,
    programs_alone,
    release_of,
    run,
)
from tests.lab.playbooks import environment
from tests.unit.input.gitops import (
    NO_KUBECONFIG,
    NODES,
    Reading,
    application,
    ceph_cluster,
    config_map,
    helm_release,
    line_of,
    manifest,
    refusal,
    save,
    secret,
)


@pytest.fixture(scope="module", autouse=True)
def lab(tmp_path_factory):
    with programs_alone(tmp_path_factory):
        yield


@pytest.fixture(params=["ours", "Rook's"])
def chart(request):
    folder = OUR_CHART if request.param == "ours" else ROOKS_CHART
    return {"ceph_chart": str(folder or pytest.skip("DAYTWO_ROOK_CHART is not set"))}


def test_the_charts_defaults_are_accepted_and_those_that_matter_are_said(chart):
    reading = Reading(helm_release(), **chart)
    kinds = {ref.kind for ref in reading.manifests.refs()}
    assert kinds >= {"CephCluster", "CephBlockPool", "CephFilesystem", "CephObjectStore"}
    assert set(reading.kinds) == {"StorageClass"}
    for said in (
        r"Ceph's image is quay.io/ceph/ceph:v\d.*set cephImage.tag",
        "every disk that is blank is formatted, on every node",
        "ceph-block becomes the default StorageClass",
        r"made too: ceph-blockpool \(cephBlockPools\), ceph-filesystem",
        r"cephClusterSpec.logCollector \(the chart's default\)",
    ):
        assert reading.warns(said), reading.warnings
    assert not Reading(helm_release(values=CHOSEN | NO_SERVICES), **chart).warns("by the defaults")
    assert Reading(helm_release(), applies=False, **chart).warnings == []


def test_a_copy_of_the_chart_in_the_repository_still_has_defaults(chart, tmp_path):
    (tmp_path / ".git").mkdir()
    shutil.copytree(chart["ceph_chart"], tmp_path / "vendor/ceph")
    reading = Reading(save(tmp_path / "app.yaml", application(source={"chart": None, "path": "vendor/ceph"})))
    assert reading.warns("every disk that is blank is formatted, on every node")
    assert reading.warns("Ceph's image is")


def test_every_form_gives_the_same_cluster(chart, tmp_path):
    text = yaml.safe_dump(CHOSEN)
    wrapped = save(tmp_path / "wrapped.yaml", {"rook-ceph-cluster": CHOSEN, "rook-ceph": {"a": 1}})
    forms = [
        {"manifests": helm_release(namespace="ceph", values=CHOSEN)},
        {"manifests": application(source={"helm": {"values": text}})},
        {"manifests": application(source={"helm": {"valuesObject": CHOSEN}})},
        {"ceph_chart_values": save(tmp_path / "values.yaml", text)},
        {"ceph_chart_values": wrapped},
        {"ceph_chart_values": {"an-alias": CHOSEN}},
    ]
    first, *others = (Reading(**form, **chart, target_namespace="ceph") for form in forms)
    assert (release_of(first), first.cluster["storage"], first.manifests.refs()[0].namespace) == (
        "v19.2.3",
        NODES,
        "ceph",
    )
    assert all(each.manifests.resources == first.manifests.resources for each in others)
    assert set(first.kinds) == {"ServiceAccount", "StorageClass"}
    assert first.warns("roles and bindings are left out")
    assert all(
        body["metadata"]["namespace"] == "ceph" for body in first.manifests.objects if body["kind"] == "ServiceAccount"
    )


def test_messages_point_at_the_users_own_line(chart, tmp_path):
    pool = {"name": "fast", "spec": {"replicated": {"sise": 3}}, "storageClass": {"enabled": False}}
    values = {"cephClusterSpec": {"storage": {"nodes": NODES["nodes"]}}, "cephBlockPools": [pool]}
    file = save(tmp_path / "app/release.yaml", helm_release(values=values))
    save(tmp_path / "app/kustomization.yaml", {"resources": ["release.yaml"]})
    for manifests in (file, str(tmp_path / "app")):
        message = refusal(manifests, **chart)
        assert f"{file}:{line_of(file, 'sise')}: spec.values.cephBlockPools[0].spec.replicated.sise: unknown" in message
        assert f"{file}:{line_of(file, 'nodes:')}: spec.values.cephClusterSpec.storage.nodes: " in message
        assert "the chart's default; add the line 'useAllNodes: false' under cephClusterSpec.storage" in message


def test_values_from_a_generator_are_found_and_traced(chart, tmp_path):
    values = save(tmp_path / "helm/values.yaml", "# mine\ncephClusterSpec:\n  mon:\n    cuont: 3\n")
    save(tmp_path / "release.yaml", helm_release(namespace=None, valuesFrom=[{"kind": "ConfigMap", "name": "values"}]))
    generator = {"name": "values", "files": ["values.yaml=helm/values.yaml"]}
    save(
        tmp_path / "kustomization.yaml",
        {"namespace": "ceph", "resources": ["release.yaml"], "configMapGenerator": [generator]},
    )
    assert refusal(str(tmp_path), **chart).startswith(f"{values}:4: cephClusterSpec.mon.cuont: unknown field")
    save(tmp_path / "helm/values.yaml", {"cephClusterSpec": {"mon": {"count": 5}}})
    reading = Reading(str(tmp_path), **chart)
    assert (reading.cluster["mon"]["count"], "ConfigMap" in reading.kinds, reading.warns("skipped")) == (
        5,
        False,
        False,
    )


def test_the_image_under_the_spec_wins_and_null_removes_a_default(chart):
    spec = {"cephVersion": {"image": "quay.io/ceph/ceph:v19.2.1"}, "logCollector": None}
    reading = Reading(helm_release(values={"cephClusterSpec": spec}), **chart)
    assert (release_of(reading), "logCollector" in reading.cluster, reading.warns("Ceph's image")) == (
        "v19.2.1",
        False,
        False,
    )


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"cephClusterspec": {"storage": NODES}}, "did you mean 'cephClusterSpec'?"),
        ({"cephFilesystems": []}, "did you mean 'cephFileSystems'?"),
        ({"storage": NODES}, "move this under cephClusterSpec"),
        ({"rook-ceph-cluster": CHOSEN}, "move that up one level"),
        ({"cephBlockPools": [{"name": "a", "spec": {}}]}, "cephBlockPools[0]: the chart needs storageClass.enabled"),
        ({"cephClusterSpec": None, "mon": {"count": 3}}, "cephClusterSpec: is empty; indent the lines"),
        ({"cephImage": "quay.io/ceph/ceph:v18.2.7"}, "spec.values.cephImage: must be a mapping"),
    ],
)
def test_values_that_would_leave_the_defaults_by_a_slip_are_refused(values, message, chart):
    assert message in refusal(helm_release(values=values), **chart)


def test_a_value_that_the_chart_does_not_read_is_named(chart):
    assert Reading(helm_release(values={"pspEnable": False}), **chart).warns("spec.values.pspEnable: .* has no effect")


def test_a_host_name_that_is_still_a_variable_leaves_only_its_ingress_out(chart):
    given = helm_release(values={"ingress": {"dashboard": {"host": {"name": "ceph.${DOMAIN}"}}}})
    without = Reading(given, **chart)
    assert "Ingress" not in without.kinds
    assert without.warns(r"Ingress .* is left out, since \$\{DOMAIN\} has no value")
    ingress = Reading(given, **chart, flux_variables={"DOMAIN": "example"}).the("Ingress")
    assert ingress["spec"]["rules"][0]["host"] == "ceph.example"


def test_post_renderers_are_applied(chart, tmp_path):
    def patched(field):
        change = [{"op": "add", "path": f"/spec/mon/{field}", "value": 5}]
        patch = {"target": {"kind": "CephCluster"}, "patch": yaml.safe_dump(change)}
        return helm_release(postRenderers=[{"kustomize": {"patches": [patch]}}], commonMetadata={"labels": {"a": "b"}})

    reading = Reading(patched("count"), **chart)
    assert reading.cluster["mon"]["count"] == 5
    assert {body["metadata"]["labels"]["a"] for body in reading.manifests.objects} == {"b"}
    file = save(tmp_path / "a.yaml", patched("cuont"))
    place = f"{file}:{line_of(file, 'kustomize:')}: CephCluster rook-ceph as patched here: spec.mon.cuont"
    assert refusal(file, **chart).startswith(place)


def test_tests_and_deletion_hooks_are_not_applied():
    assert "ConfigMap" not in Reading(helm_release(values={"hooks": True}), **CHART).kinds


def test_values_files_inside_the_chart_are_read():
    by_flux = merged(
        helm_release(), {"spec": {"chart": {"spec": {"valuesFiles": ["values.yaml", "values-small.yaml"]}}}}
    )
    by_argo = application(source={"helm": {"valueFiles": ["values.yaml", "values-small.yaml"]}})
    for given in (by_flux, by_argo):
        reading = Reading(given, **CHART)
        assert (reading.cluster["mon"], reading.warns("every disk")) == ({"count": 1}, True)
    assert "has no file mine.yaml" in refusal(application(source={"helm": {"valueFiles": ["mine.yaml"]}}), **CHART)


def test_an_overlay_may_name_a_file_of_its_repository_but_no_other(tmp_path):
    (tmp_path / "repo/.git").mkdir(parents=True)
    save(tmp_path / "repo/base/c.yaml", ceph_cluster())
    save(tmp_path / "repo/prod/forgotten.yaml", config_map("a", {}))
    file = save(tmp_path / "repo/prod/kustomization.yaml", {"resources": ["../base/c.yaml"]})
    for given in (file, str(tmp_path / "repo/prod")):
        reading = Reading(given)
        assert reading.cluster == ceph_cluster()["spec"]
        assert reading.warns("skipped forgotten.yaml, since the kustomization does not name them")
    save(tmp_path / "private", "a")
    save(tmp_path / "repo/prod/kustomization.yaml", {"configMapGenerator": [{"name": "a", "files": ["../../private"]}]})
    assert "private, which is outside its Git repository" in refusal(file)


def encrypted(path, *contents, only=None):
    save(path, *contents)
    run("sops", "--encrypt", "--in-place", *([f"--encrypted-regex={only}"] if only else []), path)
    assert PASSWORD not in path.read_text()
    return str(path)


@pytest.mark.parametrize("only", ["^(data|stringData)$", None])
def test_encrypted_manifests_are_decrypted(only, tmp_path, monkeypatch):
    plain = [manifest("v1", "Secret", "a", stringData={"password": PASSWORD}), secret("b", {"password": PASSWORD})]
    file = encrypted(tmp_path / "secrets.sops.yaml", *plain, only=only)
    assert Reading(file).manifests.objects == Reading(plain).manifests.objects
    monkeypatch.setenv("SOPS_AGE_KEY_FILE", os.devnull)
    assert f"{file}:" in (message := refusal(file))
    assert "sops could not decrypt it" in message


def test_what_kustomize_makes_of_encrypted_files_is_decrypted(tmp_path):
    files = {
        "a.yaml": f"pw: {PASSWORD}\n",
        "b.json": f'{{"pw": "{PASSWORD}"}}',
        "c.txt": PASSWORD,
        "d.ini": f"[a]\npw = {PASSWORD}\n",
    }
    for name, text in {**files, "e.env": f"PW={PASSWORD}\nUSER=me\n"}.items():
        encrypted(tmp_path / name, text)
    encrypted(tmp_path / "whole.yaml", secret("whole", {"pw": PASSWORD}, None), only="^data$")
    generator = {"name": "made", "files": [*files], "envs": ["e.env"], "literals": ["plain=text"]}
    save(
        tmp_path / "kustomization.yaml", {"namespace": "a", "resources": ["whole.yaml"], "secretGenerator": [generator]}
    )
    made, whole = map(decoded, Reading(str(tmp_path)).manifests.objects)
    assert whole == {"pw": PASSWORD}
    assert json.loads(made.pop("b.json")) == {"pw": PASSWORD}
    assert made.pop("d.ini").split() == files["d.ini"].split()
    assert made == {"a.yaml": files["a.yaml"], "c.txt": PASSWORD, "PW": PASSWORD, "USER": "me", "plain": "text"}


def playbook(name, *arguments, **variables):
    command = ["ansible-playbook", name, "-e", json.dumps(variables), *arguments]
    settings = environment({"KUBECONFIG": NO_KUBECONFIG})
    done = subprocess.run(command, env=settings, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout + done.stderr


def test_render_takes_values_alone_and_shows_no_secret_one(tmp_path):
    labels = {"cephClusterSpec": {"annotations": {"all": {"note": PASSWORD}}}}
    values = [encrypted(tmp_path / "values.sops.yaml", labels), {"cephImage": {"tag": "${TAG}"}}]
    variables = {"ceph_chart_values": values, "flux_variables": {"TAG": "v19.2.3"}, "dest": str(tmp_path / "out")}
    status, output = playbook("daytwo.operators.render", "--diff", "-v", **variables, **CHART, target_namespace="ceph")
    assert status == 0, output
    written = tmp_path / "out/1-cephcluster.ceph.ceph.yaml"
    assert (PASSWORD in written.read_text(), written.stat().st_mode & 0o077) == (True, 0)
    assert ("ceph:v19.2.3" in output, PASSWORD in output) == (True, False)


@pytest.mark.parametrize("keywords", [{}, {"async": 60, "poll": 1}], ids=["in the controller", "as a module"])
def test_a_task_reads_the_chart_from_the_plays_variables(keywords, tmp_path):
    file = save(tmp_path / "release.yaml", helm_release(values={"clusterName": "${NAME}"} | NO_SERVICES))
    with cluster_with() as cluster:
        task = {"daytwo.operators.status_info": {"manifests": file, **cluster}, **keywords}
        play = save(tmp_path / "play.yml", [{"hosts": "localhost", "gather_facts": False, "tasks": [task]}])
        _status, output = playbook(play, "-v", flux_variables={"NAME": "from-a-variable"}, **CHART)
    assert '"name": "from-a-variable"' in output, output
