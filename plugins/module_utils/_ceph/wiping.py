"""Destroying a stopped cluster's data. Only the Jobs' own reports count as proof that it is gone."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace

from .._core.errors import Refusal
from .._core.objects import Json, Ref, dig
from .._engine import holds
from .._engine.actions import Delete, Fail
from .._engine.consent import Consent
from .._engine.converge import applies
from .._engine.destruction import Destroy, Target
from .._engine.plan import Action, Plan, in_turn
from .._engine.probes import Phase, Probe, probe_job
from .._kube.workloads import is_terminating
from . import device_sets, identity, names, osd_objects, pods, surveys
from .spec_cleanup import Sanitize
from .storage import Storage

PART = names.WIPE_PART


@dataclass(frozen=True)
class Wipe:
    cluster: Storage
    how: Sanitize
    consent: Consent
    jobs: Mapping[Ref, Probe]

    def job(self, place: str) -> Json:
        cluster, how = self.cluster, self.how
        folders = [pods.host_mount("data", "/host", cluster.spec.data_dir_host_path)] if place in cluster.nodes else []
        listed = map(pods.literal, cluster.listed_devices(place))
        command = pods.program("disks", "wipe", how.method, how.data_source, str(how.iteration), *listed)
        labels = pods.labels(cluster, "rook-ceph-cleanup", PART)
        pod = osd_objects.job_pod(cluster, place, "wipe", command, folders, labels)
        pod["spec"].pop("affinity", None)
        pod["spec"].pop("topologySpreadConstraints", None)
        pod["spec"]["tolerations"] = [{"operator": "Exists"}]
        pod["spec"]["containers"][0]["env"] = pods.ENVIRONMENT[:1]  # the other Secrets may be gone
        return probe_job(cluster.ref.namespace, osd_objects.job_name("cluster-cleanup-job", place), pod)

    def probe(self, place: str) -> Probe | None:
        return self.jobs.get(Ref("Job", self.cluster.ref.namespace, osd_objects.job_name("cluster-cleanup-job", place)))

    def method_at(self, place: str) -> str:
        """Of the Job that has run, which may be an earlier run's."""
        probe = self.probe(place)
        containers = dig(probe.job, "spec", "template", "spec", "containers", default=()) if probe else ()
        return "complete" if any("complete" in each["command"] for each in containers) else "quick"

    def is_done_at(self, place: str) -> bool:
        probe = self.probe(place)
        return bool(probe and probe.phase is Phase.SUCCEEDED)


def plan(wipe: Wipe) -> Plan:
    cluster = wipe.cluster
    nodes, claims = _nodes(cluster), _claims(cluster)
    _refuse_out_of_reach(wipe, nodes, claims)
    places = [*claims, *nodes]
    programs = [identity.programs(cluster)] if places else []
    preparation = [
        *applies(programs, cluster.existing),
        # From here on `apply` refuses: it would take a wiped disk for a new one.
        *cluster.record.remember("where the wiping has begun", wiped=places or None),
    ]
    # A node sees a claim's volume too, and two Jobs cannot have one disk.
    wiping = in_turn(preparation, _run_jobs(wipe, claims), _run_jobs(wipe, nodes))
    made_for_the_jobs = [Delete.of(body) for body in programs if Ref.of(body) not in cluster.existing]
    wiping = replace(wiping, later=[*wiping.later, *made_for_the_jobs])
    if wiping.is_done:
        wiping = Plan(actions=_fail_for_missed_disks(wipe, places))
    return replace(wiping, warnings=list(filter(None, [left_out(cluster)])))


def left_out(cluster: Storage) -> str:
    gone = sorted(cluster.hosts - cluster.nodes.keys())
    return f"{', '.join(gone)}: the Node is gone, so its disks and folders are not wiped" if gone else ""


def _nodes(cluster: Storage) -> list[str]:
    """Also those that the spec selects, since the record and the surveys can be lost or old."""
    selected = cluster.selections.keys() & cluster.nodes.keys()
    if cluster.record.get("hosts"):
        selected = {name for name in selected if cluster.nodes[name].ready}
    # In a plan the Deployments are still there. A run has noted their nodes by now, those of claims too.
    seats = map(osd_objects.Seat.of, cluster.daemons("osd").values())
    seated = {node.name for seat in seats if seat.hostname and (node := cluster.node(seat.hostname))}
    return sorted((cluster.hosts & cluster.nodes.keys()) | selected | seated)


