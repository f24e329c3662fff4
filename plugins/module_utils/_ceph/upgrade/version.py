"""The first step: it asks the image which Ceph it holds, whatever its tag says, and has the nodes pull it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ..._core.images import repository
from ..._core.kinds import Resource
from ..._core.objects import Json, Ref
from ..._engine.actions import Create, Delete, Fail
from ..._engine.context import Context
from ..._engine.plan import Action, Plan
from ..._engine.probes import Phase, Probe, observe_probe, probe_job, short_name
from ..._kube import api_types as api
from ..._kube.live import Live
from ..._kube.ownership import as_ordinary, part_of
from ..._kube.rights import Right, rights, to_apply
from ..._kube.scheduling import HOSTNAME, Node
from .. import names
from ..model.cluster import Cluster
from ..model.daemon_pods import pods_of
from ..model.observe import observe_cluster
from ..pods.containers import ceph_container, resources_of
from ..pods.deployments import image_of
from ..pods.metadata import common_labels
from ..pods.templates import pod_template
from ..record.cluster import ProbedImage
from ..releases import Version
from ..restarts import osd_batches
from ..spec.cluster import CephClusterSpec
from ..step import ClusterStep

_DETECT_JOB = "rook-ceph-detect-version"
_DETECT_PART = "version"
_PULL_PART = "pull"


@dataclass(frozen=True, kw_only=True)
class VersionState(Cluster):
    # The Job that asks the image for its version.
    probe: Probe | None = None
    missing_accounts: tuple[str, ...] = ()
    # The Jobs that pull the image, one on each node.
    pulls: Mapping[Ref, Probe] = field(default_factory=dict)
    # The nodes that run a pod of the cluster. They are read only while the image is yet to be pulled.
    nodes_with_pods: frozenset[str] = frozenset()


class VersionStep(ClusterStep[VersionState]):
    poll_seconds = 0.2

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> VersionState:
        cluster = observe_cluster(resource, live, context, ask_ceph=False)
        nodes_with_pods: frozenset[str] = frozenset()
        if cluster.release and not cluster.release.pulled:
            cluster = observe_cluster(resource, live, context, ask_ceph=True)
            pods = pods_of(cluster, live)
            nodes_with_pods = frozenset(pod["spec"].get("nodeName", "") for pod in pods)
        job = cluster.get("Job", _DETECT_JOB)
        probe = observe_probe(job, live) if job else None
        missing_accounts = tuple(
            name for name in names.SERVICE_ACCOUNTS if not live.given(api.SERVICE_ACCOUNT, resource.namespace, name)
        )
        pulls = {
            ref: observe_probe(body, live) for ref, body in cluster.existing.items() if part_of(body) == _PULL_PART
        }
        return VersionState(
            **cluster.as_fields(),
            probe=probe,
            missing_accounts=missing_accounts,
            pulls=pulls,
            nodes_with_pods=nodes_with_pods,
        )

    def plan(self, cluster: VersionState) -> Plan:
        if not cluster.release:
            plan = _detect_the_version(cluster)
        elif not cluster.release.pulled:
            plan = _pull_the_image(cluster, cluster.release)
        else:
            plan = _clean_up(cluster, cluster.release)
        needed_rights = () if cluster.identity else _rights_for_a_new_cluster(cluster)
        return replace(plan, actions=[*_create_accounts(cluster), *plan.actions], rights=needed_rights)


def _create_accounts(cluster: VersionState) -> list[Action]:
    # They are the user's to edit, as in Rook: a pull secret added to one reaches its pods.
    accounts = [api.SERVICE_ACCOUNT.build(cluster.ref.namespace, name) for name in cluster.missing_accounts]
    return [Create.of(as_ordinary(account)) for account in accounts]


def _rights_for_a_new_cluster(cluster: Cluster) -> list[Right]:
    namespace = cluster.ref.namespace
    return [
        *to_apply(namespace, api.SECRET, api.CONFIG_MAP, api.SERVICE, api.DEPLOYMENT),
        *rights("create delete", api.JOB, namespace),
        *rights("get create", api.POD, namespace, subresource="exec"),
        *rights("get", api.POD, namespace, subresource="log"),
    ]


def _detect_the_version(cluster: VersionState) -> Plan:
    probe = cluster.probe
    job = _detect_job(cluster)
    unverified = f"the version in {cluster.named_image}"
    if not probe:
        return Plan(actions=[Create.of(job, f"to ask {cluster.named_image} for its version")], unverified=unverified)
    if _is_out_of_date(probe, job):
        return Plan(actions=[Delete.of(probe.job, "out of date")], later=[Create.of(job)], unverified=unverified)
    if probe.phase in (Phase.PENDING, Phase.RUNNING):
        return Plan(waiting_for=f"{cluster.named_image} to tell its version", watch=[probe.job], unverified=unverified)

    delete_job = Delete.of(probe.job, "finished")
    version = Version.within(probe.output) if probe.phase is Phase.SUCCEEDED else None
    if not version:
        failure = f"{cluster.named_image} is not a Ceph image; 'ceph --version' in it gave:\n{probe.last_lines}"
        return Plan(actions=[delete_job, Fail.because(failure)])
    return Plan(actions=[*_note_the_version(cluster, version, probe.image_id), delete_job])


def _is_out_of_date(probe: Probe, wanted_job: Json) -> bool:
    return not probe.answers(wanted_job) or probe.phase is Phase.LOST


def _note_the_version(cluster: Cluster, version: Version, image_id: str) -> list[Action]:
    """Stores what the probe found, and forgets the images that no daemon runs."""
    running = {image_of(deployment) for deployment in cluster.all_daemons}
    images = {name: probed for name, probed in cluster.record.images.items() if probed.pinned in running}
    is_new_cluster = not cluster.all_daemons
    images[cluster.named_image] = ProbedImage(version, pinned(cluster.named_image, image_id), pulled=is_new_cluster)
    return cluster.record.remember(f"that the image holds Ceph {version}", images=images)


def pinned(image: str, image_id: str) -> str:
    """Adds the digest from a pod's image id, so that a tag that moves cannot bring another version to one node."""
    if "@" in image:
        return image
    without_scheme = image_id.split("://")[-1]
    source, at_sign, image_digest = without_scheme.partition("@")
    # A digest can be pulled only from the repository that it is of.
    is_of_the_same_repository = f"/{source}".endswith(f"/{repository(image)}")
    if at_sign and is_of_the_same_repository:
        return f"{image}@{image_digest}"
    return image


