"""Saying what the user's values left to the chart, where that matters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..._core.documents import Document
from ..._core.errors import InvalidInput, did_you_mean
from ..._core.objects import Json, dig, dotted
from .release import VITAL_KEYS, has_cluster_spec
from .rendered import STORAGE, Rendering

_DEFAULT_CLASS = "storageclass.kubernetes.io/is-default-class"
_SERVICES = ("cephBlockPools", "cephFileSystems", "cephObjectStores")


def refuse_wrong_shapes(rendering: Rendering) -> None:
    """Helm would fail on them with a line of its own templates."""
    for key, given in rendering.values.merged.items():
        if key == "cephClusterSpec" and given is None:
            raise InvalidInput(rendering.problem((key,), "is empty; indent the lines that belong under it"))
        default = rendering.chart.defaults.get(key)
        if default and isinstance(default, dict) and given and not isinstance(given, dict):
            text = f"must be a mapping, with keys such as {next(iter(default))}; a plain space follows each colon"
            raise InvalidInput(rendering.problem((key,), text))


def unknown_keys(rendering: Rendering) -> Iterator[str]:
    """Helm ignores them. That is refused where it leaves the cluster, or its image or pools, to the defaults."""
    given, chart = rendering.values.merged, rendering.chart
    for key in given:
        if key in chart.keys:
            continue
        text = f"the chart {chart} has no such value"
        if has_cluster_spec(given[key]):
            problem = f"{text}, so its defaults would count for all that is in here; move that up one level"
            raise InvalidInput(rendering.problem((key,), problem))
        missing = [each for each in VITAL_KEYS if each in chart.keys and each not in given]
        if (hint := did_you_mean(key, missing, cutoff=0.88)) and key not in VITAL_KEYS:
            raise InvalidInput(rendering.problem((key,), f"{text}, so its default would count{hint}"))
        if key == "storage" and not rendering.values.gives(STORAGE):
            problem = f"{text}, so its default of every disk would count; move this under cephClusterSpec"
            raise InvalidInput(rendering.problem((key,), problem))
        yield rendering.problem((key,), f"{text}, so it has no effect{did_you_mean(key, chart.keys, cutoff=0.8)}")


def defaults_that_matter(rendering: Rendering, documents: Sequence[Document]) -> Iterator[str]:
    texts: list[str] = []
    for document in documents:
        if document.text("kind") == "CephCluster" and not dig(document.body, "spec", "external", "enable"):
            texts += [
                *_image(rendering, document),
                *_disks(rendering, dig(document.body, "spec", "storage", default={})),
            ]
        elif document.text("metadata", "annotations", _DEFAULT_CLASS) == "true":
            texts += _default_class(rendering, document)
    texts += _services(rendering)
    return (
        f"{rendering.release.document.where()}: by the defaults of the chart {rendering.chart}, {text}"
        for text in texts
    )


def _image(rendering: Rendering, cluster: Document) -> Iterator[str]:
    key = rendering.key_of(cluster.body, ("spec", "cephVersion", "image"))
    if key and rendering.is_default(key):
        image = cluster.text("spec", "cephVersion", "image")
        yield f"Ceph's image is {image}, so another version of the chart can upgrade Ceph; set {dotted(key)} to pin it"


def _disks(rendering: Rendering, storage: Json) -> Iterator[str]:
    if not isinstance(storage, dict):
        return
    nodes = storage["nodes"] if isinstance(storage.get("nodes"), list) else []
    has_all_nodes = storage.get("useAllNodes") is True
    takes_all = [not _selects(node) and dig(node, "useAllDevices") is not False for node in nodes]
    has_all_disks = (
        storage.get("useAllDevices") is True
        and not _selects(storage)
        and (any(takes_all) or (has_all_nodes and not nodes))
    )
    in_force = {"useAllNodes": has_all_nodes and (has_all_disks or _selects(storage)), "useAllDevices": has_all_disks}
    if flags := [flag for flag, counts in in_force.items() if counts and rendering.is_default((*STORAGE, flag))]:
        disks = "every disk that is blank" if has_all_disks else "every blank disk that is selected"
        place = "every node" if has_all_nodes else "the listed nodes that select none"
        lines = " and ".join(f"{flag}: false" for flag in flags)
        yield f"{disks} is formatted, on {place}; to choose them, set {lines} under {dotted(STORAGE)}"


def _selects(selection: object) -> bool:
    return any(dig(selection, key) for key in ("devices", "deviceFilter", "devicePathFilter"))


def _default_class(rendering: Rendering, storage_class: Document) -> Iterator[str]:
    key = rendering.key_of(storage_class.body, ())
    if key and rendering.is_default(key):
        name = storage_class.text("metadata", "name")
        yield f"{name} becomes the default StorageClass of the whole Kubernetes cluster; give {key[0]} to change that"


def _services(rendering: Rendering) -> Iterator[str]:
    lists = {key: rendering.value((key,)) for key in _SERVICES if rendering.is_default((key,))}
    made = [f"{dig(item, 'name')} ({key})" for key, items in lists.items() if isinstance(items, list) for item in items]
    if made:
        yield f"these are made too: {', '.join(made)}; set such a list to [] to have none"


def overridden(rendering: Rendering) -> Iterator[str]:
    """The chart prints both, and Helm keeps the later."""
    for own, in_spec in (("cephImage", "cephVersion"), ("monitoring", "monitoring")):
        if own in rendering.chart.keys and all(map(rendering.values.gives, [(own,), ("cephClusterSpec", in_spec)])):
            yield rendering.problem(("cephClusterSpec", in_spec), f"in the CephCluster, it takes the place of {own}")
