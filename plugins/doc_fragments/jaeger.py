# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  move:
    description:
      - What happens to an instance whose spec pins no version.
      - V(keep) leaves it at the one it runs, V(upgrade) takes it to the collection's default, and V(migrate) to v2.
    type: str
    choices: [keep, upgrade, migrate]
    default: keep
  kafka_provision:
    description:
      - Whether a streaming instance with no brokers gets a Kafka from Strimzi.
      - V(auto) refuses it if Strimzi is not installed, V(true) waits for Strimzi, and V(false) always refuses it.
    type: raw
    default: auto
  es_provision:
    description: The same for Elasticsearch, from ECK or OpenShift's operator.
    type: raw
    default: auto
"""

    SHARING = r"""
options:
  shared_namespaces:
    description:
      - The namespaces whose Jaegers may give their agent to Deployments in other namespaces.
      - Whoever writes such a Jaeger chooses an image that runs in those Deployments' pods.
    type: list
    elements: str
    default: []
"""
