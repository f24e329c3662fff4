"""The declaration of `spec.applicationDatabase`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal

from ..._core.limits import MAX_DEPTH, TOO_DEEP
from ..._core.objects import FieldPath, Json, dig, merged
from ..._core.spec import Finding, Section, ignored, option, refused, retired
from ..._kube.quantities import quantity
from .. import versions
from .appdb_agents import Agent, LogRotation, MonitoringAgent
from .appdb_members import (
    FEWEST_MEMBERS,
    MAX_VOTERS,
    MOST_MEMBERS,
    ListedMember,
    MemberConfig,
    WantedMember,
    assign_votes,
)
from .shared import (
    DOMAIN,
    OBJECT_NAME,
    Claim,
    Reference,
    StatefulSetOverride,
    Topology,
    repeats,
    template_findings,
    topology_findings,
)

ALWAYS_MATCH = "AlwaysMatchVersion"
_DEFAULT_PORT = 27017
_OWN_SETTINGS = (("replication", "replSetName"), ("storage", "dbPath"), ("security", "keyFile"), ("net", "tls", "mode"))
_NOT_FOR_APPDB = "the application database is managed without a project"
_ALWAYS_ON_VOLUMES = "the database always uses volumes"
_IN_THE_TEMPLATE = "set it in podSpec.podTemplate"


class SeparateClaims(Section):
    data: Claim = option("16G unless given.", default=Claim)
    journal: Claim = option("1G unless given.", default=Claim)
    logs: Claim = option("3G unless given.", default=Claim)


class Persistence(Section):
    single: Claim | None = option("One claim, 16G unless given. The default; wins over `multiple`.", default=None)
    multiple: SeparateClaims | None = None

    @property
    def separate_claims(self) -> SeparateClaims | None:
        return None if self.single else self.multiple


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

    @property
    def external_domain(self) -> str:
        return self.external_access.external_domain if self.external_access else ""

    def config_of(self, ordinal: int) -> MemberConfig:
        return self.member_config[ordinal] if ordinal < len(self.member_config) else MemberConfig()


class KeyReference(Reference):
    key: str = option(default="password")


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
        """The entries of clusterSpecList, or else one for the central cluster, which has no name."""
        if self.cluster_spec_list:
            return self.cluster_spec_list
        return (AppDbCluster(cluster_name="", members=self.members, member_config=self.member_config),)

    @property
    def mongod_config(self) -> Json:
        """The additionalMongodConfig as nested mappings. Users also write dotted names, such as `net.port`."""
        config: Json = {}
        for dotted_name, value in self.additional_mongod_config.items():
            nested = value
            for name in reversed(dotted_name.split(".")):
                nested = {name: nested}
            config = merged(config, nested)
        return config

    @property
    def port(self) -> int:
        return int(dig(self.mongod_config, "net", "port", default=_DEFAULT_PORT))

    @property
    def pinned_compatibility(self) -> str:
        """The featureCompatibilityVersion, if it names a release series. Otherwise it is empty."""
        given = self.feature_compatibility_version
        return "" if given == ALWAYS_MATCH else given

    @property
    def wanted_members(self) -> list[WantedMember]:
        """The members that the spec asks for. The clusters take turns, so that seven votes are spread over all."""
        clusters = self.clusters
        largest = max(entry.members for entry in clusters)
        listed = []
        for ordinal in range(min(largest, MOST_MEMBERS)):
            for entry in clusters:
                if ordinal < entry.members:
                    listed.append(ListedMember(entry.cluster_name, ordinal, entry.config_of(ordinal)))
        return assign_votes(listed)

    def external_access_in(self, entry: AppDbCluster) -> ExternalAccess | None:
        return entry.external_access or self.external_access

    def findings(self) -> Iterator[Finding]:
        yield from topology_findings(self.topology, [entry.cluster_name for entry in self.cluster_spec_list])
        domains = [entry.external_domain for entry in self.cluster_spec_list]
        yield from repeats(domains, "clusterSpecList", "externalAccess", "externalDomain")
        yield from self._member_findings()
        yield from self._mongod_findings()
        if self.persistent is False:
            yield Finding(("persistent",), f"has no effect: it was retired, and {_ALWAYS_ON_VOLUMES}", fatal=False)
        yield from self._version_findings()

    def _member_findings(self) -> Iterator[Finding]:
        path = ("clusterSpecList",) if self.cluster_spec_list else ("members",)
        total = sum(entry.members for entry in self.clusters)
        if not FEWEST_MEMBERS <= total <= MOST_MEMBERS:
            yield Finding(path, f"the members must number from {FEWEST_MEMBERS} to {MOST_MEMBERS}, not {total}")
        elif self._has_invalid_member_config():
            return  # it has a finding of its own, and its votes cannot be counted
        else:
            yield from self._vote_findings(path)
        if self.cluster_spec_list and self.member_config:
            yield Finding(("memberConfig",), "belongs in the entries of clusterSpecList")

    def _has_invalid_member_config(self) -> bool:
        configs = [config for entry in self.clusters for config in entry.member_config]
        return any(list(config.findings()) for config in configs)

    def _vote_findings(self, path: FieldPath) -> Iterator[Finding]:
        members = self.wanted_members
        voters = sum(member.votes for member in members)
        if voters > MAX_VOTERS:
            yield Finding(path, f"at most {MAX_VOTERS} members can vote, and memberConfig asks for {voters}")
        elif not any(member.priority for member in members):
            yield Finding(path, "no member could become primary: each has priority 0 in memberConfig")

    def _mongod_findings(self) -> Iterator[Finding]:
        if any(name.count(".") > MAX_DEPTH for name in self.additional_mongod_config):
            yield Finding(("additionalMongodConfig",), f"is {TOO_DEEP}")
            return
        config = self.mongod_config
        for setting in _OWN_SETTINGS:
            if dig(config, *setting) is not None:
                yield Finding(("additionalMongodConfig", *setting), "follows from the rest of the spec; leave it out")
        for section in ("net", "replication", "storage", "systemLog"):
            if not isinstance(config.get(section, {}), dict):
                yield Finding(("additionalMongodConfig", section), "must be a mapping")
        port = dig(config, "net", "port", default=_DEFAULT_PORT)
        if not isinstance(port, int) or not 1024 <= port <= 65535:
            yield Finding(("additionalMongodConfig", "net", "port"), "must be a whole number from 1024 to 65535")

    def _version_findings(self) -> Iterator[Finding]:
        series = versions.series(self.version)
        if series < (4, 0):
            yield Finding(("version",), "must be 4.0 or later")
        compatibility = self.pinned_compatibility
        if compatibility and not versions.series(compatibility).leads_to(series):
            yield Finding(("featureCompatibilityVersion",), f"must be {series} or the release before it")