def _pull_the_image(cluster: VersionState, release: ProbedImage) -> Plan:
    """Has every node with a daemon pull the image. One that cannot is found now, not when its daemon has stopped."""
    osd_batches.refuse_unstoppable_pools(cluster)
    wanted = _pull_jobs(cluster)
    actions: list[Action] = [
        Create.of(job, "to pull the image") for ref, job in wanted.items() if ref not in cluster.pulls
    ]
    running = []
    for ref, probe in cluster.pulls.items():
        if ref not in wanted or _is_out_of_date(probe, wanted[ref]):
            actions.append(Delete.of(probe.job, "out of date"))
        elif probe.phase in (Phase.PENDING, Phase.RUNNING):
            running.append(probe.job)
        elif Version.within(probe.output) != release.version:
            failure = f"{ref} did not find the same Ceph in the image:\n{probe.last_lines}"
            return Plan(actions=[Delete.of(probe.job, "finished"), Fail.because(failure)])

    images = {**cluster.record.images, cluster.named_image: replace(release, pulled=True)}
    note = cluster.record.remember("that every node has the image", images=images)
    if actions or running:
        return Plan(actions=actions, later=note, waiting_for=f"{len(running)} nodes to pull the image", watch=running)
    return Plan(actions=note)


def _clean_up(cluster: VersionState, release: ProbedImage) -> Plan:
    details = {"version": {"image": release.pinned, "version": str(release.version)}}
    if cluster.healing:  # the Jobs may belong to a newer spec, which is still on its way
        return Plan(details=details)
    probes = [cluster.probe, *cluster.pulls.values()]
    return Plan(actions=[Delete.of(probe.job, "finished") for probe in probes if probe], details=details)


def _detect_job(cluster: Cluster) -> Json:
    """Builds the Job that runs on any node that could get a monitor, whatever other pods are there."""
    pod = _version_pod(cluster, _DETECT_PART)
    pod["spec"].get("affinity", {}).pop("podAntiAffinity", None)
    return probe_job(cluster.ref.namespace, _DETECT_JOB, pod)


def _pull_jobs(cluster: VersionState) -> dict[Ref, Json]:
    nodes = [node for name, node in cluster.nodes.items() if name in cluster.nodes_with_pods and node.ready]
    jobs = [_pull_job(cluster, node) for node in nodes]
    return {Ref.of(job): job for job in jobs}


def _pull_job(cluster: Cluster, node: Node) -> Json:
    pod = _version_pod(cluster, _PULL_PART)
    # The node runs a daemon already, whatever its labels and taints.
    pod["spec"].pop("affinity", None)
    pod["spec"]["nodeSelector"] = {HOSTNAME: node.hostname}
    pod["spec"]["tolerations"] = [{"operator": "Exists"}]
    return probe_job(cluster.ref.namespace, short_name("rook-ceph-pull", node.name), pod)


def _version_pod(cluster: Cluster, part: str) -> Json:
    container = ceph_container(cluster, "version", ["ceph", "--version"], (), resources_of(cluster, "cmdreporter"))
    labels = common_labels(cluster, _DETECT_JOB, part)
    pod = pod_template(cluster, "cmdreporter", labels, [container], (), placed_like="mon")
    pod["spec"].pop("topologySpreadConstraints", None)
    return pod
