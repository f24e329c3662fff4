"""The OSDs: one on every selected blank disk, each found again by the identity on its disk."""

from __future__ import annotations

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from .._core.errors import InvalidInput, Refusal
from .._core.objects import Json, Ref, annotation, dig, labels_of
from .._core.resources import Resource
from .._engine import holds
from .._engine.actions import Delete
from .._engine.context import Context
from .._engine.converge import applies, prunes
from .._engine.plan import Action, Plan
from .._engine.probes import observe_probe
from .._kube.api_types import POD
from .._kube.live import Live
from .._kube.ownership import part_of
from .._kube.workloads import is_terminating, pod_is_ready
from . import (
    device_sets,
    disks,
    drains,
    names,
    osd_losses,
    osd_objects,
    osd_removal,
    osd_restarts,
    protection,
    recovery_watcher,
    rolling,
    surveys,
    topology,
)
from .admin import Reply, Tell, mon
from .cluster import Cluster, observe_cluster
from .osd_objects import Seat
from .osd_restarts import Clearance
from .provisioning import Provisioning, provision
from .releases import RELEASE_NAMES
from .spec import CephClusterSpec
from .step import GATE_OPTIONS, ClusterStep, held_back
from .storage import Storage
from .surveys import Survey


@dataclass(frozen=True, kw_only=True)
class OsdState(Storage):
    clearance: Clearance = field(default_factory=Clearance)
    confirmed: frozenset[int] = frozenset()
    safe_to_destroy: Mapping[str, Reply] = field(default_factory=dict)


