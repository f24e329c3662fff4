#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: run_start
short_description: Read and check manifests once for the tasks of a run
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Reads and validates all input, and writes nothing. Give the returned RV(reference) to later modules as their
    O(manifests).
  - Steps that get a reference share their Leases, and do not fail the play. A resource that fails is left out of the
    later steps, and M(daytwo.operators.run_finish) reports it, so always end with that module.
  - It always runs on the controller.
options:
  validate_specs:
    description: Check the resources' specs. Reading and deleting go by name, and do not need this.
    type: bool
    default: true
  use_accepted_specs:
    description:
      - Work on what was last applied in the namespaces of O(manifests), or in O(target_namespace) if that is empty.
      - Ceph's steps then also heal, and do not wait for nodes that are down.
    type: bool
    default: false
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.step.info
"""

EXAMPLES = r"""
- name: Read the manifests
  daytwo.operators.run_start:
    manifests: deploy/
  register: run

- name: Reconcile the web servers among them
  daytwo.operators.elasticweb:
    manifests: "{{ run.reference }}"

- name: Fail if a resource did
  daytwo.operators.run_finish:
    reference: "{{ run.reference }}"
"""

RETURN = r"""
reference:
  description: Stands for the manifests until C(ansible-playbook) ends.
  returned: success
  type: str
kinds:
  description: The kinds of the custom resources among the manifests.
  returned: success
  type: list
  elements: str
object_kinds:
  description: The kinds of the ordinary objects among them.
  returned: success
  type: list
  elements: str
resource_count:
  description: How many custom resources there are.
  returned: success
  type: int
object_count:
  description: How many ordinary objects there are.
  returned: success
  type: int
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._playbooks.runs import StartRun

OPERATION = StartRun()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
