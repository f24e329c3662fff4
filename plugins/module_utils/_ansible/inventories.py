"""The rules for clusters that are hosts of an inventory. All are asked before the first cluster is touched."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .._core.errors import InvalidInput, first_few

CONNECTION = ("kubeconfig", "context")
# Beside those whose names begin with `confirm_`.
_OTHER_CONFIRMATIONS = ("adopt", "remove_osds", "without_osds", "accept_fewer_copies", "retire_rook")
# Two hosts that agree in all of these would do the same thing twice.
_TELL_HOSTS_APART = (*CONNECTION, "target_namespace", "manifests", "ceph_chart_values", "manifest_set", "resource")
# Localhost inherits the group all, but a value with one of these is meant for the inventory's own hosts.
_OF_A_HOST = re.compile(r"\binventory_(hostname|dir|file)")


@dataclass(frozen=True)
class Host:
    name: str
    # Those of our variables that it has, wherever they come from.
    variables: Mapping[str, Any]
    # The names of those that come from the host itself, and not from a group, the play or the command line.
    own: Collection[str] = ()


def remarks_on_unused(localhost: Host, others: Sequence[Host], is_in_the_inventory: bool = False) -> list[str]:
    """For a run without `clusters`, in which the inventory's hosts count for nothing."""
    how = "add -e clusters=PATTERN to run for hosts of the inventory"
    in_effect = {
        name: value
        for name, value in localhost.variables.items()
        if is_in_the_inventory or not _OF_A_HOST.search(str(value))
    }
    names = set()
    hosts = []
    for host in others:
        if unused := {name for name, value in host.variables.items() if in_effect.get(name) != value}:
            names |= unused
            hosts.append(host.name)
    if not names:
        return []
    finding = f"the inventory sets {', '.join(sorted(names))} for {first_few(hosts)}, which has no effect here"
    if any(name in names and name not in in_effect for name in CONNECTION):
        raise InvalidInput(f"{finding}: {how}, or -e clusters=localhost for the kubeconfig's current context")
    return [f"Note that {finding}; {how}."]


def refuse_unsafe_roll(hosts: Sequence[Host], read: Collection[str], has_address_from_environment: bool) -> None:
    """`read` are the variables that the playbook reads."""
    for host in hosts:
        _refuse_without_a_cluster(host, len(hosts), has_address_from_environment)
    if len(hosts) == 1:
        return
    for host in hosts:
        refuse_shared_confirmation(host, read)
    _refuse_same_work_twice(hosts)
    if "dest" in read:
        _refuse_one_file_for_all(hosts)


def _refuse_without_a_cluster(host: Host, hosts_in_all: int, has_address_from_environment: bool) -> None:
    names_a_cluster = any(host.variables.get(name) for name in CONNECTION)
    if has_address_from_environment and (names_a_cluster or hosts_in_all > 1):
        raise InvalidInput(
            f"K8S_AUTH_HOST would send the run for {host.name} to that address, whatever its kubeconfig and context "
            "say. Unset it; in AWX, take the cluster's credential off the template"
        )
    if not (names_a_cluster or has_address_from_environment or host.name == "localhost"):
        raise InvalidInput(f"clusters: the host {host.name} has neither kubeconfig nor context, so it is no cluster")


def refuse_one_cluster_for_all(hosts: Sequence[Host], on_the_command_line: Collection[str]) -> None:
    """`-e` overrules the hosts' own variables, so each host's manifests would go to the same cluster."""
    clusters = {repr([host.variables.get(name) for name in CONNECTION]) for host in hosts}
    overruling = [name for name in CONNECTION if name in on_the_command_line]
    if overruling and len(hosts) > 1 and len(clusters) == 1:
        raise InvalidInput(f"-e {overruling[-1]} would send the runs of all hosts to one cluster; use --limit instead")


def refuse_shared_confirmation(host: Host, read: Collection[str]) -> None:
    for name, value in host.variables.items():
        is_a_confirmation = name.startswith("confirm_") or name in _OTHER_CONFIRMATIONS
        if is_a_confirmation and name in read and value and name not in host.own:
            raise InvalidInput(
                f"{name} holds for one cluster, and this run has several. Make it a variable of the host "
                f"{host.name} itself, or run for one cluster with --limit"
            )


def _refuse_same_work_twice(hosts: Sequence[Host]) -> None:
    first_with: dict[str, str] = {}
    for host in hosts:
        work = repr([host.variables.get(name) for name in _TELL_HOSTS_APART])
        first = first_with.setdefault(work, host.name)
        if first != host.name:
            raise InvalidInput(
                f"clusters: {first} and {host.name} have the same kubeconfig, context and manifests. Give each its own"
            )


def _refuse_one_file_for_all(hosts: Sequence[Host]) -> None:
    dests = [repr(host.variables["dest"]) for host in hosts if host.variables.get("dest")]
    if len(set(dests)) < len(dests):
        raise InvalidInput(
            "dest: one cluster would overwrite what another has written. Put {{ inventory_hostname }} into the name"
        )
