"""Reading what any resource has in Kubernetes: its workloads, their pods and claims, and the nodes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..._core.objects import Json, Ref, condition, dig
from ..._core.secrets.redaction import masked_message
from ..._kube.api_types import CLAIM, DAEMON_SET, DEPLOYMENT, NODE, POD, STATEFUL_SET, STORAGE_CLASS, ApiType
from ..._kube.client import ApiError
from ..._kube.diagnosis import events_of, pod_troubles, workload_troubles
from ..._kube.live import Live, unless_forbidden
from ..._kube.workloads import is_rolled_out, is_terminating, pod_is_ready, selects
from .findings import Finding, Remedy, not_examined

WORKLOADS = (DEPLOYMENT, DAEMON_SET, STATEFUL_SET)
_PULL_FAILURES = ("InvalidImageName", "ErrImageNeverPull", "ErrImagePull", "ImagePullBackOff")


class FailedPull(NamedTuple):
    pod: Json
    image: str
    reason: str


class Obstacle(NamedTuple):
    """What Kubernetes gives as the reason why a pod or a workload is not ready."""

    subject: Json
    text: str
    last_lines: str = ""


@dataclass(frozen=True)
class PendingClaim:
    body: Json
    # Empty if it does not exist or none is named, and None if it may not be read.
    storage_class: Json | None
    # Its last event. A warning wins over any other.
    event: Json

    @property
    def ref(self) -> Ref:
        return Ref.of(self.body)

    @property
    def class_name(self) -> str:
        return str(dig(self.body, "spec", "storageClassName", default=""))


@dataclass(frozen=True, kw_only=True)
class Parts:
    """What one resource has in one Kubernetes cluster."""

    owner: Ref
    live: Live = field(repr=False)
    # The resource that the objects' labels name. For Ceph's CSI drivers that is not the owner.
    labelled: Ref
    # The context of a member cluster. It is empty for the run's own cluster.
    cluster: str = ""
    now: float = 0.0
    # All of the cluster's, by name. None if they may not be listed.
    nodes: Mapping[str, Json] | None = None
    workloads: Sequence[Json] = ()
    # Without those that have ended.
    pods: Sequence[Json] = ()
    failed_pulls: Sequence[FailedPull] = ()
    obstacles: Sequence[Obstacle] = ()
    pending_claims: Sequence[PendingClaim] = ()
    # What could not be read.
    gaps: Sequence[Finding] = ()
    # The kind's own name for a pod, such as "osd.1".
    title_of: Callable[[Json], str] = lambda pod: f"the pod {pod['metadata']['name']}"
    # What the kind needs once the node of these pods has been given up.
    after_losing: Callable[[Sequence[Json]], Sequence[Remedy]] = lambda _pods: ()

    @property
    def stuck_pods(self) -> list[Json]:
        """Those that should be ready and are not, although their node is up."""
        unready = [pod for pod in self.pods if not pod_is_ready(pod) and not is_terminating(pod)]
        return [pod for pod in unready if not self.is_on_a_dead_node(pod)]

    def pods_of(self, workload: Json) -> list[Json]:
        return [pod for pod in self.pods if selects(workload, pod)]

    def affected_by(self, pods: Iterable[Json]) -> frozenset[Ref]:
        """What is not ready if these pods are not: their workloads and the resource."""
        workloads = [Ref.of(workload) for pod in pods for workload in self.workloads if selects(workload, pod)]
        return frozenset([self.owner, *workloads])

    def is_on_a_dead_node(self, pod: Json) -> bool:
        """Nothing is asked of such a pod, since the question would hang. Its status is old, too."""
        name = pod["spec"].get("nodeName")
        if not name or self.nodes is None:
            return False
        return not is_node_ready(self.nodes.get(name, {}))


def is_node_ready(node: Json) -> bool:
    return condition(node, "Ready").get("status") == "True"


def refs_of(bodies: Iterable[Json]) -> frozenset[Ref]:
    return frozenset(Ref.of(body) for body in bodies)


def unready_among(pods: Iterable[Json]) -> frozenset[Ref]:
    return refs_of(pod for pod in pods if not pod_is_ready(pod))


def containers_of(pod: Json) -> list[Json]:
    """The status of each container, the init containers first."""
    status = pod.get("status", {})
    return [*status.get("initContainerStatuses", ()), *status.get("containerStatuses", ())]


def claims_of(pod: Json) -> list[Ref]:
    names = [dig(volume, "persistentVolumeClaim", "claimName") for volume in pod["spec"].get("volumes", ())]
    return [Ref(CLAIM.kind, pod["metadata"]["namespace"], name) for name in names if name]


def observe_parts(
    owner: Ref,
    live: Live,
    workload_apis: Sequence[ApiType] = WORKLOADS,
    *,
    labelled: Ref | None = None,
    more_pods: Iterable[Json] = (),
    cluster: str = "",
) -> Parts:
    """Reads a resource's parts. `more_pods` are its pods that lack its labels."""
    labelled = labelled or owner
    gaps = []

    def listing(what: str, read: Callable[[], Iterable[Json]]) -> list[Json] | None:
        try:
            return list(read())
        except ApiError as error:
            gaps.append(not_examined(owner, f"the {what} in {cluster}" if cluster else f"the {what}", error))
            return None

    nodes = listing("nodes", lambda: _list_nodes(live))
    workloads = listing("workloads", lambda: live.owned(labelled, *workload_apis).values())
    pods = listing("pods", lambda: live.owned(labelled, POD).values()) or []
    parts = Parts(
        owner=owner,
        live=live,
        labelled=labelled,
        cluster=cluster,
        now=live.client.now(),
        nodes=None if nodes is None else {node["metadata"]["name"]: node for node in nodes},
        workloads=workloads or (),
        pods=[pod for pod in {Ref.of(pod): pod for pod in (*pods, *more_pods)}.values() if not _has_ended(pod)],
    )
    mounted = {claim for pod in parts.pods if not pod_is_ready(pod) for claim in claims_of(pod)}
    claims = listing("claims", lambda: live.items(CLAIM, owner.namespace)) if mounted else None
    pending = observe_pending_claims([claim for claim in claims or () if Ref.of(claim) in mounted], live)
    try:
        parts = replace(parts, failed_pulls=_failed_pulls(parts), obstacles=_obstacles(parts))
    except ApiError as error:
        gaps.append(not_examined(owner, "the events", error))
    return replace(parts, pending_claims=pending, gaps=gaps)


