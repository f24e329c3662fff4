"""One bootstrap that is killed again and again, on disks that are not all blank. The tests run in order."""

import contextlib
import hashlib
import os
import stat
import time
from pathlib import Path

import pytest

from tests.integration import ceph_support as support
from tests.integration.ceph_support import NAMESPACE, ceph
from tests.integration.plan_check import play
from tests.integration.support import eventually, example, four_runs, names, ok, secret
from tests.lab import audit, nodes
from tests.lab.layout import NODES
from tests.lab.playbooks import command, start
from tests.lab.processes import kubectl, run

pytestmark = pytest.mark.long

# What the run has just printed, and whether its workers die with it.
KILLS = [
    ("create Secret rook-ceph/rook-ceph-mon ", True),
    ("create Service rook-ceph/rook-ceph-mon-b", False),
    ("waiting for the monitors|create Deployment rook-ceph/rook-ceph-mgr", False),
    ("format /dev/", True),
    ("a new password", False),
]
OCCUPIED = [("node-1", "sdc"), ("node-2", "sdc"), ("node-4", "sdb")]


def loop(node, disk):
    return nodes.loop_device(NODES[node], disk)


def fingerprint(node, disk):
    """Of every byte. The file behind a disk is sparse, and zeros count the same whether they are stored or not."""
    digest, block = hashlib.sha256(), 4096
    run("blockdev", "--flushbufs", loop(node, disk))
    with (
        NODES[node].disk_file(disk).open("rb", buffering=0) as file,
        contextlib.suppress(OSError),
    ):  # past the last data
        position = 0
        while True:
            position = file.seek(position, os.SEEK_DATA)
            if (data := file.read(block)) != bytes(block):
                digest.update(str(position).encode() + data)
            position += block
    return digest.hexdigest()


def partition(node, disk):
    device = loop(node, disk)
    run("sfdisk", "--no-reread", "--no-tell-kernel", device, stdin="label: gpt\n,\n")
    run("partx", "--update", device)
    name = f"{Path(device).name}p1"
    major, minor = map(int, Path(f"/sys/class/block/{name}/dev").read_text().split(":"))
    root = nodes.root_of(NODES[node])
    os.mknod(root / "dev" / name, stat.S_IFBLK | 0o600, os.makedev(major, minor))
    (root / f"dev/{disk}1").symlink_to(name)
    (root / f"run/udev/data/b{major}:{minor}").touch()


@pytest.fixture(scope="module")
def manifest():
    cluster = example("ceph/cluster.yaml")
    cluster["spec"] |= {
        "network": {"connections": {"encryption": {"enabled": True}}},
        "labels": {"all": {"team": "storage"}},
        "annotations": {"osd": {"note": "costs $(5) 'each'"}},
        "resources": {"osd-fast": {"limits": {"memory": "3Gi"}}},
        "placement": {"mon": {"tolerations": [{"key": "dedicated", "operator": "Exists"}]}},
        "storage": {
            "nodes": [
                {"name": "node-1", "useAllDevices": True},
                {"name": "node-2", "deviceFilter": "^sd[bc]$"},
                {
                    "name": "node-3",
                    "devices": [
                        {"name": "/dev/disk/by-id/lab-node-3-sdb", "config": {"deviceClass": "fast"}},
                        {"name": "sdx"},
                    ],
                },
                {"name": "node-4", "devices": [{"name": "sdb"}, {"name": "sdc"}]},
            ]
        },
    }
    return cluster


@pytest.fixture(scope="module")
def fingerprints():
    run("mkfs.ext4", "-q", loop("node-1", "sdc"))
    run("sfdisk", "--no-reread", "--no-tell-kernel", loop("node-2", "sdc"), stdin="label: gpt\n,\n")
    with open(loop("node-4", "sdb"), "r+b") as disk:  # only the second copy of a label, as after a careless wipe
        disk.seek(2**30)
        disk.write(b"bluestore block device\n11111111-2222-3333-4444-555555555555\n")
    kubectl("label", "node", "node-3", "topology.kubernetes.io/zone=east", "topology.rook.io/rack=rack.1")
    found = [fingerprint(*disk) for disk in OCCUPIED]
    assert len({*found, fingerprint("node-4", "sdc")}) == 4, "the fingerprint must tell disks apart"
    return found


def has_ended(pid):
    status = Path(f"/proc/{pid}/stat")
    return not status.exists() or status.read_text().rpartition(") ")[2][0] == "Z"


