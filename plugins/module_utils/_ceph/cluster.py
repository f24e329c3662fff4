"""One Ceph cluster as Kubernetes, our record and Ceph itself show it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TypeVar

from .._core.errors import NotNow
from .._core.images import Images
from .._core.objects import Json, Ref, decoded, dig, labels_of
from .._core.resources import Resource, as_stored
from .._engine.context import Context
from .._engine.image_settings import GivenImages, ImageSettings, Running, settle
from .._engine.record import Record
from .._kube import api_types as api
from .._kube.live import Live, unless_forbidden
from .._kube.ownership import owner_of
from .._kube.scheduling import Node
from .._kube.workloads import pod_is_ready
from . import names, protection, record_repair
from .admin import Admin
from .keys import UNBORN, Identity
from .monitor import Monitor
from .neighbours import Neighbour, observe_neighbours
from .public_network import names_public_network
from .releases import Version
from .report import QUESTIONS, Report
from .spare_record import SpareRecord
from .spec import CephClusterSpec

_OWNED = (
    api.SECRET,
    api.CONFIG_MAP,
    api.SERVICE,
    api.DEPLOYMENT,
    api.JOB,
    api.DISRUPTION_BUDGET,
    api.ROLE,
    api.ROLE_BINDING,
)


@dataclass(frozen=True)
class Release:
    """What a probe found in an image."""

    version: Version
    image: str
    is_pulled: bool = True


@dataclass(frozen=True, kw_only=True)
class Site:
    """What can be known without a spec."""

    ref: Ref
    existing: Mapping[Ref, Json] = field(default_factory=dict)
    record: Record
    # None until the cluster has its keys.
    spare: SpareRecord | None = None
    # The records of the namespace's pools, file systems, stores and users.
    dependants: Mapping[Ref, Record] = field(default_factory=dict)
    identity: Identity | None = None
    admin: Admin = field(default_factory=lambda: Admin(UNBORN, "", ()))
    # Who else has this namespace, as the end of a sentence.
    rival: str = ""
    report: Report | None = None
    silence: str = "the monitors to form a quorum"
    # False for a step that plans without Ceph's report.
    was_asked: bool = False

    def as_fields(self) -> Json:
        """For building a step's own, wider observation."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def get(self, kind: str, name: str) -> Json | None:
        return self.existing.get(Ref(kind, self.ref.namespace, name))

    @cached_property
    def _daemons(self) -> dict[str, dict[str, Json]]:
        found: dict[str, dict[str, Json]] = {}
        for ref, body in self.existing.items():
            if ref.kind == "Deployment" and names.DAEMON_TYPE in (labels := labels_of(body)):
                found.setdefault(labels[names.DAEMON_TYPE], {})[labels[names.DAEMON_ID]] = body
        return found

    def daemons(self, daemon_type: str) -> dict[str, Json]:
        """Deployments by daemon id."""
        return self._daemons.get(daemon_type, {})

    def is_exempt(self, daemon_type: str, daemon_id: str) -> bool:
        return names.DO_NOT_RECONCILE in labels_of(self.daemons(daemon_type).get(daemon_id, {}))

    @property
    def all_daemons(self) -> list[Json]:
        return [body for by_id in self._daemons.values() for body in by_id.values()]

    @property
    def monitors(self) -> list[Monitor]:
        return [Monitor(**stored) for stored in self.record.get("monitors", ())]

    @property
    def active_monitors(self) -> list[Monitor]:
        return [monitor for monitor in self.monitors if not monitor.retiring]

    @property
    def resting_host(self) -> str:
        """The node that is in maintenance."""
        return str(self.record.get("maintenance", ""))


@dataclass(frozen=True, kw_only=True)
class Cluster(Site):
    spec: CephClusterSpec
    given_spec: Json = field(default_factory=dict)
    images: Images = field(default_factory=Images)
    image_settings_to_store: Json = field(default_factory=dict)
    nodes: Mapping[str, Node] = field(default_factory=dict)
    # None if they may not be listed.
    neighbours: Sequence[Neighbour] | None = ()
    override: str = ""
    pod_security: str = ""
    is_namespace_going: bool = False
    ignored_health_codes: Sequence[str] = ()
    healing: bool = False
    now: float = 0.0

    @cached_property
    def named_image(self) -> str:
        return self.images.resolve(self.spec.ceph_version.image)

    @cached_property
    def release(self) -> Release | None:
        found = self.record.get("images", {}).get(self.named_image)
        return Release(Version(*found["version"]), found["pinned"], found.get("pulled", True)) if found else None

    @property
    def image(self) -> str:
        return self.release.image if self.release else self.named_image

    def node(self, name: str) -> Node | None:
        return self.nodes.get(name) or next((node for node in self.nodes.values() if node.hostname == name), None)

    def binds_to_pod_address(self, daemon_type: str, on_host: bool) -> bool:
        """On the host network that is the node's address, which would win over a public network that the user names."""
        return not (on_host and names_public_network(self.spec, self.override, daemon_type))


Seen = TypeVar("Seen", bound=Cluster)


