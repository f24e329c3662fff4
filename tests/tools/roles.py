"""Writes what a role only repeats of its modules: its variables and its README. For a Ceph service, all of it."""

from __future__ import annotations

import importlib
import re
from pathlib import Path

import yaml

from plugins.module_utils._ansible.variables import variables_of
from plugins.module_utils._ceph.kinds import SERVICES, Service
from plugins.module_utils._core.objects import Json
from plugins.module_utils._playbooks.parts import TO_APPLY
from tests.lab.layout import CHECKOUT
from tests.tools.contents import modules_of_part

HEADER = "# Written by make docs.\n"
_PREFIX = "daytwo.operators."
_MANIFESTS = {
    "description": "A file, a folder, YAML text, an object, or a list of those.",
    "type": "raw",
    "required": True,
}


class _IndentedLists(yaml.SafeDumper):
    """As ansible-lint wants them."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def ignore_aliases(self, data: object) -> bool:
        return True


def as_ansible_yaml(content: object) -> str:
    return "---\n" + HEADER + yaml.dump(content, Dumper=_IndentedLists, sort_keys=False, width=110)


def _documentation(module: str) -> Json:
    """The module's DOCUMENTATION, with the options of its fragments."""
    documentation: Json = yaml.safe_load(importlib.import_module(f"plugins.modules.{module}").DOCUMENTATION)
    options: Json = {}
    for fragment in documentation["extends_documentation_fragment"]:
        file, _dot, section = fragment.removeprefix(_PREFIX).partition(".")
        sections = importlib.import_module(f"plugins.doc_fragments.{file}").ModuleDocFragment
        options |= yaml.safe_load(getattr(sections, section.upper() or "DOCUMENTATION"))["options"]
    return documentation | {"options": options | documentation.get("options", {})}


def _variables(module: str) -> Json:
    options = _documentation(module)["options"]
    names = variables_of(module, importlib.import_module(f"plugins.modules.{module}").OPERATION.options)
    return {
        variable: _MANIFESTS if option == "manifests" else _variable(options[option], names)
        for option, variable in names.items()
    }


def _variable(option: Json, names: dict[str, str]) -> Json:
    description = option["description"]
    sentences = [description] if isinstance(description, str) else list(description)
    if option.get("default") not in (None, "", [], {}):
        sentences.append(f"The default is V({str(option['default']).lower()}).")
    # O(name) points at an option, which a role may know under another name or not at all.
    sentences = [re.sub(r"\bO\((\w+)", lambda found: f"C({names.get(found[1], found[1])}", text) for text in sentences]
    checks: Json = {key: option[key] for key in ("type", "elements", "choices", "required") if key in option}
    return {"description": sentences, **checks}


def _service_tasks(service: Service) -> str:
    summary = _documentation(service.module)["short_description"]
    return as_ansible_yaml([{"name": summary, _PREFIX + service.module: {"from_variables": True}}])


def _of_a_whole_component(component: str) -> Json:
    """The variables of a role that runs the parts of `apply`, and takes its cluster as a playbook does."""
    modules = [
        module for part in TO_APPLY if part.component in ("", component) for module in modules_of_part(part.name)
    ]
    variables = {name: spec for module in modules for name, spec in _variables(module).items() if name != "ceph_state"}
    options = _documentation("apply_start")["options"]
    by_hand = ["kubeconfig", "context", *(["ceph_chart_values"] if component == "ceph" else [])]
    variables |= {name: _variable(options[name], {}) for name in by_hand}
    return {**variables, "manifests": {**_MANIFESTS, "required": component != "ceph"}}


def _summary(tasks: str, modules: list[str]) -> str:
    """A role with several steps says what it is for in a comment at the top of its tasks."""
    if len(modules) != 1:
        return tasks.splitlines()[1].removeprefix("# ").removesuffix(".")
    return str(_documentation(modules[0])["short_description"])


def _role(name: str, tasks: str) -> dict[str, str]:
    modules = re.findall(rf"^  {_PREFIX}(\w+):", tasks, re.MULTILINE)
    summary = _summary(tasks, modules)
    variables = {variable: spec for module in modules for variable, spec in _variables(module).items()}
    if "daytwo_component" in tasks:
        variables = _of_a_whole_component(name)
    argument_specs = {"argument_specs": {"main": {"short_description": summary, "options": variables}}}
    role = _PREFIX + name
    return {
        f"roles/{name}/README.md": f"# {role}\n\n{summary}. For its variables, run `ansible-doc -t role {role}`.\n",
        f"roles/{name}/meta/argument_specs.yml": as_ansible_yaml(argument_specs),
    }


def files() -> dict[Path, str]:
    tasks = {path.parts[-3]: path.read_text() for path in CHECKOUT.glob("roles/*/tasks/main.yml")}
    texts = {}
    for service in SERVICES:
        tasks[service.module] = _service_tasks(service)
        texts[f"roles/{service.module}/tasks/main.yml"] = tasks[service.module]
    for name, text in tasks.items():
        texts |= _role(name, text)
    return {CHECKOUT / name: text for name, text in texts.items()}
