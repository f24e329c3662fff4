#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: render
short_description: Write out the objects that manifests stand for
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Writes one file for each custom resource, and one for the ordinary objects. It needs no cluster, and always runs
    on the controller.
  - What depends on a cluster, such as the monitors and OSDs of Ceph, is left out with a warning.
options:
  dest:
    description: The folder to write to. A file that holds a Secret is readable by its owner alone.
    type: path
    required: true
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.step.images
  - daytwo.operators.step
"""

EXAMPLES = r"""
- name: Write out the objects
  daytwo.operators.render:
    manifests: web.yaml
    dest: out/
"""

RETURN = r"""
files:
  description: The files that hold the objects.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._playbooks.render import Render

OPERATION = Render()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
