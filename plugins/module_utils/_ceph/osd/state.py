"""What the OSDs' step observes."""

from __future__ import annotations

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..._core.errors import InvalidInput
from ..._engine.context import Context
from ..._kube.live import Live
from ..model.admin import Reply
from ..model.cluster import Cluster
from ..restarts.osd_batches import Clearance
from . import device_sets
from .disks import observation, surveys
from .disks.state import ClusterWithDisks


@dataclass(frozen=True, kw_only=True)
class OsdState(ClusterWithDisks):
    # Ceph's answers about restarts. It is asked only when a restart is next.
    clearance: Clearance = field(default_factory=Clearance)
    # The ids in `remove_osds`.
    confirmed: frozenset[int] = frozenset()
    # Ceph's answers about the OSDs that may be removed, by uuid.
    safe_to_destroy: Mapping[str, Reply] = field(default_factory=dict)
    # The names of the claims that are smaller than their template, and can grow.
    expandable_claims: frozenset[str] = frozenset()
    # The uuids of the encrypted OSDs whose key is neither in a Secret nor in the monitors.
    lost_keys: frozenset[str] = frozenset()


def observe_disks(cluster: Cluster, live: Live, context: Context) -> OsdState:
    stored = surveys.stored_surveys(cluster)
    has_claims = cluster.spec.storage.storage_class_device_sets or any(device_sets.claim_at(place) for place in stored)
    state = OsdState(
        **cluster.as_fields(),
        claims=device_sets.observe_claims(cluster, live) if has_claims else {},
        stored=stored,
        jobs=observation.observe_jobs(cluster, live),
        pods_of_deleted_jobs=observation.observe_pods_of_deleted_jobs(cluster, live),
        closing_jobs=observation.observe_closing_jobs(cluster, live),
        osds_with_a_pod=observation.observe_osds_with_a_pod(cluster, live),
        task=_task_id(context),
        rescan=context.params.get("rescan_disks", False),
        confirmed_wipes=frozenset(handle.strip() for handle in context.params.get("confirm_wipe", ())),
        confirmed=osd_ids("remove_osds", context.params.get("remove_osds", ())),
        observation_began_at=live.started,
    )
    return observation.with_fresh_surveys(state, live, context)


def _task_id(context: Context) -> str:
    """An id that lasts for this task. In the operator it is that of the attempt, which spans many tasks."""
    attempt = context.memory.get("attempt", secrets.token_hex(4))
    task_id: str = context.scratch.setdefault("task", str(attempt))
    return task_id


def osd_ids(option: str, names: Sequence[str]) -> frozenset[int]:
    numbers = [str(name).strip().removeprefix("osd.") for name in names if name]
    if not all(number.isdecimal() for number in numbers):
        raise InvalidInput(f"{option}: name each OSD by its id, as in osd.3")
    return frozenset(int(number) for number in numbers)
