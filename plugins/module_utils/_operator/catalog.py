"""The kinds that the operator serves: their names in the API, their phases and their columns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from .._core.resources import Kind
from .._kinds import KINDS
from .._kube import api_types as api
from .._kube.api_types import ApiType

NAME = "daytwo-operator"
FINALIZER = "daytwo.io/teardown"


class Phases(NamedTuple):
    """As upstream names them."""

    ready: str
    progressing: str
    failed: str


@dataclass(frozen=True)
class Served:
    api: ApiType
    component: str
    phases: Phases
    short_names: tuple[str, ...] = ()
    # From a heading to a path.
    columns: Mapping[str, str] = field(default_factory=dict)
    # A change to one of these starts a reconcile. Never Secrets: the operator would cache every one in the cluster.
    children: tuple[ApiType, ...] = ()
    # Its steps heal when the spec is the accepted one, and its pods are privileged.
    is_ceph_cluster: bool = False
    is_for_tenants: bool = False
    # For a kind whose keys open data: what a deletion of its namespace leaves behind, and how to save the keys.
    outlives_namespace: str = ""
    how_to_save: str = ""

    @property
    def name(self) -> str:
        return self.api.kind

    @property
    def group(self) -> str:
        return self.api.api_version.partition("/")[0]

    @property
    def version(self) -> str:
        return self.api.api_version.partition("/")[2]

    @property
    def is_in_ceph(self) -> bool:
        """A pool, a file system, a store, a user or a bucket: Kubernetes shows only its record."""
        return self.component == "ceph" and not self.is_ceph_cluster

    @property
    def crd_name(self) -> str:
        return f"{self.api.plural}.{self.group}"

    @property
    def kind(self) -> Kind | None:
        """None for the operator's own kind, which has no spec."""
        return next((each for each in KINDS if each.name == self.name), None)


def _api(name: str, plural: str = "") -> ApiType:
    version = next(each.api_version for each in KINDS if each.name == name)
    return ApiType(version, name, plural or f"{name.lower()}s")


_USUAL = Phases("Ready", "Progressing", "Failed")
_ROOKS = Phases("Ready", "Progressing", "Failure")
_DAEMONS = (api.DEPLOYMENT, api.SERVICE, api.CONFIG_MAP)
SWEEP = Served(ApiType("daytwo.io/v1", "SidecarSweep", "sidecarsweeps"), "jaeger", _USUAL)
_ALL = (
    Served(
        _api("ElasticWeb"),
        "elasticweb",
        _USUAL,
        columns={"RealQPS": ".status.realQPS", "TotalQPS": ".spec.totalQPS"},
        children=(api.DEPLOYMENT, api.SERVICE),
        is_for_tenants=True,
    ),
    Served(
        _api("CephCluster"),
        "ceph",
        _ROOKS,
        ("ceph",),
        {"Health": ".status.ceph.health", "OSDs": ".status.osdsUp"},
        (*_DAEMONS, api.DISRUPTION_BUDGET),
        is_ceph_cluster=True,
        outlives_namespace="its disks still hold their data",
        how_to_save="run the playbook ceph_export, and retain the volumes of any OSDs on claims",
    ),
    Served(_api("CephBlockPool"), "ceph", _ROOKS, ("cephbp",)),
    Served(_api("CephFilesystem"), "ceph", _ROOKS, ("cephfs",), children=_DAEMONS),
    Served(_api("CephFilesystemSubVolumeGroup"), "ceph", _ROOKS, ("cephfssvg", "cephsvg")),
    Served(_api("CephObjectStore"), "ceph", _ROOKS, ("cephos",), {"Endpoint": ".status.endpoint"}, _DAEMONS),
    Served(_api("CephObjectStoreUser"), "ceph", _ROOKS, ("rcou", "objectuser")),
    Served(_api("CephClient"), "ceph", _ROOKS, ("cephcl",)),
    Served(
        _api("ObjectBucketClaim"),
        "ceph",
        Phases("Bound", "Pending", "Failed"),
        ("obc",),
        {"Bucket": ".status.bucketName"},
        (api.CONFIG_MAP,),
        is_for_tenants=True,
    ),
    Served(
        _api("Jaeger"),
        "jaeger",
        Phases("Running", "Progressing", "Failed"),
        columns={"Version": ".status.version", "Strategy": ".status.strategy", "Storage": ".status.storage"},
        children=(*_DAEMONS, api.DAEMON_SET, api.CRON_JOB, api.INGRESS, api.AUTOSCALER, api.SERVICE_ACCOUNT),
        is_for_tenants=True,
    ),
    SWEEP,
    Served(
        _api("MongoDBOpsManager", "opsmanagers"),
        "opsmanager",
        Phases("Running", "Pending", "Failed"),
        ("om",),
        {
            "Version": ".status.opsManager.version",
            "AppDB": ".status.applicationDatabase.phase",
            "Application": ".status.opsManager.phase",
            "Backup": ".status.backup.phase",
        },
        (api.STATEFUL_SET, api.SERVICE, api.CONFIG_MAP),
        is_for_tenants=True,
        outlives_namespace="its backups, its retained volumes and any members in other clusters remain",
        how_to_save="save those Secrets, and run apply or delete from one of its other clusters, if it has any",
    ),
)
SERVED = {each.name: each for each in _ALL}
COMPONENTS = tuple(dict.fromkeys(each.component for each in _ALL))
