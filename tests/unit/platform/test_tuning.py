"""A pool's kubelets are judged by what they will get."""

import pytest

from plugins.module_utils._core.errors import DaytwoError, InvalidInput, Refusal
from plugins.module_utils._core.kinds import Resource
from plugins.module_utils._core.objects import Ref, merged
from plugins.module_utils._kube import drift
from plugins.module_utils._kube.ownership import owned_by
from plugins.module_utils._platform import tuning
from plugins.module_utils._platform.kubelet_settings import settings_of
from plugins.module_utils._platform.machine_config_pools import MachineConfigState

MCO = "machineconfiguration.openshift.io"
APPLIED_AT, EARLIER, LATER = (f"2026-01-0{day}T00:00:00Z" for day in (2, 1, 3))
STATIC = {"cpuManagerPolicy": "static", "topologyManagerPolicy": "none", "topologyManagerScope": "container"}
OPTION = {"cpuManagerPolicyOptions": {"full-pcpus-only": "true"}}


def pool(name, *roles, degraded_since=None):
    role = {"key": f"{MCO}/role", "operator": "In", "values": [name, *roles]}
    spec = {"nodeSelector": {"matchLabels": {name: ""}}, "machineConfigSelector": {"matchExpressions": [role]}}
    trouble = {"type": "NodeDegraded", "status": "True", "message": "stuck", "lastTransitionTime": degraded_since}
    status = {"conditions": [trouble] if degraded_since else []}
    return {"kind": "Pool", "metadata": {"name": name, "labels": {name: ""}}, "spec": spec, "status": status}


def config(**settings):
    spec = {"machineConfigPoolSelector": {"matchLabels": {"worker": ""}}, "kubeletConfig": settings}
    return {"kind": "KubeletConfig", "metadata": {"name": "tuning-worker"}, "spec": spec}


def ours(body):
    def fields(value):
        return {f"f:{key}": fields(item) for key, item in value.items()} if isinstance(value, dict) else {}

    body = drift.stamped(owned_by(body, Ref.of(body), ""))
    entry = {"manager": "daytwo", "operation": "Apply", "time": APPLIED_AT, "fieldsV1": fields(body)}
    return merged(body, {"metadata": {"managedFields": [entry]}})


def tune(pools, *configs, kubelets=None, **given):
    defaults = {name: option.get("default") for name, option in tuning.TuningStep.options.items()}
    given = {**defaults, "pool": "worker", "cpu_manager_policy": "static", **given}
    node = {"kind": "Node", "metadata": {"name": "n", "labels": {given["pool"]: ""}}}
    by_name = [{Ref.of(each).name: each for each in bodies} for bodies in (configs, pools)]
    seen = MachineConfigState(configs=by_name[0], pools=by_name[1], nodes=[node], kubelets=kubelets)
    return tuning.TuningStep().decide(Resource(Ref("KubeletConfig", "", f"tuning-{given['pool']}"), None, given), seen)


@pytest.mark.parametrize(
    "given", [{"cpu_manager_policy": "none"}, {"cpu_manager_policy_options": ["distribute-cpus-across-cores"]}]
)
def test_an_option_that_another_has_set_counts_and_one_of_ours_goes(given):
    with pytest.raises(DaytwoError, match="full-pcpus-only"):
        tune([pool("worker")], config(**STATIC, **OPTION), **given)
    assert tune([pool("worker")], ours(config(**STATIC, **OPTION)), **given).actions


def test_an_adoption_that_changes_no_setting_announces_no_reboot():
    assert [*map(str, tune([pool("worker")], config(**STATIC, **OPTION)).actions)] == [
        "adopt KubeletConfig tuning-worker"
    ]


def test_a_pool_never_loses_the_settings_that_it_inherits():
    pools = [pool("worker"), pool("infra", "worker")]
    with pytest.raises(Refusal, match="inherits maxPods from the KubeletConfig tuning-worker"):
        tune(pools, config(maxPods=500), pool="infra")
    assert tune(pools, config(**STATIC), pool="infra").actions


@pytest.mark.parametrize(
    ("since", "existing", "kubelets"),
    [
        (LATER, config(**STATIC), None),
        (EARLIER, ours(config(**STATIC)), None),
        (LATER, ours(config(**STATIC)), {"n": {"error": "", **STATIC}}),
    ],
    ids=["another's config", "degraded before our write", "our settings run everywhere"],
)
def test_a_degraded_pool_takes_no_change(since, existing, kubelets):
    with pytest.raises(Refusal, match="degraded already: stuck"):
        tune([pool("worker", degraded_since=since)], existing, kubelets=kubelets, topology_manager_scope="pod")


def test_what_degraded_the_pool_can_be_corrected_more_than_once():
    down = {"n": {"error": "the node is not ready"}}
    degraded = [pool("worker", degraded_since=LATER)]
    (first,) = tune(degraded, ours(config(**STATIC)), kubelets=down, topology_manager_scope="pod").actions
    written = ours(first.wanted)
    written["metadata"]["managedFields"][0]["time"] = "2026-01-04T00:00:00Z"
    assert tune(degraded, written, kubelets=down, cpu_manager_policy="none").actions
    assert not tune([pool("worker")], written, topology_manager_scope="pod").actions


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        (
            {"cpu_manager_policy": "none", "cpu_manager_policy_options": ["full-pcpus-only"]},
            "needs cpu_manager_policy static",
        ),
        ({"cpu_manager_policy_options": ["full-cpus-only"]}, "did you mean 'full-pcpus-only'"),
        (
            {"cpu_manager_policy_options": ["align-by-socket"], "topology_manager_policy": "single-numa-node"},
            "does not go with",
        ),
        (
            {"cpu_manager_policy_options": ["distribute-cpus-across-cores", "full-pcpus-only"]},
            "does not go with full-pcpus-only",
        ),
        ({"reserved_cpus": "3-1"}, "such as 0,1 or 0-3"),
        ({"reserved_cpus": "0,,1"}, "such as 0,1 or 0-3"),
    ],
)
def test_a_combination_that_would_stop_the_kubelets_is_refused(given, complaint):
    defaults = {name: option.get("default") for name, option in tuning.TuningStep.options.items()}
    with pytest.raises(InvalidInput, match=complaint):
        settings_of({**defaults, "cpu_manager_policy": "static", **given})


def test_the_rollout_is_over_when_the_pool_is_updated_and_the_kubelets_agree():
    written = ours(tune([pool("worker")]).actions[0].wanted)
    updating = merged(pool("worker"), {"status": {"machineCount": 3, "updatedMachineCount": 1}})
    assert tune([updating], written).waiting_for == "the pool worker: 1 of 3 nodes are updated"
    assert tune([merged(updating, {"spec": {"paused": True}})], written).paused
    behind = {"n": {**STATIC, "cpuManagerPolicy": "none"}}
    assert tune([pool("worker")], written, kubelets=behind).waiting_for == "the kubelets of n to run with it"
    assert tune([pool("worker")], written, kubelets={"n": STATIC}).is_done
    with pytest.raises(DaytwoError, match="the pool worker is degraded: stuck"):
        tune([pool("worker", degraded_since=LATER)], written)
