"""OLM, the Machine Config Operator and LVM Storage. Their schemas are real; the tests play their controllers."""

import copy
from datetime import UTC, datetime

import pytest

from tests.integration.plan_check import AS_MODULE, in_both_modes, play
from tests.integration.support import create, example, get, install_schemas, ok, open_schema, play_controller, refusal
from tests.lab import nodes
from tests.lab.layout import NODES
from tests.lab.playbooks import command, start
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long
MCO = "machineconfiguration.openshift.io"
GIB = 2**30


def now():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def thing(api_version, kind, name, namespace=None, labels=None, **spec):
    metadata = {"name": name, "namespace": namespace, "labels": labels}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec}


def unchanged(playbook, **variables):
    run = ok(play(playbook, **variables))
    as_module = ok(play(playbook, **variables, **AS_MODULE))
    assert (run.changed, run.writes, as_module.changed, as_module.writes) == (0, [], 0, [])
    return run


def planned(playbook, **variables):
    run = ok(play(playbook, "--check", "--diff", **variables))
    assert all("dryRun=All" in write.uri for write in run.writes)
    assert ok(play(playbook, "--check", **variables, **AS_MODULE)).actions == run.actions
    return run.actions


@pytest.mark.parametrize(
    ("playbook", "variables", "needed"),
    [
        (
            "olm_operator",
            {f"olm_{name}": "x" for name in ("package", "namespace", "channel", "source", "source_namespace")},
            "Lifecycle Manager",
        ),
        ("node_tuning", {"tuning_pool": "worker", "cpu_manager_policy": "static"}, "Machine Config Operator"),
        ("lvm_storage", {"manifests": "examples/lvm"}, "LVM Storage"),
    ],
)
def test_a_missing_operator_is_named(playbook, variables, needed):
    assert needed in refusal(play(playbook, **variables))


class Olm:
    def __init__(self, namespace):
        install_schemas(
            *(f"olm-{name}" for name in ("subscription", "installplan", "operatorgroup", "clusterserviceversion"))
        )
        self.namespace = namespace
        self.variables = {
            "olm_package": "kafka",
            "olm_namespace": namespace,
            "olm_channel": "stable",
            "olm_source": "hub",
        }
        self.variables |= {"olm_source_namespace": "olm", "olm_version_range": ">1.0.0 <2.0.0"}

    def start(self, **variables):
        return start(command("olm_operator", **self.variables | variables)).read_until("waiting for OLM")

    def report(self, **status):
        play_controller(self.namespace, "subscription/kafka", {"lastUpdated": now(), **status})

    def offer(self, version, *dependencies):
        name, names = f"install-{version}", [f"kafka.v{version}", *dependencies]
        spec = {"approval": "Manual", "approved": False, "clusterServiceVersionNames": names}
        create(thing("operators.coreos.com/v1alpha1", "InstallPlan", name, self.namespace, **spec))
        self.report(currentCSV=names[0], state="UpgradePending", installPlanRef={"name": name})

    def is_approved(self, version):
        return get(self.namespace, f"installplan/install-{version}")["spec"]["approved"]

    def install(self, version, **status):
        spec = {"displayName": "Kafka", "install": {"strategy": "deployment"}, "version": version}
        create(
            thing("operators.coreos.com/v1alpha1", "ClusterServiceVersion", f"kafka.v{version}", self.namespace, **spec)
        )
        play_controller(self.namespace, f"csv/kafka.v{version}", {"phase": "Succeeded", **status})
        self.report(installedCSV=f"kafka.v{version}", state="AtLatestKnown")


def test_an_operator_is_installed_upgraded_and_held_at_the_end_of_its_range(namespace):
    olm = Olm(namespace)
    plan = planned("olm_operator", **olm.variables)
    assert [each.split()[1] for each in plan] == ["Namespace", "OperatorGroup", "Subscription"]
    run = olm.start()
    olm.offer("1.2.0", "cert-manager.v1.16.0")
    run.read_until("approve InstallPlan .*kafka.v1.2.0, which brings cert-manager.v1.16.0")
    assert olm.is_approved("1.2.0")
    olm.install("1.2.0")
    assert ok(run.finish()).actions[:3] == plan
    assert get(namespace, "subscription/kafka")["spec"]["installPlanApproval"] == "Manual"
    unchanged("olm_operator", **olm.variables)

    olm.offer("1.3.0")
    assert planned("olm_operator", **olm.variables) == [f"approve InstallPlan {namespace}/install-1.3.0 (kafka.v1.3.0)"]
    assert not olm.is_approved("1.3.0")
    run = olm.start()
    olm.install("1.3.0")
    ok(run.finish())

    olm.offer("2.0.0")
    (result,) = unchanged("olm_operator", **olm.variables).stats["daytwo_status"]
    assert (result["version"], "kafka.v2.0.0 is outside" in result["held"]) == ("1.3.0", True)


