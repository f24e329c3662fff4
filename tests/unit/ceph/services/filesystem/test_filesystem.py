"""Creating, stopping and destroying a file system."""

from dataclasses import replace

import pytest

from plugins.module_utils._ceph.services.filesystem.step import Filesystem
from plugins.module_utils._core.errors import NotNow, Refusal
from tests.unit.ceph.services.support import (
    FILES,
    SERVER,
    TIMED_OUT,
    answered,
    claiming,
    removal,
    said,
    service,
    with_filesystem,
    with_pools,
    with_records,
)
from tests.unit.ceph.world import (
    reporting,
    targets,
    with_objects,
)
from tests.unit.support.small_cluster import manifest


def test_a_file_system_is_as_empty_as_all_its_data_pools():
    cluster = with_filesystem(with_pools("fs-metadata", "fs-data0", "by-hand"), data_pools=(2, 3))
    record, ceph = claiming("fs-metadata", "fs-data0"), {"objects in fs-metadata": said(["1.0000"])}
    assert removal(Filesystem, FILES, cluster, "fs", record, ceph) == [
        "delete the file system fs",
        "delete the pool fs-metadata",
        "delete the pool fs-data0",
    ]
    with pytest.raises(Refusal, match="the pool by-hand holds data"):
        removal(Filesystem, FILES, cluster, "fs", record, {**ceph, "objects in by-hand": said(["a file"])})
    with pytest.raises(Refusal, match="the pool fs-metadata holds data"):  # adopted, and never this file system's
        removal(Filesystem, FILES, with_pools("fs-metadata", "fs-data0"), "fs", record, ceph)


def test_no_file_system_is_made_over_a_pool_that_cannot_be_read():
    subject = service(Filesystem, FILES, with_pools("fs-metadata", "fs-data0"), "fs", adopted=True)
    with pytest.raises(NotNow, match="the pool fs-metadata to answer"):
        Filesystem().plan(answered(Filesystem(), subject, {"objects in fs-metadata": TIMED_OUT}, removing=False))


@pytest.mark.parametrize(
    ("records", "ceph", "reason"),
    [
        (
            {"g": ("CephFilesystemSubVolumeGroup", {"spec": {"filesystemName": "fs"}})},
            {"groups": said([])},
            "g depends",
        ),
        ({}, {"groups": said([{"name": "csi"}]), "subvolumes in csi": said([{"name": "v"}])}, "holds 1 subvolumes"),
        ({}, {"groups": said([{"name": "csi"}])}, "cannot be read"),
        ({}, {"groups": said([]), "subvolumes in _nogroup": said([{"name": "v"}])}, "_nogroup of fs holds 1"),
        ({}, {}, "cannot be listed"),
    ],
)
def test_a_preserved_file_system_is_not_taken_from_its_users(records, ceph, reason):
    given = {**FILES, "preserveFilesystemOnDelete": True}
    cluster = with_records(with_filesystem(with_pools("fs-metadata", "fs-data0")), **records)
    cluster = with_objects(cluster, [SERVER])
    with pytest.raises(Refusal, match=reason):
        removal(Filesystem, given, cluster, "fs", {}, ceph)
    assert removal(Filesystem, given, cluster, "fs", {}, ceph, confirmed=True)[0] == "stop the file system fs"


def test_a_preserved_file_system_starts_only_when_its_old_daemons_are_gone():
    def plan(standbys=(), stopping=()):
        stopped = {"fs_name": "fs", "metadata_pool": 1, "data_pools": [2], "max_mds": 0, "info": {}}
        mds_map = {"filesystems": [{"mdsmap": stopped}], "standbys": [{"name": n, "state": ""} for n in standbys]}
        cluster = with_pools("fs-metadata", "fs-data0", application_metadata={"cephfs": {}})
        cluster = with_objects(cluster, [manifest("v1", "Secret", "rook-ceph-mds-fs-a-keyring")])
        record = {"spec": FILES, "has_served": True, **claiming("fs-metadata", "fs-data0")}
        subject = service(Filesystem, FILES, reporting(cluster, mds_map=mds_map), "fs", record=record)
        return Filesystem().plan(replace(subject, extras={"stopping": stopping}))

    assert targets(plan(standbys=["of-somebody-else"]).actions) == ["start the file system fs"]
    waiting = plan(standbys=["fs-a"], stopping=["fs-a"])
    assert (waiting.actions, waiting.waiting_for) == ((), "mds.fs-a to be gone")
    assert targets(plan(standbys=["fs-a"]).actions) == ["clear mds.fs-a from the map"]


def test_a_file_system_that_is_failing_over_may_be_in_use():
    cluster = with_objects(with_filesystem(with_pools("fs-metadata", "fs-data0"), state="up:reconnect"), [SERVER])
    with pytest.raises(Refusal, match="may be in use"):
        removal(Filesystem, {**FILES, "preservePoolsOnDelete": True}, cluster, "fs", {})
