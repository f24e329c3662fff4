"""The first step of a recovery: from what is on the nodes to the keys, the record and one monitor's store."""

from __future__ import annotations

from dataclasses import replace

from ...._core.errors import InvalidInput
from ...._core.kinds import Resource
from ...._core.objects import Json, labels_of
from ...._engine.context import Context
from ...._engine.plan import Plan
from ...._engine.step import Step
from ...._kube.live import Live
from ...._kube.ownership import part_of
from ... import names
from ...model import record_repair
from ...model.daemon_pods import pods_of
from ...model.observe import observe_cluster
from ...osd.disks import surveys
from ...osd.state import osd_ids
from ...spec.cluster import CephClusterSpec
from ...step import cluster_lease
from ...upgrade.version import VersionStep
from . import filesystems, keys, progress, refusals, rules, workbenches
from .progress import Stage
from .state import RecoveryState, with_workbenches

_HAS_A_QUORUM = "it has a quorum, so there is nothing to recover"


class RecoveryStep(Step[CephClusterSpec, RecoveryState]):
    """No `ClusterStep`, whose guards refuse the very states that this one mends."""

    options = {
        **Step.options,
        "confirm_restore": {"type": "str", "default": ""},
        "without_osds": {"type": "list", "elements": "str", "default": []},
        **filesystems.OPTIONS,
    }
    kind = names.KIND
    declaration = CephClusterSpec
    keeps_lease = True
    poll_seconds = 0.5
    lease = staticmethod(cluster_lease)

    def run(self, context: Context) -> Json:
        if len(self.resources(context)) != 1:
            raise InvalidInput("manifests: give exactly one CephCluster, with the resources that live in it")
        filesystems.given_ids(context)  # a mistake in them stops the run now, and not at its end
        result = super().run(context)
        return {**result, "goes_on": any(summary.get("goes_on") for summary in result["resources"])}

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> RecoveryState:
        cluster = observe_cluster(resource, live, context, ask_ceph=True)
        pods = pods_of(cluster, live)
        state = RecoveryState(
            **cluster.as_fields(),
            stored=surveys.stored_surveys(cluster),
            progress=progress.read(cluster),
            is_confirmed=context.params["confirm_restore"] == resource.ref.handle,
            given_up=osd_ids("without_osds", context.params["without_osds"]),
            image_probe=VersionStep().observe(resource, live, context),
            daemon_pods=tuple(pod for pod in pods if names.DAEMON_TYPE in labels_of(pod) and not _has_ended(pod)),
            workbench_pods=len([pod for pod in pods if part_of(pod) == workbenches.PART]),
            disk_key_secrets=keys.observe_disk_key_secrets(cluster, live),
            client_keys=keys.observe_client_keys(cluster, live),
        )
        state = with_workbenches(state, live)
        context.secrets.add(keys.all_values(state))
        return state

    def decide(self, resource: Resource[CephClusterSpec], as_stored: RecoveryState) -> Plan:
        refusals.refuse_namespace_managed_by_another(as_stored)
        if as_stored.progress and as_stored.progress.stage is Stage.STARTING:
            refusals.refuse_unconfirmed(as_stored)
            return Plan(warnings=as_stored.progress.losses, details={"goes_on": True})
        if not as_stored.progress and _has_monitors_that_know_it(as_stored):
            return Plan(warnings=[_HAS_A_QUORUM])

        cluster = record_repair.with_repaired_record(replace(as_stored, report=None))
        refusals.refuse_unsafe(replace(cluster, report=as_stored.report))
        plan = rules.next_plan(cluster)
        if repairs := record_repair.repairs(as_stored.record, cluster.record):
            return replace(plan, actions=repairs, later=plan.all_actions)
        return plan


def _has_ended(pod: Json) -> bool:
    return pod.get("status", {}).get("phase") in ("Succeeded", "Failed")


def _has_monitors_that_know_it(cluster: RecoveryState) -> bool:
    """Blank monitors can have a quorum too. They know none of the OSDs that have Deployments."""
    return cluster.report is not None and bool(cluster.report.osds or not cluster.daemons("osd"))
