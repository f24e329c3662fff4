#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: status_info
short_description: Show the state of resources of every kind
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Prints a table of the custom resources among the manifests, or the result of a query over them.
  - Without O(manifests), it shows all that have a record in O(target_namespace), or else in the whole cluster.
options:
  query:
    description: A JMESPath expression over RV(resources).
    type: str
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.step.info
"""

EXAMPLES = r"""
- name: Name what is not ready
  daytwo.operators.status_info:
    manifests: deploy/
    query: "[?!ready].name"
"""

RETURN = r"""
ready:
  description: Whether every resource is ready.
  returned: success
  type: bool
resources:
  description:
    - For each resource, C(kind), C(namespace), C(name), C(ready), C(phase), C(summary) and C(error).
    - Also what the kind's own C(_info) module returns.
  returned: success
  type: list
  elements: dict
table:
  description: The table, as text.
  returned: success
  type: str
result:
  description: The result of O(query).
  returned: when O(query) is given
  type: raw
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._playbooks.status import StatusInfo

OPERATION = StatusInfo()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
