"""Deleting pools, file systems, stores, users and clients looks at all that it destroys."""

import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from plugins.module_utils._ceph import mds, rgw
from plugins.module_utils._ceph.admin import Reply
from plugins.module_utils._ceph.block_pool import BlockPool
from plugins.module_utils._ceph.client import Client
from plugins.module_utils._ceph.filesystem import Filesystem
from plugins.module_utils._ceph.object_store import ObjectStore
from plugins.module_utils._ceph.object_users import BucketClaim, ObjectUser
from plugins.module_utils._ceph.service_daemons import DependantsState, MetadataServerStep
from plugins.module_utils._ceph.service_step import ServiceRemoval, ServiceStep
from plugins.module_utils._ceph.spec_filesystem import MetadataServer
from plugins.module_utils._ceph.subvolume_group import SubVolumeGroup
from plugins.module_utils._core.errors import NotNow, Refusal
from plugins.module_utils._core.objects import Ref, encoded
from plugins.module_utils._core.resources import Resource
from plugins.module_utils._engine.record import Record, record_secret
from plugins.module_utils._kube.live import Live
from tests.unit.ceph_world import (
    NODES,
    decide,
    reporting,
    running,
    sessions,
    targets,
    upgraded,
    with_objects,
    with_osd,
)
from tests.unit.small_cluster import SmallCluster, manifest
from tests.unit.test_ceph_services import COPIES, FILES, STORE, service, store, with_store

STORES_POOLS = [f"s3.rgw.{each}" for each in ("control", "meta", "log", "otp", "buckets.index", "buckets.non-ec")]
STORES_POOLS += ["s3.rgw.buckets.data"]
CLAIM = {"storageClassName": "c", "bucketName": "own"}
BINDING = {"namespace": "ns", "store": "s3", "bucket": "own", "retain": False}
SERVER = mds.deployment(running(), "fs", MetadataServer(active_count=1), "fs-a")
TIMED_OUT = Reply(-110, "", "timed out")


def said(value):
    return Reply(0, json.dumps(value), "")


def with_pools(*names, cluster=None, **fields):
    usual = {"type": 1, "size": 3, "min_size": 2, "crush_rule": 0, "options": {}, "application_metadata": {"rbd": {}}}
    pools = [{**usual, "pool": number, "pool_name": name, **fields} for number, name in enumerate(names, 1)]
    cluster = cluster or running()
    rules = [{**rule, "rule_name": "usual"} for rule in cluster.report.crush["rules"]]
    return reporting(cluster, osd_map={"pools": pools}, crush={**cluster.report.crush, "rules": rules})


def with_records(cluster, **records):
    refs = {name: Ref(kind, "ns", name) for name, (kind, _values) in records.items()}
    return replace(cluster, dependants={refs[name]: Record(refs[name], records[name][1]) for name in records})


def with_filesystem(cluster, data_pools=(2,), state="up:active"):
    mds_map = {"fs_name": "fs", "metadata_pool": 1, "data_pools": list(data_pools), "max_mds": 1, "up": {}}
    mds_map["info"] = {"1": {"name": "fs-a", "state": state}}
    return reporting(cluster, mds_map={"filesystems": [{"mdsmap": mds_map}]})


def answered(kind, subject, ceph, removing=True):
    """Ceph answers just what the kind asks, from `ceph`. Pools are empty unless it says otherwise."""
    for questions in (kind.questions, kind.further_questions):
        answers = {
            key: ceph.get(key, said([]) if key.startswith("objects") else TIMED_OUT)
            for key in questions(subject, removing)
        }
        subject = replace(subject, answers={**subject.answers, **answers})
    return subject


def removal(kind, given, cluster, name, record, ceph=None, **fields):
    subject = service(kind, given, cluster, name, record={"spec": given, **record}, **fields)
    plan = kind().removal(answered(kind(), subject, ceph or {}))
    return targets([*plan.actions, *plan.later])


def claiming(*pools):
    return {"pools": {name: {} for name in pools}}


def stores_removal(record, ceph=None, given=STORE, **fields):
    cluster = with_objects(with_pools(".rgw.root", *STORES_POOLS), [rgw.deployment(running(), "s3", store(), {})])
    record = {**claiming(*STORES_POOLS), **record}
    return removal(ObjectStore, given, cluster, "s3", record, ceph, extras={"pods": 0}, **fields)