@pytest.fixture(scope="module")
def last_run(manifest, fingerprints):
    fsids = set()
    for pattern, whole_tree in KILLS:
        killed = start(command("apply", manifests=[manifest])).read_until(pattern)
        workers = killed.kill(whole_tree)
        mark = audit.mark()
        assert workers
        eventually(lambda: all(map(has_ended, workers)))  # noqa: B023
        late = [request for request in audit.requests_since(mark) if request.is_write]
        assert len(late) <= 2, f"more than a write and a renewal in flight: {late}"
        fsids.add(secret(NAMESPACE, "rook-ceph-mon")["fsid"])
    finished = ok(play("apply", manifests=[manifest]))
    assert fsids == {ceph("fsid")["fsid"]}
    return finished


def test_the_next_run_finishes_with_no_orphan(last_run, manifest):
    support.assert_healthy(monitors=3, osds=4)
    assert support.write_object() == support.read_object()
    assert support.dashboard_login() == 201
    assert len(names(NAMESPACE, "deployments", "-l", "app=rook-ceph-osd")) == 4
    assert names(NAMESPACE, "jobs,leases") == []
    assert ok(play("apply", manifests=[manifest])).writes == []


def test_occupied_disks_keep_every_byte_and_are_named(last_run, fingerprints):
    assert [fingerprint(*disk) for disk in OCCUPIED] == fingerprints
    assert [
        tuple(each[key] for key in ("node", "device", "reason"))
        for each in last_run.stats["daytwo_status"][0]["skipped_disks"]
    ] == [
        ("node-1", "/dev/sdc", "holds ext4"),
        ("node-2", "/dev/sdc", "has a partition table"),
        ("node-3", "/dev/sdx", "does not exist"),
        ("node-4", "/dev/sdb", "holds an OSD of another Ceph cluster"),
    ]


def test_the_specs_settings_reach_ceph_and_the_pods(last_run):
    (pod,) = support.pods("device-class=fast")
    osd_id = pod["metadata"]["labels"]["ceph-osd-id"]
    assert ceph("osd", "crush", "class", "ls-osd", "fast") == [int(osd_id)]
    assert ceph("osd", "find", osd_id)["crush_location"] == {
        "root": "default",
        "zone": "east",
        "rack": "rack-1",
        "host": "node-3",
    }
    assert pod["spec"]["containers"][0]["resources"]["limits"] == {"memory": "3Gi"}
    assert (pod["metadata"]["labels"]["team"], pod["metadata"]["annotations"]["note"]) == (
        "storage",
        "costs $(5) 'each'",
    )
    assert ceph("tell", f"osd.{osd_id}", "config", "get", "ms_cluster_mode") == {"ms_cluster_mode": "secure"}
    addresses = [each["public_addrs"] for each in ceph("mon", "dump")["mons"] + ceph("osd", "dump")["osds"]]
    assert {address["type"] for each in addresses for address in each["addrvec"]} == {"v2"}


def test_an_osd_is_found_after_its_disk_changed_names(last_run, manifest, fingerprints):
    devices = nodes.root_of(NODES["node-1"]) / "dev"
    (devices / "sdb").rename(devices / "swap")
    (devices / "sdc").rename(devices / "sdb")
    (devices / "swap").rename(devices / "sdc")
    first, second = (devices / Path(loop("node-1", disk)).name for disk in ("sdb", "sdc"))
    first.rename(devices / "swap")
    second.rename(first)
    (devices / "swap").rename(second)
    kubectl("-n", NAMESPACE, "delete", "pod", "-l", "topology-location-host=node-1")
    assert ok(play("apply", manifests=[manifest])).actions == ["store the state of node-1's disks"]
    support.assert_healthy(monitors=3, osds=4)
    assert fingerprint("node-1", "sdc") == fingerprints[0]


def test_a_partition_becomes_an_osd_even_if_its_preparation_is_cut_short(last_run, manifest):
    partition("node-3", "sdc")
    manifest["spec"]["storage"]["nodes"][2]["devices"].append({"name": "sdc1"})
    assert "format /dev/sdc1 on node-3" in ok(play("apply", "--check", manifests=[manifest])).output
    beginning = start(command("apply", manifests=[manifest], wait_ready=False))
    # The moment at which ceph-volume has taken an id and not yet finished the disk. Asking Ceph would take too long.
    deadline = time.monotonic() + 120
    while not nodes.processes_with(NODES["node-3"], b"--mkfs"):
        assert time.monotonic() < deadline, "ceph-volume never began with the disk"
    nodes.kill_processes(NODES["node-3"], b"disks.py\0format")
    beginning.finish()
    finished = ok(play("apply", manifests=[manifest]))
    assert "purge osd.4 (it never got a disk)" in finished.output
    support.assert_healthy(monitors=3, osds=5)


def test_a_disk_that_was_wiped_since_is_taken(last_run, manifest):
    run("wipefs", "--all", loop("node-2", "sdc"))
    check = ok(play("apply", "--check", manifests=[manifest]))
    assert "would format /dev/sdc on node-2" in check.output
    four_runs([manifest], conditional=True)
    support.assert_healthy(monitors=3, osds=6)
