#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: operator_finish
short_description: End the operator's reconcile of one custom resource
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Releases the Leases, writes the status if it has changed, records events and has the resource's objects watched.
  - Notes the uid of a resource that has been accepted. Only such a resource's deletion takes anything with it.
options:
  reference:
    description: What M(daytwo.operators.operator_start) returned.
    type: str
    required: true
  crashed:
    description: Whether a task of the run has failed.
    type: bool
    default: false
  proxy_kubeconfig:
    description: The path of the kubeconfig for the operator's proxy.
    type: str
    default: ""
  sweep_namespace:
    description: Where a Jaeger's reconcile creates the SidecarSweep.
    type: str
    default: ""
  own_namespace:
    description: Where the operator runs. The events of a resource whose namespace is being deleted are recorded there.
    type: str
    default: ""
  resync_period:
    description: Seconds until a resource that is ready is looked at again.
    type: int
    default: 600
  heal_period:
    description: The same for a CephCluster.
    type: int
    default: 60
  sweep_period:
    description: The same for the SidecarSweep.
    type: int
    default: 30
  otlp_endpoint:
    description: The OTLP/HTTP receiver for the spans of the run.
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
- name: End the operator's reconcile of one custom resource
  daytwo.operators.operator_finish:
    reference: "{{ run.reference }}"
"""

RETURN = r"""
ready:
  description: Whether nothing is left to do. Only then may a finalizer end well.
  returned: success
  type: bool
period:
  description: The time until the next reconcile, such as C(30s).
  returned: success
  type: str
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
