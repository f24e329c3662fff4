"""What it takes to begin, call off and finish the removal of an OSD."""

import pytest

from plugins.module_utils._core.errors import Refusal
from tests.unit.ceph.world import (
    edited,
    healing,
    osds,
    remembering,
    reporting,
    running,
    targets,
    weighing,
    with_osd,
)

EVERYWHERE = {"storage": {"useAllNodes": True}}


def test_automatic_removal_takes_only_what_is_gone_and_safe():
    cluster = with_osd(edited(running(), removeOSDsIfOutAndSafeToRemove=True, **EVERYWHERE), 0, up=False, is_in=False)

    def begins(state, safe):
        return "purge osd.0" in targets(osds(state, safe=safe).later)

    assert not begins(healing(cluster, n0={"ready": False}), safe=[0])
    assert not begins(healing(cluster, n0=None), safe=[])
    assert begins(healing(cluster, n0=None), safe=[0])


def test_a_removal_is_refused_where_the_rest_of_its_host_is_too_small():
    def filled(share):
        return reporting(running(), groups={"bytes_total": 600 * 2**30, "bytes_used": share * 600 * 2**30})

    with pytest.raises(Refusal, match="the rest of n0 cannot hold the data, 120 GiB in 90 GiB"):
        osds(filled(0.6), confirmed=[0])
    assert "drain osd.0" in targets(osds(filled(0.4), confirmed=[0]).later)


def test_a_removal_is_called_off_when_the_spec_selects_the_disk_again():
    cluster = remembering(edited(running(), **EVERYWHERE), removing={"uuid-0": {"stopped": False, "weight": 0.5}})
    keep, note = osds(with_osd(weighing(cluster, 0, 0), 0, is_in=False)).actions
    assert [each["arguments"].get("weight", each["arguments"]["prefix"]) for each in keep.commands] == [0.5, "osd in"]
    assert note.changes == {"removing": None}


def test_a_new_osd_that_took_a_removed_ones_id_is_not_removed():
    with pytest.raises(Refusal, match="the spec still selects its disk"):
        osds(with_osd(edited(running(), **EVERYWHERE), 0, up=False, never_started=True), confirmed=[0])
