"""Rook's real operator on the pod network, with two managers, and with monitors and OSDs on claims."""

import pytest
import yaml

from tests.integration import ceph_support as support
from tests.integration import recovery_support as recovery
from tests.integration import rook_support as rook
from tests.integration.ceph_support import NAMESPACE
from tests.integration.crashes import crashes_after
from tests.integration.plan_check import play
from tests.integration.support import names, ok, refusal
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long
HERE = {"target_namespace": NAMESPACE}


def test_from_rook_and_back_while_clients_write(tmp_path):
    sets = {"storageClassDeviceSets": [rook.device_set("set1", count=3)]}
    monitors = {"count": 3, "volumeClaimTemplate": rook.claim_template()}
    rook.start_with_rook(rook.cluster(mon=monitors, mgr={"count": 2}, storage=sets))
    take = {"dest": tmp_path, "confirm_takeover": rook.HANDLE, **HERE}

    with rook.clients_writing():
        assert crashes_after(30, "ceph_takeover", None, **take)
        rook.hand_back()

        pods = support.daemon_uids()
        run = ok(play("ceph_takeover", **take))
        assert "apply would stop" not in run.plan.output
        ok(play("ceph_heal", **HERE))
        assert support.daemon_uids() == pods

        node = support.pods("ceph-osd-id=0")[0]["spec"]["nodeName"]
        ok(play("ceph_maintenance", node=node, maintenance="enter", **HERE))
        ok(play("ceph_maintenance", node=node, maintenance="exit", **HERE))
        rook.assert_pods_are(rooks=True)

        ok(play("apply", manifests=tmp_path))
        rook.assert_pods_are(rooks=False)
        assert ok(play("apply", manifests=tmp_path)).writes == []

        cluster = yaml.safe_load((tmp_path / "cluster.yaml").read_text())
        cluster["spec"]["annotations"] = {"all": {"example.com/restarted": "once"}}
        pods = {pod["metadata"]["uid"] for pod in rook.daemon_pods()}
        ok(play("apply", manifests=[cluster]))
        assert not support.daemon_uids() & pods

        rook.hand_back()
        assert "example.com/restarted" in kubectl("-n", NAMESPACE, "get", "cephcluster/rook-ceph", "-o", "yaml")


def test_every_store_is_lost_while_rook_has_the_cluster(tmp_path):
    manifests = tmp_path / "ceph"
    rook.take_over(manifests)
    data = recovery.Data.write()
    rook.hand_back()
    claims = [name for name in names(NAMESPACE, "pvc") if name.startswith("set1-")]
    # As on the claims of a cluster that has never been here.
    kubectl("-n", NAMESPACE, "annotate", "pvc", *claims, "daytwo.io/usual-name-")

    refused = play("ceph_recover", manifests=manifests, **recovery.CONFIRMED)
    assert "is managed by Rook" in refusal(refused, writes_nothing=False)
    (clearing,) = [block for block in rook.commands_in("ceph/recover.md") if "--cascade=orphan" in block]
    rook.type_in(clearing, tmp_path)
    recovery.lose_every_store()

    ok(play("ceph_recover", manifests=manifests, **recovery.CONFIRMED))
    data.assert_is_back()
    assert names(NAMESPACE, "pvc", "-l", "daytwo.io/part=osd") == claims
    recovery.assert_converged(manifests)
