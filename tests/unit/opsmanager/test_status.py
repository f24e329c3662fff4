"""The phase of each part, and why."""

from dataclasses import replace

from plugins.module_utils._core.objects import Ref, merged
from plugins.module_utils._kube.diagnosis import Trouble
from plugins.module_utils._opsmanager import status
from tests.unit.opsmanager.world import asking, at_goal, fresh, holding, layout, running, spec


def phase(summary):
    return summary["phase"], summary["message"]


def test_the_database_says_why_it_is_pending():
    state = running(spec())
    late = holding(state, pods=[at_goal(state.central.pods["om-db-1"], 0)])
    spread = spec(layout(a=2, b=1))
    assert phase(status.of_appdb(state)) == ("Running", "")
    assert phase(status.of_appdb(fresh(spec()))) == ("Pending", "not deployed")
    assert phase(status.of_appdb(late)) == ("Pending", "om-db-1 has not reached its configuration")
    assert phase(status.of_appdb(asking(state, spec({"version": "8.0.4"})))) == ("Pending", "not on 8.0.4 yet")
    assert "no majority" in status.of_appdb(asking(running(spread), spread, away={"a"}))["message"]


def test_a_trouble_comes_before_a_stateful_set_that_is_not_ready():
    state = running(spec())
    unready = merged(state.central.live("StatefulSet", "om"), {"status": {"availableReplicas": 0}})
    state = holding(state, objects=[unready])
    assert phase(status.of_application(state)) == ("Pending", "om is not ready")
    troubles = {"om": [Trouble(Ref("Pod", "ns", "om-0"), "cannot pull its image", 6)]}
    state = replace(state, clusters={"": replace(state.central, troubles=troubles)})
    assert phase(status.of_application(state)) == ("Failed", "Pod ns/om-0 cannot pull its image")
