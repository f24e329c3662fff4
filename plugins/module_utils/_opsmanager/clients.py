"""The database's clients trust a new authority before any member shows a certificate that it signed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from .._core.objects import Json, merged
from .._engine.converge import applies
from .._engine.plan import Action, Plan, in_turn
from . import authorities, certificates, monitoring_agents, names, server_objects
from .rollouts import rollout
from .shape import Shape
from .state import State


def _without_more_daemons(objects: list[Json], live: Json) -> list[Json]:
    """A new one is not ready until the backup step has enabled it."""
    count = {"spec": {"replicas": live["spec"]["replicas"]}}
    return [merged(body, count) if body["kind"] == "StatefulSet" else body for body in objects]


def _told_apart(state: State, actions: Sequence[Action]) -> list[Action]:
    """Later steps change the same things again, to drop the old authority."""
    twice = (
        "StatefulSet ",
        "the monitoring configuration",
        f"Secret {state.ref.namespace}/{state.names.application_tls}",
    )
    return [
        replace(action, reason="; ".join(filter(None, [action.reason, "to trust both authorities"])))
        if action.verb == "update" and action.target.startswith(twice)
        else action
        for action in actions
    ]


def trusting(state: State, shape: Shape) -> Plan:
    """Done once the monitoring agents, the application and the daemons have the shape's authorities."""
    sites = [site for site in (*state.application_sites, *state.daemon_sites) if site.live]
    files = [
        action
        for cluster in dict.fromkeys(site.cluster for site in sites)
        for action in cluster.there(applies(server_objects.shared(state, shape, cluster), cluster.existing))
    ]
    servers = [
        rollout(site, server_objects.application(state, site, shape), names.SERVER)
        for site in state.application_sites
        if site.live
    ]
    daemons = [
        rollout(site, _without_more_daemons(server_objects.daemons(state, site, shape), site.live), names.DAEMON)
        for site in state.daemon_sites
        if site.live
    ]
    agents = monitoring_agents.configuration(state, shape) if state.names.monitoring_key in state.keys else []
    plan = in_turn(files, *servers, agents, *daemons)
    if authorities.trusted(state, shape) == certificates.authority(state, of_appdb=True):
        return plan
    return replace(plan, actions=_told_apart(state, plan.actions), later=_told_apart(state, plan.later))
