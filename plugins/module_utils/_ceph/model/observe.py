"""Reading a cluster's state from Kubernetes and from Ceph."""

from __future__ import annotations

from dataclasses import replace

from ..._core.errors import NotNow
from ..._core.images import Images
from ..._core.kinds import Resource
from ..._core.objects import Json, Ref, decoded, dig, labels_of
from ..._core.resources import as_stored
from ..._engine.context import Context
from ..._engine.image_settings import GivenImages, ImageSettings, settle
from ..._engine.running_images import Running
from ..._kube import api_types as api
from ..._kube.live import Live, unless_forbidden
from ..._kube.scheduling import Node
from ..._kube.workloads import pod_is_ready
from .. import names
from ..kinds import DEPENDANT_KINDS
from ..record.cluster import ClusterRecord
from ..record.service import ServiceRecord
from ..record.spare import SpareRecord
from ..record.takeover import TakeoverNote
from ..spec.cluster import CephClusterSpec
from . import other_owners, protection
from .admin import Admin
from .cluster import Cluster, ExistingCluster
from .keys import PLACEHOLDER_IDENTITY, Identity
from .neighbours import observe_neighbours
from .record_repair import repaired_record, with_repaired_record
from .report import QUESTIONS, Report

_OWNED_TYPES = (
    api.SECRET,
    api.CONFIG_MAP,
    api.SERVICE,
    api.DEPLOYMENT,
    api.JOB,
    api.DISRUPTION_BUDGET,
    api.ROLE,
    api.ROLE_BINDING,
)
_POD_SECURITY_LABEL = "pod-security.kubernetes.io/enforce"


def observe_existing(ref: Ref, live: Live, context: Context, ask_ceph: bool) -> ExistingCluster:
    """Reads what can be known of a cluster without a spec. Its record is as stored, not yet repaired."""
    cluster = _observe_kubernetes(ref, live)
    if cluster.identity:
        context.secrets.add([cluster.identity.admin_key, cluster.identity.monitor_key])
    repaired = replace(cluster, record=repaired_record(cluster, nodes={}))
    cluster = replace(cluster, admin=_admin(repaired, live), was_asked=ask_ceph)
    if repaired.record.has_had_quorum:  # they may have one still, and be too slow for their probes
        cluster = replace(cluster, waiting_for_report="a monitor to say that it is in quorum")
    if ask_ceph and cluster.admin.pods:
        return _with_report(cluster, live)
    return cluster


def observe_cluster(
    resource: Resource[CephClusterSpec], live: Live, context: Context, ask_ceph: bool, as_accepted: bool = False
) -> Cluster:
    """Reads a cluster and its surroundings. `as_accepted` says that the spec comes from the record."""
    namespace = resource.namespace
    override = live.given(api.CONFIG_MAP, namespace, names.OVERRIDE)
    existing = observe_existing(resource.ref, live, context, ask_ceph)
    record = repaired_record(existing, nodes={})
    settings = _image_settings(resource, record, context, as_accepted or context.manifests.are_accepted)
    return Cluster(
        **existing.as_fields(),
        spec=resource.spec,
        given_spec=resource.given_spec,
        images=settings.images,
        image_settings_to_store=settings.to_store,
        nodes={body["metadata"]["name"]: Node.of(body) for body in live.items(api.NODE)},
        override=dig(override, "data", "config", default="") if override else record.override,
        neighbours=observe_neighbours(namespace, live) if resource.spec.network.on_host else (),
        pod_security=_pod_security_level(namespace, live),
        is_namespace_going=protection.is_namespace_going(namespace, live),
        ignored_health_codes=context.params.get("ignore_health_codes") or (),
        healing=context.manifests.are_accepted,
        now=live.client.now(),
    )


def observe_cluster_in(namespace: str, live: Live, context: Context) -> Cluster | None:
    """Reads the cluster that a pool or a file system belongs to, as it was accepted or, in check mode, would be."""
    in_manifests = context.manifests.typed(names.KIND, CephClusterSpec)
    given = next((resource for resource in in_manifests if resource.namespace == namespace), None)
    would_be_accepted_by_now = given and context.check_mode and context.memory.spans_tasks
    if not would_be_accepted_by_now:
        accepted = accepted_cluster_in(namespace, live, context)
        if accepted:
            return with_repaired_record(observe_cluster(accepted, live, context, ask_ceph=True, as_accepted=True))
    if given:
        return with_repaired_record(observe_cluster(given, live, context, ask_ceph=True))
    return None


