#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: prune_start
short_description: Turn a run to what has left its set
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - A step of the playbook C(apply). The run's later steps get the members that have left the set for their manifests.
  - There are none if the run has failed so far, or has a resource that is not ready.
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.sets
  - daytwo.operators.step
"""

EXAMPLES = r"""
- name: Find what has left the set
  daytwo.operators.prune_start:
    manifests: "{{ run.reference }}"
    manifest_set: storage
"""

RETURN = r"""
pruned:
  description: What has left the set, each with C(kind), C(namespace) and C(name).
  returned: success
  type: list
  elements: dict
parts_to_delete:
  description: The files in the collection's C(playbooks/tasks) that delete it, in their order.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._playbooks.sets.pruning import StartPrune

OPERATION = StartPrune()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
