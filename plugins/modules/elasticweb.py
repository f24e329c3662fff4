#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: elasticweb
short_description: Run a web server with enough pods for its load
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Keeps a Deployment and a NodePort Service for each ElasticWeb. Replicas are C(totalQPS) divided by
    C(singlePodQPS), rounded up.
  - Scaling and image changes drop no request.
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.manifests
  - daytwo.operators.step.images
  - daytwo.operators.step.adopt
  - daytwo.operators.step.waiting
  - daytwo.operators.step.state
  - daytwo.operators.step
"""

EXAMPLES = r"""
- name: Serve 800 queries a second
  daytwo.operators.elasticweb:
    definition:
      apiVersion: elasticweb.daytwo.io/v1
      kind: ElasticWeb
      metadata:
        name: shop
      spec:
        image: tomcat:10
        port: 30080
        singlePodQPS: 500
        totalQPS: 800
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
    - Also C(replicas), C(readyReplicas) and C(realQPS).
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._elasticweb.steps import WebRemoval, WebStep
from ..module_utils._engine.step import ByState

OPERATION = ByState(WebStep(), WebRemoval())


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
