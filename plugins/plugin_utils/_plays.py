"""What the first task of one of our playbooks checks: its variables, and the inventory's clusters."""

from __future__ import annotations

import os
from collections.abc import Collection

from ansible.vars.plugins import get_vars_from_inventory_sources, get_vars_from_path

from ..module_utils._ansible import inventories, stray_variables
from ..module_utils._ansible.internals import Controller
from ..module_utils._ansible.inventories import Host
from ..module_utils._ansible.variables import COMPONENT_ROLE, PLAYBOOK
from ..module_utils._core.errors import InvalidInput
from ..module_utils._core.objects import Json
from ._arguments import strict_values

# Other variables count as not given if they refer to what is undefined. These would then change where a run acts.
_NEVER_DROPPED = ("plan_file", "target_namespace", "dest", "manifest_set", "prune", "fail_on_changes")


def is_for_a_cluster_of_the_inventory(task_vars: Json) -> bool:
    """Such a host is only a name with variables. Nothing ever runs on it."""
    return PLAYBOOK in task_vars and task_vars["inventory_hostname"] != "localhost"


def has_several_clusters(task_vars: Json) -> bool:
    return PLAYBOOK in task_vars and len(task_vars["ansible_play_hosts_all"]) > 1


def check_variables(controller: Controller, task_vars: Json) -> list[str]:
    """Raises for what must stop the run, and returns what is only worth saying."""
    if COMPONENT_ROLE in task_vars:
        return _check_for_a_component_role(controller, task_vars)
    if PLAYBOOK not in task_vars:
        return []
    playbook = task_vars[PLAYBOOK]
    read = stray_variables.read_by(playbook)
    remarks = stray_variables.remarks_on(playbook, list(task_vars), controller.names_of_extra_variables())
    if "clusters" in task_vars:
        _check_the_roll(playbook, controller, task_vars)
    else:
        others = [name for name in task_vars["groups"]["all"] if name != "localhost"]
        hosts = [_as_written(name, read, controller.variables_of_host(name)) for name in others]
        localhost = _as_written("localhost", read, task_vars)
        remarks += inventories.remarks_on_unused(localhost, hosts, "localhost" in task_vars["groups"]["all"])
    strict_values(read.intersection(_NEVER_DROPPED), controller, task_vars)
    return remarks


def _check_for_a_component_role(controller: Controller, task_vars: Json) -> list[str]:
    unheeded = strict_values(stray_variables.NOT_FOR_COMPONENT_ROLES, controller, task_vars)
    stray_variables.refuse_what_a_role_would_not_heed(task_vars[COMPONENT_ROLE], unheeded)
    if len(task_vars["ansible_play_hosts_all"]) > 1 and not controller.task.run_once:
        read = stray_variables.read_by("apply")
        inventories.refuse_shared_confirmation(_cluster(task_vars["inventory_hostname"], read, controller), read)
    return stray_variables.remarks_on_misspellings("apply", list(task_vars), controller.names_of_extra_variables())


def _check_the_roll(playbook: str, controller: Controller, task_vars: Json) -> None:
    read = stray_variables.read_by(playbook)
    hosts_of_the_play = task_vars["ansible_play_hosts_all"]
    on_the_command_line = controller.names_of_extra_variables()
    names_localhost = "localhost" in str(task_vars["clusters"]) or "localhost" in task_vars["groups"]["all"]
    if hosts_of_the_play == ["localhost"] and "clusters" not in on_the_command_line and not names_localhost:
        raise InvalidInput("clusters: Ansible chooses the hosts before it reads their variables, so give it with -e")
    is_the_first = task_vars["inventory_hostname"] == hosts_of_the_play[0]
    if is_the_first:
        for name in hosts_of_the_play[1:]:
            stray_variables.remarks_on_misspellings(playbook, controller.variables_of_host(name), on_the_command_line)
        hosts = [_cluster(name, read, controller) for name in hosts_of_the_play]
        inventories.refuse_one_cluster_for_all(hosts, on_the_command_line)
        inventories.refuse_unsafe_roll(hosts, read, bool(os.environ.get("K8S_AUTH_HOST")))


def own_variables_of(name: str, controller: Controller) -> Json:
    """Those that stand beside the host in the inventory or in host_vars, and not with one of its groups."""
    host, sources, loader = controller.host_in_the_inventory(name)
    beside_the_inventory = get_vars_from_inventory_sources(loader, sources, [host], "task")
    beside_the_playbook = get_vars_from_path(loader, loader.get_basedir(), [host], "task")
    return {**host.vars, **beside_the_inventory, **beside_the_playbook}


def _as_written(name: str, read: Collection[str], variables: Json) -> Host:
    return Host(name, {variable: variables[variable] for variable in read if variable in variables})


def _cluster(name: str, read: Collection[str], controller: Controller) -> Host:
    variables = controller.variables_of_host(name)
    own = own_variables_of(name, controller)
    written = _as_written(name, read, variables).variables
    return Host(
        name,
        variables=controller.template_with(dict(written), variables),
        own=[variable for variable in written if variable in own and own[variable] == written[variable]],
    )
