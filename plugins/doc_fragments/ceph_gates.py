# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  ignore_health_codes:
    description: Ceph's health codes, such as C(OSD_SCRUB_ERRORS), that hold nothing up.
    type: list
    elements: str
    default: []
"""

    RESCAN = r"""
options:
  rescan_disks:
    description:
      - Look again at the disks of nodes that have no OSD, which takes a Job. Nodes with an OSD are looked at anyway.
    type: bool
    default: false
  remove_osds:
    description: OSDs to drain and purge, such as C(osd.3). Each must be down, or no longer selected by the spec.
    type: list
    elements: str
    default: []
  confirm_wipe:
    description:
      - Disks of other Ceph clusters to wipe and use, each as the plan names it, such as C(node-1/sdb/1a2b3c4d).
      - It takes C(cleanupPolicy.wipeDevicesFromOtherClusters) as well.
    type: list
    elements: str
    default: []
"""