def test_a_failed_resolution_has_olm_s_reason_and_a_correction_is_given_time(namespace):
    olm = Olm(namespace)
    run = olm.start(olm_channel="stabel")
    why = "no operators found in channel stabel of package kafka"
    failure = {"type": "ResolutionFailed", "status": "True", "reason": "ConstraintsNotSatisfiable", "message": why}
    olm.report(conditions=[failure])
    assert why in refusal(run.finish(), writes_nothing=False)
    run = olm.start()
    olm.report(conditions=[])
    olm.offer("2.1.0")
    assert "set starting_csv" in refusal(run.finish(), writes_nothing=False)
    assert not olm.is_approved("2.1.0")


def test_a_failed_operator_has_its_reason(namespace):
    olm = Olm(namespace)
    run = olm.start()
    olm.offer("1.2.0")
    run.read_until("approve")
    olm.install("1.2.0", phase="Failed", reason="UnsupportedOperatorGroup", message="AllNamespaces is not supported")
    assert "(UnsupportedOperatorGroup): AllNamespaces is not supported" in refusal(run.finish(), writes_nothing=False)


def pool(name, *roles):
    selectors = {
        "nodeSelector": {"matchLabels": {f"node-role.kubernetes.io/{name}": ""}},
        "machineConfigSelector": {
            "matchExpressions": [{"key": f"{MCO}/role", "operator": "In", "values": [name, *roles]}]
        },
    }
    return thing(f"{MCO}/v1", "MachineConfigPool", name, labels={f"pools.operator.{MCO}/{name}": ""}, **selectors)


def test_a_pool_is_tuned_once_its_kubelets_run_with_the_policies():
    install_schemas("openshift-kubeletconfig", "openshift-machineconfigpool")
    create(pool("master"), pool("worker"), pool("infra", "worker"))
    for node, roles in {"node-1": ["master", "worker"], "node-3": ["worker"], "node-4": ["worker", "infra"]}.items():
        kubectl("label", "node", node, *(f"node-role.kubernetes.io/{role}=" for role in roles))
    tuning = {
        "tuning_pool": "worker",
        "cpu_manager_policy": "static",
        "topology_manager_policy": "best-effort",
        "reserved_cpus": "0",
    }
    assert "needs cpu_manager_policy static" in refusal(play("node_tuning", **tuning | {"cpu_manager_policy": "none"}))
    assert "not all, of the" in refusal(play("node_tuning", **tuning | {"reserved_cpus": "0-4095"}))
    assert planned("node_tuning", **tuning) == [
        "create KubeletConfig tuning-worker (node-3, node-4 will be drained and rebooted)"
    ]

    run = start(command("node_tuning", **tuning)).read_until("the kubelets of node-3, node-4")
    play_controller("default", "mcp/worker", {"machineCount": 1, "updatedMachineCount": 0})
    run.read_until("the pool worker: 0 of 1")
    stuck = {
        "type": "NodeDegraded",
        "status": "True",
        "message": "node-3 cannot be drained",
        "lastTransitionTime": now(),
    }
    play_controller("default", "mcp/worker", {"conditions": [stuck]})
    assert "node-3 cannot be drained" in refusal(run.finish(), writes_nothing=False)

    play_controller("default", "mcp/worker", {"conditions": []})
    kubectl("patch", "mcp/worker", "--type=merge", "-p", '{"spec": {"paused": true}}')
    assert unchanged("node_tuning", **tuning).says("unpause the pool worker")
    kubectl("patch", "mcp/worker", "--type=merge", "-p", '{"spec": {"paused": false}}')
    run = start(command("node_tuning", **tuning))
    for name in ("node-3", "node-4"):
        nodes.reconfigure(NODES[name], **get("default", "kubeletconfig/tuning-worker")["spec"]["kubeletConfig"])
    play_controller("default", "mcp/worker", {"updatedMachineCount": 1})
    assert ok(run.finish()).stats["daytwo_status"][0]["ready"]
    unchanged("node_tuning", **tuning)
    assert "has the KubeletConfig tuning-worker" in refusal(play("node_tuning", **tuning, tuning_name="second"))

    run = start(command("node_tuning", **tuning, topology_manager_scope="pod")).read_until("the kubelets of")
    rejected = {"type": "Failure", "status": "False", "message": "Error: no such field", "lastTransitionTime": now()}
    play_controller("default", "kubeletconfig/tuning-worker", {"conditions": [rejected]})
    assert "rejects it: Error: no such field" in refusal(run.finish(), writes_nothing=False)


