"""One cluster from a HelmRelease, with the chart's default services. The tests run in order."""

import os

import pytest

from tests.charts.folders import OUR_CHART, ROOKS_CHART
from tests.integration import ceph_support as support
from tests.integration import writers
from tests.integration.ceph_support import NAMESPACE, ceph
from tests.integration.plan_check import play
from tests.integration.support import create, eventually, get, names, ok, open_schema, refusal, secret
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long
VARIABLES = {
    "ceph_chart": ROOKS_CHART or OUR_CHART,
    "target_namespace": NAMESPACE,
    "flux_variables": {"CEPH_DISK": "sdb"},
}
FILES = {
    "kustomization.yaml": """\
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ./ocirepository.yaml
  - ./helmrelease.yaml
""",
    "ocirepository.yaml": """\
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata:
  name: storage-chart
spec:
  interval: 15m
  url: oci://registry.example/rook/rook-ceph-cluster
  ref:
    tag: v1.20.6
""",
    "helmrelease.yaml": """\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: rook-ceph-cluster
spec:
  interval: 1h
  chartRef:
    kind: OCIRepository
    name: storage-chart
  dependsOn:
    - name: rook-ceph
  valuesFrom:
    - kind: ConfigMap
      name: small-nodes
  values:
    cephImage:
      tag: v18.2.7
    cephClusterSpec:
      csi:
        skipDrivers: true  # their images cannot be pulled here
      mgr:
        count: 2
      storage:
        useAllNodes: false
        useAllDevices: false
        nodes:
          - name: node-1
            devices: &disks
              - name: ${CEPH_DISK}
          - name: node-2
            devices: *disks
          - name: node-3
            devices: *disks
""",
}
# The lab's nodes have no room for the chart's requests, and three small OSDs do better with few placement groups.
SMALL_NODES = """\
cephClusterSpec:
  resources: null
  cephConfig:
    global:
      osd_pool_default_pg_autoscale_mode: "off"
      osd_pool_default_pg_num: "8"
"""
# With the key of CSI's user. Two mounts, so that the second reads from the OSDs.
FILE_ROUND_TRIP = """
import os, cephfs

def mounted():
    settings = {"mon_host": os.environ["mon_host"], "key": os.environ["cephfs_userKey"], "keyring": os.devnull}
    files = cephfs.LibCephFS(auth_id=os.environ["cephfs_userID"], conf=settings)
    files.mount(filesystem_name="ceph-filesystem")
    return files

data, writer = os.urandom(300000), mounted()
file = writer.open("/proof", "w", 0o644)
writer.write(file, data, 0)
writer.fsync(file, 0)
writer.close(file)
writer.shutdown()
reader = mounted()
print(reader.read(reader.open("/proof", "r"), 0, 2**20) == data)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("cluster")
    for name, text in FILES.items():
        (path / name).write_text(text)
    kubectl("create", "namespace", NAMESPACE)
    kubectl("-n", NAMESPACE, "create", "configmap", "small-nodes", f"--from-literal=values.yaml={SMALL_NODES}")
    return path


@pytest.fixture(scope="module")
def applied(folder):
    check = ok(play("apply", "--check", manifests=folder, **VARIABLES))
    assert all("dryRun=All" in write.uri for write in check.writes), check.writes
    return ok(play("apply", manifests=folder, **VARIABLES))


def test_the_release_becomes_a_healthy_cluster(applied, folder):
    support.assert_healthy(monitors=3, osds=3, standbys=1)
    assert applied.says("ceph-block becomes the default StorageClass")
    assert {"ceph-block", "ceph-bucket"} <= set(names(NAMESPACE, "storageclasses"))
    pools = {"ceph-blockpool", "ceph-filesystem-data0", "ceph-objectstore.rgw.buckets.data"}
    assert pools <= set(ceph("osd", "pool", "ls"))
    resources = ok(play("status", manifests=folder, **VARIABLES)).stats["daytwo_status"]
    assert {each["kind"] for each in resources} >= {"CephCluster", "CephBlockPool", "CephFilesystem", "CephObjectStore"}
    assert all(each["ready"] for each in resources)


def test_data_goes_through_the_pool_and_the_file_system(applied):
    writers.start_client_pod()
    rbd = 'rbd -c /dev/null -m "$mon_host" --id "$rbd_userID" --key "$rbd_userKey"'
    write = f"head -c 300000 /dev/urandom >/tmp/disk; {rbd} import /tmp/disk ceph-blockpool/disk"
    writers.in_client("sh", "-ec", f"{write}; {rbd} export ceph-blockpool/disk - | cmp - /tmp/disk")
    assert writers.in_client("python3", "-c", FILE_ROUND_TRIP).strip() == "True"


def test_data_goes_through_a_bucket_of_the_charts_class(applied):
    claim = {
        "apiVersion": "objectbucket.io/v1alpha1",
        "kind": "ObjectBucketClaim",
        "metadata": {"name": "photos", "namespace": NAMESPACE},
        "spec": {"generateBucketName": "photos", "storageClassName": "ceph-bucket"},
    }
    ok(play("apply", manifests=claim))
    keys, bucket = secret(NAMESPACE, "photos"), get(NAMESPACE, "configmap/photos")["data"]["BUCKET_NAME"]
    url = f"http://{support.service_address('rook-ceph-rgw-ceph-objectstore')}"
    s3 = writers.s3_client(keys["AWS_ACCESS_KEY_ID"], keys["AWS_SECRET_ACCESS_KEY"], url)
    assert writers.is_intact(s3, bucket, writers.put(s3, bucket, os.urandom(300_000)))


def test_the_second_apply_sends_no_write(applied, folder):
    for arguments in (["--check"], []):
        again = ok(play("apply", *arguments, manifests=folder, **VARIABLES))
        assert again.requests, "the audit log shows nothing, so it proves nothing"
        assert (again.changed, again.writes) == (0, []), again.output


def test_a_release_that_flux_still_installs_is_refused_until_it_is_suspended(applied, folder):
    schema = open_schema("helm.toolkit.fluxcd.io", "HelmRelease", "helmreleases")
    schema["spec"]["versions"][0]["name"] = "v2"
    create(schema)
    eventually(lambda: kubectl("-n", NAMESPACE, "apply", "-f", str(folder / "helmrelease.yaml")))
    assert "flux suspend helmrelease" in refusal(play("apply", manifests=folder, **VARIABLES))
    kubectl(
        "-n", NAMESPACE, "patch", "helmrelease/rook-ceph-cluster", "--type=merge", "-p", '{"spec":{"suspend":true}}'
    )
    assert ok(play("apply", manifests=folder, **VARIABLES)).writes == []
