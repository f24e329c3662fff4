#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: ceph_recover_services
short_description: Adopt what a recovered cluster holds, and end the recovery
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Applies the pools, file systems, stores, users and bucket claims of the manifests. While a recovery is under way,
    each adopts what Ceph has under its name, with its old keys.
  - A file system that a rebuilt store has lost is put back on Ceph's map, over its old pools.
options:
  fscids:
    description:
      - The old id of each file system, by its name. Without it, the id is taken from the handle of a PersistentVolume,
        from an old store, or else from the age of the pools.
    type: dict
    default: {}
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.step.images
  - daytwo.operators.step.adopt
  - daytwo.operators.step.waiting
  - daytwo.operators.ceph_gates
  - daytwo.operators.step.confirm_change
  - daytwo.operators.step
"""

EXAMPLES = r"""
- name: Adopt the pools, file systems and stores
  daytwo.operators.ceph_recover_services:
    manifests: ceph/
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
from ..module_utils._ceph.lifecycle.recovery.services import ServicesRecovery

OPERATION = ServicesRecovery()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
