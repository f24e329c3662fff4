#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: objects
short_description: Apply or delete the ordinary objects among manifests
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Applies what is not one of the custom resources of this collection, such as Secrets and Deployments, in an order
    that puts dependencies first. It does not wait for them.
  - Objects that differ are tried on the API server with a dry run before the first is written, in check mode too.
  - With O(state=absent), Namespaces, CRDs, claims and volumes are always kept. An object with which a key or data may
    go is kept unless O(confirm_delete) names it.
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.step.adopt
  - daytwo.operators.step.confirm
  - daytwo.operators.step.state
  - daytwo.operators.step
"""

EXAMPLES = r"""
- name: Apply the ordinary objects in a folder
  daytwo.operators.objects:
    manifests: deploy/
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
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._engine.step import ByState
from ..module_utils._playbooks.apply_objects import ApplyObjects
from ..module_utils._playbooks.delete_objects import DeleteObjects

OPERATION = ByState(ApplyObjects(), DeleteObjects())


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
