"""The CephCluster spec."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal

from ..._core.images import IMAGE_PATTERN
from ..._core.objects import FieldPath
from ..._core.spec import Finding, Section, ignored, option, refused, retired
from ..._kube.pod_specs import Placement, Resources, label_findings
from . import lockout
from .ceph_conf import Setting
from .cleanup import CleanupPolicy
from .component_keys import VALID_KEYS, component_findings
from .csi import Csi
from .health_check import HealthCheck
from .managers import Dashboard, Managers, Monitoring
from .monitor_claims import MonitorClaimTemplate
from .network import Network
from .security import Security
from .storage import Storage

# Such as `global`, `osd`, `osd.3` or `osd/class:ssd`.
_CONFIG_SECTION = re.compile(r"(global|(mon|mgr|osd|mds|client)(\.[^/\s]+)?)(/\w+:[\w.-]+)*")
_NO_STRETCH = "stretch clusters are not implemented"


class CephVersion(Section):
    image: str = option("An upstream Ceph image. Its version is read from it, not from its tag.", pattern=IMAGE_PATTERN)
    allow_unsupported: bool = option("Run a release outside the supported table.", default=False)
    image_pull_policy: Literal["", "IfNotPresent", "Always", "Never"] = option("Default `IfNotPresent`.", default="")
    name: Any = retired("Rook 1.0", "the release is read from the image")

    def findings(self) -> Iterator[Finding]:
        if self.image_pull_policy == "Always":
            text = "does not follow a tag that moves; name a new tag to upgrade"
            yield Finding(("imagePullPolicy",), text, fatal=False)


class Monitors(Section):
    count: int = option("Zero means 3.", default=3, ge=0, le=9)
    allow_multiple_per_node: bool = option("Pod network only.", default=False)
    failure_domain_label: str = option("A node label to spread monitors over, before the zone.", default="")
    volume_claim_template: MonitorClaimTemplate | None = option(
        "Each monitor keeps its store on a claim like this, by default of 10Gi.", default=None
    )
    stretch_cluster: Any = refused(_NO_STRETCH, switch="zones")
    zones: Any = refused("monitors are not assigned to named zones; use failureDomainLabel and placement.mon")
    external_mon_ids: Any = refused("external monitors are not implemented", alias="externalMonIDs")
    floating_mon: Any = refused("floating monitors are not implemented")
    preferred_count: Any = retired("Rook 1.0", "count says how many run")

    @property
    def wanted(self) -> int:
        """How many monitors run."""
        return self.count or 3

    def findings(self) -> Iterator[Finding]:
        if self.wanted % 2 == 0:
            text = f"{self.count} monitors survive no more losses than {self.count - 1}"
            yield Finding(("count",), text, fatal=False)


class Disruptions(Section):
    manage_pod_budgets: bool = option("Budgets that pace a drain, for every type of daemon.", default=False)
    osd_maintenance_timeout: int = option(
        "Minutes for which `ceph_heal` holds noout on a drained node.", default=30, ge=0
    )
    pg_health_check_timeout: Any = ignored("retired upstream")
    pg_healthy_regex: Any = ignored("a drain goes on when every placement group is active and has all its copies")
    manage_machine_disruption_budgets: Any = ignored("retired upstream")
    machine_disruption_budget_namespace: Any = ignored("retired upstream", upstream_default="openshift-machine-api")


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
    continue_upgrade_after_checks_even_if_not_healthy: bool = option(
        "Go on when `ok-to-stop` says no, and when placement groups are not active or not clean.", default=False
    )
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
        if self.mgr.host_network is None:
            return self.network.on_host
        return self.mgr.host_network

    @property
    def settings(self) -> dict[Setting, FieldPath]:
        """The options of `cephConfig` and `cephConfigFromSecret`, each with its place in the spec."""
        places: dict[Setting, FieldPath] = {}
        for section, options in self.ceph_config.items():
            for name, value in options.items():
                places[Setting.of(section, name, value)] = ("cephConfig", section, name)
        for section, secret_options in self.ceph_config_from_secret.items():
            for name in secret_options:
                places[Setting.of(section, name, None)] = ("cephConfigFromSecret", section, name)
        return places

    @property
    def network_settings(self) -> list[Setting]:
        """The options that `network` implies."""
        return [Setting.of("global", name, value) for name, value in self.network.ceph_options.items()]

    def findings(self) -> Iterator[Finding]:
        yield from self._lockout_findings()
        yield from self._component_key_findings()
        yield from _config_section_findings("cephConfig", self.ceph_config)
        yield from _config_section_findings("cephConfigFromSecret", self.ceph_config_from_secret)
        for component, values in self.labels.items():
            yield from label_findings(values, ("labels", component))
        for component, values in self.annotations.items():
            yield from label_findings(values, ("annotations", component), free_text=True)
        if ".." in self.data_dir_host_path.split("/"):
            yield Finding(("dataDirHostPath",), "must not contain '..'")

    def _lockout_findings(self) -> Iterator[Finding]:
        places = self.settings
        for setting, why in lockout.dangers([*places, *self.network_settings]).items():
            if setting in places:
                yield Finding(places[setting], why)
            else:
                yield Finding(("network", "connections"), f"sets {setting.name}: {why}")

    def _component_key_findings(self) -> Iterator[Finding]:
        by_component: dict[str, Mapping[str, object]] = {
            "placement": self.placement,
            "priorityClassNames": self.priority_class_names,
            "resources": self.resources,
            "labels": self.labels,
            "annotations": self.annotations,
        }
        for field, given in by_component.items():
            yield from component_findings(field, given, VALID_KEYS[field])


def _config_section_findings(field: str, sections: Mapping[str, object]) -> Iterator[Finding]:
    for section in sections:
        if not _CONFIG_SECTION.fullmatch(section):
            text = "must be global, a daemon type or a daemon, such as osd, osd.3 or client.rgw"
            yield Finding((field, section), text)
