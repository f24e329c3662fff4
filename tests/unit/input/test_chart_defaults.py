"""What is said about the chart's defaults, and where messages about rendered objects point. No helm runs."""

from types import SimpleNamespace

import pytest

from plugins.module_utils._core.documents import Document
from plugins.module_utils._core.errors import InvalidInput
from plugins.module_utils._core.objects import merged
from plugins.module_utils._input.helm import defaults
from plugins.module_utils._input.helm.chart import Chart
from plugins.module_utils._input.helm.tracing import Rendering
from plugins.module_utils._input.helm.values import Layer, Values
from tests.charts.folders import OUR_CHART


def rendering_with(values):
    document = Document(values, "values.yaml")
    return Rendering(SimpleNamespace(document=document), Chart(OUR_CHART, "chart"), Values([Layer(document)]))


@pytest.mark.parametrize(
    ("storage", "warning"),
    [
        ({}, "every disk that is blank is formatted, on every node; to choose them, set useAllNodes: false and useAll"),
        ({"deviceFilter": "sd"}, "every blank disk that is selected is formatted, on every node"),
        ({"useAllNodes": False, "nodes": [{"name": "a"}]}, "on the listed nodes that select none"),
        ({"useAllNodes": False, "nodes": [{"name": "a", "deviceFilter": "sd"}]}, ""),
        ({"useAllNodes": True, "useAllDevices": True}, ""),
    ],
)
def test_disks_that_only_a_default_takes_give_a_warning(storage, warning):
    rendering = rendering_with({"cephClusterSpec": {"storage": storage}})
    spec = merged(rendering.chart.defaults["cephClusterSpec"], {"storage": storage})
    texts = defaults.defaults_that_matter(rendering, [Document({"kind": "CephCluster", "spec": spec}, "")])
    about_disks = "".join(text for text in texts if "formatted" in text)
    assert warning in about_disks
    assert bool(about_disks) == bool(warning)


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"ceph": {"cephClusterSpec": {}}}, "so its defaults would count for all that is in here"),
        ({"cephClusterSpecs": {}}, "so its default would count; did you mean 'cephClusterSpec'"),
        ({"storage": {}}, "so its default of every disk would count"),
    ],
)
def test_an_unknown_key_is_refused_where_a_default_would_take_its_place(values, reason):
    with pytest.raises(InvalidInput, match=reason):
        list(defaults.unknown_keys(rendering_with(values)))


@pytest.mark.parametrize(
    ("kind", "name", "path", "key"),
    [
        ("CephBlockPool", "ec", ("spec", "a"), ("cephECBlockPools", 0, "spec", "dataPool", "a")),
        ("CephBlockPool", "ec-metadata", ("spec", "a"), ("cephECBlockPools", 0, "spec", "metadataPool", "a")),
        ("CephBlockPool", "ceph-blockpool", ("metadata", "name"), ("cephBlockPools", 0, "name")),
        ("CephBlockPool", "unknown", ("spec",), None),
        ("CephFilesystemSubVolumeGroup", "ceph-filesystem-csi", (), ("cephFileSystems", 0, "name")),
        ("StorageClass", "ceph-block", ("metadata", "name"), ("cephBlockPools", 0, "storageClass", "name")),
        ("CephCluster", "c", ("spec", "cephVersion", "image"), ("cephImage", "tag")),
        ("ConfigMap", "rook-config-override", ("data",), ("configOverride",)),
    ],
)
def test_a_rendered_field_is_traced_to_its_value(kind, name, path, key):
    rendering = rendering_with({"cephECBlockPools": [{"name": "ec"}]})
    assert rendering.key_of({"kind": kind, "metadata": {"name": name}}, path) == key
