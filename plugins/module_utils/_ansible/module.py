"""Running an operation, and turning its errors into a module's result."""

from __future__ import annotations

import gc
from typing import Any

from ansible.module_utils.basic import AnsibleModule, missing_required_lib

from .._core import libraries
from .._core.errors import DaytwoError
from .._core.objects import Json
from .._engine.context import Context, Operation
from .._kinds import KINDS
from .handover import HANDOVER, Handover
from .internals import is_in_diff_mode
from .variables import FROM_VARIABLES_OPTION

# A listing is many thousands of small dicts and no garbage, which the collector would scan again and again.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000
# An ordinary module cannot print, so its result brings the lines to the controller under this key.
PROGRESS_LINES = "daytwo.io/progress"


def failure(message: str) -> Json:
    return {"failed": True, "changed": False, "msg": message}


def execute(operation: Operation, context: Context) -> Json:
    """Runs the operation and returns its result, with every secret value hidden."""
    if libraries.MISSING:
        return failure(missing_required_lib(libraries.MISSING))
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    say = context.say
    context.say = lambda line: say(context.without_hidden(line))
    context.reads_cluster = operation.uses_cluster
    try:
        return dict(context.without_hidden(operation.run(context)))
    except DaytwoError as error:
        return failure(context.safe_text(error))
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
    """The whole of an ordinary module: reads its arguments, runs the operation, prints the result and exits."""
    module = _DiscreetModule(argument_spec=operation.options | FROM_VARIABLES_OPTION, supports_check_mode=True)
    check_specs = operation.needs_valid_specs(module.params)
    context = Context(
        module.params, KINDS, check_mode=module.check_mode, diff_mode=is_in_diff_mode(module), check_specs=check_specs
    )
    progress_lines: list[str] = []
    context.say = progress_lines.append
    if handover := Handover.within(module.params.get("manifests")):
        context.memory = handover.memory()
        context.is_alive = handover.is_playbook_alive
    result = {**execute(operation, context), PROGRESS_LINES: progress_lines}
    if handover and handover.comes_back:
        result[HANDOVER] = handover.report(context.memory)
    for warning in context.warnings:
        module.warn(warning)
    if result.pop("failed", False):
        module.fail_json(**result)
    module.exit_json(**result)
