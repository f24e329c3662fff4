"""Who is connected to Ceph with which key."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from ..._core.objects import Json
from ..._engine.safety.destruction import Target
from .admin import Reply, mon
from .cluster import Cluster
from .report import Report

# A client that has lost its monitor tries the next after at most half as long.
_SECONDS_TO_RECONNECT = 60


def _question_name(monitor: str) -> str:
    return f"sessions of mon.{monitor}"


def questions(report: Report) -> dict[str, Json]:
    """Returns the commands that ask each monitor in quorum for its sessions.

    A client is known only to the monitor that it is connected to. A monitor that is down would not answer.
    """
    return {_question_name(monitor): {**mon("sessions"), "monitor": monitor} for monitor in report.quorum}


def _replies_of_all_monitors(report: Report, answers: Mapping[str, Reply]) -> list[Reply]:
    """Returns each monitor's reply, or none at all unless every monitor has answered."""
    replies = []
    for monitor in report.monitors:
        reply = answers.get(_question_name(monitor))
        if not reply or reply.code:
            return []
        replies.append(reply)
    return replies


def connected(report: Report, answers: Mapping[str, Reply]) -> Counter[str] | None:
    """Counts the clients of each entity, or returns None if that cannot be known."""
    replies = _replies_of_all_monitors(report, answers)
    if not replies:
        return None
    clients: Counter[str] = Counter()
    for reply in replies:
        clients.update(session["entity_name"] for session in reply.json())
    return clients


def reconnecting(report: Report) -> str:
    """Says what to wait for before the sessions can be trusted, or "" if they can."""
    if report.quorum_seconds < _SECONDS_TO_RECONNECT:
        return "clients to reconnect after the monitors' election"
    return ""


def use_of(entity: str, cluster: Cluster, answers: Mapping[str, Reply]) -> Target:
    """Returns the entity's key as a target of destruction: shown to be unused, or with the reason why it is not."""
    report = cluster.report or Report()
    key = f"the key of {entity}"
    clients = connected(report, answers)
    unready_nodes = sorted(node.name for node in cluster.nodes.values() if not node.ready)
    if unready_nodes:  # their mounts have no session
        return Target(key, f"{unready_nodes[0]} is not ready, and may use {key}")
    if clients is None:
        return Target(key, f"not every monitor can say that no one uses {key}")
    if clients[entity]:
        return Target(key, f"{clients[entity]} clients use {key}")
    return Target.empty(key, min(reply.read_at for reply in _replies_of_all_monitors(report, answers)))
