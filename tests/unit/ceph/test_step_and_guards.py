"""What holds for every step of a cluster."""

from dataclasses import replace

import pytest

from plugins.module_utils._ceph.mgr.step import ManagerStep
from plugins.module_utils._ceph.model.cluster import Cluster
from plugins.module_utils._core.errors import Refusal
from tests.unit.ceph.world import (
    decide,
    healing,
    monitors,
    osds,
    remembering,
    running,
)


@pytest.mark.parametrize(
    ("stored", "expected"), [({"versions": ["20.2.4-0"]}, "cannot go back"), ({"key_generation": 1}, "aes256k")]
)
def test_a_restored_namespace_refuses_an_image_that_cannot_open_its_data(stored, expected):
    with pytest.raises(Refusal, match=expected):
        monitors(replace(remembering(running(), **stored), existing={}, report=None))


def test_a_heal_does_not_bring_back_the_spec_that_it_started_with():
    cluster = healing(running())
    plan = osds(remembering(cluster, spec={**cluster.given_spec, "skipUpgradeChecks": True}))
    assert (plan.actions, plan.paused) == ((), True)


def test_a_converged_cluster_plans_nothing():
    for plan in (monitors(running()), decide(ManagerStep(), Cluster, running()), osds(running())):
        assert (list(plan.actions), list(plan.later), plan.waiting_for) == ([], [], "")
