#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: history_info
short_description: Show the specs that a resource has accepted
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Prints the last ten specs, numbered, with their times and differences. Secret values are hidden.
options:
  resource:
    description: The resource, as C(Kind/NAMESPACE/NAME).
    type: str
    default: ""
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.step.info
"""

EXAMPLES = r"""
- name: Show the history of a Jaeger
  daytwo.operators.history_info:
    resource: Jaeger/tracing/main
"""

RETURN = r"""
revisions:
  description: From the oldest to the latest, each with C(revision), C(accepted_at) and C(changes).
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._playbooks.revisions.listing import ShowHistory

OPERATION = ShowHistory()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