@pytest.mark.parametrize("pool", ["buckets.data", "buckets.index", "meta"])
@pytest.mark.parametrize("listing", [said(["an object"]), TIMED_OUT])
def test_a_store_that_is_half_adopted_keeps_pools_with_data(pool, listing):
    with pytest.raises(Refusal, match=f"the pool s3.rgw.{pool} .*confirm_delete=CephObjectStore/ns/s3"):
        stores_removal({}, {f"objects in s3.rgw.{pool}": listing})
    assert len(stores_removal({}, confirmed=True)) == 1 + len(STORES_POOLS)


def test_an_empty_store_goes_with_its_bookkeeping():
    ceph = {"bucket": said([]), "user": said(["dashboard"]), "objects in s3.rgw.log": said(["gc.0"])}
    assert stores_removal({"has_realm": True}, ceph)[1:3] == ["delete the realm s3", "delete the pool s3.rgw.control"]
    with pytest.raises(Refusal, match=r"buckets\.data holds data"):
        stores_removal({"has_realm": True}, {**ceph, "objects in s3.rgw.buckets.data": said(["of another realm"])})


def test_a_bucket_called_dashboard_is_a_bucket():
    with pytest.raises(Refusal, match="it has 1 buckets"):
        stores_removal({"has_realm": True}, {"bucket": said(["dashboard"]), "user": said(["dashboard"])})


def test_a_plan_counts_on_what_its_earlier_steps_delete():
    ceph = {"bucket": said(["b"]), "user": said(["u"])}
    gone = frozenset({"the bucket b of the store s3", "the user u of the store s3"})
    assert "delete the realm s3" in stores_removal({"has_realm": True}, ceph, gone_by_now=gone)


@pytest.mark.parametrize(
    ("ceph", "fields"),
    [
        ({"objects in p": said(["rbd_info", "rbd_trash", "rbd_directory", "rbd_children"] * 5)}, {}),
        ({}, {"pool_snaps": [{"name": "monday"}]}),
    ],
)
def test_a_pool_that_only_looks_empty_is_kept(ceph, fields):
    with pytest.raises(Refusal, match="not deleted: the pool p"):
        removal(BlockPool, COPIES, with_pools("p", **fields), "p", claiming("p"), ceph)
    assert removal(BlockPool, COPIES, with_pools("p"), "p", claiming("p"), {"objects in p": said(["rbd_info"])})


def test_a_pool_of_another_resource_is_neither_adopted_nor_deleted():
    cluster = with_records(
        with_pools("fs-metadata", "fs-data0", "blocks"), blocks=("CephBlockPool", claiming("blocks"))
    )
    mistaken = {**FILES, "preservePoolNames": True, "dataPools": [COPIES, {"name": "blocks", **COPIES}]}
    with pytest.raises(Refusal, match="the pool blocks belongs to the CephBlockPool blocks"):
        Filesystem().plan(service(Filesystem, mistaken, cluster, "fs", adopted=True))
    # An earlier release may have stored such a claim.
    record = claiming("fs-metadata", "fs-data0", "blocks")
    for given in (mistaken, FILES):
        assert "delete the pool blocks" not in removal(Filesystem, given, cluster, "fs", record, confirmed=True)
    accepting = Filesystem().plan(service(Filesystem, FILES, cluster, "fs", record=record)).actions[0]
    assert list(accepting.changes["pools"]) == ["fs-metadata", "fs-data0"]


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


def test_there_is_no_plan_for_a_service_that_ceph_cannot_be_asked_about():
    cluster = with_filesystem(with_pools("p"), state="up:replay")
    group = service(SubVolumeGroup, {"filesystemName": "fs"}, cluster, record={"spec": {}}, extras={"csi": None})
    assert ServiceRemoval(SubVolumeGroup()).decide(None, group).blind == "the file system fs to answer"
    cluster = reporting(cluster, managers=replace(cluster.report.managers, available=False))
    pool = service(BlockPool, {"replicated": {"size": 1}}, cluster, "p", record={"spec": COPIES, **claiming("p")})
    for step in (ServiceStep(BlockPool()), ServiceRemoval(BlockPool())):
        assert step.decide(None, pool).blind == "a manager to become active"


def test_the_plan_that_starts_a_file_system_again_names_the_managers_restart():
    cluster = reporting(running(), mds_map={"filesystems": [{"mdsmap": {"fs_name": "fs", "max_mds": 0}}]})
    plan = SubVolumeGroup().plan(service(SubVolumeGroup, {"filesystemName": "fs"}, cluster, extras={"csi": None}))
    assert (targets(plan.later)[0], bool(plan.unverified)) == ("restart the active manager", True)


