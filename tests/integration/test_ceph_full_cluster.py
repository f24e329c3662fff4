"""A cluster that has filled up is given disks, under a writer whose acknowledged writes are all read back."""

import pytest

from tests.integration import ceph_support as support
from tests.integration.ceph_support import NAMESPACE, ceph
from tests.integration.plan_check import play
from tests.integration.support import eventually, ok, refusal
from tests.integration.writers import POOL, LastingWriter
from tests.lab.layout import NODES

pytestmark = pytest.mark.long
QUICK_BACKFILL = {
    "osd_op_queue": "wpq",
    "osd_max_backfills": "8",
    "osd_recovery_sleep_hdd": "0",
    "osd_delete_sleep_hdd": "0",
}


def fill_up():
    """The ratios are lowered, so that 300 MiB are enough."""
    fullest = max(each["utilization"] for each in ceph("osd", "df")["nodes"]) / 100
    for name, more in (("nearfull", 0.028), ("backfillfull", 0.030), ("full", 0.032)):
        ceph("osd", f"set-{name}-ratio", f"{fullest + more:.4f}")
    bench = "rados -p replicapool bench 25 write -b 4M -t 2 --max-objects 75 --no-cleanup"
    support.toolbox("sh", "-c", f"timeout -s KILL 30 {bench} >/dev/null; true")  # it blocks once the cluster is full
    eventually(lambda: "OSD_FULL" in support.health_codes())


def test_a_full_cluster_is_given_disks():
    manifest = support.small_cluster()
    manifest["spec"]["cephConfig"]["osd"] = QUICK_BACKFILL
    ok(play("apply", manifests=[manifest, POOL]))
    writer = LastingWriter(NODES["node-4"])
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
    assert "OSD_FULL" not in support.health_codes()
    assert ceph("osd", "stat")["num_up_osds"] == 6

    restarts = [action for action in ok(play("apply", manifests=[manifest])).actions if action.startswith("restart")]
    assert restarts == [f"restart Deployment {NAMESPACE}/rook-ceph-mgr-a (its pod changes)"]
    writer.wait_for_more()
    assert writer.damaged() == []
    print(f"{len(writer.acknowledged())} acknowledged writes were read back")
