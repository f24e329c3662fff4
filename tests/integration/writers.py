"""Clients that keep writing, and afterwards read back every write that was acknowledged."""

import hashlib
import json

import boto3
import botocore.config

from tests.integration.ceph_support import NAMESPACE, service_address
from tests.integration.support import create, eventually, secret
from tests.lab.processes import kubectl

POD = "client"
# Runs in Ceph's image, with the CSI users' keys. Each acknowledged write leaves a line in the journal.
PROGRAM = """
import hashlib, itertools, json, os, sys, time
import cephfs, rados

service, mode = sys.argv[1:]
settings = {"mon_host": os.environ["mon_host"], "key": os.environ[service + "_userKey"], "keyring": os.devnull}
user = os.environ[service + "_userID"]
if service == "rbd":
    cluster = rados.Rados(rados_id=user, conf=settings)
    cluster.connect()
    pool = cluster.open_ioctx("replicapool")
    write, read = pool.write_full, lambda name: pool.read(name, 2**20)
else:
    files = cephfs.LibCephFS(auth_id=user, conf=settings)
    files.mount(filesystem_name="myfs")

    def write(name, data):
        file = files.open("/" + name, "w", 0o644)
        files.write(file, data, 0)
        files.fsync(file, 0)
        files.close(file)

    def read(name):
        return files.read(files.open("/" + name, "r"), 0, 2**20)

if mode == "write":
    with open("/tmp/" + service, "a", buffering=1) as journal:
        for number in itertools.count():
            if os.path.exists("/tmp/stop"):
                break
            data = os.urandom(8192)
            write(f"written-{number}", data)
            journal.write(f"written-{number} {hashlib.sha256(data).hexdigest()}\\n")
            time.sleep(0.5)
    open(f"/tmp/{service}.done", "w").close()
else:
    entries = [line.split() for line in open("/tmp/" + service)]
    print(json.dumps([hashlib.sha256(read(name)).hexdigest() == checksum for name, checksum in entries]))
"""


def in_client(*command):
    return kubectl("-n", NAMESPACE, "exec", POD, "--", "timeout", "180", *command)


def start_client_pod():
    """It keeps the old Ceph throughout, as real clients do."""
    sources = [{"prefix": f"{each}_", "secretRef": {"name": f"rook-csi-{each}-node"}} for each in ("rbd", "cephfs")]
    monitors = {"name": "mon_host", "value": secret(NAMESPACE, "rook-ceph-config")["mon_host"]}
    container = {
        "name": POD,
        "image": "localhost/lab/ceph:18",
        "command": ["sleep", "1d"],
        "envFrom": sources,
        "env": [monitors],
    }
    create(
        {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": POD, "namespace": NAMESPACE},
            "spec": {"containers": [container]},
        }
    )
    kubectl("-n", NAMESPACE, "wait", "--for=condition=Ready", f"pod/{POD}")


def start_writing(service):
    in_client("sh", "-c", 'setsid -f python3 -c "$0" "$1" write >/tmp/$1.log 2>&1', PROGRAM, service)


def stop_and_read_back(service):
    in_client(
        "sh",
        "-c",
        "touch /tmp/stop; until [ -e /tmp/$0.done ]; do ! grep Error /tmp/$0.log >&2 || exit 1; sleep 1; done",
        service,
    )
    return json.loads(in_client("python3", "-c", PROGRAM, service, "read"))


