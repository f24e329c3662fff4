"""Why a workload will not become ready by waiting."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from .._core.errors import DaytwoError
from .._core.objects import Json, Ref, condition, dig, labels_of
from .._core.secrets.redaction import masked_complaint, masked_log, masked_message
from .api_types import EVENT, POD
from .client import Client
from .live import Live
from .ownership import KIND_LABEL
from .workloads import REVISION_LABEL, is_terminating, pod_is_ready, rollout_counts, selects

LOG_LINES = 12
_LINES_SEARCHED = 1000
# As in "Usage:" and "Usage of jaeger:".
_START_OF_HELP = re.compile(r"[Uu]sage( of .*)?:")
# An indented or empty line, a heading such as "Flags:", or the closing hint about --help.
_MORE_HELP = re.compile(r'\s|$|[A-Z][\w ]*:$|Use ".*--help"')
_COMPLAINT = re.compile(r"^ *(error|fatal|fatal error|panic):|unknown (shorthand )?flag", re.IGNORECASE)
# How long each state may last before it counts as hopeless.
_WAITING_REASONS = {
    "InvalidImageName": 0,
    "ErrImageNeverPull": 0,
    "ErrImagePull": 6,
    "ImagePullBackOff": 6,
    "CreateContainerConfigError": 15,
    "CreateContainerError": 30,
}
_CRASH_SECONDS = 5
_CRASHES_TOLERATED = 1
# What a runtime says of the containers that ran before a reboot.
_LOST_WITH_ITS_NODE = "Unknown"
_REJECTED_SECONDS = 8
_UNSCHEDULABLE_SECONDS = 20
_STUCK_EVENTS = ("FailedMount", "FailedCreatePodSandBox")
_STUCK_SECONDS = 90


@dataclass(frozen=True)
class Trouble:
    """Something that keeps an object from becoming ready, and how long it may last before a wait gives up."""

    subject: Ref
    text: str
    patience_seconds: float
    read_last_lines: Callable[[], str] | None = None

    def explain(self) -> str:
        message = f"{self.subject} {self.text}"
        if self.read_last_lines and (lines := self.read_last_lines()):
            message += f"\nThe last lines of its log:\n{lines}"
        return message


def read_log(client: Client, pod: Ref, container: str, **query: object) -> str:
    path = f"{POD.path(pod.namespace, pod.name)}/log"
    return client.request("GET", path, None, headers=None, container=container, **query).decode(errors="replace")


def last_log_lines(client: Client, pod: Ref, container: str) -> str:
    """The end of a container's log without its secrets. If that shows no error, the last one before it is added."""
    try:
        log = read_log(client, pod, container, tailLines=_LINES_SEARCHED)
    except DaytwoError:
        return ""
    readable = "\n".join(_in_plain_words(line) for line in _without_help(log.splitlines()))
    # Masked as a whole, since the name of a secret may stand some lines above its value.
    lines = masked_log(readable, _LINES_SEARCHED).splitlines()
    shown = lines[-LOG_LINES:]
    if not any(_COMPLAINT.search(line) for line in shown):
        earlier_complaints = [line for line in lines[:-LOG_LINES] if _COMPLAINT.search(line)]
        if earlier_complaints:
            shown = [earlier_complaints[-1], "  ...", *shown]
    return "\n".join(shown)


def _without_help(lines: Iterable[str]) -> Iterator[str]:
    """Drops empty lines and pages of help, under which a program that is given a wrong flag buries its complaint."""
    is_help = False
    for line in lines:
        is_help = bool(_START_OF_HELP.match(line) or (is_help and _MORE_HELP.match(line)))
        if line.strip() and not is_help:
            yield line


def _in_plain_words(line: str) -> str:
    """Cuts a JSON entry down to its error, which comes after so much else that it would be cut off."""
    try:
        entry = json.loads(line) if line.startswith("{") else {}
    except (ValueError, RecursionError):
        return line
    if not (entry.get("msg") and entry.get("error")):
        return line
    return ": ".join(str(entry[key]) for key in ("level", "msg", "error") if key in entry)


def find_troubles(live: Live, workloads: Iterable[Json]) -> Iterator[Trouble]:
    """Yields what keeps these Deployments, DaemonSets, StatefulSets and Jobs from becoming ready."""
    for workload in workloads:
        ref = Ref.of(workload)
        candidates = live.of_kind(POD, ref.namespace, labels_of(workload)[KIND_LABEL])
        pods = [pod for pod in candidates if selects(workload, pod) and not is_terminating(pod)]
        yield from workload_troubles(live, workload, pods)
        for pod in _of_current_template(workload, pods):
            if not pod_is_ready(pod):
                yield from pod_troubles(live, pod)


