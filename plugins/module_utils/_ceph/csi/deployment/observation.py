"""Finding the clusters that a run's classes concern, and reading what the drivers' step plans from."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...._core.footprints import Need
from ...._core.images import Images
from ...._core.kinds import Resource
from ...._core.objects import DNS_LABEL, Ref, dig
from ...._engine.context import Context
from ...._engine.image_settings import GivenImages
from ...._engine.record import StoredImageSettings
from ...._engine.safety.consent import CHANGE
from ...._kube import api_types as api
from ...._kube.live import Live, unless_forbidden
from ... import names
from ...model.cluster import Cluster
from ...model.observe import accepted_cluster_in, observe_cluster
from ...pods import openshift
from ...spec import footprint
from ...spec.cluster import CephClusterSpec
from ...spec.services.filesystem import FilesystemSpec, SubVolumeGroupSpec
from ...spec.services.pools import BlockPoolSpec
from .. import classes, drivers, feeding, users, volumes
from ..classes import SNAPSHOT_CLASS, VolumeClass
from ..drivers import CEPHFS, RBD, Driver
from . import objects, pods, removal
from .state import DriverState, InManifests

_SNAPSHOT_CRD = "volumesnapshotclasses.snapshot.storage.k8s.io"


def clusters_for(volume_class: VolumeClass, live: Live, context: Context) -> list[Resource[CephClusterSpec]]:
    """The clusters of ours in the namespaces that a class names by its driver, its clusterID or its Secrets."""
    named = {volume_class.driver.prefix, volume_class.cluster_id}
    named.update(secret.namespace for secret in volume_class.secrets.values())
    found = [_cluster_in(namespace, live, context) for namespace in sorted(named) if DNS_LABEL.fullmatch(namespace)]
    return [resource for resource in found if resource]


def _cluster_in(namespace: str, live: Live, context: Context) -> Resource[CephClusterSpec] | None:
    for resource in context.manifests.typed(names.KIND, CephClusterSpec):
        if resource.namespace == namespace:
            return resource
    return unless_forbidden(lambda: accepted_cluster_in(namespace, live, context, unless_deleted=True))


def observe(resource: Resource[CephClusterSpec], live: Live, context: Context, in_run: frozenset[str]) -> DriverState:
    namespace = resource.namespace
    all_classes = classes.read(live)
    is_in_manifests = resource.ref in context.manifests.refs(names.KIND)
    cluster = observe_cluster(resource, live, context, ask_ceph=bool(all_classes), as_accepted=not is_in_manifests)
    runners = drivers.read_runners(namespace, live)
    existing = removal.read_objects(namespace, runners, live)
    all_volumes = volumes.read(live) if all_classes is not None or existing or runners else []
    state = DriverState(
        **cluster.as_fields(),
        classes=all_classes or (),
        volumes=all_volumes or (),
        runners=runners,
        objects=existing,
        in_manifests=_in_manifests(namespace, context),
        clusters_in_run=in_run,
    )
    if state.has_no_use_for_drivers:
        return state
    if forbidden := _what_is_forbidden(all_classes, all_volumes, live):
        return replace(state, forbidden=forbidden)

    state = replace(
        state,
        left_to_others=_left_to_others(state, live, context),
        readers=feeding.read(cluster, live, context.params.get("adopt", ()), state.in_manifests.groups),
        pods=list(live.owned(drivers.owner(namespace), api.POD).values()) if existing else [],
        missing_secrets=_missing_secrets(state, live),
        has_snapshots=_has_snapshots(state.classes, live),
        is_openshift=openshift.is_openshift(live),
        may_break_mounts=resource.ref.handle in context.params.get(CHANGE, ()),
    )
    state = _with_images(state, context, is_as_accepted=cluster.healing or not is_in_manifests)
    return replace(state, attached=_attached_volumes(live)) if _has_volumes_to_serve(state) else state


def _what_is_forbidden(all_classes: object, all_volumes: object, live: Live) -> str:
    listings = {
        "StorageClasses": all_classes,
        "PersistentVolumes": all_volumes,
        "CSIDrivers": unless_forbidden(lambda: live.items(api.CSI_DRIVER)),
    }
    return next((kind for kind, listing in listings.items() if listing is None), "")


def _in_manifests(namespace: str, context: Context) -> InManifests:
    manifests = context.manifests
    pools = [each for each in manifests.typed(names.POOL, BlockPoolSpec) if each.namespace == namespace]
    filesystems = [each for each in manifests.typed(names.FILESYSTEM, FilesystemSpec) if each.namespace == namespace]
    groups = [
        each for each in manifests.typed(names.SUBVOLUME_GROUP, SubVolumeGroupSpec) if each.namespace == namespace
    ]
    needs: list[Need] = [need for pool in pools for need in footprint.of_block_pool(pool)]
    needs += [need for filesystem in filesystems for need in footprint.of_filesystem(filesystem)]
    makes_keys = {RBD: any(not pool.spec.name for pool in pools), CEPHFS: bool(filesystems)}
    return InManifests(
        pools=frozenset(need.name for need in needs if need.kind == footprint.POOL),
        filesystems=frozenset(filesystem.name for filesystem in filesystems),
        groups={group.ref: group.given_spec for group in groups},
        key_makers=frozenset(driver_type for driver_type, does in makes_keys.items() if does),
    )


def _left_to_others(state: DriverState, live: Live, context: Context) -> dict[Driver, str]:
    """A driver that nobody runs yet goes to the cluster that it is named after, or else to the first that needs it."""
    homes = {}
    for driver in state.asked_for:
        if driver in state.runners or driver.prefix == state.ref.namespace:
            continue
        namesake = _cluster_in(driver.prefix, live, context) if DNS_LABEL.fullmatch(driver.prefix) else None
        if namesake and not namesake.spec.csi.skip_drivers:
            homes[driver] = namesake.namespace
        elif not state.spec.csi.skip_drivers:
            homes[driver] = context.claims.setdefault(f"the CSI driver {driver.name}", state.ref).namespace
    return {driver: home for driver, home in homes.items() if home != state.ref.namespace}


def _missing_secrets(state: DriverState, live: Live) -> frozenset[Ref]:
    """Ours are not among them, since they are made for any class that needs them."""
    ours = {Ref("Secret", state.ref.namespace, user.secret) for user in users.managed(state)}
    named = {secret for each in state.classes for secret in each.secrets.values()}

    def is_missing(secret: Ref) -> bool:
        return live.given(api.SECRET, secret.namespace, secret.name, awaited=False) is None

    others = [secret for secret in named - ours if secret.namespace and objects.is_fixed(secret)]
    return frozenset(secret for secret in others if unless_forbidden(lambda: is_missing(secret)))  # noqa: B023


def _has_snapshots(all_classes: Sequence[VolumeClass], live: Live) -> bool:
    """Whether Kubernetes has the kinds for snapshots, without which the snapshotter would not start."""
    is_about_to = live.about_to_be_applied(api.CRD, "", _SNAPSHOT_CRD)
    return live.serves(SNAPSHOT_CLASS) or bool(is_about_to) or any(each.is_for_snapshots for each in all_classes)


def _with_images(state: DriverState, context: Context, is_as_accepted: bool) -> DriverState:
    """A run without the cluster's manifest stores no overrides, so it goes by the stored ones as the next heal will."""
    if not is_as_accepted:
        return replace(state, driver_images=state.images)
    stored = _stored_images(state)
    given = GivenImages.of(context).overrides
    upstream = (pods.PLUGIN_IMAGE, *pods.SIDECAR_IMAGES.values())
    differ = given is not None and any(Images(given).resolve(image) != stored.resolve(image) for image in upstream)
    return replace(state, driver_images=stored, has_other_overrides=differ)


def _stored_images(cluster: Cluster) -> Images:
    settings = cluster.record.image_settings or StoredImageSettings()
    return Images(settings.overrides, settings.pull_secrets)


def _has_volumes_to_serve(state: DriverState) -> bool:
    return any(volume.driver in state.to_run for volume in state.volumes)


def _attached_volumes(live: Live) -> Mapping[str, frozenset[str]]:
    by_node = defaultdict(set)
    for attachment in live.items(api.VOLUME_ATTACHMENT):
        by_node[attachment["spec"]["nodeName"]].add(dig(attachment, "spec", "source", "persistentVolumeName"))
    return {node: frozenset(volume_names) for node, volume_names in by_node.items()}
