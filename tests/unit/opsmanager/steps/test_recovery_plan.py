"""The plan of a recovery goes on past the forced change."""

import json
from dataclasses import replace

from plugins.module_utils._core.objects import decoded
from plugins.module_utils._engine.context import Context
from plugins.module_utils._engine.plan import Plan
from plugins.module_utils._kinds import KINDS
from plugins.module_utils._opsmanager.appdb import monitoring_agents
from plugins.module_utils._opsmanager.steps import (
    application,
    monitoring,
    recovery,
)
from tests.unit.opsmanager.world import appdb_plan, asking, holding, layout, running, secret, spec, steps, stored_by

SPREAD = spec(layout(a=3, b=2))


def as_later_steps_see_it(state):
    confirmed = state.extended(recovery.RecoveryState, lost=["a"], confirmed=True, now=1.0)
    (force,) = recovery.RecoveryStep().plan(confirmed).actions
    force.foresee(context := Context({}, KINDS, check_mode=True))
    (patch,) = [json.loads(text) for text in context.memory.entries.values()]
    return holding(state, **{key: json.loads(text) for key, text in decoded(patch).items()})


def test_it_names_the_restart_of_the_application_and_the_hosts_that_are_dropped():
    state = running(SPREAD)
    state = stored_by(Plan(actions=monitoring_agents.publish(state, state.stored_replica_set)), state)
    state = as_later_steps_see_it(asking(state, SPREAD, away={"a"}))
    assert "update the automation configuration (no longer forced)" in steps(appdb_plan(state))
    assert "update StatefulSet ns/om (its pods restart)" in steps(application.ApplicationStep().plan(state))
    registered = {**state.keys, "om-db-monitoring-key": secret("om-db-monitoring-key", projectId="p", agentApiKey="k")}
    unasked = replace(state, keys=registered).extended(monitoring.AppDbMonitoringState)
    planned = steps(monitoring.MonitoringStep().plan(unasked))
    removals = [each for each in planned if each.startswith("remove")]
    assert removals == [f"remove the monitoring of om-db-0-{number}" for number in range(3)]
