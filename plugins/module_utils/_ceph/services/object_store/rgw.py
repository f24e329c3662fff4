"""The plan for an object store's gateways."""

from __future__ import annotations

from ...._core.objects import dig
from ...._engine.converge import applies
from ...._engine.plan import Plan, in_turn
from ...model.cluster import Cluster
from ...model.inherited import is_inherited
from ...pods import keyrings, service_pods
from ...restarts import changes, gates
from ...spec.services.object_store import ObjectStoreSpec
from . import rgw_names, rgw_objects
from .rgw_options import Secrets

CAPS = {"mon": "allow rw", "osd": "allow rwx", "mgr": "allow rw"}


def plan(cluster: Cluster, store: str, spec: ObjectStoreSpec, secrets: Secrets) -> Plan:
    """Makes the key, the Service and the budget, waits for a certificate that is yet to come, and runs the gateways."""
    daemon_id = rgw_names.daemon_id(store)
    deployment = rgw_objects.deployment(cluster, store, spec, secrets)
    daemons = changes.sort_changes(
        cluster, "rgw", {daemon_id: deployment}, lambda name: _is_serving(cluster, name, spec)
    )

    key = keyrings.issue_key(cluster, keyrings.keyring_name("rgw", daemon_id), rgw_names.entity(cluster, store), CAPS)
    service = applies([rgw_objects.service(cluster, store, spec)], cluster.existing)
    # Our Service names its ports, and Rook's pods do not. Rook's Service leads to both.
    follows_the_pods = rgw_objects.has_rooks_service(cluster, store)
    is_left_to_apply = cluster.healing and is_inherited(rgw_objects.existing_deployment(cluster, store) or {})
    budget = service_pods.budget(cluster, "rgw", store, {rgw_names.LABEL: store}, spec.gateway.instances)
    return in_turn(
        [*key, *budget] if follows_the_pods else [*key, *service, *budget],
        _wait_for_certificate(spec, secrets),
        # There is one Deployment, and nothing to ask Ceph first: Kubernetes replaces its pods one by one.
        gates.plan_restarts(cluster, daemons, lambda: gates.NextBatch([daemon_id])),
        service if follows_the_pods and not is_left_to_apply else [],
    )


def _is_serving(cluster: Cluster, daemon_id: str, spec: ObjectStoreSpec) -> bool:
    """Whether a gateway is available, or none is wanted."""
    available = dig(cluster.daemons("rgw"), daemon_id, "status", "availableReplicas")
    return bool(available) or spec.gateway.instances == 0


def _wait_for_certificate(spec: ObjectStoreSpec, secrets: Secrets) -> Plan:
    name = spec.gateway.certificate
    if name and not secrets[name]:
        return Plan(waiting_for=f"the Secret {name}, which OpenShift makes for the Service's annotation")
    return Plan()
