"""The CephConnection and ClientProfiles, from which ceph-csi-operator writes the configuration of its drivers."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from ..._core.objects import Json, Ref, annotation, dig, present
from ..._engine.actions import Delete, Patch
from ..._engine.converge import apply_if_needed
from ..._engine.plan import Action
from ..._kube.api_types import ApiType
from ..._kube.ownership import has_same_owner
from ..spec.csi import split_options
from .client_settings import ClientSettings
from .drivers import CEPHFS, RBD
from .users import secret_name

CONNECTION = ApiType("csi.ceph.io/v1", "CephConnection", "cephconnections")
PROFILE = ApiType("csi.ceph.io/v1", "ClientProfile", "clientprofiles")
# On a CephConnection that someone else made: the namespace of the cluster whose monitors it follows.
_FOLLOWS = "daytwo.io/follows"


@dataclass(frozen=True)
class OperatorNamespace:
    """A namespace in which ceph-csi-operator looks for these objects."""

    name: str
    # The labels of what this cluster makes there.
    labels: Json
    # Its CephConnections and ClientProfiles, whoever made them.
    existing: Mapping[Ref, Json] = field(default_factory=dict)

    def lists(self, settings: ClientSettings) -> bool:
        wanted = _connection(self, settings)
        live = self.existing.get(Ref.of(wanted))
        return bool(live and (has_same_owner(live, wanted) or _is_of_cluster(live, settings)))


def changes(
    place: OperatorNamespace, settings: ClientSettings, groups: Mapping[str, str], gone: Collection[str]
) -> list[Action]:
    """The writes that bring the objects up to date. `gone` are the clusterIDs of a group that is being deleted."""
    writes = [_connection_change(place, settings)]
    writes += [_profile_change(place, _profile(place, settings, name, group)) for name, group in groups.items()]
    for cluster_id in gone:
        unwanted = _profile(place, settings, cluster_id, "")
        live = place.existing.get(Ref.of(unwanted))
        if live and has_same_owner(live, unwanted) and cluster_id not in groups:
            writes.append(Delete.of(live, "no longer wanted"))
    return [write for write in writes if write]


def _connection_change(place: OperatorNamespace, settings: ClientSettings) -> Action | None:
    wanted = _connection(place, settings)
    live = place.existing.get(Ref.of(wanted))
    if not live or has_same_owner(live, wanted):
        return apply_if_needed(wanted, live)
    if not _is_of_cluster(live, settings):
        return apply_if_needed(wanted, None)  # which is refused, unless the user adopts it
    monitors = settings.monitors_in_place_of(dig(live, "spec", "monitors", default=[]))
    if dig(live, "spec", "monitors") == monitors and annotation(live, _FOLLOWS) == settings.namespace:
        return None
    change = {"metadata": {"annotations": {_FOLLOWS: settings.namespace}}, "spec": {"monitors": monitors}}
    return Patch.of(live, change, "the monitors")


def _profile_change(place: OperatorNamespace, wanted: Json) -> Action | None:
    """Someone else's profile of this cluster stays as it is, since volumes depend on what it says."""
    live = place.existing.get(Ref.of(wanted))
    if not live or has_same_owner(live, wanted):
        return apply_if_needed(wanted, live)
    if dig(live, "spec", "cephConnectionRef") == wanted["spec"]["cephConnectionRef"]:
        return None
    return apply_if_needed(wanted, None)  # which is refused, unless the user adopts it


def _is_of_cluster(connection: Json, settings: ClientSettings) -> bool:
    if annotation(connection, _FOLLOWS) == settings.namespace:
        return True
    return settings.shares_a_monitor_with(dig(connection, "spec", "monitors", default=[]))


def _connection(place: OperatorNamespace, settings: ClientSettings) -> Json:
    spec: Json = present({"monitors": list(settings.monitors)})
    if settings.crush_location_labels:
        spec["readAffinity"] = {"crushLocationLabels": list(settings.crush_location_labels)}
    return CONNECTION.build(place.name, settings.namespace, place.labels, spec=spec)


def _profile(place: OperatorNamespace, settings: ClientSettings, cluster_id: str, group: str) -> Json:
    def for_detaching(driver_type: str) -> Json:
        secret = {"name": secret_name(driver_type, "provisioner"), "namespace": settings.namespace}
        return {"cephCsiSecrets": {"controllerPublishSecret": secret}}

    cephfs = {
        "subVolumeGroup": group,
        "kernelMountOptions": _as_mapping(settings.kernel_mount_options),
        "fuseMountOptions": _as_mapping(settings.fuse_mount_options),
        **for_detaching(CEPHFS),
    }
    spec = {"cephConnectionRef": {"name": settings.namespace}, "cephFs": present(cephfs)}
    if not group:
        spec["rbd"] = for_detaching(RBD)
    return PROFILE.build(place.name, cluster_id, place.labels, spec=spec)


def _as_mapping(options: str) -> dict[str, str]:
    """An option with no value, such as `noatime`, gets an empty one."""
    parts = [option.partition("=") for option in split_options(options)]
    return {name: value for name, _equals, value in parts}
