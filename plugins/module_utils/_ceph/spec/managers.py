"""The parts of a CephCluster that its managers serve: `mgr`, `dashboard` and `monitoring`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal

from ..._core.spec import Finding, Section, ignored, option, retired

# The modules that `mgr.modules` does not switch, each with the field that does.
SWITCHED_ELSEWHERE = {"dashboard": "dashboard.enabled", "prometheus": "monitoring.metricsDisabled"}
# The modules that Ceph does not let anyone turn off.
ALWAYS_ON = (
    *("balancer", "crash", "devicehealth", "orchestrator", "pg_autoscaler"),
    *("progress", "rbd_support", "status", "telemetry", "volumes"),
)


class ModuleSettings(Section):
    balancer_mode: Literal["", "crush-compat", "upmap", "read", "upmap-read"] = option(
        "For `balancer`. The read modes need Ceph 19, and shut out clients older than Reef.", default=""
    )


class ManagerModule(Section):
    name: str = option(pattern=r"^[a-z0-9_]+$")
    enabled: bool = option("For `balancer`, whether it balances.", default=False)
    settings: ModuleSettings = option(default=ModuleSettings)

    def findings(self) -> Iterator[Finding]:
        if self.name == "rook" and self.enabled:
            yield Finding(("name",), "has no effect: the rook module needs Rook's operator", fatal=False)
        if self.name in SWITCHED_ELSEWHERE:
            switch = SWITCHED_ELSEWHERE[self.name]
            yield Finding(("name",), f"has no effect: {switch} switches this module", fatal=False)
        if self.name in ALWAYS_ON and self.name != "balancer" and not self.enabled:
            yield Finding(("enabled",), f"has no effect: Ceph keeps the module {self.name} on", fatal=False)
        if self.settings.balancer_mode and self.name != "balancer":
            yield Finding(("settings",), "has no effect on this module", fatal=False)


class Managers(Section):
    count: int = option("One is active, the rest stand by. Zero means 1.", default=1, ge=0, le=5)
    allow_multiple_per_node: bool = option("Pod network only.", default=False)
    host_network: bool | None = option("Overrides `network` for managers.", default=None)
    modules: tuple[ManagerModule, ...] = option("A module that is not listed is left as it is.", default=())

    @property
    def wanted(self) -> int:
        """How many managers run."""
        return self.count or 1


class Dashboard(Section):
    enabled: bool = option("The user is `admin`, its password in `rook-ceph-dashboard-password`.", default=False)
    ssl: bool = option("With a self-signed certificate, unless Ceph has one.", default=False)
    port: int = option("Default 8443 with TLS, else 7000.", default=0, ge=0, le=65535)
    url_prefix: str = ""
    prometheus_endpoint: str = ""
    prometheus_endpoint_ssl_verify: bool = option(
        "Check that endpoint's certificate. Rook's default is false.", default=True, alias="prometheusEndpointSSLVerify"
    )


class Monitoring(Section):
    metrics_disabled: bool = option("Turns off the manager's Prometheus endpoint.", default=False)
    port: int = option("Default 9283.", default=0, ge=0, le=65535)
    enabled: bool = option("A ServiceMonitor and alert rules, for the Prometheus operator.", default=False)
    interval: str = option("Between scrapes.", default="10s", pattern=r"^([0-9]+(ms|[hms]))+$")
    exporter: Any = ignored(
        "no exporter runs; the manager serves the metrics",
        upstream_default={"perfCountersPrioLimit": 5, "statsPeriodSeconds": 5},
    )
    external_mgr_endpoints: Any = ignored("it is for external clusters")
    external_mgr_prometheus_port: Any = ignored("it is for external clusters", upstream_default=9283)
    rules_namespace: Any = retired("Rook 1.8", "the rules are in the cluster's namespace")
    # Rook's chart copied these two here until 1.9.3, and users still do.
    create_prometheus_rules: Any = ignored("only Rook's Helm chart reads it, and enabled brings the alert rules")
    rules_namespace_override: Any = ignored("only Rook's Helm chart reads it")
