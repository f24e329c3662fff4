"""Ten faults that Rook's users have reported, each with the right behaviour.

The lab shows most of them on real Ceph too; here each is one decision.
"""

from dataclasses import replace

import pytest

from plugins.module_utils._ceph.model.admin import Reply
from plugins.module_utils._ceph.model.report import Check, Osd
from plugins.module_utils._ceph.mon import objects as mon_objects
from plugins.module_utils._ceph.osd.disks.disk import Disk
from plugins.module_utils._ceph.osd.disks.surveys import Survey
from plugins.module_utils._ceph.programs import osd_activation
from plugins.module_utils._ceph.record.monitor import Monitor
from plugins.module_utils._ceph.record.service import ServiceRecord
from plugins.module_utils._ceph.services.filesystem import mds, mds_objects
from plugins.module_utils._ceph.services.filesystem.step import Filesystem
from plugins.module_utils._ceph.services.service import Service
from plugins.module_utils._ceph.spec.services.filesystem import FilesystemSpec, MetadataServer
from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.objects import Ref
from plugins.module_utils._core.resources import typed
from plugins.module_utils._engine.record_keys import as_json
from tests.unit.ceph.world import (
    NEW,
    NODES,
    OLD,
    edited,
    monitors,
    osds,
    remembering,
    reporting,
    running,
    targets,
    upgraded,
    with_objects,
)


def test_17992_an_unreadable_device_hides_no_other_osd(tmp_path, monkeypatch):
    def read_label(path):
        if path == "/dev/sda":
            raise OSError("input/output error")
        return {"uuid": {"/dev/sdb": "another", "/dev/sdc": "wanted"}[path]}

    devices = list(enumerate([[f"/dev/sd{each}"] for each in "abc"]))
    monkeypatch.setattr(osd_activation, "sysfs", lambda _number: tmp_path)
    monkeypatch.setattr(osd_activation, "read_label", read_label)
    assert osd_activation.devices_holding("wanted", devices) == ["/dev/sdc"]


def test_17363_the_release_is_required_once_ceph_reports_it_in_whichever_run():
    lagging = reporting(upgraded(), versions={"mon": {NEW: 3}, "mgr": {NEW: 1}, "osd": {OLD: 1, NEW: 5}})
    assert targets(osds(lagging).actions) == []
    assert osds(lagging).waiting_for == f"every osd to report Ceph {NEW}"
    assert targets(osds(upgraded()).actions) == ["require the release squid of all OSDs"]


def test_16522_a_full_cluster_gets_its_new_disks_while_restarts_wait():
    cluster = edited(running(), labels={"osd": {"a": "b"}}, storage={"nodes": [{"name": "n3", "useAllDevices": True}]})
    full = reporting(cluster, checks=(Check("OSD_FULL", True, "full"),))
    blank = Disk("/dev/sdb", ["/dev/sdb"], 10**10)
    assert "format /dev/sdb on n3" in targets(osds(full, fresh={"n3": Survey((blank,))}).actions)

    prepared = replace(blank, label={"uuid": "new", "fsid": "fsid", "finished": True})
    full = reporting(full, osds={**full.report.osds, 6: Osd(6, "new", up=False, never_started=True)})
    assert targets(osds(full, fresh={"n3": Survey((prepared,))}).actions) == ["create osd-6"]


def test_10650_a_failover_that_was_cut_short_goes_on_and_shares_no_address():
    cluster = reporting(running(), quorum=("a", "b"))
    marked = [as_json(replace(each, retiring=each.name == "c")) for each in cluster.monitors]
    (action,) = monitors(remembering(cluster, monitors=marked), settle=True).actions
    assert action.reason == "mon.d on n3"

    successor = Monitor("d", "n3", "n3", True, False, "10.0.0.3")
    four = remembering(cluster, monitors=[*marked, as_json(successor)], monitors_named=4)
    assert targets(monitors(four, settle=True).actions) == ["create mon-d"]
    joined = with_objects(four, [mon_objects.deployment(four, successor)])
    joined = reporting(joined, monitors=tuple("abcd"), quorum=tuple("abd"))
    assert targets(monitors(joined, settle=True).actions) == ["remove mon.c"]


def test_6206_a_monitor_keeps_its_network_and_is_replaced_by_failover():
    plan = monitors(edited(running(), network={"provider": ""}))
    assert targets(plan.actions) == ["retire mon.a"]
    assert [each for each in targets(plan.later) if "retire" in each] == ["retire mon.b", "retire mon.c"]


