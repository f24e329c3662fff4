"""What our steps would have stored by now if they had made the cluster: records, surveys and the OSDs' keys."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...._core.objects import Json, Ref, decoded, dig, encoded, labels_of
from ...._core.resources import as_stored
from ...._engine.actions import Create, Patch
from ...._engine.plan import Action
from ...._engine.safety import holds
from ... import names
from ...mgr import dashboard
from ...model import monitor_sources
from ...model.keys import key_in, keyring
from ...osd import device_sets
from ...osd.deployments import keyring_name
from ...osd.disks import surveys
from ...osd.disks.disk import Disk
from ...osd.placement import OsdPlacement, deployed_osds
from ...pods.keyrings import key_secret
from ...programs.block_devices import CLAIMED_DEVICES
from ...record.cluster import ClusterRecord, ProbedImage, PullSettings
from ...record.monitor import MSGR2_PORT, Monitor
from ...record.service import GroupAddress, ServiceRecord
from ...releases import Version
from ...services.object_user import namespace_note
from ...spec.footprint import POOL
from ...upgrade.version import pinned
from .. import specs
from .sorting import Taken
from .state import RooksCluster

# The cluster


def cluster_record(cluster: RooksCluster) -> ClusterRecord:
    monitors = _monitors(cluster)
    named = [names.index_of(monitor.name) + 1 for monitor in monitors]
    hosts = {monitor.node for monitor in monitors if not monitor.claim}
    hosts.update(node.name for osd in _osds(cluster) if osd.hostname and (node := cluster.node(osd.hostname)))
    return cluster.record.with_values(
        spec=cluster.given_spec,
        pulling=PullSettings(cluster.named_image, cluster.images.pull_secrets),
        override=cluster.override or None,
        images=_images(cluster) or None,
        versions=sorted({labels_of(body).get(names.VERSION_LABEL, "") for body in cluster.deployments_of("mon")}),
        monitors=monitors,
        monitors_named=max([monitor_sources.names_used_by_endpoints(cluster.as_if_adopted), *named]),
        has_had_quorum=True,
        hosts=sorted(hosts) or None,
        daemon_key_generation=_key_generation(cluster),
        dashboard_password=_dashboard_password(cluster),
        **cluster.image_settings_to_store,
    )


def _monitors(cluster: RooksCluster) -> list[Monitor]:
    endpoints = monitor_sources.endpoints_by_name(cluster.as_if_adopted)
    deployed = monitor_sources.in_deployments(cluster.as_if_adopted, cluster.nodes)
    monitors = []
    for name in sorted(deployed, key=names.index_of):
        monitor = replace(deployed[name], msgr2_only=endpoints.get(name, "").endswith(f":{MSGR2_PORT}"))
        monitors.append(replace(monitor, seat=monitor.seat or name) if monitor.can_move else monitor)
    return monitors


def _images(cluster: RooksCluster) -> dict[str, ProbedImage]:
    """The image as the monitors run it, so that no tag that has moved since brings an upgrade along."""
    labels = [labels_of(body).get(names.VERSION_LABEL, "") for body in cluster.deployments_of("mon")]
    version = Version.within(labels[0]) if labels else None
    if not version or cluster.named_image != cluster.spec.ceph_version.image:
        return {}
    statuses = [status for pod in cluster.admin.pods for status in dig(pod, "status", "containerStatuses", default=())]
    image_id = next((status.get("imageID", "") for status in statuses if status["name"] == "mon"), "")
    return {cluster.named_image: ProbedImage(version, pinned(cluster.named_image, image_id))}


def _key_generation(cluster: RooksCluster) -> int:
    reached: int = dig(cluster.custom_resource, "status", "cephx", "mon", "keyGeneration", default=0)
    return max(reached, cluster.spec.security.cephx.daemon.wanted_generation)


def _dashboard_password(cluster: RooksCluster) -> str | None:
    """Notes the Secret's password as set, so that one which was changed in the dashboard stays."""
    password = decoded(cluster.found("Secret", names.DASHBOARD_PASSWORD)).get("password")
    return dashboard.fingerprint_of(cluster, password) if password else None


