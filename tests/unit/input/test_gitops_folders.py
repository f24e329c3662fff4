"""Variables, ciphertext and folders. What needs the real helm, sops or kubectl is among the integration tests."""

import subprocess
import sys

import pytest

from plugins.module_utils._core import tools
from plugins.module_utils._core.objects import decoded
from plugins.module_utils._engine.context import ALREADY_READ
from plugins.module_utils._playbooks.runs import portable_manifests
from tests.unit.input.gitops import Reading, ceph_cluster, config_map, line_of, manifest, refusal, save, secret

CIPHERTEXT = "ENC[AES256_GCM,data:YQ==,iv:Yg==,tag:Yw==,type:str]"
SWITCH = {"kustomize.toolkit.fluxcd.io/substitute": "disabled"}


@pytest.fixture(autouse=True)
def _no_tools(monkeypatch):
    monkeypatch.setenv("PATH", "")


def jaeger(namespace="obs", **spec):
    return manifest("jaegertracing.io/v1", "Jaeger", "traces", namespace, spec=spec)


def flux_kustomization(**spec):
    return manifest("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "ceph", "flux-system", spec=spec)


def test_variables_with_no_value_are_all_named_with_their_lines(tmp_path):
    file = save(tmp_path / "c.yaml", ceph_cluster(dataDirHostPath="/var/${SITE}", mon={"count": "${MONS:=3}"}))
    first, second = refusal(file).splitlines()
    assert first.startswith(f"{file}:{line_of(file, 'SITE')}: spec.dataDirHostPath: the variable ${{SITE}} is not")
    assert "flux_variables={} takes the defaults" in second
    assert refusal(file, flux_variables={"SITES": "a"}).endswith("did you mean 'SITES'?")


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("${SITE}", "North.example"),
        ("${SITE:=x}-${EMPTY:-y}-${NONE=z}", "North.example-y-z"),
        ("${NONE:=${SITE}}", "North.example"),
        ("${SITE/./-}", "North-example"),
        ("${SITE,,}${SITE:0:2}", "north.exampleNo"),
        ("${SITE%.example}", "North"),
        ("$${SITE}", "${SITE}"),
        ("$SITE$(SITE)${env:SITE}", "$SITE$(SITE)${env:SITE}"),
        ("${LOOP}", "${SITE}"),
    ],
)
def test_variables_are_put_in_as_flux_does(written, expected):
    variables = {"SITE": "North.example", "EMPTY": "", "LOOP": "${SITE}"}
    reading = Reading(ceph_cluster(dataDirHostPath=f"/var/{written}"), flux_variables=variables)
    assert reading.cluster["dataDirHostPath"] == f"/var/{expected}"


def test_a_form_that_we_lack_is_refused():
    message = refusal(ceph_cluster(dataDirHostPath="/${A%%.*}"), flux_variables={"A": "a.b"})
    assert "this form of the variable ${A} is not supported" in message


def test_a_variable_gives_a_number_or_a_list_but_keeps_text_where_text_belongs():
    given = ceph_cluster(
        mon={"count": "${N}"},
        network={"provider": "host", "addressRanges": {"public": "${NETS}"}},
        cephConfig={"global": {"osd_pool_default_size": "${N}", "log_file": "/run/${name}.log"}},
    )
    cluster = Reading(given, flux_variables={"N": 3, "NETS": "[10.0.0.0/24]"}).cluster
    assert (cluster["mon"], cluster["network"]["addressRanges"]) == ({"count": 3}, {"public": ["10.0.0.0/24"]})
    assert cluster["cephConfig"]["global"] == {"osd_pool_default_size": "3", "log_file": "/run/${name}.log"}


def test_variables_come_from_the_files_that_flux_reads(tmp_path):
    file = save(tmp_path / "settings.yaml", config_map("a", {"A": "one\n"}), secret("b", {"B": "very-private"}))
    reading = Reading(ceph_cluster(dataDirHostPath="/${A}/${B}/${C}"), flux_variables=[file, {"C": 3}])
    assert reading.cluster["dataDirHostPath"] == "/one/very-private/3"
    result = {"diff": [{"after": "path: /one/very-private/3"}]}
    assert reading.context.without_hidden(result) == {"diff": [{"after": "path: /one/(hidden)/3"}]}


