# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: clusters
short_description: The hosts of the collection's playbooks
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Gives the pattern in the variable C(clusters), or C(localhost) if that is not set.
  - It fails where no host is left, since Ansible would then skip the play and end as if all were well.
"""

EXAMPLES = r"""
- name: Run once for each cluster
  hosts: "{{ lookup('daytwo.operators.clusters') }}"
  serial: 1
"""

RETURN = r"""
_raw:
  description: One pattern of hosts.
  type: list
  elements: str
"""

from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.inventory.manager import InventoryManager, split_host_pattern
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.lookup import LookupBase


class LookupModule(LookupBase):
    def run(self, terms: list[Any], variables: Any = None, **kwargs: Any) -> list[str]:
        limit = variables.get("ansible_limit")
        if "clusters" not in variables:
            if limit and not _has_hosts("localhost", limit, variables["groups"]):
                raise AnsibleLookupError("--limit chooses among the hosts that -e clusters=PATTERN names; add that")
            return ["localhost"]

        given = self._templar.template(variables["clusters"])
        pattern = ",".join(map(str, given)) if isinstance(given, list) else str(given or "").strip()
        if not pattern or not _has_hosts(pattern, limit, variables["groups"]):
            within = f" within --limit {limit}" if limit else ""
            raise AnsibleLookupError(f"clusters: no host of the inventory matches '{pattern}'{within}; is -i given?")
        for term in split_host_pattern(pattern):
            name = term.lstrip("&!")
            if name not in variables["groups"] and not _has_hosts(name, None, variables["groups"]):
                raise AnsibleLookupError(f"clusters: no host of the inventory matches '{term}'")
        return [pattern]


def _has_hosts(pattern: str, limit: str | None, groups: dict[str, list[str]]) -> bool:
    inventory = InventoryManager(DataLoader(), parse=False)
    for group in groups:
        inventory.add_group(group)
        for host in groups[group]:
            inventory.add_host(host, group)
    inventory.subset(limit)
    return bool(inventory.get_hosts(pattern))
