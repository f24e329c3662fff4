"""Which Ceph is in the image: asked of the image, never read from its tag."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from .._core.images import repository
from .._core.objects import Json, Ref, merged
from .._core.resources import Resource
from .._engine.actions import Create, Delete, Fail
from .._engine.context import Context
from .._engine.plan import Action, Plan
from .._engine.probes import Phase, Probe, observe_probe, probe_job, short_name
from .._kube import api_types as api
from .._kube.live import Live
from .._kube.ownership import as_ordinary, part_of
from .._kube.rights import Right, rights, to_apply
from .._kube.scheduling import HOSTNAME, Node
from . import names, osd_restarts, pods
from .cluster import Cluster, observe_cluster
from .releases import Version
from .spec import CephClusterSpec
from .step import ClusterStep

_PULL = "pull"
JOB_NAME = "rook-ceph-detect-version"
ACCOUNTS = (names.DEFAULT_ACCOUNT, names.MANAGER_ACCOUNT, names.OSD_ACCOUNT, names.PROBE_ACCOUNT)


@dataclass(frozen=True, kw_only=True)
class VersionState(Cluster):
    probe: Probe | None = None
    missing_accounts: tuple[str, ...] = ()
    pulls: Mapping[Ref, Probe] = field(default_factory=dict)
    busy_nodes: frozenset[str] = frozenset()


class VersionStep(ClusterStep[VersionState]):
    poll_seconds = 0.2

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> VersionState:
        cluster = observe_cluster(resource, live, context, ask_ceph=False)
        busy_nodes: frozenset[str] = frozenset()
        if cluster.release and not cluster.release.is_pulled:
            cluster = observe_cluster(resource, live, context, ask_ceph=True)
            busy_nodes = frozenset(
                pod["spec"].get("nodeName", "") for pod in live.owned(resource.ref, api.POD).values()
            )
        job = cluster.get("Job", JOB_NAME)
        return VersionState(
            **cluster.as_fields(),
            probe=observe_probe(job, live) if job else None,
            missing_accounts=tuple(
                name for name in ACCOUNTS if not live.given(api.SERVICE_ACCOUNT, resource.namespace, name)
            ),
            pulls={ref: observe_probe(body, live) for ref, body in cluster.existing.items() if part_of(body) == _PULL},
            busy_nodes=busy_nodes,
        )

    def plan(self, cluster: VersionState) -> Plan:
        # They are the user's to edit, as in Rook: a pull secret added to one reaches its pods.
        accounts = [
            Create.of(as_ordinary(api.SERVICE_ACCOUNT.build(cluster.ref.namespace, name)))
            for name in cluster.missing_accounts
        ]
        plan = _detection(cluster)
        return replace(plan, actions=[*accounts, *plan.actions], rights=() if cluster.identity else _rights(cluster))


def _rights(cluster: Cluster) -> list[Right]:
    """What no new cluster can do without."""
    namespace = cluster.ref.namespace
    return [
        *to_apply(namespace, api.SECRET, api.CONFIG_MAP, api.SERVICE, api.DEPLOYMENT),
        *rights("create delete", api.JOB, namespace),
        *rights("get create", api.POD, namespace, subresource="exec"),
        *rights("get", api.POD, namespace, subresource="log"),
    ]


def _detection(cluster: VersionState) -> Plan:
    probe, wanted = cluster.probe, _job(cluster)
    if cluster.release and not cluster.release.is_pulled:
        return _pulling(cluster)
    if cluster.release:
        details = {"version": {"image": cluster.release.image, "version": str(cluster.release.version)}}
        # To a heal they may belong to a newer spec, which is still on its way.
        finished = [] if cluster.healing else [probe, *cluster.pulls.values()]
        return Plan(actions=[Delete.of(each.job, "finished") for each in finished if each], details=details)
    unverified = f"the version in {cluster.named_image}"
    if not probe:
        return Plan(actions=[Create.of(wanted, f"to ask {cluster.named_image} for its version")], unverified=unverified)
    if not probe.answers(wanted) or probe.phase is Phase.LOST:
        return Plan(actions=[Delete.of(probe.job, "out of date")], later=[Create.of(wanted)], unverified=unverified)
    if probe.phase in (Phase.PENDING, Phase.RUNNING):
        return Plan(waiting_for=f"{cluster.named_image} to tell its version", watch=[probe.job], unverified=unverified)
    return Plan(actions=_conclusion(cluster, probe))


def _pulling(cluster: VersionState) -> Plan:
    """A node that cannot get the image is found now, not when its daemon has stopped."""
    osd_restarts.refuse_unstoppable_pools(cluster)
    nodes = [node for name, node in cluster.nodes.items() if name in cluster.busy_nodes and node.ready]
    wanted = {Ref.of(job): job for job in (_job(cluster, node) for node in nodes)}
    actions: list[Action] = [
        Create.of(job, "to pull the image") for ref, job in wanted.items() if ref not in cluster.pulls
    ]
    running = []
    for ref, probe in cluster.pulls.items():
        if ref not in wanted or not probe.answers(wanted[ref]) or probe.phase is Phase.LOST:
            actions.append(Delete.of(probe.job, "out of date"))
        elif probe.phase in (Phase.PENDING, Phase.RUNNING):
            running.append(probe.job)
        elif not cluster.release or Version.within(probe.output) != cluster.release.version:
            failure = f"{ref} did not find the same Ceph in the image:\n{probe.last_lines}"
            return Plan(actions=[Delete.of(probe.job, "finished"), Fail.because(failure)])
    images = cluster.record.get("images")
    done = cluster.record.remember(
        "that every node has the image", images=merged(images, {cluster.named_image: {"pulled": True}})
    )
    if actions or running:
        return Plan(actions=actions, later=done, waiting_for=f"{len(running)} nodes to pull the image", watch=running)
    return Plan(actions=done)


def _conclusion(cluster: Cluster, probe: Probe) -> list[Action]:
    version = Version.within(probe.output) if probe.phase is Phase.SUCCEEDED else None
    if not version:
        failure = f"{cluster.named_image} is not a Ceph image; 'ceph --version' in it gave:\n{probe.last_lines}"
        return [Delete.of(probe.job, "finished"), Fail.because(failure)]
    found = {
        "version": list(version),
        "pinned": pinned(cluster.named_image, probe.image_id),
        "pulled": not cluster.all_daemons,
    }
    running = {body["spec"]["template"]["spec"]["containers"][0]["image"] for body in cluster.all_daemons}
    images = {name: each for name, each in cluster.record.get("images", {}).items() if each["pinned"] in running}
    images[cluster.named_image] = found
    return [
        *cluster.record.remember(f"that the image holds Ceph {version}", images=images),
        Delete.of(probe.job, "finished"),
    ]


def pinned(image: str, image_id: str) -> str:
    """With its digest, so that a tag that moves cannot bring another version to one node."""
    source, at, digest = image_id.rpartition("://")[2].partition("@")
    can_be_pulled = at and f"/{source}".endswith(f"/{repository(image)}")
    return f"{image}@{digest}" if can_be_pulled and "@" not in image else image


def _job(cluster: Cluster, node: Node | None = None) -> Json:
    container = pods.container(cluster, "version", ["ceph", "--version"], (), pods.resources_of(cluster, "cmdreporter"))
    labels = pods.labels(cluster, JOB_NAME, _PULL if node else "version")
    template = pods.template(cluster, "cmdreporter", labels, [container], (), placed_like="mon")
    template["spec"].pop("topologySpreadConstraints", None)
    template["spec"].get("affinity", {}).pop("podAntiAffinity", None)
    if node:  # it runs a daemon already, whatever its taints
        template["spec"].pop("affinity", None)
        template["spec"] |= {"nodeSelector": {HOSTNAME: node.hostname}, "tolerations": [{"operator": "Exists"}]}
    return probe_job(cluster.ref.namespace, short_name("rook-ceph-pull", node.name) if node else JOB_NAME, template)