def test_the_annotation_keeps_a_whole_resource_literal():
    given = ceph_cluster(dataDirHostPath="/var/${SITE}")
    given["metadata"]["annotations"] = SWITCH
    assert Reading(given, flux_variables={"SITE": "a"}).cluster["dataDirHostPath"] == "/var/${SITE}"


def test_status_and_delete_need_only_the_variables_in_names():
    given = ceph_cluster(dataDirHostPath="/var/${SITE}")
    assert Reading(given, applies=False).manifests.refs()
    given["metadata"]["name"] = "${NAME}"
    assert "the variable ${NAME}" in refusal(given, applies=False)


@pytest.mark.parametrize(
    "login",
    [secret("login", {"PW": "${PW}"}, "obs"), manifest("v1", "Secret", "login", "obs", stringData={"PW": "${PW}"})],
)
def test_a_secret_that_a_resource_reads_gets_its_variables_or_is_refused(login):
    given = [jaeger(storage={"secretName": "login"}), login]
    assert "the variable ${PW} is not substituted" in refusal(given)
    assert decoded(Reading(given, flux_variables={"PW": 123456}).the("Secret")) == {"PW": "123456"}


def test_scripts_keep_their_text_and_other_objects_get_what_is_given():
    script = config_map("script", {"run.sh": "echo ${HOME} ${DOMAIN} $${PATH}"})
    ingress = manifest("networking.k8s.io/v1", "Ingress", "a", spec={"rules": [{"host": "a.${DOMAIN}"}]})
    without = Reading([script, ingress])
    assert without.manifests.objects == [script, ingress]
    assert without.warnings == [
        "manifests[1]: spec.rules[0].host: ${DOMAIN} is applied as it stands; flux_variables can give it a value"
    ]
    given = Reading([script, ingress], flux_variables={"DOMAIN": "example"})
    assert (given.the("ConfigMap"), given.the("Ingress")["spec"]) == (script, {"rules": [{"host": "a.example"}]})
    assert given.warns("a ConfigMap keeps its text")


def test_cephs_own_configuration_is_no_script():
    override = config_map("rook-config-override", {"config": "[global]\npublic_network = ${NET}\nlog_file = ${name}"})
    assert "${NET}" in refusal([ceph_cluster(), override])
    filled = Reading([ceph_cluster(), override], flux_variables={"NET": "10.0.0.0/8"}).the("ConfigMap")
    assert filled["data"]["config"] == "[global]\npublic_network = 10.0.0.0/8\nlog_file = ${name}"


def test_a_module_that_runs_elsewhere_does_not_substitute_again():
    on_controller = Reading(ceph_cluster(dataDirHostPath="/var/$${SITE}"))
    sent = portable_manifests(on_controller.context)
    assert ALREADY_READ in sent
    assert Reading(sent).cluster["dataDirHostPath"] == "/var/${SITE}"


@pytest.mark.parametrize("section", ["data", "stringData"])
def test_without_sops_its_files_are_refused_by_name(section, tmp_path):
    sealed = manifest("v1", "Secret", "a", **{section: {"password": CIPHERTEXT}}, sops={"mac": CIPHERTEXT})
    file = save(tmp_path / "a.sops.yaml", sealed)
    assert refusal(file) == (
        f"{file}:{line_of(file, 'password')}: {section}.password: is encrypted with SOPS, "
        "and decrypting it needs sops, which is not on the PATH; install it where Ansible runs"
    )


@pytest.mark.parametrize(
    "given",
    [
        secret("a", {"password": CIPHERTEXT}),
        manifest("v1", "Secret", "a", stringData={"password": CIPHERTEXT}),
        config_map("a", {"values.yaml": f"a: {CIPHERTEXT}\nsops:\n  mac: {CIPHERTEXT}\n"}),
        ceph_cluster(dataDirHostPath=CIPHERTEXT),
    ],
)
def test_stray_ciphertext_is_never_applied(given):
    assert "holds SOPS ciphertext" in refusal(given)


def test_ciphertext_for_a_controller_to_decrypt_is_passed_on():
    for_operator = manifest("isindir.github.com/v1alpha3", "SopsSecret", "a", spec=CIPHERTEXT, sops={"mac": CIPHERTEXT})
    marked = config_map("b", {"a": CIPHERTEXT})
    marked["metadata"]["annotations"] = {"kustomize.toolkit.fluxcd.io/decrypt": "disabled"}
    assert Reading([for_operator, marked]).manifests.objects == [for_operator, marked]


