"""What is read from a release before helm runs. tests/integration/test_gitops.py goes on with the real helm."""

import pytest

from plugins.module_utils._core.objects import merged
from plugins.module_utils._input.helm import expansion
from plugins.module_utils._input.helm.release import ChartSource
from plugins.module_utils._input.helm.values import Values
from tests.unit.input.gitops import (
    SOURCES,
    Reading,
    application,
    config_map,
    helm_release,
    helm_repository,
    line_of,
    manifest,
    refusal,
    save,
    secret,
)

MIRROR = "oci://mirror.example/charts/rook-ceph-cluster"
BY_REFERENCE = {"kind": "OCIRepository", "name": "anything"}
FROM_V = {"kind": "ConfigMap", "name": "v"}
SPEC = {"cephClusterSpec": {"mon": {"count": 5}}}


@pytest.fixture
def read(monkeypatch):
    """Returns the one release that would be rendered, and the reading."""

    def reader(manifests=None, **params):
        found = []
        monkeypatch.setattr(expansion, "render", lambda release, *_rest: found.append(release) or [])
        reading = Reading(manifests, **params)
        return (found[0] if found else None), reading

    return reader


@pytest.fixture(autouse=True)
def _no_tools(monkeypatch):
    monkeypatch.setenv("PATH", "")


def oci_repository(url=MIRROR, **ref):
    return manifest(SOURCES, "OCIRepository", "anything", None, spec={"url": url, "ref": ref})


def values_of(release):
    return Values(release.values).merged


@pytest.mark.parametrize(
    ("manifests", "source"),
    [
        ([helm_release(), helm_repository("https://a.example/")], ("rook-ceph-cluster", "https://a.example", "v1.2.3")),
        ([helm_release(), helm_repository("oci://mirror.example/charts", type="oci")], (MIRROR, "", "v1.2.3")),
        ([helm_release(chartRef=BY_REFERENCE), oci_repository(tag="v1.2.3")], (MIRROR, "", "v1.2.3")),
        ([helm_release(chartRef=BY_REFERENCE), oci_repository(tag="v1.2.3", semver="1.x")], (MIRROR, "", "1.x")),
        ([helm_release(chartRef=BY_REFERENCE), oci_repository(tag="v1", digest="sha256:a")], (f"{MIRROR}@sha256:a",)),
        ([application()], ("rook-ceph-cluster", "https://charts.example", "v1.2.3")),
        ([application(source={"repoURL": "mirror.example/charts"})], (MIRROR, "", "v1.2.3")),
        ([application(source={"repoURL": MIRROR, "chart": None, "path": "."})], (MIRROR, "", "v1.2.3")),
    ],
)
def test_the_source_is_followed_and_neither_it_nor_the_release_is_passed_on(manifests, source, read):
    release, reading = read(manifests)
    assert (release.source, reading.kinds) == (ChartSource(*source), [])


@pytest.mark.parametrize("version", ["v2", "v2beta1", "v2beta2"])
def test_the_names_are_fluxs(version, read):
    given = {
        **helm_release(namespace="flux-system", targetNamespace="ceph"),
        "apiVersion": f"helm.toolkit.fluxcd.io/{version}",
    }
    release = read(given)[0]
    assert (release.name, release.namespace) == ("ceph-storage", "ceph")
    assert read(merged(given, {"spec": {"releaseName": "mine"}}))[0].name == "mine"


def test_a_missing_namespace_is_said_unless_it_is_given(read):
    release, reading = read(helm_release(namespace=None))
    assert (release.namespace, reading.warns("names no namespace, so Ceph goes to 'default'")) == ("default", True)
    release, reading = read(helm_release(namespace=None), target_namespace="ceph")
    assert (release.namespace, reading.warnings) == ("ceph", [])


def test_other_releases_and_the_source_that_they_share_are_passed_on(read):
    other = merged(
        helm_release("web", values={"rook-ceph-cluster": {"enabled": True}}),
        {"spec": {"chart": {"spec": {"chart": "apps"}}}},
    )
    assert read([helm_release(), other, helm_repository("https://a.example")])[1].kinds == [
        "HelmRelease",
        "HelmRepository",
    ]
    app_of_apps = application(source={"chart": "apps", "helm": {"values": "apps:\n  rook-ceph-cluster: {}\n"}})
    assert read(app_of_apps)[1].kinds == ["Application"]


@pytest.mark.parametrize(
    "manifests",
    [
        [helm_release(chartRef=BY_REFERENCE, values=SPEC)],
        [helm_release("rook-ceph-cluster", chartRef=BY_REFERENCE)],
        [
            helm_release(chartRef=BY_REFERENCE, valuesFrom=[{"kind": "Secret", "name": "v"}]),
            secret("v", {"values.yaml": "cephClusterSpec: {}"}),
        ],
    ],
)
def test_a_release_of_this_chart_with_no_source_is_refused_with_the_way_on(manifests):
    message = refusal(manifests)
    assert "anything is not among the manifests" in message
    assert "name the chart with ceph_chart" in message


