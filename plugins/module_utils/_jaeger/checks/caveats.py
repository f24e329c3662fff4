"""Whatever in a spec has no effect, or not the one that its author may expect."""

from __future__ import annotations

from collections.abc import Iterator

from .._core.objects import Json, dig
from . import agent, configuration, elasticsearch, flags, pods, rollout, versions
from .blueprint import Blueprint
from .instance import ECK, JOB_OPTIONS, Instance
from .roles import ALL_IN_ONE, ROLES
from .spec import Writer
from .v2_config import MAX_TRACES

# All-in-one has the Services of a collector and a query server, and its OAuth proxy has the latter's account.
_USED_BY_ALL_IN_ONE = {
    "collector": ("serviceType", "annotations"),
    "query": ("serviceType", "annotations", "nodePort", "grpcNodePort", "serviceAccount"),
}
_ONLY_IN_A_DAEMON_SET = (
    *("hostNetwork", "dnsPolicy", "serviceAccount", "tolerations", "affinity", "labels", "annotations"),
    *("priorityClassName", "securityContext", "containerSecurityContext"),
)
_NOT_IN_A_ROUTE = ("tls", "secretName", "ingressClassName", "pathType")


def of(blueprint: Blueprint, given_spec: Json) -> list[str]:
    instance = blueprint.instance
    found = [
        *_unused_sections(instance, given_spec),
        *_options(instance),
        *_storage(instance),
        *_jobs(blueprint, given_spec),
        *_agent(instance, given_spec),
        *_scaling(instance),
    ]
    found += [text for each in blueprint.servers for text in rollout.caveats(instance, each.role, each.settings)]
    found += _ingress(instance, given_spec)
    return list(dict.fromkeys([*found, *(_v2(blueprint) if instance.is_v2 else ())]))


def _is_set(value: object) -> bool:
    return any(map(_is_set, value.values())) if isinstance(value, dict) else value not in (None, "", [])


def _unused_sections(instance: Instance, given_spec: Json) -> Iterator[str]:
    spec = instance.spec
    for role in ROLES:
        used = _USED_BY_ALL_IN_ONE.get(role.field, ()) if ALL_IN_ONE in spec.roles else ()
        given = given_spec.get(role.field) or {}
        unused = [key for key, value in given.items() if _is_set(value) and key not in used]
        if unused and role not in spec.roles:
            fields = ", ".join(f"spec.{role.field}.{key}" for key in unused)
            yield f"{fields}: no effect, since no {role.name} server runs with the strategy {spec.effective_strategy}"


def _options(instance: Instance) -> Iterator[str]:
    spec = instance.spec
    for name in instance.storage_options:
        if name not in JOB_OPTIONS and not any(instance.takes(role, name) for role in spec.roles):
            yield f"the storage option {name} is dropped: it is not one of the storage type {spec.storage.kind}"
    for role in spec.roles:
        yield from instance.given_options(role)[1]
    yield from agent.given_options(instance)[1]
    yield from flags.unchecked(instance)


def _storage(instance: Instance) -> Iterator[str]:
    storage = instance.spec.storage
    if storage.es_index_cleaner.enabled and not instance.uses_elasticsearch:
        yield f"spec.storage.esIndexCleaner has no effect with the storage type {storage.kind}"
    if storage.dependencies.enabled and not configuration.runs_spark(instance):
        yield f"spec.storage.dependencies has no effect with the storage type {storage.kind}"
    if not instance.needs_elasticsearch or storage.elasticsearch.do_not_provision:
        return
    if elasticsearch.has_old_certificates(instance):
        yield "the Go operator signed Elasticsearch's certificates, and nothing renews them now"
    if elasticsearch.is_inherited(instance):
        yield "spec.storage.elasticsearch has no effect on the cluster that the Go operator made; edit that object"
    elif not (elasticsearch.volume(instance) or storage.elasticsearch.storage.ephemeral):
        yield (
            "Elasticsearch was made with no claims, so the traces last only as long as its pods; "
            "a new spec.storage.elasticsearch.name starts a cluster that has them"
        )
    if storage.elasticsearch.proxy_resources and instance.elasticsearch_api == ECK:
        yield "spec.storage.elasticsearch.proxyResources has no effect with ECK"


