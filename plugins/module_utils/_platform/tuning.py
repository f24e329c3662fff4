"""CPU Manager and Topology Manager policies for a pool of OpenShift's nodes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from .._core.errors import DaytwoError, Refusal, did_you_mean
from .._core.objects import Json, Ref, annotation, condition, dig, labels_of, present
from .._core.resources import Resource
from .._core.spec import Section
from .._engine.context import Context
from .._engine.plan import Action, Plan
from .._kube.api_types import NODE, ApiType
from .._kube.live import Live
from .._kube.ownership import owner_of
from .._kube.pod_specs import quantity
from .._kube.scheduling import has_labels
from . import kubelets
from .kubelet_settings import after_applying, conflict_in, reserved_cpus, settings_in, settings_of
from .step import PlatformStep, named, require, since_our_write, submission

_GROUP = "machineconfiguration.openshift.io"
KUBELET_CONFIG = ApiType(f"{_GROUP}/v1", "KubeletConfig", "kubeletconfigs", namespaced=False)
POOL = ApiType(f"{_GROUP}/v1", "MachineConfigPool", "machineconfigpools", namespaced=False)
_POLICIES = (
    *("cpuManagerPolicy", "cpuManagerPolicyOptions", "reservedSystemCPUs"),
    *("topologyManagerPolicy", "topologyManagerScope"),
)
# When the degradation began that we have tried to correct, so that a second try is known for one.
_CORRECTS = "daytwo.io/corrects"


@dataclass(frozen=True, kw_only=True)
class Seen:
    configs: Mapping[str, Json]
    pools: Mapping[str, Json]
    nodes: list[Json]
    # Asked only when the pools say that they are done, or degraded.
    kubelets: Mapping[str, Json] | None = None


def _configs_of(pool: Json, seen: Seen) -> list[str]:
    return [
        name for name, each in seen.configs.items() if has_labels(pool, each["spec"].get("machineConfigPoolSelector"))
    ]


def _inherits(pool: Json, other: str) -> bool:
    as_machine_config = {"metadata": {"labels": {f"{_GROUP}/role": other}}}
    return Ref.of(pool).name != other and has_labels(as_machine_config, pool["spec"].get("machineConfigSelector"))


def _affected_pools(name: str, seen: Seen) -> list[Json]:
    """A custom pool inherits the worker's kubelet configuration, unless it has its own."""
    heirs = [pool for pool in seen.pools.values() if _inherits(pool, name) and not _configs_of(pool, seen)]
    return [seen.pools[name], *heirs] if name in seen.pools else []


def _nodes_of(pools: list[Json], seen: Seen) -> list[Json]:
    def pool_of(node: Json) -> Json | None:
        matching = [name for name, pool in seen.pools.items() if has_labels(node, pool["spec"].get("nodeSelector"))]
        return seen.pools[min(matching, key=lambda name: (name != "master", name == "worker"))] if matching else None

    return [node for node in seen.nodes if pool_of(node) in pools]


def _is_updated(pool: Json) -> bool:
    status = pool.get("status", {})
    is_current = dig(status, "configuration", "name") == dig(pool, "spec", "configuration", "name")
    return bool(is_current and status.get("updatedMachineCount", 0) == status.get("machineCount", 0))


def _degradation(pool: Json) -> Json:
    found = (condition(pool, name) for name in ("NodeDegraded", "RenderDegraded"))
    return next((each for each in found if each.get("status") == "True"), {})


def _selector(name: str, seen: Seen) -> Json:
    labels = labels_of(seen.pools[name])
    others = [labels_of(pool) for other, pool in seen.pools.items() if other != name]
    usual = f"pools.operator.{_GROUP}/{name}"
    for key in sorted(labels, key=lambda key: (key != usual, key)):
        if all(each.get(key) != labels[key] for each in others):
            return {"matchLabels": {key: labels[key]}}
    raise Refusal(
        f"the pool has no label of its own to be selected by; run: oc label machineconfigpool {name} {usual}="
    )


def _refuse_rivals(resource: Resource[Section], seen: Seen, wanted: Json) -> None:
    """The last KubeletConfig of a pool replaces all others, also one that it inherits."""
    pool = seen.pools[resource.given_spec["pool"]]
    if rivals := [name for name in _configs_of(pool, seen) if name != resource.name]:
        raise Refusal(
            f"the pool has the KubeletConfig {rivals[0]}, whose settings a second one would replace. "
            f"To add to it, give its name and adopt=KubeletConfig/{rivals[0]}"
        )
    parents = [] if _configs_of(pool, seen) else [each for name, each in seen.pools.items() if _inherits(pool, name)]
    for name in (name for parent in parents for name in _configs_of(parent, seen)):
        beside = present(seen.configs[name]["spec"]).keys() - {"machineConfigPoolSelector", "kubeletConfig"}
        if lost := sorted(beside | (settings_in(seen.configs[name]).keys() - wanted.keys())):
            raise Refusal(
                f"the pool inherits {', '.join(lost)} from the KubeletConfig {name}, and would lose that to one of its "
                f"own. Make the KubeletConfig {resource.name} for this pool with the settings that it is to keep, "
                f"and add -e adopt={resource.ref.handle}"
            )


def _refuse_unfit(coming: Json, nodes: list[Json]) -> None:
    if conflict := conflict_in(coming):
        raise Refusal(
            f"the kubelets would not start: {conflict}. "
            "Someone else has set that option in the KubeletConfig, so it would stay; take it out there first"
        )
    reserved = reserved_cpus(coming)
    for node in nodes if reserved else ():
        count = int(quantity(dig(node, "status", "capacity", "cpu")) or 0)
        if max(reserved) >= count or len(reserved) == count:
            raise Refusal(f"reserved_cpus must be some, and not all, of the {count} CPUs of {Ref.of(node).name}")


