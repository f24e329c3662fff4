"""The specs that cannot work as written. They are refused before anything is changed."""

from __future__ import annotations

from ..._core.errors import Refusal
from .. import versions
from ..desired import DesiredObjects
from ..instance import Instance
from ..objects import agent
from ..roles import COLLECTOR, INGESTER
from . import badger_directories, option_names, option_values, untyped_storage, v2_equivalents


def refuse_what_cannot_work(desired: DesiredObjects) -> None:
    """Raises a Refusal for the first of these rules that the spec breaks."""
    instance = desired.instance
    untyped_storage.refuse_storage_without_type(instance)
    option_names.refuse_unknown_options(instance)
    option_values.refuse_unreadable_values(instance)
    _refuse_passwords_in_sidecars(instance)
    badger_directories.refuse_unintended_loss(instance)
    _refuse_proxy_without_openshift(instance)
    _refuse_elasticsearch_without_address(instance)
    _refuse_grpc_without_address(instance)
    _refuse_kafka_without_brokers(instance)
    _refuse_streaming_with_brokers_on_one_side(instance)
    _refuse_v2_image_under_v1(instance)
    v2_equivalents.refuse_essential_options(desired)


def _refuse_passwords_in_sidecars(instance: Instance) -> None:
    options = agent.options_with_passwords(instance)
    if options and not instance.spec.agent.is_daemon_set:
        raise Refusal(
            f"spec.agent.options: {', '.join(options)} holds a password or token, which every Deployment with the "
            "agent would show. Move it to the collector's option collector.tags, or set spec.agent.strategy: "
            "DaemonSet; both keep it in a Secret"
        )


def _refuse_proxy_without_openshift(instance: Instance) -> None:
    if instance.spec.ingress.security == "oauth-proxy" and not instance.on_openshift:
        raise Refusal("spec.ingress.security: the OAuth proxy needs OpenShift, and the UI would be open without it")


def _refuse_elasticsearch_without_address(instance: Instance) -> None:
    can_be_provisioned = instance.spec.storage.kind != "opensearch" and len(instance.spec.roles) > 1
    if instance.needs_elasticsearch and not can_be_provisioned:
        raise Refusal(
            "spec.storage.options has no es.server-urls; "
            "a cluster is provisioned only for elasticsearch with the strategy production or streaming"
        )


def _refuse_grpc_without_address(instance: Instance) -> None:
    if instance.spec.storage.kind != "grpc":
        return
    for role, settings in instance.user_settings.items():
        if instance.uses_storage(role) and "grpc-storage.server" not in settings:
            raise Refusal("spec.storage.options has no grpc-storage.server")


def _refuse_kafka_without_brokers(instance: Instance) -> None:
    if instance.spec.storage.kind != "kafka":
        return
    if "kafka.producer.brokers" not in instance.user_settings[instance.writer]:
        raise Refusal("spec.storage.options has no kafka.producer.brokers")


def _refuse_streaming_with_brokers_on_one_side(instance: Instance) -> None:
    """Refuses a server that runs and has no brokers, where the other has some and so no Kafka is provisioned."""
    spec = instance.spec
    if spec.effective_strategy != "streaming" or instance.needs_kafka:
        return
    if "kafka.producer.brokers" not in instance.user_settings[COLLECTOR] and spec.collector.replicas != 0:
        raise Refusal("spec.collector.options has no kafka.producer.brokers")
    if "kafka.consumer.brokers" not in instance.user_settings[INGESTER] and spec.ingester.replicas != 0:
        raise Refusal("spec.ingester.options has no kafka.consumer.brokers")


def _refuse_v2_image_under_v1(instance: Instance) -> None:
    if instance.is_v2:
        return
    for role in instance.spec.roles:
        image = instance.spec.server(role).image
        if versions.major_of_image(image) == 2:
            raise Refusal(f"spec.{role.section}.image: {image} is Jaeger v2, which needs spec.version: 2.x")
