"""What a recovery does next, until its first monitor can start. `next_plan` has the order."""

from __future__ import annotations

from dataclasses import replace

from ...._core.objects import Json, Ref
from ...._engine.actions import Delete, Fail, Foreseen, Patch
from ...._engine.plan import Action, Plan, in_turn
from ...._engine.record import record_secret
from ...._engine.safety import holds
from ... import names
from ...record.monitor import Monitor
from ...releases import Version
from ...step import accept
from ...upgrade.version import VersionStep
from . import evidence, first_monitor, foreign_objects, keys, losses, progress, reading, workbenches
from .evidence import Objection, Remains
from .progress import Progress, Stage
from .state import RecoveryState


def next_plan(cluster: RecoveryState) -> Plan:
    """The plan for now, with all that follows as foreseen."""
    so_far = cluster.progress or Progress()
    if so_far.stage is Stage.INSTALLED and so_far.monitor:
        plan = _hand_over(cluster, so_far, so_far.monitor)
        return replace(plan, later=[*plan.later, *_foreseen_start(cluster)], notes=so_far.losses)
    plan = _prepare(cluster)
    if plan.is_done and cluster.release:
        plan = _read_and_build(cluster, so_far, cluster.release.version)
    planned = {(action.verb, action.target) for action in plan.all_actions}
    foreseen = [each for each in _foreseen_building(cluster, so_far) if (each.verb, each.target) not in planned]
    return replace(
        plan,
        later=[*plan.later, *foreseen, *_foreseen_start(cluster)],
        notes=so_far.losses or losses.foreseen(cluster),
        unverified="what the nodes hold, and so whether a store is copied or one is rebuilt from the OSDs",
    )


# Before anything is read


def _prepare(cluster: RecoveryState) -> Plan:
    beginning = [] if cluster.progress else [progress.store(cluster, "that a recovery has begun", Progress())]
    pods = len(cluster.daemon_pods)
    return in_turn(
        VersionStep().plan(cluster.image_probe) if cluster.image_probe else Plan(),
        beginning,
        [_stop(deployment) for deployment in _deployments_to_stop(cluster)],
        Plan(waiting_for=f"{pods} pods to stop" if pods else ""),
        workbenches.set_up(cluster, cluster.places, cluster.benches),
    )


def _deployments_to_stop(cluster: RecoveryState) -> list[Json]:
    """All that were told at their start where the monitors are."""
    watcher = cluster.get("Deployment", names.RECOVERY_WATCHER)
    deployments = [*cluster.all_daemons, *([watcher] if watcher else [])]
    return [deployment for deployment in deployments if deployment["spec"]["replicas"]]


def _stop(deployment: Json) -> Action:
    return replace(Patch.of(deployment, {"spec": {"replicas": 0}}, ""), verb="stop")


# From the findings to a store


def _read_and_build(cluster: RecoveryState, so_far: Progress, version: Version) -> Plan:
    if unread := [*reading.stores(cluster), *reading.labels(cluster, cluster.disk_keys)]:
        return Plan(actions=unread)
    try:
        remains = evidence.remains_of(cluster)
        if unread := _read_the_osds(cluster, remains, version):
            return Plan(actions=unread)
        evidence.require_release_that_reads_the_maps(cluster, remains.maps)
        evidence.require_every_osd(cluster, remains)
    except Objection as objection:
        return _give_up(cluster, so_far, objection)
    if not so_far.monitor:
        return Plan(actions=[_decide(cluster, remains)])
    return _build(cluster, so_far, remains, so_far.monitor, version)


def _read_the_osds(cluster: RecoveryState, remains: Remains, version: Version) -> list[Action]:
    if unread := reading.osds(cluster, remains):
        return unread
    evidence.require_stopped_osds(remains)
    if remains.maps.fsid:
        return []
    return reading.maps(cluster, remains, evidence.osd_to_rebuild_from(cluster, remains), version)


def _give_up(cluster: RecoveryState, so_far: Progress, objection: Objection) -> Plan:
    """While nothing has been decided, other runs may go on again. `apply` then starts what was stopped."""
    note = progress.stored(cluster)
    forgetting = [Delete.of(note, "nothing was decided")] if note and so_far.stage is Stage.LOOKING else []
    return Plan(actions=[*workbenches.clear_away(cluster.benches), *forgetting, Fail.because(str(objection))])


def _decide(cluster: RecoveryState, remains: Remains) -> Action:
    monitor = first_monitor.choose(cluster)
    decided = Progress(Stage.BUILDING, remains.fsid, monitor)
    return progress.store(cluster, f"that the cluster {remains.fsid} starts again from mon.{monitor.name}", decided)


