"""The operator's playbook, loaded once for each kind with all its roles, and run through Ansible's Python API."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import Any

from ansible.executor.task_queue_manager import TaskQueueManager
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader
from ansible.playbook import Playbook
from ansible.playbook.block import Block
from ansible.plugins import loader as plugins
from ansible.vars.manager import VariableManager

from ...module_utils._ceph.kinds import SERVICES
from ...module_utils._core.objects import Json

_PLAYBOOK = Path(__file__).resolve().parents[3] / "playbooks/operator/reconcile.yml"
_TASKS_TO_DELETE = "../tasks/delete_resources.yml"
_TASKS_TO_APPLY = {
    "ElasticWeb": "../tasks/elasticweb.yml",
    "CephCluster": "tasks/ceph_cluster.yml",
    **{service.name: f"../tasks/ceph_services/{service.module}.yml" for service in SERVICES},
    "Jaeger": "tasks/jaeger.yml",
    "SidecarSweep": "tasks/sweep.yml",
    "MongoDBOpsManager": "../tasks/opsmanager_steps.yml",
}


class Plays:
    def __init__(self, kinds: list[str]) -> None:
        self._loader = DataLoader()
        self._loader.set_basedir(str(_PLAYBOOK.parent))
        self._inventory = InventoryManager(self._loader, parse=False)
        self._variables = VariableManager(self._loader, self._inventory)
        self._deletion = self._load(_TASKS_TO_DELETE)
        self._by_kind = {kind: self._load(_TASKS_TO_APPLY[kind]) for kind in kinds}
        _load_what_every_run_uses()

    def _load(self, tasks: str) -> Any:
        self._variables.extra_vars["daytwo_tasks"] = tasks
        (play,) = Playbook.load(str(_PLAYBOOK), variable_manager=self._variables, loader=self._loader).get_plays()
        return play

    def run(self, kind: str, is_deletion: bool, variables: Json, idle_modules: Collection[str] = ()) -> bool:
        """Returns whether the play ended well. Call it only in a fork, since it changes the play."""
        self._variables.extra_vars.clear()
        self._variables.extra_vars.update(variables)
        play = self._deletion if is_deletion else self._by_kind[kind]
        for block in play.tasks:
            _leave_out(idle_modules, block)
        tasks = TaskQueueManager(self._inventory, self._variables, self._loader, passwords={}, forks=1)
        try:
            return not tasks.run(play)
        finally:
            tasks.cleanup()


def _leave_out(modules: Collection[str], block: Any) -> None:
    """Even a task that is skipped costs Ansible a fork."""
    kept = []
    for entry in block.block:
        if isinstance(entry, Block):
            _leave_out(modules, entry)
        elif entry.action.removeprefix("daytwo.operators.") in modules:
            continue
        kept.append(entry)
    block.block = kept


def _load_what_every_run_uses() -> None:
    plugins.strategy_loader.get("linear", class_only=True)
    plugins.connection_loader.get("local", class_only=True)
    plugins.shell_loader.get("sh", class_only=True)
    list(plugins.callback_loader.all(class_only=True))
