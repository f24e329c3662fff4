"""Objects of the shape that Rook 1.20 gives them, as far as a take-over reads them. Their pods can run real Ceph."""

import base64

NAMESPACE = "rook-ceph"
MANAGED = {"app.kubernetes.io/managed-by": "rook-ceph-operator", "rook_cluster": NAMESPACE}
KEYRING = "/etc/ceph/keyring-store/keyring"
_AS_CEPH = ["--setuser=ceph", "--setgroup=ceph"]
_MONITORS = {
    "name": "ROOK_CEPH_MON_HOST",
    "valueFrom": {"secretKeyRef": {"name": "rook-ceph-config", "key": "mon_host"}},
}
# The disk gets a key that Ceph does not have, as after a rotation.
_ACTIVATE = """
cd /var/lib/ceph/osd/ceph-$ROOK_OSD_ID
ln -sf $ROOK_BLOCK_PATH block
[ -e ready ] || ceph-osd --mkfs --no-mon-config --id $ROOK_OSD_ID --osd-uuid $ROOK_OSD_UUID --fsid $0 --key $1
ceph -m $ROOK_CEPH_MON_HOST --keyring /etc/ceph/keyring-store/keyring auth get osd.$ROOK_OSD_ID >keyring
"""


def plain(kind, name, namespace=NAMESPACE, labels=None, api_version="v1", **content):
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {}) | ({"labels": labels} if labels else {})
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **content}


def with_metadata(body, **more):
    return {**body, "metadata": body["metadata"] | more}


def owned(body, owner):
    reference = {key: owner[key] for key in ("apiVersion", "kind")} | {"controller": True, "blockOwnerDeletion": True}
    return with_metadata(body, ownerReferences=[reference | {key: owner["metadata"][key] for key in ("name", "uid")}])


def resource(kind, name, namespace=NAMESPACE, **spec):
    body = plain(kind, name, namespace, api_version="ceph.rook.io/v1", spec=spec)
    return with_metadata(body, finalizers=[f"{kind.lower()}.ceph.rook.io"])


def pool(size):
    """With the empty fields that Rook writes back."""
    return {
        "application": "",
        "erasureCoded": {"codingChunks": 0, "dataChunks": 0},
        "mirroring": {},
        "quotas": {},
        "replicated": {"size": size},
        "statusCheck": {"mirror": {}},
    }


def secret(name, namespace=NAMESPACE, secret_type="kubernetes.io/rook", **values):
    data = {key: base64.b64encode(value.encode()).decode() for key, value in values.items()}
    return plain("Secret", name, namespace, type=secret_type, data=data)


def keyring_secret(name, keyring):
    return secret(f"{name}-keyring", keyring=keyring)


def identity(fsid, monitor_key, admin_key):
    values = {"fsid": fsid, "mon-secret": monitor_key, "ceph-username": "client.admin", "ceph-secret": admin_key}
    return with_metadata(secret("rook-ceph-mon", **values), finalizers=["ceph.rook.io/disaster-protection"])


def endpoints(addresses, last_index):
    data = {"data": ",".join(f"{name}={address}:6789" for name, address in addresses.items()), "mapping": '{"node":{}}'}
    body = plain("ConfigMap", "rook-ceph-mon-endpoints", data=data | {"maxMonId": str(last_index), "outOfQuorum": ""})
    return with_metadata(body, finalizers=["ceph.rook.io/disaster-protection"])


def operator(namespace, image):
    labels = {"app": "rook-ceph-operator"}
    container = {"name": "rook-ceph-operator", "image": image, "command": ["sleep", "1d"]}
    pod = {"metadata": {"labels": labels}, "spec": {"containers": [container], "terminationGracePeriodSeconds": 0}}
    spec = {"replicas": 1, "selector": {"matchLabels": labels}, "template": pod}
    return plain("Deployment", "rook-ceph-operator", namespace, api_version="apps/v1", spec=spec)


def _host_folder(name, path):
    return {"name": name, "hostPath": {"path": f"/var/lib/rook/{path}", "type": "DirectoryOrCreate"}}


