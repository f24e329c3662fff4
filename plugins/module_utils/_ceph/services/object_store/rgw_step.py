"""The cluster's step that keeps the gateways of all its object stores up to date."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ...._core.kinds import Resource
from ...._engine.context import Context
from ...._engine.plan import Plan
from ...._kube.live import Live
from ... import names
from ...model.cluster import Cluster
from ...model.observe import observe_cluster
from ...spec.cluster import CephClusterSpec
from ...spec.services.object_store import ObjectStoreSpec
from ...step import GATE_OPTIONS, ClusterStep
from .. import daemons
from . import rgw, rgw_names
from .rgw_options import Secrets, read_secrets


@dataclass(frozen=True, kw_only=True)
class GatewayState(Cluster):
    # By the name of the store.
    secrets: Mapping[str, Secrets] = field(default_factory=dict, repr=False)


class GatewayStep(ClusterStep[GatewayState]):
    restarts = "gateways"
    options = {**ClusterStep.options, **GATE_OPTIONS}

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> GatewayState:
        cluster = observe_cluster(resource, live, context, ask_ceph=True)
        stores = _stores_with_a_realm(cluster)
        secrets = {name: read_secrets(resource.namespace, spec, live) for name, spec in stores.items()}
        return GatewayState(**cluster.as_fields(), secrets=secrets)

    def plan(self, cluster: GatewayState) -> Plan:
        daemons.refuse_daemons_without_record(cluster, "rgw", rgw_names.LABEL, names.OBJECT_STORE)
        stores = _stores_with_a_realm(cluster)
        plans = [rgw.plan(cluster, name, spec, cluster.secrets[name]) for name, spec in stores.items()]
        return daemons.one_resource_at_a_time(cluster, plans)


def _stores_with_a_realm(cluster: Cluster) -> dict[str, ObjectStoreSpec]:
    """The accepted specs of the stores that are far enough along to have gateways."""
    with_a_realm = {ref.name for ref, record in cluster.dependants.items() if record.has_realm}
    specs = daemons.accepted_specs(cluster, names.OBJECT_STORE, ObjectStoreSpec)
    return {name: spec for name, spec in specs.items() if name in with_a_realm}
