"""What must be in the cluster for an instance to run: the operators of its storage, and what its pods read."""

from __future__ import annotations

from ..._core.errors import Refusal
from ..._core.objects import Ref
from ..._kube.api_types import CLAIM
from ..._kube.workloads import rollout_counts
from ..model.state import JaegerState
from ..pods.volumes import claims_of
from ..storage import elasticsearch, kafka


def refuse_if_kafka_cannot_be_provisioned(state: JaegerState, mode: str) -> None:
    """`mode` is on, off or auto. With on, a run waits for an operator that is not there yet."""
    if not state.instance.needs_kafka or kafka.is_inherited(state.instance):
        return
    need = "streaming needs Kafka: there is no kafka.producer.brokers in spec.collector.options"
    if mode == "off":
        raise Refusal(f"{need}, and provisioning is off")
    if mode == "auto" and "KafkaNodePool" not in state.served_kinds:
        raise Refusal(f"{need}, and no Strimzi with node pools in the cluster to provision it")


def refuse_if_elasticsearch_cannot_be_provisioned(state: JaegerState, mode: str) -> None:
    """`mode` is as for Kafka. A cluster that someone else provides may be used with provisioning off."""
    if not state.instance.needs_elasticsearch:
        return
    need = "there is no es.server-urls in spec.storage.options"
    if mode == "off" and not state.instance.spec.storage.elasticsearch.do_not_provision:
        raise Refusal(f"{need}, and provisioning is off")
    if mode != "on" and elasticsearch.KIND not in state.served_kinds:
        raise Refusal(f"{need}, and neither ECK nor OpenShift's Elasticsearch operator is in the cluster")


def check_pod_inputs(state: JaegerState) -> list[str]:
    """Returns a warning for each workload that lacks a Secret, ConfigMap or claim, and has no pods that run yet.

    Where pods run, a change would stop them, so it raises a Refusal.
    """
    warnings = []
    for workload, needed in state.desired.needed_inputs().items():
        missing = [source for source in needed if state.fingerprints.get(source) == ""]
        missing += _missing_claims(workload, state)
        if not missing:
            continue
        listed = ", ".join(str(ref) for ref in sorted(missing))
        if workload in state.existing and rollout_counts(state.existing[workload]).available:
            raise Refusal(f"{listed} does not exist, so new pods of {workload} could not start")
        warnings.append(f"{listed} does not exist, so the pods of {workload} cannot start")
    return warnings


def _missing_claims(workload: Ref, state: JaegerState) -> list[Ref]:
    instance = state.instance
    for role in instance.spec.roles:
        if role.deployment_name(instance.ref.name) == workload.name:
            missing = [name for name in claims_of(instance, role) if instance.claims.get(name) == {}]
            return [Ref(CLAIM.kind, workload.namespace, name) for name in missing]
    return []
