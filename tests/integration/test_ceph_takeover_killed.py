"""A take-over, a retirement and a hand-back, each killed after every one of its writes. The tests run in order."""

import itertools
import shutil

import pytest

from tests.integration import ceph_support as support
from tests.integration import rook_stand_in as stand_in
from tests.integration import writers
from tests.integration.ceph_support import NAMESPACE
from tests.integration.crashes import crash_at_every_write, crashes_after
from tests.integration.plan_check import play
from tests.integration.rook_support import HANDLE, claims_s3
from tests.integration.support import get, names, ok
from tests.lab.playbooks import command, start
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long
TAKE = {"target_namespace": NAMESPACE, "confirm_takeover": HANDLE}
GIVE = {"target_namespace": NAMESPACE, "confirm_handback": HANDLE}


@pytest.fixture(scope="module")
def rook():
    cluster = stand_in.StandIn()
    cluster.photo = writers.put(*claims_s3(), b"a photo")
    return cluster


@pytest.fixture(scope="module")
def dest(tmp_path_factory):
    return tmp_path_factory.mktemp("takeover") / "ceph"


def hand_back():
    run = start(command("ceph_handback", **GIVE)).read_until("store that Rook has it")
    stand_in.report_ready()
    ok(run.finish())


def test_a_hand_back_undoes_a_take_over_wherever_that_was_killed(rook, dest):
    before, pods = stand_in.ownership(), support.daemon_uids()
    for number in itertools.count(1):
        was_killed = crashes_after(number, "ceph_takeover", None, dest=dest, **TAKE)
        hand_back()
        # The copies of the OSDs' keys stay, for pods of ours that Rook has yet to replace.
        for name in names(NAMESPACE, "secrets"):
            if name.startswith("rook-ceph-osd-"):
                kubectl("-n", NAMESPACE, "delete", "secret", name)
        assert stand_in.ownership() == before, f"after write {number}"
        shutil.rmtree(dest, ignore_errors=True)
        if not was_killed:
            break
    print(f"take-over, undone: {number - 1} crash points")
    assert number > 20
    assert support.daemon_uids() == pods


def test_the_next_run_finishes_a_take_over(rook, dest):
    pods = support.daemon_uids()
    print(f"take-over, finished: {len(crash_at_every_write('ceph_takeover', None, dest=dest, **TAKE))} crash points")
    assert ok(play("ceph_takeover", dest=dest, **TAKE)).writes == []
    assert support.daemon_uids() == pods
    ok(play("apply", manifests=dest))


def test_the_next_run_finishes_a_retirement(rook):
    before, pods = stand_in.ownership(), support.daemon_uids()
    print(f"retirement: {len(crash_at_every_write('ceph_takeover', None, retire_rook=True, **TAKE))} crash points")
    assert names("", "crd") == []
    assert len(before.keys() - stand_in.ownership().keys()) == 2
    assert support.daemon_uids() == pods


def test_the_next_run_finishes_a_hand_back(rook):
    stand_in.install_operator()
    pods = support.daemon_uids()
    print(f"hand-back: {len(crash_at_every_write('ceph_handback', None, wait_ready=False, **GIVE))} crash points")
    assert names(NAMESPACE, "cephclusters,cephblockpools,cephobjectstores,cephnfses") == [
        *("my-store", "replicapool", "rook-ceph", "shares")
    ]
    assert get(stand_in.OPERATOR_NAMESPACE, "deploy/rook-ceph-operator")["spec"]["replicas"] == 1
    assert support.daemon_uids() == pods


def test_a_cluster_that_rook_has_not_got_to_can_be_taken_again(rook, tmp_path):
    pods = support.daemon_uids()
    ok(play("ceph_takeover", dest=tmp_path, **TAKE))
    ok(play("apply", manifests=tmp_path))
    assert support.daemon_uids() == pods
    assert not any(each["spec"].get("paused") for each in get(NAMESPACE, "deployments")["items"])
    assert writers.read_back_objects(*claims_s3(), [rook.photo]) == [True]
