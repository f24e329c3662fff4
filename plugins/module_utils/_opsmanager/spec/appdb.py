"""The declaration of `spec.applicationDatabase`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from .._core.limits import MAX_DEPTH, TOO_DEEP
from .._core.objects import Json, dig, merged
from .._core.spec import Finding, Section, ignored, option, refused, retired
from .._kube.pod_specs import quantity
from . import versions
from .spec_shared import (
    OBJECT_NAME,
    Claim,
    Reference,
    StatefulSetOverride,
    Topology,
    repeats,
    template_findings,
    topology_findings,
)

MAX_VOTERS, FEWEST_MEMBERS, MOST_MEMBERS = 7, 3, 50
ALWAYS_MATCH = "AlwaysMatchVersion"
DOMAIN = r"^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$"
_NUMBER = re.compile(r"[0-9]{1,18}(\.[0-9]*)?|\.[0-9]+")
_OWN_SETTINGS = (("replication", "replSetName"), ("storage", "dbPath"), ("security", "keyFile"), ("net", "tls", "mode"))
_NOT_FOR_APPDB = "the application database is managed without a project"
_AGENTS_OWN = "only the automation agent's logLevel, maxLogFileDurationHours and startupOptions are passed on"

_ALWAYS_ON_VOLUMES = "the database always uses volumes"
_IN_THE_TEMPLATE = "set it in podSpec.podTemplate"


class SeparateClaims(Section):
    data: Claim = option("16G unless given.", default=Claim)
    journal: Claim = option("1G unless given.", default=Claim)
    logs: Claim = option("3G unless given.", default=Claim)


class Persistence(Section):
    single: Claim | None = option("One claim, 16G unless given. The default; wins over `multiple`.", default=None)
    multiple: SeparateClaims | None = None


class PodSpec(Section):
    persistence: Persistence | None = None
    pod_template: dict[str, Any] = option("Merged into the pods' template.", default=dict)
    cpu: str | int | float = option("mongod's limit.", default="")
    memory: str | int = option("mongod's limit.", default="")
    cpu_requests: Any = retired("MongoDB's operator 1.15", _IN_THE_TEMPLATE)
    memory_requests: Any = retired("MongoDB's operator 1.15", _IN_THE_TEMPLATE)
    node_affinity: Any = retired("MongoDB's operator 1.16", _IN_THE_TEMPLATE)
    pod_affinity: Any = retired("MongoDB's operator 1.16", _IN_THE_TEMPLATE)
    pod_anti_affinity_topology_key: Any = retired("MongoDB's operator 1.16", _IN_THE_TEMPLATE)

    def findings(self) -> Iterator[Finding]:
        yield from template_findings(self.pod_template, ("podTemplate",))
        for name, amount in (("cpu", self.cpu), ("memory", self.memory)):
            if amount != "" and not quantity(amount):
                yield Finding((name,), "must be a quantity such as 500m or 2Gi")


class MemberConfig(Section):
    votes: int | None = option("Unless given, seven members vote, spread over the clusters.", default=None, ge=0, le=1)
    priority: str | int | float | None = option("1 for a member that votes.", default=None)
    tags: dict[str, str] = option(default=dict)

    def findings(self) -> Iterator[Finding]:
        if self.priority is None:
            return
        if not _NUMBER.fullmatch(str(self.priority)) or float(self.priority) > 1000:
            yield Finding(("priority",), "must be a number from 0 to 1000")
        elif self.votes == 0 and float(self.priority):
            yield Finding(("priority",), "must be 0 for a member without a vote")


class ExternalService(Section):
    spec: dict[str, Any] = option("Merged into the spec of each pod's LoadBalancer.", default=dict)
    annotations: dict[str, str] = option("May hold placeholders such as `{podName}`.", default=dict)


class ExternalAccess(Section):
    external_service: ExternalService = option(default=ExternalService)
    external_domain: str = option("Members are then known as `POD.DOMAIN`.", default="", pattern=DOMAIN)


class AppDbCluster(Section):
    cluster_name: str = option("A context in the kubeconfig.", min_length=1)
    members: int = option(ge=0)
    member_config: tuple[MemberConfig, ...] = ()
    pod_spec: PodSpec = option(default=PodSpec)
    stateful_set: StatefulSetOverride = option(default=StatefulSetOverride)
    external_access: ExternalAccess | None = None
    service: Any = ignored("the Services are named after the StatefulSet")
    exposed_externally: Any = retired("MongoDB's operator 1.22", "use externalAccess")


class KeyReference(Reference):
    key: str = option(default="password")


class LogRotation(Section):
    size_threshold_mb: str | int | float = option(default="", alias="sizeThresholdMB")
    time_threshold_hrs: int = option(default=0)
    num_uncompressed: int = option(default=0)
    num_total: int = option(default=0)
    percent_of_diskspace: str | int | float = option(default="")
    include_audit_logs_with_mongodb_logs: bool = option(default=False, alias="includeAuditLogsWithMongoDBLogs")

    def findings(self) -> Iterator[Finding]:
        for name, value in self.as_json().items():
            if isinstance(value, str) and value and not _NUMBER.fullmatch(value):
                yield Finding((name,), "must be a number")

    def for_agent(self) -> Json:
        given = {name: value for name, value in self.as_json().items() if value}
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


class ProcessOverride(Section):
    name: str = option("A pod's name.")
    disabled: bool = option("Stops its mongod, and pauses the work on the database.", default=False)
    log_rotate: LogRotation | None = None


class ReplicaSetOverride(Section):
    settings: dict[str, Any] = option("The replica set's `settings`.", default=dict)
    id: Any = refused("the replica set is named after the resource")


class AutomationOverride(Section):
    processes: tuple[ProcessOverride, ...] = ()
    replica_set: ReplicaSetOverride = option(default=ReplicaSetOverride)


class AppDbCertificate(Reference):
    prefix: Any = retired("MongoDB's operator 1.17", "use security.certsSecretPrefix")


class AppDbTls(Section):
    ca: str = option("A ConfigMap with the key `ca-pem`.", default="", pattern=OBJECT_NAME)
    enabled: bool = option("Implied by `certsSecretPrefix`.", default=False)
    secret_ref: AppDbCertificate = option("The older way to name the certificate.", default=AppDbCertificate)
    additional_certificate_domains: Any = ignored("certificates are checked by the servers themselves")


class AppDbSecurity(Section):
    certs_secret_prefix: str = option("Turns TLS on, with the Secret `PREFIX-NAME-db-cert`.", default="")
    tls: AppDbTls = option(default=AppDbTls)
    authentication: Any = ignored("the application database always uses SCRAM")
    roles: Any = ignored("only Ops Manager's own user is created")
    role_refs: Any = ignored("only Ops Manager's own user is created")
    cluster_authentication_mode: Any = retired("MongoDB's operator 1.12", "the members use a key file")

    @property
    def uses_tls(self) -> bool:
        return bool(self.certs_secret_prefix or self.tls.enabled or self.tls.secret_ref.name)

    def findings(self) -> Iterator[Finding]:
        if self.tls.secret_ref.prefix and not self.uses_tls:
            text = "was retired, and without it the database would have no TLS; move it to security.certsSecretPrefix"
            yield Finding(("tls", "secretRef", "prefix"), text)
        if self.uses_tls and not self.tls.ca:
            yield Finding(("tls", "ca"), "is required with TLS: the members check each other's certificates")


class Seat(NamedTuple):
    """A member that the spec asks for."""

    cluster: str
    ordinal: int
    votes: int
    priority: float
    tags: dict[str, str]


class AppDbSpec(Section):
    version: str = option("Of MongoDB, such as `8.0.4-ent`.", pattern=versions.PATTERN)
    members: int = option("Unused with `clusterSpecList`.", default=3)
    topology: Topology = "SingleCluster"
    cluster_spec_list: tuple[AppDbCluster, ...] = ()
    member_config: tuple[MemberConfig, ...] = ()
    feature_compatibility_version: str = option(
        f"`X.Y` or `{ALWAYS_MATCH}`. Unless given, it stays one release behind after an upgrade.",
        default="",
        pattern=rf"^([0-9]{{1,9}}\.[0-9]{{1,9}}|{ALWAYS_MATCH})?$",
    )
    additional_mongod_config: dict[str, Any] = option("As in mongod's configuration file.", default=dict)
    password_secret_key_ref: KeyReference = option("Of Ops Manager's user; else one is made.", default=KeyReference)
    pod_spec: PodSpec = option(default=PodSpec)
    agent: Agent = option(default=Agent)
    monitoring_agent: MonitoringAgent = option(default=MonitoringAgent)
    automation_config: AutomationOverride = option(default=AutomationOverride)
    security: AppDbSecurity = option(default=AppDbSecurity)
    external_access: ExternalAccess | None = None
    type: Literal["ReplicaSet"] = "ReplicaSet"
    cluster_domain: Any = ignored("spec.clusterDomain holds for the database too")
    service: Any = ignored("the Services are named after the StatefulSet")
    prometheus: Any = ignored("the agent's Prometheus endpoint is not set up")
    connectivity: Any = refused("the application database has no horizons; see externalAccess")
    credentials: Any = refused(_NOT_FOR_APPDB)
    ops_manager: Any = refused(_NOT_FOR_APPDB)
    cloud_manager: Any = refused(_NOT_FOR_APPDB)
    persistent: Any = retired("MongoDB's operator 1.10", _ALWAYS_ON_VOLUMES)
    log_level: Any = retired("MongoDB's operator 1.27", "use agent.logLevel")
    project: Any = retired("MongoDB's operator 1.19", _NOT_FOR_APPDB)
    cluster_name: Any = retired("MongoDB's operator 1.10", "use spec.clusterDomain")
    stateful_set: Any = retired("MongoDB's operator 1.9", "use podSpec")
    exposed_externally: Any = retired("MongoDB's operator 1.4", "use externalAccess")

    @property
    def clusters(self) -> tuple[AppDbCluster, ...]:
        """The central cluster has no name."""
        central = AppDbCluster(cluster_name="", members=self.members, member_config=self.member_config)
        return self.cluster_spec_list or (central,)

    @property
    def mongod_config(self) -> Json:
        """Nested, although users also write `net.port`."""
        nested: Json = {}
        for name, value in self.additional_mongod_config.items():
            for part in reversed(name.split(".")):
                value = {part: value}  # noqa: PLW2901
            nested = merged(nested, value)
        return nested

    @property
    def port(self) -> int:
        return int(dig(self.mongod_config, "net", "port", default=27017))

    @property
    def seats(self) -> list[Seat]:
        """The clusters take turns, so that seven votes are spread over all of them."""
        given = [
            (entry.cluster_name, ordinal, (*entry.member_config[ordinal:], MemberConfig())[0])
            for ordinal in range(min(max(entry.members for entry in self.clusters), MOST_MEMBERS))
            for entry in self.clusters
            if ordinal < entry.members
        ]

        def explicit_votes(config: MemberConfig) -> int | None:
            return 1 if config.votes is None and float(config.priority or 0) else config.votes

        spare, seats = MAX_VOTERS - sum(explicit_votes(config) or 0 for *_place, config in given), []
        for cluster, ordinal, config in given:
            if (votes := explicit_votes(config)) is None:
                votes, spare = int(spare > 0), spare - 1
            seats.append(
                Seat(cluster, ordinal, votes, float(votes if config.priority is None else config.priority), config.tags)
            )
        return seats

    def access(self, entry: AppDbCluster) -> ExternalAccess | None:
        return entry.external_access or self.external_access

    def findings(self) -> Iterator[Finding]:
        yield from topology_findings(self.topology, [entry.cluster_name for entry in self.cluster_spec_list])
        domains = [(each.external_access or ExternalAccess()).external_domain for each in self.cluster_spec_list]
        yield from repeats(domains, "clusterSpecList", "externalAccess", "externalDomain")
        yield from self._member_findings()
        yield from self._mongod_findings()
        if self.persistent is False:
            yield Finding(("persistent",), f"has no effect: it was retired, and {_ALWAYS_ON_VOLUMES}", fatal=False)
        if versions.series(self.version) < (4, 0):
            yield Finding(("version",), "must be 4.0 or later")
        compatibility = self.feature_compatibility_version
        if compatibility[:1].isdigit() and not versions.series(compatibility).leads_to(versions.series(self.version)):
            text = f"must be {versions.series(self.version)} or the release before it"
            yield Finding(("featureCompatibilityVersion",), text)

    def _member_findings(self) -> Iterator[Finding]:
        path = ("clusterSpecList" if self.cluster_spec_list else "members",)
        configs = [config for entry in self.clusters for config in entry.member_config]
        if not FEWEST_MEMBERS <= (total := sum(entry.members for entry in self.clusters)) <= MOST_MEMBERS:
            yield Finding(path, f"the members must number from {FEWEST_MEMBERS} to {MOST_MEMBERS}, not {total}")
        elif any(next(config.findings(), None) for config in configs):
            return
        elif (voters := sum(seat.votes for seat in self.seats)) > MAX_VOTERS:
            yield Finding(path, f"at most {MAX_VOTERS} members can vote, and memberConfig asks for {voters}")
        elif not any(seat.priority for seat in self.seats):
            yield Finding(path, "no member could become primary: each has priority 0 in memberConfig")
        if self.cluster_spec_list and self.member_config:
            yield Finding(("memberConfig",), "belongs in the entries of clusterSpecList")

    def _mongod_findings(self) -> Iterator[Finding]:
        if any(name.count(".") > MAX_DEPTH for name in self.additional_mongod_config):
            yield Finding(("additionalMongodConfig",), f"is {TOO_DEEP}")
            return
        for setting in _OWN_SETTINGS:
            if dig(self.mongod_config, *setting) is not None:
                yield Finding(("additionalMongodConfig", *setting), "follows from the rest of the spec; leave it out")
        for section in ("net", "replication", "storage", "systemLog"):
            if not isinstance(self.mongod_config.get(section, {}), dict):
                yield Finding(("additionalMongodConfig", section), "must be a mapping")
        port = dig(self.mongod_config, "net", "port", default=27017)
        if not isinstance(port, int) or not 1024 <= port <= 65535:
            yield Finding(("additionalMongodConfig", "net", "port"), "must be a whole number from 1024 to 65535")
