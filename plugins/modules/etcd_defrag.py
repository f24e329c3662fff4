#!/usr/bin/python
# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: etcd_defrag
short_description: Defragment etcd one member at a time
version_added: 0.1.0
author: The daytwo.operators contributors (!UNKNOWN)
description:
  - Takes the members that are past the threshold, the leader last, with every member healthy before each. Then clears
    a space alarm.
  - Does nothing where OpenShift's etcd operator defragments by itself.
options:
  endpoints:
    description:
      - Of an etcd that C(etcdctl) on this host can reach. Without them, C(etcdctl) runs in one of the cluster's etcd
        pods.
    type: list
    elements: str
    default: []
  etcd_ca_cert:
    description: The file with etcd's CA, for O(endpoints).
    type: path
  etcd_cert:
    description: The client certificate, for O(endpoints).
    type: path
  etcd_key:
    description: Its key.
    type: path
  threshold_percent:
    description: The share of a member's database that must be free.
    type: float
    default: 45
  min_size_mib:
    description: Smaller databases are left alone, unless there is a space alarm.
    type: int
    default: 100
  pause_seconds:
    description: The rest between two members.
    type: int
    default: 60
  despite_openshift:
    description: Work although OpenShift defragments by itself, as after a space alarm.
    type: bool
    default: false
  wait_timeout:
    description: Seconds that a member may take to be defragmented, and to be healthy again.
    type: int
    default: 900
extends_documentation_fragment:
  - daytwo.operators.connection
  - daytwo.operators.step
"""

EXAMPLES = r"""
- name: Defragment etcd one member at a time
  daytwo.operators.etcd_defrag:
    threshold_percent: 45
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
    - Also C(members), each with C(name), C(size), C(in_use), C(fragmentation) and C(is_leader), and C(skipped) where
      OpenShift does the work.
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_module
from ..module_utils._platform.etcd import Defragment

OPERATION = Defragment()


def main() -> None:
    run_module(OPERATION)


if __name__ == "__main__":
    main()
