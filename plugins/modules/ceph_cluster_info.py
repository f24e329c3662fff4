#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: ceph_cluster_info
short_description: Read the state of Ceph clusters
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Asks Ceph itself. It also works for a cluster that Rook manages.
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.step.info
"""

EXAMPLES = r"""
- name: Read the state of Ceph clusters
  daytwo.operators.ceph_cluster_info:
    manifests: cluster.yaml
"""

RETURN = r"""
ready:
  description: Whether every resource is ready.
  returned: success
  type: bool
resources:
  description:
    - For each resource, C(kind), C(namespace), C(name), C(ready), C(phase), C(summary) and C(error).
    - While Ceph answers, also C(ceph), C(quorum), C(activeManager), C(osds), C(osdsUp), C(osdsIn) and C(dashboard).
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._playbooks.status import KindInfo

OPERATION = KindInfo("CephCluster")


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
