"""Creating, stopping and destroying an object store."""

import pytest

from plugins.module_utils._ceph.services.object_store import rgw_objects
from plugins.module_utils._ceph.services.object_store.step import ObjectStore
from plugins.module_utils._core.errors import Refusal
from tests.unit.ceph.services.support import (
    STORE,
    STORES_POOLS,
    TIMED_OUT,
    claiming,
    removal,
    said,
    service,
    store,
    with_pools,
)
from tests.unit.ceph.world import running, with_objects


def stores_removal(record, ceph=None, given=STORE, **fields):
    cluster = with_objects(
        with_pools(".rgw.root", *STORES_POOLS), [rgw_objects.deployment(running(), "s3", store(), {})]
    )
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


def test_a_preserved_store_is_not_taken_from_its_users():
    given = {**STORE, "preservePoolsOnDelete": True}
    with pytest.raises(Refusal, match="it has 1 buckets"):
        stores_removal({"has_realm": True}, {"bucket": said(["b"]), "user": said([])}, given)
    assert stores_removal({"has_realm": True}, {"bucket": said([]), "user": said([])}, given) == ["delete rgw-s3-a"]


def test_a_store_whose_record_is_older_than_its_deletion_gets_a_realm_again():
    subject = service(ObjectStore, STORE, name="s3", record={"spec": STORE, "has_realm": True}, extras={"secrets": {}})
    assert ObjectStore().plan(subject).actions[0].changes == {"has_realm": None}
