"""What a hand-back observes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ...._core.objects import Json, Ref, labels_of
from ...._kube.ownership import name_label, owner_of, part_of
from ... import names
from ...model.inherited import is_inherited
from ...osd.disks.state import ClusterWithDisks
from ...record.service import ServiceRecord
from ...record.takeover import Stage
from ...services import credentials
from ..rooks_operator import Operator


@dataclass(frozen=True, kw_only=True)
class HandbackState:
    ref: Ref
    cluster: ClusterWithDisks
    operator: Operator | None = None
    # Rook's CRD of the CephCluster, and the kinds that Kubernetes serves in Rook's groups.
    definition: Json | None = None
    served_kinds: frozenset[str] = frozenset()
    # The resources of Rook's kinds that belong to this cluster.
    resources: Mapping[Ref, Json] = field(default_factory=dict)
    # Our records of its pools, file systems, stores, users and bucket claims, in all namespaces.
    records: Mapping[Ref, ServiceRecord] = field(default_factory=dict)
    # All that is in its namespace, and the credentials in other namespaces.
    objects: Mapping[Ref, Json] = field(default_factory=dict)
    # The names of all users that Ceph has.
    entities: Sequence[str] = ()
    # The namespaces of other clusters that were taken from the same operator, which would act on them too.
    others_taken: Sequence[str] = ()

    @property
    def stage(self) -> Stage | None:
        return self.cluster.takeover.stage if self.cluster.takeover else None

    @property
    def is_ours(self) -> bool:
        """Whether the cluster has its record. A take-over writes that late, and a hand-back removes it late."""
        return self.cluster.record.is_accepted

    def is_credential_of_its_own(self, body: Json) -> bool:
        """Whether it is the Secret or the ConfigMap of one of this cluster's users, clients or bucket claims."""
        kind, name = owner_of(body)
        return part_of(body) == credentials.PART and (kind, Ref.of(body).namespace, name) in self._owners_in_labels

    @cached_property
    def _owners_in_labels(self) -> set[tuple[str, str, str]]:
        taken = self.cluster.takeover.taken if self.cluster.takeover else ()
        refs = [*self.records, *(Ref(*handle.split("/")) for handle in taken)]
        return {(ref.kind, ref.namespace, name_label(ref.name)) for ref in refs}

    @cached_property
    def daemons(self) -> list[Json]:
        """The Deployments of all daemons, with our labels or without."""
        deployments = [body for ref, body in sorted(self.objects.items()) if ref.kind == "Deployment"]
        return [body for body in deployments if labels_of(body).get(names.DAEMON_TYPE) in names.DAEMON_TYPES]

    @property
    def daemons_in_our_pods(self) -> list[Json]:
        return [body for body in self.daemons if not is_inherited(body)]
