"""A take-over, with no program of Rook's: real Ceph runs in objects of Rook's shape. The tests run in order."""

import json

import pytest

from tests.integration import ceph_support as support
from tests.integration import rook_stand_in as stand_in
from tests.integration import writers
from tests.integration.ceph_support import NAMESPACE
from tests.integration.crashes import crashes_after
from tests.integration.plan_check import AS_MODULE, in_both_modes, play
from tests.integration.rook_support import HANDLE, claims_s3, daemon_pods, is_rooks
from tests.integration.support import eventually, get, kubeconfig_of, names, ok, refusal
from tests.integration.witnesses import learn_kinds
from tests.lab.processes import kubectl

HERE = {"target_namespace": NAMESPACE}


@pytest.fixture(scope="module")
def rook():
    cluster = stand_in.StandIn()
    cluster.shell("echo proof | rados -p replicapool put proof -")
    cluster.photo = writers.put(*claims_s3(), b"a photo")
    cluster.as_rook_had_it = stand_in.ownership()
    cluster.pods = support.daemon_uids()
    return cluster


@pytest.fixture(scope="module")
def dest(tmp_path_factory):
    return tmp_path_factory.mktemp("takeover") / "ceph"


def manifests_of(rook):
    return [{key: rook.cluster[key] for key in ("apiVersion", "kind", "metadata", "spec")}]


def assert_data_is_whole(rook):
    assert rook.shell("ceph fsid; rados -p replicapool get proof -").split() == [rook.fsid, "proof"]
    s3, bucket = claims_s3()
    assert bucket == stand_in.BUCKET
    assert writers.read_back_objects(s3, bucket, [rook.photo]) == [True]


def test_the_report_needs_no_secret_and_no_right_to_write(rook, tmp_path):
    """The user may read everything else."""
    groups = (
        "deployments,daemonsets,jobs,cronjobs,poddisruptionbudgets,endpointslices,storageclasses,roles,rolebindings"
    )
    core = "pods,nodes,namespaces,services,configmaps,persistentvolumeclaims"
    rooks = ",".join(names("", "crd"))
    kubectl("create", "clusterrole", "reader", "--verb=get,list", f"--resource={groups},{core},{rooks}")
    kubeconfig = kubeconfig_of("app", "reader", tmp_path)
    kubectl("create", "clusterrolebinding", "reader", "--clusterrole=reader", "--serviceaccount=app:user")

    run = ok(play("ceph_takeover", "--check", kubeconfig=kubeconfig, **HERE))
    assert run.says("comes along: ObjectBucketClaim app/photos")
    assert run.says("stays as Rook made it: CephNFS rook-ceph/shares")
    assert run.says("through the gates: mon.c, mgr.a, osd.0, osd.1, rgw.my-store-a")
    assert run.says("unverified until a real run: the Secrets")
    assert stand_in.ownership() == rook.as_rook_had_it


def test_a_killed_take_over_refuses_other_runs_and_is_undone_by_a_hand_back(rook, dest):
    assert crashes_after(12, "ceph_takeover", None, dest=dest, confirm_takeover=HANDLE, **HERE)
    assert stand_in.ownership() != rook.as_rook_had_it
    assert "a take-over was cut short" in refusal(play("apply", manifests=manifests_of(rook)))

    ok(in_both_modes("ceph_handback", confirm_handback=HANDLE, wait_ready=False, **HERE))
    stand_in.report_ready()
    ok(play("ceph_handback", confirm_handback=HANDLE, **HERE))
    assert stand_in.ownership() == rook.as_rook_had_it


def test_the_take_over_restarts_nothing_and_a_heal_leaves_rooks_pods(rook, dest):
    run = ok(play("ceph_takeover", dest=dest, confirm_takeover=HANDLE, **HERE, **AS_MODULE))
    assert sorted(run.plan.actions) == sorted(run.actions)
    assert "apply would stop" not in run.plan.output
    assert names(stand_in.OPERATOR_NAMESPACE, "pods") == []

    ok(play("ceph_heal", **HERE))
    assert support.daemon_uids() == rook.pods
    assert names(NAMESPACE, "pvc") == [stand_in.CLAIM]


def test_runs_refuse_while_rooks_operator_is_back(rook):
    kubectl("-n", stand_in.OPERATOR_NAMESPACE, "scale", "deploy/rook-ceph-operator", "--replicas=1")
    assert "rook-system/rook-ceph-operator has come back" in refusal(play("apply", manifests=manifests_of(rook)))
    assert "run apply first" in refusal(play("ceph_takeover", retire_rook=True, confirm_takeover=HANDLE, **HERE))
    ok(play("ceph_takeover", confirm_takeover=HANDLE, **HERE))


def test_apply_moves_each_daemon_to_our_pod_once(rook, dest):
    run = ok(play("apply", manifests=dest))
    restarted = [
        action.split()[2].removeprefix("rook-ceph/rook-ceph-") for action in run.actions if "restart D" in action
    ]
    assert sorted(restarted) == ["mgr-a", "mon-c", "osd-0", "osd-1", "rgw-my-store-a"]
    assert_data_is_whole(rook)
    assert not any(map(is_rooks, daemon_pods()))
    assert "chown-container-data-dir" not in json.dumps(get(NAMESPACE, "deployments"))
    assert names(NAMESPACE, "pvc") == [stand_in.CLAIM]
    assert ok(play("apply", manifests=dest)).writes == []


def test_rook_is_retired_and_nothing_goes_with_it(rook):
    before, pods = stand_in.ownership(), support.daemon_uids()
    learn_kinds("/apis/ceph.rook.io/v1")
    learn_kinds("/apis/objectbucket.io/v1alpha1")
    ok(play("ceph_takeover", retire_rook=True, confirm_takeover=HANDLE, **HERE))
    assert names("", "crd") == []
    gone = {name for _kind, _namespace, name in before.keys() - stand_in.ownership().keys()}
    assert gone == {"rook-ceph-operator", stand_in.HELM_RELEASE}
    assert support.daemon_uids() == pods
    assert_data_is_whole(rook)


def test_a_hand_back_makes_rooks_resources_again(rook):
    assert "Rook is not installed" in refusal(play("ceph_handback", confirm_handback=HANDLE, **HERE))
    stand_in.install_operator()
    pods = support.daemon_uids()
    ok(play("ceph_handback", confirm_handback=HANDLE, wait_ready=False, **HERE))

    cluster = get(NAMESPACE, "cephcluster/rook-ceph")
    assert get(NAMESPACE, "secret/rook-ceph-mon")["metadata"]["ownerReferences"][0]["uid"] == cluster["metadata"]["uid"]
    assert get(NAMESPACE, "cephnfs/shares")["status"] == {"phase": "Ready"}
    assert get("", "objectbucket/obc-app-photos")["spec"]["additionalState"]["cephUser"] == stand_in.CLAIMS_USER
    eventually(lambda: names(stand_in.OPERATOR_NAMESPACE, "pods"))
    assert support.daemon_uids() == pods
