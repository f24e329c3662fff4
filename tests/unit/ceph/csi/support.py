"""A small Kubernetes with accepted Ceph clusters in it, and the classes and volumes that name them."""

import json

from plugins.module_utils._ceph.csi.deployment.step import DriverStep
from plugins.module_utils._ceph.csi.step import CsiStep
from plugins.module_utils._ceph.record.monitor import Monitor
from plugins.module_utils._core.objects import Ref, encoded, merged
from plugins.module_utils._engine.record import record_secret
from plugins.module_utils._engine.record_keys import as_json
from plugins.module_utils._kube.ownership import owner_labels
from tests.unit.ceph.world import IMAGES
from tests.unit.support.applying_cluster import ApplyingCluster
from tests.unit.support.small_cluster import manifest

RBD, CEPHFS = "ns.rbd.csi.ceph.com", "ns.cephfs.csi.ceph.com"
READY = {"conditions": [{"type": "Ready", "status": "True"}]}
AES_KEY = "AQAAAAAAAAAAABAAAAAAAAAAAAAAAAAAAAAAAA=="


def cluster_wide(api_version, kind, name, **content):
    return merged({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}}, content)


def ceph_cluster(namespace="ns", **spec):
    spec = {
        "cephVersion": {"image": "old"},
        "mon": {"count": 1},
        "storage": {"useAllNodes": True, "deviceFilter": "^sd"},
        **spec,
    }
    return manifest("ceph.rook.io/v1", "CephCluster", "c", namespace, spec=spec)


def storage_class(name="block", driver=RBD, cluster_id="ns", secrets_in="ns", **parameters):
    kind = "cephfs" if "cephfs" in driver else "rbd"
    for use, role in (("provisioner", "provisioner"), ("controller-expand", "provisioner"), ("node-stage", "node")):
        parameters.setdefault(f"csi.storage.k8s.io/{use}-secret-name", f"rook-csi-{kind}-{role}")
        parameters.setdefault(f"csi.storage.k8s.io/{use}-secret-namespace", secrets_in)
    parameters = {"clusterID": cluster_id, **({"fsName": "fs"} if kind == "cephfs" else {"pool": "p"}), **parameters}
    parameters = {key: value for key, value in parameters.items() if value is not None}
    return cluster_wide("storage.k8s.io/v1", "StorageClass", name, provisioner=driver, parameters=parameters)


def volume(name="pv", driver=RBD, claim="data", **attributes):
    source = {"driver": driver, "volumeAttributes": {"clusterID": "ns", **attributes}}
    spec = {"csi": source, "claimRef": {"namespace": "app", "name": claim}}
    return cluster_wide("v1", "PersistentVolume", name, spec=spec, status={"phase": "Bound" if claim else "Released"})


def node(name, ready=True, **changes):
    return merged(cluster_wide("v1", "Node", name, status=READY if ready else {}), changes)


class Kubernetes(ApplyingCluster):
    """No monitor has a pod, so Ceph itself is never asked."""

    def __init__(self, *bodies, nodes=("n0", "n1"), **options):
        super().__init__(*(node(each) if isinstance(each, str) else each for each in nodes), *bodies, **options)
        self.accept(ceph_cluster())

    def accept(self, cluster, address="10.0.0.1", **record):
        ref = Ref.of(cluster)
        self.add(cluster_wide("v1", "Namespace", ref.namespace))
        self.remove("Secret", "rook-ceph-spare-record")
        monitor = Monitor("a", "n0", "n0", on_host=False, msgr2_only=False, address=address)
        values = {"spec": cluster["spec"], "images": IMAGES, "monitors": [as_json(monitor)], "monitors_named": 1}
        values |= {"pulling": {"image": "old", "secrets": []}, **record}
        self.add({**record_secret(ref), "data": encoded({key: json.dumps(value) for key, value in values.items()})})

        def own(kind, name, part, **content):
            body = manifest("apps/v1" if kind == "Deployment" else "v1", kind, name, ref.namespace, **content)
            self.add(merged(body, {"metadata": {"labels": owner_labels(ref, part)}}))

        identity = {"fsid": "f", "mon-secret": AES_KEY, "ceph-username": "client.admin", "ceph-secret": AES_KEY}
        own("Secret", "rook-ceph-mon", "keys", data=encoded(identity))
        for name in ("rbd-node", "rbd-provisioner", "cephfs-node", "cephfs-provisioner"):
            user = {"userID": f"csi-{name}", "userKey": AES_KEY, "adminID": f"csi-{name}", "adminKey": AES_KEY}
            own("Secret", f"rook-csi-{name}", "keys", data=encoded(user))
        labels = {"ceph_daemon_type": "mon", "ceph_daemon_id": "a"}
        pod = {"spec": {"containers": []}}
        own("Deployment", "rook-ceph-mon-a", "mon", metadata={"labels": labels}, spec={"template": pod})

    def step(self, step, manifests=None, check=False, **params):
        result = self.run(step, manifests or [ceph_cluster()], check, wait_ready=False, **params)
        lines = [f"{each['action']} {each['target']}" for each in result.get("plan", ())]
        return {**result, "actions": [line for line in lines if not line.startswith("store ")]}

    def feed(self, manifests=None, **params):
        return self.step(CsiStep(), manifests, **params)

    def deploy(self, manifests=None, **params):
        return self.step(DriverStep(), manifests, **params)

    def get_object(self, kind, namespace, name):
        return next((body for body in self.objects.values() if Ref.of(body) == (kind, namespace, name)), None)

    def names(self, kind):
        return sorted(body["metadata"]["name"] for body in self.objects.values() if body["kind"] == kind)

    def entries(self, name="rook-ceph-csi-config", key="config.json", namespace="ns"):
        listed = json.loads(self.get_object("ConfigMap", namespace, name)["data"][key])
        return {entry["clusterID"]: entry for entry in listed}

    def pod_spec(self, kind, name):
        return self.find(kind, name)["spec"]["template"]["spec"]