def test_what_may_install_the_chart_is_never_passed_on_in_silence():
    assert Reading(helm_release(chartRef=BY_REFERENCE)).warns("its chart is not known")
    for_k3s = manifest("helm.cattle.io/v1", "HelmChart", "ceph", spec={"chart": "rook-ceph-cluster"})
    assert Reading(for_k3s).warns("its controller would install rook-ceph-cluster")


def test_values_are_merged_in_fluxs_order(read):
    references = [
        {"kind": "ConfigMap", "name": "base"},
        {"kind": "Secret", "name": "one", "valuesKey": "disk", "targetPath": r"nodes[0].a\.b"},
        {"kind": "Secret", "name": "one", "valuesKey": "count", "targetPath": "count"},
        {"kind": "Secret", "name": "one", "valuesKey": "quoted", "targetPath": "quoted"},
        {"kind": "ConfigMap", "name": "site", "valuesKey": "site.yaml"},
        {"kind": "ConfigMap", "name": "absent", "optional": True},
    ]
    release, reading = read(
        [
            helm_release(valuesFrom=references, values={"a": {"z": None}, "count": 1, "nodes": [{"name": "n"}]}),
            config_map("base-5tk8hg2bc9", {"values.yaml": "a: {x: 1, w: 1, z: 1}\nnodes: [1, 2]"}, None),
            config_map("site", {"site.yaml": "a: {w: 2}"}),
            secret("one", {"disk": "private-disk", "count": "5", "quoted": '"5"'}),
        ]
    )
    expected = {"a": {"x": 1, "w": 2, "z": None}, "count": 5, "quoted": "5"}
    assert values_of(release) == {**expected, "nodes": [{"name": "n", "a.b": "private-disk"}]}
    assert (reading.kinds, reading.context.safe_text("on private-disk")) == (["Secret"], "on (hidden)")
    assert reading.warns("ConfigMap rook-ceph/absent is not among the manifests.*it is optional")


def test_a_target_path_that_a_later_entry_sets_again_is_refused(read):
    single, whole = {"kind": "ConfigMap", "name": "v", "valuesKey": "n", "targetPath": "a.b"}, FROM_V
    holder = config_map("v", {"n": "1", "values.yaml": "a: {b: 2}"})
    assert "a.b: is set again at" in refusal([helm_release(valuesFrom=[single, whole]), holder])
    assert values_of(read([helm_release(valuesFrom=[whole, single]), holder])[0]) == {"a": {"b": 1}}


def test_the_values_files_of_a_helm_chart_object_count(read):
    spec = {**helm_release()["spec"]["chart"]["spec"], "valuesFiles": ["values.yaml", "prod.yaml"]}
    given = [
        helm_release(chartRef={"kind": "HelmChart", "name": "c"}),
        manifest(SOURCES, "HelmChart", "c", spec=spec),
    ]
    assert read(given)[0].values[0].name == "prod.yaml"


def test_variables_are_put_into_embedded_values_as_text(read):
    holder = config_map("v", {"values.yaml": "a: '${N}'\nb: {c: ${N}}\nd: $${N}\ne: ${LOOP}\n# ${OLD}"})
    given, variables = [helm_release(valuesFrom=[FROM_V]), holder], {"N": 101, "LOOP": "x${N}"}
    expected = {"a": "101", "b": {"c": 101}, "d": "${N}", "e": "x${N}"}
    assert values_of(read(given, flux_variables=variables)[0]) == expected
    holder["data"]["values.yaml"] = "a: ${N}"
    holder["metadata"]["annotations"] = {"kustomize.toolkit.fluxcd.io/substitute": "disabled"}
    assert values_of(read(given, flux_variables=variables)[0]) == {"a": "${N}"}


def test_part_of_a_secret_value_is_not_shown_as_a_variables_name():
    message = refusal(
        [helm_release(valuesFrom=[{**FROM_V, "kind": "Secret"}]), secret("v", {"values.yaml": "a: b${cd}"})]
    )
    assert "a variable in it is not substituted" in message


def test_a_file_of_another_source_counts_only_from_the_root(tmp_path):
    (tmp_path / ".git").mkdir()
    save(tmp_path / "staging/values.yaml", SPEC)
    file = save(tmp_path / "staging/app.yaml", application(source={"helm": {"valueFiles": ["$other/values.yaml"]}}))
    assert "$other/values.yaml is not in the repository around this file" in refusal(file)


def test_an_empty_values_file_does_not_ask_for_every_disk(tmp_path, read):
    empty = save(tmp_path / "empty.yaml", "# nothing\n")
    assert "there is no value in what was given" in refusal(ceph_chart_values=empty)
    assert values_of(read(ceph_chart_values=[SPEC, empty])[0]) == SPEC
    assert values_of(read(ceph_chart_values=save(tmp_path / "defaults.yaml", "{}\n"))[0]) == {}


