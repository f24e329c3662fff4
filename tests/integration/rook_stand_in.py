"""Real Ceph in objects of Rook's shape, with no program of Rook's. Its operator is a pod that sleeps."""

import base64
import json
import os
import struct
import uuid

from tests.integration import writers
from tests.integration.ceph_support import NAMESPACE
from tests.integration.support import eventually, get, open_schema, play_controller
from tests.lab.layout import NODES
from tests.lab.processes import kubectl
from tests.unit.support import rook_objects as rook

IMAGE = "localhost/lab/ceph:20"
OPERATOR_NAMESPACE = "rook-system"
STORE = "my-store"
BUCKET = "photos-5e9612d4"
CLAIMS_USER = "obc-app-photos-b5aa58bb"
CLAIM = "set1-data-2x7k2p"
HELM_RELEASE = "sh.helm.release.v1.rook-ceph.v1"
_KINDS = {"CephCluster": "cephclusters", "CephBlockPool": "cephblockpools", "CephNFS": "cephnfses"}
_KINDS |= {"CephObjectStore": "cephobjectstores", "CephObjectStoreUser": "cephobjectstoreusers"}
_OVERRIDE = """[global]
osd_pool_default_size = 2
osd_pool_default_pg_num = 4
osd_pool_default_pg_autoscale_mode = off
"""
_ADMIN_CAPS = "".join(f'caps {each} = "allow *"\n' for each in ("mon", "mgr", "osd", "mds"))


def new_key():
    """Of the type aes256k."""
    return base64.b64encode(struct.pack("<HIIH", 2, 1, 0, 32) + os.urandom(32)).decode()


def make(*bodies):
    """As the field manager that Rook is. Returns the first, as it was created."""
    listing = json.dumps({"apiVersion": "v1", "kind": "List", "items": bodies})
    created = kubectl("create", "--field-manager=rook", "-o", "json", "-f", "-", stdin=listing)
    return json.JSONDecoder().raw_decode(created)[0]


def make_ready(resource, phase="Ready"):
    created = make(resource)
    metadata = created["metadata"]
    play_controller(metadata.get("namespace", ""), f"{created['kind']}/{metadata['name']}", {"phase": phase})
    return created


def make_children(owner, *bodies):
    make(*(rook.owned(body, owner) for body in bodies))


def install_operator():
    definitions = [open_schema("ceph.rook.io", kind, plural) for kind, plural in _KINDS.items()]
    for kind, scope in (("ObjectBucketClaim", "Namespaced"), ("ObjectBucket", "Cluster")):
        definitions.append(open_schema("objectbucket.io", kind, f"{kind.lower()}s", scope))
        definitions[-1]["spec"]["versions"][0]["name"] = "v1alpha1"
    by_helm = {"meta.helm.sh/release-name": "rook-ceph", "meta.helm.sh/release-namespace": OPERATOR_NAMESPACE}
    release = rook.secret(HELM_RELEASE, OPERATOR_NAMESPACE, "helm.sh/release.v1", release="unread")
    make(
        *definitions,
        rook.with_metadata(rook.operator(OPERATOR_NAMESPACE, "localhost/lab/web:1"), annotations=by_helm),
        rook.with_metadata(release, labels={"owner": "helm", "name": "rook-ceph"}),
    )
    eventually(lambda: kubectl("wait", "--for=condition=Established", "crd", "--all"))