# Its OSDs


def _osds(cluster: RooksCluster) -> list[OsdPlacement]:
    return deployed_osds(cluster.as_if_adopted)


def keys_of_osds(cluster: RooksCluster) -> list[Action]:
    """Stores each OSD's present key. Rook's pods fetch it when they start, so the one on the disk may be stale."""
    actions: list[Action] = []
    for osd in _osds(cluster):
        entity = f"osd.{osd.id}"
        entry = cluster.auth.get(entity, {})
        secret = holds.held(key_secret(cluster, keyring_name(osd.uuid)))
        stored = cluster.objects.get(Ref.of(secret))
        stored_key = key_in(decoded(stored).get("keyring", ""))
        if (cluster.auth and not entry) or (stored and stored_key in (entry.get("key"), entry.get("pending_key"))):
            continue
        data = {"keyring": keyring(entity, entry.get("key", ""))}
        reason = f"the present key of {entity}"
        if stored:
            actions.append(Patch.of(stored, {"data": encoded(data)}, reason))
        else:
            actions.append(Create.of(secret, reason, data.copy))
    return actions


def surveys_of_claims(cluster: RooksCluster, claims: dict[str, Json]) -> list[Json]:
    """What Rook's Deployments say is on the claims. No Job could look, since the OSDs' pods hold the volumes."""
    config_maps = []
    for osd in _osds(cluster):
        by_role = device_sets.claims_of_osd(claims, osd.claim)
        if not by_role:
            continue
        capacities = device_sets.capacities(claims, osd.claim)
        survey = surveys.Survey(
            disks=tuple(_disk(cluster, osd, role, capacities.get(role, 0)) for role in by_role),
            node=node.name if (node := cluster.node(osd.hostname)) else "",
            occasion=" ".join(claim["metadata"]["uid"] for claim in by_role.values()),
            capacities=capacities,
        )
        config_maps.append(surveys.config_map(cluster, device_sets.place_of(osd.claim), survey))
    return config_maps


def _disk(cluster: RooksCluster, osd: OsdPlacement, role: str, size: int) -> Disk:
    fsid = cluster.admin.identity.fsid
    label = {"uuid": osd.uuid, "fsid": fsid, "finished": True, "role": role, "encrypted": osd.encrypted}
    path = CLAIMED_DEVICES[role]
    return Disk(path, [path], size, rotational=osd.device_class == "hdd", label=label)


# Its pools, file systems, stores and users


def service_record(taken: Taken) -> ServiceRecord:
    ref = taken.ref
    row = specs.row_of(ref.kind)
    needs = row.needs(as_stored(ref, taken.spec, row.declaration))
    pools: Json = {need.name: {} for need in needs if need.kind == POOL}
    values: Json = {"pools": pools, "has_served": True} if pools else {}
    name = taken.spec.get("name") or ref.name
    if ref.kind == names.OBJECT_STORE:
        values |= {"has_realm": True, "prefers_https": True}
    elif ref.kind == names.SUBVOLUME_GROUP:
        values["group"] = GroupAddress(taken.spec["filesystemName"], name)
    elif ref.kind == names.CLIENT:
        values["entity"] = f"client.{name}"
    return ServiceRecord(ref).with_values(spec=taken.spec, binding=taken.binding, **values)


def storing_service_records(cluster: RooksCluster) -> Sequence[Action]:
    actions: list[Action] = []
    for ref, taken in cluster.services.taken.items():
        if ref in cluster.records:
            continue
        if ref.kind == names.OBJECT_USER and ref.namespace != cluster.ref.namespace:
            actions.append(namespace_note.storing(cluster.admin, taken.spec["store"], ref))
        actions += ServiceRecord(ref).overwrite_with(f"the record of {ref}", service_record(taken))
    return actions
