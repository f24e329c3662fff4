"""The CephCluster spec."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from .._core.errors import did_you_mean
from .._core.images import IMAGE_PATTERN
from .._core.objects import FieldPath, present
from .._core.spec import Finding, Section, ignored, option, refused, retired
from .._kube.pod_specs import Placement, Probe, Resources, label_findings
from . import lockout
from .ceph_conf import Setting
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
_PROBED = ("mon", "mgr", "osd")
_NOT_RUN = (
    *("arbiter", "cleanup", "crashcollector", "exporter", "logcollector", "keyrotation"),
    *("mds", "rgw", "rbdmirror", "fsmirror", "floating-mon-shutdown", "toolbox"),
)
_KNOWN_COMPONENTS = {*_NOT_RUN, *(key.lower() for keys in _COMPONENTS.values() for key in keys)}
# Modules that `mgr.modules` does not switch, and what does.
SWITCHED_ELSEWHERE = {"dashboard": "dashboard.enabled", "prometheus": "monitoring.metricsDisabled"}
ALWAYS_ON = (
    *("balancer", "crash", "devicehealth", "orchestrator", "pg_autoscaler"),
    *("progress", "rbd_support", "status", "telemetry", "volumes"),
)
_SECONDS_IN = {"h": 3600.0, "m": 60.0, "s": 1.0, "ms": 0.001}
_CONFIG_SECTION = re.compile(r"(global|(mon|mgr|osd|mds|client)(\.[^/\s]+)?)(/\w+:[\w.-]+)*")
_NO_STRETCH = "stretch clusters are not implemented"
_ON_A_SCHEDULE = "health is checked when ceph_heal runs"


def _component_findings(field: str, given: Mapping[str, object], valid: Sequence[str]) -> Iterator[Finding]:
    """Rook takes any key in these maps. One that may be a slip is refused, as is any stray placement."""
    unused = []
    for key, value in given.items():
        if key in valid or (field == "resources" and key.startswith("osd-")):
            continue
        is_unknown = key.lower() not in _KNOWN_COMPONENTS or key.lower() in map(str.lower, valid)
        if is_unknown and (field == "placement" or did_you_mean(key, valid)):
            yield Finding((field, key), f"unknown component{did_you_mean(key, valid, 0.4)}")
        elif present(value.as_json()) if isinstance(value, Section) else value:
            unused.append(key)
    if len(unused) == 1:
        yield Finding((field, *unused), f"has no effect: no pod takes its {field} from this key", fatal=False)
    elif unused:
        text = f"{', '.join(unused)} have no effect: no pod takes its {field} from these keys"
        yield Finding((field,), text, fatal=False)


class CephVersion(Section):
    image: str = option("An upstream Ceph image. Its version is read from it, not from its tag.", pattern=IMAGE_PATTERN)
    allow_unsupported: bool = option("Run a release outside the supported table.", default=False)
    image_pull_policy: Literal["", "IfNotPresent", "Always", "Never"] = option("Default `IfNotPresent`.", default="")
    name: Any = retired("Rook 1.0", "the release is read from the image")

    def findings(self) -> Iterator[Finding]:
        if self.image_pull_policy == "Always":
            yield Finding(
                ("imagePullPolicy",), "does not follow a tag that moves; name a new tag to upgrade", fatal=False
            )


class Monitors(Section):
    count: int = option("Zero means 3.", default=3, ge=0, le=9)
    allow_multiple_per_node: bool = option("Pod network only.", default=False)
    failure_domain_label: str = option("A node label to spread monitors over, before the zone.", default="")
    stretch_cluster: Any = refused(_NO_STRETCH, switch="zones")
    zones: Any = refused("monitors are not assigned to named zones; use failureDomainLabel and placement.mon")
    volume_claim_template: Any = refused(
        "monitors on volume claims are not implemented; without it they keep their data under dataDirHostPath"
    )
    external_mon_ids: Any = refused("external monitors are not implemented", alias="externalMonIDs")
    floating_mon: Any = refused("floating monitors are not implemented")
    preferred_count: Any = retired("Rook 1.0", "count says how many run")

    @property
    def wanted(self) -> int:
        return self.count or 3

    def findings(self) -> Iterator[Finding]:
        if self.wanted % 2 == 0:
            yield Finding(
                ("count",), f"{self.count} monitors survive no more losses than {self.count - 1}", fatal=False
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
        if instead := SWITCHED_ELSEWHERE.get(self.name):
            yield Finding(("name",), f"has no effect: {instead} switches this module", fatal=False)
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


class ProbeSetting(Section):
    disabled: bool = False
    probe: Probe | None = None


class Mute(Section):
    policy: Literal["mute", "unmute"]


class MonitorHealth(Section):
    disabled: bool = option("Never replace a monitor.", default=False)
    timeout: str = option(
        "How long one may be out before `ceph_heal` replaces it.",
        default="600s",
        pattern=r"^(0|([0-9]{1,18}(\.[0-9]{1,9})?(ms|[hms]))+)$",
    )
    interval: Any = ignored(_ON_A_SCHEDULE, upstream_default="45s")

    @property
    def seconds(self) -> int:
        parts = re.findall(r"([0-9.]+)(ms|[hms])", self.timeout)
        return 0 if self.disabled else math.ceil(sum(float(count) * _SECONDS_IN[unit] for count, unit in parts))


class DaemonHealth(Section):
    mon: MonitorHealth = option(default=MonitorHealth)
    osd: Any = ignored(_ON_A_SCHEDULE, upstream_default={"interval": "60s"})
    status: Any = ignored(_ON_A_SCHEDULE, upstream_default={"interval": "60s"})


class HealthCheck(Section):
    liveness_probe: dict[str, ProbeSetting] = option("For `mon`, `mgr` and `osd`.", default=dict)
    startup_probe: dict[str, ProbeSetting] = option("The same.", default=dict)
    mute_health_warning: dict[str, Mute] = option("By health code.", default=dict)
    daemon_health: DaemonHealth = option(default=DaemonHealth)

    def probes_of(self, daemon_type: str) -> dict[str, ProbeSetting | None]:
        given = {"startupProbe": self.startup_probe, "livenessProbe": self.liveness_probe}
        return {name: each.get(daemon_type) if daemon_type in _PROBED else None for name, each in given.items()}

    def findings(self) -> Iterator[Finding]:
        yield from _component_findings("livenessProbe", self.liveness_probe, _PROBED)
        yield from _component_findings("startupProbe", self.startup_probe, _PROBED)


class Disruptions(Section):
    manage_pod_budgets: bool = option("Budgets that pace a drain, for every type of daemon.", default=False)
    osd_maintenance_timeout: int = option(
        "Minutes for which `ceph_heal` holds noout on a drained node.", default=30, ge=0
    )
    pg_health_check_timeout: Any = ignored("retired upstream")
    pg_healthy_regex: Any = ignored("a drain goes on when every placement group is active and has all its copies")
    manage_machine_disruption_budgets: Any = ignored("retired upstream")
    machine_disruption_budget_namespace: Any = ignored("retired upstream", upstream_default="openshift-machine-api")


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
    external: Any = refused("external clusters are not implemented", instead_of=("cephVersion",))
    rbd_mirroring: Any = retired("Rook 1.3", "no mirroring daemon runs")
    drive_groups: Any = retired("Rook 1.5", "it selects no disk, and storage does")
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

    @property
    def settings(self) -> dict[Setting, FieldPath]:
        """The options for Ceph, each with its place in the spec."""
        plain = {
            Setting.of(section, name, value): ("cephConfig", section, name)
            for section, options in self.ceph_config.items()
            for name, value in options.items()
        }
        from_secrets = {
            Setting.of(section, name, None): ("cephConfigFromSecret", section, name)
            for section, options in self.ceph_config_from_secret.items()
            for name in options
        }
        return {**plain, **from_secrets}

    @property
    def network_settings(self) -> list[Setting]:
        return [Setting.of("global", name, value) for name, value in self.network.ceph_options.items()]

    def findings(self) -> Iterator[Finding]:
        for setting, why in lockout.dangers([*self.settings, *self.network_settings]).items():
            path = self.settings.get(setting)
            yield Finding(path, why) if path else Finding(("network", "connections"), f"sets {setting.name}: {why}")
        for name, valid in _COMPONENTS.items():
            yield from _component_findings(name, getattr(self, self.fields_by_name()[name].name), valid)
        for name, sections in (
            ("cephConfig", self.ceph_config),
            ("cephConfigFromSecret", self.ceph_config_from_secret),
        ):
            for section in sections:
                if not _CONFIG_SECTION.fullmatch(section):
                    yield Finding(
                        (name, section), "must be global, a daemon type or a daemon, such as osd, osd.3 or client.rgw"
                    )
        for component, values in self.labels.items():
            yield from label_findings(values, ("labels", component))
        for component, values in self.annotations.items():
            yield from label_findings(values, ("annotations", component), free_text=True)
        if ".." in self.data_dir_host_path.split("/"):
            yield Finding(("dataDirHostPath",), "must not contain '..'")
