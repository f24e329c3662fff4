"""A MongoDBOpsManager's spec, with everything that was observed of it in all of its clusters."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ..._core.images import Images
from ..._core.kinds import Resource
from ..._core.objects import Json, Ref, encoded
from ..._engine.context import Context
from ..._engine.image_settings import ImageSettings
from ..._engine.safety.consent import CHANGE, Consent
from ..._kube.api_types import SECRET, ApiType
from ..._kube.live import Live
from ..._kube.ownership import owner_labels
from ..clusters.cluster import KubernetesCluster
from ..names import APPDB, APPLICATION, BACKUP, REGISTRY
from ..record.ops_manager import ClusterIndexes
from ..record.replica_set import Member, ReplicaSet
from ..spec.appdb import AppDbSpec
from ..spec.appdb_members import WantedMember
from ..spec.ops_manager import OpsManagerSpec
from .inputs import Inputs, observe_inputs, values_of
from .installation import Installation, observe_installation
from .workload import AppDbWorkload, Entry, ServerWorkload, Workload


@dataclass(frozen=True, kw_only=True)
class OpsManagerState(Installation):
    spec: OpsManagerSpec
    images: Images
    agent_image: str = ""
    image_settings: ImageSettings = field(default_factory=ImageSettings)
    inputs: Inputs
    # The keys on the central cluster, by the names of their Secrets. Users may provide them themselves.
    keys: Mapping[str, Json] = field(default_factory=dict)
    is_change_confirmed: bool = False
    # Stands in for the record's, while a recovery asks what the later steps would say to it.
    assumed_replica_set: ReplicaSet | None = None
    # Nothing here was read before this time.
    read_at: float = field(default_factory=time.monotonic, compare=False)

    @property
    def appdb_spec(self) -> AppDbSpec:
        return self.spec.application_database

    @cached_property
    def wanted_members(self) -> list[WantedMember]:
        return self.appdb_spec.wanted_members

    @property
    def is_spec_accepted(self) -> bool:
        return self.record.spec == self.given_spec

    @cached_property
    def stored_replica_set(self) -> ReplicaSet | None:
        """The replica set that was last published to the agents."""
        return self.assumed_replica_set or self.record.appdb

    # Consent

    @property
    def consent(self) -> Consent:
        return Consent(CHANGE, self.ref.handle, self.is_change_confirmed)

    def require_consent(self, risks: Sequence[str]) -> list[str]:
        """Refuses with all the risks at once. If the user has confirmed the change, it returns them as warnings."""
        if risks:
            self.consent.require(". Also, ".join(risks))
        return [f"confirmed: {risk}" for risk in risks]

    # Workloads

    @cached_property
    def indexes(self) -> ClusterIndexes:
        """The recorded indexes, and a new one for each cluster that the spec lists for the first time."""
        recorded = self.record.indexes
        return ClusterIndexes(
            appdb=_with_new_indexes(recorded.appdb, self.appdb_spec.cluster_spec_list),
            application=_with_new_indexes(recorded.application, self.spec.cluster_spec_list),
        )

    def _workload(self, part: str, entry: Entry) -> Workload[Entry]:
        index = self.indexes.of_part(part).get(entry.cluster_name)
        return Workload(self.names.stateful_set(part, index), part, entry, self.clusters[entry.cluster_name], index)

    @cached_property
    def appdb_workloads(self) -> list[AppDbWorkload]:
        return [self._workload(APPDB, entry) for entry in self.appdb_spec.clusters]

    @cached_property
    def application_workloads(self) -> list[ServerWorkload]:
        return [self._workload(APPLICATION, entry) for entry in self.spec.clusters]

    @cached_property
    def daemon_workloads(self) -> list[ServerWorkload]:
        return [self._workload(BACKUP, entry) for entry in self.spec.clusters]

    @property
    def server_workloads(self) -> list[ServerWorkload]:
        """The application and the backup daemons, which are the clients of the application database."""
        return [*self.application_workloads, *self.daemon_workloads]

    @property
    def server_pods(self) -> list[Json]:
        return [pod for workload in self.server_workloads for pod in workload.pods]

    @property
    def appdb_pods(self) -> list[Json]:
        return [pod for workload in self.appdb_workloads for pod in workload.pods]

    def pod_of(self, member: Member) -> Json | None:
        cluster = self.clusters.get(member.cluster)
        return cluster.pods.get(member.pod) if cluster else None

    # Addresses

    def address(self, service: str, domain: str = "") -> str:
        return f"{service}.{self.ref.namespace}.svc.{domain or self.spec.domain}"

    def service_url(self, port: int, domain: str = "") -> str:
        scheme = "https" if self.spec.security.uses_tls else "http"
        return f"{scheme}://{self.address(self.names.service, domain)}:{port}"

    def url(self, domain: str = "") -> str:
        """Returns the address at which agents reach Ops Manager."""
        port = self.spec.port
        internal = self.spec.internal_connectivity
        if internal and internal.port and internal.type != "NodePort":
            port = internal.port
        url = self.spec.ops_manager_url or self.service_url(port, domain)
        return url.rstrip("/")

    # Building objects

    def image(self, name: str, tag: str) -> str:
        return self.images.resolve(f"{REGISTRY}/{name}:{tag}")

    def build(self, api: ApiType, name: str, part: str, **content: object) -> Json:
        return api.build(self.ref.namespace, name, owner_labels(self.ref, part), **content)

    def secret(self, name: str, part: str, values: Mapping[str, str]) -> Json:
        return self.build(SECRET, name, part, data=encoded(values))

    def secret_ref(self, name: str) -> Ref:
        return Ref("Secret", self.ref.namespace, name)


def _with_new_indexes(recorded: Mapping[str, int], entries: Iterable[Entry]) -> dict[str, int]:
    indexes = dict(recorded)
    for entry in entries:
        if entry.cluster_name not in indexes:
            indexes[entry.cluster_name] = max(indexes.values(), default=-1) + 1
    return indexes


def observe_state(resource: Resource[OpsManagerSpec], live: Live, context: Context) -> OpsManagerState:
    ref = resource.ref
    installation = observe_installation(ref, resource.given_spec, live, context)
    keys = _observe_keys(installation, live)
    api_key = installation.names.api_key
    has_first_user = api_key in keys or bool(installation.find_secret(api_key))
    inputs = observe_inputs(ref, resource.spec, live, has_first_user)
    for body in (*keys.values(), *inputs.objects.values()):
        if body["kind"] == "Secret":
            context.secrets.add(value.strip() for value in values_of(body).values())
    return OpsManagerState(
        ref=ref,
        clusters={name: _unless_terminating(name, cluster) for name, cluster in installation.clusters.items()},
        spec=resource.spec,
        given_spec=resource.given_spec,
        images=context.images,
        inputs=inputs,
        keys=keys,
        is_change_confirmed=ref.handle in context.params.get(CHANGE, ()),
        read_at=live.started,
    )


def _observe_keys(installation: Installation, live: Live) -> dict[str, Json]:
    names = installation.names
    keys = {}
    for name in (
        names.encryption_key,
        names.keyfile,
        names.agent_password,
        names.password,
        names.api_key,
        names.monitoring_key,
    ):
        ours = installation.central.live("Secret", name)
        if secret := ours or live.given(SECRET, installation.ref.namespace, name):
            keys[name] = secret
    return keys


def _unless_terminating(name: str, cluster: KubernetesCluster) -> KubernetesCluster:
    """Counts a member cluster whose namespace is being deleted as unreachable.

    Nothing can be made in it, and its pods are on their way out.
    """
    if cluster.name and cluster.is_namespace_terminating:
        return KubernetesCluster(name=name, owner=cluster.owner, unreachable="its namespace is being deleted")
    return cluster
