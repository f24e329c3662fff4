"""The labels that CRUSH cannot hold."""

from dataclasses import replace

import pytest

from plugins.module_utils._ceph.osd import topology
from tests.unit.ceph.world import NODES, reporting, running

ZONE, REGION, RACK = "topology.kubernetes.io/zone", "topology.kubernetes.io/region", "topology.rook.io/rack"


def test_a_rack_in_two_zones_is_a_conflict_and_two_racks_in_one_are_not():
    def conflicts(*places):
        nodes = [replace(NODES[f"n{i}"], labels={ZONE: zone, RACK: rack}) for i, (zone, rack) in enumerate(places)]
        return topology.conflicts({node.name: topology.chain_of(node, node.name) for node in nodes}, None)

    assert conflicts(("east", "r1"), ("east", "r2")) == []
    (found,) = conflicts(("east", "r1"), ("west", "r1"))
    assert found.startswith("the rack 'r1' is in the zone 'east' for n0 and in the zone 'west' for n1")
    assert "is in no zone for n0 and in the zone 'west'" in conflicts(("", "r1"), ("west", "r1"))[0]


@pytest.mark.parametrize(
    ("above", "zone", "is_conflict"), [("root", "z", True), ("root", "", False), ("zone", "", False)]
)
def test_a_rack_that_is_in_crush_gains_no_zone(above, zone, is_conflict):
    buckets = [
        {"id": -1, "name": "default" if above == "root" else "east", "type_name": above, "items": [{"id": -2}]},
        {"id": -2, "name": "r1", "type_name": "rack", "items": []},
    ]
    newcomer = topology.chain_of(replace(NODES["n3"], labels={ZONE: zone, RACK: "r1"}), "n3")
    report = reporting(running(), crush={"buckets": buckets}).report
    assert bool(topology.conflicts({"n3": newcomer}, report)) is is_conflict
