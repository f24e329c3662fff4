#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: operator_finish
short_description: End the operator's reconcile of custom resources
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Releases the Leases, writes each resource's status if it has changed, and records events.
  - Notes the uid of a resource that has been accepted. Only such a resource's deletion takes anything with it.
options:
  reference:
    description: What M(daytwo.operators.operator_start) returned.
    type: str
    required: true
  crash:
    description: The message of a task of the run that has failed.
    type: str
    default: ""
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
- name: End the operator's reconcile of custom resources
  daytwo.operators.operator_finish:
    reference: "{{ run.reference }}"
"""

RETURN = r"""
answers:
  description: For each resource its C(name), the C(outcome), and the C(seconds) until its next reconcile.
  returned: success
  type: list
  elements: dict
needs_healing:
  description: Whether it is a CephCluster whose spec or deletion is held up, and which must heal by its accepted spec.
  returned: success
  type: bool
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._operator.reconcile.finish import FinishReconcile

OPERATION = FinishReconcile()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
