#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: ceph_converged_info
short_description: Tell whether any step has work on Ceph clusters
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Asks every step of a CephCluster for its plan, in one task and with one look at the cluster, so that a playbook
    can skip their tasks. It writes nothing and never waits.
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.step.images
  - daytwo.operators.step.adopt
  - daytwo.operators.step.waiting
  - daytwo.operators.ceph_gates
  - daytwo.operators.ceph_gates.rescan
  - daytwo.operators.step.info
"""

EXAMPLES = r"""
- name: Tell whether any step has work on Ceph clusters
  daytwo.operators.ceph_converged_info:
    manifests: cluster.yaml
"""

RETURN = r"""
converged:
  description: True if no step has anything to do, to wait for or to refuse.
  returned: always
  type: bool
resources:
  description: What the steps would return for each cluster, merged. Empty unless RV(converged).
  returned: always
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._ceph.all_steps import STEPS
from ..module_utils._engine.converged import Converged

OPERATION = Converged(STEPS)


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
