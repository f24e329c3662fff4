"""The kinds that this collection reconciles. A component's code loads only when its kind is asked for."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ._core.footprints import Need
from ._core.objects import Json, Ref
from ._core.resources import Component, Kind, NameRule, Resource
from ._core.spec import Finding


def _elasticweb() -> Component:
    from ._elasticweb.component import ELASTICWEB

    return ELASTICWEB


def _ceph_cluster() -> Component:
    from ._ceph.component import CEPH_CLUSTER

    return CEPH_CLUSTER


def _jaeger() -> Component:
    from ._jaeger.component import JAEGER

    return JAEGER


def _ops_manager() -> Component:
    from ._opsmanager.component import OPS_MANAGER

    return OPS_MANAGER


def _elasticweb_needs(resource: Resource[Any]) -> Iterable[Need]:
    from ._elasticweb.component import needs

    return needs(resource)


def _ceph_needs(resource: Resource[Any]) -> Iterable[Need]:
    from ._ceph.footprint import needs

    return needs(resource)


def _jaeger_needs(resource: Resource[Any]) -> Iterable[Need]:
    from ._jaeger.component import needs

    return needs(resource)


def _ops_manager_needs(resource: Resource[Any]) -> Iterable[Need]:
    from ._opsmanager.component import needs

    return needs(resource)


def _harmful_to_ceph(objects: list[Json], resources: list[Ref]) -> Iterable[Finding]:
    from ._ceph.lockout import override_findings
    from ._ceph.rook_operator import findings

    return [*findings(objects, resources), *override_findings(objects, resources)]


def _in_ceph(
    name: str, names: NameRule, api_version: str = "ceph.rook.io/v1", lacking: dict[str, str] | None = None
) -> Kind:
    def load() -> Component:
        from ._ceph.service_components import component

        return component(name)

    return Kind(name, api_version, load, names, _ceph_needs, lacking=lacking or {})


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
_BOUND_BUCKET = {"ObjectBucket": "it is Rook's own note of a bound claim; give only the ObjectBucketClaim"}

_OF_A_SERVICE = NameRule(63, "it names a Service", letter_first=True)
# An object's name has up to 253 characters, of which the prefixes that we add take up to 72.
_OF_SECRETS = NameRule(181, "it becomes part of the names of Secrets", dots=True)

KINDS = (
    Kind("ElasticWeb", "elasticweb.daytwo.io/v1", _elasticweb, _OF_A_SERVICE, _elasticweb_needs, any_group=True),
    Kind(
        "CephCluster",
        "ceph.rook.io/v1",
        _ceph_cluster,
        NameRule(63, "it becomes a label of the daemons", dots=True),
        _ceph_needs,
        lacking=_ROOKS_OTHER_KINDS,
        rivals=_harmful_to_ceph,
    ),
    _in_ceph("CephBlockPool", _OF_SECRETS),
    _in_ceph(
        "CephFilesystem",
        NameRule(61, "NAME-a is a metadata server's label and id, which Ceph starts with a letter", letter_first=True),
    ),
    _in_ceph("CephFilesystemSubVolumeGroup", _OF_SECRETS),
    _in_ceph("CephObjectStore", NameRule(49, "its Service is named rook-ceph-rgw-NAME")),
    _in_ceph("CephObjectStoreUser", _OF_SECRETS),
    _in_ceph("CephClient", _OF_SECRETS),
    _in_ceph("ObjectBucketClaim", _OF_SECRETS, "objectbucket.io/v1alpha1", _BOUND_BUCKET),
    Kind(
        "Jaeger",
        "jaegertracing.io/v1",
        _jaeger,
        NameRule(200, "the names of its Services and other objects begin with it", dots=True, letter_first=True),
        _jaeger_needs,
    ),
    Kind(
        "MongoDBOpsManager",
        "mongodb.com/v1",
        _ops_manager,
        _OF_A_SERVICE,
        _ops_manager_needs,
        neighbours=("MongoDB", "MongoDBUser", "MongoDBMultiCluster", "MongoDBSearch", "ClusterMongoDBRole"),
    ),
)
