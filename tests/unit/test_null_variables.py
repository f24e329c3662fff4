"""ansible-core 2.18 renders a null variable as empty text. For a stored setting, null keeps and empty clears."""

from types import SimpleNamespace

import pytest
from ansible.parsing.dataloader import DataLoader
from ansible.template import Templar

from plugins.plugin_utils._action import ActionModule


@pytest.mark.parametrize(
    ("option", "variables", "expected"),
    [
        ("image_pull_secrets", {"image_pull_secrets": None}, None),
        ("agent_image", {"opsmanager_agent_image": None}, None),
        ("agent_image", {"opsmanager_agent_image": ""}, ""),
        ("agent_image", {"my_agent_image": None}, ""),
    ],
)
def test_an_empty_argument_is_null_only_if_its_variable_is(option, variables, expected):
    plugin = SimpleNamespace(_task=SimpleNamespace(args={option: ""}), _templar=Templar(DataLoader(), variables))
    ActionModule._restore_nulls(plugin, "opsmanager_appdb", variables)
    assert plugin._task.args == {option: expected}
