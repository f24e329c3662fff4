#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: ceph_export
short_description: Save the keys and stored state of Ceph clusters
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Writes them to one file, encrypted with the vault password that Ansible was given. It always runs on the
    controller.
options:
  dest:
    description: The file to write.
    type: path
    required: true
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.step
"""

EXAMPLES = r"""
- name: Save the keys
  daytwo.operators.ceph_export:
    manifests: cluster.yaml
    dest: ceph-keys.vault
"""

RETURN = r"""
objects:
  description: What the file holds.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._ceph.lifecycle.export import Export

OPERATION = Export()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
