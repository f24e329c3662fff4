"""Runs the collection's modules in the controller's process when the task is local.

Ansible loads an action plugin before it forks a task's worker, so what is imported here is paid for once per run.
"""

from __future__ import annotations

import codecs
import contextlib
import importlib
import os
import secrets
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.errors import AnsibleActionFail, AnsibleError
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ._preloading import preloading

with preloading():
    from ..module_utils._core import libraries
    from ..module_utils._core.errors import DaytwoError, InvalidInput
    from ..module_utils._core.objects import Json
    from ..module_utils._engine.consent import CONFIRM_CHANGE_OPTION
    from ..module_utils._engine.context import ALREADY_READ, Context, Operation
    from ..module_utils._engine.errand import ERRAND, Errand
    from ..module_utils._engine.memory import Memory, open_journal
    from ..module_utils._engine.module import SAID, execute
    from ..module_utils._input.reading import READING_OPTIONS, VALUES_OPTION
    from ..module_utils._playbooks import runs

display = Display()
_JOURNAL = open_journal()
_LOADED_BY = os.getpid()
# Taken from the variables, so that no role has to pass them on.
_FOR_A_WHOLE_PLAY = (*READING_OPTIONS, *CONFIRM_CHANGE_OPTION)
_NOTHING_DONE = {"changed": False, "ready": False, "waiting_for": [], "plan": [], "resources": []}


