#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: ceph_identity
short_description: Create a Ceph cluster's fsid and first keys
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Stores the fsid and keys before anything uses them, and never makes them again.
  - First looks on the nodes for monitor data of an earlier cluster, and refuses if there is any.
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.step.images
  - daytwo.operators.step.adopt
  - daytwo.operators.step.waiting
  - daytwo.operators.step
"""

EXAMPLES = r"""
- name: Create a Ceph cluster's fsid and first keys
  daytwo.operators.ceph_identity:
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
    - Also C(fsid).
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._ceph.lifecycle.recovery.old_disks import CarefulIdentityStep

OPERATION = CarefulIdentityStep()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
