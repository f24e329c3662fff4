"""The arguments of a task: those that it gives, and those that come from the playbook's variables."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import ansible.template
from ansible.errors import AnsibleActionFail
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ..module_utils._ansible import variables
from ..module_utils._ansible.internals import Controller
from ..module_utils._ansible.inventories import CONNECTION
from ..module_utils._core.objects import Json
from ..module_utils._playbooks.runs import REFERENCE_PREFIX

# From 2.19 on, ansible-core renders only text that is marked as a template.
_as_template = getattr(ansible.template, "trust_as_template", str)
_THE_RUN_OR_THE_MANIFESTS = f"{variables.RUN_REFERENCE} if {variables.RUN_REFERENCE} is defined else manifests"


def given_arguments(controller: Controller, module: str, options: Json, task_vars: Json) -> Json:
    """The task's own arguments. With `from_variables`, an option that has a variable comes from that alone."""
    arguments = _with_the_connection(dict(controller.task.args), options, controller, task_vars)
    return _with_variables(arguments, controller, module, options, task_vars)


def parameters_of_a_role(controller: Controller, module: str, options: Json, own: Json, task_vars: Json) -> Json:
    """The options that another module would get as the task of a role. `own` takes the place of variables."""
    others = {option: spec for option, spec in options.items() if option not in own}
    arguments = _with_variables({variables.FROM_VARIABLES: True}, controller, module, others, task_vars)
    arguments |= {option: value for option, value in own.items() if option in options and value is not None}
    return parameters(controller, options, arguments, task_vars)


def _with_the_connection(arguments: Json, options: Json, controller: Controller, task_vars: Json) -> Json:
    """Our playbooks and the whole-component roles take the cluster from the variables, unless the task names one."""
    takes_variables = variables.PLAYBOOK in task_vars or variables.COMPONENT_ROLE in task_vars
    if not takes_variables or "kubeconfig" not in options:
        return arguments
    return strict_values(CONNECTION, controller, task_vars) | arguments


def strict_values(names: Iterable[str], controller: Controller, task_vars: Json) -> Json:
    """Renders those of the variables that are set. One that refers to what is undefined fails, and is not left out."""
    templates = {name: _as_template(f"{{{{ {name} }}}}") for name in names if name in task_vars}
    return _without_omitted(controller.template(templates), task_vars)


def _with_variables(arguments: Json, controller: Controller, module: str, options: Json, task_vars: Json) -> Json:
    names = variables.variables_of(module, options)
    switch = {variables.FROM_VARIABLES: arguments.pop(variables.FROM_VARIABLES, False)}
    if _validated(variables.FROM_VARIABLES_OPTION, switch)[variables.FROM_VARIABLES]:
        # So that no `module_defaults` gives a role a state or a consent.
        others = {option: value for option, value in arguments.items() if option not in names}
        arguments = others | _values_of(names, controller, task_vars)
    return _with_nulls(arguments, names, controller, task_vars)


def parameters(controller: Controller, options: Json, arguments: Json, task_vars: Json) -> Json:
    """The checked value of every option, with its default where nothing gives one."""
    names = [name for name in variables.FOR_A_WHOLE_PLAY if name in options and name in task_vars]
    for_the_play = {name: controller.template(task_vars[name]) for name in names}
    return _validated(options, for_the_play | arguments)


def _validated(options: Json, arguments: Json) -> Json:
    outcome = ArgumentSpecValidator(options).validate(arguments)
    if outcome.error_messages:
        raise AnsibleActionFail("; ".join(outcome.error_messages))
    return dict(outcome.validated_parameters)


def _values_of(names: Mapping[str, str], controller: Controller, task_vars: Json) -> Json:
    """Each option as if the task gave it as `{{ variable | default(omit) }}`."""
    expressions = {option: variable for option, variable in names.items() if variable in task_vars}
    if "manifests" in names and variables.RUN_REFERENCE in task_vars:
        expressions["manifests"] = _THE_RUN_OR_THE_MANIFESTS
    # Compiling a template takes a millisecond or two, in every task.
    plain = {option: task_vars[name] for option, name in expressions.items() if _is_plain(task_vars.get(name))}
    if "manifests" in names and str(task_vars.get(variables.RUN_REFERENCE)).startswith(REFERENCE_PREFIX):
        plain["manifests"] = task_vars[variables.RUN_REFERENCE]
    templates = {
        option: _as_template(f"{{{{ {text} | default(omit) }}}}")
        for option, text in expressions.items()
        if option not in plain
    }
    return plain | _without_omitted(controller.template(templates), task_vars)


def _is_plain(value: Any) -> bool:
    """Whether it is a switch, a list or a mapping with no template in it."""
    if isinstance(value, dict):
        return _is_plain([*value, *value.values()])
    if isinstance(value, list):
        return all(_is_plain(item) or (isinstance(item, str) and "{" not in item) for item in value)
    return isinstance(value, bool)


def _without_omitted(values: Json, task_vars: Json) -> Json:
    # Later releases drop what is omitted. ansible-core 2.18 leaves this marker in its place.
    if isinstance(marker := task_vars.get("omit"), str):
        return dict(_without(marker, values))
    return dict(values)


def _without(marker: str, value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without(marker, item) for key, item in value.items() if item != marker}
    if isinstance(value, list):
        return [_without(marker, item) for item in value]
    return value


def _with_nulls(arguments: Json, names: Mapping[str, str], controller: Controller, task_vars: Json) -> Json:
    """ansible-core 2.18 renders a null variable as empty text, which would clear a stored setting."""
    restored = dict(arguments)
    for option, value in arguments.items():
        if value != "":
            continue
        for variable in (option, names.get(option)):
            if variable in task_vars and controller.template(task_vars[variable]) is None:
                restored[option] = None
    return restored
