#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: opsmanager_recovery
short_description: Force the application database down to the clusters that are left
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - For a replica set that has lost its majority for good. Writes that only the lost clusters had are lost.
  - Refuses where a majority is left, or where a cluster that is called lost still runs its members.
options:
  lost_clusters:
    description: The names, from C(clusterSpecList), of the clusters to give up.
    type: list
    elements: str
    required: true
  confirm_recovery:
    description: Must be C(MongoDBOpsManager/NAMESPACE/NAME).
    type: str
    default: ""
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.step.images
  - daytwo.operators.step.adopt
  - daytwo.operators.step.waiting
  - daytwo.operators.step.confirm_change
  - daytwo.operators.opsmanager
  - daytwo.operators.step
"""

EXAMPLES = r"""
- name: Force the application database down to the clusters that are left
  daytwo.operators.opsmanager_recovery:
    manifests: ops-manager.yaml
    lost_clusters: [east]
    confirm_recovery: MongoDBOpsManager/mongodb/ops-manager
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
from ..module_utils._opsmanager.steps.recovery import RecoveryStep

OPERATION = RecoveryStep()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
