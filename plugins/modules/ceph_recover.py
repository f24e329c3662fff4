#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: ceph_recover
short_description: Make a cluster's keys, record and first monitor from what its nodes hold
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Stops every daemon, and reads the monitors' stores and the OSDs. One new monitor gets a copy of the newest store,
    or else a store that is rebuilt from the OSDs' maps. No old store is changed.
  - It starts no daemon. The cluster's usual steps do that, and M(daytwo.operators.ceph_recover_services) ends the
    recovery. It does nothing while there is a quorum.
options:
  confirm_restore:
    description: The cluster, as C(CephCluster/NAMESPACE/NAME).
    type: str
    default: ""
  without_osds:
    description: The OSDs that are gone for good, such as V(osd.3). Any other that cannot be read stops the run.
    type: list
    elements: str
    default: []
  fscids:
    description: As for M(daytwo.operators.ceph_recover_services). They are only checked here, before anything stops.
    type: dict
    default: {}
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.step.images
  - daytwo.operators.step.adopt
  - daytwo.operators.step.waiting
  - daytwo.operators.step
"""

EXAMPLES = r"""
- name: Bring back the first monitor
  daytwo.operators.ceph_recover:
    manifests: cluster.yaml
    confirm_restore: CephCluster/rook-ceph/rook-ceph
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
goes_on:
  description: Whether a recovery is under way, and has come so far that the daemons may start.
  returned: success
  type: bool
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._ceph.lifecycle.recovery.step import RecoveryStep

OPERATION = RecoveryStep()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
