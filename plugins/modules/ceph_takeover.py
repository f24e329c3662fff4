#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: ceph_takeover
short_description: Take a live Ceph cluster over from Rook
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Stops Rook's operator, makes the cluster's objects ours, and writes its manifests. It restarts no daemon and changes
    no data. It always runs on the controller.
  - Check mode gives a full report, and needs only the right to read.
  - M(daytwo.operators.ceph_handback) undoes it.
options:
  target_namespace:
    description: The namespace of the CephCluster. The default is that of the kubeconfig's context.
    type: str
  dest:
    description: The folder for the manifests. No file in it is overwritten.
    type: path
  confirm_takeover:
    description: The cluster, as C(CephCluster/namespace/name). Check mode does not need it.
    type: list
    elements: str
    default: []
  retire_rook:
    description: Also delete Rook's operator, its resources and its CRDs, and have Helm forget Rook's releases.
    type: bool
    default: false
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.step.images
  - daytwo.operators.step.waiting
  - daytwo.operators.step
"""

EXAMPLES = r"""
- name: Take the cluster over
  daytwo.operators.ceph_takeover:
    target_namespace: rook-ceph
    dest: ceph
    confirm_takeover: [CephCluster/rook-ceph/rook-ceph]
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
    - Its report is in the lists C(taken_over), C(staying) and C(later_restarts), and in check mode also in
      C(later_changes) and C(blocked_by).
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._ceph.rook.takeover.step import TakeoverStep

OPERATION = TakeoverStep()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