def _jobs(blueprint: Blueprint, given_spec: Json) -> Iterator[str]:
    instance, jobs = blueprint.instance, blueprint.jobs
    storage, writer = instance.spec.storage, instance.given[instance.writer]
    if (storage.es_rollover.conditions or storage.es_rollover.read_ttl) and not jobs.uses_aliases:
        yield "spec.storage.esRollover has no effect without es.use-aliases in spec.storage.options"
    if instance.uses_elasticsearch and storage.es_index_cleaner.enabled is None and not jobs.cleans:
        yield "es.index-prefix is not in spec.storage.options, so no index cleaner runs unless you enable it"
    if instance.uses_elasticsearch and (jobs.cleans or jobs.uses_aliases):
        for name in filter(writer.__contains__, ("es.password-file", "es.token-file", "es.api-key-file")):
            yield f"the index cleaner and rollover do not know the option {name}; give them ES_PASSWORD in the Secret"
    cluster = dig(given_spec, "storage", "elasticsearch") or {}
    # The Go operator saved its defaults into every spec.
    is_tuned = storage.elasticsearch.node_count != 3 or _is_set(cluster.get("storage"))
    if is_tuned and not instance.needs_elasticsearch:
        yield "spec.storage.elasticsearch has no effect: no cluster is provisioned where es.server-urls is given"


def _agent(instance: Instance, given_spec: Json) -> Iterator[str]:
    unused = [f"spec.agent.{key}" for key in _ONLY_IN_A_DAEMON_SET if dig(given_spec, "agent", key)]
    if unused and not instance.spec.agent.is_daemon_set:
        yield f"{', '.join(unused)}: no effect on sidecars, and spec.agent.strategy is not DaemonSet"
    for name in agent.secret_options(instance):
        yield f"sidecars go without the option {name}: it holds a password or token, which their Deployments would show"


def _scaling(instance: Instance) -> Iterator[str]:
    for role in instance.spec.roles:
        server = instance.spec.server(role)
        if isinstance(server, Writer) and server.is_autoscaled and (server.autoscale or server.max_replicas):
            amounts = pods.resources((server, instance.spec))
            if not {"cpu", "memory"} & {*amounts.get("requests", ()), *amounts.get("limits", ())}:
                yield f"spec.{role.field} has no resources, without which its autoscaler cannot measure the load"


def _ingress(instance: Instance, given_spec: Json) -> Iterator[str]:
    ingress = instance.spec.ingress
    if ingress.enabled is None and not instance.publishes_its_ui:
        keys = (*_NOT_IN_A_ROUTE, "annotations", "labels")
        if unused := [f"spec.ingress.{key}" for key in keys if dig(given_spec, "ingress", key)]:
            yield f"{', '.join(unused)}: no effect, since there is no Ingress without hosts or 'enabled: true'"
    if instance.openshift:
        if unused := [f"spec.ingress.{key}" for key in _NOT_IN_A_ROUTE if dig(given_spec, "ingress", key)]:
            yield f"{', '.join(unused)}: no effect on a Route"
        if ingress.hosts[1:]:
            yield f"a Route has one host, so these are dropped: {', '.join(ingress.hosts[1:])}"
    if not instance.has_proxy:
        proxy = [key for key in ("openshift", "options") if _is_set(dig(given_spec, "ingress", key))]
        yield from (f"spec.ingress.{key} has no effect: there is no OAuth proxy, so the UI is open" for key in proxy)
    elif ingress.openshift.delegate_urls and not instance.may_delegate:
        yield (
            "spec.ingress.openshift.delegateUrls is dropped: this user may not grant the cluster role "
            "system:auth-delegator to the proxy. Bind that role to the user, and allow it ClusterRoleBindings"
        )


def _v2(blueprint: Blueprint) -> Iterator[str]:
    instance = blueprint.instance
    for name in blueprint.without_equivalent(essential=False):
        yield f"the option {name} is dropped: Jaeger v2 has no equivalent"
    unread = {name for each in blueprint.servers for name in (*each.translation.dropped, *each.translation.essential)}
    for name in sorted(name for name in unread if not flags.is_real(name)):
        if hint := flags.nearest_variable(name):
            yield f"the variable {name} of a Secret has no effect: it is no option of Jaeger{hint}"
    for role in instance.spec.roles:
        if instance.spec.server(role).image and not instance.own_image(role):
            yield f"spec.{role.field}.image is dropped: it is one of v1, so {instance.image(role)} runs"
    if instance.given[instance.writer].get("memory.max-traces") == "0":
        yield f"memory.max-traces is {MAX_TRACES}, since Jaeger v2 needs a limit"
    if instance.version[:2] != versions.DEFAULTS[2][:2]:
        yield f"the configuration is tested with Jaeger {versions.DEFAULTS[2]}, not with {instance.version}"