class ActionModule(ActionBase):
    _supports_async = True

    def run(self, tmp: Any = None, task_vars: Json | None = None) -> Json:
        super().run(tmp, task_vars)
        name = self._task.action.rpartition(".")[2]
        operation: Operation = importlib.import_module(f"..modules.{name}", __package__).OPERATION
        self._restore_nulls(name, task_vars or {})
        params = self._validated(operation, task_vars or {})
        given = params.get("reference") or params.get("manifests")
        continues_run = isinstance(given, str) and given.startswith(runs.REFERENCE_PREFIX)
        starts_run = isinstance(operation, runs.StartRun)
        reference = str(given) if continues_run else runs.REFERENCE_PREFIX + secrets.token_hex(6)
        memory = Memory(_JOURNAL, reference) if continues_run or starts_run else Memory()
        if (continues_run or "reference" in params) and not memory.get("manifests"):
            raise AnsibleActionFail("the reference is not one that run_start returned in this ansible-playbook")
        is_step_of_run = continues_run and operation.is_step
        if is_step_of_run and runs.has_stopped(memory):
            return dict(_NOTHING_DONE)

        context, started = self._context(operation, params, memory), time.time()
        with self._task_environment():
            if operation.controller_only or self._is_local(task_vars or {}):
                result = execute(operation, context)
            else:
                result = self._run_as_module(name, operation, context, task_vars)
        for warning in context.warnings if not self._task.no_log else ():
            display.warning(warning)
        if starts_run:
            result["reference"] = reference
        if is_step_of_run and not self._task.async_val:
            if result.get("failed"):
                context.say("stopped: the reason follows at the end of the run")
            runs.note_step(name, started, result, context)
            return runs.note_result(result, memory)
        return result

    def _restore_nulls(self, module: str, task_vars: Json) -> None:
        """ansible-core 2.18 passes a null variable on as empty text, which would clear a stored setting."""
        component = module.partition("_")[0]
        for option in [option for option, value in self._task.args.items() if value == ""]:
            variables = [name for name in (option, f"{component}_{option}") if name in task_vars]
            if any(self._templar.template(task_vars[name]) is None for name in variables):
                self._task.args[option] = None

    def _validated(self, operation: Operation, task_vars: Json) -> Json:
        names = [name for name in _FOR_A_WHOLE_PLAY if name in operation.options and name in task_vars]
        from_variables = {name: self._templar.template(task_vars[name]) for name in names}
        outcome = ArgumentSpecValidator(operation.options).validate({**from_variables, **self._task.args})
        if outcome.error_messages:
            raise AnsibleActionFail("; ".join(outcome.error_messages))
        return dict(outcome.validated_parameters)

    def _context(self, operation: Operation, params: Json, memory: Memory) -> Context:
        # A worker whose parent is gone has been adopted by another process.
        parent = _playbook_pid()
        vault = self._loader._vault
        sealing = {"encrypt": vault.encrypt} if vault.secrets else {}
        return Context(
            params,
            check_mode=bool(self._task.check_mode),
            diff_mode=bool(self._task.diff),
            say=self._say,
            read_file=self._read_file,
            is_alive=lambda: os.getppid() == parent,
            memory=memory,
            **sealing,
            check_specs=operation.needs_valid_specs(params),
        )

    def _say(self, text: str) -> None:
        if not self._task.no_log:
            display.display(text, stderr="json" in constants.DEFAULT_STDOUT_CALLBACK)

    def _read_file(self, path: Path) -> bytes:
        content = path.read_bytes().removeprefix(codecs.BOM_UTF8)
        try:
            return bytes(self._loader._vault.decrypt(content)) if content.startswith(b"$ANSIBLE_VAULT;") else content
        except AnsibleError:
            raise InvalidInput(
                f"{path}: encrypted with Ansible Vault, and no vault password that was given opens it"
            ) from None

    def _is_local(self, task_vars: Json) -> bool:
        if self._task.delegate_to:
            task_vars = task_vars.get("ansible_delegated_vars", {}).get(self._task.delegate_to, {})
        interpreter = self._templar.template(task_vars.get("ansible_python_interpreter", sys.executable))
        is_ours = interpreter == sys.executable or str(interpreter).startswith("auto")
        return self._connection.transport == "local" and is_ours and not (self._task.async_val or self._task.become)

    @contextlib.contextmanager
    def _task_environment(self) -> Iterator[None]:
        variables: Json = {}
        self._compute_environment_string(variables)
        before = dict(os.environ)
        os.environ.update({name: str(value) for name, value in variables.items()})
        try:
            yield
        finally:
            os.environ.clear()
            os.environ.update(before)

    def _run_as_module(self, name: str, operation: Operation, context: Context, task_vars: Json | None) -> Json:
        """Files are the controller's, so the module gets what is in them."""
        read_here = ("definition", *READING_OPTIONS, *VALUES_OPTION)
        arguments = {key: value for key, value in self._task.args.items() if key not in read_here}
        arguments |= {key: context.params[key] for key in CONFIRM_CHANGE_OPTION if key in operation.options}
        errand = None
        if "manifests" in operation.options and context.memory.spans_tasks:
            playbook_pid = _playbook_pid() if self._connection.transport == "local" else 0
            errand = Errand.of(context.memory, comes_back=not self._task.async_val, playbook_pid=playbook_pid)
            arguments["manifests"] = errand.as_manifests()
        elif "manifests" in operation.options:
            is_same_user = self._connection.transport == "local" and not self._task.become
            context.is_elsewhere = not is_same_user or bool(libraries.MISSING)
            try:
                arguments["manifests"] = runs.portable_manifests(context)
            except DaytwoError as error:
                return {"failed": True, "changed": False, "msg": context.safe_text(error)}
            finally:
                context.warnings = context.without_hidden(context.warnings, is_message=True)
                context.close()
            if not arguments["manifests"][ALREADY_READ]:
                return dict(_NOTHING_DONE)
        result = self._execute_module(
            module_name=f"daytwo.operators.{name}",
            module_args=arguments,
            task_vars=task_vars,
            wrap_async=bool(self._task.async_val) and not self._connection.has_native_async,
        )
        if not self._task.async_val:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        if errand and ERRAND in result:
            errand.take_back(result.pop(ERRAND), context.memory)
        for line in result.pop(SAID, ()):
            self._say(line)
        return dict(result)


def _playbook_pid() -> int:
    return _LOADED_BY if os.getpid() != _LOADED_BY else os.getppid()