def _claims(cluster: Storage) -> list[str]:
    """One that never got a volume has nothing to wipe."""
    bound = (name for name, claim in cluster.claims.items() if dig(claim, "spec", "volumeName"))
    return sorted(map(device_sets.place_of, bound))


def _refuse_out_of_reach(wipe: Wipe, nodes: list[str], claims: list[str]) -> None:
    cluster = wipe.cluster
    if down := [name for name in nodes if not cluster.nodes[name].ready and not wipe.is_done_at(name)]:
        raise Refusal(
            f"{', '.join(down)} cannot be wiped while down, so the keys stay. Bring it back, or delete its Node"
        )
    unwiped = [cluster.claims[device_sets.claim_at(place)] for place in claims if not wipe.is_done_at(place)]
    if deleted := [claim for claim in unwiped if is_terminating(claim)]:
        raise Refusal(
            f"{Ref.of(deleted[0])} is being deleted, so no Job can wipe its volume, and the keys stay. "
            f"To go on without wiping it: {holds.how_to_let_go(deleted)}"
        )


def _run_jobs(wipe: Wipe, places: list[str]) -> Plan:
    actions: list[Action] = []
    later: list[Action] = []
    running = []
    for place in places:
        probe = wipe.probe(place)
        if not probe:
            actions.append(_start(wipe, place))
        elif probe.phase in (Phase.PENDING, Phase.RUNNING):
            running.append(probe.job)
            later.append(replace(_start(wipe, place), only_if="the Job that is at it is cut short"))
        elif probe.phase is Phase.LOST:
            actions.append(Delete.of(probe.job, "cut short"))
            later.append(_start(wipe, place))
        elif probe.phase is Phase.FAILED:
            actions.append(Delete.of(probe.job, "cut short"))
            actions.append(Fail.because(f"wiping {place} failed, so the keys stay:\n{probe.last_lines}"))
    waiting_for = f"{len(running)} nodes to be wiped" if running else ""
    return Plan(actions=actions, later=later, waiting_for=waiting_for, watch=running)


def _start(wipe: Wipe, place: str) -> Action:
    what = f"this cluster's disks and folders on {place}"
    start = osd_objects.StartWriting("wipe", what, wipe.how.method, wipe.job(place))
    return Destroy.of(start, [Target(what)], wipe.consent)


def _receipts(probe: Probe | None) -> dict[str, str]:
    """By each OSD's uuid, how its disk was wiped."""
    try:
        return dict(json.loads(probe.output.strip().rpartition("\n")[2])["wiped"]) if probe else {}
    except (ValueError, KeyError, TypeError):
        return {}


def _fail_for_missed_disks(wipe: Wipe, places: list[str]) -> list[Action]:
    """Every disk that a survey has noted must be in some Job's report. It may have moved to another node."""
    cluster = wipe.cluster
    noted = {place: survey.osd_uuids(cluster.fsid) for place, survey in cluster.stored.items()}
    receipts = {uuid: method for place in places for uuid, method in _receipts(wipe.probe(place)).items()}
    # A claim has one volume, which its Job cannot miss.
    for place in filter(device_sets.claim_at, places):
        receipts |= dict.fromkeys(noted.get(place, ()), wipe.method_at(place))
    settled = {uuid for uuid, method in receipts.items() if method != "quick" or wipe.how.method == "quick"}
    missed = {place: sorted(uuids - settled) for place, uuids in noted.items() if uuids - settled}
    if not missed:
        return []
    problems = [
        f"the disk of the OSD {uuid} on {place} "
        + ("has lost its label to a quick wipe, and was not overwritten" if uuid in receipts else "was not found")
        for place, uuids in missed.items()
        for uuid in uuids
    ]
    notes = " ".join(surveys.name_of(place) for place in missed)
    failure = Fail.because(
        f"data may be left, so the keys stay: {'; '.join(problems)}. Attach a missing disk, and run delete again. If "
        "it is gone for good, or you have wiped it yourself, say so with: "
        f"kubectl -n {cluster.ref.namespace} delete configmap {notes}"
    )
    # So that the next run looks again. A claim's Job stays, as the only proof of how it was wiped.
    probes = [wipe.probe(place) for place in missed if not device_sets.claim_at(place)]
    return [*(Delete.of(probe.job, "finished") for probe in probes if probe), failure]
