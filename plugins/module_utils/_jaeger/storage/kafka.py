"""A Kafka cluster of the instance's own, through Strimzi."""

from __future__ import annotations

from typing import NamedTuple

from ..._core.objects import Json, annotation, condition, dig, digest, merged
from ..._kube.api_types import ApiType
from .. import names
from ..instance import OLDER_STRIMZI, Instance
from ..pods.extras import Extras, secret_volume
from ..spec.options import as_options

_NODES = 3
# Strimzi names pods <cluster>-<pool>-<number>, and a pod's name is its host name.
_NAME_LENGTH = 40
# The oldest that Kafka 4 speaks.
_PROTOCOL_VERSION = "2.1.0"
_USER_FOLDER = "/var/run/secrets/kafka-user"
_CA_FOLDER = "/var/run/secrets/kafka-cluster-ca"


class StrimziApis(NamedTuple):
    node_pool: ApiType
    kafka: ApiType
    user: ApiType


def apis(api_version: str) -> StrimziApis:
    return StrimziApis(
        ApiType(api_version, "KafkaNodePool", "kafkanodepools"),
        ApiType(api_version, "Kafka", "kafkas"),
        ApiType(api_version, "KafkaUser", "kafkausers"),
    )


def is_inherited(instance: Instance) -> bool:
    """Whether the Go operator made the cluster."""
    return bool(annotation(instance.existing_object("Kafka", instance.ref.name), names.INHERITED))


def _cluster_name(instance: Instance) -> str:
    if is_inherited(instance):
        return instance.ref.name
    return names.dns_name(instance.ref.name, length=_NAME_LENGTH)


def objects(instance: Instance) -> list[Json]:
    """Returns Strimzi's objects. An inherited cluster has none: moving it off ZooKeeper is Strimzi's procedure."""
    if is_inherited(instance):
        return []
    cluster = _cluster_name(instance)
    return [_node_pool(instance, cluster), _kafka(instance, cluster), _user(instance, cluster)]


def _node_pool(instance: Instance, cluster: str) -> Json:
    volume = {"id": 0, "type": "persistent-claim", "size": "100Gi", "deleteClaim": False, "kraftMetadata": "shared"}
    spec = {"replicas": _NODES, "roles": ["controller", "broker"], "storage": {"type": "jbod", "volumes": [volume]}}
    pool = _new_object(instance, apis(instance.kafka_api).node_pool, f"jaeger-{digest(cluster)[:6]}", spec)
    return _as_member_of(cluster, pool)


def _kafka(instance: Instance, cluster: str) -> Json:
    listener = {"name": "tls", "port": 9093, "type": "internal", "tls": True, "authentication": {"type": "tls"}}
    config = {
        "default.replication.factor": _NODES,
        "offsets.topic.replication.factor": _NODES,
        "transaction.state.log.replication.factor": _NODES,
        "min.insync.replicas": _NODES - 1,
        "transaction.state.log.min.isr": _NODES - 1,
    }
    spec = {"kafka": {"listeners": [listener], "config": config}, "entityOperator": {"userOperator": {}}}
    kafka = _new_object(instance, apis(instance.kafka_api).kafka, cluster, spec)
    if instance.kafka_api != OLDER_STRIMZI:
        return kafka
    features = {"strimzi.io/node-pools": "enabled", "strimzi.io/kraft": "enabled"}
    return merged(kafka, {"metadata": {"annotations": features}})


def _user(instance: Instance, cluster: str) -> Json:
    user = _new_object(instance, apis(instance.kafka_api).user, cluster, {"authentication": {"type": "tls"}})
    return _as_member_of(cluster, user)


def _new_object(instance: Instance, api: ApiType, name: str, spec: Json) -> Json:
    return names.new_object(api, instance.ref, names.STORAGE_PART, name, api.kind.lower(), spec=spec)


def _as_member_of(cluster: str, body: Json) -> Json:
    return merged(body, {"metadata": {"labels": {"strimzi.io/cluster": cluster}}})


def client_extras(instance: Instance, side: str) -> Extras:
    """Returns the address and certificates that a client needs. `side` is producer or consumer."""
    cluster = _cluster_name(instance)
    options = {
        f"kafka.{side}.brokers": f"{cluster}-kafka-bootstrap.{instance.ref.namespace}.svc:9093",
        f"kafka.{side}.protocol-version": _PROTOCOL_VERSION,
        f"kafka.{side}.authentication": "tls",
        f"kafka.{side}.tls.ca": f"{_CA_FOLDER}/ca.crt",
        f"kafka.{side}.tls.cert": f"{_USER_FOLDER}/user.crt",
        f"kafka.{side}.tls.key": f"{_USER_FOLDER}/user.key",
    }
    folders = {
        _USER_FOLDER: secret_volume("kafka-user", cluster),
        _CA_FOLDER: secret_volume("kafka-cluster-ca", f"{cluster}-cluster-ca-cert"),
    }
    return Extras(as_options(options), folders=folders)


def waiting_for(instance: Instance) -> str:
    """Says what to wait for until the cluster and its user are ready, and is empty once they are."""
    cluster = _cluster_name(instance)
    for kind in ("Kafka", "KafkaUser"):
        body = instance.existing_object(kind, cluster) or {}
        if _is_ready(body):
            continue
        text = f"Strimzi to make {kind} {cluster} ready"
        reported = condition(body, "NotReady") or condition(body, "Ready")
        if reported.get("message"):
            text += f" ({reported['message']})"
        return text
    return ""


def _is_ready(body: Json) -> bool:
    is_status_current = dig(body, "status", "observedGeneration") == dig(body, "metadata", "generation")
    return bool(is_status_current and condition(body, "Ready").get("status") == "True")
