"""A saved plan notices an object that was made anew, also where Ops Manager wraps the action on it."""

import pytest

from plugins.module_utils._engine.actions import Delete
from plugins.module_utils._engine.context import Context
from plugins.module_utils._kinds import KINDS
from plugins.module_utils._opsmanager.clusters.access import InMemberCluster
from plugins.module_utils._opsmanager.model.combined_action import CombinedAction
from tests.unit.support.small_cluster import manifest


@pytest.mark.parametrize(
    "wrap",
    [
        lambda action: InMemberCluster.of(action, "ns", "east"),
        lambda action: CombinedAction("replace", "a Secret", "", [action]),
    ],
)
def test_the_uid_of_the_target_is_passed_on(wrap):
    context = Context({}, KINDS, scratch={"cluster ns east": Context({}, KINDS)})
    deletion = Delete.of(manifest("v1", "Secret", "a", metadata={"uid": "first"}))
    assert wrap(deletion).uid_of_target(context) == "first"
