"""For a change that is to alter no behaviour: what an earlier commit applied gets no write, and the same plans.

DAYTWO_EARLIER_COMMIT names that commit.
"""

import os

import pytest

from tests.integration import opsmanager_support
from tests.integration.ceph_support import rooks, small_cluster
from tests.integration.plan_check import AS_MODULE, entries_of, play
from tests.integration.support import eventually, example, ok, playbooks_of

COMMIT = os.environ.get("DAYTWO_EARLIER_COMMIT")
pytestmark = [
    pytest.mark.long,
    pytest.mark.skipif(not COMMIT, reason="DAYTWO_EARLIER_COMMIT is not set, so there is nothing to compare with"),
]
ROOKS_SERVICES = ("pool", "filesystem", "subvolumegroup", "object", "object-user", "ceph-client")
BUCKET = ("examples/ceph-services/bucket-class.yaml", "examples/ceph-services/bucket.yaml")


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    """Runs a playbook of the earlier commit."""
    return playbooks_of(COMMIT, tmp_path_factory.mktemp("earlier"))


def assert_no_write(run):
    assert (ok(run).changed, run.writes) == (0, []), run.output


def assert_left_alone(earlier, manifests):
    assert ok(earlier("apply", manifests=manifests)).writes
    eventually(lambda: ok(earlier("apply", manifests=manifests)).writes == [])
    assert_no_write(play("apply", manifests=manifests))
    assert_no_write(play("apply", manifests=manifests, **AS_MODULE))


def assert_same_plan(earlier, playbook, **variables):
    before = earlier(playbook, "--check", "-v", **variables)
    after = play(playbook, "--check", "-v", **variables)
    assert before.failed or entries_of(before), before.output
    assert (after.failed, entries_of(after)) == (before.failed, entries_of(before))
    if before.failed:
        assert after.message == before.message


def edited(manifest, **changes):
    return manifest | {"spec": manifest["spec"] | changes}


def test_an_elasticweb(earlier):
    web = example("elasticweb/web.yaml")
    assert_left_alone(earlier, web)
    assert_same_plan(earlier, "apply", manifests=edited(web, totalQPS=2000))
    assert_same_plan(earlier, "delete", manifests=web)
    ok(play("delete", manifests=web))


def test_a_jaeger(earlier):
    jaeger = example("jaeger/jaeger.yaml")
    assert_left_alone(earlier, jaeger)
    assert_same_plan(earlier, "apply", manifests=edited(jaeger, annotations={"team": "tracing"}))
    assert_same_plan(earlier, "delete", manifests=jaeger)


def test_a_ceph_cluster_with_one_of_each_service(earlier):
    cluster = small_cluster()
    services = [*map(rooks, ROOKS_SERVICES), *BUCKET]
    assert_left_alone(earlier, [cluster, *services])
    assert_no_write(play("ceph_heal", target_namespace="rook-ceph"))
    assert_same_plan(earlier, "apply", manifests=edited(cluster, annotations={"all": {"team": "storage"}}))
    assert_same_plan(earlier, "ceph_upgrade", manifests=small_cluster("v20.2.4"), pause_after="mgr")
    assert_same_plan(earlier, "ceph_maintenance", target_namespace="rook-ceph", node="node-1", maintenance="enter")
    assert_same_plan(earlier, "delete", manifests=[rooks("pool"), rooks("object-user")])
    assert_same_plan(earlier, "delete", manifests=cluster)


def test_an_ops_manager(earlier):
    def manifests(members=3, **spec):
        database = {"version": opsmanager_support.OLD, "members": members}
        deployment = opsmanager_support.deployment(appdb=database, version="7.0.23", **spec)
        return [opsmanager_support.bucket_keys(), *deployment]

    # The oplog store names a Secret that the first run makes.
    ok(earlier("apply", manifests=manifests()))
    stores = opsmanager_support.with_stores("snapshots")
    assert_left_alone(earlier, manifests(**stores))
    assert_same_plan(earlier, "apply", manifests=manifests(members=5, **stores))
    assert_same_plan(earlier, "delete", manifests=manifests())
