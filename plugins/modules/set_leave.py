#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: set_leave
short_description: Take what a run has deleted out of its sets
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - A step of the playbook C(delete), and of pruning. An object that is kept until its deletion is confirmed stays a
    member.
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.step
"""

EXAMPLES = r"""
- name: Forget the members that are gone
  daytwo.operators.set_leave:
    manifests: "{{ run.reference }}"
"""

RETURN = r"""
plan:
  description: The actions, in order.
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._playbooks.sets.pruning import LeaveSets

OPERATION = LeaveSets()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
