"""Tracing what the chart printed back to the user's own values, so that messages point at those."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import takewhile

from ..._core.documents import ABSENT, Document, value_at
from ..._core.objects import FieldPath, Json, dig, dotted
from .chart import Chart
from .release import Release
from .values import Values

# From a kind to the lists of values whose items make it.
# These tables are only for pointing at a line: what the chart makes of its values is helm's to say.
_LISTS = {
    "CephBlockPool": ("cephBlockPools", "cephECBlockPools"),
    "CephFilesystem": ("cephFileSystems",),
    "CephFilesystemSubVolumeGroup": ("cephFileSystems",),
    "CephObjectStore": ("cephObjectStores",),
    "CephObjectStoreUser": ("cephObjectStoreUsers",),
    "CephObjectRealm": ("cephObjectRealms",),
    "CephObjectZoneGroup": ("cephObjectZoneGroups",),
    "CephObjectZone": ("cephObjectZones",),
    "StorageClass": ("cephBlockPools", "cephECBlockPools", "cephFileSystems", "cephObjectStores"),
}
# From a field of the CephCluster's spec to the top-level value that gives it.
BESIDE_THE_SPEC = {"cephVersion": "cephImage", "monitoring": "monitoring"}
# From an object's name to the value that makes it.
_BY_NAME = {"rook-config-override": "configOverride", "rook-ceph-tools": "toolbox"}
STORAGE: FieldPath = ("cephClusterSpec", "storage")


@dataclass(frozen=True)
class Rendering:
    """One release with its chart and its values. A `key` is the path of a value."""

    release: Release
    chart: Chart
    # What Rook's chart gets from the user, also inside a wrapper.
    values: Values

    def value(self, key: FieldPath) -> object:
        """The user's value, else the chart's default, else ABSENT."""
        return value_at(self.values.merged if self.values.gives(key) else self.chart.defaults, key)

    def is_default(self, key: FieldPath) -> bool:
        """Whether the value is the chart's default, and not the user's."""
        # A list is replaced as a whole, so nothing in one that the user gave is a default.
        outside_lists = tuple(takewhile(lambda part: not isinstance(part, int), key))
        if self.values.gives(outside_lists):
            origin = self.values.origin_of(outside_lists)
            if origin and not self.chart.has_its_defaults_in(origin.document.source):
                return False
        return value_at(self.chart.defaults, key) is not ABSENT

    def where(self, key: FieldPath) -> str:
        origin = self.values.origin_of(key)
        return origin.where(key) if origin else self.release.document.where()

    def problem(self, key: FieldPath, text: str) -> str:
        if self.is_default(key):
            return f"{self.where(key)}: {dotted(key)} (the chart's default): {text}"
        if origin := self.values.origin_of(key):
            return origin.problem(key, text)
        return f"{self.where(key)}: {dotted(key)}: {text}"

    def key_of(self, body: Json, path: FieldPath) -> FieldPath | None:
        """The value that a field of a rendered object came from, if that is known."""
        if body.get("kind") == "CephCluster":
            return self._key_in_cluster(path)
        for list_name in _LISTS.get(str(body.get("kind")), ()):
            items = self.value((list_name,))
            if not isinstance(items, list):
                continue
            for index, item in enumerate(items):
                key_in_item = _key_in_item(list_name, item, body, path)
                if key_in_item is not None:
                    return (list_name, index, *key_in_item)
        name = dig(body, "metadata", "name")
        if isinstance(name, str) and name in _BY_NAME:
            return (_BY_NAME[name],)
        return None

    def _key_in_cluster(self, path: FieldPath) -> FieldPath:
        if path == ("metadata", "name") and self.values.gives(("clusterName",)):
            return ("clusterName",)
        if path[:1] == ("spec",):
            return self._key_in_cluster_spec(path[1:])
        if path[1:2] in (("labels",), ("annotations",)):
            return ("cephClusterMetadata", *path[1:])
        return ()

    def _key_in_cluster_spec(self, path: FieldPath) -> FieldPath:
        top_level_key = BESIDE_THE_SPEC.get(str(path[0])) if path else None
        if not top_level_key or self.value(("cephClusterSpec", path[0])) is not ABSENT:
            return ("cephClusterSpec", *path)
        if path[1:] == ("image",):
            return (top_level_key, "tag")
        return (top_level_key, *path[1:])


def _key_in_item(list_name: str, item: object, body: Json, path: FieldPath) -> FieldPath | None:
    """The key within an item of a list that gave this field, or None if that item did not make the object."""
    name = dig(body, "metadata", "name")
    item_name = dig(item, "name")
    if body["kind"] == "StorageClass":
        if name != dig(item, "storageClass", "name"):
            return None
        # The values have no `metadata`: its fields stand beside the others.
        field_path = path[1:] if path[:1] == ("metadata",) else path
        return ("storageClass", *field_path)
    if body["kind"] == "CephFilesystemSubVolumeGroup":
        return ("name",) if name == f"{item_name}-csi" else None

    spec_key = _key_of_spec(list_name, item_name, name)
    if spec_key is None:
        return None
    if path[:1] == ("spec",):
        return (*spec_key, *path[1:])
    return ("name",) if path == ("metadata", "name") else ()


def _key_of_spec(list_name: str, item_name: object, object_name: object) -> FieldPath | None:
    """Where an item holds the spec of the object with this name. An erasure-coded pool's item makes two pools."""
    if list_name != "cephECBlockPools":
        return ("spec",) if object_name == item_name else None
    if object_name == item_name:
        return ("spec", "dataPool")
    if object_name == f"{item_name}-metadata":
        return ("spec", "metadataPool")
    return None


@dataclass(frozen=True, kw_only=True)
class RenderedDocument(Document):
    """An object that the chart made, whose messages point at the values that it came from."""

    rendering: Rendering
    # As the chart printed it, before any post-renderer.
    printed: Json = field(default_factory=dict)

    def _is_patched(self, path: FieldPath) -> bool:
        """Whether a post-renderer has added this very field, or changed its single value."""
        if not self.rendering.release.post_renderers or not path:
            return False
        before = value_at(self.printed, path)
        after = value_at(self.body, path)
        if before == after:
            return False
        return before is ABSENT or not isinstance(after, dict | list)

    def where(self, path: FieldPath = ()) -> str:
        release = self.rendering.release
        if self._is_patched(path):
            return release.document.where(release.post_renderers[0].at)
        return self.rendering.where(self.rendering.key_of(self.printed, path) or ())

    def problem(self, path: FieldPath, text: str) -> str:
        if self._is_patched(path):
            return self._problem_in_object("as patched here", path, text)
        key = self.rendering.key_of(self.printed, path)
        if not key:
            return self._problem_in_object("from the chart", path, text)
        if key[:2] == STORAGE:
            text += self._advice_on_defaults(text)
        return self.rendering.problem(key, text)

    def _problem_in_object(self, origin: str, path: FieldPath, text: str) -> str:
        """Makes a message that names the object, for a field that no value of the user's gave."""
        what = f"{self.text('kind')} {self.text('metadata', 'name')} {origin}"
        details = [part for part in (what, dotted(path), text) if part]
        return ": ".join([self.where(path), *details])

    def _advice_on_defaults(self, text: str) -> str:
        """Explains the flags that a message names and only the chart sets. The user would look for them in vain."""
        advice = ""
        for flag in ("useAllNodes", "useAllDevices"):
            key = (*STORAGE, flag)
            if flag in text and self.rendering.is_default(key) and self.rendering.value(key):
                advice += f". {flag}: true is the chart's default; add the line '{flag}: false' under {dotted(STORAGE)}"
        return advice
