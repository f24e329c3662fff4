"""A cluster's fsid and first keys: stored before first use, and never made again."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, replace

from .._core.objects import Json, Ref, encoded, merged, present
from .._core.resources import Resource
from .._engine import holds
from .._engine.actions import Apply, Create, Delete, Fail
from .._engine.context import Context
from .._engine.converge import applies
from .._engine.plan import Action, Plan
from .._engine.probes import Phase, Probe, observe_probe, probe_job, short_name
from .._engine.record import record_secret
from .._kube import drift
from .._kube.api_types import CONFIG_MAP
from .._kube.live import Live
from .._kube.ownership import as_ordinary, owner_labels, part_of
from .._kube.scheduling import Node
from . import names, openshift, pods, protection
from .cluster import Cluster, Site, observe_cluster
from .keys import ADMIN_CAPS, MONITORS, UNBORN, keyring, new_identity
from .placement import candidates
from .programs import (
    block_devices,
    bluestore_labels,
    crash_post,
    daemon_probe,
    disk_commands,
    disk_preparation,
    disk_survey,
    disk_wipe,
    disks,
    manager_role,
    monitor_store,
    osd_activation,
    recovery_watcher,
)
from .spec import CephClusterSpec
from .step import ClusterStep, accept, held_back

PART = "identity"
_SEARCH = "rook-ceph-find-mon-data"
# It fails for a monitor's folder that it cannot read, which a pattern would pass over.
_LIST_STORES = (
    "cd /host && echo found: && "
    "find . -mindepth 1 -maxdepth 3 ! -path './mon-*' -prune -o -path './*/data/store.db' -printf '%P\\n'"
)


@dataclass(frozen=True, kw_only=True)
class IdentityState(Cluster):
    searches: Mapping[Ref, Probe]
    has_override: bool
    lacks_openshift_grant: bool = False


class IdentityStep(ClusterStep[IdentityState]):
    poll_seconds = 0.2

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> IdentityState:
        cluster = observe_cluster(resource, live, context, ask_ceph=False)
        jobs = {ref: body for ref, body in cluster.existing.items() if ref.kind == "Job" and part_of(body) == PART}
        return IdentityState(
            **cluster.as_fields(),
            searches={ref: observe_probe(job, live) for ref, job in jobs.items()},
            has_override=bool(live.given(CONFIG_MAP, resource.namespace, names.OVERRIDE)),
            lacks_openshift_grant=openshift.lacks_grant(resource.namespace, live),
        )

    def plan(self, cluster: IdentityState) -> Plan:
        derived = _derived(cluster)
        grant = openshift.grant(cluster) if cluster.lacks_openshift_grant else []
        finished = [Delete.of(probe.job, "finished") for probe in cluster.searches.values()]
        if cluster.identity:
            details = {"fsid": cluster.identity.fsid}
            holding = holds.hold(body for body in cluster.existing.values() if protection.is_vital(body))
            return held_back(cluster, [*accept(cluster), *holding, *grant, *derived], "release") or Plan(
                actions=[*holding, *grant, *derived, *finished],
                warnings=protection.about_deleted_secrets(cluster.existing.values()),
                details=details,
            )
        holding = holds.hold([record_secret(cluster.ref)])
        birth = [*accept(cluster), *_first_generation(cluster), *holding, _create_identity(cluster)]
        wanted = {node.name: _search_job(cluster, node) for node in candidates(cluster, "mon")}
        probes = {node: cluster.searches.get(Ref.of(job)) for node, job in wanted.items()}
        starts = grant + [
            Create.of(wanted[node], "to look for old monitor data") for node, probe in probes.items() if not probe
        ]
        if waiting := held_back(cluster, [*starts, *birth, *derived], "release"):
            return waiting
        started = {node: probe for node, probe in probes.items() if probe}
        restarts = [
            Delete.of(probe.job, "out of date")
            for node, probe in started.items()
            if probe.phase is Phase.LOST or not probe.answers(wanted[node])
        ]
        running = [probe.job for probe in started.values() if probe.phase in (Phase.PENDING, Phase.RUNNING)]
        if starts or restarts or running:
            return Plan(
                actions=[*starts, *restarts],
                later=[*birth, *derived],
                waiting_for=f"{len(running)} nodes to be searched for old monitor data",
                unverified="that no node holds an earlier cluster's monitor data",
                watch=running,
            )
        if problem := _search_problem(cluster, started):
            return Plan(actions=[*finished, Fail.because(problem)])
        return Plan(actions=birth, later=derived)


def _search_problem(cluster: Cluster, searches: Mapping[str, Probe]) -> str:
    folder = cluster.spec.data_dir_host_path
    for node, probe in searches.items():
        if probe.phase is Phase.FAILED:
            return f"cannot read {folder} on {node}:\n{probe.last_lines}"
    stores = {node: probe.output.split()[1:] for node, probe in searches.items()}
    found = [f"{node}:{folder}/{store.partition('/')[0]}" for node in stores for store in stores[node]]
    if not found:
        return ""
    return (
        f"there is monitor data in {', '.join(found)}, but no Secret {names.IDENTITY} with its keys. To get that "
        "cluster back, restore its Secrets. For a new one, move those folders or choose another dataDirHostPath"
    )


def _search_job(cluster: Cluster, node: Node) -> Json:
    mounts = [pods.host_mount("data", "/host", cluster.spec.data_dir_host_path)]
    container = pods.container(
        cluster, "search", ["sh", "-c", _LIST_STORES], mounts, pods.resources_of(cluster, "cmdreporter")
    )
    container["volumeMounts"][0]["readOnly"] = True
    labels = pods.labels(cluster, _SEARCH, PART)
    template = pods.template(
        cluster, "cmdreporter", labels, [container], mounts, hostname=node.hostname, placed_like="mon"
    )
    template["spec"].pop("affinity", None)
    return probe_job(cluster.ref.namespace, short_name(_SEARCH, node.name), template)


def with_cluster_metadata(cluster: Cluster, body: Json) -> Json:
    given = {
        "labels": cluster.spec.labels.get("clusterMetadata"),
        "annotations": cluster.spec.annotations.get("clusterMetadata"),
    }
    return merged({"metadata": present(given)}, body)


def _first_generation(cluster: Cluster) -> list[Action]:
    """New keys need no rotation, whatever generation the spec has reached. As in Rook, the first is 1."""
    generation = max(cluster.spec.security.cephx.daemon.wanted_generation, 1)
    return cluster.record.remember("the generation of the first keys", daemon_key_generation=generation)


def _create_identity(cluster: Cluster) -> Action:
    secret, release = with_cluster_metadata(cluster, pods.key_secret(cluster, names.IDENTITY)), cluster.release
    return Create.of(
        holds.held(secret), "the fsid and first keys", lambda: new_identity(release.version) if release else {}
    )


def programs(site: Site) -> Json:
    """Outside the pods' templates, so that a new release of this collection restarts nothing."""
    for_daemons = (crash_post, daemon_probe, manager_role, monitor_store, recovery_watcher)
    for_disks = (disks, disk_commands, disk_survey, disk_preparation, osd_activation, disk_wipe)
    shared = (block_devices, bluestore_labels)
    sources = {
        f"{each.__name__.rpartition('.')[2]}.py": inspect.getsource(each)
        for each in (*for_daemons, *for_disks, *shared)
    }
    return CONFIG_MAP.build(site.ref.namespace, names.PROGRAMS, owner_labels(site.ref, PART), data=sources)


