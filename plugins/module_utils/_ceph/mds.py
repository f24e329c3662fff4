"""A file system's metadata servers, and the procedure by which they change version."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from .._core.objects import Json, labels_of
from .._engine.actions import Delete
from .._engine.plan import Action, Plan, in_turn
from .._kube.api_types import POD
from .._kube.live import Live
from .._kube.pod_specs import quantity
from .._kube.workloads import is_terminating
from . import names, pods, rolling, service_pods
from .admin import Reply, Tell, mon
from .cluster import Cluster
from .report import Report
from .spec_filesystem import MetadataServer

CAPS = {"mon": "allow profile mds", "osd": "allow *", "mds": "allow", "mgr": "allow profile mds"}
LABEL = "rook_file_system"


def daemon_ids(filesystem: str, spec: MetadataServer) -> list[str]:
    return [f"{filesystem}-{names.letters(index)}" for index in range(spec.active_count * (1 + spec.active_standby))]


def deployed(cluster: Cluster, filesystem: str) -> dict[str, Json]:
    return {name: body for name, body in cluster.daemons("mds").items() if labels_of(body).get(LABEL) == filesystem}


def objects_of(cluster: Cluster, filesystem: str) -> list[Json]:
    return [*service_pods.existing_budgets(cluster, "mds", filesystem), *deployed(cluster, filesystem).values()]


def deployment(cluster: Cluster, filesystem: str, spec: MetadataServer, daemon_id: str) -> Json:
    data: pods.Mount = ("ceph-daemon-data", f"/var/lib/ceph/mds/ceph-{daemon_id}", {"emptyDir": {}})
    mounts = [
        *pods.DAEMON,
        pods.keyring_mount(service_pods.keyring_name("mds", daemon_id)),
        data,
    ]
    arguments = [f"--keyring={pods.KEYRING_PATH}", f"--mds-join-fs={filesystem}"]
    if cluster.binds_to_pod_address("mds", cluster.spec.network.on_host):
        arguments.append("--public-addr=$(ROOK_POD_IP)")
    limit, request = (
        float(quantity(side.get("memory")) or 0) for side in (spec.resources.limits, spec.resources.requests)
    )
    if cache := int(limit * spec.cache_memory_limit_factor or request * spec.cache_memory_request_factor):
        arguments.append(f"--mds-cache-memory-limit={cache}")
    probes = {"startupProbe": spec.startup_probe, "livenessProbe": spec.liveness_probe}
    container = pods.daemon_container(cluster, "mds", daemon_id, arguments, mounts, spec.resources, probes=probes)
    labels = pods.daemon_labels(cluster, "mds", daemon_id) | {
        LABEL: filesystem,
        "app.kubernetes.io/part-of": filesystem,
    }
    pod = service_pods.template(cluster, "mds", spec, labels, container, mounts, cluster.spec.network.on_host)
    return service_pods.deployment(cluster, "mds", daemon_id, spec, pod)


def stopping_pods(cluster: Cluster, live: Live) -> list[str]:
    """The daemons whose pods are being deleted, on nodes that still run them."""
    return [
        labels_of(pod)[names.DAEMON_ID]
        for pod in live.owned(cluster.ref, POD).values()
        if labels_of(pod).get(names.DAEMON_TYPE) == "mds" and is_terminating(pod)
        if (node := cluster.nodes.get(pod["spec"].get("nodeName", ""))) and node.ready
    ]


def departed(cluster: Cluster) -> list[str]:
    """Standbys of ours that have no Deployment. Ceph can list one long after its end."""
    standbys = [each["name"] for each in (cluster.report or Report()).mds_map.get("standbys", ())]
    ours = [name for name in standbys if cluster.get("Secret", service_pods.keyring_name("mds", name))]
    return [name for name in ours if name not in cluster.daemons("mds")]


def _fleet(cluster: Cluster, filesystem: str, spec: MetadataServer) -> rolling.Fleet:
    states = (cluster.report or Report()).mds_states
    wanted = {name: deployment(cluster, filesystem, spec, name) for name in daemon_ids(filesystem, spec)}
    # One that is replaying is not down, and must not be restarted as if it were.
    return rolling.sort_fleet(cluster, "mds", wanted, states.__contains__)


def questions(cluster: Cluster, filesystem: str, spec: MetadataServer) -> dict[str, Json]:
    """With no standby, Ceph never agrees, and clients pause while the daemon restarts."""
    following = next(iter(_fleet(cluster, filesystem, spec).restarts), None)
    return {f"stop {following}": mon("mds ok-to-stop", ids=[following])} if following and spec.active_standby else {}


def plan(cluster: Cluster, filesystem: str, spec: MetadataServer, answers: Mapping[str, Reply]) -> Plan:
    report, wanted = cluster.report or Report(), daemon_ids(filesystem, spec)
    mds_map, fleet = report.filesystems.get(filesystem, {}), _fleet(cluster, filesystem, spec)
    keys = [
        action
        for name in wanted
        for action in service_pods.key(cluster, service_pods.keyring_name("mds", name), f"mds.{name}", CAPS)
    ]
    # Ranks of different versions must not meet. The spec holds the settings to return to, so a crash loses nothing.
    old = set(rolling.outdated(cluster, "mds")) & fleet.restarts.keys()
    is_its_turn = not rolling.behind(cluster, "mds") and rolling.allowance(cluster, "mds") != 0
    is_last_one_starting = bool(fleet.unsettled) and mds_map.get("max_mds") == 1 and not _follows_journal(mds_map)
    reduced = bool(old) and is_its_turn
    usual = _settings(cluster, filesystem, mds_map, spec.active_count, spec.active_standby)
    ranks = 1 if reduced else mds_map.get("max_mds", 1) if is_last_one_starting else spec.active_count
    active = sum(each["state"] == "up:active" for each in mds_map.get("info", {}).values())
    is_steady = active == len(mds_map.get("up", ())) == len(mds_map.get("in", ())) == ranks
    unsteady = "" if is_steady else f"the file system {filesystem} to have {ranks} active ranks ({active} now)"

    def next_batch() -> tuple[list[str], str]:
        name = next(iter(fleet.restarts))
        reply = answers.get(f"stop {name}")
        if unsteady or (reply and reply.code and rolling.heeds_ok_to_stop(cluster)):
            return [], unsteady or f"mds.{name} to be safe to stop ({reply and reply.message})"
        return [name], ""

    surplus = [
        Delete.of(body, "no longer wanted")
        for name, body in deployed(cluster, filesystem).items()
        if name not in wanted
    ]
    reduction = _settings(cluster, filesystem, mds_map, 1, False) if reduced else []
    rolled = rolling.roll(cluster, fleet, next_batch)
    if rolled.paused:
        return rolled
    if reduced and _serves_several_ranks(mds_map):
        # The reduction makes daemons respawn. They look down, yet must not come back new while old ranks remain.
        rolled = Plan(later=fleet.foreseen, waiting_for=unsteady, warnings=rolled.warnings)
    if old and not is_its_turn and rolling.allowance(cluster, "mds") != 0:
        restoring = _settings(cluster, filesystem, {"max_mds": 1}, spec.active_count, spec.active_standby)
        rolled = replace(rolled, later=[*_settings(cluster, filesystem, mds_map, 1, False), *rolled.later, *restoring])
    if reduction:
        usual = _settings(cluster, filesystem, {"max_mds": 1}, spec.active_count, spec.active_standby)
    steady = Plan(waiting_for=unsteady, watch=list(deployed(cluster, filesystem).values()))
    budget = service_pods.budget(cluster, "mds", filesystem, {LABEL: filesystem}, len(wanted))
    return in_turn([*keys, *budget], reduction, rolled, usual, steady, surplus)


def _serves_several_ranks(mds_map: Json) -> bool:
    is_lagging = any("laggy_since" in each for each in mds_map.get("info", {}).values())
    return len(mds_map.get("up", ())) == len(mds_map.get("in", ())) > 1 and not is_lagging


def _follows_journal(mds_map: Json) -> bool:
    return bool(mds_map.get("flags_state", {}).get("allow_standby_replay"))


def _settings(cluster: Cluster, filesystem: str, mds_map: Json, ranks: int, follows_journal: bool) -> list[Action]:
    current = {"allow_standby_replay": _follows_journal(mds_map), "max_mds": mds_map.get("max_mds", 1)}
    wanted = {"allow_standby_replay": follows_journal, "max_mds": ranks}
    return [
        Tell(
            "set",
            f"{name} of the file system {filesystem} to {str(value).lower()}",
            "",
            cluster.admin,
            [mon("fs set", fs_name=filesystem, var=name, val=str(value).lower(), yes_i_really_mean_it=True)],
        )
        for name, value in wanted.items()
        if current[name] != value
    ]
