"""Rook's real operator on the host network, with OSDs on disks. The manual's commands are run as they stand."""

import pytest

from tests.integration import ceph_support as support
from tests.integration import recovery_support as recovery
from tests.integration import rook_support as rook
from tests.integration.ceph_support import NAMESPACE
from tests.integration.plan_check import play
from tests.integration.support import names, ok

pytestmark = pytest.mark.long


def inventory():
    return {kind: names(NAMESPACE, kind) for kind in ("deployments", "secrets", "services", "configmaps")}


def test_from_rook_and_back_while_clients_write(tmp_path):
    report, take_over, move, retire = rook.commands_in("ceph/from-rook.md")
    (hand_back,) = rook.commands_in("ceph/to-rook.md")
    rook.start_with_rook(rook.cluster(network={"provider": "host"}))

    with rook.clients_writing():
        pods = support.daemon_uids()
        assert rook.type_in(report, tmp_path).writes == []
        assert rook.type_in(take_over, tmp_path).says("daemons still run in Rook's pods")
        assert support.daemon_uids() == pods

        rook.type_in(move, tmp_path)
        rook.assert_pods_are(rooks=False)

        cluster = tmp_path / "ceph/cluster.yaml"
        rotation = "    cephx:\n      daemon: {keyRotationPolicy: KeyGeneration, keyGeneration: 2}\n"
        cluster.write_text(cluster.read_text().replace("    cephx:\n", rotation))
        pods = {pod["metadata"]["uid"] for pod in rook.daemon_pods()}
        ok(play("apply", manifests=cluster.parent, image_overrides={}))
        assert not support.daemon_uids() & pods

        before, pods = inventory(), support.daemon_uids()
        rook.type_in(retire, tmp_path)
        assert [name for name in names("", "crd") if not name.endswith("csi.ceph.io")] == []
        before["deployments"].remove("rook-ceph-operator")
        assert inventory() == before
        assert support.daemon_uids() == pods

        rook.install_operator()
        admin_key = support.secret(NAMESPACE, "rook-ceph-mon")["ceph-secret"]
        rook.type_in(hand_back, tmp_path)
        rook.assert_rook_has_it()
        assert support.secret(NAMESPACE, "rook-ceph-mon")["ceph-secret"] == admin_key


def test_every_store_is_lost_while_the_daemons_are_in_rooks_pods(tmp_path):
    rook.take_over(tmp_path)
    data = recovery.Data.write()
    recovery.lose_every_store()

    ok(play("ceph_recover", manifests=tmp_path, **recovery.CONFIRMED))
    data.assert_is_back()
    rook.assert_pods_are(rooks=False)
    recovery.assert_converged(tmp_path)