def keyrings(cluster: Cluster) -> list[Json]:
    """The identity's keys in the form that pods mount."""
    identity = cluster.identity or UNBORN
    admin = keyring(identity.user, identity.admin_key, ADMIN_CAPS)
    monitors = keyring(MONITORS, identity.monitor_key, {"mon": "allow *"}) + admin
    return [
        with_cluster_metadata(cluster, pods.key_secret(cluster, names.ADMIN_KEYRING, data=encoded({"keyring": admin}))),
        pods.key_secret(cluster, names.MONITOR_KEYRING, data=encoded({"keyring": monitors})),
    ]


def _derived(cluster: IdentityState) -> list[Action]:
    wanted = keyrings(cluster)
    stored = cluster.get("Secret", names.IDENTITY)
    metadata = with_cluster_metadata(cluster, pods.key_secret(cluster, names.IDENTITY))
    if stored and not drift.holds_values(stored, metadata):
        wanted.append(metadata)  # without `data`, so that the keys themselves are never applied
    actions = applies(wanted, cluster.existing)
    actions += [
        replace(each, shows_diff=False)
        for each in applies([programs(cluster)], cluster.existing)
        if isinstance(each, Apply)
    ]
    if not cluster.has_override:
        actions.append(
            Create.of(
                as_ordinary(CONFIG_MAP.build(cluster.ref.namespace, names.OVERRIDE, data={"config": cluster.override}))
            )
        )
    return actions
