"""What the chart printed, as documents whose messages point at the user's own values."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..._core.documents import ABSENT, Document, value_at
from ..._core.objects import FieldPath, Json, dig, dotted
from .chart import Chart
from .release import Release
from .values import Values

# Only for pointing at a line: what the chart makes of its values is helm's to say.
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
_BESIDE_THE_SPEC = {"cephVersion": "cephImage", "monitoring": "monitoring"}
_BY_NAME = {"rook-config-override": "configOverride", "rook-ceph-tools": "toolbox"}
STORAGE: FieldPath = ("cephClusterSpec", "storage")


@dataclass(frozen=True)
class Rendering:
    release: Release
    chart: Chart
    # What Rook's chart gets from the user, also inside a wrapper.
    values: Values

    def value(self, key: FieldPath) -> object:
        return value_at(self.values.merged if self.values.gives(key) else self.chart.defaults, key)

    def is_default(self, key: FieldPath) -> bool:
        """A list is replaced as a whole, so nothing in one that the user gave is a default."""
        first_item = next((index for index, part in enumerate(key) if isinstance(part, int)), len(key))
        origin = self.values.origin_of(key[:first_item]) if self.values.gives(key[:first_item]) else None
        is_users = origin is not None and not self.chart.has_its_defaults_in(origin.document.source)
        return not is_users and value_at(self.chart.defaults, key) is not ABSENT

    def where(self, key: FieldPath) -> str:
        origin = self.values.origin_of(key)
        return origin.where(key) if origin else self.release.document.where()

    def problem(self, key: FieldPath, text: str) -> str:
        if self.is_default(key):
            return f"{self.where(key)}: {dotted(key)} (the chart's default): {text}"
        origin = self.values.origin_of(key)
        return origin.problem(key, text) if origin else f"{self.where(key)}: {dotted(key)}: {text}"

    def key_of(self, body: Json, path: FieldPath) -> FieldPath | None:
        """The value that a field of a rendered object came from."""
        if body.get("kind") == "CephCluster":
            return self._key_in_cluster(path)
        name = dig(body, "metadata", "name")
        for list_name in _LISTS.get(str(body.get("kind")), ()):
            items = self.value((list_name,))
            for index, item in enumerate(items if isinstance(items, list) else ()):
                if (rest := _key_in_item(list_name, item, body, path)) is not None:
                    return (list_name, index, *rest)
        return (_BY_NAME[name],) if isinstance(name, str) and name in _BY_NAME else None

    def _key_in_cluster(self, path: FieldPath) -> FieldPath:
        if path == ("metadata", "name") and self.values.gives(("clusterName",)):
            return ("clusterName",)
        if path[:1] != ("spec",):
            return ("cephClusterMetadata", *path[1:]) if path[1:2] in (("labels",), ("annotations",)) else ()
        beside = _BESIDE_THE_SPEC.get(str(path[1])) if path[1:] else None
        if not beside or self.value(("cephClusterSpec", path[1])) is not ABSENT:
            return ("cephClusterSpec", *path[1:])
        return (beside, "tag") if path[2:] == ("image",) else (beside, *path[2:])


def _key_in_item(list_name: str, item: object, body: Json, path: FieldPath) -> FieldPath | None:
    kind, name, own = body["kind"], dig(body, "metadata", "name"), dig(item, "name")
    if kind == "StorageClass":
        return (
            ("storageClass", *path[path[:1] == ("metadata",) :]) if name == dig(item, "storageClass", "name") else None
        )
    if kind == "CephFilesystemSubVolumeGroup":
        return ("name",) if name == f"{own}-csi" else None
    pools = {own: ("dataPool",), f"{own}-metadata": ("metadataPool",)} if list_name == "cephECBlockPools" else {own: ()}
    inner = next((pool for pool_name, pool in pools.items() if pool_name == name), None)
    if inner is None:
        return None
    if path[:1] == ("spec",):
        return ("spec", *inner, *path[1:])
    return ("name",) if path == ("metadata", "name") else ()


@dataclass(frozen=True, kw_only=True)
class Rendered(Document):
    rendering: Rendering
    # As the chart printed it, before any post-renderer.
    printed: Json = field(default_factory=dict)

    def _is_patched(self, path: FieldPath) -> bool:
        before, after = value_at(self.printed, path), value_at(self.body, path)
        return (
            bool(self.rendering.release.post_renderers and path)
            and before != after
            and (before is ABSENT or not isinstance(after, dict | list))
        )

    def where(self, path: FieldPath = ()) -> str:
        release = self.rendering.release
        if self._is_patched(path):
            return release.document.where(release.post_renderers[0][0])
        return self.rendering.where(self.rendering.key_of(self.printed, path) or ())

    def problem(self, path: FieldPath, text: str) -> str:
        key = None if self._is_patched(path) else self.rendering.key_of(self.printed, path)
        if not key:
            what = f"{self.text('kind')} {self.text('metadata', 'name')}"
            origin = "as patched here" if self._is_patched(path) else "from the chart"
            return f"{self.where(path)}: {': '.join(filter(None, (f'{what} {origin}', dotted(path), text)))}"
        if key[:2] == STORAGE:
            text += self._defaults_named_in(text)
        return self.rendering.problem(key, text)

    def _defaults_named_in(self, text: str) -> str:
        """The user looks in vain for a line that only the chart has."""
        return "".join(
            f". {flag}: true is the chart's default; add the line '{flag}: false' under {dotted(STORAGE)}"
            for flag in ("useAllNodes", "useAllDevices")
            if flag in text and self.rendering.is_default((*STORAGE, flag)) and self.rendering.value((*STORAGE, flag))
        )
