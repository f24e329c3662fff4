"""The last step of a recovery: the usual steps of pools, file systems, stores and users, with leave to adopt."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ...._core.kinds import Resource
from ...._core.objects import Json
from ...._engine.actions import Delete
from ...._engine.context import Context, Operation
from ...._engine.loop import Loop
from ...._engine.plan import Outcome, Plan, module_result
from ...._kube.live import Live
from ... import kinds, names
from ...model.cluster import Cluster
from ...model.observe import observe_cluster
from ...model.report import Report
from ...services.service import Service
from ...services.step import ServiceStep
from ...spec.cluster import CephClusterSpec
from ...step import ClusterStep
from . import buckets, filesystems, persistent_volumes, progress


class _Adoption(ServiceStep[Any]):
    """Takes what Ceph has under a resource's name for that resource's, as long as a recovery is under way."""

    def observe(self, resource: Resource[Any], live: Live, context: Context) -> Service[Any]:
        service = super().observe(resource, live, context)
        if not progress.read(service.cluster) or not service.can_ask_ceph:
            return service
        return self.with_remains(replace(service, adopted=True), live, context)

    def with_remains(self, service: Service[Any], live: Live, context: Context) -> Service[Any]:
        """Adds whatever else the kind must know to find its own."""
        return service


class _FilesystemAdoption(_Adoption):
    def with_remains(self, service: Service[Any], live: Live, context: Context) -> Service[Any]:
        so_far = progress.read(service.cluster) or progress.Progress()
        known = filesystems.KnownIds(
            given=filesystems.given_ids(context),
            in_volumes=persistent_volumes.observe_fscids(service.cluster, live),
            in_an_old_store=so_far.fscids,
        )
        answers = service.cluster.admin.ask_by_key(live.client, filesystems.questions(service))
        return replace(service, answers={**service.answers, **answers}, extras={**service.extras, "fscids": known})

    def decide(self, resource: Resource[Any], service: Service[Any]) -> Plan:
        known = service.extras.get("fscids")
        if known and (actions := filesystems.recreation(service, known) or filesystems.opening(service)):
            return Plan(actions=actions, unverified="what its spec changes once it is on Ceph's map")
        return super().decide(resource, service)


class _BucketAdoption(_Adoption):
    def with_remains(self, service: Service[Any], live: Live, context: Context) -> Service[Any]:
        question = buckets.question(service)
        if not question:
            return service
        admin, usual = service.cluster.admin, service.extras["binding"]
        (listing,) = live.once(("buckets", usual.store), lambda: admin.ask(live.client, [question]))
        binding = buckets.old_binding(service.ref, service.spec, usual, listing.json())
        service = replace(service, extras={**service.extras, "binding": binding})
        return replace(service, answers=admin.ask_by_key(live.client, self.logic.questions(service, removing=False)))


_SPECIAL = {names.FILESYSTEM: _FilesystemAdoption, names.BUCKET_CLAIM: _BucketAdoption}


class LastStep(ClusterStep[Cluster]):
    """Ends the recovery. From then on, nothing is adopted unless the user names it."""

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> Cluster:
        return observe_cluster(resource, live, context, ask_ceph=True)

    def plan(self, cluster: Cluster) -> Plan:
        note = progress.stored(cluster)
        warnings = [
            f"the file system {name} is not on Ceph's map, and its files are still in its pools. "
            "Add its CephFilesystem to the manifests, and run ceph_recover again"
            for name in filesystems.off_the_map(cluster.report or Report())
        ]
        if note and not warnings:
            return Plan(actions=[Delete.of(note, "the recovery is over")])
        return Plan(warnings=warnings, notes=["run ceph_export now: older exports name monitors that are gone"])


class ServicesRecovery(Operation):
    options = {**ServiceStep.options, **filesystems.OPTIONS}
    is_step = True

    def run(self, context: Context) -> Json:
        clusters = LastStep().resources(context)
        outcomes: list[Outcome] = []
        if clusters:  # else an earlier step has failed for the cluster
            for kind in kinds.SERVICES:
                step = _SPECIAL.get(kind.name, _Adoption)(kind.step())
                outcomes += Loop(step, context).run(step.resources(context))
        if all(outcome.is_ready or (context.check_mode and not outcome.error) for outcome in outcomes):
            outcomes += Loop(LastStep(), context).run(clusters)
        return module_result(outcomes, context)
