#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: operator_uninstall
short_description: Remove the operator
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Removes its webhooks, stops it, takes its finalizer off the custom resources, and deletes its own objects.
    Workloads, data, custom resources and CRDs stay.
options:
  namespace:
    description: Where the operator runs.
    type: str
    default: daytwo-system
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.step.waiting
  - daytwo.operators.step
"""

EXAMPLES = r"""
- name: Remove the operator
  daytwo.operators.operator_uninstall:
    namespace: daytwo-system
"""

RETURN = r"""
changed:
  description: Whether anything was written, or in check mode would be.
  returned: always
  type: bool
ready:
  description: Whether this step is complete for every resource. False is no failure.
  returned: success
  type: bool
waiting_for:
  description: What each resource that is not ready waits for.
  returned: success
  type: list
  elements: str
plan:
  description: The actions, in order, each with C(resource), C(action), C(target), C(reason) and C(conditional).
  returned: success
  type: list
  elements: dict
diff:
  description: Before and after for each action, with secret values hidden. Empty unless in diff mode.
  returned: success
  type: list
  elements: dict
resources:
  description:
    - For each resource, C(kind), C(namespace), C(name), C(changed), C(ready), C(waiting_for) and C(error).
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._operator.install.uninstaller import Uninstall

OPERATION = Uninstall()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
