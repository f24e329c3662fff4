#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: doctor
short_description: Say what is wrong with resources of every kind, and how to mend it
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Prints each cause that it finds, with its symptoms and the commands that mend it. It writes nothing to the cluster.
  - Without O(manifests), it examines all that has a record in O(target_namespace), or else in the whole cluster.
  - Findings do not make it fail. It always runs on the controller.
options:
  dest:
    description:
      - A file on the controller that ends in C(.tar.gz), to which a support bundle is written with mode 0600.
      - It replaces an earlier bundle, and no other file.
    type: path
attributes:
  check_mode:
    description: It examines as usual, and writes no bundle.
    support: full
  diff_mode:
    description: There is no difference to show.
    support: none
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
"""

EXAMPLES = r"""
- name: Stop unless all is well with Ceph
  daytwo.operators.doctor:
    target_namespace: rook-ceph
  register: examined
  failed_when: not examined.healthy
"""

RETURN = r"""
healthy:
  description: Whether there is no finding, apart from notes.
  returned: success
  type: bool
findings:
  description:
    - Each has C(code), C(severity), C(resources), C(cause), C(evidence), C(symptoms) and C(remedies).
    - A remedy has C(advice) and C(command). The severity is V(error), V(warning), V(note) or V(unknown).
  returned: success
  type: list
  elements: dict
report:
  description: The findings, as text.
  returned: success
  type: str
files:
  description: The path of the bundle.
  returned: when O(dest) is given
  type: list
  elements: str
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._playbooks.doctor import Doctor

OPERATION = Doctor()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