class OsdStep(ClusterStep[OsdState]):
    options = {
        **ClusterStep.options,
        **GATE_OPTIONS,
        "rescan_disks": {"type": "bool", "default": False},
        "remove_osds": {"type": "list", "elements": "str", "default": []},
        "confirm_wipe": {"type": "list", "elements": "str", "default": []},
    }

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> OsdState:
        cluster = observe_cluster(resource, live, context, ask_ceph=True)
        jobs = [
            body for ref, body in cluster.existing.items() if ref.kind == "Job" and part_of(body) == osd_objects.JOBS
        ]
        stored = surveys.stored_surveys(cluster)
        has_claims = cluster.spec.storage.storage_class_device_sets or any(map(device_sets.claim_at, stored))
        state = OsdState(
            **cluster.as_fields(),
            claims=device_sets.observe_claims(cluster, live) if has_claims else {},
            stored=stored,
            jobs={annotation(job, osd_objects.NODE): observe_probe(job, live) for job in jobs},
            stragglers=tuple(
                pod
                for pod in live.owned(cluster.ref, POD).values()
                if part_of(pod) == osd_objects.JOBS and is_terminating(pod) and _is_running(pod, cluster)
            ),
            task=context.scratch.setdefault("task", str(context.memory.get("attempt", secrets.token_hex(4)))),
            rescan=context.params.get("rescan_disks", False),
            confirmed_wipes=frozenset(each.strip() for each in context.params.get("confirm_wipe", ())),
            confirmed=_osd_ids(context.params.get("remove_osds", ())),
            looked_at=live.started,
        )
        state = replace(state, fresh=_fresh_surveys(state, live, context))
        if state.report and state.report.managers.available:
            questions = osd_removal.questions(state, seats(state), state.confirmed)
            replies = state.admin.ask(live.client, list(questions.values()))
            state = replace(state, safe_to_destroy=dict(zip(questions, replies, strict=True)))
        fleet = fleet_of(state)
        if state.report and state.report.managers.available and fleet.restarts and not fleet.unsettled:
            return replace(state, clearance=osd_restarts.ask_clearance(state, live.client, map(int, fleet.restarts)))
        return state

    def plan(self, cluster: OsdState) -> Plan:
        fleet = fleet_of(cluster)
        # Without Ceph's map, an OSD's disk cannot be told from a stranger's.
        work = provision(cluster) if cluster.report or not cluster.stored else Provisioning()
        places = seats(cluster)
        guards = _drain_guards(cluster, places)
        leaving = {*cluster.confirmed, *(cluster.osds_by_uuid[uuid].id for uuid in osd_removal.begun(cluster))}
        losses = osd_losses.plan(cluster, places, leaving)
        objects = [
            *holds.hold(cluster.claims.get(seat.claim) for seat in places.values() if seat.id not in leaving),
            *drains.flags(cluster, places),
            *(recovery_watcher.key(cluster) if drains.needs_watcher(cluster, places) else []),
            *applies(guards, cluster.existing),
            *_leftovers(cluster, guards),
            *losses.actions,
        ]
        is_adding = work.waiting_for or work.later or any(action.verb != "store" for action in work.actions)
        removal = (
            Plan(later=osd_removal.foreseen(cluster, places, cluster.confirmed))
            if is_adding
            else osd_removal.plan(cluster, places, cluster.confirmed, cluster.safe_to_destroy)
        )
        unverified = work.unverified
        if not is_adding and losses.actions and (purges := osd_removal.once_out(cluster, places, leaving)):
            removal = replace(removal, later=[*removal.later, *purges])
            unverified = unverified or "whether Ceph can do without the lost OSDs at once"
        removal = replace(removal, later=[*removal.later, *_guards_that_go_with(removal, cluster, places)])
        going = {action.target for action in removal.all_actions if action.verb == "delete"}
        restarts = [restart for restart in fleet.foreseen_restarts if restart.target not in going]
        foreseen = [*work.actions, *work.later, *objects, *removal.all_actions, *fleet.at_once, *restarts]
        has_work = bool(foreseen or fleet.restarts)
        if has_work and rolling.is_beyond_the_pause(cluster, "osd"):
            return rolling.PAUSED
        if waiting := held_back(cluster, foreseen, "manager"):
            return replace(waiting, unverified=unverified or waiting.unverified)
        if has_work and (waiting := rolling.behind(cluster, "osd")):
            return waiting if waiting.paused else replace(waiting, later=foreseen, unverified=unverified)
        skipped = [f"{each['device']} on {each['node']} was skipped: it {each['reason']}" for each in work.skipped]
        # New capacity never waits for a gate.
        plan = Plan(
            actions=[*work.actions, *objects, *fleet.at_once],
            later=[*work.later, *removal.all_actions, *restarts],
            waiting_for=work.waiting_for,
            watch=work.running,
            unverified=unverified,
            warnings=[
                *work.warnings,
                *_notable(skipped, work, cluster),
                *_reclassing(cluster)[1],
                *_misplaced(cluster),
                *_fragile_release(cluster),
                *_strays(cluster, places),
                *losses.warnings,
                *_unreadable(cluster),
                *protection.about_deleted_claims(cluster.claims.values()),
            ],
            details={"osds": len(seats(cluster)), "skipped_disks": work.skipped},
        )
        if plan.actions or plan.waiting_for:
            return plan
        if not removal.is_done and (removal.actions or not fleet.unsettled):
            return replace(removal, warnings=plan.warnings, details=plan.details, later=[*removal.later, *restarts])
        if fleet.restarts and cluster.healing and (obstacle := osd_restarts.unstoppable_pool(cluster)):
            return replace(plan, later=[], warnings=[*plan.warnings, obstacle])  # there may be more to heal
        if fleet.restarts:
            osd_restarts.refuse_unstoppable_pools(cluster)
        rolled = rolling.roll(cluster, fleet, lambda: osd_restarts.next_batch(cluster, cluster.clearance))
        plan = replace(rolled, warnings=[*plan.warnings, *rolled.warnings], details=plan.details)
        plan = osd_restarts.under_noout(cluster, plan)
        if not plan.is_done:
            return plan
        if work.failures:
            raise Refusal("\n".join(work.failures))
        if cluster.selections and not seats(cluster):
            raise Refusal("\n".join(["no disk could become an OSD", *skipped, *work.warnings]))
        if not rolling.outdated(cluster, "osd") and (lagging := rolling.unreported(cluster, "osd")):
            return replace(lagging, warnings=plan.warnings, details=plan.details)
        return replace(plan, actions=[*_reclassing(cluster)[0], *_require_release(cluster), *_noting_hosts(cluster)])


def _drain_guards(cluster: Storage, places: Mapping[int, Seat]) -> list[Json]:
    watcher = recovery_watcher.objects(cluster) if drains.needs_watcher(cluster, places) else []
    return [*watcher, *drains.budget(cluster, places)]


def _guards_that_go_with(removal: Plan, cluster: Storage, places: Mapping[int, Seat]) -> list[Action]:
    """Foreseen only. They go with the other leftovers, once those OSDs have no seats."""
    purged = {action.target for action in removal.all_actions if action.verb == "purge"}
    if not purged:
        return []
    staying = {osd_id: seat for osd_id, seat in places.items() if f"osd.{osd_id}" not in purged}
    now, then = ({Ref.of(body) for body in _drain_guards(cluster, each)} for each in (places, staying))
    return [Delete.of(body, "no longer wanted") for ref, body in cluster.existing.items() if ref in now - then]


def _noting_hosts(cluster: Storage) -> list[Action]:
    """For the wipe, since a monitor that moves leaves its folder behind and a survey can be deleted."""
    noting = cluster.record.remember("which nodes hold its data", hosts=sorted(cluster.hosts) or None)
    # No cluster that is being wiped has daemons, so such marks come from an old record.
    return [*noting, *cluster.record.remember("that nothing is wiped", wiped=None, is_wiped=None)]


