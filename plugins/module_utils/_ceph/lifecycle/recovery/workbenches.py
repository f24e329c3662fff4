"""A workbench is a Job whose pod only waits, at one place: a node, an OSD's claim or a monitor's claim.

The recovery's programs run in it, and leave their notes there.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from ...._core.objects import Json, annotation, merged
from ...._engine.actions import Create, Delete
from ...._engine.context import Context
from ...._engine.plan import Action, Plan
from ...._engine.probes import Phase, observe_probe, probe_job
from ...._kube.api_types import POD
from ...._kube.live import Live
from ...._kube.ownership import part_of
from ...._kube.workloads import selects
from ...model.cluster import Cluster
from ...osd import device_sets
from ...osd.device_sets import ClusterWithClaims
from ...osd.disks import jobs
from ...pods import containers, metadata, templates
from ...pods.mounts import Mount, claim_mount, empty_dir_mount, host_mount
from ...programs.disk_encryption import KEY_FILE
from ...programs.recovery import workbench as program
from . import calls

PART = "workbench"
_APP = "rook-ceph-workbench"
_MONITORS_CLAIM = "rook-ceph-mon-"
# So that a privileged pod does not stay for ever after a run that was given up.
_IDLE = 'trap "exit 0" TERM; sleep 86400 & wait'
_IN_MEMORY = {"emptyDir": {"medium": "Memory"}}
_EXECS_AT_ONCE = 8
_SECONDS_TO_READ_NOTES = 60


@dataclass(frozen=True)
class Workbench:
    job: Json
    phase: Phase
    pod: Json = field(default_factory=dict, repr=False)
    # What the programs have found so far, by subject. They hold keys.
    notes: Json = field(default_factory=dict, repr=False)


def monitor_on(place: str) -> str:
    """The name of the monitor whose claim this place is. Empty for any other place."""
    claim = device_sets.claim_at(place)
    return claim.removeprefix(_MONITORS_CLAIM) if is_monitors_claim(claim) else ""


def is_monitors_claim(claim: str) -> bool:
    return claim.startswith(_MONITORS_CLAIM) and claim.removeprefix(_MONITORS_CLAIM).isalpha()


def job(cluster: ClusterWithClaims, place: str) -> Json:
    """It is on the pod network whatever the spec says, so that nothing else can reach its private monitor."""
    claim = device_sets.claim_at(place)
    is_osds_claim = bool(claim) and not monitor_on(place)
    mounts = _mounts(cluster, place)
    resources = containers.resources_of(cluster, "prepareosd")
    container = containers.ceph_container(cluster, PART, ["sh", "-c", _IDLE], mounts, resources, privileged=True)
    labels = metadata.common_labels(cluster, _APP, PART)
    pod = templates.pod_template(
        cluster,
        "prepareosd",
        labels,
        [container],
        mounts,
        hostname="" if claim else cluster.nodes[place].hostname,
        placed_like="mon",
        own_placement=device_sets.placement(cluster, claim, "osd") if is_osds_claim else None,
    )
    if is_osds_claim:
        pod = device_sets.attach(cluster, claim, list(device_sets.claims_of_osd(cluster.claims, claim)), pod)
    # It has to run where the data is, whatever other pods or taints are there.
    pod["spec"].get("affinity", {}).pop("podAntiAffinity", None)
    pod["spec"].pop("topologySpreadConstraints", None)
    if not claim:
        pod["spec"]["tolerations"] = [{"operator": "Exists"}]
    body = probe_job(cluster.ref.namespace, jobs.name_for(_APP, place), pod)
    return merged(body, {"metadata": {"annotations": {jobs.PLACE: place}}})


def _mounts(cluster: Cluster, place: str) -> list[Mount]:
    claim = device_sets.claim_at(place)
    mounts = [
        empty_dir_mount("work", str(program.WORK)),
        ("memory", str(program.MEMORY), _IN_MEMORY),
        ("disk-key", KEY_FILE.rpartition("/")[0], _IN_MEMORY),
    ]
    if monitor_on(place):
        return [*mounts, claim_mount("data", str(program.DATA), claim)]
    if not claim:
        mounts.append(host_mount("data", str(program.DATA), cluster.spec.data_dir_host_path))
    return [*mounts, *jobs.device_mounts(claim)]


def observe(cluster: Cluster, live: Live) -> dict[str, Workbench]:
    """The workbenches by place."""
    bodies = [body for body in cluster.existing.values() if part_of(body) == PART]
    pods = live.owned(cluster.ref, POD).values() if bodies else ()

    def read(body: Json) -> Workbench:
        phase = phases[annotation(body, jobs.PLACE)]
        if phase is not Phase.RUNNING:
            return Workbench(body, phase)
        pod = next(pod for pod in pods if selects(body, pod))
        return Workbench(body, phase, pod, calls.call(live.client, pod, program.notes, {}, _SECONDS_TO_READ_NOTES))

    phases = {annotation(body, jobs.PLACE): observe_probe(body, live).phase for body in bodies}
    # Until all run, nothing is done with their notes.
    if Phase.PENDING in phases.values():
        return {place: Workbench(body, phase) for body, (place, phase) in zip(bodies, phases.items(), strict=True)}
    with ThreadPoolExecutor(_EXECS_AT_ONCE) as pool:
        return dict(zip(phases, pool.map(read, bodies), strict=True))


def set_up(cluster: ClusterWithClaims, places: Sequence[str], benches: Mapping[str, Workbench]) -> Plan:
    """Plans until each of these places has a workbench that runs, and no other place has one."""
    actions: list[Action] = []
    for place, bench in benches.items():
        if place not in places or bench.phase not in (Phase.PENDING, Phase.RUNNING):
            actions.append(Delete.of(bench.job, "out of date"))
    actions += [Create.of(job(cluster, place), f"to read {place}") for place in places if place not in benches]
    starting = [bench.job for bench in benches.values() if bench.phase is Phase.PENDING]
    waiting_for = f"{len(starting)} pods that read the nodes and claims to start" if starting else ""
    return Plan(actions=actions, waiting_for=waiting_for, watch=starting)


def clear_away(benches: Mapping[str, Workbench]) -> list[Action]:
    return [Delete.of(bench.job, "finished") for bench in benches.values()]


@dataclass(frozen=True)
class Call:
    pod: Json = field(repr=False)
    function: Callable[..., Any]
    arguments: Json = field(repr=False)

    def make(self, context: Context) -> Any:
        return calls.call(context.client, self.pod, self.function, self.arguments, context.params["wait_timeout"])


@dataclass(frozen=True)
class Read(Action):
    """Has workbenches read something, side by side. What they find is in their notes at the next look."""

    calls: Sequence[Call]

    def perform(self, context: Context) -> None:
        context.client.before_write()
        with ThreadPoolExecutor(_EXECS_AT_ONCE) as pool:
            list(pool.map(lambda call: call.make(context), self.calls))
