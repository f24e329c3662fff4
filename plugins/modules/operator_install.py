#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: operator_install
short_description: Install the operator
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Applies the CRDs, the roles and the Deployment, waits for its pod, and registers its admission webhooks.
  - Run it again to upgrade or reconfigure.
  - A CRD that something else applied is never written. If it is another operator's, its kind is not watched.
options:
  namespace:
    description: Where the operator runs.
    type: str
    default: daytwo-system
  image:
    description: The image built from the C(Containerfile).
    type: str
    required: true
  image_pull_secrets:
    description: Secrets to pull it with.
    type: list
    elements: str
    default: []
  watch_namespaces:
    description: The namespaces that it serves and has rights in. Empty means all.
    type: list
    elements: str
    default: []
  components:
    description: It watches the kinds of these, and gets only their rights.
    type: list
    elements: str
    choices: [elasticweb, ceph, jaeger, opsmanager]
    default: [elasticweb, ceph, jaeger, opsmanager]
  use_foreign_crds:
    description: Kinds to watch although their CRD is that of another operator, which must be stopped.
    type: list
    elements: str
    default: []
  settings:
    description: The content of its configuration file.
    type: dict
    default: {}
  host_network:
    description: Run it on the node's network.
    type: bool
    default: false
  certificates:
    description:
      - Who gives the pod its certificate, for the webhooks and the metrics.
      - With V(installer), this module makes an authority, and replaces it when it has less than two years left.
    type: str
    choices: [installer, cert-manager]
    default: installer
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.step.adopt
  - daytwo.operators.step.waiting
  - daytwo.operators.step
"""

EXAMPLES = r"""
- name: Install the operator
  daytwo.operators.operator_install:
    image: registry.example.com/daytwo-operator:0.2.0
    components: [jaeger]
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
    - Also C(kinds), the kinds that it watches.
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._operator.install.installer import Install

OPERATION = Install()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