def accepted_cluster_in(
    namespace: str, live: Live, context: Context, unless_deleted: bool = False
) -> Resource[CephClusterSpec] | None:
    for owner in ClusterRecord.all_in(namespace, live):
        if owner.kind != names.KIND:
            continue
        record = repaired_record(observe_existing(owner, live, context, ask_ceph=False), nodes={})
        if record.spec and not (unless_deleted and record.deleting):
            return as_stored(owner, record.spec, CephClusterSpec)
    return None


def _observe_kubernetes(ref: Ref, live: Live) -> ExistingCluster:
    existing = live.owned(ref, *_OWNED_TYPES)
    identity_secret = existing.get(Ref("Secret", ref.namespace, names.IDENTITY))
    if not identity_secret:  # someone else may have made one
        identity_secret = live.get(api.SECRET, ref.namespace, names.IDENTITY)
    takeover = TakeoverNote.among(existing, ref.namespace)
    other_owner = other_owners.other_owner(ref, identity_secret, takeover, live)
    record = ClusterRecord.among(existing, ref)
    all_records = ServiceRecord.all_in(ref.namespace, live)
    identity = Identity.within(identity_secret) if identity_secret else None
    return ExistingCluster(
        ref=ref,
        existing=existing,
        record=record,
        spare=SpareRecord.among(existing, ref, identity.fsid) if identity and not other_owner else None,
        dependants={owner: all_records[owner] for owner in all_records if owner.kind in DEPENDANT_KINDS},
        identity=identity,
        other_owner=other_owner,
        takeover=takeover,
    )


def _admin(cluster: ExistingCluster, live: Live) -> Admin:
    """Returns a client that runs its commands in the ready monitors' pods, and tries the retiring ones last."""
    namespace = cluster.ref.namespace
    pods = live.items(api.POD, namespace, f"app={names.app('mon')}") if cluster.identity else []
    if cluster.other_owner:
        mon_host = decoded(live.get(api.SECRET, namespace, names.CONNECTION)).get("mon_host", "")
    else:
        mon_host = ",".join(monitor.addresses for monitor in cluster.monitors if monitor.address)
    retiring = {monitor.name for monitor in cluster.monitors if monitor.retiring}
    ready_pods = [pod for pod in pods if pod_is_ready(pod)]
    ready_pods.sort(key=lambda pod: labels_of(pod).get("mon") in retiring)
    return Admin(cluster.identity or PLACEHOLDER_IDENTITY, mon_host, ready_pods)


def _with_report(cluster: ExistingCluster, live: Live) -> ExistingCluster:
    """Adds Ceph's report, or the reason why there is none. All steps that share a look share one exec."""

    def ask() -> Report:
        return Report.of(cluster.admin.ask(live.client, QUESTIONS))

    try:
        report = live.once(("ceph", cluster.ref.namespace), ask)
    except NotNow as obstacle:
        return replace(cluster, waiting_for_report=str(obstacle))
    return replace(cluster, report=report)


def _image_settings(
    resource: Resource[CephClusterSpec], record: ClusterRecord, context: Context, as_accepted: bool
) -> ImageSettings:
    """Returns the image overrides and pull secrets. An accepted spec goes with those that it was accepted with."""
    pulling = record.pulling
    if pulling and as_accepted:
        return ImageSettings(Images({"*": pulling.image}, tuple(pulling.secrets)))
    running = Running()
    if pulling:
        accepted_image = dig(record.spec, "cephVersion", "image")
        running = Running({accepted_image: pulling.image}, pulling.secrets)
    named = [resource.spec.ceph_version.image]
    return settle(GivenImages.of(context), record, resource.given_spec, lambda: running, lambda: named)


def _pod_security_level(namespace: str, live: Live) -> str:
    """Returns the level that the namespace enforces, in the manifests or else in the cluster.

    Without the right to read the namespace it is "", and a rejected probe pod will show the level.
    """

    def read_both() -> list[Json | None]:
        return [live.given(api.NAMESPACE, "", namespace), live.get(api.NAMESPACE, "", namespace)]

    for body in unless_forbidden(read_both) or ():
        if level := labels_of(body or {}).get(_POD_SECURITY_LABEL):
            return level
    return ""
