"""Whether a wipe has reached every disk. Only the Jobs' own reports count as proof that the data is gone."""

from __future__ import annotations

import json

from ...._core.objects import dig
from ...._engine.actions import Delete, Fail
from ...._engine.plan import Action
from ...._engine.probes import Probe
from ...osd import device_sets
from ...osd.disks import surveys
from .wipe_places import Wipe


def fail_for_missed_disks(wipe: Wipe) -> list[Action]:
    """Fails the run unless every disk that a survey has noted is in some Job's report.

    Any Job's report will do, because a disk may have moved to another node.
    """
    cluster = wipe.cluster
    receipts = _receipts(wipe)
    problems = []
    places = []
    for place, survey in cluster.stored.items():
        missed = [uuid for uuid in sorted(survey.receipts_needed(cluster.fsid)) if not _is_wiped(uuid, receipts, wipe)]
        if missed:
            places.append(place)
            problems += [_problem(uuid, place, receipts) for uuid in missed]
    if not problems:
        return []

    config_maps = " ".join(surveys.config_map_name(place) for place in places)
    failure = Fail.because(
        f"data may be left, so the keys stay: {'; '.join(problems)}. Attach a missing disk, and run delete again. If "
        "it is gone for good, or you have wiped it yourself, say so with: "
        f"kubectl -n {cluster.ref.namespace} delete configmap {config_maps}"
    )
    # The nodes' Jobs go, so that the next run looks again. A claim's Job stays, as the only proof of how it was wiped.
    probes = [wipe.job_at(place) for place in places if not device_sets.claim_at(place)]
    deletions = [Delete.of(probe.job, "finished") for probe in probes if probe]
    return [*deletions, failure]


def _is_wiped(uuid: str, receipts: dict[str, str], wipe: Wipe) -> bool:
    """Whether the disk was wiped as thoroughly as this run asks."""
    if uuid not in receipts:
        return False
    return receipts[uuid] != "quick" or wipe.sanitize.method == "quick"


def _problem(uuid: str, place: str, receipts: dict[str, str]) -> str:
    if uuid in receipts:
        return f"the disk of the OSD {uuid} on {place} has lost its label to a quick wipe, and was not overwritten"
    return f"the disk of the OSD {uuid} on {place} was not found"


def _receipts(wipe: Wipe) -> dict[str, str]:
    """How each OSD's disk was wiped, by the OSD's uuid."""
    receipts: dict[str, str] = {}
    for place in wipe.places:
        receipts.update(_reported_by(wipe.job_at(place)))
    # The Job of a claim cannot miss its volumes.
    for place in wipe.claims:
        method = _method_of(wipe.job_at(place))
        for uuid in wipe.cluster.stored_survey(place).osd_uuids(wipe.cluster.fsid):
            receipts[uuid] = method
    return receipts


def _reported_by(probe: Probe | None) -> dict[str, str]:
    if not probe:
        return {}
    last_line = probe.output.strip().rpartition("\n")[2]
    try:
        return dict(json.loads(last_line)["wiped"])
    except (ValueError, KeyError, TypeError):
        return {}


def _method_of(probe: Probe | None) -> str:
    """The method of the Job that has run. It may be an earlier run's Job, with another method than this run's."""
    containers = dig(probe.job, "spec", "template", "spec", "containers", default=()) if probe else ()
    is_complete = any("complete" in container["command"] for container in containers)
    return "complete" if is_complete else "quick"