def test_values_are_merged_in_argos_order(tmp_path, read):
    (tmp_path / ".git").mkdir()
    save(tmp_path / "apps/values.yaml", {"a": "file", "b": "file", "c": "file"})
    parameters = [
        {"name": "c", "value": "3"},
        {"name": "d", "value": "3", "forceString": True},
        {"name": "e", "value": "{a,b}"},
    ]
    helm = {"valueFiles": ["$mine/apps/values.yaml"], "values": "b: text\nc: text", "parameters": parameters}
    chart = application(source={"helm": {**helm, "releaseName": "mine"}})["spec"]["source"]
    others = [
        {"repoURL": "https://git.example/a", "ref": "mine"},
        {"repoURL": "https://a.example", "chart": "rook-ceph"},
    ]
    save(tmp_path / "apps/app.yaml", application(sources=[chart, *others]))
    release, reading = read(str(tmp_path / "apps"))
    assert values_of(release) == {"a": "file", "b": "text", "c": 3, "d": "3", "e": ["a", "b"]}
    assert (release.name, release.namespace, reading.kinds) == ("mine", "ceph", [])
    assert reading.warns(r"sources\[2\]: rook-ceph is not applied")
    both = application(source={"helm": {"values": "a: 1", "valuesObject": {"b": 2}}})
    assert values_of(read(both)[0]) == {"b": 2}


def test_a_values_file_of_another_repository_is_asked_for(read):
    given = application(
        source={"helm": {"valueFiles": ["$mine/a.yaml"], "values": "b: 2", "ignoreMissingValueFiles": True}}
    )
    assert "$mine/a.yaml is not in the repository around this file; give that file as ceph_chart_values" in refusal(
        given
    )
    assert values_of(read(given, ceph_chart_values={"a": 1, "b": 1})[0]) == {"a": 1, "b": 2}


def test_plain_values_are_taken_in_every_form(tmp_path, read):
    first, second = save(tmp_path / "a.yaml", "a: 1\nb: 0\nb: 1\n"), save(tmp_path / "b.yaml", {"a": 2})
    for form in ([first, second], f"{first},{second}", [first, {"a": 2}], [first, "a: 2"]):
        release, reading = read(ceph_chart_values=form, target_namespace="ceph")
        assert (values_of(release), release.namespace) == ({"a": 2, "b": 1}, "ceph")
        assert reading.warnings == [f"{first}:3: the key 'b' is given twice; as in Helm, the last one counts"]
    assert values_of(read(helm_release(values={"a": 0, "c": 0}), ceph_chart_values=second)[0]) == {"a": 2, "c": 0}


def test_a_variable_in_values_is_refused_at_its_own_line(tmp_path, read):
    holder = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: v}\ndata:\n  values.yaml: |\n    a: 1\n    b: ${ON}\n"
    file = save(tmp_path / "a.yaml", helm_release(valuesFrom=[{"kind": "ConfigMap", "name": "v"}]), holder)
    assert refusal(file).startswith(f"{file}:{line_of(file, '${ON}')}: b: the variable ${{ON}}")
    assert values_of(read(file, flux_variables={"ON": "false"})[0]) == {"a": 1, "b": False}


@pytest.mark.parametrize(
    ("manifests", "params", "message"),
    [
        (helm_release(), {"ceph_chart": "."}, "rendering the chart rook-ceph-cluster needs helm"),
        (None, {"ceph_chart_values": {}}, "values do not say which chart they are for"),
        (None, {"ceph_chart_values": "nothing.yaml"}, "nothing.yaml does not exist"),
        (None, {"ceph_chart_values": helm_release()}, "is a Kubernetes object, not Helm values"),
        ([helm_release("a"), helm_release("b")], {"ceph_chart_values": {}}, "not clear which release they are for"),
        (helm_release(), {"ceph_chart_version": "1.x"}, "must be one exact version"),
        (helm_release(value=SPEC), {}, "spec.value: unknown field; did you mean 'values'?"),
        (helm_release(**SPEC), {}, "spec.cephClusterSpec: is not read in this place"),
        ({**helm_release(), "values": SPEC}, {}, "values: is not read in this place"),
        (merged(helm_release(), {"spec": {"chart": {"values": SPEC}}}), {}, "chart.values: is not read in this place"),
        (application(source={"helm": SPEC}), {}, "helm.cephClusterSpec: is not read in this place"),
        (helm_release(values="a: 1"), {}, "spec.values: must be a mapping"),
        (helm_release(valuesFrom=[{"kind": "ConfigMap", "name": "v"}]), {}, "rook-ceph/v is not among the manifests"),
        ([helm_release(valuesFrom=[{"kind": "ConfigMap", "name": "v"}]), config_map("v", {})], {}, "has no key"),
        (helm_release(postRenderers=[{"exec": "a"}]), {}, "postRenderers[0].exec: unknown field"),
        (
            merged(helm_release(), {"spec": {"chart": {"spec": {"sourceRef": {"kind": "GitRepository"}}}}}),
            {},
            "a chart in a GitRepository is not fetched; name the chart with ceph_chart",
        ),
        (application(source={"chart": None, "path": "deploy/charts/rook-ceph-cluster"}), {}, "in a Git repository"),
        (application(source={"helm": {"fileParameters": [{}]}}), {}, "fileParameters: is not supported"),
    ],
)
def test_what_is_missing_or_misplaced_is_named(manifests, params, message):
    assert message in refusal(manifests, **params)
