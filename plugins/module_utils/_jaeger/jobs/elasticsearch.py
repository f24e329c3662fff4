"""The jobs that look after Elasticsearch's indices: the cleaner, and those for aliases and rollover."""

from __future__ import annotations

from ..._core.objects import Json
from ..instance import Instance
from ..spec.durations import whole_seconds
from ..spec.options import Settings
from .builder import JobBuilder

# The values of the label app.kubernetes.io/component.
CLEANER = "cronjob-es-index-cleaner"
LOOKBACK = "cronjob-es-lookback"
_ROLLOVER = "cronjob-es-rollover"
_MIDNIGHT = "0 0 * * *"

# The option that fills each of the tools' variables.
_OPTIONS_OF_ALL_TOOLS = {
    "ES_USERNAME": "es.username",
    "ES_PASSWORD": "es.password",
    "ES_TLS_ENABLED": "es.tls.enabled",
    "ES_TLS_CA": "es.tls.ca",
    "ES_TLS_CERT": "es.tls.cert",
    "ES_TLS_KEY": "es.tls.key",
    "ES_TLS_SERVER_NAME": "es.tls.server-name",
    "ES_TLS_SKIP_HOST_VERIFY": "es.tls.skip-host-verify",
    "INDEX_PREFIX": "es.index-prefix",
    "INDEX_DATE_SEPARATOR": "es.index-date-separator",
}
_OPTIONS_OF_ROLLOVER = {"SHARDS": "es.num-shards", "REPLICAS": "es.num-replicas", "ES_USE_ILM": "es.use-ilm"}


def shared_settings(instance: Instance) -> Settings:
    """Returns the settings of spec.storage alone, without those that only a server has."""
    return Settings(instance.storage_options, instance.secrets.get(instance.spec.storage.secret_name, {}))


def manages_aliases(instance: Instance) -> bool:
    """Whether we make and roll over the aliases. Those that only the servers are told of are the user's to manage."""
    return instance.uses_elasticsearch and shared_settings(instance).is_on("es.use-aliases")


def runs_cleaner(builder: JobBuilder) -> bool:
    instance = builder.instance
    if not instance.uses_elasticsearch:
        return False
    enabled = instance.spec.storage.es_index_cleaner.enabled
    if enabled is not None:
        return enabled
    # Where only a server has the index prefix, the Go operator's cleaner never saw those indices. Ours must be asked.
    return shared_settings(instance).get("es.index-prefix") == builder.settings.get("es.index-prefix")


def cleaner(builder: JobBuilder) -> Json:
    section = builder.instance.spec.storage.es_index_cleaner
    values = {"ROLLOVER": True} if manages_aliases(builder.instance) else {}
    env = builder.env(_OPTIONS_OF_ALL_TOOLS, values)
    container = _container(builder, "es-index-cleaner", section.image, str(section.number_of_days), env)
    return builder.cron_job(suffix="es-index-cleaner", component=CLEANER, section=section, container=container)


def aliases_job(builder: JobBuilder) -> Json:
    """Returns the Job that makes the first indices and their aliases."""
    section = builder.instance.spec.storage.es_rollover
    return builder.setup_job(
        suffix="es-rollover-create-mapping",
        component="job-es-rollover-create-mapping",
        section=section,
        container=_rollover_container(builder, "init", {}),
        target_options=["es.server-urls", "es.index-prefix", "es.use-ilm"],
        spec={"backoffLimit": section.backoff_limit},
    )


def rollover(builder: JobBuilder) -> Json:
    """Returns the CronJob that starts new indices."""
    section = builder.instance.spec.storage.es_rollover
    container = _rollover_container(builder, "rollover", {"CONDITIONS": section.conditions})
    return builder.cron_job(
        suffix="es-rollover", component=_ROLLOVER, section=section, container=container, default_schedule=_MIDNIGHT
    )


def lookback(builder: JobBuilder) -> Json:
    """Returns the CronJob that takes old indices out of the alias for reading."""
    section = builder.instance.spec.storage.es_rollover
    values: Json = {}
    if section.read_ttl:
        values = {"UNIT": "seconds", "UNIT_COUNT": whole_seconds(section.read_ttl)}
    container = _rollover_container(builder, "lookback", values)
    return builder.cron_job(
        suffix="es-lookback", component=LOOKBACK, section=section, container=container, default_schedule=_MIDNIGHT
    )


def _rollover_container(builder: JobBuilder, action: str, values: Json) -> Json:
    instance = builder.instance
    skips_by_default = "true" if instance.on_openshift else ""
    skips_dependencies = shared_settings(instance).get("skip-dependencies", skips_by_default)
    env = builder.env(_OPTIONS_OF_ALL_TOOLS | _OPTIONS_OF_ROLLOVER, {"SKIP_DEPENDENCIES": skips_dependencies, **values})
    return _container(builder, "es-rollover", instance.spec.storage.es_rollover.image, action, env)


def _container(builder: JobBuilder, program: str, custom_image: str, argument: str, env: tuple[Json, ...]) -> Json:
    return {
        "name": program,
        "image": builder.instance.tool_image(f"jaeger-{program}", custom_image),
        "args": [argument, builder.settings.first_for_pod("es.server-urls")],
        "env": env,
    }
