#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: node_tuning_info
short_description: Report each node's policies and devices
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Asks each kubelet what it runs with. It works on any Kubernetes.
options:
  nodes:
    description: The nodes to ask. All, if it is empty.
    type: list
    elements: str
    default: []
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.step.info
"""

EXAMPLES = r"""
- name: Report each node's policies and devices
  daytwo.operators.node_tuning_info:
    nodes: [worker-0]
"""

RETURN = r"""
nodes:
  description:
    - For each node, C(name), C(error) and C(devices), with the C(capacity) and C(allocatable) of each extended
      resource.
    - Unless there is an error, also C(cpuManagerPolicy), C(cpuManagerPolicyOptions), C(cpuManagerReconcilePeriod),
      C(reservedSystemCPUs), C(memoryManagerPolicy), C(topologyManagerPolicy) and C(topologyManagerScope).
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._platform.kubelets import Report

OPERATION = Report()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