def workload_troubles(live: Live, workload: Json, pods: list[Json]) -> Iterator[Trouble]:
    """Yields what keeps the workload from making its pods."""
    ref = Ref.of(workload)
    if rejection := _why_pods_are_rejected(live, workload, pods):
        yield Trouble(ref, f"cannot create its pods: {masked_complaint(rejection)}", _REJECTED_SECONDS)
    if dig(workload, "spec", "paused"):
        yield Trouble(ref, "is paused; resume it with kubectl rollout resume", _REJECTED_SECONDS)


def _why_pods_are_rejected(live: Live, workload: Json, pods: list[Json]) -> str | None:
    """A Deployment says in its status that a quota or a policy rejects its pods. Other kinds only have an event."""
    if workload["kind"] != "Deployment" and not pods:
        return _last_event(live, workload, "FailedCreate")
    return condition(workload, "ReplicaFailure").get("message")


def _of_current_template(workload: Json, pods: list[Json]) -> list[Json]:
    """The pods that have the workload's current template.

    A broken pod stays until its corrected successor is ready, and says nothing about that successor.
    """
    if workload["kind"] == "Job" or not pods:
        return pods
    is_observed = dig(workload, "status", "observedGeneration") == workload["metadata"]["generation"]
    if not is_observed or not rollout_counts(workload).updated:
        return []
    label = "pod-template-hash" if workload["kind"] == "Deployment" else REVISION_LABEL
    newest_pod = max(pods, key=lambda pod: pod["metadata"]["creationTimestamp"])
    revision = dig(workload, "status", "updateRevision", default=labels_of(newest_pod).get(label))
    return [pod for pod in pods if labels_of(pod).get(label) == revision]


def pod_troubles(live: Live, pod: Json) -> Iterator[Trouble]:
    yield from _cannot_be_scheduled(live, pod)
    status = pod.get("status", {})
    for container in [*status.get("initContainerStatuses", ()), *status.get("containerStatuses", ())]:
        if trouble := _cannot_start(pod, container) or _keeps_crashing(live, pod, container):
            yield trouble
    yield from _gets_no_sandbox(live, pod)


def _cannot_be_scheduled(live: Live, pod: Json) -> Iterator[Trouble]:
    """No node fits the pod, and no autoscaler is adding one."""
    scheduled = condition(pod, "PodScheduled")
    if scheduled.get("reason") == "Unschedulable" and not _last_event(live, pod, "TriggeredScaleUp"):
        yield Trouble(Ref.of(pod), f"cannot be scheduled: {scheduled.get('message')}", _UNSCHEDULABLE_SECONDS)


def _cannot_start(pod: Json, container: Json) -> Trouble | None:
    waiting = dig(container, "state", "waiting", default={})
    reason = waiting.get("reason")
    if reason not in _WAITING_REASONS:
        return None
    what = f"cannot pull the image {container['image']}" if "Image" in reason else "cannot start"
    return Trouble(Ref.of(pod), f"{what}: {waiting.get('message', reason)}", _WAITING_REASONS[reason])


def _keeps_crashing(live: Live, pod: Json, container: Json) -> Trouble | None:
    is_waiting = bool(dig(container, "state", "waiting"))
    ending = dig(container, "state", "terminated")
    if not ending and is_waiting:
        ending = dig(container, "lastState", "terminated")
    if not ending or ending.get("reason") == _LOST_WITH_ITS_NODE:
        return None
    if container["restartCount"] <= _CRASHES_TOLERATED:
        return None
    if not is_waiting and not ending["exitCode"]:  # it has done its work
        return None
    ref = Ref.of(pod)
    text = f"keeps crashing: container {container['name']}, {_how_it_ended(ending)}"
    return Trouble(ref, text, _CRASH_SECONDS, partial(last_log_lines, live.client, ref, container["name"]))


def _how_it_ended(ending: Json) -> str:
    parts = [f"exit code {ending['exitCode']}", ending.get("reason"), masked_message(ending.get("message") or "")]
    return ", ".join(part for part in parts if part)


def _gets_no_sandbox(live: Live, pod: Json) -> Iterator[Trouble]:
    """A volume does not mount, or the pod's network cannot be set up."""
    has_no_sandbox = condition(pod, "PodReadyToStartContainers").get("status") == "False"
    if not has_no_sandbox or dig(pod, "status", "phase") != "Pending":
        return
    if message := _last_event(live, pod, *_STUCK_EVENTS):
        yield Trouble(Ref.of(pod), f"cannot start: {message}", _STUCK_SECONDS)


def events_of(live: Live, about: Json) -> list[Json]:
    selector = f"involvedObject.uid={about['metadata']['uid']}"
    return live.client.items(EVENT, about["metadata"]["namespace"], fieldSelector=selector)


def _last_event(live: Live, about: Json, *reasons: str) -> str:
    """The message of the object's last event with one of these reasons, or ""."""
    for event in reversed(events_of(live, about)):
        if event.get("reason") in reasons:
            return str(event["message"])
    return ""
