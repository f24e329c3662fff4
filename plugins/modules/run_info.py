#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: run_info
short_description: Publish the resources of a run
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Returns what M(daytwo.operators.run_finish) does, and publishes it in the statistic C(daytwo_status). It does not
    end the run, and does not fail if a resource has.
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
- name: Publish the result
  daytwo.operators.run_info:
    reference: "{{ run.reference }}"
"""

RETURN = r"""
ready:
  description: Whether every step is complete for every resource.
  returned: success
  type: bool
resources:
  description: What the steps returned for each resource, merged.
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._playbooks.runs import PublishRun

OPERATION = PublishRun()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
