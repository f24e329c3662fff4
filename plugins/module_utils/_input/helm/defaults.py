"""Saying what the user's values left to the chart, where that matters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..._core.documents import Document
from ..._core.errors import InvalidInput, did_you_mean
from ..._core.objects import Json, dig, dotted
from .release import VITAL_KEYS, has_cluster_spec
from .tracing import BESIDE_THE_SPEC, STORAGE, Rendering

_DEFAULT_CLASS = "storageclass.kubernetes.io/is-default-class"
_SERVICES = ("cephBlockPools", "cephFileSystems", "cephObjectStores")


def refuse_wrong_types(rendering: Rendering) -> None:
    """Refuses top-level values that are no mappings and should be. Helm would only name a line of its templates."""
    for key, given in rendering.values.merged.items():
        if key == "cephClusterSpec" and given is None:
            raise InvalidInput(rendering.problem((key,), "is empty; indent the lines that belong under it"))
        default = rendering.chart.defaults.get(key)
        if default and isinstance(default, dict) and given and not isinstance(given, dict):
            text = f"must be a mapping, with keys such as {next(iter(default))}; a plain space follows each colon"
            raise InvalidInput(rendering.problem((key,), text))


def unknown_keys(rendering: Rendering) -> Iterator[str]:
    """Yields a warning for each top-level value that the chart does not read, and Helm so ignores.

    It raises instead where that would leave the cluster, or its image, pools or disks, to the defaults.
    """
    chart = rendering.chart
    for key in rendering.values.merged:
        if key in chart.keys:
            continue
        unknown = f"the chart {chart} has no such value"
        if danger := _danger_of_unknown_key(key, rendering):
            raise InvalidInput(rendering.problem((key,), f"{unknown}, so {danger}"))
        yield rendering.problem((key,), f"{unknown}, so it has no effect{did_you_mean(key, chart.keys, cutoff=0.8)}")


def _danger_of_unknown_key(key: str, rendering: Rendering) -> str:
    given = rendering.values.merged
    if has_cluster_spec(given[key]):
        return "its defaults would count for all that is in here; move that up one level"
    left_out = [vital for vital in VITAL_KEYS if vital in rendering.chart.keys and vital not in given]
    hint = did_you_mean(key, left_out, cutoff=0.88)
    if hint and key not in VITAL_KEYS:
        return f"its default would count{hint}"
    if key == "storage" and not rendering.values.gives(STORAGE):
        return "its default of every disk would count; move this under cephClusterSpec"
    return ""


def overridden(rendering: Rendering) -> Iterator[str]:
    """Yields a warning for what is given both beside cephClusterSpec and in it. Helm keeps the latter."""
    values = rendering.values
    for key_in_spec, top_level_key in BESIDE_THE_SPEC.items():
        in_spec = ("cephClusterSpec", key_in_spec)
        if top_level_key in rendering.chart.keys and values.gives((top_level_key,)) and values.gives(in_spec):
            yield rendering.problem(in_spec, f"in the CephCluster, it takes the place of {top_level_key}")


def defaults_that_matter(rendering: Rendering, documents: Sequence[Document]) -> list[str]:
    """Warns where the chart's defaults choose Ceph's image, the disks, the default StorageClass or the services."""
    texts: list[str] = []
    for document in documents:
        if document.text("kind") == "CephCluster" and not dig(document.body, "spec", "external", "enable"):
            texts += _default_image(rendering, document)
            texts += _default_disks(rendering, dig(document.body, "spec", "storage", default={}))
        elif document.text("metadata", "annotations", _DEFAULT_CLASS) == "true":
            texts += _default_class(rendering, document)
    texts += _default_services(rendering)
    where = rendering.release.document.where()
    return [f"{where}: by the defaults of the chart {rendering.chart}, {text}" for text in texts]


def _default_image(rendering: Rendering, cluster: Document) -> Iterator[str]:
    key = rendering.key_of(cluster.body, ("spec", "cephVersion", "image"))
    if key and rendering.is_default(key):
        image = cluster.text("spec", "cephVersion", "image")
        yield f"Ceph's image is {image}, so another version of the chart can upgrade Ceph; set {dotted(key)} to pin it"


def _default_disks(rendering: Rendering, storage: Json) -> Iterator[str]:
    if not isinstance(storage, dict):
        return
    uses_all_nodes = storage.get("useAllNodes") is True
    uses_all_disks = _uses_all_disks(storage)
    flags_in_force = []
    if uses_all_nodes and (uses_all_disks or _selects_disks(storage)):
        flags_in_force.append("useAllNodes")
    if uses_all_disks:
        flags_in_force.append("useAllDevices")
    by_default = [flag for flag in flags_in_force if rendering.is_default((*STORAGE, flag))]
    if not by_default:
        return
    disks = "every disk that is blank" if uses_all_disks else "every blank disk that is selected"
    place = "every node" if uses_all_nodes else "the listed nodes that select none"
    lines = " and ".join(f"{flag}: false" for flag in by_default)
    yield f"{disks} is formatted, on {place}; to choose them, set {lines} under {dotted(STORAGE)}"


def _uses_all_disks(storage: Json) -> bool:
    """Whether `useAllDevices` takes every disk of some node."""
    if storage.get("useAllDevices") is not True or _selects_disks(storage):
        return False
    nodes = storage.get("nodes")
    if not nodes or not isinstance(nodes, list):
        return storage.get("useAllNodes") is True
    return any(not _selects_disks(node) and dig(node, "useAllDevices") is not False for node in nodes)


def _selects_disks(selection: object) -> bool:
    return any(dig(selection, key) for key in ("devices", "deviceFilter", "devicePathFilter"))


def _default_class(rendering: Rendering, storage_class: Document) -> Iterator[str]:
    key = rendering.key_of(storage_class.body, ())
    if key and rendering.is_default(key):
        name = storage_class.text("metadata", "name")
        yield f"{name} becomes the default StorageClass of the whole Kubernetes cluster; give {key[0]} to change that"


def _default_services(rendering: Rendering) -> Iterator[str]:
    services: list[str] = []
    for key in _SERVICES:
        items = rendering.value((key,))
        if rendering.is_default((key,)) and isinstance(items, list):
            services.extend(f"{dig(item, 'name')} ({key})" for item in items)
    if services:
        yield f"these are made too: {', '.join(services)}; set such a list to [] to have none"
