"""What all Jobs and CronJobs have in common. They reach the storage as the server that writes to it does."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from ..._core.objects import Json, digest, merged, without_nulls
from ..._kube.api_types import CRON_JOB, JOB
from ..._kube.ownership import owner_labels
from .. import names
from ..instance import Instance
from ..objects.server_settings import storage_extras
from ..openshift import certificates
from ..pods import templates
from ..pods.effective_settings import EffectiveSettings
from ..pods.extras import Extras, as_env
from ..spec.pods import PodSettings
from ..spec.storage import CronSettings

# The annotation of a setup Job that has a digest of what it prepares.
TARGET = "daytwo.io/target"
_NIGHTLY = "55 23 * * *"


class JobBuilder:
    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        extras = storage_extras(instance, instance.writer, for_jobs=True) + certificates.trusted_ca_extras(instance)
        # The options and variables with which the jobs reach the storage.
        self.settings = extras.added_to(instance.user_settings[instance.writer])
        self._extras = extras + self._writers_certificates()

    def env(self, options: Mapping[str, str], values: Json) -> tuple[Json, ...]:
        """Returns a container's variables. `options` names the option that fills each, and `values` has the rest."""
        from_options = {variable: self.settings.for_pod(option) for variable, option in options.items()}
        env = as_env(from_options | values)
        # One that would only refer to itself comes from the Secret under that name already.
        return tuple(variable for variable in env if variable["value"] != f"$({variable['name']})")

    def setup_job(
        self,
        *,
        suffix: str,
        component: str,
        section: PodSettings,
        container: Json,
        target_options: Sequence[str],
        spec: Json,
    ) -> Json:
        """Builds a Job that prepares the storage. `target_options` are those that say what it prepares."""
        ref = self.instance.ref
        name = names.truncated(ref.name, f"-{suffix}")
        labels = self._labels(name, component, names.STORAGE_PART)
        template = self._pod_template(section, container, labels)
        job = JOB.build(ref.namespace, name, labels, spec=merged({"template": template}, without_nulls(spec)))
        target = digest([_without_logins(self.settings.get(option)) for option in target_options])
        return merged(job, {"metadata": {"annotations": {TARGET: target}}})

    def cron_job(
        self, *, suffix: str, component: str, section: CronSettings, container: Json, default_schedule: str = _NIGHTLY
    ) -> Json:
        ref = self.instance.ref
        name = names.truncated(ref.name, f"-{suffix}", names.CRON_JOB_LENGTH)
        labels = self._labels(name, component, names.JOBS_PART)
        job_spec = {
            "backoffLimit": section.backoff_limit,
            "ttlSecondsAfterFinished": section.ttl_seconds_after_finished,
            "template": self._pod_template(section, container, labels),
        }
        spec = {
            "schedule": section.schedule or default_schedule,
            "concurrencyPolicy": "Forbid",
            "successfulJobsHistoryLimit": section.successful_jobs_history_limit,
            "jobTemplate": {"spec": job_spec},
        }
        user_labels = EffectiveSettings(section, self.instance.spec).labels
        return CRON_JOB.build(ref.namespace, name, user_labels | labels, spec=without_nulls(spec))

    def _labels(self, name: str, component: str, part: str) -> Json:
        return names.standard_labels(self.instance.ref, name, component) | owner_labels(self.instance.ref, part)

    def _pod_template(self, section: PodSettings, container: Json, labels: Json) -> Json:
        storage = self.instance.spec.storage
        secret_names = [storage.secret_name] if storage.secret_name else []
        is_spark = section is storage.dependencies
        return templates.jaeger_pod_template(
            self.instance,
            section,
            {**container, "envFrom": templates.env_from(secret_names)},
            self._extras,
            labels,
            takes_top_volumes=not is_spark,
            restartPolicy="Never" if is_spark else "OnFailure",
            priorityClassName=getattr(section, "priority_class_name", ""),
        )

    def _writers_certificates(self) -> Extras:
        """Mounts those of the writing server's volumes that hold its certificates for the storage."""
        spec = self.instance.spec
        writer = spec.server(self.instance.writer)
        paths = [self.settings.get(f"{spec.storage.prefix}.tls.{file}") for file in ("ca", "cert", "key")]
        volumes = {volume["name"]: volume for volume in spec.volumes + writer.volumes}
        folders = {}
        for mount in writer.volume_mounts:
            holds_a_certificate = any(path.startswith(mount.mount_path) for path in paths)
            if holds_a_certificate and mount.name in volumes:
                folders[mount.mount_path] = volumes[mount.name]
        return Extras(folders=folders)


def _without_logins(urls: str) -> str:
    return re.sub("//[^/,]*@", "//", urls)
