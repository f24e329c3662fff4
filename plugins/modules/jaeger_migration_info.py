#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: jaeger_migration_info
short_description: Tell what moving Jaegers to v2 would mean
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Prints and returns the generated configurations, the options that v2 has no equivalent of, and the agents that
    need a port of v1.
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.step.images
  - daytwo.operators.step.info
"""

EXAMPLES = r"""
- name: Tell what moving Jaegers to v2 would mean
  daytwo.operators.jaeger_migration_info:
    manifests: jaeger.yaml
"""

RETURN = r"""
resources:
  description:
    - For each Jaeger, C(kind), C(namespace), C(name), C(error), and C(configurations) as YAML text by Deployment.
    - Also the options that are C(dropped), those that are C(blocking), and the C(agents), each with C(workload) and
      C(origin).
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._jaeger.reports.migration import MigrationInfo

OPERATION = MigrationInfo()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