POOL = {
    "apiVersion": "ceph.rook.io/v1",
    "kind": "CephBlockPool",
    "metadata": {"name": "replicapool", "namespace": NAMESPACE},
    "spec": {"replicated": {"size": 3}, "parameters": {"pg_num": "32"}},
}
# A pod's main process, so that it starts again after a power cut. Its journal is on the node.
LASTING_PROGRAM = """
import hashlib, json, os, sys, time, uuid
import rados

settings = {"mon_host": os.environ["mon_host"], "key": os.environ["userKey"], "keyring": os.devnull}
cluster = rados.Rados(rados_id=os.environ["userID"], conf=settings)
cluster.connect()
pool = cluster.open_ioctx("replicapool")
if sys.argv[1] == "read":
    entries = [line.split() for line in sys.stdin]
    found = {name: hashlib.sha256(pool.read(name, 2**20)).hexdigest() for name, _digest in entries}
    print(json.dumps([name for name, digest in entries if found[name] != digest]))
else:
    with open("/journal/acknowledged", "a", buffering=1) as journal:
        while True:
            name, data = uuid.uuid4().hex, os.urandom(8192)
            pool.write_full(name, data)
            journal.write(f"{name} {hashlib.sha256(data).hexdigest()}\\n")
            time.sleep(0.25)
"""


class LastingWriter:
    """Writes to the pool `replicapool` for as long as the lab lasts."""

    def __init__(self, node):
        self.journal = node.folder / "lib/writer/acknowledged"
        monitors = {"name": "mon_host", "valueFrom": {"secretKeyRef": {"name": "rook-ceph-config", "key": "mon_host"}}}
        container = {
            "name": "writer",
            "image": "localhost/lab/ceph:18",
            "command": ["python3", "-c", LASTING_PROGRAM, "write"],
            "envFrom": [{"secretRef": {"name": "rook-csi-rbd-node"}}],
            "env": [monitors],
            "volumeMounts": [{"name": "journal", "mountPath": "/journal"}],
        }
        spec = {
            "nodeName": node.name,
            "tolerations": [{"operator": "Exists"}],
            "containers": [container],
            "volumes": [{"name": "journal", "hostPath": {"path": "/var/lib/writer", "type": "DirectoryOrCreate"}}],
        }
        create(
            {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "writer", "namespace": NAMESPACE}, "spec": spec}
        )
        self.wait_for_more()

    def acknowledged(self):
        return self.journal.read_text().splitlines() if self.journal.exists() else []

    def wait_for_more(self):
        before = len(self.acknowledged())
        eventually(lambda: len(self.acknowledged()) > before + 2, 150)

    def damaged(self):
        """Reads back every write that was acknowledged. One that is missing raises."""
        reading = ("timeout", "120", "python3", "-c", LASTING_PROGRAM, "read")
        entries = "\n".join(self.acknowledged())
        return json.loads(kubectl("-n", NAMESPACE, "exec", "-i", "writer", "--", *reading, stdin=entries))


def s3_client(access_key, secret_key, url=None, verify=None):
    config = botocore.config.Config(
        s3={"addressing_style": "path"},
        proxies={},
        read_timeout=20,
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )
    url = url or f"http://{service_address('rook-ceph-rgw-my-store')}"
    keys = {"aws_access_key_id": access_key, "aws_secret_access_key": secret_key}
    return boto3.client("s3", endpoint_url=url, region_name="us-east-1", config=config, verify=verify, **keys)


def users_s3():
    keys = secret(NAMESPACE, "rook-ceph-object-user-my-store-my-user")
    return s3_client(keys["AccessKey"], keys["SecretKey"])


def put(s3, bucket, data):
    name = hashlib.sha256(data).hexdigest()
    s3.put_object(Bucket=bucket, Key=name, Body=data)
    return name


def is_intact(s3, bucket, name):
    return hashlib.sha256(s3.get_object(Bucket=bucket, Key=name)["Body"].read()).hexdigest() == name


def read_back_objects(s3, bucket, names):
    """A replaced gateway serves its open connections for a few seconds more, and then cuts them in mid-reply."""
    listing = ("-n", NAMESPACE, "get", "pods", "-l", "app=rook-ceph-rgw")
    eventually(lambda: not kubectl(*listing, "-o", "jsonpath={.items[*].metadata.deletionTimestamp}").strip())
    return [is_intact(s3, bucket, name) for name in names]
