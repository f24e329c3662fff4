"""Guards of removal, healing, pauses and maintenance."""

from dataclasses import replace

import pytest

from plugins.module_utils._ceph.admin import Reply
from plugins.module_utils._ceph.block_pool import BlockPool
from plugins.module_utils._ceph.maintenance import MaintenanceState, MaintenanceStep
from plugins.module_utils._ceph.names import DO_NOT_RECONCILE
from plugins.module_utils._ceph.object_users import BucketClaim
from plugins.module_utils._ceph.service_step import Service
from plugins.module_utils._ceph.spec_services import BlockPoolSpec
from plugins.module_utils._ceph.upgrade import UpgradeState, UpgradeStep
from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.objects import Ref, merged
from plugins.module_utils._core.resources import typed
from plugins.module_utils._engine.record import Record
from tests.unit.ceph_world import (
    NODES,
    decide,
    edited,
    monitors,
    osds,
    remembering,
    reporting,
    running,
    targets,
    upgraded,
    weighing,
    with_osd,
)

EVERYWHERE = {"storage": {"useAllNodes": True}}


def healing(cluster, **node_changes):
    nodes = {name: replace(node, **node_changes.get(name) or {}) for name, node in NODES.items()}
    return replace(
        cluster, healing=True, nodes={name: nodes[name] for name in nodes if node_changes.get(name, {}) is not None}
    )


def pool_service(given, record, cluster=None, **fields):
    ref = Ref("CephBlockPool", "ns", "p")
    spec = typed(ref, given, BlockPoolSpec).spec
    return Service(
        ref=ref, spec=spec, given_spec=given, cluster=cluster or running(), record=Record(ref, record), **fields
    )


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


def test_only_one_host_at_a_time_may_be_drained():
    cluster = remembering(edited(running(), disruptionManagement={"managePodBudgets": True}), maintenance="n0")
    actions = osds(healing(with_osd(cluster, 2, up=False), n1={"cordoned": True})).actions
    (budget,) = [each.wanted for each in actions if "Budget" in each.target]
    assert budget["spec"]["selector"]["matchExpressions"][1]["values"] == ["n0"]


def test_a_pause_shows_and_holds_even_for_a_daemon_that_is_down():
    cluster = remembering(upgraded(("mon", "mgr")), pause={"after": "mgr", "osds": 0})
    assert (list(osds(cluster).actions), osds(cluster).paused) == ([], True)
    assert not osds(with_osd(cluster, 0, up=False)).actions
    assert targets(osds(remembering(cluster, pause={"after": "osd", "osds": 1})).actions) == ["restart osd-0"]


def test_only_an_image_that_has_passed_the_guards_lifts_a_pause():
    cluster = remembering(upgraded(("mon",)), pause={"after": "mon", "osds": 0})
    assert not decide(UpgradeStep(), UpgradeState, edited(cluster, cephVersion={"image": "typo"})).actions
    assert [each.changes for each in decide(UpgradeStep(), UpgradeState, cluster).actions] == [{"pause": None}]


def test_an_approval_outlasts_the_stages_and_not_an_edit():
    def plan(cluster, approved=""):
        return decide(UpgradeStep(), UpgradeState, cluster, approved=approved)

    digest = plan(upgraded(())).details["planDigest"]
    assert digest[0].isalpha()
    (storing,) = plan(upgraded(()), digest).actions
    halfway = remembering(upgraded(("mon", "mgr")), **storing.changes)
    assert plan(halfway, digest).details["planDigest"] != digest
    for changed in (upgraded(("mon",)), edited(halfway, skipUpgradeChecks=True)):
        with pytest.raises(Refusal, match="the plan has changed"):
            plan(changed, digest)


def test_maintenance_and_an_upgrade_exclude_each_other():
    with pytest.raises(Refusal, match="an upgrade is under way"):
        decide(MaintenanceStep(), MaintenanceState, upgraded(("mon",)), hostname="n0", entering=True)
    with pytest.raises(Refusal, match="n0 is in maintenance"):
        monitors(remembering(upgraded(()), maintenance="n0"))


def test_a_monitor_with_rooks_label_is_not_failed_over():
    cluster = remembering(reporting(healing(running()), quorum=("a", "b")), out_of_quorum_since={"c": -1000})
    assert targets(monitors(cluster).actions) == ["retire mon.c"]
    body = merged(cluster.daemons("mon")["c"], {"metadata": {"labels": {DO_NOT_RECONCILE: ""}}})
    assert targets(monitors(replace(cluster, existing={**cluster.existing, Ref.of(body): body})).actions) == []


@pytest.mark.parametrize(
    ("stored", "expected"), [({"versions": ["20.2.4-0"]}, "cannot go back"), ({"key_generation": 1}, "aes256k")]
)
def test_a_restored_namespace_refuses_an_image_that_cannot_open_its_data(stored, expected):
    with pytest.raises(Refusal, match=expected):
        monitors(replace(remembering(running(), **stored), existing={}, report=None))


def test_an_unconfirmed_deletion_that_was_cut_short_looks_again():
    service = pool_service({"replicated": {"size": 3}}, {"deleting": True, "pools": {"p": {}}})
    assert "objects in p" in BlockPool().questions(service, removing=True)
    with pytest.raises(Refusal, match="holds data"):
        BlockPool().removal(replace(service, answers={"objects in p": Reply(0, '["new"]', "")}))


def test_a_bucket_that_cannot_be_read_counts_as_holding_data():
    answers = {"user": Reply(0, '{"keys": []}', ""), "buckets": Reply(0, '["b"]', ""), "bucket": Reply(-110, "", "")}
    extras = {"retain": False, "store": "s", "bucket": "b"}
    with pytest.raises(Refusal, match="the bucket b cannot be read"):
        BucketClaim().removal(pool_service({"replicated": {"size": 3}}, {}, answers=answers, extras=extras))


def test_a_dropped_min_size_goes_back_to_the_default():
    live = {**running().report.pools["p"], "min_size": 1, "type": 1, "options": {}, "application_metadata": {"rbd": {}}}
    given = {"replicated": {"size": 3}}
    record = {"spec": given, "pools": {"p": {"min_size": "1"}}}
    update, _note = (
        BlockPool().plan(pool_service(given, record, reporting(running(), osd_map={"pools": [live]}))).actions
    )
    assert [(each["arguments"]["var"], each["arguments"]["val"]) for each in update.commands] == [("min_size", "2")]


def test_a_heal_does_not_bring_back_the_spec_that_it_started_with():
    cluster = healing(running())
    plan = osds(remembering(cluster, spec={**cluster.given_spec, "skipUpgradeChecks": True}))
    assert (plan.actions, plan.paused) == ((), True)
