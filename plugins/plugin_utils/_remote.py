"""Running a step as an ordinary module: on another host, as another user, or in the background."""

from __future__ import annotations

from ..module_utils._ansible.handover import HANDOVER, Handover
from ..module_utils._ansible.internals import Controller
from ..module_utils._ansible.module import PROGRESS_LINES, failure
from ..module_utils._core import libraries
from ..module_utils._core.errors import DaytwoError
from ..module_utils._core.objects import Json
from ..module_utils._engine.context import ALREADY_READ, Context, Operation
from ..module_utils._engine.safety.consent import CONFIRM_CHANGE_OPTION
from ..module_utils._input.reading import READING_OPTIONS, VALUES_OPTION
from ..module_utils._playbooks import managed, runs

NOTHING_DONE = {"changed": False, "ready": False, "waiting_for": [], "plan": [], "resources": []}
# Files are the controller's, so the module gets what is in them in place of these options.
_READ_ON_THE_CONTROLLER = ("definition", *READING_OPTIONS, *VALUES_OPTION)


class OrdinaryModule:
    def __init__(self, controller: Controller, name: str, operation: Operation, playbook_pid: int) -> None:
        self._controller = controller
        self._name = f"daytwo.operators.{name}"
        self._options = operation.options
        self._works_without_manifests = operation.works_without_manifests
        # On another host, the process id would mean nothing.
        self._playbook_pid = playbook_pid if controller.is_connection_local else 0

    def run(self, given: Json, context: Context, task_vars: Json) -> Json:
        arguments = {option: value for option, value in given.items() if option not in _READ_ON_THE_CONTROLLER}
        for option in CONFIRM_CHANGE_OPTION.keys() & self._options.keys():
            arguments[option] = context.params[option]
        has_nothing_to_read = self._works_without_manifests and managed.has_no_manifests(context.params)
        if "manifests" not in self._options or has_nothing_to_read:
            return self._execute(arguments, context, task_vars)
        if context.memory.spans_tasks:
            return self._run_as_step_of_a_run(arguments, context, task_vars)
        return self._run_alone(arguments, context, task_vars)

    def _run_as_step_of_a_run(self, arguments: Json, context: Context, task_vars: Json) -> Json:
        """The module gets the run's memory in place of the manifests, and sends back what it adds."""
        comes_back = not self._controller.task.async_val
        handover = Handover.of(context.memory, comes_back=comes_back, playbook_pid=self._playbook_pid)
        result = self._execute({**arguments, "manifests": handover.as_manifests()}, context, task_vars)
        if HANDOVER in result:
            handover.take_back(result.pop(HANDOVER), context.memory)
        return result

    def _run_alone(self, arguments: Json, context: Context, task_vars: Json) -> Json:
        """The manifests are read here, and the module gets their documents."""
        is_same_user = self._controller.is_connection_local and not self._controller.task.become
        context.is_elsewhere = not is_same_user or bool(libraries.MISSING)
        try:
            manifests = runs.portable_manifests(context)
        except DaytwoError as error:
            return failure(context.safe_text(error))
        finally:
            context.warnings = context.without_hidden(context.warnings, is_message=True)
            context.close()
        if not manifests[ALREADY_READ]:
            return dict(NOTHING_DONE)
        return self._execute({**arguments, "manifests": manifests}, context, task_vars)

    def _execute(self, arguments: Json, context: Context, task_vars: Json) -> Json:
        result = self._controller.execute_module(self._name, arguments, task_vars)
        for line in result.pop(PROGRESS_LINES, ()):
            context.say(line)
        return result
