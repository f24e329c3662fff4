#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: olm_operator
short_description: Install or upgrade an operator through OLM
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Makes the OperatorGroup and a Subscription with manual approval, approves each InstallPlan whose version is in
    range, and waits for the ClusterServiceVersion.
options:
  package:
    description: The name of the package in the catalog.
    type: str
    required: true
  namespace:
    description: Where the operator runs. It is created if it is missing.
    type: str
    required: true
  channel:
    description: The channel to follow.
    type: str
    required: true
  source:
    description: The CatalogSource.
    type: str
    required: true
  source_namespace:
    description: The CatalogSource's namespace.
    type: str
    required: true
  version_range:
    description: The versions that may be installed, such as C(>1.0.0 <2.0.0) or C(1.4.x). Any, if it is empty.
    type: str
    default: ""
  starting_csv:
    description: The ClusterServiceVersion to begin with, in place of the channel's newest.
    type: str
  watch_namespaces:
    description:
      - The namespaces that the operator serves; an empty list means all. If it is not given, an existing
        OperatorGroup is used as it is, and a new one serves all.
    type: list
    elements: str
  config:
    description: The Subscription's C(config).
    type: dict
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.step.adopt
  - daytwo.operators.step.waiting
  - daytwo.operators.step
"""

EXAMPLES = r"""
- name: Install or upgrade an operator through OLM
  daytwo.operators.olm_operator:
    package: strimzi-kafka-operator
    namespace: kafka
    channel: stable
    source: operatorhubio-catalog
    source_namespace: olm
    version_range: ">=0.45.0 <1.0.0"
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
    - Also C(installed), C(version), and C(held), which says why an update was not approved.
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._platform.olm import OperatorStep

OPERATION = OperatorStep()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
