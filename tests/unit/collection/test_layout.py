"""Rules about the collection's own files."""

import ast
import importlib
import re

import pytest
import yaml

from plugins.module_utils._engine.consent import CONFIRM_CHANGE_OPTION
from plugins.module_utils._engine.step import Step
from plugins.module_utils._input.reading import READING_OPTIONS, VALUES_OPTION
from tests.lab.layout import CHECKOUT
from tests.tools.field_tables import pages

UTILS = CHECKOUT / "plugins/module_utils"
MODULES = sorted(path.stem for path in CHECKOUT.glob("plugins/modules/*.py"))
SHARED = {
    "_core": set(),
    "_kube": {"_core"},
    "_input": {"_core", "_kube"},
    "_engine": {"_core", "_kube", "_input", "_kinds"},
    "_playbooks": {"_core", "_kube", "_input", "_engine", "_kinds"},
    "_operator": {"_core", "_kube", "_engine", "_kinds", "_playbooks"},
}


def load(path):
    return yaml.safe_load((CHECKOUT / path).read_text())


def operation(module):
    return importlib.import_module(f"plugins.modules.{module.rpartition('.')[2]}").OPERATION


@pytest.mark.parametrize("layer", sorted(path.name for path in UTILS.glob("_[a-z]*/")))
def test_components_import_the_shared_layers_and_never_each_other(layer):
    outward = [
        node
        for path in (UTILS / layer).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.ImportFrom) and node.level == len(path.relative_to(UTILS).parts)
    ]
    imported = {(node.module or node.names[0].name).partition(".")[0] for node in outward}
    assert imported <= SHARED.get(layer, {"_core", "_kube", "_engine"})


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


@pytest.mark.parametrize("role", sorted(path.name for path in CHECKOUT.glob("roles/*")))
def test_a_role_declares_its_variables_and_passes_on_every_option(role):
    variables = set()
    for task in load(f"roles/{role}/tasks/main.yml"):
        ((module, arguments),) = [item for item in task.items() if item[0] not in ("name", "register")]
        own_options = operation(module).options.keys() - operation("run_finish").options.keys()
        assert arguments.keys() == own_options - {*READING_OPTIONS, *VALUES_OPTION, *CONFIRM_CHANGE_OPTION}
        variables |= {re.search(r"(\w+)( \| default\(omit\))? }}", text)[1] for text in arguments.values()}
    assert variables == load(f"roles/{role}/meta/argument_specs.yml")["argument_specs"]["main"]["options"].keys()


def test_the_tables_of_fields_are_current():
    assert {path: path.read_text() for path in pages()} == pages(), "run make docs"


def integration_tests():
    return {path.name: path.read_text() for path in CHECKOUT.glob("tests/integration/*.py")}


@pytest.mark.parametrize("playbook", sorted(path.stem for path in CHECKOUT.glob("playbooks/*.yml")))
def test_every_playbook_is_also_run_as_ordinary_modules(playbook):
    as_module = rf'(in_both_modes|planned)\(\s*"{playbook}"|"{playbook}".*AS_MODULE'
    assert any(re.search(as_module, text) for text in integration_tests().values())


def test_no_integration_test_goes_round_the_check_of_its_plan():
    unchecked = re.compile(r"from tests.lab.playbooks import .*\bplay\b|playbooks\.play\(")
    assert [name for name, text in integration_tests().items() if unchecked.search(text)] == ["plan_check.py"]
