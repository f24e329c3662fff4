"""A CephCluster in the playbook `render`."""

from __future__ import annotations

from .._core.images import Images
from .._core.kinds import Resource
from .._core.objects import Json
from . import names
from .cluster_wide import program_sources, toolbox
from .mgr import dashboard
from .mgr import objects as mgr_objects
from .model.cluster import Cluster
from .record.cluster import ClusterRecord
from .spec.cluster import CephClusterSpec

_LEFT_OUT = "monitors, OSDs and keys depend on the cluster, so they are left out; apply --check --diff shows them"


def render(resource: Resource[CephClusterSpec], images: Images) -> tuple[list[Json], list[str]]:
    """The objects that depend on no node, disk or key, and a warning about the others."""
    cluster = Cluster(ref=resource.ref, record=ClusterRecord(resource.ref), spec=resource.spec, images=images)
    managers = [mgr_objects.deployment(cluster, names.letters(index)) for index in range(resource.spec.mgr.wanted)]
    objects = [
        program_sources.programs_config_map(cluster),
        *mgr_objects.supporting_objects(cluster),
        *dashboard.services(cluster),
        *managers,
        toolbox.deployment(cluster),
    ]
    return objects, [_LEFT_OUT]