def test_14945_another_file_systems_standbys_do_not_hold_up_an_upgrade():
    def ranks(name):
        active = {"name": f"{name}-a", "state": "up:active"}
        return {"mdsmap": {"fs_name": name, "max_mds": 1, "in": [0], "up": {"0": 1}, "info": {"1": active}}}

    spec, old = MetadataServer(active_count=1, active_standby=True), running()
    daemons = [
        mds_objects.deployment(old, name, spec, f"{name}-{letter}") for name in ("one", "two") for letter in "ab"
    ]
    keys = [
        {"kind": "Secret", "metadata": {"name": f"rook-ceph-mds-one-{letter}-keyring", "namespace": "ns"}}
        for letter in "ab"
    ]
    standbys = [{"name": f"{name}-b", "state": "up:standby"} for name in ("one", "two")]
    cluster = with_objects(upgraded(), [*daemons, *keys])
    cluster = reporting(cluster, mds_map={"filesystems": [ranks("one"), ranks("two")], "standbys": standbys})
    assert targets(mds.plan(cluster, "one", spec, {}).actions) == ["restart mds-one-b"]


@pytest.mark.parametrize(("served", "expected"), [("ab", []), ("a", ["update mds-one-b", "update mds-one-c"])])
def test_14945_a_respawning_daemon_stays_old_beside_two_ranks_unless_one_needs_it(served, expected):
    spec = MetadataServer(active_count=3)
    objects = [mds_objects.deployment(running(), "one", spec, f"one-{letter}") for letter in "abc"]
    objects += [
        {"kind": "Secret", "metadata": {"name": f"rook-ceph-mds-one-{letter}-keyring", "namespace": "ns"}}
        for letter in "abc"
    ]
    info = {letter: {"name": f"one-{letter}", "state": "up:active"} for letter in served}
    shrinking = {"fs_name": "one", "max_mds": 1, "in": [0, 1], "up": dict.fromkeys(served), "info": info}
    cluster = reporting(with_objects(upgraded(), objects), mds_map={"filesystems": [{"mdsmap": shrinking}]})
    assert sorted(targets(mds.plan(cluster, "one", spec, {}).actions)) == expected


def test_6492_no_file_system_is_made_over_used_metadata():
    ref, pool = Ref("CephFilesystem", "ns", "fs"), {"replicated": {"size": 3}}
    given = {"metadataPool": pool, "dataPools": [pool], "metadataServer": {"activeCount": 1}}
    service = Service(
        ref=ref,
        spec=typed(ref, given, FilesystemSpec).spec,
        given_spec=given,
        cluster=running(),
        record=ServiceRecord(ref),
        answers={"objects in fs-metadata": Reply(0, '["1.00000000"]', "")},
    )
    with pytest.raises(Refusal, match="a new one would bury its files"):
        Filesystem().plan(service)


def test_7968_a_reused_id_does_not_start_the_old_disk():
    cluster = reporting(running(), osds={**running().report.osds, 3: Osd(3, "another-uuid")})
    assert targets(osds(cluster).actions) == ["delete osd-3"]


def test_3872_a_pool_that_can_never_spare_an_osd_is_named():
    cluster = edited(running(), labels={"osd": {"a": "b"}})
    strict = reporting(cluster, osd_map={"pools": [{"pool_name": "strict", "size": 2, "min_size": 2, "crush_rule": 0}]})
    with pytest.raises(Refusal, match="the pool strict has size 2 and min_size 2"):
        osds(strict)


def test_12375_a_drain_is_noticed_although_every_placement_group_is_clean():
    cluster = edited(running(), disruptionManagement={"managePodBudgets": True})
    cluster = replace(cluster, healing=True, nodes={**NODES, "n1": replace(NODES["n1"], cordoned=True)})
    evicted = reporting(cluster, osds={**cluster.report.osds, 2: Osd(2, "uuid-2", up=False, device_class="hdd")})
    _note, flag, *_watcher, budget = osds(evicted).actions
    assert str(flag) == "set the flag noout on n1"
    assert budget.wanted["spec"]["maxUnavailable"] == 0
    assert budget.wanted["spec"]["selector"]["matchExpressions"][1]["values"] == ["n1"]
