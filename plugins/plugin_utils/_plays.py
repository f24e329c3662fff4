"""What the first task of one of our playbooks checks: its variables, and the inventory's clusters."""

from __future__ import annotations

import os
from collections.abc import Collection

from ..module_utils._ansible import inventories, stray_variables
from ..module_utils._ansible.internals import Controller
from ..module_utils._ansible.inventories import Host
from ..module_utils._ansible.variables import PLAYBOOK
from ..module_utils._core.objects import Json
from ._arguments import strict_values


def is_for_a_cluster_of_the_inventory(task_vars: Json) -> bool:
    """Such a host is only a name with variables. Nothing ever runs on it."""
    return PLAYBOOK in task_vars and task_vars["inventory_hostname"] != "localhost"


def has_several_clusters(task_vars: Json) -> bool:
    return PLAYBOOK in task_vars and len(task_vars["ansible_play_hosts_all"]) > 1


def check_variables(controller: Controller, task_vars: Json) -> list[str]:
    """Raises for what must stop the run, and returns what is only worth saying."""
    playbook = task_vars[PLAYBOOK]
    read = stray_variables.read_by(playbook)
    remarks = stray_variables.remarks_on(playbook, list(task_vars), controller.names_of_extra_variables())
    if "plan_file" in read:
        strict_values(["plan_file"], controller, task_vars)
    if "clusters" not in task_vars:
        others = [name for name in task_vars["groups"]["all"] if name != "localhost"]
        hosts = [_as_written(name, read, controller.variables_of_host(name)) for name in others]
        return [*remarks, *inventories.remarks_on_unused(_as_written("localhost", read, task_vars), hosts)]

    hosts_of_the_play = task_vars["ansible_play_hosts_all"]
    is_the_first = task_vars["inventory_hostname"] == hosts_of_the_play[0]
    if is_the_first:
        hosts = [_cluster(name, read, controller) for name in hosts_of_the_play]
        inventories.refuse_unsafe_roll(hosts, read, bool(os.environ.get("K8S_AUTH_HOST")))
    return remarks


def _as_written(name: str, read: Collection[str], variables: Json) -> Host:
    return Host(name, {variable: variables[variable] for variable in read if variable in variables})


def _cluster(name: str, read: Collection[str], controller: Controller) -> Host:
    variables = controller.variables_of_host(name)
    own = controller.own_variables_of_host(name)
    written = _as_written(name, read, variables).variables
    return Host(
        name,
        variables=controller.template_with(dict(written), variables),
        own=[variable for variable in written if variable in own and own[variable] == written[variable]],
    )
