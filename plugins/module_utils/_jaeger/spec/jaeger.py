"""The Jaeger spec."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, Literal

from ..._core.errors import did_you_mean
from ..._core.objects import Json
from ..._core.spec import Finding, Section, ignored, option, retired
from ..._kube.pod_specs import DeploymentStrategy, Lifecycle, SecurityContext
from ..roles import ALL_IN_ONE, COLLECTOR, INGESTER, QUERY, STRATEGIES, Role
from ..versions import SPEC_PATTERN
from . import misplaced
from .durations import DURATION_PATTERN
from .options import option_findings
from .pods import OBJECT_NAME, PodSettings
from .storage import Storage

ServiceType = Literal["", "ClusterIP", "NodePort", "LoadBalancer"]
# Each strategy, by every way to write it in lower case.
_STRATEGY_NAMES = {name.lower(): name for name in STRATEGIES} | {"": "allInOne", "all-in-one": "allInOne"}


# What the servers and the agent have in common.
class Program(PodSettings):
    image: str = ""
    options: Json = option("Flags, nested or dotted. A list repeats its flag.", default=dict)
    priority_class_name: str = ""
    config: Any = ignored("the Go operator stopped reading it in 1.22")

    def findings(self) -> Iterator[Finding]:
        yield from super().findings()
        yield from option_findings(self.options)


class Server(Program):
    strategy: DeploymentStrategy | None = option(
        "Default: rolling with no gap, or Recreate where a volume needs it.", default=None
    )
    node_selector: dict[str, str] = option(default=dict)


class MetricsStorage(Section):
    type: Literal["", "prometheus"] = ""
    server_url: str = option(default="", alias="server-url")


# A server that answers queries: all-in-one, or the query server.
class Reader(Server):
    metrics_storage: MetricsStorage = option(default=MetricsStorage)
    tracing_enabled: bool | None = option("Whether Jaeger traces its own queries.", default=None)


class Query(Reader):
    replicas: int | None = option("Without it, the count in the cluster stays.", default=None, ge=0)
    service_type: ServiceType = ""
    node_port: int = option(default=0, ge=0, le=65535)
    grpc_node_port: int = option(default=0, ge=0, le=65535)
    size: Any = retired("the Go operator 1.16", "use replicas")

    def findings(self) -> Iterator[Finding]:
        yield from super().findings()
        has_node_ports = self.node_port or self.grpc_node_port
        if has_node_ports and self.service_type in ("", "ClusterIP"):
            yield Finding(("serviceType",), "is not NodePort, so the node ports have no effect", fatal=False)


# A server that only passes spans on, and so can be autoscaled: the collector, or the ingester.
class Writer(Server):
    replicas: int | None = option("Setting it turns the autoscaler off.", default=None, ge=0)
    autoscale: bool | None = None
    min_replicas: int | None = option(default=None, ge=1)
    max_replicas: int | None = option("Default 100.", default=None, ge=1)
    kafka_secret_name: str = option("Its keys become variables.", default="", pattern=OBJECT_NAME)
    size: Any = retired("the Go operator 1.16", "use replicas")

    @property
    def is_autoscaled(self) -> bool:
        return self.replicas is None and self.autoscale is not False

    def findings(self) -> Iterator[Finding]:
        yield from super().findings()
        if self.max_replicas and (self.min_replicas or 1) > self.max_replicas:
            yield Finding(("minReplicas",), "must not be above maxReplicas")
        has_autoscaler_settings = self.autoscale or self.min_replicas or self.max_replicas
        if has_autoscaler_settings and not self.is_autoscaled:
            text = "has no autoscaler, since replicas is set or autoscale is off; the settings for it have no effect"
            yield Finding((), text, fatal=False)


class Collector(Writer):
    service_type: ServiceType = ""
    lifecycle: Lifecycle | None = None
    termination_grace_period_seconds: int | None = option(default=None, ge=0)


class Agent(Program):
    strategy: str = option("`DaemonSet`, or `Sidecar` for sidecars alone.", default="Sidecar")
    host_network: bool = False
    dns_policy: Literal["", "ClusterFirst", "ClusterFirstWithHostNet", "Default"] = ""
    sidecar_security_context: SecurityContext | None = None

    @property
    def is_daemon_set(self) -> bool:
        return self.strategy.lower() == "daemonset"

    def findings(self) -> Iterator[Finding]:
        yield from super().findings()
        if self.strategy.lower() not in ("", "sidecar", "daemonset"):
            yield Finding(("strategy",), f"unknown strategy '{self.strategy}'; there are Sidecar and DaemonSet")


class IngressTls(Section):
    hosts: tuple[str, ...] = ()
    secret_name: str | None = None


class OpenShiftAccess(Section):
    sar: str | None = option("Default: may get pods in the namespace. Blank lets every user in.", default=None)
    delegate_urls: str = ""
    htpasswd_file: str = ""
    skip_logout: bool = False
    timeout: str = option(default="", pattern=DURATION_PATTERN)
    older_delegate_urls: Any = retired("Red Hat's operator 1.13", "use delegateUrls", alias="delegate-urls")

    def findings(self) -> Iterator[Finding]:
        for name, text in (("sar", self.sar), ("delegateUrls", self.delegate_urls)):
            if not text or not text.strip():
                continue
            try:
                json.loads(text.strip())
            except ValueError as error:
                yield Finding((name,), f"must be JSON: {error}")
            except RecursionError:
                yield Finding((name,), "is nested too deep")


class Ingress(PodSettings):
    enabled: bool | None = option("By default on only with `hosts`, and on OpenShift.", default=None)
    hosts: tuple[str, ...] = ()
    ingress_class_name: str | None = None
    path_type: Literal["ImplementationSpecific", "Prefix", "Exact"] = "ImplementationSpecific"
    tls: tuple[IngressTls, ...] = ()
    secret_name: str = option("The older way to name a certificate; `tls` beats it.", default="")
    security: Literal["", "none", "oauth-proxy"] = option("On OpenShift the default is the proxy.", default="")
    openshift: OpenShiftAccess = option(default=OpenShiftAccess)
    options: Json = option("Flags for the OAuth proxy.", default=dict)

    def findings(self) -> Iterator[Finding]:
        yield from super().findings()
        yield from option_findings(self.options)
        if self.tls and self.secret_name:
            yield Finding(("secretName",), "has no effect: tls is set too", fatal=False)
        for index, host in enumerate(self.hosts):
            if not re.fullmatch(OBJECT_NAME, host.removeprefix("*.")):
                yield Finding(("hosts", index), "must be a host name in lower case, with no scheme or port")


class JsonFile(Section):
    options: Json = option("The content of Jaeger's JSON file.", default=dict)


class JaegerSpec(PodSettings):
    version: str | int | float = option("`2.x` or `1.x`, or an exact one such as `2.12.0`.", default="")
    strategy: str = option(f"One of {', '.join(STRATEGIES)}, in any case.", default="allInOne")
    all_in_one: Reader = option(default=Reader)
    collector: Collector = option(default=Collector)
    query: Query = option(default=Query)
    ingester: Writer = option(default=Writer)
    agent: Agent = option(default=Agent)
    storage: Storage = option(default=Storage)
    ingress: Ingress = option(default=Ingress)
    sampling: JsonFile = option(default=JsonFile)
    ui: JsonFile = option(default=JsonFile)

    @property
    def asked_strategy(self) -> str:
        """Returns the strategy that the spec names, in its usual spelling. It is empty for an unknown one."""
        return _STRATEGY_NAMES.get(self.strategy.lower(), "")

    @property
    def effective_strategy(self) -> str:
        """Returns the strategy that runs. Servers cannot share a storage that is within one of them."""
        return "allInOne" if self.storage.is_within_the_server else self.asked_strategy

    @property
    def roles(self) -> tuple[Role, ...]:
        """Returns the servers that run. The one that writes to the storage comes first."""
        if self.storage.kind == "kafka":
            return (COLLECTOR,)
        return STRATEGIES[self.effective_strategy]

    def server(self, role: Role) -> Server:
        """Returns the section that has this server's settings."""
        sections = {ALL_IN_ONE: self.all_in_one, COLLECTOR: self.collector, QUERY: self.query, INGESTER: self.ingester}
        return sections[role]

    def findings(self) -> Iterator[Finding]:
        yield from super().findings()
        yield from misplaced.findings(self)
        yield from self._version_findings()
        yield from self._strategy_findings()

    def _version_findings(self) -> Iterator[Finding]:
        decimals = str(self.version).partition(".")[2]
        if isinstance(self.version, float) and len(decimals) == 1:
            text = f"as a number this could be {self.version} or {self.version}0; put it in quotes"
            yield Finding(("version",), text)
        elif self.version != "" and not SPEC_PATTERN.fullmatch(str(self.version)):
            yield Finding(("version",), "must be 1.x, 2.x or a version such as 2.12.0")

    def _strategy_findings(self) -> Iterator[Finding]:
        if not self.asked_strategy:
            hint = did_you_mean(self.strategy, STRATEGIES) or f"; there are {', '.join(STRATEGIES)}"
            yield Finding(("strategy",), f"unknown strategy '{self.strategy}'{hint}")
        elif self.effective_strategy != self.asked_strategy:
            text = f"runs as allInOne: {self.asked_strategy} needs a shared storage, and this is {self.storage.kind}"
            yield Finding(("strategy",), text, fatal=False)
        elif self.storage.kind == "kafka" and self.asked_strategy != "production":
            text = "Kafka cannot be queried; use strategy production for a collector alone, or streaming with a storage"
            yield Finding(("storage", "type"), text)
        elif self.storage.kind == "kafka":
            yield Finding(("storage", "type"), "Kafka cannot be queried, so only the collector runs", fatal=False)
