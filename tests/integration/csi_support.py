"""Claims and the pods that use them, on real ceph-csi and the guest's kernel."""

import json

import pytest

from tests.integration.support import create, eventually, get, names, open_schema
from tests.lab import brought_images, guest, images
from tests.lab.processes import kubectl

APP = "default"
_SIDECARS = ("provisioner", "attacher", "resizer", "snapshotter", "node-driver-registrar")
_PLUGIN = "quay.io/cephcsi/cephcsi"
_SNAPSHOT_CONTROLLER = "registry.k8s.io/sig-storage/snapshot-controller"
_REPOSITORIES = (_PLUGIN, *(f"registry.k8s.io/sig-storage/csi-{name}" for name in _SIDECARS), _SNAPSHOT_CONTROLLER)
# Each line that it prints is a write that the volume has acknowledged.
WRITE_FOR_EVER = """
trap "exit 0" TERM
while :; do
  count=$((count + 1))
  for folder in /mnt/*; do
    head -c 65536 /dev/urandom >/tmp/next
    if dd if=/tmp/next of=$folder/$count conv=fsync 2>/tmp/error && sync $folder; then
      echo "$(md5sum </tmp/next | cut -c-32)  $folder/$count"
    else
      echo "FAILED $(cat /tmp/error)"
    fi
  done
  sleep 1
done
"""
IDLE = 'trap "exit 0" TERM; sleep 9999 & wait'


def image_overrides():
    """Leads upstream's names to the images that were brought, or skips the test."""
    brought = {repository: brought_images.of_repository(repository) for repository in _REPOSITORIES}
    if missing := [repository for repository, image in brought.items() if not image]:
        pytest.skip(f"the folder in {brought_images.VARIABLE} has no archive of {', '.join(missing)}")
    return images.overrides() | brought


def on_the_guest():
    """The only node whose kernel can mount the volumes."""
    term = {"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": [guest.NAME]}]}
    required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}
    return {"nodeAffinity": required, "tolerations": [guest.TOLERATION]}


def install_snapshots():
    """Kubernetes' own part: the kinds, here with open schemas, and the real controller."""
    scopes = {"VolumeSnapshot": "Namespaced", "VolumeSnapshotContent": "Cluster", "VolumeSnapshotClass": "Cluster"}
    for kind, scope in scopes.items():
        plural = kind.lower() + ("es" if kind.endswith("s") else "s")
        schema = open_schema("snapshot.storage.k8s.io", kind, plural, scope)
        schema["metadata"]["annotations"] = {"api-approved.kubernetes.io": "unapproved"}
        create(schema)
    eventually(lambda: kubectl("wait", "--for=condition=Established", "crd", "--all"))
    kubectl("-n", "kube-system", "create", "serviceaccount", "snapshots")
    kubectl(
        *("create", "clusterrolebinding", "snapshots"),
        *("--clusterrole=cluster-admin", "--serviceaccount=kube-system:snapshots"),
    )
    account = json.dumps({"spec": {"serviceAccountName": "snapshots", "nodeName": "node-1"}})
    image = brought_images.of_repository(_SNAPSHOT_CONTROLLER)
    kubectl("-n", "kube-system", "run", "snapshots", f"--image={image}", f"--overrides={account}")


def claim(name, storage_class, size="1Gi", **spec):
    mode = "ReadWriteOnce" if "block" in storage_class else "ReadWriteMany"
    spec |= {"storageClassName": storage_class, "accessModes": [mode], "resources": {"requests": {"storage": size}}}
    metadata = {"name": name, "namespace": APP}
    return {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": spec}


def is_bound(name):
    return get(APP, f"pvc/{name}")["status"]["phase"] == "Bound"


def take_snapshot(claim_name, snapshot_class):
    """Returns what a claim gives as its dataSource."""
    spec = {"volumeSnapshotClassName": snapshot_class, "source": {"persistentVolumeClaimName": claim_name}}
    metadata = {"name": claim_name, "namespace": APP}
    create({"apiVersion": "snapshot.storage.k8s.io/v1", "kind": "VolumeSnapshot", "metadata": metadata, "spec": spec})
    eventually(lambda: get(APP, f"volumesnapshot/{claim_name}")["status"]["readyToUse"], 120)
    return {"apiGroup": "snapshot.storage.k8s.io", "kind": "VolumeSnapshot", "name": claim_name}


def start_pod(name, claims, script=IDLE):
    """Each claim is at /mnt/ and its name."""
    container = {
        "name": "main",
        "image": "localhost/lab/web:1",
        "command": ["sh", "-c", script],
        "volumeMounts": [{"name": each, "mountPath": f"/mnt/{each}"} for each in claims],
    }
    spec = {
        "containers": [container],
        "volumes": [{"name": each, "persistentVolumeClaim": {"claimName": each}} for each in claims],
        "nodeSelector": {"kubernetes.io/hostname": guest.NAME},
        "tolerations": [guest.TOLERATION],
        "restartPolicy": "Never",
    }
    create({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "namespace": APP}, "spec": spec})
    if not kubectl("-n", APP, "wait", "--for=condition=Ready", f"pod/{name}", "--timeout=240s", check=False):
        pytest.fail(kubectl("-n", APP, "get", "events"))


def stop_pod(name):
    """Returns once the node has let go of its volumes, so that the next pod reads from Ceph and not from a cache."""
    kubectl("-n", APP, "delete", "pod", name)
    eventually(lambda: not names("", "volumeattachments"), 120)


def in_pod(name, script, stdin=""):
    return kubectl("-n", APP, "exec", "-i", name, "--", "sh", "-ec", script, stdin=stdin)


def mounts_of(pod):
    """The source, the type and the options of each claim's mount."""
    lines = [line.split() for line in in_pod(pod, "cat /proc/mounts").splitlines()]
    return {path.removeprefix("/mnt/"): (source, kind, options) for source, path, kind, options, *_rest in lines}


def mebibytes_of(pod, claim_name):
    return int(in_pod(pod, f"df -Pm /mnt/{claim_name}").splitlines()[-1].split()[1])
