#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: ceph_handback
short_description: Give a Ceph cluster to Rook
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Writes Rook's resources from the specs that were last applied, lets go of the cluster's objects, and starts Rook's
    operator, which then restarts the daemons in its own pods. It waits until Rook reports Ready.
  - The cluster may have come from Rook, or have been made by this collection. Rook must be installed.
options:
  target_namespace:
    description: The namespace of the CephCluster. The default is that of the kubeconfig's context.
    type: str
  confirm_handback:
    description: The cluster, as C(CephCluster/namespace/name). Check mode does not need it.
    type: list
    elements: str
    default: []
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.step.waiting
  - daytwo.operators.step
"""

EXAMPLES = r"""
- name: Give the cluster to Rook
  daytwo.operators.ceph_handback:
    target_namespace: rook-ceph
    confirm_handback: [CephCluster/rook-ceph/rook-ceph]
"""

RETURN = r"""
plan:
  description: The actions, in order, each with C(resource), C(action), C(target), C(reason) and C(conditional).
  returned: success
  type: list
  elements: dict
resources:
  description:
    - For the cluster, C(kind), C(namespace), C(name), C(changed), C(ready), C(waiting_for) and C(error).
    - In check mode, C(blocked_by) lists what stands in the way.
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._ceph.rook.handback.step import HandbackStep

OPERATION = HandbackStep()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
