"""Asking the steps whether there is anything to do, with no playbook.

They observe and decide as in a real run. A resource that needs no action gets its verdict and its status here.
"""

from __future__ import annotations

import time

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ...module_utils._ansible.module import execute
from ...module_utils._ansible.variables import FOR_A_WHOLE_PLAY, variables_of
from ...module_utils._core.errors import DaytwoError
from ...module_utils._core.objects import Json
from ...module_utils._engine.context import Context
from ...module_utils._engine.memory import Memory
from ...module_utils._kinds import KINDS
from ...module_utils._kube.client import Client
from ...module_utils._operator.reconcile.job import Job, Outcome
from ...module_utils._operator.settings import VARIABLES
from ...module_utils._playbooks import runs
from ...module_utils._playbooks.contents import MODULES_OF_PARTS
from .._action import operation_of


class Look:
    def __init__(self, job: Job, client: Client | None = None) -> None:
        self._job = job
        self._client = client
        self._memory = Memory.holding({}, spans_tasks=True)
        self._variables = {**job.settings[VARIABLES], "wait_ready": False, "manifests": runs.REFERENCE_PREFIX}
        self._has_work_for_all = False

    def names_with_work(self) -> list[str]:
        started = self._task("operator_start", job=vars(self._job))
        self._variables |= started
        if started["sweep"]:
            self._step("jaeger_sidecars")
        for part in started["parts"]:
            self._ask_the_steps_of(part)
        finished = self._task("operator_finish", reference=runs.REFERENCE_PREFIX)
        return [answer["name"] for answer in finished["answers"] if answer["outcome"] == Outcome.HAS_WORK]

    def _ask_the_steps_of(self, part: str) -> None:
        for module in MODULES_OF_PARTS[part]:
            if self._has_work_for_all or runs.has_stopped(self._memory):
                return
            if self._step(module).get("converged"):
                return

    def _task(self, module: str, **arguments: object) -> Json:
        result = execute(operation_of(module), self._context_for(module, arguments))
        if result.get("failed"):
            raise DaytwoError(result["msg"])
        return result

    def _step(self, module: str) -> Json:
        """Runs a module as the task of a role would, and notes its result for the end of the run."""
        operation = operation_of(module)
        names = variables_of(module, operation.options)
        names |= {name: name for name in FOR_A_WHOLE_PLAY if name in operation.options}
        arguments = {option: self._variables[name] for option, name in names.items() if name in self._variables}
        context = self._context_for(module, arguments)
        began = time.time()
        result = execute(operation, context)
        runs.note_step(module, began, result, context)
        self._has_work_for_all = context.those_with_work().issuperset(self._job.refs)
        return runs.note_result(result, self._memory)

    def _context_for(self, module: str, arguments: Json) -> Context:
        operation = operation_of(module)
        checked = ArgumentSpecValidator(operation.options).validate(arguments)
        if checked.error_messages:
            raise DaytwoError("; ".join(checked.error_messages))
        params = checked.validated_parameters
        check_specs = operation.needs_valid_specs(params)
        context = Context(params, KINDS, memory=self._memory, check_specs=check_specs, only_looks=True)
        # One connection serves all steps.
        self._client = self._client or context.client
        context.client = self._client
        return context
