"""The `healthCheck` part of a CephCluster."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, Literal

from ..._core import durations
from ..._core.spec import Finding, Section, ignored, option
from ..._kube.pod_specs import Probe
from .component_keys import component_findings

_PROBED_DAEMONS = ("mon", "mgr", "osd")
_ON_A_SCHEDULE = "health is checked when ceph_heal runs"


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
        """How long a monitor may be out of quorum before it is replaced. 0 means that it never is."""
        if self.disabled:
            return 0
        return math.ceil(durations.seconds(self.timeout))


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
        """The user's settings for the probes of this type of daemon, by the probe's field in a container."""
        if daemon_type not in _PROBED_DAEMONS:
            return {"startupProbe": None, "livenessProbe": None}
        return {
            "startupProbe": self.startup_probe.get(daemon_type),
            "livenessProbe": self.liveness_probe.get(daemon_type),
        }

    def findings(self) -> Iterator[Finding]:
        yield from component_findings("livenessProbe", self.liveness_probe, _PROBED_DAEMONS)
        yield from component_findings("startupProbe", self.startup_probe, _PROBED_DAEMONS)
