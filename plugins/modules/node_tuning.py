#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: node_tuning
short_description: Set the CPU Manager and Topology Manager policies of a pool
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Checks the combination, applies a KubeletConfig, and waits until the pool's kubelets run with it. OpenShift drains
    and reboots the nodes; the plan names them.
options:
  pool:
    description: The MachineConfigPool.
    type: str
    required: true
  name:
    description: Of the KubeletConfig. C(tuning-POOL) if it is not given.
    type: str
  cpu_manager_policy:
    description: With V(static), guaranteed pods that ask for whole CPUs get them to themselves.
    type: str
    choices: [none, static]
    required: true
  cpu_manager_policy_options:
    description: Options of the static policy to turn on, such as C(full-pcpus-only).
    type: list
    elements: str
    default: []
  reserved_cpus:
    description: The CPUs kept for the system, such as C(0-1).
    type: str
    default: ""
  topology_manager_policy:
    description: Any but V(none) needs the static CPU policy.
    type: str
    choices: [none, best-effort, restricted, single-numa-node]
    default: none
  topology_manager_scope:
    description: What is aligned.
    type: str
    choices: [container, pod]
    default: container
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.step.adopt
  - daytwo.operators.step.waiting
  - daytwo.operators.step
"""

EXAMPLES = r"""
- name: Set the CPU Manager and Topology Manager policies of a pool
  daytwo.operators.node_tuning:
    pool: worker
    cpu_manager_policy: static
    topology_manager_policy: single-numa-node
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
    - Also C(nodes), the nodes that it applies to.
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._platform.tuning import TuningStep

OPERATION = TuningStep()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
