"""File systems that a rebuilt store has lost, and buckets that Rook has named."""

from dataclasses import replace

import pytest

from plugins.module_utils._ceph.lifecycle.recovery import buckets, filesystems, progress, services
from plugins.module_utils._ceph.lifecycle.recovery.filesystems import KnownIds
from plugins.module_utils._ceph.lifecycle.recovery.progress import Progress, Stage
from plugins.module_utils._ceph.model.admin import Reply, refuse_unguarded
from plugins.module_utils._ceph.record.service import BucketBinding
from plugins.module_utils._ceph.services.filesystem.step import Filesystem
from plugins.module_utils._ceph.spec.services.object_store import BucketClaimSpec
from plugins.module_utils._core.errors import NotNow, Refusal
from plugins.module_utils._core.objects import Ref
from plugins.module_utils._core.resources import typed
from tests.unit.ceph import world
from tests.unit.ceph.lifecycle.recovery.remains import texts
from tests.unit.ceph.services.support import COPIES, FILES, TIMED_OUT, service

ONE_RANK = Reply(-1, "", "error stat-ing fs-metadata/mds1_inotable: (2) No such file or directory")
TAGS = {
    "older-metadata": {"metadata": "older"},
    "fs-metadata": {"metadata": "fs"},
    "fs-data0": {"data": "fs"},
    "fs-data1": {"data": "fs"},
}


def cluster_with(tags=None, on_the_map=()):
    pools = [
        {"pool": number, "pool_name": name, "application_metadata": {"cephfs": tag}}
        for number, (name, tag) in enumerate((TAGS if tags is None else tags).items(), 1)
    ]
    return world.reporting(world.running(), osd_map={"pools": pools}, mds_map={"filesystems": list(on_the_map)})


def filesystem(cluster=None, reply=ONE_RANK, **spec):
    given = {**FILES, "dataPools": [COPIES, COPIES], **spec}
    return service(Filesystem, given, cluster or cluster_with(), name="fs", answers={"second rank": reply})


def mapped(name, fscid, is_joinable):
    return {"id": fscid, "mdsmap": {"fs_name": name, "data_pools": [3], "flags_state": {"joinable": is_joinable}}}


@pytest.mark.parametrize(
    ("known", "fscid"),
    [
        (KnownIds(), 2),
        (KnownIds(in_volumes={"older": 2}), 3),
        (KnownIds(in_an_old_store={"fs": 4}), 4),
        (KnownIds(in_volumes={"fs": 5}, in_an_old_store={"fs": 4}), 5),
        (KnownIds(given={"fs": 6}, in_volumes={"fs": 5}), 6),
    ],
)
def test_a_file_system_comes_back_over_its_pools_with_its_old_id(known, fscid):
    (creation,) = filesystems.recreation(filesystem(), known)
    assert creation.commands[0]["arguments"] == {
        "prefix": "fs new",
        "format": "json",
        "fs_name": "fs",
        "metadata": "fs-metadata",
        "data": "fs-data0",
        "fscid": fscid,
        "force": True,
        "recover": True,
    }


def test_a_file_system_that_ceph_has_or_never_had_is_left_to_its_own_step():
    for cluster in (cluster_with(on_the_map=[mapped("fs", 2, is_joinable=True)]), cluster_with(tags={})):
        assert filesystems.recreation(filesystem(cluster), KnownIds()) == filesystems.opening(filesystem(cluster)) == []


@pytest.mark.parametrize(
    ("lost", "error", "message"),
    [
        (filesystem(reply=Reply(0, "size 34", "")), Refusal, "has had several ranks"),
        (filesystem(reply=TIMED_OUT), NotNow, "the metadata pool of fs to answer"),
        (
            filesystem(dataPools=[{"name": "other", **COPIES}]),
            Refusal,
            "its files are in the pools fs-metadata, fs-data0",
        ),
        (filesystem(cluster_with(on_the_map=[mapped("new", 7, is_joinable=True)])), Refusal, "has its old id 7"),
    ],
)
def test_what_keeps_a_file_system_off_the_map(lost, error, message):
    with pytest.raises(error, match=message):
        filesystems.recreation(lost, KnownIds(in_volumes={"fs": 7}))


@pytest.mark.parametrize(("tag", "first"), [({"data": "fs"}, ["osd pool application rm"]), ({}, [])])
def test_its_further_pools_come_before_its_servers_even_after_a_run_that_took_only_the_tag(tag, first):
    cluster = cluster_with({**TAGS, "fs-data1": tag}, on_the_map=[mapped("fs", 2, is_joinable=False)])
    (start,) = filesystems.opening(filesystem(cluster))
    assert [command["arguments"]["prefix"] for command in start.commands] == [*first, "fs add_data_pool", "fs set"]
    refuse_unguarded(start.commands)


def test_a_recovery_is_not_over_while_a_file_system_is_off_the_map():
    note = progress.config_map(world.running(), Progress(Stage.STARTING))
    unfinished = services.LastStep().plan(world.with_objects(cluster_with(), [note]))
    assert (unfinished.is_done, len(unfinished.warnings)) == (True, 2)
    finished = services.LastStep().plan(world.with_objects(cluster_with(tags={}), [note]))
    assert texts(finished.actions) == ["delete ConfigMap ns/rook-ceph-recovery (the recovery is over)"]


CLAIM = Ref("ObjectBucketClaim", "app", "photos")
USUAL = BucketBinding("ns", "s3", "photos-0123456789", retain=False)
FIRST = {"bucket": "photos-first", "owner": "obc-app-photos-11111111-2222-3333-4444-555555555555"}
SECOND = {"bucket": "photos-second", "owner": "obc-app-photos-66666666-2222-3333-4444-555555555555"}
OF_A_LONGER_NAME = {"bucket": "other", "owner": "obc-app-photos-raw-11111111-2222-3333-4444-555555555555"}


def binding(listing, **spec):
    given = {"storageClassName": "c", **(spec or {"generateBucketName": "photos"})}
    return buckets.old_binding(CLAIM, typed(CLAIM, given, BucketClaimSpec).spec, USUAL, listing)


def test_a_claim_finds_the_bucket_and_the_user_that_rook_has_named():
    assert binding([OF_A_LONGER_NAME, FIRST]) == replace(USUAL, bucket="photos-first", user=FIRST["owner"])
    assert binding([FIRST, SECOND], bucketName="photos-second").user == SECOND["owner"]


def test_a_bucket_of_our_own_naming_wins():
    assert binding([FIRST, {"bucket": USUAL.bucket, "owner": "obc-app.photos"}]) == USUAL
    assert binding([OF_A_LONGER_NAME]) == USUAL


def test_a_claim_gets_no_bucket_by_a_guess():
    with pytest.raises(Refusal, match="the buckets photos-first, photos-second"):
        binding([FIRST, SECOND])
    with pytest.raises(NotNow, match="to list its buckets"):
        binding(None)
