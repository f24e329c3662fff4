#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: opsmanager_backup
short_description: Reconcile Ops Manager's backup
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Runs and enables the backup daemons, and keeps the stores in step through the API.
  - Keeps fields that were set in the UI, and never removes a store that is in use.
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.step.images
  - daytwo.operators.step.adopt
  - daytwo.operators.step.waiting
  - daytwo.operators.step.confirm_change
  - daytwo.operators.opsmanager
  - daytwo.operators.step
"""

EXAMPLES = r"""
- name: Reconcile Ops Manager's backup
  daytwo.operators.opsmanager_backup:
    manifests: ops-manager.yaml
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
    - Also C(backup).
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._opsmanager.steps.backup import BackupStep

OPERATION = BackupStep()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
