"""The startup, liveness and readiness probes of Ceph's daemons, which ask through the admin socket."""

from __future__ import annotations

import math
from collections.abc import Mapping

from ..._core.objects import Json
from ..spec.health_check import ProbeSetting
from .mounts import PROGRAMS_PATH

# The admin socket's command, followed by the states in which the daemon does its job.
_IN_SERVICE = {
    "mds": ("status", "up:active", "up:standby", "up:standby-replay"),
    "mon": ("mon_status", "leader", "peon"),
    "osd": ("status", "active"),
}
# Any answer will do.
_ALIVE = ("version",)
# How long a daemon may miss a probe before the kubelet kills it. Whatever slows one daemon down slows them all, and a
# restart only adds to the load. Readiness reports a slow daemon long before.
_GRACE_SECONDS = {"startupProbe": 2 * 3600, "livenessProbe": 20 * 60}
# The defaults of Kubernetes.
_DEFAULT_PERIOD_SECONDS = 10
_DEFAULT_FAILURE_THRESHOLD = 3
_HANDLERS = ("exec", "httpGet", "tcpSocket", "grpc")


def admin_socket_command(daemon_type: str, daemon_id: str, command: str, *states: str) -> list[str]:
    """Returns a command that fails unless the daemon answers, and is in one of the states if any are given."""
    socket = f"/run/ceph/ceph-{daemon_type}.{daemon_id}.asok"
    return ["python3", "-IS", f"{PROGRAMS_PATH}/daemon_probe.py", socket, command, *states]


def daemon_probes(daemon_type: str, daemon_id: str, settings: Mapping[str, ProbeSetting | None]) -> Json:
    """Returns a daemon's probes, as fields of its container.

    A pod is ready only while its daemon is in service, which disruption budgets and restarts rely on.
    """
    in_service = _handler(admin_socket_command(daemon_type, daemon_id, *_IN_SERVICE.get(daemon_type, _ALIVE)))
    alive = _handler(admin_socket_command(daemon_type, daemon_id, *_ALIVE))
    probes = {
        # Frequent, so that a restart is over as soon as it can be; patient, since a store can take hours to open.
        "startupProbe": {**in_service, **_timing("startupProbe", period_seconds=2)},
        "livenessProbe": {**alive, **_timing("livenessProbe", period_seconds=30), "timeoutSeconds": 30},
        "readinessProbe": {**in_service, "periodSeconds": 10},
    }
    adjust_probes(probes, settings, alive)
    return probes


def adjust_probes(probes: Json, settings: Mapping[str, ProbeSetting | None], alive: Json) -> None:
    """Applies the user's settings to the probes, in place.

    A probe for which the user gives no handler gets `alive`: their timing was chosen for a probe that needs no quorum.
    """
    for name, setting in settings.items():
        if setting and setting.disabled:
            del probes[name]
        elif setting and setting.probe:
            given = setting.probe.as_json()
            has_handler = any(handler in given for handler in _HANDLERS)
            handler = {} if has_handler else alive
            timing = _timing(name, setting.probe.period_seconds or _DEFAULT_PERIOD_SECONDS)
            probes[name] = {**handler, **timing, **given}


def _handler(command: list[str]) -> Json:
    return {"exec": {"command": command}, "timeoutSeconds": 10}


def _timing(probe: str, period_seconds: int) -> Json:
    failure_threshold = _DEFAULT_FAILURE_THRESHOLD
    if probe in _GRACE_SECONDS:
        failure_threshold = math.ceil(_GRACE_SECONDS[probe] / period_seconds)
    return {"periodSeconds": period_seconds, "failureThreshold": failure_threshold}
