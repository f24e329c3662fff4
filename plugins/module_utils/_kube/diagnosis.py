"""Why a workload will not become ready by waiting."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from .._core.errors import DaytwoError
from .._core.objects import Json, Ref, condition, dig, labels_of
from .._core.redaction import masked_complaint, masked_log, masked_message
from .api_types import EVENT, POD
from .client import Client
from .live import Live
from .ownership import KIND_LABEL
from .workloads import REVISION_LABEL, is_terminating, pod_is_ready, rollout_counts, selects

LOG_LINES = 12
_LINES_SEARCHED = 1000
_START_OF_HELP = re.compile(r"[Uu]sage( of .*)?:")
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
    try:
        log = read_log(client, pod, container, tailLines=_LINES_SEARCHED)
    except DaytwoError:
        return ""
    readable = "\n".join(map(_in_plain_words, _without_help(log.splitlines())))
    # Masked as a whole, since the name of a secret may stand some lines above its value.
    lines = masked_log(readable, _LINES_SEARCHED).splitlines()
    earlier, last = lines[:-LOG_LINES], lines[-LOG_LINES:]
    if not any(map(_COMPLAINT.search, last)) and (complaints := [*filter(_COMPLAINT.search, earlier)]):
        last = [complaints[-1], "  ...", *last]
    return "\n".join(last)


def _without_help(lines: Iterable[str]) -> Iterator[str]:
    """A program that is given a wrong flag buries its complaint under pages of help."""
    is_help = False
    for line in lines:
        is_help = bool(_START_OF_HELP.match(line) or (is_help and _MORE_HELP.match(line)))
        if line.strip() and not is_help:
            yield line


def _in_plain_words(line: str) -> str:
    """In a JSON entry, the error comes after so much else that it would be cut off."""
    try:
        entry = json.loads(line) if line.startswith("{") else {}
    except (ValueError, RecursionError):
        return line
    if not (entry.get("msg") and entry.get("error")):
        return line
    return ": ".join(str(entry[key]) for key in ("level", "msg", "error") if key in entry)


def find_troubles(live: Live, workloads: Iterable[Json]) -> Iterator[Trouble]:
    """`workloads` are live Deployments, DaemonSets, StatefulSets and Jobs."""
    for workload in workloads:
        ref = Ref.of(workload)
        pods = live.of_kind(POD, ref.namespace, labels_of(workload)[KIND_LABEL])
        pods = [pod for pod in pods if selects(workload, pod) and not is_terminating(pod)]
        rejection = condition(workload, "ReplicaFailure").get("message")
        if workload["kind"] != "Deployment" and not pods:
            rejection = _last_event(live, workload, "FailedCreate")
        if rejection:
            yield Trouble(ref, f"cannot create its pods: {masked_complaint(rejection)}", _REJECTED_SECONDS)
        if dig(workload, "spec", "paused"):
            yield Trouble(ref, "is paused; resume it with kubectl rollout resume", _REJECTED_SECONDS)
        for pod in _of_current_template(workload, pods):
            if not pod_is_ready(pod):
                yield from _pod_troubles(live, pod)


def _of_current_template(workload: Json, pods: list[Json]) -> list[Json]:
    """A broken pod stays until its corrected successor is ready, and says nothing about it."""
    if workload["kind"] == "Job" or not pods:
        return pods
    is_seen = dig(workload, "status", "observedGeneration") == workload["metadata"]["generation"]
    if not (is_seen and rollout_counts(workload).updated):
        return []
    label = "pod-template-hash" if workload["kind"] == "Deployment" else REVISION_LABEL
    newest = labels_of(max(pods, key=lambda pod: pod["metadata"]["creationTimestamp"])).get(label)
    current = dig(workload, "status", "updateRevision", default=newest)
    return [pod for pod in pods if labels_of(pod).get(label) == current]


def _pod_troubles(live: Live, pod: Json) -> Iterator[Trouble]:
    ref, status = Ref.of(pod), pod.get("status", {})
    scheduled = condition(pod, "PodScheduled")
    if scheduled.get("reason") == "Unschedulable" and not _last_event(live, pod, "TriggeredScaleUp"):
        yield Trouble(ref, f"cannot be scheduled: {scheduled.get('message')}", _UNSCHEDULABLE_SECONDS)
    for container in [*status.get("initContainerStatuses", ()), *status.get("containerStatuses", ())]:
        waiting = dig(container, "state", "waiting", default={})
        ended = dig(container, "state", "terminated") or (waiting and dig(container, "lastState", "terminated"))
        if (reason := waiting.get("reason")) in _WAITING_REASONS:
            what = f"cannot pull the image {container['image']}" if "Image" in reason else "cannot start"
            yield Trouble(ref, f"{what}: {waiting.get('message', reason)}", _WAITING_REASONS[reason])
        elif ended and ended.get("reason") == _LOST_WITH_ITS_NODE:
            continue
        elif ended and container["restartCount"] > _CRASHES_TOLERATED and (waiting or ended["exitCode"]):
            last_words = masked_message(ended.get("message") or "")
            cause = ", ".join(filter(None, (f"exit code {ended['exitCode']}", ended.get("reason"), last_words)))
            log = partial(last_log_lines, live.client, ref, container["name"])
            yield Trouble(ref, f"keeps crashing: container {container['name']}, {cause}", _CRASH_SECONDS, log)
    has_no_sandbox = condition(pod, "PodReadyToStartContainers").get("status") == "False"
    if has_no_sandbox and status.get("phase") == "Pending" and (message := _last_event(live, pod, *_STUCK_EVENTS)):
        yield Trouble(ref, f"cannot start: {message}", _STUCK_SECONDS)


def _last_event(live: Live, about: Json, *reasons: str) -> str:
    selector = f"involvedObject.uid={about['metadata']['uid']}"
    events = live.client.items(EVENT, about["metadata"]["namespace"], fieldSelector=selector)
    return str(next((event["message"] for event in reversed(events) if event.get("reason") in reasons), ""))
