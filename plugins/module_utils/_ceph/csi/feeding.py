"""Keeping the configuration of every driver that serves a cluster up to date, whoever runs the driver."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from ..._core.objects import Json, Ref
from ..._engine.actions import Patch
from ..._engine.converge import apply_if_needed
from ..._engine.plan import Action
from ..._kube.api_types import CONFIG_MAP
from ..._kube.live import Live, unless_forbidden
from ..._kube.ownership import has_same_owner, owner_labels
from ..model.cluster import Cluster
from . import classes, client_profiles, config_files, drivers, volumes
from .classes import VolumeClass
from .client_profiles import CONNECTION, PROFILE, OperatorNamespace
from .client_settings import ClientSettings
from .cluster_ids import ChangingGroups, groups_by_cluster_id
from .config_files import KEY, ROOKS_CONFIG_MAP, ROOKS_KEY, ConfigFile
from .drivers import Driver, RunBy, Runner
from .volumes import Volume

PART = "csi"


@dataclass(frozen=True)
class Readers:
    """The places from which drivers read their configuration, apart from the cluster's own ConfigMap."""

    files: Sequence[ConfigFile] = ()
    operator_namespaces: Sequence[OperatorNamespace] = ()
    # The drivers that a class asks to serve this cluster, and whose configuration was not found.
    out_of_reach: Sequence[Driver] = ()


def read(
    cluster: Cluster, live: Live, adopted: Collection[str] = (), changing: ChangingGroups | None = None
) -> Readers:
    """Finds the drivers that a class or a volume asks to serve this cluster, and those that know it already."""
    namespace = cluster.ref.namespace
    settings = ClientSettings.of(cluster)
    cluster_ids = groups_by_cluster_id(cluster, changing)
    runners = drivers.read_runners(namespace, live)
    users: list[VolumeClass | Volume] = [*(classes.read(live) or ()), *((volumes.read(live) if runners else ()) or ())]
    asked_for = {user.driver for user in users if user.cluster_id in cluster_ids}

    places = _places_in_own_namespace(cluster, live)
    out_of_reach = []
    for driver, runner in sorted(runners.items()):
        place = _place_of(driver, runner, cluster, live)
        if place is None and driver in asked_for:
            out_of_reach.append(driver)
        elif place and runner.namespace != namespace and (driver in asked_for or place.lists(settings)):
            places.append(place)

    files = {place.ref: place for place in places if isinstance(place, ConfigFile)}
    operator_namespaces = {place.name: place for place in places if isinstance(place, OperatorNamespace)}
    return Readers(
        files=[replace(file, may_overwrite=True) if ref.handle in adopted else file for ref, file in files.items()],
        operator_namespaces=list(operator_namespaces.values()),
        out_of_reach=out_of_reach,
    )


def _places_in_own_namespace(cluster: Cluster, live: Live) -> list[ConfigFile | OperatorNamespace]:
    """These are always kept up to date, also by a user who may read nothing outside the namespace."""
    namespace = cluster.ref.namespace
    of_our_drivers = live.owned(drivers.owner(namespace), CONFIG_MAP).values()
    places: list[ConfigFile | OperatorNamespace] = [
        ConfigFile(body, KEY, may_overwrite=True) for body in of_our_drivers
    ]
    if not cluster.get("ConfigMap", ROOKS_CONFIG_MAP):
        found = live.get(CONFIG_MAP, namespace, ROOKS_CONFIG_MAP)
        if found and ROOKS_KEY in found.get("data", {}) and not has_same_owner(found, _own_config_map(cluster, {})):
            places.append(ConfigFile(found, ROOKS_KEY))
    if operator_namespace := _operator_namespace(namespace, cluster, live):
        places.append(operator_namespace)
    return places


def _place_of(driver: Driver, runner: Runner, cluster: Cluster, live: Live) -> ConfigFile | OperatorNamespace | None:
    if runner.by is RunBy.CEPH_CSI_OPERATOR:
        return unless_forbidden(lambda: _operator_namespace(runner.namespace, cluster, live))
    is_ours = runner.by is RunBy.THIS_COLLECTION
    name, key = (driver.config_map, KEY) if is_ours else (ROOKS_CONFIG_MAP, ROOKS_KEY)
    if (runner.namespace, name) == (cluster.ref.namespace, ROOKS_CONFIG_MAP):
        return ConfigFile(_own_config_map(cluster, {}), key)
    found = unless_forbidden(lambda: live.get(CONFIG_MAP, runner.namespace, name))
    return ConfigFile(found, key) if found else None


def _operator_namespace(name: str, cluster: Cluster, live: Live) -> OperatorNamespace | None:
    """None if ceph-csi-operator's kinds are not installed."""
    if not (live.serves(CONNECTION) and live.serves(PROFILE)):
        return None
    is_own = name == cluster.ref.namespace
    labels = owner_labels(cluster.ref, PART) if is_own else drivers.labels(cluster.ref.namespace, PART)
    bodies = [*live.items(CONNECTION, name), *live.items(PROFILE, name)]
    return OperatorNamespace(name, labels, {Ref.of(body): body for body in bodies})


def changes(
    cluster: Cluster, readers: Readers, changing: ChangingGroups | None = None, gone: Collection[str] = ()
) -> list[Action]:
    """The writes that bring the drivers up to date. `gone` are the clusterIDs of a group that is being deleted."""
    settings = ClientSettings.of(cluster)
    groups = groups_by_cluster_id(cluster, changing)
    actions: list[Action] = []
    own_name = Ref("ConfigMap", cluster.ref.namespace, ROOKS_CONFIG_MAP)
    if all(file.ref != own_name for file in readers.files):
        actions += _own_config_map_change(cluster, settings, groups, gone)
    for file in readers.files:
        entries = config_files.updated(file, settings, groups, gone)
        if entries != file.entries:
            actions.append(Patch.of(file.config_map, {"data": {file.key: json.dumps(entries)}}, "its entries"))
    for place in readers.operator_namespaces:
        actions += client_profiles.changes(place, settings, groups, gone)
    return actions


def _own_config_map_change(
    cluster: Cluster, settings: ClientSettings, groups: Mapping[str, str], gone: Collection[str]
) -> list[Action]:
    """Keeps Rook's ConfigMap, for drivers that the user runs."""
    live = cluster.get("ConfigMap", ROOKS_CONFIG_MAP)
    files = [ConfigFile(live or _own_config_map(cluster, {}), key, may_overwrite=True) for key in (KEY, ROOKS_KEY)]
    entries = {file.key: config_files.updated(file, settings, groups, gone) for file in files}
    # Another cluster that adds its entries takes the key from us, which is no drift.
    if all(entries[file.key] == file.entries for file in files):
        return []
    wanted = _own_config_map(cluster, {key: json.dumps(listed) for key, listed in entries.items()})
    change = apply_if_needed(wanted, live)
    return [change] if change else []


def _own_config_map(cluster: Cluster, data: Mapping[str, str]) -> Json:
    return CONFIG_MAP.build(cluster.ref.namespace, ROOKS_CONFIG_MAP, owner_labels(cluster.ref, PART), data=data)
