"""A cluster with data of every kind, the disasters that befall it, and the proof that the data is back."""

import hashlib
import json
import random
import shutil
import uuid
from dataclasses import dataclass, replace

from tests.integration import writers
from tests.integration.ceph_support import NAMESPACE, ceph, pods, toolbox
from tests.integration.plan_check import play
from tests.integration.support import eventually, example, get, names, ok, secret
from tests.lab import control_plane, lifecycle, nodes
from tests.lab.layout import HUB, MAIN, NODES
from tests.lab.processes import kill_all_in, kubectl

CONFIRMED = {"confirm_restore": "CephCluster/rook-ceph/rook-ceph"}
FILES = """
import os, sys, cephfs
files = cephfs.LibCephFS(conffile="/etc/ceph/ceph.conf")
files.conf_set("client_permissions", "false")  # the toolbox is not root
files.mount(filesystem_name="myfs")
if sys.argv[1] == "write":
    file = files.open(sys.argv[2], "w", 0o644)
    files.write(file, sys.stdin.buffer.read(), 0)
    files.fsync(file, 0)
else:
    sys.stdout.buffer.write(files.read(files.open(sys.argv[2], "r"), 0, 2**22))
    sys.stdout.flush()
files.shutdown()
"""
OBJECTS = """
import hashlib, json, os, sys, rados
cluster = rados.Rados(conffile="/etc/ceph/ceph.conf")
cluster.connect()
pool = cluster.open_ioctx("replicapool")
for number in range(int(sys.argv[1])):
    pool.write_full(f"object-{number}", os.urandom(50_000))
names = [each.key for each in pool.list_objects()]
print(json.dumps({name: hashlib.sha256(pool.read(name, 2**22)).hexdigest() for name in names}))
"""


def resource(kind, name, **spec):
    metadata = {"name": name, "namespace": NAMESPACE}
    return {"apiVersion": "ceph.rook.io/v1", "kind": kind, "metadata": metadata, "spec": spec}


THREE = {"replicated": {"size": 3}}
POOL = resource("CephBlockPool", "replicapool", **THREE)
FILESYSTEM = resource(
    "CephFilesystem",
    "myfs",
    metadataPool=THREE,
    dataPools=[{"name": "first", **THREE}, {"name": "second", **THREE}],
    metadataServer={"activeCount": 1},
)
SERVICES = [
    POOL,
    FILESYSTEM,
    resource("CephObjectStoreUser", "my-user", store="my-store"),
    resource("CephClient", "backup", caps={"mon": "allow r"}),
    *(example(f"ceph-services/{name}.yaml") for name in ("store", "bucket-class", "bucket")),
]


def checksums_in_the_pool(new_objects=0):
    return json.loads(toolbox("python3", "-c", OBJECTS, str(new_objects)))


def write_file(path):
    content = random.Random(path).randbytes(300_000).hex()
    toolbox("python3", "-c", FILES, "write", path, stdin=content)
    return hashlib.sha256(content.encode()).hexdigest()


def checksum_of_file(path):
    return hashlib.sha256(toolbox("python3", "-c", FILES, "read", path).encode()).hexdigest()


def claims_bucket(name="photos"):
    """A client with the claim's keys, and its bucket."""
    keys = secret("app", name)
    client = writers.s3_client(keys["AWS_ACCESS_KEY_ID"], keys["AWS_SECRET_ACCESS_KEY"])
    return client, get("app", f"configmap/{name}")["data"]["BUCKET_NAME"]


def s3_secrets():
    return [secret("app", "photos"), secret(NAMESPACE, "rook-ceph-object-user-my-store-my-user")]


def fsid_at_the_new_monitors():
    # The toolbox's files follow the monitors with the kubelet's delay.
    kubectl("-n", NAMESPACE, "delete", "pod", "-l", "app=rook-ceph-tools")
    return eventually(lambda: ceph("fsid"))["fsid"]


def fscid():
    return ceph("fs", "get", "myfs")["id"]


@dataclass(frozen=True)
class Data:
    fsid: str
    objects: dict
    file: str
    s3_object: str
    s3_secrets: list

    @classmethod
    def write(cls):
        photo = writers.put(*claims_bucket(), random.Random("photo").randbytes(200_000))
        return cls(
            ceph("fsid")["fsid"], checksums_in_the_pool(new_objects=40), write_file("/file"), photo, s3_secrets()
        )

    def assert_is_back(self):
        assert fsid_at_the_new_monitors() == self.fsid
        assert len(self.objects) >= 40
        assert checksums_in_the_pool() == self.objects
        assert checksum_of_file("/file") == self.file
        assert s3_secrets() == self.s3_secrets
        assert writers.is_intact(*claims_bucket(), self.s3_object)
        assert write_file("/later") == checksum_of_file("/later")


def senders_numbers():
    """By these an OSD tells one sender's requests from another's. It drops a write whose numbers it has seen."""
    (server,) = ceph("fs", "get", "myfs")["mdsmap"]["info"].values()
    return server["incarnation"], server["gid"]


def assert_numbers_are_beyond(earlier):
    assert all(now > then for now, then in zip(senders_numbers(), earlier, strict=True))


def assert_converged(manifests):
    again = ok(play("apply", manifests=manifests))
    assert (again.changed, again.writes) == (0, []), again.output
    assert get(NAMESPACE, "configmap/rook-ceph-recovery") is None
    assert "noout" not in ceph("osd", "dump")["flags"]


def note_as_the_driver_does(pool, volume, *namespace):
    """Writes ceph-csi's journal for a new volume, and returns the name that the volume is to have in Ceph."""
    volume_uuid = str(uuid.uuid5(uuid.NAMESPACE_DNS, volume))
    rados = ("rados", "-p", pool, *namespace, "setomapval")
    toolbox(*rados, "csi.volumes.default", f"csi.volume.{volume}", volume_uuid)
    toolbox(*rados, f"csi.volume.{volume_uuid}", "csi.imagename", f"csi-vol-{volume_uuid}")
    return f"csi-vol-{volume_uuid}"


def monitors_folders():
    return sorted(folder for node in NODES.values() for folder in node.folder.glob("lib/rook/mon-*"))


def lose_every_store():
    stop_the_monitors()
    on_claims = [store for node in NODES.values() for store in node.folder.glob("volumes/*/data")]
    for store in (*monitors_folders(), *on_claims):
        shutil.rmtree(store)


def contents_of(folders):
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return {path: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


def lose_kubernetes(service_network):
    """Cuts every node's power, and starts a new control plane with an empty etcd."""
    for node in NODES.values():
        nodes.power_off(node)
    kill_all_in(HUB)
    nodes.remove_empty_cgroups()  # or each kubelet spends minutes on those of the dead containers
    shutil.rmtree(MAIN.folder / "etcd")
    control_plane.boot(replace(MAIN, service_network=service_network))
    control_plane.start_dns()
    for node in NODES.values():
        nodes.power_on(node)
    lifecycle.finish(MAIN, NODES.values())


def stop_the_monitors():
    for name in names(NAMESPACE, "deployments", "-l", "app=rook-ceph-mon"):
        kubectl("-n", NAMESPACE, "scale", f"deploy/{name}", "--replicas=0")
    eventually(lambda: not pods("app=rook-ceph-mon"))
