"""Creating, changing and deleting pools."""

from types import SimpleNamespace

import pytest

from plugins.module_utils._ceph.services.block_pool import BlockPool
from plugins.module_utils._ceph.services.filesystem.step import Filesystem
from plugins.module_utils._ceph.services.step import ServiceRemoval
from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.kinds import Resource
from plugins.module_utils._core.objects import Ref
from plugins.module_utils._kube.live import Live
from tests.unit.ceph.services.support import (
    COPIES,
    FILES,
    answered,
    claiming,
    commands,
    removal,
    said,
    service,
    with_pools,
    with_records,
)
from tests.unit.ceph.world import running, with_osd
from tests.unit.support.small_cluster import SmallCluster

CLEAN = {"outdated": 0, "inactive": 0, "unclean": 0}


def test_a_pool_by_its_old_name_with_a_repeated_size():
    given = {"name": "device_health_metrics", "parameters": {"size": "3", "compression_mode": ""}, **COPIES}
    sent = [each["arguments"] for each in commands(BlockPool().plan(service(BlockPool, given)))]
    assert {each["pool"] for each in sent if "pool" in each} == {".mgr"}
    assert not [each for each in sent if each["prefix"] == "osd pool set"]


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


def settings_sent(given, last_set=None, **live):
    record = {"spec": given, "has_served": True, "pools": {"p": last_set or {}}}
    plan = BlockPool().plan(service(BlockPool, given, with_pools("p", **live), "p", record=record))
    sent = [command["arguments"] for command in commands(plan)]
    return {each.get("var") or each["field"]: each["val"] for each in sent if "val" in each}


@pytest.mark.parametrize(
    ("parameters", "last_set", "live", "expected"),
    [
        ({"target_size_bytes": "1G"}, {}, {"options": {"target_size_bytes": 2**30}}, {}),
        ({"target_size_bytes": "1G"}, {}, {"options": {"target_size_bytes": 10**9}}, {"target_size_bytes": "1G"}),
        ({"bulk": "true"}, {"bulk": "true"}, {}, {"bulk": "true"}),
        ({"pg_num": "32"}, {"pg_num": "32"}, {"pg_num": 8}, {}),
        ({"pg_num": "64"}, {"pg_num": "32"}, {"pg_num": 64}, {"pg_num": "64"}),
        ({}, {"bulk": "true"}, {"flags_names": "bulk"}, {"bulk": "false"}),
        ({}, {"compression_mode": "force"}, {"options": {"compression_mode": "force"}}, {"compression_mode": "unset"}),
        ({}, {"pg_autoscale_mode": "off"}, {}, {"pg_autoscale_mode": "on"}),
        ({}, {"pg_num": "32"}, {"pg_num": 32}, {}),
    ],
)
def test_a_parameter_is_set_when_it_differs_and_taken_back_when_it_is_dropped(parameters, last_set, live, expected):
    assert settings_sent({**COPIES, "parameters": parameters}, last_set, **live) == expected


def test_a_quota_is_set_and_lifted():
    assert settings_sent({**COPIES, "quotas": {"maxSize": "1Ki"}}, quota_max_objects=5) == {
        "max_bytes": "1024",
        "max_objects": "0",
    }


def test_data_moves_only_with_enable_crush_updates():
    moved = {**COPIES, "failureDomain": "osd"}
    with pytest.raises(Refusal, match="it needs enableCrushUpdates"):
        settings_sent(moved)
    assert settings_sent({**moved, "enableCrushUpdates": True}) == {"crush_rule": "p_default_osd"}


def test_a_pool_cannot_become_erasure_coded():
    with pytest.raises(Refusal, match="cannot change between replicated and erasure coded"):
        settings_sent({"erasureCoded": {"dataChunks": 2, "codingChunks": 1}})
