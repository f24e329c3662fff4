"""The rest of Rook's service manifests, a gateway with TLS, and two file systems through an upgrade. In order."""

from itertools import takewhile

import pytest
import yaml

from tests.integration import ceph_support as support
from tests.integration import writers
from tests.integration.ceph_support import NAMESPACE, applied_twice, ceph, rooks
from tests.integration.plan_check import in_both_modes, play
from tests.integration.support import get, names, ok, refusal, secret
from tests.lab import lifecycle
from tests.lab.processes import run

pytestmark = pytest.mark.long


def documents(name):
    return [each for each in yaml.safe_load_all(rooks(name).read_text()) if each]


def wide_filesystem():
    wide, _group = documents("filesystem-test")
    wide["spec"] |= {
        "metadataPool": {"replicated": {"size": 3}},
        "dataPools": [{"replicated": {"size": 3}}],
        "metadataServer": {"activeCount": 2, "activeStandby": True},
    }
    return wide


def active_ranks(filesystem):
    return sum(each["state"] == "up:active" for each in ceph("fs", "get", filesystem)["mdsmap"]["info"].values())


def test_rooks_test_manifests_apply_unchanged_on_a_new_ceph_20():
    applied_twice([*map(rooks, ("cluster-test", "pool-test", "filesystem-test", "object-test", "object-user"))])
    s3 = writers.users_s3()
    s3.create_bucket(Bucket="plain")
    assert writers.is_intact(s3, "plain", writers.put(s3, "plain", b"text"))
    writers.start_client_pod()
    rbd = 'rbd -c /dev/null -m "$mon_host" --id "$rbd_userID" --key "$rbd_userKey"'
    assert writers.in_client("sh", "-ec", f"{rbd} create --size 4 replicapool/a; {rbd} ls replicapool") == "a\n"


def test_a_gateway_serves_tls(tmp_path):
    address = get(NAMESPACE, "service/rook-ceph-rgw-my-store")["spec"]["clusterIP"]
    key, certificate = tmp_path / "tls.key", tmp_path / "tls.crt"
    subject = ("-subj", "/CN=gateway", "-addext", f"subjectAltName=IP:{address}")
    run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", certificate, *subject)
    tls = {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": "gateway-tls", "namespace": NAMESPACE},
        "stringData": {file.name: file.read_text() for file in (key, certificate)},
    }
    (store,) = documents("object-test")
    store["spec"]["gateway"] |= {"securePort": 443, "sslCertificateRef": "gateway-tls"}
    assert "no Secret gateway-tls" in refusal(play("apply", manifests=[store]))
    applied_twice([tls, store])
    keys = secret(NAMESPACE, "rook-ceph-object-user-my-store-my-user")
    s3 = writers.s3_client(keys["AccessKey"], keys["SecretKey"], f"https://{address}", str(certificate))
    assert writers.is_intact(s3, "plain", writers.put(s3, "plain", b"over TLS"))


def test_rooks_erasure_coded_manifests_apply_unchanged():
    lifecycle.up()
    applied_twice([support.small_cluster(), *map(rooks, ("object-ec", "object-user"))])
    # This file's group belongs to the file system of another file.
    alone = play("apply", manifests=rooks("filesystem-ec"))
    assert "the file system myfs, which Ceph does not have" in refusal(alone, writes_nothing=False)
    applied_twice([rooks("filesystem-ec"), wide_filesystem()])
    s3 = writers.users_s3()
    s3.create_bucket(Bucket="coded")
    assert writers.is_intact(s3, "coded", writers.put(s3, "coded", bytes(100_000)))
    assert len(ceph("fs", "get", "myfs-ec")["mdsmap"]["data_pools"]) == 2


def test_rook_14945_each_file_system_is_upgraded_by_its_own_count():
    actions = ok(in_both_modes("ceph_upgrade", manifests=[support.small_cluster("v20.2.4")])).actions
    # Each daemon restarts once more after this, for its new key.
    upgrade = list(takewhile(lambda action: not action.startswith("rotate the key"), actions))
    restarts = [index for index, action in enumerate(upgrade) if "Deployment rook-ceph/rook-ceph-mds-" in action]
    ours = [index for index in restarts if "myfs-ec" not in upgrade[index]]
    assert (len(restarts), len(ours)) == (6, 4), upgrade
    down, up = (upgrade.index(f"set max_mds of the file system myfs to {ranks}") for ranks in (1, 2))
    assert down < min(ours) < max(ours) < up
    assert (active_ranks("myfs"), active_ranks("myfs-ec")) == (2, 1)
    assert all(version.startswith("ceph version 20.") for version in ceph("versions")["overall"])

    _filesystem, group = documents("filesystem-test")
    assert "myfs-csi depends on it" in refusal(play("delete", manifests=[wide_filesystem()]))
    ok(play("delete", manifests=[wide_filesystem(), group]))
    assert [each["name"] for each in ceph("fs", "ls")] == ["myfs-ec"]
    assert len(names(NAMESPACE, "deployments", "-l", "app=rook-ceph-mds")) == 2
