#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: ceph_replace_osd
short_description: Take an OSD out, and keep its id for a new disk
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Destroys the OSD for good, together with any other OSD on the same disk, once Ceph can do without them. The old
    disk is not wiped, but the key of an encrypted OSD is deleted.
  - M(daytwo.operators.ceph_osd) then gives the id to the next blank disk that the spec selects on that node, with the
    old OSD's share of a metadata device.
options:
  osd:
    description: The OSD whose disk is to be replaced, such as C(osd.3).
    type: str
    required: true
  confirm_replace:
    description: Every OSD on that disk. Without it, the module only says which disk that is, and which value it needs.
    type: list
    elements: str
    default: []
  accept_fewer_copies:
    description:
      - Do not wait for the data to move to other OSDs. It has one copy fewer until the new disk is filled.
      - Every placement group must still be active without the OSD.
    type: bool
    default: false
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.step.images
  - daytwo.operators.step.adopt
  - daytwo.operators.step.waiting
  - daytwo.operators.step
"""

EXAMPLES = r"""
- name: Take osd.3 out, so that its disk can be swapped
  daytwo.operators.ceph_replace_osd:
    manifests: cluster.yaml
    osd: osd.3
    confirm_replace: [osd.3]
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
    - C(disk) says which physical disk is replaced.
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._ceph.osd.replacement.step import ReplacementStep

OPERATION = ReplacementStep()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
