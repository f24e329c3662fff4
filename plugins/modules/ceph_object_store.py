#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: ceph_object_store
short_description: Keep object stores and their gateways
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - With O(state=absent), what holds data is destroyed only if O(confirm_delete) names it.
  - Reconciles each CephObjectStore among the manifests. Creates each store with its pools, its realm, its gateways
    and their Service.
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.step.images
  - daytwo.operators.step.adopt
  - daytwo.operators.step.waiting
  - daytwo.operators.ceph_gates
  - daytwo.operators.step.confirm
  - daytwo.operators.step.confirm_change
  - daytwo.operators.step.state
  - daytwo.operators.step
"""

EXAMPLES = r"""
- name: Keep object stores and their gateways
  daytwo.operators.ceph_object_store:
    manifests: storage.yaml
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
    - Also C(endpoint).
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._ceph.services.all_services import operation

OPERATION = operation("CephObjectStore")


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
