#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: rollback_start
short_description: Begin a run that applies an earlier spec of a resource
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Does what M(daytwo.operators.run_start) does, with a spec from the resource's history for the manifests.
  - Where the operator holds the resource it would undo that, so this fails, and writes the manifest to O(dest).
  - It always runs on the controller.
options:
  resource:
    description: The resource, as C(Kind/NAMESPACE/NAME).
    type: str
    default: ""
  revision:
    description: The number of the spec, as M(daytwo.operators.history_info) shows it.
    type: int
  dest:
    description:
      - A file to write the manifest to, with mode 0600.
      - Where the operator holds the resource, the default is a file in the current folder.
    type: path
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.step.info
"""

EXAMPLES = r"""
- name: Go back to the third spec
  daytwo.operators.rollback_start:
    resource: Jaeger/tracing/main
    revision: 3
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
from ..module_utils._playbooks.revisions.rollback import StartRollback

OPERATION = StartRollback()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
