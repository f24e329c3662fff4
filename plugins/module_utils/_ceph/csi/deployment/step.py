"""The step that deploys the CSI drivers that classes and volumes name. It runs after the pools and file systems."""

from __future__ import annotations

from dataclasses import replace

from ...._core.errors import Refusal
from ...._core.kinds import Resource
from ...._core.objects import Json, Ref
from ...._engine.actions import Create, Foreseen
from ...._engine.context import Context
from ...._engine.converge import applies, prunes
from ...._engine.plan import Action, Plan, in_turn
from ...._engine.safety.consent import CHANGE, CONFIRM_CHANGE_OPTION, Consent
from ...._kube.live import Live
from ...._kube.workloads import pod_is_ready
from ...spec.cluster import CephClusterSpec
from ...step import ClusterStep, held_back
from .. import classes, drivers, feeding, users
from ..config_files import ROOKS_CONFIG_MAP
from ..drivers import Driver
from . import class_checks, node_restarts, objects, observation, pods, removal
from .state import DriverState

_IN_RUN = "the namespaces of the clusters that get drivers"


class DriverStep(ClusterStep[DriverState]):
    options = {**ClusterStep.options, **CONFIRM_CHANGE_OPTION}
    restarts = "node plugins"
    accepts_spec = False
    needs_ceph = False

    def resources(self, context: Context) -> list[Resource[CephClusterSpec]]:
        """The clusters in the manifests, and those that the classes in the manifests are for."""
        clusters = {resource.ref: resource for resource in super().resources(context)}
        failed = context.memory.get("errors", {})
        live = context.look([])
        for volume_class in classes.among(context.manifests.objects):
            found = observation.clusters_for(volume_class, live, context)
            clusters |= {resource.ref: resource for resource in found if str(resource.ref) not in failed}
            if not found and not failed and volume_class.driver not in drivers.read_runners("", live):
                context.warnings.append(
                    f"{volume_class.ref} cannot work yet: nobody runs its driver {volume_class.driver.name}, "
                    "which comes with the CephCluster that the class names"
                )
        context.scratch[_IN_RUN] = frozenset(ref.namespace for ref in clusters)
        return list(clusters.values())

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> DriverState:
        return observation.observe(resource, live, context, context.scratch[_IN_RUN])

    def plan(self, cluster: DriverState) -> Plan:
        if cluster.has_no_use_for_drivers:
            return Plan()
        if cluster.forbidden:
            warning = f"no CSI driver is deployed or changed, because this user may not list {cluster.forbidden}"
            return Plan(warnings=[warning] if cluster.asked_for or cluster.objects else [])
        evictions = _confirmed_evictions(cluster)
        keys = _missing_keys(cluster)
        plan = in_turn(
            [*_object_changes(cluster), *feeding.changes(cluster, cluster.readers, cluster.in_manifests.groups)],
            (held_back(cluster, keys, "quorum") or Plan(actions=keys)) if keys else Plan(),
            *(node_restarts.plan(cluster, driver, pods.node_plugin(cluster, driver)) for driver in cluster.to_run),
            *(_wait_for_controller(cluster, driver) for driver in cluster.to_run),
            _wait_for_other_clusters(cluster),
        )
        warnings = [*plan.warnings, *evictions, *class_checks.warnings(cluster), *_warnings(cluster)]
        waiting = None if plan.is_done else held_back(cluster, plan.all_actions, "monitors")
        return replace(waiting or plan, warnings=warnings)


def _confirmed_evictions(cluster: DriverState) -> list[str]:
    consent = Consent(CHANGE, cluster.ref.handle, cluster.may_break_mounts)
    found = [node_restarts.evictions(cluster, driver, pods.node_plugin(cluster, driver)) for driver in cluster.to_run]
    for loss in filter(None, found):
        consent.require(f"{loss}. Drain those nodes first")
    return [loss for loss in found if loss]


