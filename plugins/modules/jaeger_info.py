#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: jaeger_info
short_description: Read the state of Jaegers
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Reports the version, strategy and storage that were applied, and the pods that are ready.
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.step.info
"""

EXAMPLES = r"""
- name: Read the state of Jaegers
  daytwo.operators.jaeger_info:
    manifests: jaeger.yaml
"""

RETURN = r"""
ready:
  description: Whether every resource is ready.
  returned: success
  type: bool
resources:
  description:
    - For each resource, C(kind), C(namespace), C(name), C(ready), C(phase), C(summary) and C(error).
    - Also C(version), C(strategy), C(storage) and C(components).
    - C(storageHealth) is V(answers), V(fails) or V(unchecked). A storage that fails makes it not ready.
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._playbooks.status import KindInfo

OPERATION = KindInfo("Jaeger")


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
