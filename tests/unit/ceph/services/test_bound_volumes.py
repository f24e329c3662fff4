"""What holds the volumes of claims is not deleted unasked, even where Ceph calls it empty."""

import pytest

from plugins.module_utils._ceph.csi.volumes import Volume
from plugins.module_utils._ceph.services.block_pool import BlockPool
from plugins.module_utils._ceph.services.filesystem.step import Filesystem
from plugins.module_utils._core.errors import Refusal
from tests.unit.ceph.csi.support import CEPHFS, volume
from tests.unit.ceph.services.support import COPIES, FILES, claiming, removal, with_filesystem, with_pools


def pool_removal(*volumes, **fields):
    extras = {"volumes": [Volume.of(each) for each in volumes]}
    return removal(BlockPool, COPIES, with_pools("a"), "a", claiming("a"), extras=extras, **fields)


@pytest.mark.parametrize("attributes", [{"pool": "a"}, {"pool": "headers", "dataPool": "a"}])
def test_a_pool_is_kept_until_its_deletion_is_confirmed(attributes):
    with pytest.raises(Refusal, match=r"the pool a holds the volumes of the claim app/data\..*confirm_delete"):
        pool_removal(volume(**attributes))
    assert pool_removal(volume(**attributes), confirmed=True) == ["delete the pool a"]


def test_a_volume_that_is_released_or_in_another_cluster_or_pool_does_not_count():
    others = (volume(pool="a", claim=""), volume(pool="a", clusterID="other"), volume(pool="b"))
    assert pool_removal(*others) == ["delete the pool a"]


@pytest.mark.parametrize("spec", [{}, {"preserveFilesystemOnDelete": True}])
def test_a_file_system_is_neither_destroyed_nor_stopped(spec):
    volumes = [Volume.of(volume(driver=CEPHFS, claim=f"c{index}", fsName="fs")) for index in range(5)]
    cluster = with_filesystem(with_pools("fs-metadata", "fs-data0"))
    with pytest.raises(Refusal, match="holds the volumes of the claims app/c0, app/c1, app/c2 and 2 more"):
        removal(
            Filesystem, FILES | spec, cluster, "fs", claiming("fs-metadata", "fs-data0"), extras={"volumes": volumes}
        )
