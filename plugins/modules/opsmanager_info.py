#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: opsmanager_info
short_description: Read the state of MongoDBOpsManagers
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Reports the phase of the application database, the application, monitoring and backup.
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.step.info
"""

EXAMPLES = r"""
- name: Read the state of MongoDBOpsManagers
  daytwo.operators.opsmanager_info:
    manifests: ops-manager.yaml
"""

RETURN = r"""
ready:
  description: Whether every resource is ready.
  returned: success
  type: bool
resources:
  description:
    - For each resource, C(kind), C(namespace), C(name), C(ready), C(phase), C(summary) and C(error).
    - Also C(applicationDatabase), C(opsManager), C(monitoring), C(backup), C(unreachable) and C(survival).
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._playbooks.status import KindInfo

OPERATION = KindInfo("MongoDBOpsManager")


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
