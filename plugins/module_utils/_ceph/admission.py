"""What can be said of a new spec of a Ceph kind before it is stored, from that spec and the record alone."""

from __future__ import annotations

import re
from typing import Any

from .._core.errors import Refusal
from .._core.images import Images
from .._core.kinds import Resource
from .._core.objects import Ref
from .._core.resources import as_stored
from .._engine.context import Context
from .._engine.record import Record
from .._kube.live import Live
from . import guards, kinds, names, releases
from .model.cluster import Cluster
from .record.cluster import ClusterRecord
from .record.service import ServiceRecord
from .releases import Version
from .services.service import Service
from .spec.cluster import CephClusterSpec

# How Ceph's own images are tagged. Another tag, such as v19, may stand for any release.
_EXACT_TAG = re.compile(r"(?:^|/)ceph:v(\d+\.\d+\.\d+)(?:-\d+)?(?:@|$)")
# Stands in for a service's cluster, which may come later. It is the one that refuses least.
_ANY_CLUSTER = {"cephVersion": {"image": "any"}, "csi": {"skipUserCreation": True}}


def admit_cluster(resource: Resource[CephClusterSpec], stored: Record, _live: Live, context: Context) -> list[str]:
    record = ClusterRecord.of(stored)
    cluster = Cluster(ref=resource.ref, record=record, spec=resource.spec, images=_images(record, context))
    guards.refuse_changed_data_dir(cluster)
    _refuse_impossible_version(cluster)
    try:
        guards.refuse_spec_that_asks_for_a_wipe(cluster)
    except Refusal as refusal:  # it is set just before a deletion
        return [str(refusal)]
    return []


def _images(record: ClusterRecord, context: Context) -> Images:
    if context.params.get("image_overrides") is None and record.image_settings:
        return Images(record.image_settings.overrides)
    return context.images


def _refuse_impossible_version(cluster: Cluster) -> None:
    target = _version_of_its_image(cluster)
    if not target:
        return
    if not cluster.spec.ceph_version.allow_unsupported:
        releases.refuse_unsupported(target, cluster.named_image)
    # An upgrade that is half done will end, so only the newest version counts.
    if deployed := guards.deployed_versions(cluster):
        releases.refuse_unsafe_move([max(deployed)], target)


def _version_of_its_image(cluster: Cluster) -> Version | None:
    """Returns what a probe has found in the image, or else what its tag says."""
    if cluster.release:
        return cluster.release.version
    tag = _EXACT_TAG.search(cluster.named_image)
    return Version.within(tag[1]) if tag else None


def admit_service(resource: Resource[Any], stored: Record, _live: Live, _context: Context) -> list[str]:
    cluster_ref = Ref(names.KIND, resource.namespace, "any")
    cluster_spec = as_stored(cluster_ref, _ANY_CLUSTER, CephClusterSpec).spec
    service = Service(
        ref=resource.ref,
        spec=resource.spec,
        given_spec=resource.given_spec,
        cluster=Cluster(ref=cluster_ref, record=ClusterRecord(cluster_ref), spec=cluster_spec),
        record=ServiceRecord.of(stored),
    )
    kinds.service_named(resource.ref.kind).step().refuse_what_can_never_be(service)
    return []
