#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: ceph_csi
short_description: Tell the CSI drivers where the monitors are
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Keeps the configuration of every driver that serves the cluster up to date, whoever runs the driver.
  - That includes the ConfigMap C(rook-ceph-csi-config), and a CephConnection and ClientProfiles where those kinds are
    installed.
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.step.images
  - daytwo.operators.step.adopt
  - daytwo.operators.step.waiting
  - daytwo.operators.step
"""

EXAMPLES = r"""
- name: Tell the CSI drivers where the monitors are
  daytwo.operators.ceph_csi:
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
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._ceph.csi.step import CsiStep

OPERATION = CsiStep()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
