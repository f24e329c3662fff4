"""From selected disks to OSDs on them: survey, prepare, and clear up after a preparation that was cut short."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from .._core.errors import Refusal
from .._core.objects import Json, Ref, annotation
from .._core.redaction import masked_message
from .._engine.actions import Create, Delete, Fail
from .._engine.consent import WIPE, Consent
from .._engine.converge import apply_if_needed
from .._engine.destruction import Destroy, Target
from .._engine.plan import Action
from .._engine.probes import Phase, Probe
from .._kube import scheduling
from .._kube.workloads import is_terminating
from . import device_sets, disks, names, osd_objects, service_pods, surveys, topology
from .admin import Tell, mon
from .disks import Disk
from .osd_objects import StartWriting
from .placement import placement_of
from .report import Osd
from .spec_storage import Selection
from .storage import Storage
from .surveys import Survey


@dataclass
class Provisioning:
    actions: list[Action] = field(default_factory=list)
    later: list[Action] = field(default_factory=list)
    running: list[Json] = field(default_factory=list)
    stragglers: int = 0
    formatting: bool = False
    unsurveyed: list[str] = field(default_factory=list)
    # Where a preparation has begun, and has not been seen to end.
    unfinished: list[str] = field(default_factory=list)
    # The confirmations that name a disk of those.
    wipes: list[str] = field(default_factory=list)
    skipped: list[Json] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def unverified(self) -> str:
        if self.unsurveyed:
            wiped = f", and {', '.join(self.wipes)} is wiped to become one" if self.wipes else ""
            return f"the disks of {', '.join(self.unsurveyed)}; each selected blank one becomes an OSD{wiped}"
        if self.unfinished:
            return f"how the preparation of disks on {', '.join(self.unfinished)} ends"
        return "the ids of the new OSDs, which each get a Deployment" if self.formatting else ""

    @property
    def waiting_for(self) -> str:
        count = len(self.running) + self.stragglers
        return f"{count} Jobs to look at or prepare disks" if count else ""


def provision(cluster: Storage) -> Provisioning:
    work = Provisioning(device_sets.missing_claims(cluster, cluster.claims))
    work.warnings += device_sets.unlike_their_template(cluster, cluster.claims)
    if cluster.confirmed_wipes and not cluster.spec.cleanup_policy.wipe_devices_from_other_clusters:
        work.warnings.append("confirm_wipe has no effect without cleanupPolicy.wipeDevicesFromOtherClusters: true")
    for name, probe in cluster.jobs.items():
        _collect(cluster, name, probe, work)
        if name in cluster.selections and not osd_objects.orders_of(probe.job):
            work.unsurveyed.append(name)
    for name in _places_behind_a_job(cluster):
        _foresee_wipes(cluster, name, work, only_if="it still holds that OSD when the Jobs have ended")
    work.unfinished = sorted(name for name, each in cluster.stored.items() if each.preparing and cluster.exists(name))
    if cluster.stragglers:
        work.stragglers = len(cluster.stragglers)
        work.later += _foreseen_purges(cluster)
        return work
    orders: dict[str, list[Json]] = {}
    for name in sorted({*cluster.selections, *work.unfinished} - cluster.jobs.keys()):
        survey = cluster.survey(name)
        wanted = _orders(cluster, name, survey, work) if survey else []
        if survey and not wanted:
            continue
        if obstacle := _obstacle(cluster, name):
            work.warnings.append(f"{name} gets no new OSD for now: it {obstacle}")
        elif survey:
            orders[name] = wanted
        else:
            work.unsurveyed.append(name)
            work.actions.append(Create.of(cluster.job(name, []), f"to look at the disks of {name}"))
            _foresee_wipes(cluster, name, work)
    # A cluster that has OSDs is not held up by a node that may turn out to have no disk for it.
    if problem := _topology_problem(cluster, [*orders, *([] if cluster.osds_by_uuid else work.unsurveyed)]):
        if not cluster.healing:
            raise Refusal(problem)
        work.warnings.append(problem)
        orders = {}
    if orders or work.unsurveyed:
        (work.actions if orders else work.later).extend(_prerequisites(cluster))
    work.formatting = bool(orders)
    for name, wanted in orders.items():
        work.actions += _start_preparing(cluster, name, wanted)
    if work.actions or work.running:
        work.later += _foreseen_purges(cluster)
    elif not any(survey.preparing for survey in cluster.stored.values()):
        work.actions += _clear_up(cluster) or _keep_surveys_current(cluster)
    return work


def _places_behind_a_job(cluster: Storage) -> list[str]:
    """A place waits for its own Job. All places wait for the pods that a deleted Job has left."""
    places = sorted(place for place in cluster.selections if cluster.exists(place))
    if cluster.stragglers:
        return places
    return [place for place in places if place in cluster.jobs]


def _foresee_wipes(cluster: Storage, place: str, work: Provisioning, only_if: str = "") -> None:
    """The plan has to show them, although the disks are looked at again first."""
    if cluster.spec.cleanup_policy.wipe_devices_from_other_clusters:
        work.wipes += sorted(each for each in cluster.confirmed_wipes if each.startswith(f"{place}/"))
    orders = _orders(cluster, place, cluster.stored.get(place, Survey()), Provisioning())
    if any(order["given_up"] for order in orders):
        work.later.append(replace(_formatting(cluster, place, cluster.stored[place], orders), only_if=only_if))


def _topology_problem(cluster: Storage, places: list[str]) -> str:
    chains = {}
    for place in places:
        claim = device_sets.claim_at(place)
        if node := cluster.nodes.get((cluster.survey(place) or Survey()).node if claim else place):
            chains[place] = topology.chain_of(node, osd_objects.crush_host(cluster, node, claim))
    if not (conflicts := topology.conflicts(chains, cluster.report) if chains else []):
        return ""
    return (
        f"no disk is formatted, because CRUSH cannot hold the nodes' topology labels: {'; '.join(conflicts[:5])}. "
        "Change or remove a label, as in: kubectl label --overwrite node NODE topology.rook.io/rack=NAME"
    )


def _obstacle(cluster: Storage, place: str) -> str:
    if node := cluster.nodes.get(place):
        return node.unavailable or scheduling.mismatch(node, placement_of(cluster, "prepareosd"))
    return "is being deleted" if is_terminating(cluster.claims.get(device_sets.claim_at(place), {})) else ""


def _store(cluster: Storage, node: str, survey: Survey) -> list[Action]:
    wanted = surveys.config_map(cluster, node, survey)
    change = apply_if_needed(wanted, cluster.existing.get(Ref.of(wanted)))
    return (
        [replace(change, verb="store", target=f"the state of {node}'s disks", reason="", shows_diff=False)]
        if change
        else []
    )


def _placed(cluster: Storage, place: str, found: Survey) -> Survey:
    """What a program has found, with what only the cluster knows."""
    before, node = cluster.stored.get(place, Survey()), cluster.nodes.get(place)
    vanished = before.osd_uuids(cluster.fsid) - {disk.uuid for disk in found.disks}
    return replace(
        found,
        node=place if node else found.node,
        occasion=cluster.occasion(place),
        boot=node.boot_id if node else "",
        absent=tuple(sorted(uuid for uuid in vanished if uuid in cluster.osds_by_uuid or not cluster.report)),
        may_have_orphans=before.may_have_orphans,
    )


def _keep_surveys_current(cluster: Storage) -> list[Action]:
    """The guard of LVM Storage and the wipe go by what is stored."""
    actions = []
    for place in sorted({*cluster.stored, *cluster.fresh} if cluster.report else ()):
        stored = cluster.stored.get(place, Survey())
        current = stored
        # A Job of this task has looked later than the exec did.
        if place in cluster.fresh and not (stored.task and stored.task == cluster.task):
            current = replace(_placed(cluster, place, cluster.fresh[place]), task=stored.task, failures=stored.failures)
        current = replace(current, absent=tuple(uuid for uuid in current.absent if uuid in cluster.osds_by_uuid))
        if current != stored:
            actions += _store(cluster, place, current)
    return actions


def _is_still_wanted(cluster: Storage, node: str, probe: Probe) -> bool:
    """A Job that has not started must not format what the spec has stopped selecting."""
    orders = osd_objects.orders_of(probe.job)
    choices = disks.chosen(cluster.selections.get(node, Selection()), cluster.stored.get(node, Survey()).disks)
    is_selected = {order["name"] for order in orders} <= {choice.name for choice in choices}
    confirmed = {each.disk.uuid for each in choices if each.disk and _is_to_be_wiped(cluster, node, each.disk)}
    is_confirmed = all(order["given_up"] in confirmed for order in orders if order.get("given_up"))
    return is_selected and is_confirmed and cluster.exists(node) and probe.answers(cluster.job(node, orders))


def _is_to_be_wiped(cluster: Storage, place: str, disk: Disk | None) -> bool:
    handle = cluster.wipe_handle(place, disk)
    return bool(handle) and handle in cluster.confirmed_wipes


def _collect(cluster: Storage, node: str, probe: Probe, work: Provisioning) -> None:
    if probe.phase is Phase.RUNNING or (probe.phase is Phase.PENDING and _is_still_wanted(cluster, node, probe)):
        work.running.append(probe.job)
        return
    found = Survey.in_output(probe.output) if probe.phase is Phase.SUCCEEDED else None
    if found:
        before = cluster.stored.get(node, Survey())
        was_cut_short = before.preparing and not osd_objects.orders_of(probe.job)
        may_have_orphans = before.may_have_orphans or was_cut_short or bool(found.failures)
        found = replace(
            _placed(cluster, node, found),
            task=cluster.task,
            boot=annotation(probe.job, osd_objects.BOOT),
            may_have_orphans=may_have_orphans,
        )
        work.actions += _store(cluster, node, found)
    work.actions.append(Delete.of(probe.job, "finished" if found else "cut short"))
    if probe.phase is Phase.FAILED:
        work.actions.append(Fail.because(f"the Job for the disks of {node} failed:\n{probe.last_lines}"))


def _orders(cluster: Storage, node: str, survey: Survey, work: Provisioning) -> list[Json]:
    if not (selection := cluster.selections.get(node)):
        return []
    orders = []
    options = cluster.release.version.options_for_new_osds if cluster.release else {}
    for choice in disks.chosen(selection, survey.disks):
        if choice.disk and choice.disk.name.startswith("loop"):
            work.warnings.append(f"{choice.name} on {node} is a loop device, which is fit for trials only")
        if disks.osd_on(choice.disk, cluster.osds_by_uuid):
            continue
        if survey.task == cluster.task and choice.name in survey.failures:
            reason = masked_message(survey.failures[choice.name])
            work.failures.append(f"ceph-volume could not prepare {choice.name} on {node}:\n{reason}")
        elif _is_to_be_wiped(cluster, node, choice.disk):
            orders.append(disks.order_for(choice, options))
        elif reason := disks.reason_to_skip(choice, selection, cluster.fsid, cluster.osds_by_uuid):
            skipped = {"node": node, "device": choice.name, "reason": reason}
            if handle := cluster.wipe_handle(node, choice.disk):
                skipped |= {
                    "reason": f"{reason}. To destroy that, add -e confirm_wipe={handle}",
                    "confirm_wipe": handle,
                }
            work.skipped.append(skipped)
        else:
            orders.append(disks.order_for(choice, options))
    return orders


def _prerequisites(cluster: Storage) -> list[Action]:
    key = service_pods.key(
        cluster, names.BOOTSTRAP_KEYRING, "client.bootstrap-osd", {"mon": "allow profile bootstrap-osd"}
    )
    return [*cluster.record.remember("that disks are being prepared", preparing=True), *key]


def _start_preparing(cluster: Storage, node: str, orders: list[Json]) -> list[Action]:
    survey = cluster.survey(node) or Survey()
    marked = replace(_placed(cluster, node, survey) if survey is cluster.fresh.get(node) else survey, preparing=True)
    return [*_store(cluster, node, marked), _formatting(cluster, node, survey, orders)]


def _formatting(cluster: Storage, place: str, survey: Survey, orders: list[Json]) -> Action:
    job = cluster.job(place, orders)
    foreign = ", ".join(order["name"] for order in orders if order["given_up"])
    blank = ", ".join(order["name"] for order in orders if not order["given_up"])
    if foreign:
        also = f", and format {blank}" if blank else ""
        start = StartWriting(
            "wipe", f"and format {foreign}{also} on {place}", "another cluster's OSD, as confirmed", job
        )
    else:
        start = StartWriting("format", f"{blank} on {place}", "blank, and selected for an OSD", job)
    ordered = {order["name"] for order in orders}
    choices = [each for each in disks.chosen(cluster.selections[place], survey.disks) if each.name in ordered]
    targets = [_evidence(cluster, place, choice) for choice in choices]
    handles = [cluster.wipe_handle(place, choice.disk) for choice in choices if _holds_data(cluster, place, choice)]
    is_given = all(handle and handle in cluster.confirmed_wipes for handle in handles)
    return Destroy.of(start, targets, Consent(WIPE, ",".join(handles), is_given) if handles else None)


def _holds_data(cluster: Storage, place: str, choice: disks.Choice) -> str:
    return disks.reason_to_skip(choice, cluster.selections[place], cluster.fsid, cluster.osds_by_uuid)


def _evidence(cluster: Storage, place: str, choice: disks.Choice) -> Target:
    """By the survey as this look has it. The Job examines the disk once more, just before it writes."""
    name = f"{choice.name} on {place}"
    if reason := _holds_data(cluster, place, choice):
        return Target(name, f"{name} {reason}")
    return Target.empty(name, cluster.looked_at)


def _clear_up(cluster: Storage) -> list[Action]:
    """An id that ceph-volume took for a disk that it never finished. Ceph itself refuses any that ever ran."""
    finished = cluster.record.remember("that no disk is being prepared", preparing=None)
    troubled = {place: survey for place, survey in cluster.stored.items() if survey.may_have_orphans}
    may_hide_an_osd = any(disk.is_unreadable for survey in troubled.values() for disk in survey.disks)
    if not (troubled and cluster.report) or may_hide_an_osd:
        return finished
    swept = [
        action
        for place, survey in troubled.items()
        for action in _store(cluster, place, replace(survey, may_have_orphans=False))
    ]
    return [*(_purge_unused(cluster, osd) for osd in _unused_ids(cluster)), *swept, *finished]


def _unused_ids(cluster: Storage) -> list[Osd]:
    seen = [disk for survey in (*cluster.stored.values(), *cluster.fresh.values()) for disk in survey.disks]
    on_disks = {disk.uuid for disk in seen if disks.osd_on(disk, cluster.osds_by_uuid)}
    return [
        osd
        for osd in cluster.osds_by_uuid.values()
        if osd.never_started and osd.uuid not in on_disks and str(osd.id) not in cluster.daemons("osd")
    ]


def _foreseen_purges(cluster: Storage) -> list[Action]:
    """They come when all disks have been looked at."""
    if not any(survey.preparing or survey.may_have_orphans for survey in cluster.stored.values()):
        return []
    purges = [_purge_unused(cluster, osd) for osd in _unused_ids(cluster)]
    return [replace(purge, reason="", only_if="it turns out to have no disk") for purge in purges]


def _purge_unused(cluster: Storage, osd: Osd) -> Action:
    """The evidence is Ceph's map, in which it has never been up."""
    command = mon("osd purge-new", id=osd.id, yes_i_really_mean_it=True)
    purge = Tell("purge", f"osd.{osd.id}", "it never got a disk", cluster.admin, [command])
    return Destroy.of(purge, [Target.empty(f"osd.{osd.id}", cluster.looked_at)])
