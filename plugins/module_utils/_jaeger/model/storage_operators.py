"""Reading what Strimzi and the Elasticsearch operators offer, and what they run for an instance."""

from __future__ import annotations

from typing import NamedTuple

from ..._core.objects import Json, Ref
from ..._kube.api_types import ApiType
from ..._kube.live import Live
from ..instance import ECK, OPENSHIFT_ELASTICSEARCH, STRIMZI, Instance
from ..storage import elasticsearch
from .existing import elasticsearch_apis, kafka_apis, owned_objects


class StorageOperators(NamedTuple):
    served_kinds: frozenset[str]
    # The API versions in which the instance's objects are written.
    kafka_api: str
    elasticsearch_api: str
    # The instance's objects of those kinds.
    objects: dict[Ref, Json]
    # The Elasticsearch that someone else provides, with doNotProvision.
    external_elasticsearch: Json | None


def read_storage_operators(instance: Instance, live: Live) -> StorageOperators:
    """Asks only about the operators that this instance needs."""
    for_kafka = kafka_apis(live) if instance.needs_kafka else []
    for_elasticsearch = elasticsearch_apis(live) if instance.needs_elasticsearch else []
    apis = for_kafka + for_elasticsearch
    objects = owned_objects(instance.ref, live, apis)

    external = _external_elasticsearch(instance, for_elasticsearch, live)
    cluster_ref = Ref(elasticsearch.KIND, instance.ref.namespace, instance.spec.storage.elasticsearch.name)
    cluster = external or objects.get(cluster_ref) or instance.existing.get(cluster_ref)
    return StorageOperators(
        served_kinds=frozenset(api.kind for api in apis),
        kafka_api=for_kafka[0].api_version if for_kafka else STRIMZI,
        elasticsearch_api=_elasticsearch_api(instance, cluster, for_elasticsearch),
        objects=objects,
        external_elasticsearch=external,
    )


def _external_elasticsearch(instance: Instance, apis: list[ApiType], live: Live) -> Json | None:
    settings = instance.spec.storage.elasticsearch
    if not settings.do_not_provision:
        return None
    for api in apis:
        cluster = live.get(api, instance.ref.namespace, settings.name)
        if cluster:
            return cluster
    return None


def _elasticsearch_api(instance: Instance, cluster: Json | None, served: list[ApiType]) -> str:
    if cluster:
        # A cluster stays with the operator that made it, whichever is installed later.
        return str(cluster["apiVersion"])
    if served:
        return served[0].api_version
    return OPENSHIFT_ELASTICSEARCH if instance.on_openshift else ECK
