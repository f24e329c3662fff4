"""The daemons that Rook's operator does not update."""

from __future__ import annotations

from ..._core.objects import Json, labels_of
from .. import names
from ..model.cluster import Cluster, has_do_not_reconcile_label
from ..osd.placement import OsdPlacement


def is_left_alone_by_rook(cluster: Cluster, deployment: Json) -> bool:
    """Whether it has the label do-not-reconcile, or is an OSD on a node that the spec has dropped."""
    if has_do_not_reconcile_label(deployment):
        return True
    if labels_of(deployment)[names.DAEMON_TYPE] != "osd":
        return False
    osd = OsdPlacement.of(deployment)
    storage = cluster.spec.storage
    node = cluster.node(osd.hostname)
    is_listed = storage.use_all_nodes or any(cluster.node(each.name) == node for each in storage.nodes)
    return not osd.claim and not (node and is_listed)
