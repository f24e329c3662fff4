"""ceph-csi's list of clusters, in a ConfigMap. Several clusters can share one, so each keeps to its own entries."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from ..._core.errors import Refusal
from ..._core.objects import Json, Ref, dig, merged
from ..._kube.ownership import owner_of
from ..spec.csi import kernel_mode_in
from .client_settings import ClientSettings, with_mode
from .drivers import CEPHFS, RBD
from .users import secret_name

# Rook's ConfigMap, and the key that the drivers of a Rook from before ceph-csi-operator read.
ROOKS_CONFIG_MAP = "rook-ceph-csi-config"
ROOKS_KEY = "csi-cluster-config-json"
# ceph-csi's own name for the file.
KEY = "config.json"
_MARK = {"managedBy": "daytwo"}


@dataclass(frozen=True)
class ConfigFile:
    config_map: Json
    key: str
    # Whether this cluster made the ConfigMap, or the user has allowed it to write over another's entries.
    may_overwrite: bool = False

    @property
    def ref(self) -> Ref:
        return Ref.of(self.config_map)

    @property
    def is_ours(self) -> bool:
        return bool(owner_of(self.config_map).kind)

    @property
    def text(self) -> str:
        return str(dig(self.config_map, "data", self.key, default=""))

    @property
    def entries(self) -> list[Json]:
        """Empty if the text is no list of clusters, which no driver could read either."""
        try:
            listed = json.loads(self.text)
        except ValueError:
            return []
        return [entry for entry in listed if isinstance(entry, dict)] if isinstance(listed, list) else []

    def lists(self, settings: ClientSettings) -> bool:
        return any(_is_of_cluster(entry, settings) for entry in self.entries)


def entries_for(settings: ClientSettings, groups: Mapping[str, str]) -> list[Json]:
    return [_entry(settings, cluster_id, group) for cluster_id, group in groups.items()]


def updated(file: ConfigFile, settings: ClientSettings, groups: Mapping[str, str], gone: Collection[str]) -> list[Json]:
    """The file's entries with this cluster's up to date. `gone` are the clusterIDs of a group that is being deleted."""
    missing = {entry["clusterID"]: entry for entry in entries_for(settings, groups)}
    entries = []
    for entry in file.entries:
        cluster_id = entry.get("clusterID")
        if cluster_id in missing:
            _refuse_another_clusters(entry, file, settings)
            wanted = missing.pop(cluster_id)
            entries.append(merged(entry, wanted) if file.is_ours else _following_the_monitors(entry, settings))
        elif not _is_of_cluster(entry, settings):
            entries.append(entry)
        elif cluster_id not in gone:
            # A volume keeps its clusterID for life, so one that no manifest names any more still follows the monitors.
            entries.append(_following_the_monitors(entry, settings))
    return [*entries, *missing.values()]


def _following_the_monitors(entry: Json, settings: ClientSettings) -> Json:
    """All else stays as it is, since volumes depend on it. Only the mode is added that the monitors' port needs."""
    monitors = settings.monitors_in_place_of(entry.get("monitors") or [])
    followed = {**entry, **_monitors_of(settings), "monitors": monitors}
    if mode := kernel_mode_in(settings.kernel_mount_options):
        options = with_mode(dig(entry, "cephFS", "kernelMountOptions", default=""), mode)
        return merged(followed, {"cephFS": {"kernelMountOptions": options}})
    return followed


def _monitors_of(settings: ClientSettings) -> Json:
    return {"namespace": settings.namespace, "monitors": list(settings.monitors), **_MARK}


def _entry(settings: ClientSettings, cluster_id: str, group: str) -> Json:
    def for_detaching(driver_type: str) -> Json:
        """The Secret for volumes whose class named none for this."""
        secret = {"name": secret_name(driver_type, "provisioner"), "namespace": settings.namespace}
        return {"controllerPublishSecretRef": secret}

    labels = list(settings.crush_location_labels)
    return {
        "clusterID": cluster_id,
        **_monitors_of(settings),
        "rbd": for_detaching(RBD),
        "cephFS": {
            "subvolumeGroup": group,
            "kernelMountOptions": settings.kernel_mount_options,
            "fuseMountOptions": settings.fuse_mount_options,
            **for_detaching(CEPHFS),
        },
        "readAffinity": {"enabled": bool(labels), "crushLocationLabels": labels},
    }


def _is_of_cluster(entry: Json, settings: ClientSettings) -> bool:
    if _MARK.items() <= entry.items():
        return entry.get("namespace") == settings.namespace
    return settings.shares_a_monitor_with(entry.get("monitors") or [])


def _refuse_another_clusters(entry: Json, file: ConfigFile, settings: ClientSettings) -> None:
    """Refuses to point a clusterID away from the cluster that its volumes are in."""
    if _is_of_cluster(entry, settings):
        return
    is_of_another_of_ours = _MARK.items() <= entry.items()
    taken = f"the clusterID {entry['clusterID']} in {file.ref}"
    if is_of_another_of_ours:
        raise Refusal(f"{taken} is that of the cluster in the namespace {entry.get('namespace')}; choose another")
    if not file.may_overwrite:
        raise Refusal(
            f"{taken} has none of this cluster's monitors, so it may be another cluster's. "
            f"If it is this one's, add -e adopt={file.ref.handle}"
        )
