import os
from pathlib import Path

import pytest
import yaml

from plugins.module_utils._ceph.releases import Version, refuse_unsafe_move, refuse_unsupported
from plugins.module_utils._ceph.spec.cluster import CephClusterSpec
from plugins.module_utils._ceph.upgrade.version import pinned
from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.objects import dotted
from plugins.module_utils._core.validation import validate

DISKS = {"useAllNodes": True, "useAllDevices": True}


def findings(spec):
    return {
        (dotted(each.path), each.fatal): each.text
        for each in validate(CephClusterSpec, {"cephVersion": {"image": "ceph"}, "storage": DISKS, **spec})[1]
    }


@pytest.mark.parametrize(
    ("spec", "path", "text"),
    [
        ({"external": {"enable": True}}, "external", "external clusters"),
        ({"mon": {"stretchCluster": {"zones": [{"name": "a"}]}}}, "mon.stretchCluster", "stretch clusters"),
        ({"network": {"provider": "multus"}}, "network.provider", "Multus"),
        ({"storage": {"config": {"encryptedDevice": "yes"}}}, "storage.config.encryptedDevice", "true"),
        (
            {"storage": {"nodes": [{"name": "a", "config": {"osdsPerDevice": "0"}}]}},
            "storage.nodes[0].config.osdsPerDevice",
            "from 1 to 64",
        ),
        ({"storage": {"devices": [{"name": "/srv/a"}]}}, "storage.devices[0].name", "under /dev"),
        ({"storage": {"deviceFilter": "^sd[b"}}, "storage.deviceFilter", "not a regular expression"),
        ({"storage": {**DISKS, "nodes": [{"name": "a"}]}}, "storage.nodes", "contradicts useAllNodes"),
        ({"network": {"addressRanges": {"public": ["10.0.0.0/8"]}}}, "network.addressRanges", "needs provider: host"),
        (
            {"placement": {"mon": {"tolerations": [{"operater": "Exists"}]}}},
            "placement.mon.tolerations[0].operater",
            "'operator'",
        ),
        ({"placement": {"mons": {}}}, "placement.mons", "did you mean 'mon'?"),
        ({"cephConfig": {"global": {"osd_pool_default_size": 2}}}, "cephConfig.global.osd_pool_default_size", "quotes"),
        ({"healthCheck": {"livenessProbe": {"mons": {}}}}, "healthCheck.livenessProbe.mons", "did you mean 'mon'?"),
    ],
)
def test_refused_by_name(spec, path, text):
    assert text in findings(spec)[path, True]


def test_upstream_defaults_and_nulls_pass_quietly():
    storage = {**DISKS, "config": {"osdsPerDevice": "1", "encryptedDevice": "false"}, "storageClassDeviceSets": []}
    assert (
        findings(
            {"storage": storage, "external": {"enable": False}, "labels": None, "waitTimeoutForHealthyOSDInMinutes": 10}
        )
        == {}
    )


def test_a_harmless_field_that_we_lack_is_a_warning():
    assert list(findings({"logCollector": {"enabled": True}})) == [("logCollector", False)]


def test_every_field_of_rooks_schema_is_known_by_name():
    if not (folder := os.environ.get("DAYTWO_PEER_DATA")):
        pytest.skip("DAYTWO_PEER_DATA is not set, so Rook's schema cannot be compared")
    definitions = yaml.load_all(Path(folder, "peer-schemas/rook.yaml").read_text(), yaml.CSafeLoader)
    (cluster,) = [each for each in definitions if each and each["spec"]["names"]["kind"] == "CephCluster"]

    def every_field(schema):
        if "properties" in schema:
            return {name: every_field(each) for name, each in schema["properties"].items()}
        if isinstance(schema.get("additionalProperties"), dict) and "properties" in schema["additionalProperties"]:
            return {"mon": every_field(schema["additionalProperties"])}
        return [every_field(schema["items"])] if "items" in schema else 1

    spec = every_field(cluster["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"])
    found = findings(spec)
    assert found, "the made-up values should have been rejected"
    assert [path for (path, _fatal), text in found.items() if text.startswith("unknown field")] == []


@pytest.mark.parametrize("version", ["17.2.8", "18.2.6", "19.1.0", "20.2.0", "21.2.0"])
def test_unsupported_releases(version):
    with pytest.raises(Refusal, match="allowUnsupported"):
        refuse_unsupported(Version.within(version), "image")


@pytest.mark.parametrize(
    ("running", "target", "message"),
    [
        (["18.2.7"], "20.2.4", None),
        (["19.2.3"], "19.2.1", None),
        (["18.2.7", "20.2.4"], "20.2.4", None),
        (["19.2.1", "19.2.3"], "19.2.1", None),
        (["18.2.7", "20.2.4"], "18.2.7", "cannot go back"),
        (["17.2.8"], "20.2.4", "upgrade to 19 first"),
        (["18.2.7", "19.2.3"], "20.2.4", "half done"),
    ],
)
def test_moves_between_versions(running, target, message):
    arguments = map(Version.within, running), Version.within(target)
    if message:
        with pytest.raises(Refusal, match=message):
            refuse_unsafe_move(*arguments)
    else:
        assert refuse_unsafe_move(*arguments) is None


@pytest.mark.parametrize(
    ("image", "image_id", "expected"),
    [
        ("quay.io/ceph/ceph:v20", "quay.io/ceph/ceph@sha256:1", "quay.io/ceph/ceph:v20@sha256:1"),
        ("ceph/ceph:v20", "docker-pullable://docker.io/ceph/ceph@sha256:1", "ceph/ceph:v20@sha256:1"),
        ("ceph:local", "sha256:1", "ceph:local"),
        ("ceph:local", "docker.io/library/import-2026@sha256:1", "ceph:local"),
        ("quay.io/ceph/ceph@sha256:2", "quay.io/ceph/ceph@sha256:1", "quay.io/ceph/ceph@sha256:2"),
    ],
)
def test_a_digest_is_pinned_only_where_it_can_be_pulled(image, image_id, expected):
    assert pinned(image, image_id) == expected