def _unreadable(cluster: Storage) -> list[str]:
    """Where an OSD is down, and the disk may be its own."""
    return [
        f"{disk.name} on {node} {disk.obstacle}. If it is the disk of osd.{seat.id}, which is down, replace it"
        for node, deployed in cluster.deployed.items()
        for seat in deployed
        if (osd := cluster.osds_by_uuid.get(seat.uuid)) and not osd.up
        for disk in (cluster.current_survey(node) or Survey()).disks
        if disk.is_unreadable
    ]


def _osd_ids(given: Sequence[str]) -> frozenset[int]:
    numbers = [str(each).strip().removeprefix("osd.") for each in given if each]
    if not all(number.isdecimal() for number in numbers):
        raise InvalidInput("remove_osds: name each OSD by its id, as in osd.3")
    return frozenset(map(int, numbers))


def _strays(cluster: Storage, places: Mapping[int, Seat]) -> list[str]:
    osds, leaving = cluster.report.osds if cluster.report else {}, osd_removal.begun(cluster)
    unselected = osd_removal.unselected(cluster, places)
    written_off = [each for each in places if each in osds and osds[each].is_written_off]
    return [
        f"{rolling.listed('osd', ids)}: {state}. "
        f"To remove for good, add -e remove_osds={','.join(f'osd.{each}' for each in ids)}"
        for state, found in (
            ("kept, although the spec no longer selects the disk", unselected),
            ("down and out", written_off),
        )
        if (ids := [each for each in found if places[each].uuid not in leaving])
    ]


def _is_running(pod: Json, cluster: Cluster) -> bool:
    node = cluster.nodes.get(pod["spec"].get("nodeName", ""))
    has_ended = any(dig(each, "state", "terminated") for each in dig(pod, "status", "containerStatuses", default=()))
    return bool(node and node.ready) and not has_ended


def _fresh_surveys(cluster: Storage, live: Live, context: Context) -> dict[str, Survey]:
    """Once per task, on every node where an OSD's pod runs: a disk's name can change at any time."""
    outputs = context.scratch.setdefault(f"surveys {cluster.ref}", {})
    boots = context.scratch.setdefault(f"boots {cluster.ref}", {})
    for name, node in cluster.nodes.items():
        if boots.get(name) != node.boot_id:  # it has rebooted within this task
            outputs.pop(name, None)
        boots[name] = node.boot_id
    open_nodes = ({*cluster.selections, *cluster.deployed} & cluster.nodes.keys()) - outputs.keys()
    # A Job has the disks to itself, and what it found in this task stands.
    open_nodes -= {*cluster.jobs, *(place for place, each in cluster.stored.items() if each.task == cluster.task)}
    if open_nodes and cluster.report:
        ready = filter(pod_is_ready, live.owned(cluster.ref, POD).values())
        osd_pods = [pod for pod in ready if labels_of(pod).get(names.DAEMON_TYPE) == "osd"]
        on_disks = (pod for pod in osd_pods if device_sets.CLAIM_LABEL not in labels_of(pod))
        reachable = {pod["spec"]["nodeName"]: pod for pod in on_disks if pod["spec"]["nodeName"] in open_nodes}
        listed = {node: cluster.listed_devices(node) for node in reachable}
        outputs |= surveys.survey_through(live.client, reachable, listed)
    found = {name: Survey.in_output(output) for name, output in outputs.items() if name in cluster.nodes}
    return {name: survey for name, survey in found.items() if survey}


def seats(cluster: Storage) -> dict[int, Seat]:
    """An OSD runs only where both its id and its uuid are in Ceph's map. One that left the spec is kept."""
    deployed = {seat.id: seat for seat in map(Seat.of, cluster.daemons("osd").values())}
    if not cluster.report:
        return deployed
    found = {}
    # A node sees the volume of a claim too while it is attached, so the claims have the last word.
    surveyed = sorted([*cluster.stored.items(), *cluster.fresh.items()], key=lambda item: item[0] not in cluster.nodes)
    for place, survey in surveyed:
        claim = device_sets.claim_at(place)
        node = cluster.nodes.get(survey.node if claim else place)
        for disk in survey.disks:
            if node and (osd := disks.osd_on(disk, cluster.osds_by_uuid)):
                found[osd.id] = osd_objects.first_seat(cluster, osd, disk, node, claim)
    for seat in deployed.values():
        osd = cluster.osds_by_uuid.get(seat.uuid)
        if osd and osd.id == seat.id and not osd.destroyed:
            found[seat.id] = replace(seat, device_class=osd.device_class or seat.device_class)
    stopped = {uuid for uuid, note in osd_removal.begun(cluster).items() if note["stopped"]}
    return {osd_id: seat for osd_id, seat in sorted(found.items()) if seat.uuid not in stopped}