def test_a_plan_knows_that_a_deleted_resource_lets_go_of_its_pools():
    cluster = with_records(with_pools("p"), fs=("CephFilesystem", claiming("p")))
    assert removal(BlockPool, COPIES, cluster, "p", claiming("p")) == []
    (forgetting,) = cluster.dependants[Ref("CephFilesystem", "ns", "fs")].forget()
    gone = frozenset(forgetting.removes)
    assert removal(BlockPool, COPIES, cluster, "p", claiming("p"), gone_by_now=gone) == ["delete the pool p"]


def test_a_pool_that_no_record_claims_is_said_to_stay():
    live = Live(SmallCluster(), ["ns"])
    live.once(("cluster", "ns"), lambda: with_pools("p"))
    context = SimpleNamespace(warnings=[])
    for name in ("p", "never-made"):
        ServiceRemoval(BlockPool()).observe(Resource(Ref("CephBlockPool", "ns", name), None, {}), live, context)
    (warning,) = context.warnings
    assert "the pool p stays, because no record says that it is ours" in warning


def test_a_preserved_store_is_not_taken_from_its_users():
    given = {**STORE, "preservePoolsOnDelete": True}
    with pytest.raises(Refusal, match="it has 1 buckets"):
        stores_removal({"has_realm": True}, {"bucket": said(["b"]), "user": said([])}, given)
    assert stores_removal({"has_realm": True}, {"bucket": said([]), "user": said([])}, given) == ["delete rgw-s3-a"]


def claims_removal(buckets, **fields):
    ceph = {"user": said({"keys": []}), "buckets": buckets, "bucket": said({"usage": {}})}
    return removal(BucketClaim, CLAIM, with_store(), "c", {}, ceph, extras=BINDING, **fields)


@pytest.mark.parametrize("confirmed", [False, True])
def test_a_claim_takes_no_other_bucket_with_it(confirmed):
    assert claims_removal(said(["own"]), confirmed=confirmed) == ["delete the S3 user obc-ns.c"]
    with pytest.raises(Refusal, match="also owns the buckets linked"):
        claims_removal(said(["own", "linked"]), confirmed=confirmed)
    with pytest.raises(NotNow, match="to list the buckets"):
        claims_removal(TIMED_OUT, confirmed=confirmed)


def test_a_user_is_not_called_deleted_while_its_store_has_no_record():
    with pytest.raises(Refusal, match="no record tells of it"):
        removal(ObjectUser, {"store": "s3"}, with_pools(*STORES_POOLS), "u", {})


@pytest.mark.parametrize("note", [Reply(-2, "", ""), Reply(0, "another-namespace", "")])
def test_a_record_in_a_tenants_namespace_gives_no_one_elses_user(note):
    given, cluster = {"store": "s3", "clusterNamespace": "ns"}, with_store(allowUsersInNamespaces=["*"])
    ceph = {"user": said({"keys": []}), "buckets": said([]), "owner": note}
    forged = service(ObjectUser, given, cluster, "u", namespace="app", record={"spec": given})
    with pytest.raises(Refusal, match="the S3 user u already exists and is not ours"):
        ObjectUser().plan(answered(ObjectUser(), forged, ceph, removing=False))
    assert removal(ObjectUser, given, cluster, "u", {}, ceph, namespace="app", confirmed=True) == []
    ours = {**ceph, "owner": Reply(0, "app", "")}
    assert removal(ObjectUser, given, cluster, "u", {}, ours, namespace="app")[0] == "delete the S3 user u"


@pytest.mark.parametrize(("clients", "reason"), [({"client.c": 2}, "2 clients use"), (None, "not every monitor")])
def test_a_clients_key_goes_only_when_nobody_is_seen_to_use_it(clients, reason):
    def deletion(connected):
        return removal(
            Client, {"caps": {"mon": "allow r"}}, running(), "c", {}, {"auth": said([{"key": "k"}]), **connected}
        )

    assert deletion(sessions({"client.other": 1})) == ["delete client.c"]
    with pytest.raises(Refusal, match=reason):
        deletion(sessions(clients))


def test_a_client_that_may_be_cut_off_keeps_its_key():
    def deletion(cluster):
        subject = service(Client, {"caps": {"mon": "allow r"}}, cluster)
        return Client().removal(answered(Client(), subject, {"auth": said([{"key": "k"}]), **sessions({})}))

    assert "reconnect" in deletion(reporting(running(), quorum_seconds=1)).waiting_for
    with pytest.raises(Refusal, match="n5 is not ready"):
        deletion(replace(running(), nodes={**NODES, "n5": replace(NODES["n5"], ready=False)}))


