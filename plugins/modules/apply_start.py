#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: apply_start
short_description: Begin the run of the playbook apply
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Does what M(daytwo.operators.run_start) does, and finds out which parts of the playbook have work. For that it asks
    the other modules, which take the same variables as in their roles. It writes nothing.
  - It always runs on the controller.
options:
  plan_file:
    description:
      - A plan from M(daytwo.operators.plan_info), as the name of its JSON file or as the content of that.
      - The run is refused if the plan is for another cluster or other manifests, or no longer shows all that there is
        to do. Each later step of the run stops before an action that the plan does not show.
    type: raw
  component:
    description: Leave out the resources of the other components.
    type: str
    choices: [ceph, jaeger, opsmanager]
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.sets
  - daytwo.operators.sets.prune
  - daytwo.operators.step.confirm_change
  - daytwo.operators.step.info
"""

EXAMPLES = r"""
- name: Read the manifests, and hold the run to a plan
  daytwo.operators.apply_start:
    manifests: deploy/
    plan_file: plan.json
  register: run
"""

RETURN = r"""
reference:
  description: Stands for the manifests until C(ansible-playbook) ends.
  returned: success
  type: str
parts:
  description: The files in the collection's C(playbooks/tasks) that the run has to include, in their order.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._playbooks.applying import StartApply

OPERATION = StartApply()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
