"""The step that sets Ceph's central options, its full ratios and its muted warnings."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ..._core.errors import Refusal
from ..._core.kinds import Resource
from ..._core.objects import Json, decoded, digest
from ..._core.secrets.redaction import HIDDEN, is_sensitive
from ..._engine.context import Context
from ..._engine.plan import Action, Plan
from ..._kube.api_types import SECRET
from ..._kube.live import Live
from ..model.admin import CephCommands, mon
from ..model.cluster import Cluster
from ..model.observe import observe_cluster
from ..model.report import Report
from ..spec import lockout
from ..spec.ceph_conf import Setting
from ..spec.cluster import CephClusterSpec
from ..step import ClusterStep, held_back
from .set_options import SetOptions, fingerprint, is_of_a_plain_value
from .wanted_options import BALANCER_MODE, option_key, plain_options

_READ_BALANCING_MODES = ("read", "upmap-read")
_FIRST_MAJOR_WITH_READ_BALANCING = 19


@dataclass(frozen=True, kw_only=True)
class ConfigState(Cluster):
    # The values of cephConfigFromSecret, by option.
    secret_options: Mapping[str, str] = field(default_factory=dict, repr=False)


class ConfigStep(ClusterStep[ConfigState]):
    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> ConfigState:
        secret_options = _read_secret_options(resource, live)
        cluster = observe_cluster(resource, live, context, ask_ceph=True)
        context.secrets.add(secret_options.values())
        context.secrets.add(value for option, value in plain_options(cluster).items() if is_sensitive(option))
        return ConfigState(**cluster.as_fields(), secret_options=secret_options)

    def plan(self, cluster: ConfigState) -> Plan:
        report = cluster.report or Report()
        options = _plan_options(cluster, report)
        actions = [
            *_prepare_read_balancing(cluster, report),
            *options.actions,
            *_set_ratios(cluster, report),
            *_mute_and_unmute(cluster, report),
        ]
        foreseen = actions if cluster.knows_cephs_state else []
        return held_back(cluster, foreseen) or Plan(actions=actions, warnings=options.warnings)


def _read_secret_options(resource: Resource[CephClusterSpec], live: Live) -> dict[str, str]:
    values = {}
    for section, options in resource.spec.ceph_config_from_secret.items():
        for name, source in options.items():
            value = decoded(live.given(SECRET, resource.namespace, source.name)).get(source.key)
            if value is not None:
                values[option_key(section, name)] = value
            elif not source.optional:
                raise Refusal(
                    f"spec.cephConfigFromSecret.{section}.{name}: no Secret {source.name} with the key {source.key}"
                )
    return values


def _plan_options(cluster: ConfigState, report: Report) -> Plan:
    """Plans to set the options that differ, and warns of those that it leaves out.

    A dangerous option is left out and not refused: a heal goes by a stored spec, which nobody is there to correct.
    """
    changes = {}
    warnings = []
    for option, value in _differing_options(cluster, report).items():
        section, name = option.split(" ", 1)
        if value is not None and (danger := lockout.danger(Setting.of(section, name, value))):
            warnings.append(f"the Ceph option {section}/{name} is not set: {danger}")
        else:
            changes[option] = value

    was_rejected = cluster.record.rejected_config == digest(changes)
    if was_rejected and cluster.healing and cluster.daemons("osd"):  # a new cluster must not go on without them
        warnings.append(f"{_listed(changes)} were rejected, and are not tried again until the next apply")
        return Plan(warnings=warnings)
    if not changes:
        return Plan(warnings=warnings)
    return Plan(actions=[_set_options(cluster, report, changes)], warnings=warnings)


def _differing_options(cluster: ConfigState, report: Report) -> dict[str, str | None]:
    """Returns the options to set, and with None those that we have set and the spec no longer has."""
    wanted = plain_options(cluster) | dict(cluster.secret_options)
    ours = cluster.record.config
    changes: dict[str, str | None] = {}
    for option, value in wanted.items():
        if ours.get(option) != fingerprint(value, report.config.get(option), option in cluster.secret_options):
            changes[option] = value
    for option in sorted(ours.keys() - wanted.keys()):
        changes[option] = None
    return changes


def _listed(options: Iterable[str]) -> str:
    return f"the Ceph options {', '.join(option.replace(' ', '/') for option in options)}"


def _set_options(cluster: ConfigState, report: Report, changes: Mapping[str, str | None]) -> Action:
    earlier = {option: report.config[option] for option in changes if option in report.config}
    before: Json = {}
    for option, old_value in earlier.items():
        before[option] = old_value if _may_show_old_value(cluster, option) else HIDDEN
    after: Json = {}
    for option, value in changes.items():
        if value is not None:
            after[option] = "(hidden, changed)" if option in cluster.secret_options else value
    return SetOptions(  # pylint: disable=redundant-keyword-arg
        "set",
        _listed(changes),
        "",
        admin=cluster.admin,
        record=cluster.record,
        values=changes,
        earlier=earlier,
        from_secrets=frozenset(cluster.secret_options),
        # Until a manager has started, the monitors do not know the modules' options.
        force=not report.managers.known,
        diff=(before, after),
    )


def _may_show_old_value(cluster: ConfigState, option: str) -> bool:
    """Whether we know that the option's present value did not come from a Secret."""
    if option in cluster.secret_options:
        return False
    ours = cluster.record.config
    return option not in ours or is_of_a_plain_value(ours[option])


def _prepare_read_balancing(cluster: Cluster, report: Report) -> list[Action]:
    """Shuts out clients older than Reef if the balancer's mode needs that, or refuses the mode.

    The read modes put entries in the OSD map that such a client cannot follow.
    """
    mode = plain_options(cluster).get(BALANCER_MODE)
    if mode not in _READ_BALANCING_MODES:
        return []
    if cluster.release and cluster.release.version.major < _FIRST_MAJOR_WITH_READ_BALANCING:
        raise Refusal(
            f"the balancer's mode {mode} needs Ceph 19, and this is {cluster.release.version}; use upmap until then"
        )
    oldest_client = report.osd_map.get("require_min_compat_client", "")
    if oldest_client >= "reef":  # releases are named in the order of the alphabet
        return []
    if report.osds:
        raise Refusal(
            f"the balancer's mode {mode} shuts out clients older than Reef, kernel clients among them, and Ceph "
            f"allows clients from {oldest_client}. Use upmap; or, if 'ceph features' shows none that old, "
            "run 'ceph osd set-require-min-compat-client reef' and apply again"
        )
    # A cluster with no OSD has no client to lose.
    command = mon("osd set-require-min-compat-client", version="reef", yes_i_really_mean_it=True)
    reason = f"the balancer's mode {mode} needs it; kernel clients may count as older"
    return [CephCommands("set", "Reef as the oldest client allowed", reason, cluster.admin, [command])]


def _set_ratios(cluster: Cluster, report: Report) -> list[Action]:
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
            diff = ({name: current}, {name: ratio})
            actions.append(CephCommands("set", f"the {name} ratio", "", cluster.admin, [command], diff))
    return actions


def _mute_and_unmute(cluster: Cluster, report: Report) -> list[Action]:
    actions: list[Action] = []
    for code, setting in cluster.spec.health_check.mute_health_warning.items():
        should_be_muted = setting.policy == "mute"
        is_muted = code in report.muted
        if should_be_muted != is_muted:
            command = mon(f"health {setting.policy}", code=code, sticky=True)
            actions.append(CephCommands(setting.policy, f"the health code {code}", "", cluster.admin, [command]))
    return actions
