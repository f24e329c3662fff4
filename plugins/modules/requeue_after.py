#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: requeue_after
short_description: Have the operator reconcile again after a while
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - C(ansible-operator) ends a reconcile when it sees this task's result, and leaves the finalizer. It knows the task
    by its short name only, and must never see it skipped.
options:
  period:
    description: Such as C(30s).
    type: str
    required: true
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.step.info
"""

EXAMPLES = r"""
- name: Have the operator reconcile again after a while
  daytwo.operators.requeue_after:
    period: 30s
"""

RETURN = r"""
period:
  description: As it was given.
  returned: success
  type: str
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._operator.reconcile.requeue import Requeue

OPERATION = Requeue()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
