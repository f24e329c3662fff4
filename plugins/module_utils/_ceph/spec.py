"""The CephCluster spec."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, Literal

from .._core.errors import did_you_mean
from .._core.images import IMAGE_PATTERN
from .._core.spec import Finding, Section, ignored, option, refused
from .._kube.pod_specs import Placement, Probe, Resources, label_findings
from .spec_cleanup import CleanupPolicy
from .spec_network import Network
from .spec_security import Security
from .spec_storage import Storage

# The keys of `placement`, `resources`, `labels`, `annotations` and `priorityClassNames`.
_PODS = ("all", "mon", "mgr", "osd", "prepareosd")
_COMPONENTS = {
    "placement": _PODS,
    "priorityClassNames": (*_PODS, "cmdreporter"),
    "resources": (*_PODS, "mgr-sidecar", "cmdreporter", "cmd-reporter", "detect-version"),
    "labels": (*_PODS, "monitoring", "cmdreporter", "dashboard", "clusterMetadata"),
    "annotations": (*_PODS, "cmdreporter", "dashboard", "clusterMetadata"),
}
_NOT_RUN = (
    *("arbiter", "cleanup", "crashcollector", "exporter", "logcollector", "keyrotation"),
    *("mds", "rgw", "rbdmirror", "fsmirror"),
)
_CONFIG_SECTION = re.compile(r"(global|(mon|mgr|osd|mds|client)(\.[^/\s]+)?)(/\w+:[\w.-]+)*")
_NO_STRETCH = "stretch clusters are not implemented"
_ON_A_SCHEDULE = "health is checked when ceph_heal runs"
_NO_CONTROLLER = "no controller runs between playbooks"


class CephVersion(Section):
    image: str = option("An upstream Ceph image. Its version is read from it, not from its tag.", pattern=IMAGE_PATTERN)
    allow_unsupported: bool = option("Run a release outside the supported table.", default=False)
    image_pull_policy: Literal["", "IfNotPresent", "Always", "Never"] = option("Default `IfNotPresent`.", default="")

    def findings(self) -> Iterator[Finding]:
        if self.image_pull_policy == "Always":
            yield Finding(
                ("imagePullPolicy",), "does not follow a tag that moves; name a new tag to upgrade", fatal=False
            )


class Monitors(Section):
    count: int = option("Zero means 3.", default=3, ge=0, le=9)
    allow_multiple_per_node: bool = option("Pod network only.", default=False)
    failure_domain_label: str = option("A node label to spread monitors over, before the zone.", default="")
    stretch_cluster: Any = refused(_NO_STRETCH)
    zones: Any = refused("use failureDomainLabel and placement.mon")
    volume_claim_template: Any = refused("monitors keep their data under dataDirHostPath")
    external_mon_ids: Any = refused("external monitors are not implemented", alias="externalMonIDs")
    floating_mon: Any = refused("floating monitors are not implemented")

    @property
    def wanted(self) -> int:
        return self.count or 3

    def findings(self) -> Iterator[Finding]:
        if self.wanted % 2 == 0:
            yield Finding(
                ("count",), f"{self.count} monitors survive no more losses than {self.count - 1}", fatal=False
            )


class ModuleSettings(Section):
    balancer_mode: Literal["", "crush-compat", "upmap", "read", "upmap-read"] = option("For `balancer`.", default="")


class ManagerModule(Section):
    name: str = option(pattern=r"^[a-z0-9_]+$")
    enabled: bool = False
    settings: ModuleSettings = option(default=ModuleSettings)

    admission = {
        "dashboard.enabled and monitoring.metricsDisabled switch these modules": (
            "!(self.name in ['dashboard', 'prometheus'])"
        ),
    }

    def findings(self) -> Iterator[Finding]:
        if self.name == "rook" and self.enabled:
            yield Finding(("name",), "has no effect: the rook module needs Rook's operator", fatal=False)
        if instead := {"dashboard": "dashboard.enabled", "prometheus": "monitoring.metricsDisabled"}.get(self.name):
            yield Finding(("name",), f"is switched by {instead}")
        if self.settings.balancer_mode and self.name != "balancer":
            yield Finding(("settings",), "has no effect on this module", fatal=False)


class Managers(Section):
    count: int = option("One is active, the rest stand by. Zero means 1.", default=1, ge=0, le=5)
    allow_multiple_per_node: bool = option("Pod network only.", default=False)
    host_network: bool | None = option("Overrides `network` for managers.", default=None)
    modules: tuple[ManagerModule, ...] = option("A module that is not listed is left as it is.", default=())

    @property
    def wanted(self) -> int:
        return self.count or 1


class Dashboard(Section):
    enabled: bool = option("The user is `admin`, its password in `rook-ceph-dashboard-password`.", default=False)
    ssl: bool = option("With a self-signed certificate, unless Ceph has one.", default=False)
    port: int = option("Default 8443 with TLS, else 7000.", default=0, ge=0, le=65535)
    url_prefix: str = ""
    prometheus_endpoint: str = ""
    prometheus_endpoint_ssl_verify: bool = option(default=False, alias="prometheusEndpointSSLVerify")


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
    external_mgr_prometheus_port: Any = ignored("it is for external clusters")


class ProbeSetting(Section):
    disabled: bool = False
    probe: Probe | None = None


class Mute(Section):
    policy: Literal["mute", "unmute"]


class MonitorHealth(Section):
    disabled: bool = option("Never replace a monitor.", default=False)
    timeout: str = option(
        "How long one may be out before `ceph_heal` replaces it.", default="600s", pattern=r"^(0|([0-9]{1,18}[hms])+)$"
    )
    interval: Any = ignored(_ON_A_SCHEDULE, upstream_default="45s")

    @property
    def seconds(self) -> int:
        units = {"h": 3600, "m": 60, "s": 1}
        return (
            0
            if self.disabled
            else sum(int(count) * units[unit] for count, unit in re.findall(r"(\d+)([hms])", self.timeout))
        )


class DaemonHealth(Section):
    mon: MonitorHealth = option(default=MonitorHealth)
    osd: Any = ignored(_ON_A_SCHEDULE, upstream_default={"interval": "60s"})
    status: Any = ignored(_ON_A_SCHEDULE, upstream_default={"interval": "60s"})


class HealthCheck(Section):
    liveness_probe: dict[Literal["mon", "mgr", "osd"], ProbeSetting] = option(default=dict)
    startup_probe: dict[Literal["mon", "mgr", "osd"], ProbeSetting] = option(default=dict)
    mute_health_warning: dict[str, Mute] = option("By health code.", default=dict)
    daemon_health: DaemonHealth = option(default=DaemonHealth)

    def probes_of(self, daemon_type: str) -> dict[str, ProbeSetting | None]:
        given = {"startupProbe": self.startup_probe, "livenessProbe": self.liveness_probe}
        return {name: next((v for k, v in each.items() if k == daemon_type), None) for name, each in given.items()}


class Disruptions(Section):
    manage_pod_budgets: bool = option("Budgets that let a drain take one monitor, manager or OSD.", default=False)
    osd_maintenance_timeout: int = option(
        "Minutes for which `ceph_heal` holds noout on a drained node.", default=30, ge=0
    )
    pg_health_check_timeout: Any = ignored("retired upstream")
    pg_healthy_regex: Any = ignored(_NO_CONTROLLER)
    manage_machine_disruption_budgets: Any = ignored("retired upstream")
    machine_disruption_budget_namespace: Any = ignored("retired upstream")


class ReadAffinity(Section):
    enabled: bool = option("Passed to the CephConnection.", default=False)
    crush_location_labels: tuple[str, ...] = ()


class Csi(Section):
    skip_user_creation: bool = False
    read_affinity: ReadAffinity = option(default=ReadAffinity)
    cephfs: Any = ignored("give mount options in the StorageClass")


class CrashCollector(Section):
    disable: bool = option("Do not hand daemons' crash reports to `ceph crash`.", default=False)
    days_to_retain: int = option("Default: Ceph's year.", default=0, ge=0)


class SecretKey(Section):
    name: str
    key: str
    optional: bool = False


class CephClusterSpec(Section):
    ceph_version: CephVersion
    data_dir_host_path: str = option("Monitors' data. It cannot change.", default="/var/lib/rook", pattern=r"^/\S+$")
    mon: Monitors = option(default=Monitors)
    mgr: Managers = option(default=Managers)
    storage: Storage = option(default=Storage)
    network: Network = option(default=Network)
    dashboard: Dashboard = option(default=Dashboard)
    monitoring: Monitoring = option(default=Monitoring)
    ceph_config: dict[str, dict[str, str]] = option("Options by section. One that is dropped is reset.", default=dict)
    ceph_config_from_secret: dict[str, dict[str, SecretKey]] = option("Wins over `cephConfig`.", default=dict)
    placement: dict[str, Placement] = option("By component.", default=dict)
    resources: dict[str, Resources] = option("By component, or `osd-<device class>`.", default=dict)
    priority_class_names: dict[str, str] = option("By component.", default=dict)
    labels: dict[str, dict[str, str]] = option("By component.", default=dict)
    annotations: dict[str, dict[str, str]] = option("By component, `dashboard` or `clusterMetadata`.", default=dict)
    health_check: HealthCheck = option(default=HealthCheck)
    disruption_management: Disruptions = option(default=Disruptions)
    skip_upgrade_checks: bool = option("Restart daemons with no health gate and no `ok-to-stop`.", default=False)
    continue_upgrade_after_checks_even_if_not_healthy: bool = option("Go on when `ok-to-stop` says no.", default=False)
    upgrade_osd_requires_healthy_pgs: bool = option(
        "Wait for clean placement groups between OSDs, not just active ones.",
        default=False,
        alias="upgradeOSDRequiresHealthyPGs",
    )
    cleanup_policy: CleanupPolicy = option(default=CleanupPolicy)
    csi: Csi = option(default=Csi)
    security: Security = option(default=Security)
    external: Any = refused("external clusters are not implemented")
    wait_timeout_for_healthy_osd: Any = ignored(
        "wait_timeout bounds every wait", upstream_default=10, alias="waitTimeoutForHealthyOSDInMinutes"
    )
    remove_osds_if_out: bool = option(
        "`ceph_heal` purges OSDs that are down, out and safe to destroy.",
        default=False,
        alias="removeOSDsIfOutAndSafeToRemove",
    )
    crash_collector: CrashCollector = option(default=CrashCollector)
    log_collector: Any = ignored(
        "daemons log to their pods' output", upstream_default={"periodicity": "daily", "maxLogSize": "500M"}
    )

    @property
    def managers_on_host(self) -> bool:
        return self.network.on_host if self.mgr.host_network is None else self.mgr.host_network

    def findings(self) -> Iterator[Finding]:
        yield from self._component_findings()
        for name, sections in (
            ("cephConfig", self.ceph_config),
            ("cephConfigFromSecret", self.ceph_config_from_secret),
        ):
            for section in sections:
                if not _CONFIG_SECTION.fullmatch(section):
                    yield Finding((name, section), "must be global, a daemon type or a daemon, such as osd or osd.3")
        for component, values in self.labels.items():
            yield from label_findings(values, ("labels", component))
        for component, values in self.annotations.items():
            yield from label_findings(values, ("annotations", component), free_text=True)
        if ".." in self.data_dir_host_path.split("/"):
            yield Finding(("dataDirHostPath",), "must not contain '..'")

    def _component_findings(self) -> Iterator[Finding]:
        known = {*_NOT_RUN, *(key for keys in _COMPONENTS.values() for key in keys)}
        for name, valid in _COMPONENTS.items():
            for key in getattr(self, self.fields_by_name()[name].name):
                if key in valid or (name == "resources" and key.startswith("osd-")):
                    continue
                if key in known:
                    yield Finding((name, key), f"has no effect: no pod takes its {name} from this key", fatal=False)
                else:
                    yield Finding((name, key), f"unknown component{did_you_mean(key, valid, 0.4)}")
