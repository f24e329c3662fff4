"""Who is connected to Ceph with which key."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from .._core.objects import Json
from .._engine.destruction import Target
from .admin import Reply, mon
from .cluster import Cluster
from .report import Report

# A client that has lost its monitor tries the next after at most half as long.
_SECONDS_TO_RECONNECT = 60


def questions(report: Report) -> dict[str, Json]:
    """A client is known only to the monitor that it is connected to. One that is down would not answer."""
    return {f"sessions of mon.{name}": {**mon("sessions"), "monitor": name} for name in report.quorum}


def _replies(report: Report, answers: Mapping[str, Reply]) -> list[Reply]:
    """Empty unless every monitor has answered."""
    found = [answers.get(f"sessions of mon.{name}") for name in report.monitors]
    replies = [reply for reply in found if reply and not reply.code]
    return replies if len(replies) == len(found) else []


def connected(report: Report, answers: Mapping[str, Reply]) -> Counter[str] | None:
    """The number of clients by entity, or None if it cannot be known."""
    if not (replies := _replies(report, answers)):
        return None
    return Counter(session["entity_name"] for reply in replies for session in reply.json())


def reconnecting(report: Report) -> str:
    """What to wait for before the sessions say anything."""
    return "clients to reconnect after the monitors' election" if report.quorum_seconds < _SECONDS_TO_RECONNECT else ""


def use_of(entity: str, cluster: Cluster, answers: Mapping[str, Reply]) -> Target:
    report = cluster.report or Report()
    name, clients = f"the key of {entity}", connected(report, answers)
    if away := sorted(node.name for node in cluster.nodes.values() if not node.ready):  # its mounts have no session
        return Target(name, f"{away[0]} is not ready, and may use {name}")
    if clients is None:
        return Target(name, f"not every monitor can say that no one uses {name}")
    if clients[entity]:
        return Target(name, f"{clients[entity]} clients use {name}")
    return Target.empty(name, min(reply.read_at for reply in _replies(report, answers)))
