"""CPU Manager and Topology Manager policies for a pool of OpenShift's nodes."""

from __future__ import annotations

from dataclasses import replace

from .._core.errors import DaytwoError, Refusal, did_you_mean
from .._core.kinds import Resource
from .._core.objects import Json, Ref, annotation, dig, present
from .._core.spec import Section
from .._engine.context import Context
from .._engine.plan import Action, Plan
from .._kube.api_types import NODE
from .._kube.live import Live
from .._kube.ownership import owner_of
from .._kube.quantities import quantity
from .kubelet_settings import after_applying, conflict_in, reserved_cpus, settings_in, settings_of
from .kubelets import running_settings
from .machine_config_pools import KUBELET_CONFIG, POOL, MachineConfigState, degradation_of, is_updated
from .step import PlatformStep, is_since_our_write, require_api, single_resource, submission

_POLICIES = (
    "cpuManagerPolicy",
    "cpuManagerPolicyOptions",
    "reservedSystemCPUs",
    "topologyManagerPolicy",
    "topologyManagerScope",
)
# When the degradation began that we have tried to correct, so that a second try is known for one.
_CORRECTS = "daytwo.io/corrects"


class TuningStep(PlatformStep[MachineConfigState]):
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
        params = context.params
        settings_of(params)  # refuses wrong settings before the cluster is asked
        return single_resource(self.kind, "", params["name"] or f"tuning-{params['pool']}", params)

    def observe(self, resource: Resource[Section], live: Live, context: Context) -> MachineConfigState:
        require_api(KUBELET_CONFIG, live, "OpenShift's Machine Config Operator")
        state = MachineConfigState(
            configs={Ref.of(config).name: config for config in live.items(KUBELET_CONFIG)},
            pools={Ref.of(pool).name: pool for pool in live.items(POOL)},
            nodes=live.items(NODE),
        )
        pools = state.affected_pools(resource.given_spec["pool"])
        if resource.name not in state.configs:
            return state
        if all(is_updated(pool) for pool in pools) or degradation_of(*pools):
            return replace(state, kubelets=running_settings(live.client, state.nodes_of(pools)))
        return state

    def decide(self, resource: Resource[Section], state: MachineConfigState) -> Plan:
        pool_name = resource.given_spec["pool"]
        if pool_name not in state.pools:
            raise Refusal(f"there is no MachineConfigPool {pool_name}{did_you_mean(pool_name, state.pools)}")
        pools = state.affected_pools(pool_name)
        nodes = state.nodes_of(pools)
        config = state.configs.get(resource.name)
        wanted = settings_of(resource.given_spec)
        resulting = after_applying(wanted, config)

        _refuse_second_config(resource, state)
        _refuse_to_lose_inherited_settings(resource, state, wanted)
        _refuse_conflict(resulting)
        _refuse_impossible_reservation(resulting, nodes)
        spec = {"machineConfigPoolSelector": _pool_selector(pool_name, config, state), "kubeletConfig": wanted}

        node_names = [Ref.of(node).name for node in nodes]
        details = {"nodes": node_names}
        is_as_wanted = not _writes(resource, spec, config, corrects=annotation(config, _CORRECTS))
        if is_as_wanted:
            return replace(_wait_for_rollout(config or {}, pools, state), details=details)

        degradation = degradation_of(*pools)
        if degradation and not _may_have_caused(degradation, config, state):
            raise Refusal(f"the pool is degraded already: {degradation.get('message')}")
        reason = ""
        if node_names and resulting != settings_in(config):
            reason = f"{', '.join(node_names)} will be drained and rebooted"
        writes = _writes(resource, spec, config, corrects=degradation.get("lastTransitionTime", ""), reason=reason)
        return Plan(actions=writes, details=details)


def _writes(
    resource: Resource[Section], spec: Json, config: Json | None, *, corrects: str, reason: str = ""
) -> list[Action]:
    body = KUBELET_CONFIG.build("", resource.name, spec=spec)
    if corrects:
        body["metadata"]["annotations"] = {_CORRECTS: corrects}
    return submission(body, config, resource.ref, reason)


def _refuse_second_config(resource: Resource[Section], state: MachineConfigState) -> None:
    """The last KubeletConfig of a pool replaces all others."""
    pool = state.pools[resource.given_spec["pool"]]
    if others := [name for name in state.configs_of(pool) if name != resource.name]:
        raise Refusal(
            f"the pool has the KubeletConfig {others[0]}, whose settings a second one would replace. "
            f"To add to it, give its name and adopt=KubeletConfig/{others[0]}"
        )


