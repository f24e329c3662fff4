"""The declaration of a MongoDBOpsManager's spec."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, Literal

from ..._core.spec import Finding, Section, option, retired
from .. import versions
from .appdb import AppDbSpec
from .backup import Backup, Daemons, Logging, jvm_findings
from .shared import DOMAIN, OBJECT_NAME, Reference, StatefulSetOverride, Topology, topology_findings

Properties = dict[str, str | bool | int | float]  # pylint: disable=unsupported-binary-operation
_FIRST_WITH_OBJECT_LOCK = (8, 0, 19)
_NUMERIC_PROPERTIES = ("brs.queryable.proxyPort",)


class Connectivity(Section):
    type: Literal["LoadBalancer", "NodePort", "ClusterIP"]
    port: int = option("The node port with `NodePort`, else the Service's.", default=0, ge=0, le=65535)
    annotations: dict[str, str] = option(default=dict)
    cluster_ip: str = option(default="", alias="clusterIP")
    load_balancer_ip: str = option(default="", alias="loadBalancerIP")
    external_traffic_policy: Literal["Cluster", "Local", ""] = ""


class Certificate(Reference):
    ca: Any = retired("MongoDB's operator 1.7", "use security.tls.ca")


class Tls(Section):
    ca: str = option("A ConfigMap with the key `mms-ca.crt`.", default="", pattern=OBJECT_NAME)
    secret_ref: Certificate = option("The older way to name the certificate.", default=Certificate)


class Security(Section):
    certs_secret_prefix: str = option("Turns TLS on, with the Secret `PREFIX-NAME-cert`.", default="")
    tls: Tls = option(default=Tls)

    @property
    def uses_tls(self) -> bool:
        return bool(self.certs_secret_prefix or self.tls.secret_ref.name)


class Servers(Section):
    """What is set for all of the application, and again for each cluster."""

    configuration: Properties = option("Ops Manager's properties.", default=dict)
    jvm_parameters: tuple[str, ...] = option("The heap is 90% of the memory unless these say otherwise.", default=())
    external_connectivity: Connectivity | None = option("Adds the Service `NAME-svc-ext`.", default=None)
    stateful_set: StatefulSetOverride = option(default=StatefulSetOverride)
    cluster_domain: str = option("`cluster.local` unless given.", default="", pattern=DOMAIN)

    def findings(self) -> Iterator[Finding]:
        yield from jvm_findings(self.jvm_parameters)
        for name, value in self.configuration.items():
            path = ("configuration", name)
            if not re.fullmatch(r"[A-Za-z][\w.-]*", name, re.ASCII):
                yield Finding(path, "is not the name of a property")
            elif "\n" in str(value).rstrip("\n"):
                yield Finding(path, "must be one line")
            elif name in _NUMERIC_PROPERTIES and not re.fullmatch("[0-9]{1,9}", str(value)):
                yield Finding(path, "must be a whole number")
            elif "_" in name:
                yield Finding(path, f"reaches Ops Manager as {name.replace('_', '.')}", fatal=False)


class ApplicationCluster(Servers):
    cluster_name: str = option("A context in the kubeconfig.", min_length=1)
    members: int = option(ge=0, le=1000)
    backup: Daemons | None = option("No daemon runs in a cluster without it.", default=None)


class OpsManagerSpec(Servers):
    version: str = option("Of Ops Manager.", pattern=versions.PATTERN)
    application_database: AppDbSpec
    admin_credentials: str = option(
        "A Secret with `Username`, `Password`, `FirstName` and `LastName`, read only to create the first user.",
        default="",
        pattern=OBJECT_NAME,
    )
    replicas: int = option("Unused with `clusterSpecList`.", default=1, ge=1, le=1000)
    topology: Topology = "SingleCluster"
    cluster_spec_list: tuple[ApplicationCluster, ...] = ()
    cluster_name: str = option("The older name of `clusterDomain`.", default="", pattern=DOMAIN)
    ops_manager_url: str = option(
        "Where agents reach it, if not at `NAME-svc`.",
        default="",
        alias="opsManagerURL",
        pattern=r"^(https?://[A-Za-z0-9.-]+(:\d{1,5})?(/[\w./-]*)?)?$",
    )
    internal_connectivity: Connectivity | None = option("For the Service `NAME-svc`.", default=None)
    security: Security = option(default=Security)
    logging: Logging = option(default=Logging)
    backup: Backup = option(default=Backup)
    pod_spec: Any = retired("MongoDB's operator 1.4", "use statefulSet")

    @property
    def domain(self) -> str:
        return self.cluster_domain or self.cluster_name or "cluster.local"

    @property
    def port(self) -> int:
        return 8443 if self.security.uses_tls else 8080

    @property
    def clusters(self) -> tuple[ApplicationCluster, ...]:
        """The entries of clusterSpecList, or else one for the central cluster, which has no name."""
        if self.cluster_spec_list:
            return self.cluster_spec_list
        daemons = Daemons(members=self.backup.members)
        return (ApplicationCluster(cluster_name="", members=self.replicas, backup=daemons),)

    def daemons_in(self, entry: ApplicationCluster) -> int:
        if entry.backup and self.backup.enabled:
            return entry.backup.members
        return 0

    def findings(self) -> Iterator[Finding]:
        yield from super().findings()
        yield from topology_findings(self.topology, [entry.cluster_name for entry in self.cluster_spec_list])
        yield from self._version_findings()
        yield from self._member_findings()
        yield from self._object_lock_findings()

    def _version_findings(self) -> Iterator[Finding]:
        major = versions.series(self.version).major
        if major < 5:
            yield Finding(("version",), "must be 5.0.0 or later")
        if major > versions.NEWEST_KNOWN_MAJOR:
            text = "is newer than this collection, whose newest agent will monitor it"
            yield Finding(("version",), text, fatal=False)

    def _member_findings(self) -> Iterator[Finding]:
        if self.cluster_spec_list and not any(entry.members for entry in self.clusters):
            yield Finding(("clusterSpecList",), "must have a member in some cluster")
        if self.backup.enabled and not any(self.daemons_in(entry) for entry in self.clusters):
            where = "in some entry of clusterSpecList" if self.cluster_spec_list else "above 0"
            yield Finding(("backup",), f"is enabled but has no daemon; set backup.members {where}, or enabled to false")

    def _object_lock_findings(self) -> Iterator[Finding]:
        if versions.numbers(self.version) >= _FIRST_WITH_OBJECT_LOCK:
            return
        for index, store in enumerate(self.backup.s3_stores):
            if store.object_lock_enabled:
                yield Finding(("backup", "s3Stores", index, "objectLockEnabled"), "needs Ops Manager 8.0.19 or later")
