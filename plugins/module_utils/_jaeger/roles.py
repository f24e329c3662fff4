"""The four servers, and which of them each strategy runs."""

from __future__ import annotations

from typing import NamedTuple


class Role(NamedTuple):
    name: str
    # The section of the spec that has its settings.
    section: str
    admin_port: int
    # Whether it takes spans from clients.
    collects: bool = False
    # Whether it serves the UI and answers queries.
    queries: bool = False

    @property
    def part(self) -> str:
        return self.name.replace("-", "_")

    @property
    def container_name(self) -> str:
        return "jaeger" if self is ALL_IN_ONE else f"jaeger-{self.name}"

    @property
    def v1_image(self) -> str:
        return self.name if self is ALL_IN_ONE else self.container_name

    def deployment_name(self, instance_name: str) -> str:
        return instance_name if self is ALL_IN_ONE else f"{instance_name}-{self.name}"


ALL_IN_ONE = Role("all-in-one", "allInOne", 14269, collects=True, queries=True)
INGESTER = Role("ingester", "ingester", 14270)
COLLECTOR = Role("collector", "collector", 14269, collects=True)
QUERY = Role("query", "query", 16687, queries=True)

ROLES = (ALL_IN_ONE, INGESTER, COLLECTOR, QUERY)
# In each strategy, the server that writes to the storage comes first.
STRATEGIES = {
    "allInOne": (ALL_IN_ONE,),
    "production": (COLLECTOR, QUERY),
    "streaming": (INGESTER, COLLECTOR, QUERY),
}
