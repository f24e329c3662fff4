"""The operator's decisions, its launcher, and the files that are generated for it."""

import functools
import json
import os
import re
import subprocess
import sys

import pytest
import yaml

from launcher import __main__ as launch
from launcher import gate, settings
from plugins.module_utils._core.errors import InvalidInput
from plugins.module_utils._kinds import KINDS
from plugins.module_utils._operator.catalog import SERVED
from plugins.module_utils._operator.crds import crd
from tests.lab.layout import CHECKOUT


@functools.cache
def variables_of_tasks():
    """Those in the tasks' templates, and those that the roles' modules read themselves."""
    variables = set()
    for path in CHECKOUT.glob("playbooks/**/tasks/*.yml"):
        variables.update(re.findall(r"{{ (\w+)", path.read_text()))
    for path in CHECKOUT.glob("roles/*/meta/argument_specs.yml"):
        variables.update(yaml.safe_load(path.read_text())["argument_specs"]["main"]["options"])
    return variables


@pytest.mark.parametrize("kind", [each.name for each in KINDS])
def test_no_field_of_a_spec_can_be_taken_for_a_variable(kind):
    spec = crd(SERVED[kind])["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]
    assert spec.keys() <= {"type", "properties", "required", "x-kubernetes-validations"}
    variables = variables_of_tasks()
    assert {"image_overrides", "daytwo_reference"} <= variables
    assert not [name for name in spec["properties"] if name in variables or "_" in name]


def test_a_flag_wins_over_the_environment_and_that_over_the_file(tmp_path):
    (file := tmp_path / "config.yaml").write_bytes(b"\xef\xbb\xbflog-level: error\r\nkinds: [Jaeger]\r\n")

    def level(*flags, **environment):
        return settings.read_settings([f"--config={file}", *flags], environment)["log-level"]

    assert level() == "error"
    assert level(LOG_LEVEL="DEBUG") == level(**{"LOG-LEVEL": "debug"}) == "debug"
    assert level("--log-level=info", LOG_LEVEL="debug") == "info"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("log_level: debug", "log_level is unknown"),
        ("heal-period: 1m", "heal-period: must be a whole number"),
        ("variables: {wait_ready: true}", "wait_ready is unknown"),
        ("- a", "must be mappings"),
        ("kinds: Jeager", "Jeager is unknown"),
    ],
)
def test_a_bad_setting_is_named(text, complaint, tmp_path):
    (file := tmp_path / "config.yaml").write_text(text)
    with pytest.raises(InvalidInput, match=complaint):
        launch.watches(settings.read_settings([f"--config={file}"], {})["kinds"])


def test_jaeger_brings_its_sweep_into_a_watched_namespace():
    chosen = settings.read_settings(["--kinds=Jaeger"], {"WATCH_NAMESPACE": "b,a"})
    assert [each["kind"] for each in launch.watches(chosen["kinds"])] == ["Jaeger", "SidecarSweep"]
    assert launch.playbook_variables(chosen, "home")["daytwo_settings"]["sweep_namespace"] == "a"


def test_the_gate_drops_the_resources_content_and_lets_one_run_through_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr(gate, "FOLDER", tmp_path / "daytwo")
    # It fails if another one is inside.
    runner = "import os, time; os.mkdir('inside'); time.sleep(0.1); os.rmdir('inside')"
    (program := tmp_path / "runner").write_text(f"#!{sys.executable} -IS\n{runner}")
    program.chmod(0o755)
    gate.install(str(program), 1, {"image_overrides": {}})
    watch = yaml.safe_load((CHECKOUT / "watches.yaml").read_text())[0]
    ours = {"ansible_operator_meta": {"name": "a"}, **watch["vars"]}
    files = [tmp_path / name / "env/extravars" for name in "abc"]
    for file in files:
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps({"ansible_connection": "ssh", "image_overrides": "{{ 1 }}", **ours}))
    where = {"cwd": tmp_path, "env": {**os.environ, "TMPDIR": str(tmp_path)}}
    runs = [subprocess.Popen([gate.FOLDER / "ansible-runner", "run", file.parents[1]], **where) for file in files]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert json.loads(files[0].read_text()) == {"image_overrides": {}, **ours}
