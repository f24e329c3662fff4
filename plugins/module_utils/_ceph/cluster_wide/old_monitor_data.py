"""The search of the nodes for an earlier cluster's monitor data, which new keys would not open."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from ..._core.objects import Json, Ref
from ..._engine.actions import Create, Delete
from ..._engine.plan import Action
from ..._engine.probes import Phase, Probe, probe_job, short_name
from ..._kube.scheduling import Node
from .. import names
from ..model.cluster import Cluster
from ..pods.containers import ceph_container, resources_of
from ..pods.metadata import common_labels
from ..pods.mounts import host_mount
from ..pods.placement import candidates
from ..pods.templates import pod_template

_APP = "rook-ceph-find-mon-data"
# It prints "found:", and then the path of each store. It fails for a monitor's folder that it cannot read, which a
# pattern would pass over.
_LIST_STORES = (
    "cd /host && echo found: && "
    "find . -mindepth 1 -maxdepth 3 ! -path './mon-*' -prune -o -path './*/data/store.db' -printf '%P\\n'"
)


@dataclass(frozen=True)
class Search:
    """How far the search has come. There is one Job for each node that could get a monitor."""

    jobs_to_create: list[Action]
    jobs_to_delete: list[Action]
    running_jobs: list[Json]
    # The Jobs that exist, by node.
    probes: dict[str, Probe]


def search_so_far(cluster: Cluster, existing: Mapping[Ref, Probe]) -> Search:
    search = Search(jobs_to_create=[], jobs_to_delete=[], running_jobs=[], probes={})
    for node in candidates(cluster, "mon"):
        job = _job(cluster, node)
        probe = existing.get(Ref.of(job))
        if not probe:
            search.jobs_to_create.append(Create.of(job, "to look for old monitor data"))
            continue
        search.probes[node.name] = probe
        if probe.phase is Phase.LOST or not probe.answers(job):
            search.jobs_to_delete.append(Delete.of(probe.job, "out of date"))
        if probe.phase in (Phase.PENDING, Phase.RUNNING):
            search.running_jobs.append(probe.job)
    return search


def objection_to_a_new_cluster(cluster: Cluster, search: Search) -> str:
    """Says why the finished search rules out a new cluster, or "" if every node was read and has no monitor data."""
    data_dir = cluster.spec.data_dir_host_path
    folders = []
    for node, probe in search.probes.items():
        if probe.phase is Phase.FAILED:
            return f"cannot read {data_dir} on {node}:\n{probe.last_lines}"
        for store in probe.output.split()[1:]:
            monitor_folder = store.split("/")[0]
            folders.append(f"{node}:{data_dir}/{monitor_folder}")
    if not folders:
        return ""
    return (
        f"there is monitor data in {', '.join(folders)}, but no Secret {names.IDENTITY} with its keys. To get that "
        "cluster back, restore its Secrets, or with no export run ceph_recover. For a new one, move those folders or "
        "choose another dataDirHostPath"
    )


def _job(cluster: Cluster, node: Node) -> Json:
    mounts = [host_mount("data", "/host", cluster.spec.data_dir_host_path)]
    resources = resources_of(cluster, "cmdreporter")
    container = ceph_container(cluster, "search", ["sh", "-c", _LIST_STORES], mounts, resources)
    container["volumeMounts"][0]["readOnly"] = True
    labels = common_labels(cluster, _APP, names.IDENTITY_PART)
    pod = pod_template(cluster, "cmdreporter", labels, [container], mounts, hostname=node.hostname, placed_like="mon")
    pod["spec"].pop("affinity", None)
    return probe_job(cluster.ref.namespace, short_name(_APP, node.name), pod)
