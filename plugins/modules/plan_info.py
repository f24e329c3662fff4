#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: plan_info
short_description: Show what the playbook apply would do
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Asks every step of C(apply) for its plan, and prints them as one. The steps take the same variables as in their
    roles. It writes nothing to the cluster.
  - It publishes the plan's JSON, as text, in the statistic C(daytwo_plan).
  - It always runs on the controller.
options:
  dest:
    description:
      - Files to write the plan to, in check mode too. Each name must end in C(.json), or in C(.md) for Markdown.
      - Neither has a secret in it.
    type: list
    elements: path
    default: []
  fail_on_changes:
    description: Fail if there is anything to do.
    type: bool
    default: false
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.sets
  - daytwo.operators.sets.prune
  - daytwo.operators.step.confirm_change
  - daytwo.operators.step.info
"""

EXAMPLES = r"""
- name: Save a plan, and write it for a merge request
  daytwo.operators.plan_info:
    manifests: deploy/
    dest: [plan.json, plan.md]
"""

RETURN = r"""
has_changes:
  description: Whether there is anything to do.
  returned: success
  type: bool
totals:
  description: How many things would be C(created), C(changed), C(restarted) and C(destroyed).
  returned: success
  type: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._playbooks.planning import MakePlan

OPERATION = MakePlan()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