def lvm(*paths, **selector):
    manifest = copy.deepcopy(example("lvm/lvm-cluster.yaml"))
    manifest["spec"]["storage"]["deviceClasses"][0]["deviceSelector"] = {"paths": paths, **selector} if paths else None
    return manifest


def report_volume_group(state, *devices, **more):
    group = {"node": "node-1", "name": "vg1", "status": state, "devices": devices, **more}
    status = {"state": state, "deviceClassStatuses": [{"name": "vg1", "nodeStatus": [group]}]}
    play_controller("openshift-lvm-storage", "lvmcluster/local", status)


def test_lvm_takes_no_disk_of_a_real_osd():
    install_schemas("openshift-lvmcluster")
    ceph = example("ceph/cluster.yaml")
    ceph["spec"]["storage"] = {
        "useAllNodes": False,
        "nodes": [{"name": f"node-{n}", "devices": [{"name": "sdb"}]} for n in (1, 2, 3)],
    }
    ok(play("apply", manifests=[ceph]))
    for path in ("/dev/sdb", "/dev/disk/by-id/lab-node-2-sdb", "/dev/sdb1"):
        assert f"cannot have {path}: an OSD in rook-ceph uses" in refusal(
            play("lvm_storage", manifests=[lvm(path)]), writes_nothing=False
        )
    assert "takes every device" in refusal(play("lvm_storage", manifests=[lvm()]), writes_nothing=False)
    assert not get("openshift-lvm-storage", "lvmcluster/local")


def test_an_lvm_cluster_is_waited_for_measured_and_never_loses_a_device():
    create(open_schema("topolvm.io", "LogicalVolume", "logicalvolumes", "Cluster"))
    assert "pathz" in refusal(play("lvm_storage", manifests=[lvm("/dev/sdc", pathz=[])]), writes_nothing=False)
    assert planned("lvm_storage", manifests="examples/lvm")[-1] == "create LVMCluster openshift-lvm-storage/local"
    run = start(command("lvm_storage", manifests="examples/lvm")).read_until("waiting for LVM Storage")
    kubectl("annotate", "node", "node-1", f"capacity.topolvm.io/vg1={60 * GIB}")
    create(thing("topolvm.io/v1", "LogicalVolume", "one", nodeName="node-1", deviceClass="vg1", size="12Gi"))
    report_volume_group("Ready", "/dev/sdc")
    assert "vg1 on node-1: 72.0 GiB usable (10 times 7.2 GiB), 60.0 GiB of it free" in ok(run.finish()).output
    assert (
        unchanged("lvm_storage", manifests="examples/lvm").stats["daytwo_status"][0]["pools"][0]["usableBytes"]
        == 72 * GIB
    )

    assert "/dev/sdc cannot be removed" in refusal(
        play("lvm_storage", manifests=[lvm("/dev/sdd")]), writes_nothing=False
    )
    assert "belongs to LVMCluster local" in refusal(play("apply", manifests=[lvm("/dev/sdd")]))
    run = start(command("lvm_storage", manifests=[lvm("/dev/sdc", "/dev/sdd")])).read_until("the devices of vg1")
    report_volume_group("Degraded", "/dev/sdc", reason="/dev/sdd does not exist")
    assert "Degraded; vg1 on node-1: /dev/sdd does not exist" in refusal(run.finish(), writes_nothing=False)
    ok(in_both_modes("lvm_storage", manifests="examples/lvm", wait_ready=False))
