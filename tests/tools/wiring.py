"""Writes the files that Ansible needs and that only repeat the list of modules and the table of kinds."""

from __future__ import annotations

from pathlib import Path

import yaml

from plugins.module_utils._ceph.kinds import SERVICES, Service
from plugins.module_utils._core.lazy import Lazy
from plugins.module_utils._kinds import KINDS
from tests.lab.layout import CHECKOUT
from tests.tools.roles import HEADER, as_ansible_yaml

_KINDS_CODE = '''\
"""The files that the table of kinds names. Written by make docs.

Nothing loads this file. It is here because Ansible sends an ordinary module only what it finds by import statements.
"""

# pylint: disable=unused-import
# ruff: noqa: F401
'''


def _action_plugin(module: str) -> str:
    """A component with an action plugin of its own has its code loaded before Ansible forks."""
    component = module.partition("_")[0]
    has_its_own = (CHECKOUT / f"plugins/plugin_utils/_{component}_action.py").exists()
    plugin = f"_{component}_action" if has_its_own else "_action"
    return f'{HEADER}from ..plugin_utils.{plugin} import ActionModule\n\n__all__ = ["ActionModule"]\n'


def _runtime(modules: list[str]) -> str:
    requires = yaml.safe_load((CHECKOUT / "meta/runtime.yml").read_text())["requires_ansible"]
    text = as_ansible_yaml({"requires_ansible": requires, "action_groups": {"k8s": modules}})
    return text.replace(HEADER, "# The action group is written by make docs.\n")


def _service_part(service: Service) -> str:
    role = {"name": f"daytwo.operators.{service.module}", "rolespec_validate": False}
    return as_ansible_yaml([{"name": service.name, "ansible.builtin.import_role": role}])


def _kinds_code() -> str:
    named = [value for kind in KINDS for value in vars(kind).values() if isinstance(value, Lazy)]
    lines = []
    for package, _dot, name in sorted({lazy.module.rpartition(".") for lazy in named}):
        relative = package.removeprefix("plugins.module_utils")
        alias = f"{relative}.{name}".strip("._").replace(".", "_")
        lines.append(f"from {relative} import {name} as {alias}\n")
    return _KINDS_CODE + "".join(lines)


def files() -> dict[Path, str]:
    modules = sorted(path.stem for path in CHECKOUT.glob("plugins/modules/*.py"))
    texts = {
        **{f"plugins/action/{module}.py": _action_plugin(module) for module in modules},
        "meta/runtime.yml": _runtime(modules),
        **{f"playbooks/tasks/ceph_services/{service.module}.yml": _service_part(service) for service in SERVICES},
        "plugins/module_utils/_kinds_code.py": _kinds_code(),
    }
    return {CHECKOUT / name: text for name, text in texts.items()}
