"""Whether the graph of dependencies between services is computed for a storage."""

from __future__ import annotations

from ..instance import Instance


def runs_spark(instance: Instance) -> bool:
    """Whether the Spark job runs. By default it does wherever it can reach the storage."""
    storage = instance.spec.storage
    if storage.prefix not in ("cassandra", "es"):
        return False
    if storage.dependencies.enabled is not None:
        return storage.dependencies.enabled
    # Spark can neither be given a CA, which a provisioned cluster needs too, nor skip the check of a certificate.
    settings = instance.user_settings[instance.writer]
    if instance.needs_elasticsearch or "es.tls.ca" in settings:
        return False
    return not settings.is_on("es.tls.skip-host-verify")
