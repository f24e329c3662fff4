"""The nodes and claims of a cluster that is to be wiped, and how far the Job of each has got."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from ...._core.objects import Ref, dig
from ...._engine.probes import Phase, Probe
from ...._engine.safety.consent import Consent
from ...osd import device_sets
from ...osd.disks import program_calls
from ...osd.disks.state import ClusterWithDisks
from ...osd.placement import deployed_osds
from ...spec.cleanup import Sanitize


@dataclass(frozen=True)
class Wipe:
    # As it was last accepted.
    cluster: ClusterWithDisks
    sanitize: Sanitize
    consent: Consent
    jobs: Mapping[Ref, Probe]

    @cached_property
    def nodes(self) -> list[str]:
        """The nodes that exist and may hold the cluster's data."""
        cluster = self.cluster
        nodes = cluster.hosts & cluster.nodes.keys()
        # The record and the surveys can be lost or old, so the nodes that the spec selects are wiped too.
        # One that is down is passed over only if the record lists the hosts.
        for name in cluster.selections.keys() & cluster.nodes.keys():
            if cluster.nodes[name].ready or not cluster.record.hosts:
                nodes.add(name)
        # In check mode the Deployments are still there. A real run has noted their nodes by now, those of claims too.
        for osd in deployed_osds(cluster):
            node = cluster.node(osd.hostname) if osd.hostname else None
            if node:
                nodes.add(node.name)
        return sorted(nodes)

    @cached_property
    def claims(self) -> list[str]:
        """The places of the claims. One that never got a volume has nothing to wipe."""
        claims = self.cluster.claims
        bound = [name for name, claim in claims.items() if dig(claim, "spec", "volumeName")]
        return sorted(device_sets.place_of(name) for name in bound if device_sets.is_for_data(claims, name))

    @property
    def places(self) -> list[str]:
        return [*self.claims, *self.nodes]

    @property
    def about_lost_nodes(self) -> str:
        """Names the nodes that cannot be wiped because they no longer exist. Empty if there are none."""
        lost = sorted(self.cluster.hosts - self.cluster.nodes.keys())
        if not lost:
            return ""
        return f"{', '.join(lost)}: the Node is gone, so its disks and folders are not wiped"

    def job_at(self, place: str) -> Probe | None:
        return self.jobs.get(Ref("Job", self.cluster.ref.namespace, program_calls.wipe_job_name(place)))

    def is_done_at(self, place: str) -> bool:
        probe = self.job_at(place)
        return probe is not None and probe.phase is Phase.SUCCEEDED
