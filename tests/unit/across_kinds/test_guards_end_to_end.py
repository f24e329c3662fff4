"""Guards whose halves are tested elsewhere, from what is observed to what the user is told."""

import json
from types import SimpleNamespace

import pytest

from plugins.module_utils._ceph.cluster_wide.config import ConfigStep
from plugins.module_utils._ceph.lifecycle.maintenance import MaintenanceState, MaintenanceStep
from plugins.module_utils._ceph.osd.disks.disk import Disk
from plugins.module_utils._ceph.osd.disks.surveys import Survey, config_map
from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.objects import merged
from plugins.module_utils._kube.scheduling import HOSTNAME
from plugins.module_utils._platform import osd_devices
from tests.unit.ceph.lifecycle.test_deletion import CLUSTER, cluster_with
from tests.unit.ceph.world import after, decide, edited, osds, running, targets, with_objects
from tests.unit.platform import test_lvm as lvm

# Its first OSD is on the node that the LVMCluster uses.
WORLD = running()
OSD = merged(WORLD.daemons("osd")["0"], {"spec": {"template": {"spec": {"nodeSelector": {HOSTNAME: "a"}}}}})


def survey_of(boot):
    disk = Disk("/dev/sdb", ["/dev/sdb"], 10**10, label={"uuid": "uuid-0", "fsid": "fsid", "finished": True})
    body = config_map(WORLD, "a", Survey((disk,), "a"))
    return merged(body, {"data": {"survey": json.dumps({**json.loads(body["data"]["survey"]), "boot": boot})}})


def wiping_another_disk(*stored):
    node = {"kind": "Node", "metadata": {"name": "a"}, "status": {"nodeInfo": {"bootID": "this boot"}}}
    bodies = [node, OSD, *stored]
    found = osd_devices.observe(SimpleNamespace(items=lambda api, *_: [b for b in bodies if b["kind"] == api.kind]))
    wanted = lvm.cluster(lvm.device_class("/dev/sdc", node="a", forceWipeDevicesAndDestroyAllData=True))
    return lvm.decide(wanted, osds=found)


@pytest.mark.parametrize("stored", [[], [survey_of("an earlier boot")]], ids=["deleted", "stale"])
def test_lvm_wipes_nothing_beside_an_osd_without_a_survey_of_this_boot(stored):
    assert wiping_another_disk(survey_of("this boot")).actions
    with pytest.raises(Refusal, match="perhaps by another name"):
        wiping_another_disk(*stored)


def test_check_mode_fails_while_the_monitors_of_a_running_cluster_are_silent():
    changed = merged(CLUSTER, {"spec": {"cephConfig": {"global": {"osd_max_backfills": "2"}}}})
    result = cluster_with(is_running=True).run(ConfigStep(), [changed], check=True)
    assert result.get("failed")
    assert "no plan can be made" in result["msg"]


def test_the_plan_of_a_maintenance_names_the_budget_that_closes():
    cluster = edited(running(), disruptionManagement={"managePodBudgets": True})
    cluster = with_objects(cluster, [each.wanted for each in osds(cluster).actions if hasattr(each, "wanted")])
    assert not [each for each in targets(osds(cluster).actions) if "Budget" in each]
    entering = decide(MaintenanceStep(), MaintenanceState, cluster, hostname="n0", entering=True)
    plan = osds(after(cluster, entering.actions))
    assert "update PodDisruptionBudget ns/rook-ceph-osd" in targets([*plan.actions, *plan.later])
