#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: ceph_osd
short_description: Run an OSD on every selected blank disk
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Formats the blank disks that C(spec.storage) selects. A disk with a file system or partitions is never written,
    and one with another cluster's OSD only if O(confirm_wipe) names it.
  - A change that restarts OSDs takes one failure domain at a time, each only when Ceph agrees. Refuses to run ahead
    of the version of the monitors and managers.
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.step.images
  - daytwo.operators.step.adopt
  - daytwo.operators.step.waiting
  - daytwo.operators.ceph_gates
  - daytwo.operators.ceph_gates.rescan
  - daytwo.operators.step
"""

EXAMPLES = r"""
- name: Run an OSD on every selected blank disk
  daytwo.operators.ceph_osd:
    manifests: cluster.yaml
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
    - Also C(osds), and C(skipped_disks) with the C(node), C(device) and C(reason) of each.
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._ceph.osd.step import OsdStep

OPERATION = OsdStep()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
