"""One run in a fork of the warm process. Its first and last task run here, and its steps here or in a playbook."""

from __future__ import annotations

import secrets
import sys
import time
import traceback
from typing import IO

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ...module_utils._ansible.module import execute
from ...module_utils._ansible.variables import FOR_A_WHOLE_PLAY, RUN_REFERENCE, variables_of
from ...module_utils._core.errors import DaytwoError
from ...module_utils._core.objects import Json, Ref
from ...module_utils._engine.context import Context, Operation
from ...module_utils._engine.memory import Memory
from ...module_utils._engine.operated.reports import Reports
from ...module_utils._engine.step import Step
from ...module_utils._kinds import KINDS
from ...module_utils._kube.connection import Connection
from ...module_utils._operator.reconcile.job import Job
from ...module_utils._operator.settings import VARIABLES
from ...module_utils._playbooks import runs
from .._action import operation_of

_CONSENT = ("adopt", "confirm_delete", "confirm_change", "confirm_wipe")


class Run:
    def __init__(self, job: Job, journal: IO[bytes], connection: Connection) -> None:
        self._job = job
        self._journal = journal
        self._connection = connection
        self._reference = runs.REFERENCE_PREFIX + secrets.token_hex(6)
        self._memory = Memory(journal, self._reference)
        Reports.send_to(job.descriptor, self._memory)
        self.has_crashed = False
        # What the steps get, whether they run here or as the tasks of roles.
        self.variables = {**job.settings[VARIABLES], "wait_ready": False, RUN_REFERENCE: self._reference}

    def start(self, operation: Operation, **arguments: object) -> Json:
        started = self._task(operation, arguments)
        self.variables |= {name: started[name] for name in _CONSENT if name in started}
        self.variables["daytwo_run"] = started
        return started

    def finish(self, operation: Operation, **arguments: object) -> Json:
        self._memory = Memory(self._journal, self._reference)  # with what a playbook's tasks have added
        return self._task(operation, {**arguments, "reference": self._reference})

    def look(self, modules: list[str]) -> bool:
        """Has the steps observe and decide as in a real run, and stop before any action. True if one has work."""
        with_work: set[Ref] = set()
        for module in modules:
            if self.has_crashed or runs.has_stopped(self._memory) or with_work.issuperset(self._job.refs):
                break
            context = self._context_for(operation_of(module), self._arguments_of(module))
            result = self._step(module, context)
            with_work = context.those_with_work()
            if result.get("converged"):
                break
        return bool(with_work)

    def those_with_no_concern(self, modules: list[str]) -> list[str]:
        """The steps for which the specs alone show that they have no work, such as the collectors' for all-in-one."""
        manifests = Context({}, KINDS, memory=self._memory).manifests
        idle = []
        for module in modules:
            step = operation_of(module)
            if isinstance(step, Step) and not any(map(step.concerns, manifests.typed(step.kind, step.declaration))):
                idle.append(module)
        return idle

    def _arguments_of(self, module: str) -> Json:
        """Those that the task of a role would take from the variables."""
        options = operation_of(module).options
        names = variables_of(module, options) | {name: name for name in FOR_A_WHOLE_PLAY if name in options}
        arguments = {option: self.variables[name] for option, name in names.items() if name in self.variables}
        return {**arguments, "manifests": self._reference}

    def _step(self, module: str, context: Context) -> Json:
        began = time.time()
        try:
            result = execute(operation_of(module), context)
        except Exception:  # as with a task that crashes, the resource's status must still say so
            sys.stderr.write(context.safe_text(traceback.format_exc()))
            self.has_crashed = True
            return {}
        runs.note_step(module, began, result, context)
        return runs.note_result(result, self._memory)

    def _task(self, operation: Operation, arguments: Json) -> Json:
        result = execute(operation, self._context_for(operation, arguments))
        if result.get("failed"):
            raise DaytwoError(result["msg"])
        return result

    def _context_for(self, operation: Operation, arguments: Json) -> Context:
        checked = ArgumentSpecValidator(operation.options).validate(arguments)
        if checked.error_messages:
            raise DaytwoError("; ".join(checked.error_messages))
        params = checked.validated_parameters
        check_specs = operation.needs_valid_specs(params)
        context = Context(params, KINDS, memory=self._memory, check_specs=check_specs, only_looks=True)
        context.connection = self._connection
        return context
