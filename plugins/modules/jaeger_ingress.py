#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: jaeger_ingress
short_description: Expose the UI of a Jaeger
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Keeps an Ingress, or on OpenShift a Route and a link in the console.
  - It holds back until M(daytwo.operators.jaeger_instance) and M(daytwo.operators.jaeger_storage) are done.
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.step.images
  - daytwo.operators.step.adopt
  - daytwo.operators.step.confirm_change
  - daytwo.operators.step.waiting
  - daytwo.operators.step
"""

EXAMPLES = r"""
- name: Expose the UI of a Jaeger
  daytwo.operators.jaeger_ingress:
    manifests: jaeger.yaml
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
from ..module_utils._jaeger.names import INGRESS_PART
from ..module_utils._jaeger.steps.workloads import PartStep

OPERATION = PartStep(INGRESS_PART)


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
