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
from typing import IO, Any

from ansible import constants
from ansible.errors import AnsibleActionFail, AnsibleError
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ._preloading import keeping_bytecode, preloading

with preloading():
    from ..module_utils._ansible import variables
    from ..module_utils._ansible.internals import Controller, SupportsAsync
    from ..module_utils._ansible.inventories import CONNECTION
    from ..module_utils._ansible.module import execute, failure
    from ..module_utils._core.errors import InvalidInput
    from ..module_utils._core.objects import Json
    from ..module_utils._engine.context import Context, Operation
    from ..module_utils._engine.memory import Memory, open_journal
    from ..module_utils._kinds import KINDS
    from ..module_utils._kube import connection
    from ..module_utils._playbooks import runs
    from . import _plays
    from ._arguments import given_arguments, parameters, parameters_of_a_role
    from ._remote import NOTHING_DONE, OrdinaryModule

display = Display()
_JOURNAL = open_journal()
_LOADED_BY = os.getpid()


def begin_as_a_new_playbook() -> IO[bytes]:
    """For a fork of the operator's warm process, which must share no memory with its siblings. Returns its journal."""
    global _JOURNAL, _LOADED_BY  # noqa: PLW0603
    _JOURNAL = open_journal()
    _LOADED_BY = os.getpid()
    return _JOURNAL


class ActionModule(SupportsAsync, ActionBase):
    @functools.cached_property
    def controller(self) -> Controller:
        return Controller(self)

    def run(self, tmp: Any = None, task_vars: Json | None = None) -> Json:
        super().run(tmp, task_vars)
        with keeping_bytecode():  # the code of a kind is imported when it is first needed
            return self.in_its_final_form(self.run_task(task_vars or {}), task_vars or {})

    def run_task(self, task_vars: Json) -> Json:
        task = self.controller.task
        name = task.action.rpartition(".")[2]
        operation = operation_of(name)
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

        context = self.new_context(operation, params, memory, task_vars)
        if not given_reference:
            try:
                self.open(operation, context, task_vars)
            except InvalidInput as error:
                context.close()
                return failure(str(error))
        started = time.time()
        result = self.run_operation(name, operation, arguments, context, task_vars)
        if starts_run and not result.get("failed"):
            result["reference"] = reference
        if is_step_of_run and not task.async_val:
            return _noted_for_the_report(name, started, result, context)
        return result

    def open(self, operation: Operation, context: Context, task_vars: Json) -> None:
        """Before a task that is not part of a run: checks the variables, and says which cluster it acts on."""
        remarks = _plays.check_variables(self.controller, task_vars)
        if operation.uses_cluster and "kubeconfig" in operation.options:
            with _environment(self.controller.environment()):
                remarks = [*self.announcement(context, task_vars), *remarks]
        said = Memory(_JOURNAL, "openings")
        opening = [task_vars.get("inventory_hostname"), task_vars.get(variables.PLAYBOOK), remarks]
        if said.get("last") != opening:
            said.put("last", opening)
            for remark in remarks:
                self.say(remark)

    def announcement(self, context: Context, task_vars: Json) -> list[str]:
        if context.steps_run_elsewhere:
            return ["Cluster: that of the kubeconfig which the steps find where they run"]
        try:
            address = context.connection.address()
        except InvalidInput:
            return []  # it is reported once the cluster is needed, after any fault in the manifests
        host = f" {task_vars['inventory_hostname']}" if _plays.is_for_a_cluster_of_the_inventory(task_vars) else ""
        lines = [f"Cluster{host}: {address}"]
        if context.params["context"] and not address.context:
            lines.append("The option context has no effect, since an address and credentials are given.")
        if ignored := [name for name in CONNECTION if name in task_vars and context.params[name] is None]:
            lines.append(f"This task does not read the variable {ignored[0]}. Give it through module_defaults.")
        return lines

    def in_its_final_form(self, result: Json, task_vars: Json) -> Json:
        if "published" in result:
            per_host = _plays.has_several_clusters(task_vars)
            result["ansible_stats"] = {"data": result.pop("published"), "per_host": per_host, "aggregate": False}
        is_our_own_task = variables.PLAYBOOK in task_vars or variables.COMPONENT_ROLE in task_vars
        is_only_printed = is_our_own_task and not self.controller.task.register
        if result.get("failed") and is_only_printed and not display.verbosity:
            # Ansible prints the whole result of a failed task, in which the cause would be hard to find.
            return {**failure(result.get("msg", "failed")), "changed": result.get("changed", False)}
        return result

    def new_context(self, operation: Operation, params: Json, memory: Memory, task_vars: Json) -> Context:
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
            prepare_module=lambda name, state: self.prepare_module(name, state, params, task_vars),
            steps_run_elsewhere=not self.can_run_in_this_process(task_vars),
            memory=memory,
            check_specs=operation.needs_valid_specs(params),
        )
        if encrypt := self.controller.vault_encryption():
            context.encrypt = encrypt
        return context

    def prepare_module(self, name: str, state: str, params: Json, task_vars: Json) -> tuple[Operation, Json]:
        """For a task that asks other modules. They get its connection, its namespace and its set."""
        operation = operation_of(name)
        shared = {option: params.get(option) for option in (*connection.OPTIONS, "target_namespace", "manifest_set")}
        own = {**shared, "state": state, "manifests": runs.REFERENCE_PREFIX}
        return operation, parameters_of_a_role(self.controller, name, operation.options, own, task_vars)

    def run_operation(
        self, name: str, operation: Operation, arguments: Json, context: Context, task_vars: Json
    ) -> Json:
        with _environment(self.controller.environment()):
            if operation.controller_only or not context.steps_run_elsewhere:
                result = execute(operation, context)
            else:
                module = OrdinaryModule(self.controller, name, operation, _playbook_pid())
                result = module.run(arguments, context, task_vars)
        # Under the operator, warnings go into the resource's status, and would fill the log at every run.
        if not self.controller.task.no_log and not context.reports.are_heard:
            for warning in context.warnings:
                display.warning(warning)
        return result

    def can_run_in_this_process(self, task_vars: Json) -> bool:
        task = self.controller.task
        if _plays.is_for_a_cluster_of_the_inventory(task_vars):
            return True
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


def operation_of(module: str) -> Operation:
    operation: Operation = importlib.import_module(f"..modules.{module}", __package__).OPERATION
    return operation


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
def _environment(additions: dict[str, str]) -> Iterator[None]:
    before = dict(os.environ)
    os.environ.update(additions)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def _playbook_pid() -> int:
    """The process id of ansible-playbook, whether this file was loaded before the fork or after it."""
    was_loaded_before_the_fork = os.getpid() != _LOADED_BY
    return _LOADED_BY if was_loaded_before_the_fork else os.getppid()
