"""What we use of Ansible's private parts, on its real objects. With a new ansible-core, a failure names what moved."""

import ast
import inspect
import json
import operator

import pytest
from ansible.inventory.manager import InventoryManager
from ansible.module_utils import basic
from ansible.parsing.dataloader import DataLoader
from ansible.parsing.vault import VaultSecret
from ansible.playbook.play import Play
from ansible.playbook.play_context import PlayContext
from ansible.playbook.task import Task
from ansible.plugins.action import ActionBase
from ansible.plugins.loader import connection_loader
from ansible.template import Templar
from ansible.vars.manager import VariableManager

from plugins.module_utils._ansible import internals
from plugins.plugin_utils._action import ActionModule
from plugins.plugin_utils._plays import own_variables_of
from tests.lab.layout import CHECKOUT

# The private names of an action plugin, with what we reach through them.
OF_AN_ACTION = [
    "_task.args",
    "_templar.template",
    "_loader._vault.secrets",
    "_loader._vault.encrypt",
    "_loader._vault.decrypt",
    "_connection.transport",
    "_connection.has_native_async",
    "_connection._shell.tmpdir",
    "_compute_environment_string",
    "_execute_module",
    "_remove_tmp_path",
]


@pytest.fixture
def loader():
    return DataLoader()


@pytest.fixture
def action(loader):
    task, play_context = Task(), PlayContext()
    task.environment = [{"PORT": 80}]
    return ActionModule(task, connection_loader.get("local", play_context), play_context, loader, Templar(loader), None)


@pytest.mark.parametrize("path", OF_AN_ACTION)
def test_an_action_plugin_still_has(action, path):
    try:
        operator.attrgetter(path)(action)
    except AttributeError as error:
        pytest.fail(f"ActionBase.{path} has moved ({error}); mend plugins/module_utils/_ansible/internals.py")


def test_execute_module_still_takes_our_arguments():
    taken = inspect.signature(ActionBase._execute_module).parameters.keys()
    assert {"module_name", "module_args", "task_vars", "wrap_async"} <= taken


def test_supports_async_still_lets_an_async_task_run(action):
    action.controller.task.async_val = 60
    assert ActionBase.run(action) == {}


def test_compute_environment_string_still_fills_in_the_variables(action):
    assert action.controller.environment() == {"PORT": "80"}


def test_the_vault_still_encrypts_with_the_runs_password(action, loader):
    assert action.controller.vault_encryption() is None
    loader.set_vault_secrets([("default", VaultSecret(b"password"))])
    encrypted = action.controller.vault_encryption()(b"a key")
    assert encrypted.startswith(b"$ANSIBLE_VAULT;")
    assert action.controller.vault_decrypt(encrypted) == b"a key"


@pytest.mark.parametrize("diff", [True, False])
def test_a_module_still_notes_diff_mode(monkeypatch, diff):
    arguments = {"ANSIBLE_MODULE_ARGS": {"_ansible_diff": diff, "_ansible_no_log": True}}
    monkeypatch.setattr(basic, "_ANSIBLE_ARGS", json.dumps(arguments).encode())
    monkeypatch.setattr(basic, "_ANSIBLE_PROFILE", "legacy", raising=False)
    assert internals.is_in_diff_mode(basic.AnsibleModule({})) is diff


def test_the_inventory_still_tells_a_hosts_own_variables_from_its_groups(action, loader, tmp_path):
    (tmp_path / "hosts").write_text("[prod]\nfirst inline=1\n[prod:vars]\nshared=1\n")
    (tmp_path / "host_vars").mkdir()
    (tmp_path / "host_vars/first.yml").write_text("filed: 1\n")
    manager = VariableManager(loader, InventoryManager(loader, [str(tmp_path / "hosts")]))
    play = Play.load({"hosts": "all", "tasks": [{"meta": "noop"}]}, manager, loader)
    action._task = play.tasks[0].block[0]
    names = {"inline", "filed", "shared"}
    assert names <= action.controller.variables_of_host("first").keys()
    assert names & own_variables_of("first", action.controller).keys() == {"inline", "filed"}
    assert action.controller.names_of_extra_variables() == []


def private_names_in(path):
    """Those that the file uses and does not define."""
    nodes = list(ast.walk(ast.parse(path.read_text())))
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    defined = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    defined |= {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}
    private = {node.attr for node in attributes if node.attr.startswith("_") and not node.attr.endswith("__")}
    return private - defined


def test_each_private_name_in_the_one_file_is_tried_above():
    tried = {name for path in OF_AN_ACTION for name in path.split(".") if name.startswith("_")}
    others = ("_diff", "_inventory", "_sources")
    assert private_names_in(CHECKOUT / "plugins/module_utils/_ansible/internals.py") == {*tried, *others}


def test_no_other_file_that_holds_ansibles_objects_uses_a_private_name():
    folders = ("action", "plugin_utils", "modules", "module_utils/_ansible")
    files = [path for folder in folders for path in (CHECKOUT / "plugins" / folder).glob("*.py")]
    assert [path.name for path in files if private_names_in(path)] == ["internals.py"]
