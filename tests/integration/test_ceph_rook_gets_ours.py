"""A cluster that the first release made on the pod network, and that has grown since, goes to Rook's real operator."""

import pytest

from tests.integration import rook_support as rook
from tests.integration.plan_check import play
from tests.integration.support import ok, playbooks_of

pytestmark = pytest.mark.long
# Its Deployments have other selectors than Rook's.
RELEASED = "7fd1375"


def test_rook_finds_the_same_cluster_while_clients_write(tmp_path):
    cluster = rook.cluster()
    newer_kinds = ("CephFilesystem", "CephFilesystemSubVolumeGroup")
    first_services = [body for body in rook.services() if body["kind"] not in newer_kinds]
    ok(playbooks_of(RELEASED, tmp_path)("apply", manifests=[cluster, *first_services]))
    cluster["spec"]["storage"]["storageClassDeviceSets"] = [rook.device_set("set1", count=1)]
    ok(play("apply", manifests=[cluster, *rook.services()]))

    with rook.clients_writing():
        rook.install_operator()
        run = rook.hand_back()
    remade = [action.split()[2].partition("/")[2] for action in run.actions if action.startswith("create Deployment")]
    assert "rook-ceph-mon-a" in remade
    assert not {"rook-ceph-mds-myfs-a", "rook-ceph-osd-3"} & set(remade)
