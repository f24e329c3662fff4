"""Rules about the collection's own files."""

import ast
import collections
import importlib
import re
import subprocess
import sys

import pytest
import yaml

from plugins.module_utils._ceph.kinds import SERVICES
from plugins.module_utils._core.lazy import Lazy
from plugins.module_utils._core.spec import Section
from plugins.module_utils._engine.step import Step
from plugins.module_utils._kinds import KINDS
from plugins.module_utils._playbooks import parts
from tests.lab.layout import CHECKOUT
from tests.tools import generate

UTILS = CHECKOUT / "plugins/module_utils"
MODULES = sorted(path.stem for path in CHECKOUT.glob("plugins/modules/*.py"))


def load(path):
    return yaml.safe_load((CHECKOUT / path).read_text())


def operation(module):
    return importlib.import_module(f"plugins.modules.{module.rpartition('.')[2]}").OPERATION


@pytest.mark.parametrize("path", sorted(UTILS.glob("_ceph/programs/*.py")), ids=lambda path: path.name)
def test_programs_suit_the_python_of_the_oldest_ceph_image(path):
    source = path.read_text()
    ast.parse(source, feature_version=(3, 6))
    assert not re.search(r"__future__|capture_output|text=True|\b(list|dict|set|tuple)\[|^from \.\.", source, re.M)
    # Only what disks.py loads is part of a package. Any other program runs alone.
    if not path.name.startswith(("disk_", "bluestore_labels", "osd_activation")):
        assert not re.search(r"^from \.", source, re.M)


def test_every_module_has_the_action_plugin_and_is_in_the_action_group():
    runtime = load("meta/runtime.yml")
    actions = sorted(path.stem for path in CHECKOUT.glob("plugins/action/*.py"))
    assert runtime["action_groups"]["k8s"] == actions == MODULES


@pytest.mark.parametrize("component", ["ceph", "jaeger", "opsmanager"])
def test_the_shortcut_asks_every_step_that_the_playbook_runs(component):
    def identity(step):
        return type(step), getattr(step, "part", None)

    tasks = load(f"playbooks/tasks/{component}_steps.yml")
    roles = [task["ansible.builtin.import_role"]["name"].rpartition(".")[2] for task in tasks]
    modules = [key for role in roles for task in load(f"roles/{role}/tasks/main.yml") for key in task if key != "name"]
    steps = [each for each in map(operation, modules) if isinstance(each, Step)]
    assert [*map(identity, steps)] == [*map(identity, operation(f"{component}_converged_info").steps)]


@pytest.mark.parametrize("role", sorted(path.name for path in CHECKOUT.glob("roles/*_*")))
def test_a_role_of_one_part_passes_no_variable_by_hand(role):
    for task in load(f"roles/{role}/tasks/main.yml"):
        assert [value for key, value in task.items() if key not in ("name", "register")] == [{"from_variables": True}]


def test_every_kind_has_a_part_that_applies_it_and_one_that_deletes_it():
    for table in (parts.TO_APPLY, parts.TO_DELETE):
        assert {part.kind for part in table} - {""} == {kind.name for kind in KINDS}


@pytest.mark.parametrize("playbook", sorted(path.stem for path in CHECKOUT.glob("playbooks/*.yml")))
def test_every_playbook_goes_through_the_clusters_one_by_one_under_its_own_name(playbook):
    (play,) = load(f"playbooks/{playbook}.yml")
    assert (play["hosts"], play["serial"]) == ("{{ lookup('daytwo.operators.clusters') }}", 1)
    assert (play["vars"]["daytwo_playbook"], play["vars"]["ansible_connection"]) == (playbook, "local")


def test_the_generated_files_are_current():
    stale = [path for path, text in generate.files().items() if not path.exists() or path.read_text() != text]
    assert stale == [], "run make docs"


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
def test_a_row_of_the_table_of_kinds_names_code_that_exists(kind):
    assert issubclass(kind.declaration, Section)
    assert all(callable(value.load()) for value in vars(kind).values() if isinstance(value, Lazy))


@pytest.mark.parametrize("service", SERVICES, ids=lambda service: service.name)
def test_the_row_of_a_service_agrees_with_its_step_and_its_module(service):
    assert (service.step.load().name, service.step.load().declaration) == (service.name, service.declaration)
    assert f'operation("{service.name}")' in (CHECKOUT / f"plugins/modules/{service.module}.py").read_text()


def test_the_table_of_kinds_loads_no_spec():
    """Every run imports the table, whatever its manifests hold."""
    program = "import sys, plugins.module_utils._kinds; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=CHECKOUT, text=True).split()
    assert "plugins.module_utils._kinds" in loaded
    assert {kind.spec.module for kind in KINDS}.isdisjoint(loaded)


def test_no_folder_is_too_full_to_read():
    folders = collections.Counter(path.parent for path in UTILS.rglob("*.py"))
    assert [folder for folder, files in folders.items() if files > 20] == []


def integration_tests():
    return {path.name: path.read_text() for path in CHECKOUT.glob("tests/integration/*.py")}


@pytest.mark.parametrize("playbook", sorted(path.stem for path in CHECKOUT.glob("playbooks/*.yml")))
def test_every_playbook_is_also_run_as_ordinary_modules(playbook):
    as_module = rf'(in_both_modes|planned)\(\s*"{playbook}"|"{playbook}".*AS_MODULE'
    assert any(re.search(as_module, text) for text in integration_tests().values())


def test_no_integration_test_goes_round_the_check_of_its_plan():
    unchecked = re.compile(r"from tests.lab.playbooks import .*\bplay\b|playbooks\.play\(")
    assert [name for name, text in integration_tests().items() if unchecked.search(text)] == ["plan_check.py"]
