"""Switching the managers' modules."""

from __future__ import annotations

from .._core.errors import Refusal, did_you_mean
from .._engine.plan import Action
from .admin import Tell, mon
from .cluster import Cluster
from .report import ManagerMap
from .spec import ALWAYS_ON, SWITCHED_ELSEWHERE


def switch_module(cluster: Cluster, name: str, on: bool) -> Action:
    # Until a manager has started, the monitors know no module by name.
    force = not (cluster.report and cluster.report.managers.known)
    verb = "enable" if on else "disable"
    command = mon("mgr module enable", module=name, force=force) if on else mon("mgr module disable", module=name)
    return Tell(verb, f"the manager module {name}", "", cluster.admin, [command], ({name: not on}, {name: on}))


def before_first_start(cluster: Cluster, managers: ManagerMap) -> list[Action]:
    """Each switch restarts the manager, so what every image has is switched on ahead of it."""
    is_wanted = not cluster.spec.monitoring.metrics_disabled
    return [switch_module(cluster, "prometheus", True)] if is_wanted and "prometheus" not in managers.enabled else []


def switches(cluster: Cluster, managers: ManagerMap) -> list[Action]:
    wanted = {
        module.name: module.enabled and module.name != "rook"
        for module in cluster.spec.mgr.modules
        if module.name not in (*ALWAYS_ON, *SWITCHED_ELSEWHERE)
    }
    wanted["prometheus"] = not cluster.spec.monitoring.metrics_disabled
    actions = []
    for name, on in wanted.items():
        if name in managers.always_on:
            if not on:
                raise Refusal(f"spec.mgr.modules: Ceph keeps the module {name} on always; remove its entry")
        elif on != (name in managers.enabled):
            if on and managers.known:
                refuse_unusable(name, managers)
            actions.append(switch_module(cluster, name, on))
    return actions


def refuse_unusable(name: str, managers: ManagerMap) -> None:
    if name not in managers.known:
        raise Refusal(f"this Ceph image has no manager module '{name}'{did_you_mean(name, managers.known)}")
    if managers.known[name]:
        raise Refusal(
            f"the manager module {name} cannot run in this image ({managers.known[name]}); "
            "switch it off, or use another image"
        )
