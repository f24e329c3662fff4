"""What the OSDs' step observes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..model.admin import Reply
from ..restarts.osd_batches import Clearance
from .disks.state import ClusterWithDisks


@dataclass(frozen=True, kw_only=True)
class OsdState(ClusterWithDisks):
    # Ceph's answers about restarts. It is asked only when a restart is next.
    clearance: Clearance = field(default_factory=Clearance)
    # The ids in `remove_osds`.
    confirmed: frozenset[int] = frozenset()
    # Ceph's answers about the OSDs that may be removed, by uuid.
    safe_to_destroy: Mapping[str, Reply] = field(default_factory=dict)