def _list_nodes(live: Live) -> list[Json]:
    """A refusal is remembered too, or a user with rights in one namespace would ask again for each resource."""
    nodes = live.once("nodes, unless forbidden", lambda: unless_forbidden(lambda: live.items(NODE)))
    if nodes is None:
        raise ApiError(403, "this user may not list nodes")
    return nodes


def _has_ended(pod: Json) -> bool:
    return dig(pod, "status", "phase") in ("Succeeded", "Failed")


def _failed_pulls(parts: Parts) -> list[FailedPull]:
    pulls = []
    for pod in parts.stuck_pods:
        for container in containers_of(pod):
            waiting = dig(container, "state", "waiting", default={})
            if waiting.get("reason") in _PULL_FAILURES:
                reason = _first_failure(parts.live, pod, container["image"]) or waiting.get("message")
                pulls.append(FailedPull(pod, container["image"], masked_message(reason or waiting["reason"])))
    return pulls


def _first_failure(live: Live, pod: Json, image: str) -> str:
    """The registry's answer. While the kubelet backs off, a pod's status may only say that it does."""

    def read() -> str:
        messages = [event.get("message", "") for event in unless_forbidden(lambda: events_of(live, pod)) or ()]
        return next((text for text in messages if text.startswith(f'Failed to pull image "{image}"')), "")

    return live.once(("why the pull failed", image), read)


def _obstacles(parts: Parts) -> list[Obstacle]:
    obstacles = []
    for workload in parts.workloads:
        if not is_rolled_out(workload):
            troubles = workload_troubles(parts.live, workload, parts.pods_of(workload))
            obstacles += [Obstacle(workload, trouble.text) for trouble in troubles]
    with_a_log: set[frozenset[Ref]] = set()
    for pod in parts.stuck_pods:
        trouble = next(pod_troubles(parts.live, pod), None)
        if not trouble:
            continue
        last_lines = ""
        workload_of_pod = parts.affected_by([pod])
        if trouble.read_last_lines and workload_of_pod not in with_a_log:  # one log for each workload
            with_a_log.add(workload_of_pod)
            last_lines = trouble.read_last_lines()
        obstacles.append(Obstacle(pod, trouble.text, last_lines))
    return obstacles


def observe_pending_claims(claims: Iterable[Json], live: Live) -> list[PendingClaim]:
    """Reads the class and the last event of those of the claims that are Pending."""
    return [
        PendingClaim(claim, _class_of(claim, live), _last_event(claim, live))
        for claim in claims
        if dig(claim, "status", "phase") == "Pending" and not is_terminating(claim)
    ]


def _class_of(claim: Json, live: Live) -> Json | None:
    name = dig(claim, "spec", "storageClassName")
    if not name:
        return {}
    return unless_forbidden(lambda: live.get(STORAGE_CLASS, "", name) or {})


def _last_event(claim: Json, live: Live) -> Json:
    events = unless_forbidden(lambda: events_of(live, claim)) or [{}]
    return max(events, key=lambda event: (event.get("type") == "Warning", event.get("lastTimestamp") or ""))
