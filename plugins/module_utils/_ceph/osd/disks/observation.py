"""Observing the disks: the Jobs that work on them, and fresh surveys through the OSDs' pods."""

from __future__ import annotations

from dataclasses import replace
from typing import TypeVar

from ...._core.objects import Json, annotation, dig, labels_of
from ...._engine.context import Context
from ...._engine.probes import Probe, observe_probe
from ...._kube.api_types import POD
from ...._kube.live import Live
from ...._kube.ownership import part_of
from ...._kube.workloads import is_terminating, pod_is_ready
from ... import names
from ...model.cluster import Cluster
from ...model.daemon_pods import pods_of
from .. import device_sets
from ..placement import UUID
from . import jobs, surveys
from .filter_matches import observe_matches
from .state import ClusterWithDisks
from .surveys import Survey

State = TypeVar("State", bound=ClusterWithDisks)


def observe_jobs(cluster: Cluster, live: Live) -> dict[str, Probe]:
    """The Jobs that survey or prepare disks, by place."""
    by_place = {}
    for ref, body in cluster.existing.items():
        if ref.kind == "Job" and part_of(body) == jobs.PART:
            by_place[annotation(body, jobs.PLACE)] = observe_probe(body, live)
    return by_place


def observe_closing_jobs(cluster: Cluster, live: Live) -> dict[str, Probe]:
    """The Jobs that close the volumes of stopped OSDs, by the OSD's uuid."""
    by_uuid = {}
    for ref, body in cluster.existing.items():
        if ref.kind == "Job" and part_of(body) == jobs.CLOSING_PART:
            by_uuid[annotation(body, UUID)] = observe_probe(body, live)
    return by_uuid


def observe_osds_with_a_pod(cluster: Cluster, live: Live) -> frozenset[int]:
    all_labels = [labels_of(pod) for pod in pods_of(cluster, live)]
    return frozenset(int(labels[names.DAEMON_ID]) for labels in all_labels if labels.get(names.DAEMON_TYPE) == "osd")


def observe_pods_of_deleted_jobs(cluster: Cluster, live: Live) -> tuple[Json, ...]:
    """The pods that are being deleted with their Job, and whose program still runs."""
    job_pods = [pod for pod in live.owned(cluster.ref, POD).values() if part_of(pod) == jobs.PART]
    return tuple(pod for pod in job_pods if is_terminating(pod) and _is_running(pod, cluster))


def _is_running(pod: Json, cluster: Cluster) -> bool:
    node = cluster.nodes.get(pod["spec"].get("nodeName", ""))
    if not node or not node.ready:
        return False
    containers = dig(pod, "status", "containerStatuses", default=())
    return not any(dig(container, "state", "terminated") for container in containers)


def with_fresh_surveys(cluster: State, live: Live, context: Context) -> State:
    """Adds the fresh surveys, and what the device filters match in every survey."""
    fresh = fresh_surveys(cluster, live, context)
    surveyed = [*fresh.items(), *cluster.stored.items()]
    matches = observe_matches((cluster.selection_at(place), survey.disks) for place, survey in surveyed)
    return replace(cluster, fresh=fresh, filter_matches=matches)


def fresh_surveys(cluster: ClusterWithDisks, live: Live, context: Context) -> dict[str, Survey]:
    """Surveys every node on which an OSD's pod runs, once per task. A disk's name can change at any time."""
    outputs = _outputs_of_this_task(cluster, context)
    due = _nodes_to_survey(cluster) - outputs.keys()
    if due and cluster.report:
        osd_pods = _ready_osd_pods(cluster, live, due)
        listed = {node: cluster.listed_devices(node) for node in osd_pods}
        outputs.update(surveys.survey_through(live.client, osd_pods, listed))

    by_node = {}
    for node, output in outputs.items():
        survey = Survey.in_output(output) if node in cluster.nodes else None
        if survey:
            by_node[node] = survey
    return by_node


def _outputs_of_this_task(cluster: ClusterWithDisks, context: Context) -> dict[str, str]:
    """The task's own store of outputs by node, from which those of nodes that have since rebooted are dropped."""
    outputs: dict[str, str] = context.scratch.setdefault(f"surveys {cluster.ref}", {})
    boots = context.scratch.setdefault(f"boots {cluster.ref}", {})
    for name, node in cluster.nodes.items():
        if boots.get(name) != node.boot_id:
            outputs.pop(name, None)
        boots[name] = node.boot_id
    return outputs


def _nodes_to_survey(cluster: ClusterWithDisks) -> set[str]:
    nodes = {*cluster.selections, *cluster.deployed_by_node} & cluster.nodes.keys()
    # A Job has the disks to itself, and what it found in this task stands.
    surveyed_by_a_job = {place for place, survey in cluster.stored.items() if survey.task == cluster.task}
    return nodes - cluster.jobs.keys() - surveyed_by_a_job


def _ready_osd_pods(cluster: ClusterWithDisks, live: Live, nodes: set[str]) -> dict[str, Json]:
    """One pod on each of these nodes that has one. The pod of an OSD on a claim does not see the node's disks."""
    by_node = {}
    for pod in live.owned(cluster.ref, POD).values():
        labels = labels_of(pod)
        is_osd_on_a_disk = labels.get(names.DAEMON_TYPE) == "osd" and device_sets.CLAIM_LABEL not in labels
        if is_osd_on_a_disk and pod_is_ready(pod) and pod["spec"]["nodeName"] in nodes:
            by_node[pod["spec"]["nodeName"]] = pod
    return by_node
