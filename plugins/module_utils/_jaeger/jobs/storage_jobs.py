"""Which jobs a storage has: a setup Job that prepares it before the servers start, and CronJobs that look after it."""

from __future__ import annotations

from ..._core.objects import Json, digest, merged
from ..instance import Instance
from ..pods import passwords
from ..storage.dependencies import runs_spark
from . import cassandra, elasticsearch, spark
from .builder import JobBuilder

# The annotation of a setup Job that has a digest of how it does its work.
REQUEST = "daytwo.io/request"


class StorageJobs:
    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        self._builder = JobBuilder(instance)
        self.manages_aliases = elasticsearch.manages_aliases(instance)
        self.runs_cleaner = elasticsearch.runs_cleaner(self._builder)

    def setup_job(self) -> Json | None:
        """Returns the setup Job as it is created, or None if the storage needs none."""
        with_passwords = self.setup_job_with_passwords()
        if not with_passwords:
            return None
        job = passwords.extract(with_passwords, self._instance.ref).body
        return merged(job, {"metadata": {"annotations": {REQUEST: digest(job["spec"])}}})

    def setup_job_with_passwords(self) -> Json | None:
        storage = self._instance.spec.storage
        if storage.kind == "cassandra" and storage.cassandra_create_schema.enabled:
            return cassandra.schema_job(self._builder)
        if self.manages_aliases:
            return elasticsearch.aliases_job(self._builder)
        return None

    def cron_jobs_with_passwords(self) -> list[Json]:
        cron_jobs = []
        if runs_spark(self._instance):
            cron_jobs.append(spark.cron_job(self._builder))
        if self.runs_cleaner:
            cron_jobs.append(elasticsearch.cleaner(self._builder))
        # With index lifecycle management, Elasticsearch rolls the indices over itself.
        if self.manages_aliases and not self._builder.settings.is_on("es.use-ilm"):
            cron_jobs.append(elasticsearch.rollover(self._builder))
            cron_jobs.append(elasticsearch.lookback(self._builder))
        return cron_jobs