def stored(ref, **values):
    return {**record_secret(ref), "data": encoded({key: json.dumps(value) for key, value in values.items()})}


@pytest.mark.parametrize("wish", [True, "true", "yes"])
def test_a_wish_to_keep_the_data_counts_before_it_is_applied(wish):
    ref = Ref("CephFilesystem", "ns", "fs")
    live = Live(SmallCluster(stored(ref, spec=FILES)), ["ns"])
    given = Resource(ref, None, {"preserveFilesystemOnDelete": wish})
    assert ServiceRemoval(Filesystem())._as_accepted(given, live).spec.preserve_filesystem_on_delete


def test_a_claim_and_a_user_take_the_lease_of_their_cluster():
    claim, user = service(BucketClaim, CLAIM, namespace="app"), service(ObjectUser, {"store": "s3"}, namespace="app")
    records = (
        stored(claim.ref, spec=CLAIM, binding=BINDING),
        stored(user.ref, spec={"store": "s3", "clusterNamespace": "ns"}),
    )
    live = Live(SmallCluster(*records), ["app"])
    for kind, subject in ((BucketClaim(), claim), (ObjectUser(), user)):
        for step in (ServiceStep(kind), ServiceRemoval(kind)):
            resource = Resource(subject.ref, subject.spec, subject.given_spec)
            assert step.lease_by_looking(resource, live) == Ref("Lease", "ns", "daytwo-ceph")


def test_a_claim_without_its_record_does_not_start_on_an_empty_bucket():
    published = manifest("v1", "ConfigMap", "c", data={"BUCKET_NAME": "earlier"})
    subject = service(BucketClaim, CLAIM, with_store(), "c", extras=BINDING, existing={Ref.of(published): published})
    with pytest.raises(Refusal, match="it was bound to the bucket earlier"):
        BucketClaim().plan(subject)


def test_a_store_whose_record_is_older_than_its_deletion_gets_a_realm_again():
    subject = service(ObjectStore, STORE, name="s3", record={"spec": STORE, "has_realm": True}, extras={"secrets": {}})
    assert ObjectStore().plan(subject).actions[0].changes == {"has_realm": None}


def test_an_upgrade_does_not_leave_behind_daemons_whose_record_is_gone():
    cluster = with_objects(upgraded(), [SERVER])
    with pytest.raises(Refusal, match="adopt=CephFilesystem/ns/fs"):
        decide(MetadataServerStep(), DependantsState, cluster)


CLEAN = {"outdated": 0, "inactive": 0, "unclean": 0}


def shrinking(size, cluster=None, groups=None, objects=("an object",), **fields):
    given = {"replicated": {"size": size}}
    record = {"spec": given, "has_served": True, **claiming("p")}
    subject = service(BlockPool, given, with_pools("p", cluster=cluster), "p", record=record, **fields)
    ceph = {"groups of p": said(CLEAN if groups is None else groups), "objects in p": said(objects)}
    return BlockPool().plan(answered(BlockPool(), subject, ceph, removing=False))


@pytest.mark.parametrize(
    ("state", "reason"),
    [
        ({"cluster": with_osd(running(), 0, up=False)}, "osd.0 to be up or out"),
        ({"groups": {**CLEAN, "unclean": 2}}, "2 placement groups to be clean"),
        ({"groups": {**CLEAN, "outdated": 1}}, "to report"),
        ({"groups": {}}, "to report"),
    ],
)
def test_a_pool_loses_copies_only_while_the_others_are_whole(state, reason):
    assert list(map(str, shrinking(2).actions)) == ["update the pool p (drops 1 of the 3 copies of its data)"]
    plan = shrinking(2, **state)
    assert not plan.actions
    assert reason in plan.waiting_for


def test_one_copy_of_data_needs_consent():
    with pytest.raises(Refusal, match="confirm_change=CephBlockPool/ns/p"):
        shrinking(1)
    assert shrinking(1, change_is_confirmed=True).actions
    assert shrinking(1, objects=()).actions


def test_a_size_can_be_lowered_to_what_fits():
    (update,) = shrinking(1, running(host_count=1), groups={**CLEAN, "inactive": 8, "unclean": 8}).actions
    assert str(update) == "update the pool p"
    one_host_lost = with_osd(with_osd(running(), 0, up=False, is_in=False), 1, up=False, is_in=False)
    assert shrinking(2, one_host_lost, groups={**CLEAN, "unclean": 8}).actions
