"""One Ceph cluster as Kubernetes, our record and Ceph itself show it. `observe.py` reads these values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property

from ..._core.images import Images
from ..._core.objects import Json, Ref, labels_of
from ..._kube.scheduling import Node
from .. import names
from ..record.cluster import ClusterRecord, ProbedImage
from ..record.monitor import Monitor
from ..record.service import ServiceRecord
from ..record.spare import SpareRecord
from ..record.takeover import TakeoverNote
from ..spec.cluster import CephClusterSpec
from ..spec.csi import kernel_mode_in
from ..spec.public_network import names_public_network
from .admin import Admin
from .inherited import is_inherited, why_it_keeps_its_pod
from .keys import PLACEHOLDER_IDENTITY, Identity
from .neighbours import Neighbour
from .report import Report


@dataclass(frozen=True, kw_only=True)
class ExistingCluster:
    """What can be known of a cluster without a spec."""

    ref: Ref
    # The Kubernetes objects that belong to it.
    existing: Mapping[Ref, Json] = field(default_factory=dict)
    record: ClusterRecord
    # None until the cluster has its keys.
    spare: SpareRecord | None = None
    # The records of the namespace's pools, file systems, stores and users.
    dependants: Mapping[Ref, ServiceRecord] = field(default_factory=dict)
    identity: Identity | None = None
    admin: Admin = field(default_factory=lambda: Admin(PLACEHOLDER_IDENTITY, "", ()))
    # Who else manages this namespace, as the end of a sentence. Empty if nobody does.
    other_owner: str = ""
    # None unless it came from Rook, or is on its way there.
    takeover: TakeoverNote | None = None
    # None if Ceph has not answered, or was not asked.
    report: Report | None = None
    # What to wait for while there is no report.
    waiting_for_report: str = "the monitors to form a quorum"
    # False for a step that plans without Ceph's report.
    was_asked: bool = False

    def as_fields(self) -> Json:
        """Returns the fields by name, from which a step builds its own, wider observation."""
        return {declared.name: getattr(self, declared.name) for declared in fields(self)}

    def get(self, kind: str, name: str) -> Json | None:
        return self.existing.get(Ref(kind, self.ref.namespace, name))

    @cached_property
    def _deployments_by_type(self) -> dict[str, dict[str, Json]]:
        by_type: dict[str, dict[str, Json]] = {}
        for ref, body in self.existing.items():
            if ref.kind != "Deployment":
                continue
            labels = labels_of(body)
            if names.DAEMON_TYPE in labels:
                by_id = by_type.setdefault(labels[names.DAEMON_TYPE], {})
                by_id[_daemon_id(ref, labels)] = body
        return by_type

    def daemons(self, daemon_type: str) -> dict[str, Json]:
        """Returns the Deployments of this type of daemon, by daemon id."""
        return self._deployments_by_type.get(daemon_type, {})

    @property
    def all_daemons(self) -> list[Json]:
        """The Deployments of all daemons."""
        deployments: list[Json] = []
        for by_id in self._deployments_by_type.values():
            deployments.extend(by_id.values())
        return deployments

    @property
    def inherited_daemons(self) -> list[Json]:
        """The Deployments of the daemons that still run in Rook's pods."""
        return [deployment for deployment in self.all_daemons if is_inherited(deployment)]

    def keeps_its_pod(self, daemon_type: str, daemon_id: str) -> bool:
        """Whether no run changes this daemon's pod: the user has said so, or only Rook's pod can run it."""
        deployment = self.daemons(daemon_type).get(daemon_id, {})
        return has_do_not_reconcile_label(deployment) or bool(why_it_keeps_its_pod(deployment))

    def is_exempt(self, daemon_type: str, daemon_id: str) -> bool:
        """Whether the user has labelled this daemon's Deployment to be left alone."""
        deployment = self.daemons(daemon_type).get(daemon_id, {})
        return has_do_not_reconcile_label(deployment)

    @property
    def monitors(self) -> list[Monitor]:
        """The monitors in the record, oldest first."""
        return list(self.record.monitors)

    @property
    def active_monitors(self) -> list[Monitor]:
        """The monitors that are not retiring, whether they are in quorum or not."""
        return [monitor for monitor in self.monitors if not monitor.retiring]

    @property
    def nodes_with_monitor_data(self) -> set[str]:
        """The names of the nodes that have a monitor's store in a folder."""
        return {monitor.node for monitor in self.monitors if not monitor.claim}

    @property
    def host_in_maintenance(self) -> str:
        """The hostname of the node that is in maintenance, or ""."""
        return self.record.maintenance

    @property
    def knows_cephs_state(self) -> bool:
        """Whether we know what is set in Ceph: it has answered, or it is new and so has nothing set."""
        return bool(self.report) or not self.monitors