def _build(cluster: RecoveryState, so_far: Progress, remains: Remains, monitor: Monitor, version: Version) -> Plan:
    plan = in_turn(
        # Before the keys: beside those, a record that knows of no quorum would let blank monitors start.
        _write_the_record(cluster),
        keys.create_identity(cluster, remains, version),
        [*keys.save_rotated_osd_keys(cluster, remains), *foreign_objects.adoptions(cluster, remains)],
        first_monitor.delete_the_old_ones(cluster, monitor),
        first_monitor.give_address(cluster, so_far, monitor),
    )
    if not plan.is_done or not cluster.identity:
        return plan
    installed = replace(
        so_far,
        stage=Stage.INSTALLED,
        fscids=remains.stores[0].fscids if remains.stores else {},
        losses=losses.found(cluster, remains),
    )
    # The new store has the flag set. The OSDs' step clears it once they are all up.
    noting = [] if remains.maps.has_noout else cluster.record.remember("that the flag noout is ours", noout=True)
    making = first_monitor.make_store(cluster, remains, monitor, cluster.identity, version)
    return Plan(actions=[*noting, making, progress.store(cluster, "that the store is in place", installed)])


def _write_the_record(cluster: RecoveryState) -> list[Action]:
    # The keys are taken to be of the spec's generation, or the next step would rotate them.
    generation = cluster.record.daemon_key_generation or max(cluster.spec.security.cephx.daemon.wanted_generation, 1)
    history = cluster.record.remember(
        "that it is no new cluster", has_had_quorum=True, daemon_key_generation=generation
    )
    writes = [*history, *accept(cluster)]
    return [*writes, *holds.hold([record_secret(cluster.ref)])] if writes else []


# Once the store is in place


def _hand_over(cluster: RecoveryState, so_far: Progress, monitor: Monitor) -> Plan:
    """Leaves the cluster as the usual steps expect one that has been stopped, and has one monitor."""
    only_monitor = cluster.record.remember(
        f"that mon.{monitor.name} is the only monitor",
        monitors=[monitor],
        monitors_named=names.index_of(monitor.name) + 1,
        sole_survivor=None,
        out_of_quorum_since=None,
        stopped_manager=None,
    )
    pods = cluster.workbench_pods
    return in_turn(
        [*only_monitor, *workbenches.clear_away(cluster.benches)],
        Plan(waiting_for=f"{pods} pods to let go of the disks" if pods else ""),
        [progress.store(cluster, "that the daemons may start", replace(so_far, stage=Stage.STARTING))],
    )


# What the plan shows of the later stages


def _foreseen_building(cluster: RecoveryState, so_far: Progress) -> list[Action]:
    actions: list[Action] = []
    if not so_far.monitor:
        actions.append(Foreseen("read", "the monitors' stores", "each from a copy"))
        actions.append(Foreseen("read", "each OSD's key and newest map", ""))
    if not cluster.identity:
        identity = Ref("Secret", cluster.ref.namespace, names.IDENTITY)
        actions.append(Foreseen("create", str(identity), "with the old fsid"))
    actions += first_monitor.delete_the_old_ones(cluster, so_far.monitor)
    name = f"mon.{so_far.monitor.name}" if so_far.monitor else "one new monitor"
    reason = "with a copy of the newest store, or else one from the OSDs' maps; the old stores stay as they are"
    actions.append(Foreseen("create", name, reason))
    actions.append(Foreseen("remove", "the active manager", "from that store's maps, as every daemon that has stopped"))
    if cluster.given_up:
        osds = names.list_daemons("osd", sorted(cluster.given_up))
        actions.append(Foreseen("mark", f"{osds} out", "", only_if="it cannot be found or read"))
    return actions


def _foreseen_start(cluster: RecoveryState) -> list[Action]:
    actions: list[Action] = [Foreseen("start", "that monitor, and new ones beside it", "")]
    if cluster.spec.mon.volume_claim_template:
        actions.append(Foreseen("replace", "that monitor", "by one on a claim"))
    services = "the pools, file systems, stores, users and buckets of the manifests"
    actions += [
        Foreseen("start", "the managers, the OSDs and all other daemons", "as apply does"),
        Foreseen("format", "each selected disk that is blank", "as apply does", only_if="there is one"),
        Foreseen("adopt", services, "and apply their specs"),
        Foreseen("delete", str(Ref("ConfigMap", cluster.ref.namespace, names.RECOVERY)), "the recovery is over"),
    ]
    if not cluster.release or cluster.release.version.has_aes256k:
        actions.append(Foreseen("rotate", "the daemons' keys", "and restart them", only_if="Ceph finds any too weak"))
    return actions
