"""The order of the rules that choose the next change to the replica set."""

from plugins.module_utils._opsmanager.appdb.changes import next_change
from plugins.module_utils._opsmanager.appdb.immediate_changes import current_replica_set
from tests.unit.opsmanager.world import asking, running, spec


def changes(before, after):
    state = asking(running(spec(before)), spec(after))
    replica_set = current_replica_set(state)
    reasons = []
    while change := next_change(state, replica_set, "disabled"):
        reasons.append(change.reason)
        replica_set = change.result
    return reasons


def test_what_adds_strength_comes_before_what_takes_it_away():
    before = {"members": 4, "memberConfig": [{"votes": 0}]}
    after = {"members": 3, "memberConfig": [{}, {"votes": 0}, {"priority": 2}]}
    assert changes(before, after) == [
        "give om-db-0 a vote",
        "priorities and tags",
        "remove om-db-3",
        "take the vote of om-db-1",
    ]


def test_a_member_joins_without_a_vote_while_all_seven_are_given():
    after = {"members": 8, "memberConfig": [{"votes": 0}]}
    assert changes({"members": 7}, after) == ["add om-db-7", "take the vote of om-db-0", "give om-db-7 a vote"]


def test_the_members_change_before_the_version():
    assert changes({}, {"members": 4, "version": "8.0.4"}) == [
        "add om-db-3",
        "MongoDB 7.0.34-ent to 8.0.4",
        "every member runs MongoDB 8.0.4",
    ]