class StandIn:
    """A monitor, a manager, an OSD on a disk and one on a claim, a pool, a store, a bucket claim and an NFS server."""

    def __init__(self):
        self.fsid = str(uuid.uuid4())
        self.address = NODES["node-1"].address
        self._admin_key = new_key()
        make(*(rook.plain("Namespace", name, "") for name in (NAMESPACE, OPERATOR_NAMESPACE, "app")))
        install_operator()
        self.cluster = make_ready(self._cluster())
        self._start_monitor()
        self._start_manager_and_osds()
        self._make_store_and_bucket()
        make_ready(rook.resource("CephBlockPool", "replicapool", **rook.pool(2)))
        server = make_ready(rook.resource("CephNFS", "shares", server={"active": 1}))
        make_children(server, rook.plain("ConfigMap", "rook-ceph-nfs-shares-a", data={"config": "of the server"}))

    def shell(self, script):
        """Runs in the monitor's pod, whoever has made that."""
        sign_in = f"export CEPH_ARGS='-m {self.address} --key {self._admin_key} --keyring /dev/null'"
        pod = ("-n", NAMESPACE, "exec", "-i", "deploy/rook-ceph-mon-c", "-c", "mon")
        return kubectl(*pod, "--", "timeout", "120", "sh", "-e", stdin=f"{sign_in}\n{script}")

    def _cluster(self):
        device_set = {"name": "set1", "count": 1, "volumeClaimTemplates": [{"spec": rook.block_claim()}]}
        nodes = [{"name": "node-1", "devices": [{"name": "sdb"}], "resources": {}}]
        return rook.resource(
            "CephCluster",
            "rook-ceph",
            cephVersion={"image": IMAGE},
            dataDirHostPath="/var/lib/rook",
            network={"provider": "host", "multiClusterService": {}},
            mon={"count": 1},
            mgr={},
            external={},
            storage={"nodes": nodes, "storageClassDeviceSets": [device_set], "store": {}},
        )

    def _start_monitor(self):
        """It is the third, as after two failovers."""
        monitor_key = new_key()
        admin = f"[client.admin]\nkey = {self._admin_key}\n{_ADMIN_CAPS}"
        mon_host = f"[v2:{self.address}:3300,v1:{self.address}:6789]"
        make_children(
            self.cluster,
            rook.identity(self.fsid, monitor_key, self._admin_key),
            rook.keyring_secret("rook-ceph-admin", admin),
            rook.keyring_secret("rook-ceph-mons", f'[mon.]\nkey = {monitor_key}\ncaps mon = "allow *"\n{admin}'),
            rook.secret("rook-ceph-config", mon_host=mon_host, mon_initial_members="c"),
            rook.endpoints({"c": self.address}, last_index=2),
            rook.plain("ConfigMap", "rook-config-override", data={"config": _OVERRIDE}),
            rook.monitor("c", IMAGE, self.fsid, "node-1", self.address),
        )
        eventually(lambda: self.shell("ceph --connect-timeout 5 fsid"))

    def _start_manager_and_osds(self):
        uuids = [str(uuid.uuid4()), str(uuid.uuid4())]
        new_osds = [f"""echo '{{"cephx_secret": "{new_key()}"}}' | ceph osd new {each} -i - >&2""" for each in uuids]
        manager = "ceph auth get-or-create mgr.a mon 'allow profile mgr' mds 'allow *' osd 'allow *'"
        keyring = self.shell("\n".join([*new_osds, manager]))
        make_children(
            self.cluster,
            rook.keyring_secret("rook-ceph-mgr-a", keyring),
            rook.manager("a", IMAGE),
            rook.claim("set1", "data", 2, "x7k2p"),
            rook.osd(0, uuids[0], IMAGE, self.fsid, "node-1", new_key()),
            rook.osd(1, uuids[1], IMAGE, self.fsid, "node-2", new_key(), claim=CLAIM),
        )
        self.shell("ceph osd pool create replicapool >&2; ceph osd pool application enable replicapool rbd >&2")
        eventually(lambda: json.loads(self.shell("ceph osd stat -f json"))["num_up_osds"] == 2)

    def _make_store_and_bucket(self):
        realm, group, zone = (f"--rgw-{part}={STORE}" for part in ("realm", "zonegroup", "zone"))
        user = f"--uid={CLAIMS_USER} --display-name={CLAIMS_USER} --max-buckets=1"
        keys = {"AWS_ACCESS_KEY_ID": os.urandom(10).hex(), "AWS_SECRET_ACCESS_KEY": os.urandom(20).hex()}
        with_keys = "--access-key={} --secret-key={}".format(*keys.values())
        commands = [
            f"realm create {realm}",
            f"zonegroup create --master {realm} {group}",
            f"zone create --master {realm} {group} {zone}",
            f"period update --commit {realm} {group} {zone}",
            f"user create {user} {with_keys} {realm} {group} {zone}",
        ]
        script = [f"radosgw-admin {command} >/dev/null" for command in commands]
        keyring = self.shell(
            "\n".join([*script, "ceph auth get-or-create client.rgw.my.store.a mon 'allow rw' osd 'allow rwx'"])
        )

        pools = {"metadataPool": rook.pool(2), "dataPool": rook.pool(2)}
        store = make_ready(rook.resource("CephObjectStore", STORE, gateway={"port": 80, "hostNetwork": False}, **pools))
        gateway = rook.gateway(STORE, IMAGE)
        make_children(
            store, rook.keyring_secret(f"rook-ceph-rgw-{STORE}-a", keyring), gateway, rook.gateway_service(gateway)
        )
        make_children(store, rook.plain("ConfigMap", f"rook-ceph-rgw-{STORE}-mime-types", data={"mime.types": ""}))

        claim, note = rook.bucket_claim("app", "photos", STORE, BUCKET, CLAIMS_USER)
        make(rook.bucket_class(STORE))
        make_ready(note, "Bound")
        told = rook.plain("ConfigMap", "photos", "app", data={"BUCKET_NAME": BUCKET})
        held = [
            rook.with_metadata(body, finalizers=["objectbucket.io/finalizer"])
            for body in (told, rook.secret("photos", "app", "Opaque", **keys))
        ]
        make_children(make_ready(claim, "Bound"), *held)
        kubectl("-n", NAMESPACE, "rollout", "status", f"deploy/rook-ceph-rgw-{STORE}-a", "--timeout=120s")
        eventually(lambda: writers.s3_client(*keys.values()).create_bucket(Bucket=BUCKET))


def ownership():
    """Whose each object is, by all that a take-over changes and a hand-back restores."""
    kinds = "deployments,services,secrets,configmaps,persistentvolumeclaims"
    found = {}
    for namespace in (NAMESPACE, OPERATOR_NAMESPACE, "app"):
        for body in get(namespace, kinds)["items"]:
            metadata = body["metadata"]
            marks = [metadata.get(key) for key in ("uid", "labels", "ownerReferences")]
            marks += [sorted(metadata.get("finalizers", ())), body.get("spec"), body.get("data")]
            found[body["kind"], namespace, metadata["name"]] = marks
    return found


def report_ready():
    play_controller(NAMESPACE, "cephcluster/rook-ceph", {"phase": "Ready", "message": "Cluster created successfully"})