def test_what_a_folder_holds_and_is_not_read_is_named(tmp_path):
    save(tmp_path / "ks.yaml", flux_kustomization(path="./app"))
    for name in ("app/deep/j.yaml", "old.yaml.bak", "README.md", ".sops.yaml", ".git/a.json", "pictures/a.png"):
        save(tmp_path / name, jaeger())
    reading = Reading(str(tmp_path))
    assert reading.kinds == ["Kustomization"]
    assert reading.warns("skipped app/, old.yaml.bak, since a folder means only its own")
    assert reading.warns(r"ks.yaml:1: this Kustomization hands \./app to Flux")
    assert refusal(str(tmp_path / "app")).endswith(f"so give those that you mean: {tmp_path}/app/deep")
    assert Reading([str(tmp_path / "app"), str(tmp_path / "app/deep")]).warnings == []


def test_a_kustomization_beside_its_folder_says_how_to_read_it_and_is_not_passed_on(tmp_path):
    (tmp_path / ".git").mkdir()
    post_build = {"substitute": {"A": "inline"}, "substituteFrom": [{"kind": "ConfigMap", "name": "settings"}]}
    spec = {"path": "./apps/ceph/app", "targetNamespace": "storage", "postBuild": post_build}
    kustomization = save(tmp_path / "apps/ceph/ks.yaml", flux_kustomization(**spec))
    cluster = save(tmp_path / "apps/ceph/app/c.yaml", ceph_cluster(dataDirHostPath="/${A}/${B}/${C:=default}"))
    settings = config_map("settings", {"A": "shared", "B": "shared"}, "flux-system")

    reading = Reading([kustomization, cluster, settings])
    assert (reading.kinds, reading.manifests.refs()[0].namespace) == (["ConfigMap"], "storage")
    assert reading.cluster["dataDirHostPath"] == "/inline/shared/default"
    assert "ConfigMap flux-system/settings is not among the manifests" in refusal([kustomization, cluster])
    assert (
        Reading([kustomization, cluster], flux_variables={"B": "b"}).cluster["dataDirHostPath"] == "/inline/b/default"
    )

    save(tmp_path / "apps/ceph/ks.yaml", flux_kustomization(**spec, patches=[{"patch": "a"}]))
    assert "spec.patches: is not applied" in refusal([kustomization, cluster, settings])


def test_the_rest_of_a_partly_read_subfolder_is_named(tmp_path):
    save(tmp_path / "top.yaml", config_map("top", {}))
    named = save(tmp_path / "app/j.yaml", jaeger())
    save(tmp_path / "app/more.yaml", config_map("more", {}))
    (warning,) = Reading([str(tmp_path), named]).warnings
    assert warning.startswith(f"{tmp_path}/app: skipped more.yaml, since only other files of this folder are named")


@pytest.fixture
def repository(tmp_path):
    """Returns the manifests: the given Kustomizations, and a cluster in apps/ceph."""
    (tmp_path / ".git").mkdir()
    cluster = save(tmp_path / "apps/ceph/c.yaml", ceph_cluster(dataDirHostPath="/var/${DIR:=default}"))
    return lambda *specs, at="ks.yaml": [save(tmp_path / at, *(flux_kustomization(**each) for each in specs)), cluster]


def handing(path, namespace, **variables):
    return {"path": path, "targetNamespace": namespace, "postBuild": {"substitute": variables}}


def placed(reading):
    return reading.manifests.refs()[0].namespace, reading.cluster["dataDirHostPath"], reading.kinds


def test_the_nearest_kustomization_counts_and_two_for_one_folder_are_refused(repository):
    parent, child = handing("./apps", "outer", DIR="outer"), handing("./apps/ceph", "inner", DIR="inner")
    for order in ((parent, child), (child, parent)):
        assert placed(Reading(repository(*order))) == ("inner", "/var/inner", [])
    assert "has this folder too; give one of them at a time" in refusal(repository(child, child))