def _refuse_to_lose_inherited_settings(resource: Resource[Section], state: MachineConfigState, wanted: Json) -> None:
    """A pool's own KubeletConfig also replaces one that it inherits."""
    pool = state.pools[resource.given_spec["pool"]]
    for name in state.inherited_configs(pool):
        inherited = state.configs[name]
        lost_fields = present(inherited["spec"]).keys() - {"machineConfigPoolSelector", "kubeletConfig"}
        lost_settings = settings_in(inherited).keys() - wanted.keys()
        if lost := sorted(lost_fields | lost_settings):
            raise Refusal(
                f"the pool inherits {', '.join(lost)} from the KubeletConfig {name}, and would lose that to one of its "
                f"own. Make the KubeletConfig {resource.name} for this pool with the settings that it is to keep, "
                f"and add -e adopt={resource.ref.handle}"
            )


def _refuse_conflict(settings: Json) -> None:
    if conflict := conflict_in(settings):
        raise Refusal(
            f"the kubelets would not start: {conflict}. "
            "Someone else has set that option in the KubeletConfig, so it would stay; take it out there first"
        )


def _refuse_impossible_reservation(settings: Json, nodes: list[Json]) -> None:
    reserved = reserved_cpus(settings)
    if not reserved:
        return
    for node in nodes:
        count = int(quantity(dig(node, "status", "capacity", "cpu")) or 0)
        if max(reserved) >= count or len(reserved) == count:
            raise Refusal(f"reserved_cpus must be some, and not all, of the {count} CPUs of {Ref.of(node).name}")


def _pool_selector(pool_name: str, config: Json | None, state: MachineConfigState) -> Json:
    """Returns the KubeletConfig's selector, or a new one. It must match this pool and no other."""
    selector: Json = dig(config, "spec", "machineConfigPoolSelector") or state.selector_for(pool_name)
    if state.pools_selected_by(selector) != [pool_name]:
        raise Refusal(f"it is for other pools than {pool_name} alone")
    return selector


def _nodes_behind(config: Json, state: MachineConfigState) -> list[str]:
    """Returns the nodes whose kubelets were asked, and do not run with the KubeletConfig's policies."""
    policies = {key: value for key, value in settings_in(config).items() if key in _POLICIES and value}
    behind = []
    for node_name, running in (state.kubelets or {}).items():
        if any(running.get(key) != value for key, value in policies.items()):
            behind.append(node_name)
    return behind


def _may_have_caused(degradation: Json, config: Json | None, state: MachineConfigState) -> bool:
    """Whether our own KubeletConfig may be why the pool is degraded. Only then may it be changed meanwhile."""
    if not config:
        return False
    owner_kind, _owner_name = owner_of(config)
    if owner_kind != KUBELET_CONFIG.kind:
        return False
    began = degradation.get("lastTransitionTime")
    if annotation(config, _CORRECTS) == began:
        return True
    runs_everywhere = bool(state.kubelets) and not _nodes_behind(config, state)
    return is_since_our_write(config, began) and not runs_everywhere


def _wait_for_rollout(config: Json, pools: list[Json], state: MachineConfigState) -> Plan:
    _raise_if_rejected(config)
    behind = _nodes_behind(config, state)
    for pool in pools:
        name = Ref.of(pool).name
        degradation = degradation_of(pool)
        if degradation and is_since_our_write(config, degradation.get("lastTransitionTime")):
            raise DaytwoError(f"the pool {name} is degraded: {degradation.get('message')}")
        if pool["spec"].get("paused") and (behind or not is_updated(pool)):
            return Plan(waiting_for=f"someone to unpause the pool {name}", paused=True)
        if not is_updated(pool):
            return Plan(waiting_for=_update_progress(pool))
    # A pool also calls itself updated before it has heard of the change.
    if behind:
        return Plan(waiting_for=f"the kubelets of {', '.join(behind)} to run with it")
    return Plan()


def _raise_if_rejected(config: Json) -> None:
    conditions = dig(config, "status", "conditions")
    latest = conditions[-1] if conditions else {}
    if latest.get("type") == "Failure" and is_since_our_write(config, latest.get("lastTransitionTime")):
        raise DaytwoError(f"the Machine Config Operator rejects it: {latest.get('message')}")


def _update_progress(pool: Json) -> str:
    status = pool.get("status", {})
    updated = status.get("updatedMachineCount", 0)
    text = f"the pool {Ref.of(pool).name}: {updated} of {status.get('machineCount', 0)} nodes are updated"
    if degradation := degradation_of(pool):
        text += f" ({degradation.get('message')})"
    return text