def _object_changes(cluster: DriverState) -> list[Action]:
    actions: list[Action] = []
    # The registration comes first: it says whose the driver is.
    actions += applies([objects.registration(cluster, driver) for driver in cluster.to_run], cluster.objects)

    ours_to_serve = [driver for driver in sorted({*cluster.serving, *cluster.to_run}) if cluster.home_of(driver)]
    access = [body for driver in ours_to_serve for body in objects.secret_access(cluster, driver)]
    actions += applies(access, cluster.objects)

    for driver in cluster.to_run:
        config_map = objects.first_config_map(cluster, driver)
        if Ref.of(config_map) not in cluster.objects:
            actions.append(Create.of(config_map))
        workloads = [pods.controller(cluster, driver), pods.node_plugin(cluster, driver)]
        actions += applies([*objects.accounts_and_rights(cluster, driver), *workloads], cluster.objects)
    return [*actions, *prunes(access, cluster.objects, objects.SECRET_ACCESS), *_removals(cluster)]


def _removals(cluster: DriverState) -> list[Action]:
    """Deletes the drivers that nothing names any more. One that someone else has taken over is theirs."""
    actions = []
    for driver in removal.drivers_among(cluster.objects.values()):
        is_handed_on = driver in cluster.runners and not cluster.is_run_here(driver)
        if driver in cluster.to_run or is_handed_on:
            continue
        in_use = sorted(volume.name for volume in cluster.volumes if volume.driver == driver)
        if in_use:
            raise Refusal(
                f"csi.skipDrivers would delete the driver {driver.name}, which the PersistentVolume {in_use[0]} needs. "
                "To hand it to ceph-csi-operator, give that a Driver of this name in this namespace"
            )
        reason = "csi.skipDrivers is set" if cluster.spec.csi.skip_drivers else "no class and no volume names it"
        actions += removal.deletions(cluster.objects_of(driver).values(), reason)
    return actions


def _missing_keys(cluster: DriverState) -> list[Action]:
    """A class can name a pool or a file system that was made by hand, and so came without keys."""
    driver_types = {driver.type for driver in cluster.serving} - cluster.in_manifests.key_makers
    return users.create_missing(cluster, *sorted(driver_types))


def _wait_for_controller(cluster: DriverState, driver: Driver) -> Plan:
    """Waits for one current pod, which can do all the work. The other may be on a node that is down."""
    wanted = pods.controller(cluster, driver)
    if any(_is_current_and_ready(pod, wanted) for pod in cluster.pods_of(wanted)):
        return Plan()
    live = cluster.objects.get(Ref.of(wanted))
    return Plan(waiting_for=f"the controller of {driver.name} to start", watch=[live] if live else [])


def _is_current_and_ready(pod: Json, workload: Json) -> bool:
    return pod_is_ready(pod) and pods.template_of(pod) == pods.template_of(workload)


def _wait_for_other_clusters(cluster: DriverState) -> Plan:
    """Waits for the drivers that another cluster of this run deploys, so as to add this one to their configuration."""
    for driver, home in cluster.left_to_others.items():
        if home in cluster.clusters_in_run:
            feeding_it = Foreseen("update", str(Ref("ConfigMap", home, driver.config_map)), "its entries")
            return Plan(waiting_for=f"the cluster in the namespace {home} to deploy {driver.name}", later=[feeding_it])
    return Plan()


def _warnings(cluster: DriverState) -> list[str]:
    warnings = [
        _about_unreachable(cluster, driver) for driver in cluster.readers.out_of_reach if driver not in cluster.to_run
    ]
    if cluster.has_other_overrides and cluster.to_run:
        warnings.append(
            "the CSI drivers keep the image_overrides that are stored; to change them, apply the CephCluster"
        )
    return warnings


def _about_unreachable(cluster: DriverState, driver: Driver) -> str:
    home = cluster.home_of(driver)
    if not home:
        return (
            f"the configuration of the CSI driver {driver.name} is out of reach, so it does not follow the monitors; "
            f"keep it equal to the ConfigMap {ROOKS_CONFIG_MAP}"
        )
    its_labels = ",".join(f"{label}={value}" for label, value in drivers.labels(home, driver.name).items())
    return (
        f"the CSI driver {driver.name} is not found in the namespace {home}, so it does not follow the monitors. "
        f"If that namespace is gone, run kubectl delete csidriver,clusterrole,clusterrolebinding -l {its_labels}; "
        "the next run then deploys the driver with this cluster"
    )
