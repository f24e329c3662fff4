"""OSDs with claims for their metadata, with encryption, and with claims that grow."""

from dataclasses import replace

import pytest

from plugins.module_utils._ceph.osd.disks.disk import Disk
from plugins.module_utils._ceph.osd.disks.surveys import Survey
from plugins.module_utils._ceph.osd.state import OsdState
from plugins.module_utils._ceph.osd.step import OsdStep
from tests.unit.ceph.disk_world import GIB, orders_in
from tests.unit.ceph.world import decide, edited, osd_deployment, running, seat, targets, weighing, with_objects
from tests.unit.support.small_cluster import manifest

DATA, DB = Disk("/mnt/osd", ["/mnt/osd"], 10 * GIB), Disk("/mnt/osd-db", ["/mnt/osd-db"], 10 * GIB)
OSD = replace(DATA, label={"uuid": "uuid-0", "fsid": "fsid", "finished": True})


def claim_spec(size):
    return {"volumeMode": "Block", "storageClassName": "fast", "resources": {"requests": {"storage": size}}}


def claim(name, size="10Gi", capacity="10Gi"):
    body = manifest("v1", "PersistentVolumeClaim", name, spec=claim_spec(size))
    body["metadata"] |= {"uid": name, "finalizers": ["daytwo.io/disaster-protection"]}
    return {**body, "status": {"phase": "Bound", "capacity": {"storage": capacity}}}


def with_set(names=("data",), size="10Gi", **settings):
    templates = [{"metadata": {"name": name}, "spec": claim_spec(size)} for name in names]
    sets = [{"name": "a", "count": 1, "volumeClaimTemplates": templates, **settings}]
    return edited(running(), storage={"storageClassDeviceSets": sets})


def with_its_osd(cluster, **placement):
    return with_objects(cluster, [osd_deployment(cluster, replace(seat(0), claim="a-data-0", **placement))])


def plan(cluster, claims, disks, surveyed_as=10, **state):
    capacities = {"block": surveyed_as * GIB} if surveyed_as else {}
    by_name = {body["metadata"]["name"]: body for body in claims}
    stored = {"claim a-data-0": Survey(tuple(disks), node="n0", occasion=" ".join(by_name), capacities=capacities)}
    return decide(OsdStep(), OsdState, cluster, claims=by_name, stored=stored, task="now", **state)


def test_the_claim_for_the_data_is_made_last():
    made = targets(decide(OsdStep(), OsdState, with_set(["data", "metadata", "wal"])).actions)[:3]
    assert made == [f"create PersistentVolumeClaim ns/a-{name}-0" for name in ("wal", "metadata", "data")]


def test_an_osd_that_exists_gets_no_further_claim():
    assert targets(plan(with_its_osd(with_set(["data", "metadata"])), [claim("a-data-0")], [OSD]).actions) == []


def test_the_key_is_stored_before_the_volumes_are_encrypted():
    cluster = with_set(["data", "metadata"], encrypted=True)
    planned = plan(cluster, [claim("a-data-0"), claim("a-metadata-0")], [DATA, DB])
    assert targets(planned.actions)[-2:] == [
        "create Secret ns/rook-ceph-osd-encryption-key-a-data-0",
        "format /mnt/osd, /mnt/osd-db on claim a-data-0",
    ]
    assert [(order["encrypted"], order["share"]) for order in orders_in(planned)] == [(True, 0)]


@pytest.mark.parametrize(
    "disks",
    [
        [DATA, replace(DB, obstacle="holds xfs")],
        [DATA, replace(DB, label={"uuid": "uuid-0", "fsid": "", "finished": False, "role": "db"})],
        [DATA, replace(DB, label={"uuid": "theirs", "fsid": "", "finished": False, "role": "db"})],
        [replace(DATA, obstacle="cannot be read: the Secret with its encryption key is missing"), DB],
    ],
)
def test_nothing_is_formatted_and_no_key_is_made_unless_all_volumes_are_blank(disks):
    cluster = with_set(["data", "metadata"], encrypted=True)
    assert targets(plan(cluster, [claim("a-data-0"), claim("a-metadata-0")], disks).actions) == []


@pytest.mark.parametrize(
    ("size", "expandable", "warning"),
    [("20Gi", ["a-data-0"], ""), ("20Gi", [], "allowVolumeExpansion"), ("5Gi", [], "cannot shrink")],
)
def test_a_claim_follows_a_larger_template_if_its_class_lets_it(size, expandable, warning):
    planned = plan(
        with_its_osd(with_set(size=size)), [claim("a-data-0")], [OSD], expandable_claims=frozenset(expandable)
    )
    assert targets(planned.actions) == ([] if warning else ["expand PersistentVolumeClaim ns/a-data-0"])
    assert not warning or any(warning in each for each in planned.warnings)


@pytest.mark.parametrize(
    ("capacity", "grown_to", "restarts"), [("10Gi", 0, False), ("20Gi", 0, True), ("20Gi", 20 * GIB, False)]
)
def test_the_osd_restarts_once_when_its_volume_has_grown(capacity, grown_to, restarts):
    cluster = with_its_osd(with_set(size="20Gi"), grown_to=grown_to)
    planned = plan(cluster, [claim("a-data-0", "20Gi", capacity)], [OSD])
    assert ("restart osd-0" in targets(planned.all_actions)) is restarts


def weighed(cluster, **placement):
    cluster = edited(cluster, storage={"allowOsdCrushWeightUpdate": True})
    return weighing(with_its_osd(cluster, **placement), 0, 10 * 2**16 // 1024)


@pytest.mark.parametrize("surveyed_as", [11, None])
def test_a_volume_that_is_declared_larger_than_it_is_has_not_grown(surveyed_as):
    planned = plan(weighed(with_set()), [claim("a-data-0", capacity="11Gi")], [OSD], surveyed_as)
    assert targets(planned.all_actions) == []


@pytest.mark.parametrize(("size", "capacity"), [("10Gi", "10Gi"), ("20Gi", "10Gi"), ("20Gi", "20Gi")])
def test_the_plan_shows_the_new_weight_at_every_stage_of_the_growth(size, capacity):
    expandable = frozenset(["a-data-0"])
    planned = plan(
        weighed(with_set(size="20Gi")), [claim("a-data-0", size, capacity)], [OSD], expandable_claims=expandable
    )
    is_waiting_for_the_volume = size != capacity
    assert ("set the weight of osd.0 to 0.0195" in targets(planned.all_actions)) is not is_waiting_for_the_volume


def test_a_blank_volume_waits_for_its_claim_for_metadata():
    cluster = with_set(["data", "metadata"])
    made = targets(plan(cluster, [claim("a-data-0")], [DATA]).actions)
    assert made == ["create PersistentVolumeClaim ns/a-metadata-0"]
    leaving = claim("a-metadata-0")
    leaving["metadata"]["deletionTimestamp"] = "2027-01-01T00:00:00Z"
    assert targets(plan(cluster, [claim("a-data-0"), leaving], [DATA, DB]).actions) == []


def test_an_osd_that_lacks_a_templates_volume_is_named():
    warnings = plan(with_its_osd(with_set(["data", "metadata"])), [claim("a-data-0")], [OSD]).warnings
    assert any(warning.startswith("osd.0: no metadata found") for warning in warnings)
