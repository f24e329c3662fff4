"""Ceph's central options, its full ratios and its muted warnings."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from .._core.errors import Refusal
from .._core.objects import Json, decoded, digest
from .._core.redaction import HIDDEN, is_sensitive
from .._core.resources import Resource
from .._engine.context import Context
from .._engine.plan import Action, Plan
from .._engine.record import Record, Remember
from .._kube.api_types import SECRET
from .._kube.live import Live
from . import lockout
from .admin import Admin, Rejected, Tell, mon
from .ceph_conf import Setting
from .cluster import Cluster, observe_cluster
from .report import Report, options_in
from .spec import CephClusterSpec
from .step import ClusterStep, held_back

DEFAULTS = {"mon auth_allow_insecure_global_id_reclaim": "false"}
_PLAIN = "plain:"
# Ceph leaves the daemons' counters to ceph-exporter unless this is false, and none runs.
_NO_COUNTERS = "mgr/prometheus/exclude_perf_counters"
_BALANCER_MODE = "mgr mgr/balancer/mode"
_READ_MODES = ("read", "upmap-read")
# If no new client can connect, the commands before it are undone by the same process, even if the run has died.
_TRIAL = {"trial": True, "arguments": {"prefix": "config set"}}


def _mark(given: str | None, stored: str | None, is_secret: bool) -> str:
    return ("secret:" if is_secret else _PLAIN) + digest([given, stored])


@dataclass(frozen=True, kw_only=True)
class ConfigState(Cluster):
    secret_options: Mapping[str, str] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class SetOptions(Action):
    """Ceph stores `1G` as `1073741824`. The record keeps what each value became, so that it is not set for ever."""

    admin: Admin
    record: Record
    values: Mapping[str, str | None] = field(repr=False)
    earlier: Mapping[str, str] = field(repr=False)
    from_secrets: frozenset[str]
    force: bool
    diff: tuple[Json, Json]

    def perform(self, context: Context) -> None:
        ours = self.record.get("config", {})
        # First as ours, so that an option that is dropped after a crash is still reset.
        for action in self.record.remember("", config=dict.fromkeys(self.values, "") | ours):
            action.perform(context)
        commands = [
            {**self._command(option, value, self.force), "undo": self._command(option, self.earlier.get(option), True)}
            for option, value in self.values.items()
        ]
        try:
            replies = self.admin.change(context.client, [*commands, _TRIAL, mon("config dump")])
        except Rejected as error:
            self._note(context, config=ours, rejected_config=digest(self.values))
            raise Rejected(f"could not {self}, and all of them are as they were. {error}") from None
        stored = options_in(replies[-1].json())
        became = {
            option: _mark(value, stored.get(option), option in self.from_secrets)
            for option, value in self.values.items()
        }
        config = {option: mark for option, mark in (ours | became).items() if self.values.get(option, "") is not None}
        self._note(context, config=config, rejected_config=None)

    def _note(self, context: Context, **values: object) -> None:
        Remember("store", "", "", self.record, values).perform(context)

    def _command(self, option: str, value: str | None, force: bool) -> Json:
        who, name = option.split(" ", 1)
        if value is None:
            return mon("config rm", who=who, name=name)
        # Our own default must not fail in an image that lacks the module.
        force = (force and name.startswith("mgr/")) or name == _NO_COUNTERS
        return mon("config set", who=who, name=name, value=value, force=force)

    def sides(self) -> tuple[Json, Json]:
        return self.diff


class ConfigStep(ClusterStep[ConfigState]):
    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> ConfigState:
        secret_options = {}
        for section, options in resource.spec.ceph_config_from_secret.items():
            for name, source in options.items():
                value = decoded(live.given(SECRET, resource.namespace, source.name)).get(source.key)
                if value is not None:
                    secret_options[option_key(section, name)] = value
                elif not source.optional:
                    raise Refusal(
                        f"spec.cephConfigFromSecret.{section}.{name}: no Secret {source.name} with the key {source.key}"
                    )
        cluster = observe_cluster(resource, live, context, ask_ceph=True)
        context.secrets.add(secret_options.values())
        context.secrets.add(value for option, value in _plain_options(cluster).items() if is_sensitive(option))
        return ConfigState(**cluster.as_fields(), secret_options=secret_options)

    def plan(self, cluster: ConfigState) -> Plan:
        report = cluster.report or Report()
        changes, warnings = _safe_changes(cluster, _changes(cluster, report))
        actions = [
            *_prepare_read_balancing(cluster),
            *_setting(cluster, report, changes),
            *_ratios(cluster, report),
            *_mutes(cluster, report),
        ]
        waiting = held_back(cluster, actions if cluster.report or not cluster.monitors else [])
        return waiting or Plan(actions=actions, warnings=warnings)


def option_key(section: str, name: str) -> str:
    return f"{section.removesuffix('.*')} {name if '/' in name else re.sub('[ -]', '_', name.strip())}"


def _plain_options(cluster: Cluster) -> dict[str, str]:
    spec = cluster.spec
    options = DEFAULTS | {f"global {name}": value for name, value in spec.network.ceph_options.items()}
    if spec.network.msgr2_only:
        mode = "secure" if spec.network.connections.encryption.enabled else "prefer-crc"
        options["global rbd_default_map_options"] = f"ms_mode={mode}"
    if spec.monitoring.port:
        options["mgr mgr/prometheus/server_port"] = str(spec.monitoring.port)
    if spec.dashboard.enabled and spec.dashboard.prometheus_endpoint:
        verify = str(spec.dashboard.prometheus_endpoint_ssl_verify).lower()
        options["mgr mgr/dashboard/PROMETHEUS_API_HOST"] = spec.dashboard.prometheus_endpoint
        options["mgr mgr/dashboard/PROMETHEUS_API_SSL_VERIFY"] = verify
    if spec.crash_collector.days_to_retain:
        options["mgr mgr/crash/retain_interval"] = str(spec.crash_collector.days_to_retain * 86400)
    for module in spec.mgr.modules:
        if module.name == "balancer" and not module.enabled:
            options["mgr mgr/balancer/active"] = "false"
        elif module.name == "balancer" and module.settings.balancer_mode:
            options[_BALANCER_MODE] = module.settings.balancer_mode
    if not spec.monitoring.metrics_disabled and _NO_COUNTERS not in spec.ceph_config.get("global", {}):
        options[f"mgr {_NO_COUNTERS}"] = "false"
    for section, given in spec.ceph_config.items():
        options |= {option_key(section, name): value for name, value in given.items()}
    return options


def _prepare_read_balancing(cluster: Cluster) -> list[Action]:
    """The read modes put entries in the OSD map that a client older than Reef cannot follow."""
    mode, report = _plain_options(cluster).get(_BALANCER_MODE), cluster.report or Report()
    if mode not in _READ_MODES:
        return []
    if cluster.release and cluster.release.version.major < 19:
        raise Refusal(
            f"the balancer's mode {mode} needs Ceph 19, and this is {cluster.release.version}; use upmap until then"
        )
    oldest = report.osd_map.get("require_min_compat_client", "")
    if oldest >= "reef":  # releases are named in the order of the alphabet
        return []
    if report.osds:
        raise Refusal(
            f"the balancer's mode {mode} shuts out clients older than Reef, kernel clients among them, and Ceph "
            f"allows clients from {oldest}. Use upmap; or, if 'ceph features' shows none that old, "
            "run 'ceph osd set-require-min-compat-client reef' and apply again"
        )
    # A cluster with no OSD has no client to lose.
    command = mon("osd set-require-min-compat-client", version="reef", yes_i_really_mean_it=True)
    why = f"the balancer's mode {mode} needs it; kernel clients may count as older"
    return [Tell("set", "Reef as the oldest client allowed", why, cluster.admin, [command])]


def _changes(cluster: ConfigState, report: Report) -> dict[str, str | None]:
    """None resets an option."""
    wanted, ours = _plain_options(cluster) | dict(cluster.secret_options), cluster.record.get("config", {})
    changes: dict[str, str | None] = {
        option: value
        for option, value in wanted.items()
        if ours.get(option) != _mark(value, report.config.get(option), option in cluster.secret_options)
    }
    return changes | dict.fromkeys(sorted(ours.keys() - wanted.keys()))


def _safe_changes(cluster: ConfigState, changes: dict[str, str | None]) -> tuple[dict[str, str | None], list[str]]:
    """With warnings about the others. A heal goes by a stored spec, which nobody is there to correct."""
    safe, warnings = {}, []
    for option, value in changes.items():
        section, name = option.split(" ", 1)
        if value is not None and (why := lockout.danger(Setting.of(section, name, value))):
            warnings.append(f"the Ceph option {section}/{name} is not set: {why}")
        else:
            safe[option] = value
    was_rejected = cluster.record.get("rejected_config") == digest(safe)
    if was_rejected and cluster.healing and cluster.daemons("osd"):  # a new cluster must not go on without them
        return {}, [*warnings, f"{_named(safe)} were rejected, and are not tried again until the next apply"]
    return safe, warnings


def _named(options: Iterable[str]) -> str:
    return f"the Ceph options {', '.join(option.replace(' ', '/') for option in options)}"


def _setting(cluster: ConfigState, report: Report, changes: Mapping[str, str | None]) -> list[Action]:
    if not changes:
        return []
    ours = cluster.record.get("config", {})
    # An old value is shown only where we can tell that it did not come from a Secret.
    shown = {option for option in changes if ours.get(option, "").startswith(_PLAIN) or option not in ours}
    shown -= cluster.secret_options.keys()
    before = {
        option: report.config[option] if option in shown else HIDDEN for option in changes if option in report.config
    }
    after = {
        option: "(hidden, changed)" if option in cluster.secret_options else value
        for option, value in changes.items()
        if value is not None
    }
    # Until a manager has started, the monitors do not know the modules' options.
    return [
        SetOptions(
            "set",
            _named(changes),
            "",
            cluster.admin,
            cluster.record,
            changes,
            {option: report.config[option] for option in changes if option in report.config},
            frozenset(cluster.secret_options),
            not report.managers.known,
            (before, after),
        )
    ]


def _ratios(cluster: Cluster, report: Report) -> list[Action]:
    storage = cluster.spec.storage
    wanted = {
        "full": storage.full_ratio,
        "backfillfull": storage.backfill_full_ratio,
        "nearfull": storage.near_full_ratio,
    }
    actions: list[Action] = []
    for name, ratio in wanted.items():
        current = round(report.osd_map.get(f"{name}_ratio", 0), 4)
        if ratio is not None and round(ratio, 4) != current:
            command = mon(f"osd set-{name}-ratio", ratio=ratio)
            actions.append(
                Tell("set", f"the {name} ratio", "", cluster.admin, [command], ({name: current}, {name: ratio}))
            )
    return actions


def _mutes(cluster: Cluster, report: Report) -> list[Action]:
    return [
        Tell(
            mute.policy,
            f"the health code {code}",
            "",
            cluster.admin,
            [mon(f"health {mute.policy}", code=code, sticky=True)],
        )
        for code, mute in cluster.spec.health_check.mute_health_warning.items()
        if (mute.policy == "mute") != (code in report.muted)
    ]
