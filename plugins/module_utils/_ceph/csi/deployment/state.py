"""What the step that deploys the CSI drivers plans from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ...._core.images import Images
from ...._core.objects import Json, Ref
from ...._kube.ownership import part_of
from ...model.cluster import Cluster
from ..classes import VolumeClass
from ..cluster_ids import ChangingGroups, groups_by_cluster_id
from ..drivers import Driver, RunBy, Runner
from ..feeding import Readers
from ..volumes import Volume


@dataclass(frozen=True)
class InManifests:
    """What this run's manifests add to the cluster. In check mode Ceph does not have it yet."""

    pools: frozenset[str] = frozenset()
    filesystems: frozenset[str] = frozenset()
    groups: ChangingGroups = field(default_factory=dict)
    # The types of driver whose keys come with those pools and file systems.
    key_makers: frozenset[str] = frozenset()


@dataclass(frozen=True, kw_only=True)
class DriverState(Cluster):
    # These are all that name a Ceph driver, also those of other clusters.
    classes: Sequence[VolumeClass] = ()
    volumes: Sequence[Volume] = ()
    runners: Mapping[Driver, Runner] = field(default_factory=dict)
    # The drivers that are yet to be deployed by another cluster of ours, with its namespace.
    left_to_others: Mapping[Driver, str] = field(default_factory=dict)
    # The namespaces of the clusters that this step works on now.
    clusters_in_run: frozenset[str] = frozenset()
    readers: Readers = field(default_factory=Readers)
    in_manifests: InManifests = field(default_factory=InManifests)
    # What was made for the drivers, and their pods.
    objects: Mapping[Ref, Json] = field(default_factory=dict)
    pods: Sequence[Json] = ()
    # The names of the volumes that are attached to each node. They are read only if the drivers have volumes.
    attached: Mapping[str, frozenset[str]] = field(default_factory=dict)
    # Those of the Secrets that classes name which do not exist.
    missing_secrets: frozenset[Ref] = frozenset()
    driver_images: Images = field(default_factory=Images)
    # This run has other image_overrides for the drivers than those that are stored with the cluster.
    has_other_overrides: bool = False
    has_snapshots: bool = False
    is_openshift: bool = False
    # Whether `confirm_change` names the cluster.
    may_break_mounts: bool = False
    # What this user may not list, so that nothing can be decided.
    forbidden: str = ""

    @property
    def has_no_use_for_drivers(self) -> bool:
        """Nothing more is observed then, not even who reads the configuration."""
        return not (self.asked_for or self.objects or self.classes)

    @cached_property
    def groups(self) -> dict[str, str]:
        """Each of the cluster's clusterIDs, with its subvolume group."""
        return groups_by_cluster_id(self, self.in_manifests.groups)

    @cached_property
    def users(self) -> Sequence[VolumeClass | Volume]:
        return [*self.classes, *self.volumes]

    @cached_property
    def serving(self) -> list[Driver]:
        """The drivers that a class or a volume asks to serve this cluster."""
        return sorted({user.driver for user in self.users if user.driver and user.cluster_id in self.groups})

    @cached_property
    def asked_for(self) -> list[Driver]:
        """The drivers that serve this cluster, and those that are named after it."""
        namesakes = {user.driver for user in self.users if user.driver and user.driver.prefix == self.ref.namespace}
        return sorted({*self.serving, *namesakes})

    @cached_property
    def to_run(self) -> list[Driver]:
        """The drivers that this cluster runs, or is to. One that it runs stays while any cluster has a use for it."""
        if self.spec.csi.skip_drivers:
            return []
        in_use = {user.driver for user in self.users}
        running = [driver for driver in self.runners if self.is_run_here(driver) and driver in in_use]
        new = [driver for driver in self.asked_for if driver not in self.runners and driver not in self.left_to_others]
        return sorted({*running, *new})

    def is_run_here(self, driver: Driver) -> bool:
        return self.runners.get(driver) == Runner(RunBy.THIS_COLLECTION, self.ref.namespace)

    def home_of(self, driver: Driver) -> str:
        """The namespace in which this collection runs the driver, or is to. Empty if it does not."""
        if driver in self.to_run:
            return self.ref.namespace
        if runner := self.runners.get(driver):
            return runner.namespace if runner.by is RunBy.THIS_COLLECTION else ""
        return self.left_to_others.get(driver, "")

    def objects_of(self, driver: Driver) -> dict[Ref, Json]:
        return {ref: body for ref, body in self.objects.items() if part_of(body) == driver.name}

    def pods_of(self, workload: Json) -> list[Json]:
        app = workload["spec"]["selector"]["matchLabels"]["app"]
        return [pod for pod in self.pods if pod["metadata"]["labels"].get("app") == app]