def _behind(config: Json, seen: Seen) -> list[str]:
    """The nodes whose kubelets were asked, and do not run with its policies."""
    policies = present({key: value for key, value in settings_in(config).items() if key in _POLICIES})
    running = seen.kubelets or {}
    return [name for name, each in running.items() if any(each.get(key) != value for key, value in policies.items())]


def _may_have_caused(trouble: Json, config: Json | None, seen: Seen) -> bool:
    if not config or owner_of(config)[0] != KUBELET_CONFIG.kind:
        return False
    began = trouble.get("lastTransitionTime")
    if annotation(config, _CORRECTS) == began:
        return True
    runs_everywhere = seen.kubelets and not _behind(config, seen)
    return since_our_write(config, began) and not runs_everywhere


def _progress(config: Json, pools: list[Json], seen: Seen) -> Plan:
    latest = (dig(config, "status", "conditions") or [{}])[-1]
    if latest.get("type") == "Failure" and since_our_write(config, latest.get("lastTransitionTime")):
        raise DaytwoError(f"the Machine Config Operator rejects it: {latest.get('message')}")
    behind = _behind(config, seen)
    for pool in pools:
        name, status, trouble = Ref.of(pool).name, pool.get("status", {}), _degradation(pool)
        if trouble and since_our_write(config, trouble.get("lastTransitionTime")):
            raise DaytwoError(f"the pool {name} is degraded: {trouble.get('message')}")
        if pool["spec"].get("paused") and (behind or not _is_updated(pool)):
            return Plan(waiting_for=f"someone to unpause the pool {name}", paused=True)
        if not _is_updated(pool):
            count = f"{status.get('updatedMachineCount', 0)} of {status.get('machineCount', 0)} nodes are updated"
            return Plan(waiting_for=f"the pool {name}: {count}" + (f" ({trouble.get('message')})" if trouble else ""))
    # A pool also calls itself updated before it has heard of the change.
    return Plan(waiting_for=f"the kubelets of {', '.join(behind)} to run with it" if behind else "")


class TuningStep(PlatformStep[Seen]):
    kind = KUBELET_CONFIG.kind
    options = {
        **PlatformStep.options,
        "pool": {"type": "str", "required": True},
        "name": {"type": "str"},
        "cpu_manager_policy": {"type": "str", "choices": ["none", "static"], "required": True},
        "cpu_manager_policy_options": {"type": "list", "elements": "str", "default": []},
        "reserved_cpus": {"type": "str", "default": ""},
        "topology_manager_policy": {
            "type": "str",
            "choices": ["none", "best-effort", "restricted", "single-numa-node"],
            "default": "none",
        },
        "topology_manager_scope": {"type": "str", "choices": ["container", "pod"], "default": "container"},
    }

    def resources(self, context: Context) -> list[Resource[Section]]:
        settings_of(params := context.params)
        return named(self.kind, "", params["name"] or f"tuning-{params['pool']}", params)

    def observe(self, resource: Resource[Section], live: Live, context: Context) -> Seen:
        require(KUBELET_CONFIG, live, "OpenShift's Machine Config Operator")
        configs, pools = ({Ref.of(each).name: each for each in live.items(api)} for api in (KUBELET_CONFIG, POOL))
        seen = Seen(configs=configs, pools=pools, nodes=live.items(NODE))
        affected = _affected_pools(resource.given_spec["pool"], seen)
        if resource.name in configs and (all(map(_is_updated, affected)) or any(map(_degradation, affected))):
            return replace(seen, kubelets=kubelets.effective(live.client, _nodes_of(affected, seen)))
        return seen

    def decide(self, resource: Resource[Section], seen: Seen) -> Plan:
        if (pool := resource.given_spec["pool"]) not in seen.pools:
            raise Refusal(f"there is no MachineConfigPool {pool}{did_you_mean(pool, seen.pools)}")
        pools, config = _affected_pools(pool, seen), seen.configs.get(resource.name)
        nodes, wanted = _nodes_of(pools, seen), settings_of(resource.given_spec)
        coming = after_applying(wanted, config)
        _refuse_rivals(resource, seen, wanted)
        _refuse_unfit(coming, nodes)
        names = [Ref.of(node).name for node in nodes]
        selector = dig(config, "spec", "machineConfigPoolSelector") or _selector(pool, seen)
        if [name for name, each in seen.pools.items() if has_labels(each, selector)] != [pool]:
            raise Refusal(f"it is for other pools than {pool} alone")
        reason = f"{', '.join(names)} will be drained and rebooted" if names and coming != settings_in(config) else ""

        def writes(corrects: str) -> list[Action]:
            spec = {"machineConfigPoolSelector": selector, "kubeletConfig": wanted}
            body = KUBELET_CONFIG.build("", resource.name, spec=spec)
            body["metadata"] |= present({"annotations": present({_CORRECTS: corrects})})
            return submission(body, config, resource.ref, reason)

        if not writes(annotation(config, _CORRECTS)):
            return replace(_progress(config or {}, pools, seen), details={"nodes": names})
        trouble: Json = next(filter(None, map(_degradation, pools)), {})
        if trouble and not _may_have_caused(trouble, config, seen):
            raise Refusal(f"the pool is degraded already: {trouble.get('message')}")
        return Plan(actions=writes(trouble.get("lastTransitionTime", "")), details={"nodes": names})