def _daemon(daemon_type, daemon_id, selector, image, command, keyring, node="", labels=None, name=""):
    """Two of its volumes have the names of ours, and other types."""
    selector = {"app": f"rook-ceph-{daemon_type}", "rook_cluster": NAMESPACE, **selector}
    labels = MANAGED | selector | {"ceph_daemon_type": daemon_type, "ceph_daemon_id": daemon_id} | (labels or {})
    override = {"configMap": {"name": "rook-config-override", "items": [{"key": "config", "path": "ceph.conf"}]}}
    volumes = [
        {"name": "rook-config-override", "projected": {"sources": [override]}},
        _host_folder("ceph-daemons-sock-dir", "exporter"),
        {"name": keyring, "secret": {"secretName": keyring}},
    ]
    paths = ("/etc/ceph", "/run/ceph", "/etc/ceph/keyring-store")
    container = {
        "name": daemon_type,
        "image": image,
        "command": command[:1],
        "args": [*command[1:], "--foreground", "--mon-host=$(ROOK_CEPH_MON_HOST)", "--default-log-to-file=false"],
        "env": [_MONITORS],
        "volumeMounts": [{"name": each["name"], "mountPath": path} for each, path in zip(volumes, paths, strict=True)],
    }
    pod = {"containers": [container], "volumes": volumes, "hostNetwork": True}
    pod |= {"nodeSelector": {"kubernetes.io/hostname": node}} if node else {}
    spec = {
        "replicas": 1,
        "strategy": {"type": "Recreate"},
        "selector": {"matchLabels": selector},
        "template": {"metadata": {"labels": labels}, "spec": pod},
    }
    of_deployment = labels | {"ceph-version": "20.2.4-0", "rook-version": "v1.20.6"}
    name = name or f"rook-ceph-{daemon_type}-{daemon_id}"
    return plain("Deployment", name, labels=of_deployment, api_version="apps/v1", spec=spec)


def pod_of(deployment):
    return deployment["spec"]["template"]["spec"]


def _add_volume(deployment, volume, path):
    pod_of(deployment)["volumes"].append(volume)
    pod_of(deployment)["containers"][0]["volumeMounts"].append({"name": volume["name"], "mountPath": path})


def monitor(name, image, fsid, node, address):
    store = f"/var/lib/ceph/mon/ceph-{name}"
    command = ["ceph-mon", f"--id={name}", f"--fsid={fsid}", f"--keyring={KEYRING}", f"--public-addr={address}"]
    selector = {"ceph_daemon_id": name, "mon": name, "mon_cluster": NAMESPACE}
    body = _daemon("mon", name, selector, image, [*command, *_AS_CEPH], "rook-ceph-mons-keyring", node)
    _add_volume(body, _host_folder("ceph-daemon-data", f"mon-{name}/data"), store)
    (daemon,) = pod_of(body)["containers"]
    pod_of(body)["initContainers"] = [
        daemon
        | {"name": "chown-container-data-dir", "command": ["chown"], "args": ["-R", "ceph:", store, "/run/ceph"]},
        daemon | {"name": "init-mon-fs", "args": [*daemon["args"], "--mkfs"]},
    ]
    return body


def manager(name, image):
    command = ["ceph-mgr", f"--id={name}", f"--keyring={KEYRING}"]
    selector = {"ceph_daemon_id": name, "mgr": name, "instance": name}
    body = _daemon(
        "mgr", name, selector, image, command, f"rook-ceph-mgr-{name}-keyring", labels={"mgr_role": "active"}
    )
    idle = ["sh", "-c", 'trap "exit 0" TERM; sleep 1d & wait']
    pod_of(body)["containers"].append({"name": "watch-active", "image": image, "command": idle})
    return body


