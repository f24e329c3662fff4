"""The plan names the restarts that the agents will carry out, and the pods that later changes will stop."""

import functools

from tests.unit.opsmanager.world import appdb_plan, asking, running, spec, steps


@functools.cache
def five():
    return running(spec({"members": 5}))


def planned(**database):
    return steps(appdb_plan(asking(five(), spec({"members": 5, **database}))))


def test_an_upgrade_says_that_the_pods_restart():
    assert planned(version="8.0.4")[0] == "update StatefulSet ns/om-db (its pods restart in turn, for MongoDB 8.0.4)"


def test_a_new_setting_says_that_each_mongod_restarts():
    tuned = planned(additionalMongodConfig={"net.maxIncomingConnections": 900})
    assert tuned == ["update the automation configuration", "restart each mongod (in turn; new settings or files)"]


def test_each_pod_that_a_later_change_stops_is_named():
    assert [each for each in planned(members=3) if "StatefulSet" in each or "restart" in each] == [
        "update StatefulSet ns/om-db (1 of its 5 pods stops)",
        "update StatefulSet ns/om-db (1 of its 4 pods stops)",
    ]
