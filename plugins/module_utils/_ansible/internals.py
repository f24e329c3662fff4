"""Every use of a name that Ansible keeps private, so that a new release of Ansible can break this file alone.

tests/unit/ansible/test_internals.py tries each one, and names the one that has moved.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .._core.objects import Json


def is_in_diff_mode(module: Any) -> bool:
    """Whether an AnsibleModule runs with --diff."""
    return bool(module._diff)


class SupportsAsync:
    """Lets tasks that use an action plugin have the keyword `async`."""

    _supports_async = True


class Controller:
    """What Ansible hands to an action plugin."""

    def __init__(self, action: Any) -> None:
        self._action = action

    @property
    def task(self) -> Any:
        """The task, whose attributes are the keywords of a playbook."""
        return self._action._task

    @property
    def is_connection_local(self) -> bool:
        return bool(self._action._connection.transport == "local")

    def template(self, value: Any) -> Any:
        return self._action._templar.template(value)

    def template_with(self, value: Any, variables: Json) -> Any:
        return self._action._templar.copy_with_new_env(available_variables=variables).template(value)

    def names_of_extra_variables(self) -> list[str]:
        return list(self.task.get_variable_manager().extra_vars)

    def variables_of_host(self, name: str) -> Json:
        """The variables that this task would have on another host of the inventory, not yet rendered."""
        manager = self.task.get_variable_manager()
        host = manager._inventory.get_host(name)
        return dict(manager.get_vars(play=self.task.get_play(), host=host, task=self.task))

    def host_in_the_inventory(self, name: str) -> tuple[Any, list[str], Any]:
        """The host, the inventory's sources, and the loader that reads those."""
        inventory = self.task.get_variable_manager()._inventory
        return inventory.get_host(name), inventory._sources, self._action._loader

    def environment(self) -> dict[str, str]:
        """The variables that the keyword `environment` gives to the task."""
        variables: Json = {}
        self._action._compute_environment_string(variables)
        return {name: str(value) for name, value in variables.items()}

    def vault_encryption(self) -> Callable[[bytes], bytes] | None:
        """None if no vault password was given."""
        vault = self._action._loader._vault
        return vault.encrypt if vault.secrets else None

    def vault_decrypt(self, content: bytes) -> bytes:
        return bytes(self._action._loader._vault.decrypt(content))

    def execute_module(self, name: str, arguments: Json, task_vars: Json) -> Json:
        """Sends a module to the task's host, runs it there, and returns its result."""
        connection = self._action._connection
        is_async = bool(self.task.async_val)
        result = self._action._execute_module(
            module_name=name,
            module_args=arguments,
            task_vars=task_vars,
            wrap_async=is_async and not connection.has_native_async,
        )
        if not is_async:
            self._action._remove_tmp_path(connection._shell.tmpdir)
        return dict(result)