@dataclass(frozen=True, kw_only=True)
class Cluster(ExistingCluster):
    """A cluster together with the spec that it is to follow."""

    spec: CephClusterSpec
    # The same spec as the user wrote it.
    given_spec: Json = field(default_factory=dict)
    images: Images = field(default_factory=Images)
    image_settings_to_store: Json = field(default_factory=dict)
    nodes: Mapping[str, Node] = field(default_factory=dict)
    # Other clusters' monitors on the host network. None if they may not be listed.
    neighbours: Sequence[Neighbour] | None = ()
    # The text of rook-config-override.
    override: str = ""
    # The Pod Security level that the namespace enforces, or "".
    pod_security: str = ""
    is_namespace_going: bool = False
    # The names of the monitors' claims that only a finalizer keeps. Only the monitors' step reads them.
    deleted_claims: frozenset[str] = frozenset()
    ignored_health_codes: Sequence[str] = ()
    # The run is a heal: it goes by the accepted spec, and nobody is there to correct that.
    healing: bool = False
    # By the API server's clock.
    now: float = 0.0

    @property
    def has_accepted_spec(self) -> bool:
        """Whether the spec of this run is the one in the record."""
        return self.record.is_accepted and self.record.spec == self.given_spec

    @cached_property
    def named_image(self) -> str:
        """The spec's image, after overrides."""
        return self.images.resolve(self.spec.ceph_version.image)

    @cached_property
    def release(self) -> ProbedImage | None:
        """What a probe found in the spec's image. None until it has been probed."""
        return self.record.images.get(self.named_image)

    @property
    def image(self) -> str:
        """The image for pods, which has its digest once it has been probed."""
        return self.release.pinned if self.release else self.named_image

    @property
    def kernel_mode(self) -> str:
        """The `ms_mode` for the kernel's clients. Empty while they all speak the older protocol.

        RBD and CephFS share one list of monitors, so neither can change the protocol alone.
        """
        network = self.spec.network
        if network.connections.encryption.enabled:
            return "secure"
        is_needed = network.msgr2_only or any(monitor.msgr2_only for monitor in self.active_monitors)
        return "prefer-crc" if is_needed or kernel_mode_in(self.spec.csi.cephfs.kernel_mount_options) else ""

    def misfit_of(self, monitor: Monitor) -> str:
        """Says why the spec wants this monitor replaced, or "". Neither its address nor its store can move."""
        if monitor.on_host != self.spec.network.on_host:
            return "it is on the other network"
        wants_claims = self.spec.mon.volume_claim_template is not None
        if bool(monitor.claim) != wants_claims:
            return "its store is not on a claim" if wants_claims else "its store is on a claim"
        return "its claim is being deleted" if monitor.claim in self.deleted_claims else ""

    def node(self, name: str) -> Node | None:
        """Finds a node by its name, or else by its hostname."""
        if name in self.nodes:
            return self.nodes[name]
        return next((node for node in self.nodes.values() if node.hostname == name), None)

    def binds_to_pod_address(self, daemon_type: str, on_host: bool) -> bool:
        """Whether a daemon is told to listen on its pod's address.

        On the host network that is the node's address, which would win over a public network that the user names.
        """
        if not on_host:
            return True
        return not names_public_network(self.spec, self.override, daemon_type)


def _daemon_id(deployment: Ref, labels: Mapping[str, str]) -> str:
    if labels[names.DAEMON_TYPE] == "rgw":  # its label names the store
        return deployment.name.removeprefix(names.daemon("rgw", ""))
    return labels[names.DAEMON_ID]


def has_do_not_reconcile_label(deployment: Json) -> bool:
    return names.DO_NOT_RECONCILE in labels_of(deployment)
