"""What the OSDs' step refuses to prune."""

import pytest

from plugins.module_utils._core.errors import Refusal
from tests.unit.ceph.world import (
    osds,
    reporting,
    running,
)


def test_monitors_that_know_no_osd_do_not_get_them_pruned():
    with pytest.raises(Refusal, match="Do not wipe the disks"):
        osds(reporting(running(), osds={}))
