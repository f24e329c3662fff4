"""Switching the managers' modules."""

from __future__ import annotations

from ..._core.errors import Refusal, did_you_mean
from ..._engine.plan import Action
from ..model.admin import CephCommands, mon
from ..model.cluster import Cluster
from ..model.report import ManagerMap
from ..spec.managers import ALWAYS_ON, SWITCHED_ELSEWHERE


def switch_module(cluster: Cluster, name: str, on: bool) -> Action:
    if on:
        # Until a manager has started, the monitors know no module by name.
        force = not (cluster.report and cluster.report.managers.known)
        command = mon("mgr module enable", module=name, force=force)
    else:
        command = mon("mgr module disable", module=name)
    verb = "enable" if on else "disable"
    diff = ({name: not on}, {name: on})
    return CephCommands(verb, f"the manager module {name}", "", cluster.admin, [command], diff)


def before_first_start(cluster: Cluster, managers: ManagerMap) -> list[Action]:
    """Switches on prometheus, which every image has, ahead of the first manager. Later, a switch restarts it."""
    if cluster.spec.monitoring.metrics_disabled or "prometheus" in managers.enabled:
        return []
    return [switch_module(cluster, "prometheus", on=True)]


def switches(cluster: Cluster, managers: ManagerMap) -> list[Action]:
    """Returns a switch for each module that is not as the spec says."""
    actions = []
    for name, should_be_on in _wanted_modules(cluster).items():
        if name in managers.always_on:
            if not should_be_on:
                raise Refusal(f"spec.mgr.modules: Ceph keeps the module {name} on always; remove its entry")
            continue
        is_on = name in managers.enabled
        if should_be_on == is_on:
            continue
        if should_be_on and managers.known:
            refuse_unusable(name, managers)
        actions.append(switch_module(cluster, name, should_be_on))
    return actions


def _wanted_modules(cluster: Cluster) -> dict[str, bool]:
    """Returns whether each module is to be on. The module rook never is, since it works through Rook's operator."""
    wanted = {}
    for module in cluster.spec.mgr.modules:
        if module.name not in (*ALWAYS_ON, *SWITCHED_ELSEWHERE):
            wanted[module.name] = module.enabled and module.name != "rook"
    wanted["prometheus"] = not cluster.spec.monitoring.metrics_disabled
    return wanted


def refuse_unusable(name: str, managers: ManagerMap) -> None:
    """Refuses a module that the image lacks or cannot run."""
    if name not in managers.known:
        raise Refusal(f"this Ceph image has no manager module '{name}'{did_you_mean(name, managers.known)}")
    if error := managers.known[name]:
        raise Refusal(
            f"the manager module {name} cannot run in this image ({error}); switch it off, or use another image"
        )
