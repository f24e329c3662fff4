"""The declaration of the agents' settings in `spec.applicationDatabase`, and of the logs that they keep for mongod."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal

from ..._core.objects import Json, present
from ..._core.spec import Finding, Section, ignored, option, retired
from .shared import NUMBER

_AGENTS_OWN = "only the automation agent's logLevel, maxLogFileDurationHours and startupOptions are passed on"


class LogRotation(Section):
    size_threshold_mb: str | int | float = option(default="", alias="sizeThresholdMB")
    time_threshold_hrs: int = option(default=0)
    num_uncompressed: int = option(default=0)
    num_total: int = option(default=0)
    percent_of_diskspace: str | int | float = option(default="")
    include_audit_logs_with_mongodb_logs: bool = option(default=False, alias="includeAuditLogsWithMongoDBLogs")

    def findings(self) -> Iterator[Finding]:
        for name, value in self.as_json().items():
            if isinstance(value, str) and value and not NUMBER.fullmatch(value):
                yield Finding((name,), "must be a number")

    def for_agent(self) -> Json:
        """Returns the settings that are given, with numbers where the manifest has text."""
        given = present(self.as_json())
        return {name: float(value) if isinstance(value, str) else value for name, value in given.items()}


class SystemLog(Section):
    destination: Literal["file", "syslog"] = "file"
    path: str = option(default="")
    log_append: bool = False


class MongodLogs(Section):
    log_rotate: LogRotation | None = None
    auditlog_rotate: LogRotation | None = None
    system_log: SystemLog | None = None


class Agent(Section):
    log_level: Literal["DEBUG", "INFO", "WARN", "ERROR", "FATAL"] = "INFO"
    max_log_file_duration_hours: int = option(default=24, ge=1)
    startup_options: dict[str, str | int | bool] = option("Each becomes `-name=value`.", default=dict)
    mongod: MongodLogs = option(default=MongodLogs)
    log_rotate: LogRotation | None = option("The older place of `mongod.logRotate`.", default=None)
    system_log: SystemLog | None = option("The older place of `mongod.systemLog`.", default=None)
    backup_agent: Any = ignored(_AGENTS_OWN)
    monitoring_agent: Any = ignored(_AGENTS_OWN)
    readiness_probe: Any = ignored("set the probe's variables in podSpec.podTemplate")


class MonitoringAgent(Section):
    startup_options: dict[str, str | int | bool] = option("Each becomes `-name=value`.", default=dict)
    log_level: Any = retired("MongoDB's operator 1.26", "use startupOptions")
    max_log_file_duration_hours: Any = retired("MongoDB's operator 1.26", "use startupOptions")