def test_a_kustomization_inside_its_own_folder_is_followed_unless_it_may_mean_another_repository(repository):
    inside = repository(handing("./apps/ceph", "a", DIR="a"), at="apps/ceph/ks.yaml")
    assert placed(Reading(inside)) == ("a", "/var/a", [])
    for source, expected in (("flux-system", "a"), ("podinfo", "rook-ceph")):
        given = repository({**handing("./", "a"), "sourceRef": {"name": source}})
        assert placed(Reading(given, flux_variables={}))[0] == expected


def test_a_variable_in_a_variables_value_is_filled_or_refused_where_it_is_used(repository):
    inline = handing("./apps", "a", DIR="${SITE}", UNUSED="${OTHER}")
    shared = {"path": "./apps", "postBuild": {"substituteFrom": [{"kind": "ConfigMap", "name": "settings"}]}}
    for spec in (inline, shared):
        given = [*repository(spec), config_map("settings", {"DIR": "${SITE}"}, "flux-system")]
        assert "spec.dataDirHostPath: the variable ${SITE} is not substituted" in refusal(given)
        assert placed(Reading(given, flux_variables={"SITE": "north"}))[1] == "/var/north"
        assert placed(Reading(given, flux_variables={"DIR": "mine"}))[1] == "/var/mine"
    assert "spec.targetNamespace: the variable ${NS}" in refusal(repository(handing("./apps", "${NS}")))


def test_a_missing_source_of_variables_is_always_named(repository):
    given = repository({"path": "./apps", "postBuild": {"substituteFrom": [{"kind": "Secret", "name": "s"}]}})
    assert Reading(given, flux_variables={"A": "b"}).warns("Secret flux-system/s is not among .* takes its default")


def test_part_of_a_password_is_not_shown_as_a_variables_name():
    login = manifest("v1", "Secret", "login", "obs", stringData={"PW": "Tr0ub${dor_horse}9"})
    message = refusal([jaeger(storage={"secretName": "login"}), login])
    assert "stringData.PW: a variable in it is not substituted" in message
    assert "dor_horse" not in message


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("v.yaml", "# mine\nreplicas: 2\n", "v.yaml:2: not a Kubernetes object, since it has no apiVersion and kind"),
        ("t.yaml", "a: b\n{{- if .Values.on }}\nkind: A\n{{- end }}\n", "t.yaml:2: this is a template of a Helm chart"),
        ("t.yaml", "kind: A\nspec:\n  n: {{ .Values.n }}\n", "t.yaml:3: this is a template of a Helm chart"),
        ("t.yaml", "a:\n{% for n in nodes %}\n- b\n{% endfor %}\n", "t.yaml:2: this is a template, not yet YAML"),
        ("t.yaml", "kind: A\nspec:\n  n: {{ count }}\n", "t.yaml:3: this is a template, not yet YAML"),
        ("t.yaml", "data:\n  a: |\n    {% if a %}\n\tb: c\n", "t.yaml:4: not valid YAML: a tab"),
        ("t.yaml", "data:\n  a: |\n    {{ .Values.n }}\n\tb: c\n", "t.yaml:4: not valid YAML: a tab"),
        ("k.yaml", "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n", "this is a kustomization"),
        ("kustomization.yaml", "resources: []\n", "holds a kustomization, which needs kubectl"),
        ("kustomization.yaml", "helmCharts: [{name: a}]\n", "give its valuesFile as ceph_chart_values"),
        ("Chart.yaml", "apiVersion: v2\nname: a\n", "this describes a Helm chart"),
    ],
)
def test_a_file_that_is_no_manifest_gets_one_message_with_the_cause(name, text, message, tmp_path):
    (only,) = refusal(save(tmp_path / name, text)).splitlines()
    assert message in only


def test_a_charts_folder_is_named_as_one(tmp_path):
    save(tmp_path / "Chart.yaml", "name: a\n")
    assert f"give -e ceph_chart={tmp_path}" in refusal(str(tmp_path))


def test_a_tool_that_hangs_is_ended_with_what_it_started(monkeypatch):
    monkeypatch.setattr(tools, "PATIENCE_SECONDS", 0.2)
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(popen(*a, **k)) or started[0])
    with pytest.raises(tools.ToolFailed, match="did not finish"):
        tools.run_tool([sys.executable, "-c", "import signal; signal.pause()"])
    assert started[0].returncode == -9
