"""A file system's metadata servers."""

from dataclasses import replace

import pytest

from plugins.module_utils._ceph.services.filesystem import mds, mds_objects
from plugins.module_utils._ceph.spec.services.filesystem import MetadataServer
from tests.unit.ceph.services.support import (
    BUDGETS,
    container,
    written,
)
from tests.unit.ceph.world import (
    edited,
    reporting,
    running,
    targets,
    upgraded,
    with_objects,
)
from tests.unit.support.small_cluster import manifest


def test_a_metadata_server_binds_within_a_public_network_that_the_user_names():
    def is_bound(cluster):
        arguments = container(mds_objects.deployment(cluster, "fs", MetadataServer(active_count=1), "fs-a"))["args"]
        return "--public-addr=$(ROOK_POD_IP)" in arguments

    assert is_bound(running())
    assert not is_bound(edited(running(), cephConfig={"global": {"public_network": "10.1.0.0/16"}}))
    assert not is_bound(replace(running(), override="[global]\npublic network = 10.1.0.0/16\n"))


@pytest.mark.parametrize(("ranks", "standby", "expected"), [(1, False, []), (1, True, [1]), (2, True, [3])])
def test_a_drain_takes_one_metadata_server_at_a_time(ranks, standby, expected):
    plan = mds.plan(edited(running(), **BUDGETS), "fs", MetadataServer(active_count=ranks, active_standby=standby), {})
    assert [body["spec"]["minAvailable"] for body in written(plan, "PodDisruptionBudget")] == expected


TWO_RANKS = MetadataServer(active_count=2)


def upgrading(cluster, ranks, deployed_by):
    """The plan for two daemons that `deployed_by` has made, while the file system has this many ranks."""
    ids = ["fs-a", "fs-b"]
    daemons = [mds_objects.deployment(deployed_by, "fs", TWO_RANKS, name) for name in ids]
    keys = [manifest("v1", "Secret", f"rook-ceph-mds-{name}-keyring") for name in ids]
    info = {name: {"name": name, "state": "up:active"} for name in ids[:ranks]}
    mds_map = {"fs_name": "fs", "max_mds": ranks, "in": list(range(ranks)), "up": dict.fromkeys(info), "info": info}
    standbys = [{"name": name, "state": "up:standby"} for name in ids[ranks:]]
    cluster = reporting(cluster, mds_map={"filesystems": [{"mdsmap": mds_map}], "standbys": standbys})
    return mds.plan(with_objects(cluster, [*daemons, *keys]), "fs", TWO_RANKS, {})


def test_an_upgrade_goes_down_to_one_rank_restarts_the_standby_first_and_goes_back():
    reduce, restore = (f"set max_mds of the file system fs to {count}" for count in (1, 2))
    assert targets(upgrading(upgraded(), 2, deployed_by=running()).actions) == [reduce]
    assert targets(upgrading(upgraded(), 1, deployed_by=running()).actions) == ["restart mds-fs-b"]
    assert targets(upgrading(upgraded(), 1, deployed_by=upgraded()).actions) == [restore]
    assert upgrading(upgraded(), 2, deployed_by=upgraded()).is_done


def test_before_its_turn_an_upgrade_keeps_its_ranks_and_shows_the_whole_procedure():
    plan = upgrading(upgraded(stages=("mon",)), 2, deployed_by=running())
    assert not plan.actions
    assert [action.verb for action in plan.later] == ["set", "restart", "restart", "set"]
