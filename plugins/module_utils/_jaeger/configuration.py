"""Each server's settings: the user's, and ours for its storage, sampling, UI and platform."""

from __future__ import annotations

import json

from .._core.objects import Json, dig, merged
from .._kube.api_types import CONFIG_MAP
from . import badger, elasticsearch, kafka, names, openshift, pods
from .instance import Instance
from .options import Settings, single, with_implied_tls
from .roles import COLLECTOR, INGESTER, Role
from .spec import Reader
from .wiring import Wiring, config_volume, variables

# What the schema Job's image assumes. The servers' own defaults differ.
_CASSANDRA = {"cassandra.servers": "cassandra", "cassandra.keyspace": "jaeger_v1_test"}
_SAMPLING_FOLDER, _SAMPLING_OPTION, _UI_OPTION = "/etc/jaeger/sampling", "sampling.strategies-file", "query.ui-config"
_LOG_OUT = {"label": "Log Out", "url": "/oauth/sign_in", "anchorTarget": "_self"}


def storage_wiring(instance: Instance, role: Role, for_jobs: bool = False) -> Wiring:
    if instance.storage_type(role) == "badger":
        return badger.wiring(instance)
    if instance.storage_type(role) == "cassandra":
        return Wiring(single(_CASSANDRA))
    if not (instance.uses_storage(role) and instance.needs_elasticsearch):
        return Wiring()
    wiring = elasticsearch.wiring(instance, for_jobs=for_jobs)
    given = instance.given[role]
    if given.is_on("es-archive.enabled") and "es-archive.server-urls" not in given and not for_jobs:
        wiring += elasticsearch.wiring(instance, "es-archive")
    return wiring


def _kafka_wiring(instance: Instance, role: Role) -> Wiring:
    side = {COLLECTOR: "producer", INGESTER: "consumer"}.get(role)
    return kafka.wiring(instance, side) if side and instance.needs_kafka else Wiring()


def runs_spark(instance: Instance) -> bool:
    storage, given = instance.spec.storage, instance.given[instance.writer]
    if storage.prefix not in ("cassandra", "es"):
        return False
    is_beyond_spark = instance.needs_elasticsearch or "es.tls.ca" in given or given.is_on("es.tls.skip-host-verify")
    return not is_beyond_spark if storage.dependencies.enabled is None else storage.dependencies.enabled


def _reader(instance: Instance) -> Role | None:
    return next((role for role in instance.spec.roles if role.queries), None)


def _ui(instance: Instance) -> Json:
    spec, reader = instance.spec, _reader(instance)
    if not reader or _UI_OPTION in instance.given[reader]:
        return {}
    ours: Json = {}
    if spec.storage.kind != "memory" and not runs_spark(instance):
        ours["dependencies"] = {"menuEnabled": False}
    if instance.given[reader].is_on(f"{spec.storage.prefix}-archive.enabled"):
        ours["archiveEnabled"] = True
    ui = merged(ours, spec.ui.options)
    menu = ui.get("menu", [])
    wants_log_out = instance.has_proxy and instance.publishes_its_ui and not spec.ingress.openshift.skip_logout
    if wants_log_out and isinstance(menu, list) and all(dig(each, "url") != _LOG_OUT["url"] for each in menu):
        ui["menu"] = [*menu, _LOG_OUT]
    return ui


def _sampling(instance: Instance) -> Json:
    has_own_file = any(role.collects and _SAMPLING_OPTION in given for role, given in instance.given.items())
    default = {"default_strategy": {"type": "probabilistic", "param": 1}}
    return {} if has_own_file else instance.spec.sampling.options or default


def _config_map_name(instance: Instance, key: str) -> str:
    return f"{instance.ref.name}-{key}-configuration"


def config_maps(instance: Instance) -> list[Json]:
    return [
        names.labelled(
            CONFIG_MAP,
            instance.ref,
            names.INSTANCE,
            _config_map_name(instance, key),
            f"{key}-configuration",
            data={key: json.dumps(content, indent=2, sort_keys=True, ensure_ascii=False) + "\n"},
        )
        for key, content in (("sampling", _sampling(instance)), ("ui", _ui(instance)))
        if content
    ]


def _file(instance: Instance, role: Role, key: str, folder: str, option: str) -> Wiring:
    if pods.is_mounted((instance.spec.server(role), instance.spec), folder):
        folder = f"/etc/jaeger-{key}"
    volume = config_volume(f"{key}-configuration", _config_map_name(instance, key), key, f"{key}.json")
    return Wiring(single({option: f"{folder}/{key}.json"}), folders={folder: volume})


def _metrics_and_tracing(instance: Instance, server: Reader) -> Wiring:
    env = {
        "METRICS_STORAGE_TYPE": server.metrics_storage.type,
        "PROMETHEUS_SERVER_URL": server.metrics_storage.server_url,
    }
    if server.tracing_enabled is False:
        env |= {"JAEGER_DISABLED": "true", "OTEL_TRACES_SAMPLER": "always_off"}
    elif server.tracing_enabled and server is instance.spec.query:
        collector = f"http://{names.collector_service(instance.ref)}:4317"
        env |= {"QUERY_ENABLE_TRACING": "true", "OTEL_EXPORTER_OTLP_ENDPOINT": collector}
    return Wiring(env=variables(env))


def wiring_of(instance: Instance, role: Role) -> Wiring:
    server = instance.spec.server(role)
    wiring = storage_wiring(instance, role) + _kafka_wiring(instance, role) + openshift.trust(instance)
    if role.collects:
        wiring += openshift.collector_tls(instance)
        if _sampling(instance):
            wiring += _file(instance, role, "sampling", _SAMPLING_FOLDER, _SAMPLING_OPTION)
    if isinstance(server, Reader):
        wiring += _metrics_and_tracing(instance, server)
        if _ui(instance):
            wiring += _file(instance, role, "ui", "/etc/config", _UI_OPTION)
    return wiring


def settings_of(given: Settings, wiring: Wiring) -> Settings:
    ours = {name: value for name, value in wiring.options.items() if name not in given}
    env = {each["name"]: each.get("value", "") for each in wiring.env}
    return Settings(with_implied_tls(ours | given.options), {**given.variables, **env})
