"""Ceph's rows in the table of kinds. Run `make docs` after a change, since roles and CRDs are written from them."""

from __future__ import annotations

from dataclasses import dataclass

from .._core.kinds import NameRule
from .._core.lazy import Lazy
from .._engine.kind_rows import DAEMON_OBJECTS, LIST_SECRET_MAKERS, RBAC, WRITE, Phases, Row, UnderTheOperator, rule
from .._kube import api_types as api
from . import csi_rights


def _code(path: str) -> Lazy:
    return Lazy(__package__, path)


def _not_implemented(what: str) -> str:
    return f"this collection does not implement {what}, and the object would do nothing without Rook; leave it out"


_ROOKS_OTHER_KINDS = {
    "CephBlockPoolRadosNamespace": _not_implemented("RADOS namespaces"),
    "CephBucketNotification": _not_implemented("bucket notifications"),
    "CephBucketTopic": _not_implemented("bucket notifications"),
    "CephCOSIDriver": _not_implemented("the COSI driver"),
    "CephFilesystemMirror": _not_implemented("mirroring"),
    "CephNFS": _not_implemented("NFS servers"),
    "CephNVMeOFGateway": _not_implemented("NVMe-oF gateways"),
    "CephObjectRealm": _not_implemented("multisite object stores"),
    "CephObjectStoreAccount": _not_implemented("S3 accounts"),
    "CephObjectZone": _not_implemented("multisite object stores"),
    "CephObjectZoneGroup": _not_implemented("multisite object stores"),
    "CephRBDMirror": _not_implemented("mirroring"),
}
_ROOKS_PHASES = Phases(failed="Failure")
# An object's name has up to 253 characters, of which the prefixes that we add take up to 72.
_NAMES_SECRETS = NameRule(181, "it becomes part of the names of Secrets", dots=True)

CLUSTER = Row(
    name="CephCluster",
    api_version="ceph.rook.io/v1",
    component_name="ceph",
    names=NameRule(63, "it becomes a label of the daemons", dots=True),
    spec=_code("spec.cluster.CephClusterSpec"),
    needs=_code("spec.footprint.of_cluster"),
    render=_code("component.render"),
    status=_code("lifecycle.status.cluster_status"),
    examine=_code("doctor.examination.examine_cluster"),
    admit=_code("admission.admit_cluster"),
    lacking=_ROOKS_OTHER_KINDS,
    competing_objects=_code("harmful_objects.findings"),
    operator=UnderTheOperator(
        phases=_ROOKS_PHASES,
        short_names=("ceph",),
        columns={"Health": ".status.ceph.health", "OSDs": ".status.osdsUp"},
        children=(*DAEMON_OBJECTS, api.DISRUPTION_BUDGET),
        rights_in_namespace=[
            rule("", "configmaps serviceaccounts persistentvolumeclaims", WRITE),
            # The managers label their own pods, and a role can grant only what its author has.
            rule("", "pods", "patch delete"),
            rule("", "pods/exec", "get create"),
            rule("apps", "deployments daemonsets", WRITE),
            rule("batch", "jobs", WRITE),
            rule("policy", "poddisruptionbudgets", WRITE),
            rule(RBAC, "roles rolebindings", WRITE),
            rule("monitoring.coreos.com", "servicemonitors prometheusrules", WRITE),
            rule("csi.ceph.io", "cephconnections clientprofiles", WRITE),
            rule("csi.ceph.io", "drivers", "list"),
            # For the CSI drivers, which get it for their own Secrets alone.
            rule("", "secrets", "watch"),
            *LIST_SECRET_MAKERS,
        ],
        rights_in_cluster=[
            rule("storage.k8s.io", "csidrivers", WRITE),
            rule(RBAC, "clusterroles clusterrolebindings", WRITE),
            # These include what its own steps need: to read nodes, classes and volumes.
            *csi_rights.CONTROLLER,
        ],
        is_ceph_cluster=True,
        outlives_namespace="its disks still hold their data",
        how_to_save="run the playbook ceph_export, and retain the volumes of any OSDs or monitors on claims",
    ),
)


