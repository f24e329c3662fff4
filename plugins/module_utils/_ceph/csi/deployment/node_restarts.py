"""Restarting the node plugins that have an old template, a few at a time.

The kernel's mounts outlive a plugin. Those of ceph-fuse and rbd-nbd are processes in its container, and end with it,
so a node that has any keeps its plugin unless the user confirms the restart.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime

from ...._core.objects import Json, Ref, condition, dig
from ...._engine.actions import Delete
from ...._engine.plan import Action, Plan
from ...._engine.safety.consent import CHANGE, Consent
from ...._kube.pod_specs import Placement
from ...._kube.scheduling import Node, mismatch
from ...._kube.workloads import is_terminating, pod_is_ready
from ...spec.csi import NODE_PLUGIN
from .. import volumes
from ..drivers import Driver
from ..volumes import Volume
from . import pods
from .state import DriverState

# Of all nodes, one in this many may be without a plugin. New mounts wait on such a node.
_SHARE_AT_ONCE = 10
_TRIAL_SECONDS = 15


@dataclass(frozen=True)
class _Plugin:
    pod: Json
    node: Node
    is_outdated: bool
    # The claims whose mounts would end with it, as a message names them.
    mounts_at_stake: str

    @property
    def is_ready(self) -> bool:
        return pod_is_ready(self.pod)


def plan(cluster: DriverState, driver: Driver, daemon_set: Json) -> Plan:
    """`daemon_set` is the wanted one. The plan is done when every ready node has a ready plugin."""
    plugins = _plugins_on_ready_nodes(cluster, driver, daemon_set)
    outdated = [plugin for plugin in plugins if plugin.is_outdated]
    spared = [plugin for plugin in outdated if plugin.mounts_at_stake and not cluster.may_break_mounts]
    due = [plugin for plugin in outdated if plugin not in spared]
    now = _next_restarts(cluster, daemon_set, plugins, due)
    live = cluster.objects.get(Ref.of(daemon_set))
    is_waiting = bool(due) or _is_starting(cluster, live, [plugin for plugin in plugins if plugin not in spared])
    return Plan(
        actions=[_restart(plugin) for plugin in now],
        later=[_restart(plugin) for plugin in due if plugin not in now],
        waiting_for=_progress(driver, plugins) if is_waiting and not now else "",
        watch=[live] if live else [],
        warnings=[*(_about_spared(cluster, driver, plugin) for plugin in spared), *_about_no_node(driver, live)],
    )


def evictions(cluster: DriverState, driver: Driver, daemon_set: Json) -> str:
    """What is lost if the new placement takes the plugin off a node that has volumes. Kubernetes does that at once."""
    live = cluster.objects.get(Ref.of(daemon_set))
    if not live or pods.template_of(live) == pods.template_of(daemon_set):
        return ""
    placement = cluster.spec.placement.get(NODE_PLUGIN, Placement())
    nodes = [plugin.node for plugin in _plugins_on_ready_nodes(cluster, driver, daemon_set)]
    stranded = [
        volume for node in nodes if _evicts(placement, node) for volume in _volumes_on(cluster, driver, node.name)
    ]
    if claims := volumes.claims_of(stranded):
        return (
            f"placement.{NODE_PLUGIN} takes the plugin of {driver.name} off nodes that have {claims} mounted. "
            "Their pods could then not stop, and FUSE or NBD mounts would break"
        )
    return ""


def _evicts(placement: Placement, node: Node) -> bool:
    """A taint with any other effect only keeps new pods away."""
    evicting = tuple(taint for taint in node.taints if taint["effect"] == "NoExecute")
    return bool(mismatch(replace(node, taints=evicting), placement))


def _volumes_on(cluster: DriverState, driver: Driver, node_name: str) -> list[Volume]:
    attached = cluster.attached.get(node_name, frozenset())
    return [volume for volume in cluster.volumes if volume.driver == driver and volume.name in attached]


def _plugins_on_ready_nodes(cluster: DriverState, driver: Driver, daemon_set: Json) -> list[_Plugin]:
    """A node that is down can neither stop a pod nor start one, so it is left to a later run."""
    plugins = []
    for pod in cluster.pods_of(daemon_set):
        node = cluster.nodes.get(_node_of(pod))
        if node and node.ready:
            is_outdated = pods.template_of(pod) != pods.template_of(daemon_set) and not is_terminating(pod)
            plugins.append(_Plugin(pod, node, is_outdated, _mounts_at_stake(cluster, driver, pod)))
    return sorted(plugins, key=lambda plugin: plugin.node.name)


def _node_of(pod: Json) -> str:
    """Until the pod is scheduled, only its affinity names its node."""
    if name := pod["spec"].get("nodeName"):
        return str(name)
    required = dig(pod, "spec", "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
    return str(required["nodeSelectorTerms"][0]["matchFields"][0]["values"][0])


def _mounts_at_stake(cluster: DriverState, driver: Driver, pod: Json) -> str:
    statuses = dig(pod, "status", "containerStatuses", default=())
    running = [status["name"] for status in statuses if dig(status, "state", "running") is not None]
    if pods.plugin_container_name(driver) not in running:
        return ""
    on_node = _volumes_on(cluster, driver, _node_of(pod))
    return volumes.claims_of([volume for volume in on_node if volume.is_served_by_the_plugin])


def _next_restarts(cluster: DriverState, daemon_set: Json, plugins: list[_Plugin], due: list[_Plugin]) -> list[_Plugin]:
    """Broken plugins go at once. Of the others, one goes first, to show that the new template works."""
    live = cluster.objects.get(Ref.of(daemon_set))
    if not live or not _is_observed(live):  # the pod would come back with the old template
        return []
    if broken := [plugin for plugin in due if not plugin.is_ready]:
        return broken
    current = [plugin for plugin in plugins if not plugin.is_outdated]
    if _lacks_pods(cluster, live) or not all(plugin.is_ready for plugin in current):
        return []
    if current and not any(_has_stayed_up(plugin, cluster.now) for plugin in current):
        return []
    return due[: max(1, len(plugins) // _SHARE_AT_ONCE)] if current else due[:1]


def _has_stayed_up(plugin: _Plugin, now: float) -> bool:
    """A plugin has no probe, so one that is about to crash is ready for a moment too."""
    ready_since = condition(plugin.pod, "Ready").get("lastTransitionTime")
    return not ready_since or now - datetime.fromisoformat(ready_since).timestamp() >= _TRIAL_SECONDS


def _is_starting(cluster: DriverState, live: Json | None, plugins: list[_Plugin]) -> bool:
    if not live or not _is_observed(live) or _lacks_pods(cluster, live):
        return True
    return not all(plugin.is_ready for plugin in plugins)


def _is_observed(daemon_set: Json) -> bool:
    return bool(dig(daemon_set, "status", "observedGeneration") == daemon_set["metadata"]["generation"])


def _lacks_pods(cluster: DriverState, daemon_set: Json) -> bool:
    """Whether Kubernetes is yet to make some, as just after one was deleted."""
    return bool(len(cluster.pods_of(daemon_set)) < dig(daemon_set, "status", "desiredNumberScheduled", default=0))


def _restart(plugin: _Plugin) -> Action:
    reason = f"the node plugin on {plugin.node.name}"
    if plugin.mounts_at_stake:
        reason += f"; this breaks the FUSE or NBD mounts of {plugin.mounts_at_stake} until their pods restart"
    return replace(Delete.of(plugin.pod, reason), verb="restart")


def _progress(driver: Driver, plugins: list[_Plugin]) -> str:
    done = [plugin for plugin in plugins if plugin.is_ready and not plugin.is_outdated]
    return f"the node plugins of {driver.name} to start ({len(done)} are ready)"


def _about_spared(cluster: DriverState, driver: Driver, plugin: _Plugin) -> str:
    consent = Consent(CHANGE, cluster.ref.handle)
    return (
        f"the node plugin of {driver.name} on {plugin.node.name} is not restarted, because that would break the FUSE "
        f"or NBD mounts of {plugin.mounts_at_stake}. Drain the node and apply again, or {consent.how_to_give}"
    )


def _about_no_node(driver: Driver, live: Json | None) -> list[str]:
    if live and _is_observed(live) and not dig(live, "status", "desiredNumberScheduled"):
        return [f"no node runs the node plugin of {driver.name}, so no volume mounts; see placement.csi-nodeplugin"]
    return []
