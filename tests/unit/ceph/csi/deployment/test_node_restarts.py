"""Restarting node plugins."""

from plugins.module_utils._core.objects import merged
from tests.unit.ceph.csi.support import (
    CEPHFS,
    READY,
    Kubernetes,
    ceph_cluster,
    cluster_wide,
    node,
    storage_class,
    volume,
)
from tests.unit.support.small_cluster import manifest

NAME = f"{CEPHFS}-nodeplugin"
CHANGED = [ceph_cluster(resources={"csi-nodeplugin": {"requests": {"cpu": "1"}}})]
RUNNING = {"containerStatuses": [{"name": "csi-cephfsplugin", "state": {"running": {}}, "restartCount": 0}]}


class Nodes(Kubernetes):
    """With a DaemonSet controller that acts only when it is told to."""

    def __init__(self, count, *bodies, down=()):
        self.node_names = [f"n{index:02}" for index in range(count)]
        super().__init__(
            storage_class(driver=CEPHFS), *bodies, nodes=[node(name, name not in down) for name in self.node_names]
        )
        self.deploy()
        self.start_pods()

    def start_pods(self, status=READY):
        daemon_set = self.find("DaemonSet", NAME)
        daemon_set["status"] = {"observedGeneration": 1, "desiredNumberScheduled": len(self.node_names)}
        for name in self.node_names:
            if not self.find("Pod", name):
                pod = manifest("v1", "Pod", name, spec={"nodeName": name}, status={**RUNNING, **status})
                self.add(merged(daemon_set["spec"]["template"], pod))

    def restarted(self, status=READY, **params):
        """The nodes whose plugins one run restarts, once Kubernetes has caught up."""
        self.start_pods(status)
        self.result = self.deploy(CHANGED, **params)
        return [each.removeprefix("restart Pod ns/") for each in self.result["actions"] if each.startswith("restart")]


def fuse_on(name):
    spec = {"nodeName": name, "source": {"persistentVolumeName": "pv"}}
    return volume(driver=CEPHFS, mounter="fuse"), cluster_wide("storage.k8s.io/v1", "VolumeAttachment", "a", spec=spec)


def test_the_plan_names_every_restart_and_one_goes_first_and_then_a_tenth():
    nodes = Nodes(21)
    assert nodes.restarted(check=True) == nodes.node_names
    assert nodes.restarted() == []  # the DaemonSet has only just been updated
    assert [nodes.restarted() for _run in range(3)] == [["n00"], ["n01", "n02"], ["n03", "n04"]]


def test_a_template_that_does_not_start_stays_on_one_node_and_is_replaced_at_once():
    nodes = Nodes(3)
    assert [nodes.restarted(), nodes.restarted(), nodes.restarted(status={})] == [[], ["n00"], []]
    nodes.deploy()
    nodes.start_pods()
    assert nodes.deploy()["actions"] == ["restart Pod ns/n00"]


def test_a_node_that_is_down_holds_nothing_up():
    nodes = Nodes(2, down=["n00"])
    assert [nodes.restarted() for _run in range(3)] == [[], ["n01"], []]
    assert "node plugins" not in str(nodes.result["waiting_for"])


def test_fuse_mounts_keep_their_plugin_until_the_restart_is_confirmed():
    nodes = Nodes(2, *fuse_on("n00"))
    assert [nodes.restarted() for _run in range(3)] == [[], ["n01"], []]
    assert any("on n00 is not restarted" in each and "app/data" in each for each in nodes.result["warnings"])

    assert nodes.restarted(check=True, confirm_change=["CephCluster/ns/c"]) == ["n00"]
    assert "breaks the FUSE or NBD mounts of the claim app/data" in nodes.result["plan"][0]["reason"]


def test_a_plugin_that_has_crashed_has_no_mounts_to_lose():
    nodes = Nodes(2, *fuse_on("n01"))
    nodes.find("Pod", "n01")["status"] = {}
    assert [nodes.restarted(), nodes.restarted()] == [[], ["n01"]]


def test_the_first_plugin_has_to_stay_up_for_a_while():
    nodes = Nodes(3)
    just_ready = {"conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": "2999-01-01T00:00:00Z"}]}
    assert [nodes.restarted(), nodes.restarted(), nodes.restarted(status=just_ready)] == [[], ["n00"], []]


def test_a_placement_that_strands_mounted_volumes_needs_consent():
    term = {"matchExpressions": [{"key": "role", "operator": "Exists"}]}
    affinity = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}}
    narrower = [ceph_cluster(placement={"csi-nodeplugin": affinity})]
    update = f"update DaemonSet ns/{NAME}"
    assert update in Nodes(2).deploy(narrower)["actions"]
    nodes = Nodes(2, *fuse_on("n00"))
    assert "off nodes that have the claim app/data mounted" in nodes.deploy(narrower)["msg"]
    assert update in nodes.deploy(narrower, confirm_change=["CephCluster/ns/c"])["actions"]