@dataclass(frozen=True, kw_only=True)
class Service(Row):
    """A kind that lives in a Ceph cluster."""

    # Its subclass of ServiceKind, which plans its changes and its removal.
    step: Lazy
    # The name of its module, and of the role that is written for it.
    module: str
    # Whether the cluster's steps read its record. The cluster is then not deleted before it.
    is_dependant: bool = True
    api_version: str = "ceph.rook.io/v1"
    component_name: str = "ceph"
    render: Lazy = _code("services.components.render")  # noqa: RUF009
    status: Lazy = _code("services.components.status")  # noqa: RUF009
    examine: Lazy = _code("doctor.examination.examine_service")  # noqa: RUF009
    admit: Lazy = _code("admission.admit_service")  # noqa: RUF009


# They are applied in this order, and deleted in the opposite one.
SERVICES = (
    Service(
        name="CephBlockPool",
        module="ceph_block_pool",
        names=_NAMES_SECRETS,
        spec=_code("spec.services.pools.BlockPoolSpec"),
        needs=_code("spec.footprint.of_block_pool"),
        step=_code("services.block_pool.BlockPool"),
        operator=UnderTheOperator(phases=_ROOKS_PHASES, short_names=("cephbp",)),
    ),
    Service(
        name="CephFilesystem",
        module="ceph_filesystem",
        names=NameRule(
            61, "NAME-a is a metadata server's label and id, which Ceph starts with a letter", letter_first=True
        ),
        spec=_code("spec.services.filesystem.FilesystemSpec"),
        needs=_code("spec.footprint.of_filesystem"),
        step=_code("services.filesystem.step.Filesystem"),
        operator=UnderTheOperator(phases=_ROOKS_PHASES, short_names=("cephfs",), children=DAEMON_OBJECTS),
    ),
    Service(
        name="CephFilesystemSubVolumeGroup",
        module="ceph_subvolume_group",
        names=_NAMES_SECRETS,
        spec=_code("spec.services.filesystem.SubVolumeGroupSpec"),
        needs=_code("spec.footprint.of_subvolume_group"),
        step=_code("services.subvolume_group.SubVolumeGroup"),
        operator=UnderTheOperator(phases=_ROOKS_PHASES, short_names=("cephfssvg", "cephsvg")),
    ),
    Service(
        name="CephObjectStore",
        module="ceph_object_store",
        names=NameRule(49, "its Service is named rook-ceph-rgw-NAME"),
        spec=_code("spec.services.object_store.ObjectStoreSpec"),
        needs=_code("spec.footprint.of_object_store"),
        step=_code("services.object_store.step.ObjectStore"),
        operator=UnderTheOperator(
            phases=_ROOKS_PHASES,
            short_names=("cephos",),
            columns={"Endpoint": ".status.endpoint"},
            children=DAEMON_OBJECTS,
        ),
    ),
    Service(
        name="CephObjectStoreUser",
        module="ceph_object_user",
        names=_NAMES_SECRETS,
        spec=_code("spec.services.object_store.ObjectUserSpec"),
        needs=_code("spec.footprint.of_object_user"),
        step=_code("services.object_user.step.ObjectUser"),
        operator=UnderTheOperator(phases=_ROOKS_PHASES, short_names=("rcou", "objectuser")),
    ),
    Service(
        name="CephClient",
        module="ceph_client",
        names=_NAMES_SECRETS,
        spec=_code("spec.services.client.ClientSpec"),
        needs=_code("spec.footprint.of_client"),
        step=_code("services.client.Client"),
        operator=UnderTheOperator(phases=_ROOKS_PHASES, short_names=("cephcl",)),
    ),
    Service(
        name="ObjectBucketClaim",
        api_version="objectbucket.io/v1alpha1",
        module="ceph_bucket_claim",
        names=_NAMES_SECRETS,
        spec=_code("spec.services.object_store.BucketClaimSpec"),
        needs=_code("spec.footprint.of_bucket_claim"),
        step=_code("services.bucket_claim.BucketClaim"),
        is_dependant=False,
        lacking={"ObjectBucket": "it is Rook's own note of a bound claim; give only the ObjectBucketClaim"},
        operator=UnderTheOperator(
            phases=Phases(ready="Bound", progressing="Pending"),
            short_names=("obc",),
            columns={"Bucket": ".status.bucketName"},
            children=(api.CONFIG_MAP,),
            is_for_tenants=True,
        ),
    ),
)
DEPENDANT_KINDS = tuple(service.name for service in SERVICES if service.is_dependant)


def service_named(kind: str) -> Service:
    return next(service for service in SERVICES if service.name == kind)
