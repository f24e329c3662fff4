"""What can be said of a MongoDBOpsManager's new spec before it is stored, from that spec, the record and the claims."""

from __future__ import annotations

from dataclasses import replace

from .._core.kinds import Resource
from .._core.objects import Ref, encoded
from .._engine.context import Context
from .._engine.record import Record, record_secret
from .._kube.api_types import CLAIM
from .._kube.live import Live
from .clusters.cluster import KubernetesCluster
from .component import state_without_clusters
from .guards import refusals
from .spec.ops_manager import OpsManagerSpec
from .steps.acceptance import warnings_about_the_spec


def admit(resource: Resource[OpsManagerSpec], record: Record, live: Live, context: Context) -> list[str]:
    """Member clusters are not asked, since they may be slow to answer."""
    state = state_without_clusters(resource, context.images)
    if record.exists:
        state = replace(state, clusters={**state.clusters, "": _central_cluster(record, live)})
    refusals.refuse_what_can_never_be(state)
    return list(warnings_about_the_spec(state))


def _central_cluster(record: Record, live: Live) -> KubernetesCluster:
    secret = {**record_secret(record.owner), "data": encoded(record.as_texts())}
    claims = {Ref.of(claim).name: claim for claim in live.items(CLAIM, record.owner.namespace)}
    return KubernetesCluster(name="", owner=record.owner, existing={Ref.of(secret): secret}, claims=claims)
