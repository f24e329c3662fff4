#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: ceph_csi_drivers
short_description: Deploy the CSI drivers that StorageClasses name
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Deploys ceph-csi for each StorageClass, VolumeSnapshotClass and PersistentVolume that names one of the cluster's
    drivers, unless someone else runs that driver. It warns of each class that cannot work.
  - It works on the CephClusters in the manifests, and on those that the classes in the manifests are for. Run it after
    the pools and file systems.
  - A node that has FUSE or NBD mounts keeps its node plugin, unless O(confirm_change) names the cluster.
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.step.images
  - daytwo.operators.step.adopt
  - daytwo.operators.step.confirm_change
  - daytwo.operators.step.waiting
  - daytwo.operators.step
"""

EXAMPLES = r"""
- name: Deploy the CSI drivers that StorageClasses name
  daytwo.operators.ceph_csi_drivers:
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
from ..module_utils._ceph.csi.deployment.step import DriverStep

OPERATION = DriverStep()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
