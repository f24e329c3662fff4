"""Running an operation, and turning its errors into a module's result."""

from __future__ import annotations

import gc
from typing import Any

from ansible.module_utils.basic import AnsibleModule, missing_required_lib

from .._core import libraries
from .._core.errors import DaytwoError
from .._core.objects import Json
from .context import Context, Operation
from .errand import ERRAND, Errand

# A listing is many thousands of small dicts and no garbage, which the collector would scan again and again.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000
# An ordinary module cannot print, so its result brings the lines to the controller under this key.
SAID = "daytwo.io/said"


def execute(operation: Operation, context: Context) -> Json:
    if libraries.MISSING:
        return {"failed": True, "changed": False, "msg": missing_required_lib(libraries.MISSING)}
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    say = context.say
    context.say = lambda line: say(context.without_hidden(line))
    context.reads_cluster = operation.uses_cluster
    try:
        return dict(context.without_hidden(operation.run(context)))
    except DaytwoError as error:
        return {"failed": True, "changed": False, "msg": context.safe_text(error)}
    finally:
        context.warnings = context.without_hidden(context.warnings, is_message=True)
        context.close()


class _DiscreetModule(AnsibleModule):
    """Manifests hold Secrets, and marking them no_log would blank every name in the result."""

    def log(self, msg: str, log_args: Any = None) -> None:
        """Keeps the arguments out of the system log."""

    def exit_json(self, **kwargs: Any) -> None:
        super().exit_json(invocation={}, **kwargs)

    def fail_json(self, msg: str, **kwargs: Any) -> None:
        super().fail_json(msg, invocation={}, **kwargs)


def run_module(operation: Operation) -> None:
    module = _DiscreetModule(argument_spec=operation.options, supports_check_mode=True)
    check_specs = operation.needs_valid_specs(module.params)
    context = Context(module.params, check_mode=module.check_mode, diff_mode=module._diff, check_specs=check_specs)
    said: list[str] = []
    context.say = said.append
    if errand := Errand.within(module.params.get("manifests")):
        context.memory, context.is_alive = errand.memory(), errand.is_playbook_alive
    result = {**execute(operation, context), SAID: said}
    if errand and errand.comes_back:
        result[ERRAND] = errand.report(context.memory)
    for warning in context.warnings:
        module.warn(warning)
    if result.pop("failed", False):
        module.fail_json(**result)
    module.exit_json(**result)
