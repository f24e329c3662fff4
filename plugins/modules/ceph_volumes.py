#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: ceph_volumes
short_description: List the CSI volumes that Ceph holds
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Reads the journal that ceph-csi keeps in each block pool and file system. It changes nothing in the cluster.
  - For each volume that Kubernetes has lost, it writes a PersistentVolume with C(Retain) to a file on the controller.
options:
  dest:
    description: The file for the PersistentVolumes. One that exists is never overwritten.
    type: path
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.step
"""

EXAMPLES = r"""
- name: Write PersistentVolumes for what Ceph holds
  daytwo.operators.ceph_volumes:
    manifests: cluster.yaml
    dest: volumes.yaml
"""

RETURN = r"""
changed:
  description: Whether the file was written, or in check mode would be.
  returned: always
  type: bool
volumes:
  description: Each volume, with C(name), C(in_ceph), and C(is_written) if it gets a PersistentVolume in the file.
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._ceph.lifecycle.recovery.volume_listing import VolumeListing

OPERATION = VolumeListing()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
