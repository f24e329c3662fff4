#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: ceph_maintenance
short_description: Take a node out of a Ceph cluster for a while
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Waits until Ceph can do without the node, and stores that it is in maintenance. M(daytwo.operators.ceph_mon) and
    M(daytwo.operators.ceph_osd) then stop or start its daemons.
options:
  node:
    description: The node.
    type: str
    required: true
  maintenance:
    description: Whether the node goes out or comes back.
    type: str
    choices: [enter, exit]
    required: true
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.step.images
  - daytwo.operators.step.adopt
  - daytwo.operators.step.waiting
  - daytwo.operators.step
"""

EXAMPLES = r"""
- name: Take node-2 out
  daytwo.operators.ceph_maintenance:
    manifests: cluster.yaml
    node: node-2
    maintenance: enter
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
from ..module_utils._ceph.lifecycle.maintenance import MaintenanceStep

OPERATION = MaintenanceStep()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
