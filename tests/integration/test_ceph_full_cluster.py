"""A cluster that has filled up is given disks, under a writer whose acknowledged writes are all read back."""

import pytest

from tests.integration import ceph_support as support
from tests.integration.ceph_support import NAMESPACE, ceph
from tests.integration.plan_check import play
from tests.integration.support import eventually, ok, refusal
from tests.integration.writers import POOL, LastingWriter
from tests.lab import images, lifecycle
from tests.lab.layout import NODES

pytestmark = pytest.mark.long
QUICK_BACKFILL = {
    "osd_op_queue": "wpq",
    "osd_max_backfills": "8",
    "osd_recovery_sleep_hdd": "0",
    "osd_delete_sleep_hdd": "0",
}
# As after long use, the placement groups' logs no longer reach back to their birth, so Ceph backfills them.
SHORT_LOGS = {"osd_min_pg_log_entries": "1", "osd_max_pg_log_entries": "2", "osd_pg_log_trim_min": "1"}


def started(**osd_options):
    manifest = support.small_cluster()
    manifest["spec"]["cephConfig"]["osd"] = QUICK_BACKFILL | osd_options
    ok(play("apply", manifests=[manifest, POOL]))
    return manifest, LastingWriter(NODES["node-4"])


def assert_recovered(writer):
    assert "OSD_FULL" not in support.health_codes()
    assert ceph("osd", "stat")["num_up_osds"] == 6
    writer.wait_for_more()
    assert writer.damaged() == []
    print(f"{len(writer.acknowledged())} acknowledged writes were read back")


def set_full_ratio(full):
    for name, ratio in (("nearfull", full - 0.004), ("backfillfull", full - 0.002), ("full", full)):
        ceph("osd", f"set-{name}-ratio", f"{ratio:.4f}")


def fill_up():
    """The ratios are lowered, so that 300 MiB are enough. Returns the ratio at which the cluster is full."""
    fullest = max(each["utilization"] for each in ceph("osd", "df")["nodes"]) / 100
    full = fullest + 0.032
    set_full_ratio(full)
    bench = "rados -p replicapool bench 25 write -b 4M -t 2 --max-objects 75 --no-cleanup"
    support.toolbox("sh", "-c", f"timeout -s KILL 30 {bench} >/dev/null; true")  # it blocks once the cluster is full
    eventually(lambda: "OSD_FULL" in support.health_codes())
    return full


def test_a_full_cluster_is_given_disks():
    manifest, writer = started(**SHORT_LOGS)
    support.toolbox("sh", "-c", "rados -p replicapool bench 60 write -b 4K --max-objects 800")
    fill_up()
    (seen,) = ok(play("status", manifests=[manifest])).stats["daytwo_status"]
    assert (seen["phase"], "OSD_FULL" in seen["summary"]) == ("Failure", True)
    assert "Ceph reports OSD_FULL" in refusal(play("ceph_heal", target_namespace=NAMESPACE), writes_nothing=False)

    # The same edit asks for a restart, which the health gate holds.
    manifest["spec"]["storage"]["devices"].append({"name": "sdc"})
    manifest["spec"]["annotations"] = {"mgr": {"edited": "yes"}}
    applied = play("apply", manifests=[manifest], wait_timeout=90)
    assert not applied.failed, (applied.output, support.toolbox("sh", "-c", "ceph osd df; ceph status"))
    assert applied.says("to clear before a restart")
    assert not [action for action in applied.actions if action.startswith("restart")]
    assert len([action for action in applied.actions if action.startswith("format /dev/sdc")]) == 3
    assert_recovered(writer)

    restarts = [action for action in ok(play("apply", manifests=[manifest])).actions if action.startswith("restart")]
    assert restarts == [f"restart Deployment {NAMESPACE}/rook-ceph-mgr-a (its pod changes)"]


def test_a_young_cluster_that_is_full_needs_a_higher_ratio_too_and_the_run_says_so():
    lifecycle.up(images.BASE)
    manifest, writer = started()
    # OSDs that are only just full drop below the ratio when a little data moves, and then recover by themselves.
    set_full_ratio(fill_up() - 0.020)
    storage = manifest["spec"]["storage"]
    storage["devices"].append({"name": "sdc"})
    stuck = play("apply", manifests=[manifest], wait_timeout=45)
    assert "raise storage.fullRatio" in refusal(stuck, writes_nothing=False)

    storage |= {"nearFullRatio": 0.05, "backfillFullRatio": 0.05, "fullRatio": 0.05}
    ok(play("apply", manifests=[manifest]))
    eventually(lambda: "PG_DEGRADED" not in support.health_codes(), 120)
    assert_recovered(writer)
