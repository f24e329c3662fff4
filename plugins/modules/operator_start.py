#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: operator_start
short_description: Begin the operator's reconcile of custom resources
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Like M(daytwo.operators.run_start), with the resources from the API server as the manifests. A spec that is refused
    does not fail the task; M(daytwo.operators.operator_finish) reports it.
  - It gives each resource one dependant, an empty Lease, by which a deletion with C(--cascade=orphan) is noticed.
  - For a deletion that must take nothing, or is blocked, the run has no manifests.
options:
  job:
    description:
      - What the operator's launcher asks for. It has the C(kind), the C(namespace) and the C(names) of the resources,
        whether it is C(finalizing), and the operator's C(settings).
    type: dict
    required: true
attributes:
  check_mode:
    description: Nothing is written, and nothing is predicted.
    support: partial
    details: The operator never runs in check mode.
  diff_mode:
    description: There is no difference to show.
    support: none
extends_documentation_fragment:
  - daytwo.operators.connection
"""

EXAMPLES = r"""
- name: Begin the operator's reconcile of custom resources
  daytwo.operators.operator_start:
    job: "{{ daytwo_job }}"
"""

RETURN = r"""
reference:
  description: Stands for the resources until C(ansible-playbook) ends.
  returned: success
  type: str
kinds:
  description: Their kind, unless there is nothing to do.
  returned: success
  type: list
  elements: str
sweep:
  description: Whether this run is the sweep for sidecars.
  returned: success
  type: bool
adopt:
  description: What an annotation asks to take over within the namespace, and an entry that says on whose behalf.
  returned: success
  type: list
  elements: str
confirm_wipe:
  description: The disks of other Ceph clusters that a CephCluster's annotation gives up.
  returned: success
  type: list
  elements: str
confirm_change:
  description: Each resource whose annotation confirms its present edit.
  returned: success
  type: list
  elements: str
confirm_delete:
  description: Each resource whose annotation holds its uid, which confirms the deletion of its data.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._operator.reconcile.start import StartReconcile

OPERATION = StartReconcile()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