def osd(osd_id, uuid, image, fsid, node, stale_key="", claim="", **variables):
    osd_id = str(osd_id)
    labels = {"osd": osd_id, "device-class": "hdd", "encrypted": "false", "failure-domain": node, "portable": "false"}
    labels |= {"ceph.rook.io/pvc": claim} if claim else {}
    command = ["ceph-osd", f"--id={osd_id}", f"--crush-location=root=default host={node}"]
    body = _daemon("osd", osd_id, {"ceph-osd-id": osd_id}, image, command, "rook-ceph-admin-keyring", node, labels)
    _add_volume(body, _host_folder("activate-osd", f"{NAMESPACE}/{fsid}_{uuid}"), f"/var/lib/ceph/osd/ceph-{osd_id}")
    (daemon,) = pod_of(body)["containers"]
    path = f"/mnt/{claim}" if claim else "/dev/sdb"
    if claim:
        pod_of(body)["volumes"].append({"name": claim, "persistentVolumeClaim": {"claimName": claim}})
        daemon["volumeDevices"] = [{"name": claim, "devicePath": path}]
    else:
        _add_volume(body, {"name": "devices", "hostPath": {"path": "/dev"}}, "/dev")
    values = {"ROOK_OSD_ID": osd_id, "ROOK_OSD_UUID": uuid, "ROOK_BLOCK_PATH": path, "ROOK_CV_MODE": "raw", **variables}
    daemon["env"] += [{"name": name, "value": value} for name, value in values.items()]
    daemon["securityContext"] = {"privileged": True}
    activate = {"name": "activate", "command": ["sh", "-ec", _ACTIVATE], "args": [fsid, stale_key]}
    pod_of(body)["initContainers"] = [daemon | activate]
    return body


def claim(set_name, template, index, ending):
    labels = {
        "ceph.rook.io/DeviceSet": set_name,
        "ceph.rook.io/DeviceSetPVCId": f"{set_name}-{template}-{index}",
        "ceph.rook.io/setIndex": str(index),
    }
    return plain("PersistentVolumeClaim", f"{set_name}-{template}-{index}{ending}", labels=labels, spec=block_claim())


def block_claim():
    return {"resources": {"requests": {"storage": "8Gi"}}, "volumeMode": "Block", "accessModes": ["ReadWriteOnce"]}


def gateway(store, image, frontend="port=8080"):
    """Its user has dots for the dashes in the store's name."""
    zone = [f"--rgw-{part}={store}" for part in ("realm", "zonegroup", "zone")]
    user = f"--id=rgw.{store.replace('-', '.')}.a"
    command = ["radosgw", user, f"--keyring={KEYRING}", f"--rgw-frontends=beast {frontend}", *zone]
    selector = dict.fromkeys(("ceph_daemon_id", "rgw", "rook_object_store"), store)
    name = f"rook-ceph-rgw-{store}-a"
    body = _daemon("rgw", store, selector, image, command, f"{name}-keyring", name=name)
    body["spec"]["strategy"] = {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}}
    pod_of(body)["hostNetwork"] = False
    pod_of(body)["containers"][0]["readinessProbe"] = {"tcpSocket": {"port": 8080}, "periodSeconds": 1}
    return body


def gateway_service(deployment):
    selector = deployment["spec"]["selector"]["matchLabels"]
    spec = {"selector": selector, "ports": [{"name": "http", "port": 80, "targetPort": 8080}]}
    return plain("Service", deployment["metadata"]["name"].removesuffix("-a"), labels=selector, spec=spec)


def bucket_class(store):
    parameters = {"objectStoreName": store, "objectStoreNamespace": NAMESPACE}
    content = {"provisioner": f"{NAMESPACE}.ceph.rook.io/bucket", "parameters": parameters}
    return plain("StorageClass", "ceph-bucket", "", api_version="storage.k8s.io/v1", **content)


def bucket_claim(namespace, name, store, bucket, user):
    """The claim, and Rook's note of its bucket."""
    version = "objectbucket.io/v1alpha1"
    note = f"obc-{namespace}-{name}"
    of_claim = {"generateBucketName": name, "bucketName": bucket, "objectBucketName": note}
    state = {"cephUser": user, "objectStoreName": store, "objectStoreNamespace": NAMESPACE}
    of_bucket = {"additionalState": state, "endpoint": {"bucketName": bucket}, "reclaimPolicy": "Delete"}
    in_class = {"storageClassName": "ceph-bucket"}
    bodies = (
        plain("ObjectBucketClaim", name, namespace, api_version=version, spec=of_claim | in_class),
        plain("ObjectBucket", note, "", api_version=version, spec=of_bucket | in_class),
    )
    return [with_metadata(body, finalizers=["objectbucket.io/finalizer"]) for body in bodies]
