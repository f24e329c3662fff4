#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: set_join
short_description: Note the manifests as members of a set
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - A step of the playbook C(apply). It keeps one ConfigMap for the set in each namespace that has a member.
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.sets
  - daytwo.operators.step
"""

EXAMPLES = r"""
- name: Note the members
  daytwo.operators.set_join:
    manifests: "{{ run.reference }}"
    manifest_set: storage
"""

RETURN = r"""
plan:
  description: The actions, in order.
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._playbooks.sets.membership import JoinSet

OPERATION = JoinSet()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
