"""Reads the playbooks, and writes down for the collection's Python what they run and which variables they read."""

from __future__ import annotations

import importlib
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import yaml

from plugins.module_utils._ansible.variables import FOR_A_WHOLE_PLAY, variables_of
from plugins.module_utils._core.objects import Json
from plugins.module_utils._playbooks import parts
from tests.lab.layout import CHECKOUT

_PREFIX = "daytwo.operators."
_TASKS = CHECKOUT / "playbooks/tasks"
_HEADER = (
    '"""What the playbooks hold, for the code that plans them and checks their variables. Written by make docs."""\n'
)
_TO_APPLY = [part.name for part in parts.TO_APPLY]
_TO_DELETE = [part.name for part in parts.TO_DELETE]
# The parts that a playbook may include, beside what its own tasks name.
_PARTS_OF = {
    "apply": [*_TO_APPLY, parts.JOIN_SET, parts.PRUNE, *_TO_DELETE],
    "plan": [*_TO_APPLY, parts.JOIN_SET, parts.PRUNE, *_TO_DELETE],
    "rollback": _TO_APPLY,
    "delete": _TO_DELETE,
}
_STATES = {"ceph_state", "elasticweb_state"}
# These only shape what is read, and a rollback reads no files.
_FOR_READING = {"manifests", "target_namespace", "flux_variables", "ceph_chart", "ceph_chart_version"}
# As in "{{ dest | default('') }}" and "{{ (query | string) ...".
_PASSED_BY_HAND = re.compile(r"\{\{ \(?(?!daytwo_)(\w+) \|")


def _calls(tasks: list[Json], folder: Path) -> Iterator[tuple[str, Json]]:
    """Yields each of our modules that these tasks run, with its arguments. Parts that are chosen later are left out."""
    for task in tasks:
        for key, value in task.items():
            if key in ("block", "always"):
                yield from _calls(value, folder)
            elif key.endswith(("import_tasks", "include_tasks")) and "{{" not in value:
                yield from _calls_in(folder / value)
            elif key.endswith("import_role"):
                yield from _calls_in(CHECKOUT / "roles" / value["name"].removeprefix(_PREFIX) / "tasks/main.yml")
            elif key.startswith(_PREFIX):
                yield key.removeprefix(_PREFIX), value


def _calls_in(file: Path) -> Iterator[tuple[str, Json]]:
    return _calls(yaml.safe_load(file.read_text()), file.parent)


def modules_of_part(part: str) -> list[str]:
    return [module for module, _arguments in _calls_in(_TASKS / f"{part}.yml")]


def _variables_of_call(module: str, arguments: Json) -> set[str]:
    options = importlib.import_module(f"plugins.modules.{module}").OPERATION.options
    names = {name for name in FOR_A_WHOLE_PLAY if name in options}
    if arguments.get("from_variables"):
        names.update(variables_of(module, options).values())
    return names.union(_PASSED_BY_HAND.findall(str(arguments)))


def _variables_of_playbook(file: Path) -> list[str]:
    (play,) = yaml.safe_load(file.read_text())
    calls = list(_calls(play["tasks"], file.parent))
    for part in _PARTS_OF.get(file.stem, ()):
        calls += _calls_in(_TASKS / f"{part}.yml")
    names = {name for call in calls for name in _variables_of_call(*call)} - _STATES
    return sorted(names - _FOR_READING if file.stem == "rollback" else names)


def _table(name: str, rows: Mapping[str, Iterable[str]]) -> str:
    lines = [f"{name}: dict[str, list[str]] = {{"]
    for key, values in rows.items():
        lines += [f'    "{key}": [', *(f'        "{value}",' for value in values), "    ],"]
    return "\n".join([*lines, "}", ""])


def files() -> dict[Path, str]:
    all_parts = [*_PARTS_OF["apply"], parts.LEAVE_SETS]
    modules = {part: modules_of_part(part) for part in all_parts}
    variables = {file.stem: _variables_of_playbook(file) for file in sorted(CHECKOUT.glob("playbooks/*.yml"))}
    tables = [_table("MODULES_OF_PARTS", modules), _table("VARIABLES_OF_PLAYBOOKS", variables)]
    text = "\n".join([_HEADER, "from __future__ import annotations\n", *tables])
    return {CHECKOUT / "plugins/module_utils/_playbooks/contents.py": text}