def fleet_of(cluster: Storage) -> rolling.Fleet:
    places = seats(cluster)
    order = [osd_id for batch in osd_restarts.batches(cluster, places) for osd_id in batch]
    wanted = {str(osd_id): osd_objects.deployment(cluster, places[osd_id]) for osd_id in order}
    osds = cluster.report.osds if cluster.report else {}
    return rolling.sort_fleet(cluster, "osd", wanted, lambda osd_id: osds[int(osd_id)].up)


def _leftovers(cluster: Storage, budget: list[Json]) -> list[Action]:
    """Deployments of OSDs that were purged by hand, and a budget that is no longer asked for."""
    deployed, places = cluster.daemons("osd"), seats(cluster)
    in_use = [
        body for name, body in deployed.items() if int(name) in places or names.DO_NOT_RECONCILE in labels_of(body)
    ]
    if len(deployed) > 1 and not in_use:
        raise Refusal("the monitors know none of this cluster's OSDs, so their store was lost. Do not wipe the disks")
    return prunes([*budget, *in_use], cluster.existing, "osd")


def _notable(skipped: list[str], work: Provisioning, cluster: Storage) -> list[str]:
    """A disk that was asked for by name, or awaits a confirmation, is worth a warning; the system's own share one."""
    is_named = [bool(cluster.selections[each["node"]].devices) or "confirm_wipe" in each for each in work.skipped]
    named = [text for text, by_name in zip(skipped, is_named, strict=True) if by_name]
    others = [text for text in skipped if text not in named]
    more = f"; and {len(others) - 5} more, listed under skipped_disks" if len(others) > 5 else ""
    return named + (["; ".join(others[:5]) + more] if others else [])


def _reclassing(cluster: Storage) -> tuple[list[Action], list[str]]:
    actions: list[Action] = []
    warnings = []
    for node, selection in cluster.selections.items():
        for choice in disks.chosen(selection, (cluster.survey(node) or Survey()).disks):
            osd = disks.osd_on(choice.disk, cluster.osds_by_uuid)
            if not osd or choice.device_class in (None, osd.device_class):
                continue
            if not cluster.spec.storage.allow_device_class_update:
                warnings.append(
                    f"osd.{osd.id} keeps the class {osd.device_class}; a change needs allowDeviceClassUpdate"
                )
                continue
            ids = [str(osd.id)]
            commands = [
                mon("osd crush rm-device-class", ids=ids),
                mon("osd crush set-device-class", ids=ids, **{"class": choice.device_class}),
            ]
            diff = ({"class": osd.device_class}, {"class": choice.device_class})
            actions.append(Tell("set", f"the device class of osd.{osd.id}", "", cluster.admin, commands, diff))
    return actions, warnings


def _misplaced(cluster: Storage) -> list[str]:
    hosts = {node.hostname: node for node in cluster.nodes.values()}
    moved = {
        seat.hostname
        for seat in seats(cluster).values()
        if seat.hostname in hosts and seat.location != topology.crush_location(hosts[seat.hostname], seat.hostname)
    }
    return [
        f"the topology labels of {host} have changed; its place in CRUSH stays until you run ceph osd crush move"
        for host in sorted(moved)
    ]


def _fragile_release(cluster: Storage) -> list[str]:
    if not (cluster.release and cluster.release.version.options_for_new_osds):
        return []
    return [
        f"OSDs that Ceph {cluster.release.version} made with bluestore_elastic_shared_blobs can crash for good, above "
        "all in erasure-coded pools. New ones are made without it; for the others, upgrade to 19.2.4 or later"
    ]


def _require_release(cluster: Storage) -> list[Action]:
    """Checked in every run, against Ceph's own word: pods are ready before their OSDs report a version."""
    if not (cluster.report and cluster.release):
        return []
    report, version = cluster.report, cluster.release.version
    release, required = RELEASE_NAMES.get(version.major), report.osd_map.get("require_osd_release")
    all_report = all(osd.up or osd.destroyed or not osd.is_in for osd in report.osds.values())
    if release in (None, required) or set(report.versions.get("osd", ())) != {version} or not all_report:
        return []
    diff = ({"require_osd_release": required}, {"require_osd_release": release})
    command = mon("osd require-osd-release", release=release)
    return [Tell("require", f"the release {release} of all OSDs", "", cluster.admin, [command], diff)]
