"""What the deletion of a cluster observes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ...._core.objects import Json, Ref
from ...._engine.probes import Probe
from ...._engine.safety.consent import DELETE, Consent
from ...._kube.ownership import KEYS, part_of
from ...csi.deployment.removal import Leftovers
from ...model.cluster import ExistingCluster
from ...osd.disks import surveys
from ...osd.disks.state import ClusterWithDisks
from ...spec.cleanup import CleanupPolicy
from .wipe_places import Wipe


@dataclass(frozen=True, kw_only=True)
class TeardownState(ExistingCluster):
    # All but those of the Jobs that wipe.
    pods: tuple[Json, ...] = ()
    # Whether `confirm_delete` names the cluster in this very run.
    # The record never stands in for that, because an old record may have been restored.
    confirmed: bool = False
    # From the manifest that is being deleted.
    policy: CleanupPolicy = field(default_factory=CleanupPolicy)
    # Our objects of kinds that other operators serve.
    custom_resources: tuple[Json, ...] = ()
    claims: Mapping[str, Json] = field(default_factory=dict)
    monitors_claims: Mapping[str, Json] = field(default_factory=dict)
    csi: Leftovers = field(default_factory=Leftovers)
    is_namespace_going: bool = False
    # In check mode, the names of what earlier steps would have destroyed.
    gone_by_now: frozenset[str] = frozenset()
    # For wiping only: the cluster as it was accepted, the Jobs, and the dependants' own Secrets.
    accepted: ClusterWithDisks | None = None
    wipe_jobs: Mapping[Ref, Probe] = field(default_factory=dict)
    dependants_secrets: tuple[Json, ...] = ()

    @property
    def is_wipe_requested(self) -> bool:
        """Whether the manifest has `cleanupPolicy.confirmation`."""
        return bool(self.policy.confirmation)

    @property
    def consent(self) -> Consent:
        return Consent(DELETE, self.ref.handle, self.confirmed)

    @cached_property
    def has_keys(self) -> bool:
        return any(part_of(body) == KEYS for body in self.existing.values())

    @cached_property
    def has_surveys(self) -> bool:
        return any(part_of(body) == surveys.PART for body in self.existing.values())

    @cached_property
    def wipe(self) -> Wipe | None:
        """None unless a wipe is requested, and there are keys and a record to wipe by."""
        if not self.accepted:
            return None
        # A Job that is older than the daemons proves nothing about what they have written since.
        jobs = {} if self.all_daemons else self.wipe_jobs
        return Wipe(self.accepted, self.policy.sanitize_disks, self.consent, jobs)
