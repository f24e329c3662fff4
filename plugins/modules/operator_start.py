#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: operator_start
short_description: Begin the operator's reconcile of one custom resource
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Like M(daytwo.operators.run_start), with the resource from the API server as the manifests. A spec that is refused
    does not fail the task; M(daytwo.operators.operator_finish) reports it.
  - It gives the resource one dependant, an empty Lease, by which a deletion with C(--cascade=orphan) is noticed.
  - For a deletion that must take nothing, or is blocked, the run has no manifests.
options:
  kind:
    description: The resource's kind.
    type: str
    required: true
    choices:
      - ElasticWeb
      - CephCluster
      - CephBlockPool
      - CephFilesystem
      - CephFilesystemSubVolumeGroup
      - CephObjectStore
      - CephObjectStoreUser
      - CephClient
      - ObjectBucketClaim
      - Jaeger
      - SidecarSweep
      - MongoDBOpsManager
  namespace:
    description: Its namespace.
    type: str
    required: true
  name:
    description: Its name.
    type: str
    required: true
  finalizing:
    description: Whether this run is the finalizer's.
    type: bool
    default: false
  watch_namespaces:
    description: The namespaces whose Deployments may get sidecars. Empty means all.
    type: list
    elements: str
    default: []
  shared_namespaces:
    description: The namespaces whose Jaeger instances may give sidecars to other namespaces.
    type: list
    elements: str
    default: []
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
- name: Begin the operator's reconcile of one custom resource
  daytwo.operators.operator_start:
    kind: Jaeger
    namespace: "{{ ansible_operator_meta.namespace }}"
    name: "{{ ansible_operator_meta.name }}"
"""

RETURN = r"""
reference:
  description: Stands for the resource until C(ansible-playbook) ends.
  returned: success
  type: str
kinds:
  description: Its kind, unless there is nothing to do.
  returned: success
  type: list
  elements: str
sweep:
  description: Whether this run is the sweep for sidecars.
  returned: success
  type: bool
adopt:
  description: What its annotation asks to take over within its namespace, and an entry that says on whose behalf.
  returned: success
  type: list
  elements: str
confirm_wipe:
  description: The disks of other Ceph clusters that its annotation gives up.
  returned: success
  type: list
  elements: str
confirm_change:
  description: The resource, if its annotation confirms this very edit.
  returned: success
  type: list
  elements: str
confirm_delete:
  description: The resource, if its annotation holds its uid, which confirms the deletion of its data.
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
