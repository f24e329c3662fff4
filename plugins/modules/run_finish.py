#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: run_finish
short_description: End a run and report its resources
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Releases the Leases of a run that M(daytwo.operators.run_start) began, and fails if any resource failed in any
    step.
  - It always runs on the controller.
options:
  reference:
    description: What M(daytwo.operators.run_start) returned.
    type: str
    required: true
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.step.info
"""

EXAMPLES = r"""
- name: Fail if a resource did
  daytwo.operators.run_finish:
    reference: "{{ run.reference }}"
"""

RETURN = r"""
ready:
  description: Whether every step is complete for every resource.
  returned: always
  type: bool
resources:
  description: What the steps returned for each resource, merged.
  returned: always
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._playbooks.runs import FinishRun

OPERATION = FinishRun()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