def observe_site(ref: Ref, live: Live, context: Context, ask_ceph: bool) -> Site:
    existing = live.owned(ref, *_OWNED)
    secret = existing.get(Ref("Secret", ref.namespace, names.IDENTITY)) or live.get(
        api.SECRET, ref.namespace, names.IDENTITY
    )
    rival = _rival(ref, secret, live)
    record, records = Record.among(existing, ref), Record.all_in(ref.namespace, live)
    identity = Identity.within(secret) if secret else None
    context.secrets.add([identity.admin_key, identity.monitor_key] if identity else [])
    site = Site(
        ref=ref,
        existing=existing,
        record=record,
        spare=SpareRecord.among(existing, ref, identity.fsid) if identity and not rival else None,
        dependants={owner: each for owner, each in records.items() if owner.kind in names.DEPENDANT_KINDS},
        identity=identity,
        rival=rival,
        was_asked=ask_ceph,
    )
    current = replace(site, record=record_repair.repaired(site, {}))
    site = replace(site, admin=_admin(current, live))
    if current.record.get("has_had_quorum"):  # they may have one still, and be too slow for their probes
        site = replace(site, silence="a monitor to say that it is in quorum")
    if not (ask_ceph and site.admin.pods):
        return site
    try:
        report = live.once(("ceph", ref.namespace), lambda: Report.of(site.admin.ask(live.client, QUESTIONS)))
    except NotNow as obstacle:
        return replace(site, silence=str(obstacle))
    return replace(site, report=report)


def _admin(site: Site, live: Live) -> Admin:
    namespace = site.ref.namespace
    pods = live.items(api.POD, namespace, f"app={names.app('mon')}") if site.identity else []
    addresses = ",".join(monitor.addresses for monitor in site.monitors if monitor.address)
    if site.rival:
        addresses = decoded(live.get(api.SECRET, namespace, names.CONNECTION)).get("mon_host", "")
    retiring = {monitor.name for monitor in site.monitors if monitor.retiring}
    ready = sorted(filter(pod_is_ready, pods), key=lambda pod: labels_of(pod).get("mon") in retiring)
    return Admin(site.identity or UNBORN, addresses, ready)


def observe_cluster(
    resource: Resource[CephClusterSpec], live: Live, context: Context, ask_ceph: bool, as_accepted: bool = False
) -> Cluster:
    override = live.given(api.CONFIG_MAP, resource.namespace, names.OVERRIDE)
    site = observe_site(resource.ref, live, context, ask_ceph)
    record = record_repair.repaired(site, {})
    settings = _image_settings(resource, record, context, as_accepted or context.manifests.are_accepted)
    return Cluster(
        **site.as_fields(),
        spec=resource.spec,
        given_spec=resource.given_spec,
        images=settings.images,
        image_settings_to_store=settings.to_store,
        nodes={body["metadata"]["name"]: Node.of(body) for body in live.items(api.NODE)},
        override=dig(override, "data", "config", default="") if override else record.get("override", ""),
        neighbours=observe_neighbours(resource.namespace, live) if resource.spec.network.on_host else (),
        pod_security=_pod_security(resource.namespace, live),
        is_namespace_going=protection.is_namespace_going(resource.namespace, live),
        ignored_health_codes=context.params.get("ignore_health_codes") or (),
        healing=context.manifests.are_accepted,
        now=live.client.now(),
    )


def _image_settings(
    resource: Resource[CephClusterSpec], record: Record, context: Context, as_accepted: bool
) -> ImageSettings:
    pulling = record.get("pulling")
    if pulling and as_accepted:
        return ImageSettings(Images({"*": pulling["image"]}, tuple(pulling["secrets"])))
    accepted_image = dig(record.get("spec"), "cephVersion", "image")
    running = Running({accepted_image: pulling["image"]}, pulling["secrets"]) if pulling else Running()
    named = [resource.spec.ceph_version.image]
    return settle(GivenImages.of(context), record, resource.given_spec, lambda: running, lambda: named)


def observe_cluster_in(namespace: str, live: Live, context: Context) -> Cluster | None:
    """The cluster that a pool or a file system belongs to, as it was accepted or, in check mode, would be."""
    given = [each for each in context.manifests.typed(names.KIND, CephClusterSpec) if each.namespace == namespace]
    if not (given and context.check_mode and context.memory.spans_tasks):
        for owner in (each for each in Record.all_in(namespace, live) if each.kind == names.KIND):
            if spec := record_repair.repaired(observe_site(owner, live, context, ask_ceph=False), {}).get("spec"):
                accepted = as_stored(owner, spec, CephClusterSpec)
                return with_repaired_record(observe_cluster(accepted, live, context, ask_ceph=True, as_accepted=True))
    return with_repaired_record(observe_cluster(given[0], live, context, ask_ceph=True)) if given else None


def with_repaired_record(cluster: Seen) -> Seen:
    record = record_repair.repaired(cluster, cluster.nodes)
    return cluster if record == cluster.record else replace(cluster, record=record)


def _rival(ref: Ref, identity: Json | None, live: Live) -> str:
    if dig(live.get(api.DEPLOYMENT, ref.namespace, names.ROOK_OPERATOR), "spec", "replicas"):
        return "Rook, whose operator runs in it"
    kind, name = owner_of(identity) if identity else (ref.kind, ref.name)
    if kind != ref.kind:
        return f"Rook or another tool, which made the Secret {names.IDENTITY}"
    return "" if name == ref.name else f"the CephCluster {name}, and a namespace holds one"


def _pod_security(namespace: str, live: Live) -> str:
    label = "pod-security.kubernetes.io/enforce"
    # Without the right to read the namespace, a rejected probe pod tells.
    found = unless_forbidden(lambda: [read(api.NAMESPACE, "", namespace) for read in (live.given, live.get)])
    return next(filter(None, (labels_of(body or {}).get(label) for body in found or ())), "")
