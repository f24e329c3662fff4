"""Destroying a stopped cluster's data, on Rook's `cleanupPolicy` confirmation alone."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from .._core.errors import Refusal
from .._core.objects import Json, Ref
from .._engine.actions import Create, Delete, Fail
from .._engine.converge import applies
from .._engine.plan import Action, Plan
from .._engine.probes import Phase, Probe, probe_job
from . import device_sets, identity, osd_objects, pods, surveys
from .cluster import Cluster
from .spec_cleanup import Sanitize

PART = "wipe"


def _job(cluster: Cluster, place: str, how: Sanitize) -> Json:
    folder = pods.host_mount("data", "/host", cluster.spec.data_dir_host_path)
    stacked = surveys.stored_surveys(cluster).get(place, surveys.Survey()).stacked_osds(cluster.admin.identity.fsid)
    command = pods.program(
        "disks", "wipe", how.method, how.data_source, str(how.iteration), *map(pods.literal, stacked)
    )
    labels = pods.labels(cluster, "rook-ceph-cleanup", PART)
    pod = osd_objects.job_pod(cluster, place, "wipe", command, [folder] if place in cluster.nodes else [], labels)
    pod["spec"].pop("affinity", None)
    pod["spec"].pop("topologySpreadConstraints", None)
    pod["spec"]["tolerations"] = [{"operator": "Exists"}]
    pod["spec"]["containers"][0]["env"] = pods.ENVIRONMENT[:1]  # the other Secrets may be gone
    return probe_job(cluster.ref.namespace, osd_objects.job_name("cluster-cleanup-job", place), pod)


def plan(cluster: Cluster, how: Sanitize, jobs: Mapping[Ref, Probe], claims: Collection[str]) -> Plan:
    wiped = cluster.record.get("wiped", [])
    used = {*surveys.stored_surveys(cluster), *(monitor.node for monitor in cluster.monitors)}
    places = [
        each for each in sorted(used - set(wiped)) if each in cluster.nodes or device_sets.claim_at(each) in claims
    ]
    if down := [each for each in places if each in cluster.nodes and not cluster.nodes[each].ready]:
        raise Refusal(
            f"{', '.join(down)} cannot be wiped while down, so the keys stay. Bring it back, or delete its Node"
        )
    actions: list[Action] = applies([identity.programs(cluster)], cluster.existing) if places else []
    done, running = [], []
    for place in places:
        job = _job(cluster, place, how)
        if not (probe := jobs.get(Ref.of(job))):
            actions.append(Create("wipe", f"this cluster's disks and folders on {place}", how.method, job))
        elif probe.phase is Phase.SUCCEEDED:
            done.append(place)
        elif probe.phase in (Phase.PENDING, Phase.RUNNING):
            running.append(probe.job)
        else:
            failure = (
                [Fail.because(f"wiping {place} failed:\n{probe.last_lines}")] if probe.phase is Phase.FAILED else []
            )
            actions += [Delete.of(probe.job, "cut short"), *failure]
    actions += cluster.record.remember("which nodes are wiped", wiped=[*wiped, *done] or None)
    return Plan(actions=actions, waiting_for=f"{len(running)} nodes to be wiped" if running else "", watch=running)
