"""Which devices are read, which are written, and where their OSDs go in CRUSH."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest

from plugins.module_utils._ceph import identity, osd_objects, topology
from plugins.module_utils._ceph.disks import Disk
from plugins.module_utils._ceph.osd import OsdState, OsdStep
from plugins.module_utils._ceph.programs import block_devices, disk_preparation, disk_survey, osd_activation
from plugins.module_utils._ceph.surveys import Survey
from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._engine.probes import Phase, Probe
from tests.unit.ceph_world import NODES, decide, edited, remembering, reporting, running, with_objects

BIG = 10**10
BLANK = Disk("/dev/sdb", ["/dev/sdb"], BIG)
FOREIGN = replace(BLANK, label={"uuid": "0badcafe-1", "fsid": "theirs", "finished": True})


@pytest.fixture
def node(tmp_path, monkeypatch):
    """A made-up sysfs. It returns the devices that were opened, and which one holds the OSD can be set."""
    stacks = {
        "sda": {},
        "sdb": {},
        "rbd0": {},
        "dm-0": {"slave": "rbd0"},
        "dm-1": {"slave": "sda"},
        "md0": {"slave": "dm-0"},
        "loop0": {"backing": "/var/lib/kubelet/plugins/kubernetes.io/csi/volumeDevices/pvc-1/dev/2"},
        "loop1": {"backing": "/srv/osd.img"},
    }
    for name, stack in stacks.items():
        for folder in ("slaves", "queue", *(["loop"] if "backing" in stack else [])):
            (tmp_path / name / folder).mkdir(parents=True)
        (tmp_path / name / "size").write_text("20000000")
        (tmp_path / name / "queue/rotational").write_text("0")
        if "slave" in stack:
            (tmp_path / name / "slaves" / stack["slave"]).symlink_to(tmp_path / stack["slave"])
        if "backing" in stack:
            (tmp_path / name / "loop/backing_file").write_text(stack["backing"])
    seen = {"opened": [], "holder": ""}

    def read_label(path):
        seen["opened"].append(os.path.basename(path))
        return {"uuid": "wanted" if path == seen["holder"] else "other", "fsid": "ours", "finished": True}

    monkeypatch.setenv("ROOK_FSID", "ours")
    monkeypatch.setattr(block_devices, "device_names", lambda _listed: {i: [f"/dev/{n}"] for i, n in enumerate(stacks)})
    for module in (block_devices, disk_survey, osd_activation):
        monkeypatch.setattr(module, "sysfs", lambda number: tmp_path / list(stacks)[number])
    for module in (disk_survey, osd_activation):
        monkeypatch.setattr(module, "read_label", read_label)
    return seen


@pytest.mark.parametrize(
    ("holder", "last_known", "opened"),
    [
        ("/dev/sdb", "/dev/sdb", ["sdb"]),
        ("/dev/sda", "/dev/sdb", ["sdb", "sda", "sdb"]),
        ("", "/dev/sdb", ["sdb", "sda", "sdb"]),
        ("/dev/loop1", "/dev/loop0", ["sda", "sdb", "loop1"]),
        ("/dev/loop1", "", ["sda", "sdb", "loop1"]),
    ],
)
def test_an_osds_start_reads_nothing_that_ceph_may_back(node, holder, last_known, opened):
    node["holder"] = holder
    assert osd_activation.find_osd("wanted", last_known) == ([holder] if holder else [])
    assert node["opened"] == opened


def test_a_survey_opens_a_stacked_device_only_if_it_is_listed_and_local(node):
    found = {each["path"]: each["obstacle"] for each in disk_survey.survey(["/dev/loop1", "/dev/md0"])}
    assert found == {"/dev/sda": "", "/dev/sdb": "", "/dev/md0": "is not a local disk", "/dev/loop1": ""}
    assert node["opened"] == ["sda", "sdb", "loop1"]


def test_a_disk_behind_a_usb_port_is_known_as_one(node, tmp_path, monkeypatch):
    (port := tmp_path / "pci0000:00/usb2/2-1").mkdir(parents=True)
    monkeypatch.setattr(disk_survey, "sysfs", lambda _number: port / "sdb")
    (tmp_path / "sdb").rename(port / "sdb")
    assert disk_survey.describe(1, ["/dev/sdb"])["usb"]


def test_the_program_starts_from_its_config_map_as_the_kubelet_mounts_it(tmp_path):
    (version := tmp_path / "daytwo/..2026_01_01").mkdir(parents=True)
    for name, source in identity.programs(running())["data"].items():
        (version / name).write_text(source)
        (version.parent / name).symlink_to(version / name)
    command = [sys.executable, version.parent / "disks.py", "prepare", "[]"]
    done = subprocess.run(command, env={}, capture_output=True, text=True, check=False)
    assert done.stderr == "nothing is written: this Job was started without leave to prepare\n"


def test_ceph_volume_cannot_format_an_nvme_drive(tmp_path, monkeypatch):
    (real := tmp_path / "nvme").write_text("#!/bin/sh\nexit 0\n")
    real.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(disk_preparation.tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(disk_preparation, "write_configuration", lambda _options: None)
    assert subprocess.call(["nvme"]) == 0
    disk_preparation.prepare([])
    assert subprocess.call(["nvme"]) == 1


@pytest.mark.parametrize(
    ("label", "given_up", "expected"),
    [
        ({"uuid": "a", "fsid": "theirs", "finished": True}, "a", True),
        ({"uuid": "b", "fsid": "theirs", "finished": True}, "a", False),
        ({"uuid": "a", "fsid": "theirs", "finished": True}, "", False),
        ({"uuid": "a", "fsid": "ours", "finished": True}, "a", False),
        ({"uuid": "a", "fsid": "", "finished": True}, "a", False),
    ],
)
def test_the_job_erases_only_the_very_osd_that_was_given_up(monkeypatch, label, given_up, expected):
    monkeypatch.setenv("ROOK_FSID", "ours")
    assert disk_preparation.may_erase(label, {"given_up": given_up, "unfinished": "a"}) is expected


def plan_for(disk, confirmed=(), selection=None, cluster=None, nodes=None, **spec):
    storage = {"nodes": [{"name": "n3", **(selection or {"useAllDevices": True})}]}
    cluster = replace(edited(cluster or running(), storage=storage, **spec), nodes={**NODES, **(nodes or {})})
    return decide(OsdStep(), OsdState, cluster, fresh={"n3": Survey((disk,))}, confirmed_wipes=frozenset(confirmed))


def orders_in(plan):
    return [
        order
        for each in plan.actions
        if each.verb in ("format", "wipe")
        for order in osd_objects.orders_of(each.means.wanted)
    ]


WIPING = {"cleanupPolicy": {"wipeDevicesFromOtherClusters": True}}


def test_a_foreign_disk_is_listed_with_the_confirmation_that_wipes_it():
    plan = plan_for(FOREIGN, **WIPING)
    assert orders_in(plan) == []
    assert any("add -e confirm_wipe=n3/sdb/0badcafe" in each for each in plan.warnings)
    confirmed = plan_for(FOREIGN, ["n3/sdb/0badcafe"], **WIPING)
    assert str(confirmed.actions[-1]).startswith("wipe and format /dev/sdb on n3")
    assert [order["given_up"] for order in orders_in(confirmed)] == ["0badcafe-1"]


@pytest.mark.parametrize(
    ("disk", "confirmed", "spec"),
    [
        (FOREIGN, "n3/sdb/0badcafe", {}),
        (FOREIGN, "n3/sdb/11111111", WIPING),
        (FOREIGN, "n2/sdb/0badcafe", WIPING),
        (FOREIGN, "", WIPING),
        (replace(FOREIGN, obstacle="is in use"), "n3/sdb/0badcafe", WIPING),
        (replace(FOREIGN, obstacle="holds xfs"), "n3/sdb/0badcafe", WIPING),
        (replace(FOREIGN, label={**FOREIGN.label, "fsid": "fsid"}), "n3/sdb/0badcafe", WIPING),
        (replace(FOREIGN, label={**FOREIGN.label, "fsid": ""}), "n3/sdb/0badcafe", WIPING),
    ],
)
def test_nothing_else_is_wiped(disk, confirmed, spec):
    assert orders_in(plan_for(disk, [confirmed], **spec)) == []


@pytest.mark.parametrize(("confirmed", "is_deleted"), [(["n3/sdb/0badcafe"], False), ([], True)])
def test_a_wipe_that_has_not_started_stops_with_its_confirmation(confirmed, is_deleted):
    job = plan_for(FOREIGN, ["n3/sdb/0badcafe"], **WIPING).actions[-1].means.wanted
    cluster = edited(running(), storage={"nodes": [{"name": "n3", "useAllDevices": True}]}, **WIPING)
    state = {"stored": {"n3": Survey((FOREIGN,), preparing=True)}, "jobs": {"n3": Probe(job, Phase.PENDING)}}
    plan = decide(OsdStep(), OsdState, cluster, confirmed_wipes=frozenset(confirmed), **state)
    assert any(action.verb == "delete" for action in plan.actions) is is_deleted


@pytest.mark.parametrize("stored", [{}, {"n3": Survey((FOREIGN,))}])
def test_the_plan_shows_a_confirmed_wipe_before_the_disks_are_looked_at_again(stored):
    cluster = edited(running(), storage={"nodes": [{"name": "n3", "useAllDevices": True}]}, **WIPING)
    state = {"stored": stored, "task": "new", "rescan": True, "confirmed_wipes": frozenset(["n3/sdb/0badcafe"])}
    plan = decide(OsdStep(), OsdState, cluster, **state)
    assert orders_in(plan) == []
    assert "n3/sdb/0badcafe is wiped" in plan.unverified
    assert any(str(each).startswith("wipe and format /dev/sdb on n3") for each in plan.later) is bool(stored)


@pytest.mark.parametrize("phase", [Phase.RUNNING, Phase.LOST])
@pytest.mark.parametrize("left_over", ["survey", "wipe"])
def test_the_plan_shows_a_confirmed_wipe_behind_the_job_of_a_killed_run(left_over, phase):
    cluster = edited(running(), storage={"nodes": [{"name": "n3", "useAllDevices": True}]}, **WIPING)
    jobs = {
        "survey": osd_objects.job(cluster, "n3", [], []),
        "wipe": plan_for(FOREIGN, ["n3/sdb/0badcafe"], **WIPING).actions[-1].means.wanted,
    }
    state = {
        "stored": {"n3": Survey((FOREIGN,), preparing=left_over == "wipe")},
        "jobs": {"n3": Probe(jobs[left_over], phase)},
    }
    plan = decide(OsdStep(), OsdState, cluster, confirmed_wipes=frozenset(["n3/sdb/0badcafe"]), **state)
    assert [each.target for each in plan.later if each.verb == "wipe"] == ["and format /dev/sdb on n3"]
    assert "n3" in plan.unverified


def test_a_confirmation_without_the_field_is_named():
    assert any("confirm_wipe has no effect" in each for each in plan_for(FOREIGN, ["n3/sdb/0badcafe"]).warnings)


def test_a_usb_disk_is_used_only_when_listed():
    stick = replace(BLANK, usb=True)
    assert orders_in(plan_for(stick)) == []
    assert len(orders_in(plan_for(stick, selection={"devices": [{"name": "sdb"}]}))) == 1


@pytest.mark.parametrize(("version", "is_fragile"), [((19, 2, 0), True), ((19, 2, 3), True), ((19, 2, 4), False)])
def test_early_squid_makes_osds_without_elastic_shared_blobs(version, is_fragile):
    cluster = remembering(running(), images={"old": {"version": version, "pinned": "old"}})
    relabelled = [
        {
            **body,
            "metadata": {
                **body["metadata"],
                "labels": {**body["metadata"]["labels"], "ceph-version": "{}.{}.{}-0".format(*version)},
            },
        }
        for body in cluster.all_daemons
    ]
    plan = plan_for(BLANK, cluster=reporting(with_objects(cluster, relabelled), versions={}))
    (order,) = orders_in(plan)
    assert order["options"] == ({"bluestore_elastic_shared_blobs": "false"} if is_fragile else {})
    assert any("can crash for good" in each for each in plan.warnings) is is_fragile


ZONE, REGION, RACK = "topology.kubernetes.io/zone", "topology.kubernetes.io/region", "topology.rook.io/rack"


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ({ZONE: "a", REGION: "a"}, "'a' is a region for n3 and a zone for n3"),
        ({ZONE: "a.1", RACK: "a-1"}, "'a-1' is a zone for n3 and a rack for n3"),
        ({ZONE: "n3"}, "'n3' is a host for n3 and a zone for n3"),
        ({RACK: "n0"}, "'n0' is a host in CRUSH and a rack for n3"),
        ({ZONE: "default"}, "'default' is a root in CRUSH and a zone for n3"),
    ],
)
def test_labels_that_crush_cannot_hold_are_refused_before_the_format(labels, expected):
    with pytest.raises(Refusal, match=expected):
        plan_for(BLANK, nodes={"n3": replace(NODES["n3"], labels=labels)})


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


def test_a_survey_of_the_first_release_is_still_read():
    stored = '{"disks": [{"path": "/dev/sdb", "names": ["/dev/sdb"], "bytes": 1, "label": null, "obstacle": ""}]}'
    assert Survey.of(json.loads(stored)).disks == (Disk("/dev/sdb", ["/dev/sdb"], 1),)
