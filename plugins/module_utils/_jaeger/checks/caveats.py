"""Warnings about whatever in a spec has no effect, or not the one that its author may expect."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..._core.objects import Json, dig
from .. import versions
from ..desired import DesiredObjects
from ..flags.any_release import hint_for_variable
from ..instance import ECK, JOB_OPTIONS, Instance
from ..objects import agent, rollout
from ..objects.server import DesiredServer
from ..pods.effective_settings import EffectiveSettings
from ..pods.volumes import claims_of
from ..roles import ALL_IN_ONE, ROLES
from ..spec.jaeger import Writer
from ..storage import elasticsearch
from ..storage.dependencies import runs_spark
from ..v2.backends import MAX_TRACES
from . import option_names, v2_equivalents

# All-in-one has the Services of a collector and a query server, and its OAuth proxy has the latter's account.
_USED_BY_ALL_IN_ONE = {
    "collector": ("serviceType", "annotations"),
    "query": ("serviceType", "annotations", "nodePort", "grpcNodePort", "serviceAccount"),
}
_ONLY_IN_A_DAEMON_SET = (
    "hostNetwork",
    "dnsPolicy",
    "serviceAccount",
    "tolerations",
    "affinity",
    "labels",
    "annotations",
    "priorityClassName",
    "securityContext",
    "containerSecurityContext",
)
_NOT_IN_A_ROUTE = ("tls", "secretName", "ingressClassName", "pathType")
_UNKNOWN_TO_THE_ES_TOOLS = ("es.password-file", "es.token-file", "es.api-key-file")


def warnings(desired: DesiredObjects, given_spec: Json) -> list[str]:
    """Returns each warning once. `given_spec` is the spec as the user wrote it, with no defaults."""
    instance = desired.instance
    texts = [
        *_sections_of_servers_that_do_not_run(instance, given_spec),
        *_dropped_or_renamed_options(instance),
        *option_names.warnings_for_unchecked_options(instance),
        *_jobs_of_another_storage(instance),
        *_provisioned_elasticsearch(instance),
        *_elasticsearch_jobs(desired),
        *_unused_elasticsearch_section(instance, given_spec),
        *_sidecars(instance, given_spec),
        *_autoscalers_without_resources(instance),
    ]
    for server in desired.servers:
        texts += _rollout(server)
    texts += _unpublished_ui(instance, given_spec)
    texts += _route(instance, given_spec)
    texts += _oauth_proxy(instance, given_spec)
    if instance.is_v2:
        texts += _options_under_v2(desired)
        texts += _other_differences_of_v2(instance)
    return list(dict.fromkeys(texts))


def _is_set(value: object) -> bool:
    """Whether the user has written something here. A mapping with only empty values does not count."""
    if isinstance(value, dict):
        return any(_is_set(item) for item in value.values())
    return value not in (None, "", [])


def _given_fields(given_spec: Json, section: str, keys: Iterable[str]) -> str:
    """Lists those of these fields of a section that the user has set, for a message."""
    return ", ".join(f"spec.{section}.{key}" for key in keys if dig(given_spec, section, key))


# Servers and their options


def _sections_of_servers_that_do_not_run(instance: Instance, given_spec: Json) -> Iterator[str]:
    spec = instance.spec
    for role in ROLES:
        if role in spec.roles:
            continue
        still_used = _USED_BY_ALL_IN_ONE.get(role.section, ()) if ALL_IN_ONE in spec.roles else ()
        section = given_spec.get(role.section) or {}
        unused = [key for key, value in section.items() if _is_set(value) and key not in still_used]
        if unused:
            fields = ", ".join(f"spec.{role.section}.{key}" for key in unused)
            yield f"{fields}: no effect, since no {role.name} server runs with the strategy {spec.effective_strategy}"


def _dropped_or_renamed_options(instance: Instance) -> Iterator[str]:
    spec = instance.spec
    for name in instance.storage_options:
        if name not in JOB_OPTIONS and not instance.any_server_gets(name):
            yield f"the storage option {name} is dropped: it is not one of the storage type {spec.storage.kind}"
    for role in spec.roles:
        yield from instance.user_options(role).warnings
    yield from agent.user_options(instance).warnings


def _autoscalers_without_resources(instance: Instance) -> Iterator[str]:
    for role in instance.spec.roles:
        server = instance.spec.server(role)
        if not (isinstance(server, Writer) and server.is_autoscaled):
            continue
        was_asked_for = server.autoscale or server.max_replicas
        resources = EffectiveSettings(server, instance.spec).resources
        named = {*resources.get("requests", ()), *resources.get("limits", ())}
        if was_asked_for and named.isdisjoint(("cpu", "memory")):
            yield f"spec.{role.section} has no resources, without which its autoscaler cannot measure the load"


def _rollout(server: DesiredServer) -> Iterator[str]:
    instance = server.instance
    strategy = server.section.strategy
    if not strategy:
        for name in claims_of(instance, server.role):
            if name in instance.claims and instance.claims[name] is None:
                yield f"this user may not read the claim {name}, so it is not known whether two pods can share it"
        return

    max_surge = dig(strategy.as_json(), "rollingUpdate", "maxSurge")
    if strategy.type != "RollingUpdate" or max_surge in (0, "0%"):
        return
    obstacle = rollout.why_not_side_by_side(instance, server.role, server.settings)
    if obstacle:
        field = f"spec.{server.role.section}.strategy"
        yield f"{field} starts a new pod beside the old one, which may never finish: {obstacle}"


def _sidecars(instance: Instance, given_spec: Json) -> Iterator[str]:
    fields = _given_fields(given_spec, "agent", _ONLY_IN_A_DAEMON_SET)
    if fields and not instance.spec.agent.is_daemon_set:
        yield f"{fields}: no effect on sidecars, and spec.agent.strategy is not DaemonSet"
    for name in agent.options_with_passwords(instance):
        yield f"sidecars go without the option {name}: it holds a password or token, which their Deployments would show"


# The storage and its jobs


def _jobs_of_another_storage(instance: Instance) -> Iterator[str]:
    storage = instance.spec.storage
    if storage.es_index_cleaner.enabled and not instance.uses_elasticsearch:
        yield f"spec.storage.esIndexCleaner has no effect with the storage type {storage.kind}"
    if storage.dependencies.enabled and not runs_spark(instance):
        yield f"spec.storage.dependencies has no effect with the storage type {storage.kind}"


def _provisioned_elasticsearch(instance: Instance) -> Iterator[str]:
    settings = instance.spec.storage.elasticsearch
    if not instance.needs_elasticsearch or settings.do_not_provision:
        return
    if elasticsearch.has_old_certificates(instance):
        yield "the Go operator signed Elasticsearch's certificates, and nothing renews them now"
    if elasticsearch.is_inherited(instance):
        yield "spec.storage.elasticsearch has no effect on the cluster that the Go operator made; edit that object"
    elif not elasticsearch.node_volume(instance) and not settings.storage.ephemeral:
        yield (
            "Elasticsearch was made with no claims, so the traces last only as long as its pods; "
            "a new spec.storage.elasticsearch.name starts a cluster that has them"
        )
    if settings.proxy_resources and instance.elasticsearch_api == ECK:
        yield "spec.storage.elasticsearch.proxyResources has no effect with ECK"


def _elasticsearch_jobs(desired: DesiredObjects) -> Iterator[str]:
    instance = desired.instance
    jobs = desired.jobs
    storage = instance.spec.storage
    if (storage.es_rollover.conditions or storage.es_rollover.read_ttl) and not jobs.manages_aliases:
        yield "spec.storage.esRollover has no effect without es.use-aliases in spec.storage.options"
    if not instance.uses_elasticsearch:
        return
    if storage.es_index_cleaner.enabled is None and not jobs.runs_cleaner:
        yield "es.index-prefix is not in spec.storage.options, so no index cleaner runs unless you enable it"
    if not (jobs.runs_cleaner or jobs.manages_aliases):
        return
    for name in _UNKNOWN_TO_THE_ES_TOOLS:
        if name in instance.user_settings[instance.writer]:
            yield f"the index cleaner and rollover do not know the option {name}; give them ES_PASSWORD in the Secret"


def _unused_elasticsearch_section(instance: Instance, given_spec: Json) -> Iterator[str]:
    # The Go operator saved its defaults into every spec, so only other values show what the user wants.
    has_node_count = instance.spec.storage.elasticsearch.node_count != 3
    has_volume = _is_set(dig(given_spec, "storage", "elasticsearch", "storage"))
    if (has_node_count or has_volume) and not instance.needs_elasticsearch:
        yield "spec.storage.elasticsearch has no effect: no cluster is provisioned where es.server-urls is given"


# The way to the UI


def _unpublished_ui(instance: Instance, given_spec: Json) -> Iterator[str]:
    if instance.spec.ingress.enabled is not None or instance.publishes_its_ui:
        return
    fields = _given_fields(given_spec, "ingress", (*_NOT_IN_A_ROUTE, "annotations", "labels"))
    if fields:
        yield f"{fields}: no effect, since there is no Ingress without hosts or 'enabled: true'"


def _route(instance: Instance, given_spec: Json) -> Iterator[str]:
    if not instance.on_openshift:
        return
    fields = _given_fields(given_spec, "ingress", _NOT_IN_A_ROUTE)
    if fields:
        yield f"{fields}: no effect on a Route"
    further_hosts = instance.spec.ingress.hosts[1:]
    if further_hosts:
        yield f"a Route has one host, so these are dropped: {', '.join(further_hosts)}"


def _oauth_proxy(instance: Instance, given_spec: Json) -> Iterator[str]:
    if not instance.has_proxy:
        for key in ("openshift", "options"):
            if _is_set(dig(given_spec, "ingress", key)):
                yield f"spec.ingress.{key} has no effect: there is no OAuth proxy, so the UI is open"
    elif instance.spec.ingress.openshift.delegate_urls and not instance.may_delegate:
        yield (
            "spec.ingress.openshift.delegateUrls is dropped: this user may not grant the cluster role "
            "system:auth-delegator to the proxy. Bind that role to the user, and allow it ClusterRoleBindings"
        )


# Jaeger v2


def _options_under_v2(desired: DesiredObjects) -> Iterator[str]:
    for name in v2_equivalents.dropped_options(desired):
        yield f"the option {name} is dropped: Jaeger v2 has no equivalent"
    for name in v2_equivalents.unknown_names(desired):
        hint = hint_for_variable(name)
        if hint:
            yield f"the variable {name} of a Secret has no effect: it is no option of Jaeger{hint}"


def _other_differences_of_v2(instance: Instance) -> Iterator[str]:
    for role in instance.spec.roles:
        if instance.spec.server(role).image and not instance.custom_image(role):
            yield f"spec.{role.section}.image is dropped: it is one of v1, so {instance.image(role)} runs"
    if instance.user_settings[instance.writer].get("memory.max-traces") == "0":
        yield f"memory.max-traces is {MAX_TRACES}, since Jaeger v2 needs a limit"
    tested = versions.DEFAULTS[2]
    if instance.version.release != tested.release:
        yield f"the configuration is tested with Jaeger {tested}, not with {instance.version}"
