"""Runs the collection's modules in the controller's process when the task is local.

Ansible loads an action plugin before it forks a task's worker, so what is imported here is paid for once per run.
"""

from __future__ import annotations

import codecs
import contextlib
import functools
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
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ._preloading import keeping_bytecode, preloading

with preloading():
    from ..module_utils._ansible.internals import Controller, SupportsAsync
    from ..module_utils._ansible.module import execute
    from ..module_utils._core.errors import InvalidInput
    from ..module_utils._core.objects import Json
    from ..module_utils._engine.context import Context, Operation
    from ..module_utils._engine.memory import Memory, open_journal
    from ..module_utils._kinds import KINDS
    from ..module_utils._playbooks import runs
    from ._arguments import given_arguments, parameters
    from ._remote import NOTHING_DONE, OrdinaryModule

display = Display()
_JOURNAL = open_journal()
_LOADED_BY = os.getpid()


class ActionModule(SupportsAsync, ActionBase):
    @functools.cached_property
    def controller(self) -> Controller:
        return Controller(self)

    def run(self, tmp: Any = None, task_vars: Json | None = None) -> Json:
        super().run(tmp, task_vars)
        with keeping_bytecode():  # the code of a kind is imported when it is first needed
            return self.run_task(task_vars or {})

    def run_task(self, task_vars: Json) -> Json:
        task = self.controller.task
        name = task.action.rpartition(".")[2]
        operation: Operation = importlib.import_module(f"..modules.{name}", __package__).OPERATION
        arguments = given_arguments(self.controller, name, operation.options, task_vars)
        params = parameters(self.controller, operation.options, arguments, task_vars)

        starts_run = isinstance(operation, runs.StartRun)
        given_reference = _reference_in(params)
        reference = given_reference or runs.REFERENCE_PREFIX + secrets.token_hex(6)
        memory = Memory(_JOURNAL, reference) if given_reference or starts_run else Memory()
        needs_a_run = bool(given_reference) or "reference" in params
        if needs_a_run and not memory.get("manifests"):
            raise AnsibleActionFail("the reference is not one that run_start returned in this ansible-playbook")
        is_step_of_run = bool(given_reference) and operation.is_step
        if is_step_of_run and runs.has_stopped(memory):
            return dict(NOTHING_DONE)

        context = self.new_context(operation, params, memory)
        started = time.time()
        result = self.run_operation(name, operation, arguments, context, task_vars)
        if starts_run:
            result["reference"] = reference
        if is_step_of_run and not task.async_val:
            return _noted_for_the_report(name, started, result, context)
        return result

    def new_context(self, operation: Operation, params: Json, memory: Memory) -> Context:
        playbook_pid = _playbook_pid()
        context = Context(
            params,
            KINDS,
            check_mode=bool(self.controller.task.check_mode),
            diff_mode=bool(self.controller.task.diff),
            say=self.say,
            read_file=self.read_file,
            # A worker whose parent is gone has been adopted by another process.
            is_alive=lambda: os.getppid() == playbook_pid,
            memory=memory,
            check_specs=operation.needs_valid_specs(params),
        )
        if encrypt := self.controller.vault_encryption():
            context.encrypt = encrypt
        return context

    def run_operation(
        self, name: str, operation: Operation, arguments: Json, context: Context, task_vars: Json
    ) -> Json:
        with _environment(self.controller.environment()):
            if operation.controller_only or self.can_run_in_this_process(task_vars):
                result = execute(operation, context)
            else:
                module = OrdinaryModule(self.controller, name, operation, _playbook_pid())
                result = module.run(arguments, context, task_vars)
        if not self.controller.task.no_log:
            for warning in context.warnings:
                display.warning(warning)
        return result

    def can_run_in_this_process(self, task_vars: Json) -> bool:
        task = self.controller.task
        if task.async_val or task.become or not self.controller.is_connection_local:
            return False
        host_vars = task_vars
        if task.delegate_to:
            host_vars = task_vars.get("ansible_delegated_vars", {}).get(task.delegate_to, {})
        interpreter = self.controller.template(host_vars.get("ansible_python_interpreter", sys.executable))
        return bool(interpreter == sys.executable or str(interpreter).startswith("auto"))

    def say(self, text: str) -> None:
        """Prints a line of progress. Where the standard output is JSON, it goes to the standard error."""
        if not self.controller.task.no_log:
            display.display(text, stderr="json" in constants.DEFAULT_STDOUT_CALLBACK)

    def read_file(self, path: Path) -> bytes:
        """The content of a file, decrypted if Ansible Vault has encrypted it."""
        content = path.read_bytes().removeprefix(codecs.BOM_UTF8)
        if not content.startswith(b"$ANSIBLE_VAULT;"):
            return content
        try:
            return self.controller.vault_decrypt(content)
        except AnsibleError:
            raise InvalidInput(
                f"{path}: encrypted with Ansible Vault, and no vault password that was given opens it"
            ) from None


def _reference_in(params: Json) -> str:
    """The reference of the run that this task is part of. Empty for a task that stands alone."""
    given = params.get("reference") or params.get("manifests")
    if isinstance(given, str) and given.startswith(runs.REFERENCE_PREFIX):
        return str(given)
    return ""


def _noted_for_the_report(name: str, started: float, result: Json, context: Context) -> Json:
    """A step's failure does not end the play. The last task of the run reports it."""
    if result.get("failed"):
        context.say("stopped: the reason follows at the end of the run")
    runs.note_step(name, started, result, context)
    return runs.note_result(result, context.memory)


@contextlib.contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    before = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def _playbook_pid() -> int:
    """The process id of ansible-playbook, whether this file was loaded before the fork or after it."""
    was_loaded_before_the_fork = os.getpid() != _LOADED_BY
    return _LOADED_BY if was_loaded_before_the_fork else os.getppid()
