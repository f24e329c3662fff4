"""One StatefulSet in one cluster: of the application database, of the application, or of the backup daemons."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from ..._core.objects import Json
from ..._kube.diagnosis import Trouble
from ..clusters.cluster import KubernetesCluster
from ..spec.appdb import AppDbCluster
from ..spec.ops_manager import ApplicationCluster

Entry = TypeVar("Entry", AppDbCluster, ApplicationCluster)


@dataclass(frozen=True)
class Workload(Generic[Entry]):
    # The name of the StatefulSet, which may not exist.
    name: str
    part: str
    # Its entry in clusterSpecList.
    entry: Entry
    cluster: KubernetesCluster
    # None in the topology SingleCluster.
    cluster_index: int | None

    @property
    def cluster_name(self) -> str:
        """The name that the spec gives its cluster. One cluster may go by several names."""
        return self.entry.cluster_name

    @property
    def part_label(self) -> str:
        """The label of its own objects. It sets them apart from those under another name of the same cluster."""
        suffix = "single" if self.cluster_index is None else self.cluster_index
        return f"{self.part}-{suffix}"

    @property
    def own_service(self) -> str:
        """The name of the headless Service of a database's or a backup daemon's StatefulSet."""
        return f"{self.name}-svc"

    def pod_name(self, ordinal: int) -> str:
        return f"{self.name}-{ordinal}"

    @property
    def live(self) -> Json | None:
        return self.cluster.live("StatefulSet", self.name)

    @property
    def pods(self) -> list[Json]:
        return self.cluster.pods_of(self.name)

    @property
    def troubles(self) -> Sequence[Trouble]:
        return self.cluster.troubles.get(self.name, ())


AppDbWorkload = Workload[AppDbCluster]
# The application and the backup daemons run the same image, and share the entries of clusterSpecList.
ServerWorkload = Workload[ApplicationCluster]


class WorkloadObjects(NamedTuple):
    """The StatefulSet and the Services that a workload should have."""

    workload: Workload[Any]
    objects: list[Json]
