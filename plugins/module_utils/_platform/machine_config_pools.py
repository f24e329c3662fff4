"""OpenShift's MachineConfigPools: which KubeletConfigs and nodes belong to one, and how far its update is."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from .._core.errors import Refusal
from .._core.objects import Json, Ref, condition, dig, labels_of
from .._kube.api_types import ApiType
from .._kube.scheduling import has_labels

_GROUP = "machineconfiguration.openshift.io"
KUBELET_CONFIG = ApiType(f"{_GROUP}/v1", "KubeletConfig", "kubeletconfigs", namespaced=False)
POOL = ApiType(f"{_GROUP}/v1", "MachineConfigPool", "machineconfigpools", namespaced=False)


@dataclass(frozen=True, kw_only=True)
class MachineConfigState:
    # The KubeletConfigs and the pools, by name.
    configs: Mapping[str, Json]
    pools: Mapping[str, Json]
    nodes: list[Json]
    # What each affected node's kubelet runs with. Asked only when the pools say that they are done, or degraded.
    kubelets: Mapping[str, Json] | None = None

    def configs_of(self, pool: Json) -> list[str]:
        """Returns the names of the KubeletConfigs that select this pool."""
        return [
            name
            for name, config in self.configs.items()
            if has_labels(pool, config["spec"].get("machineConfigPoolSelector"))
        ]

    def inherited_configs(self, pool: Json) -> list[str]:
        """Returns the names of the KubeletConfigs that a pool inherits. One with its own inherits none."""
        if self.configs_of(pool):
            return []
        names = []
        for parent_name, parent in self.pools.items():
            if _inherits_from(pool, parent_name):
                names += self.configs_of(parent)
        return names

    def affected_pools(self, name: str) -> list[Json]:
        """Returns the pool of this name, and those that inherit its kubelet configuration.

        A custom pool inherits the worker's, unless it has its own.
        """
        if name not in self.pools:
            return []
        heirs = [pool for pool in self.pools.values() if _inherits_from(pool, name) and not self.configs_of(pool)]
        return [self.pools[name], *heirs]

    def nodes_of(self, pools: list[Json]) -> list[Json]:
        return [node for node in self.nodes if self._pool_of(node) in pools]

    def _pool_of(self, node: Json) -> Json | None:
        """Of the pools that select a node, `master` wins, then a custom pool, and last `worker`."""
        matching = [name for name, pool in self.pools.items() if has_labels(node, pool["spec"].get("nodeSelector"))]
        if not matching:
            return None
        if "master" in matching:
            return self.pools["master"]
        custom = [name for name in matching if name != "worker"]
        return self.pools[custom[0] if custom else "worker"]

    def pools_selected_by(self, selector: Json) -> list[str]:
        return [name for name, pool in self.pools.items() if has_labels(pool, selector)]

    def selector_for(self, name: str) -> Json:
        """Returns a selector that matches this pool alone, by OpenShift's usual label if it can."""
        labels = labels_of(self.pools[name])
        labels_of_others = [labels_of(pool) for other, pool in self.pools.items() if other != name]
        usual = f"pools.operator.{_GROUP}/{name}"
        usual_first = sorted(labels, key=lambda key: (key != usual, key))
        for key in usual_first:
            if all(other.get(key) != labels[key] for other in labels_of_others):
                return {"matchLabels": {key: labels[key]}}
        raise Refusal(
            f"the pool has no label of its own to be selected by; run: oc label machineconfigpool {name} {usual}="
        )


def _inherits_from(pool: Json, parent: str) -> bool:
    """Whether the pool takes the MachineConfigs of another."""
    if Ref.of(pool).name == parent:
        return False
    machine_config_of_parent = {"metadata": {"labels": {f"{_GROUP}/role": parent}}}
    return has_labels(machine_config_of_parent, pool["spec"].get("machineConfigSelector"))


def is_updated(pool: Json) -> bool:
    status = pool.get("status", {})
    is_current = dig(status, "configuration", "name") == dig(pool, "spec", "configuration", "name")
    return bool(is_current and status.get("updatedMachineCount", 0) == status.get("machineCount", 0))


def degradation_of(*pools: Json) -> Json:
    """Returns the first condition which says that one of these pools is degraded. Empty if none is."""
    for pool in pools:
        for name in ("NodeDegraded", "RenderDegraded"):
            degradation = condition(pool, name)
            if degradation.get("status") == "True":
                return degradation
    return {}
