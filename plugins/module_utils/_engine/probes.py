"""Jobs that find something out, or do one thing, on a node. Each prints something when it succeeds."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto

from .._core.objects import Json, Ref, annotation, condition, dig, digest, merged
from .._core.secrets.redaction import masked_log
from .._kube.api_types import JOB, POD
from .._kube.client import ApiError
from .._kube.diagnosis import LOG_LINES, read_log
from .._kube.live import Live
from .._kube.ownership import name_label, owner_of
from .._kube.workloads import selects

_REQUEST = "daytwo.io/request"
# The exit code after SIGKILL.
_KILLED = 137
# What the kubelet sends in place of a log that is gone.
_NO_LOG = "unable to retrieve container logs"


class Phase(Enum):
    PENDING = auto()
    RUNNING = auto()
    SUCCEEDED = auto()
    FAILED = auto()
    # The pod or its log is gone, so nobody knows how far it got.
    LOST = auto()


@dataclass(frozen=True)
class Probe:
    job: Json
    phase: Phase
    output: str = ""
    image_id: str = ""

    def answers(self, wanted: Json) -> bool:
        """Whether this Job was made from the same template as the wanted one."""
        return annotation(self.job, _REQUEST) == annotation(wanted, _REQUEST)

    @property
    def last_lines(self) -> str:
        return masked_log(self.output.strip(), LOG_LINES)


def is_probe(body: Json) -> bool:
    return bool(body["kind"] == "Job" and annotation(body, _REQUEST))


def short_name(prefix: str, suffix: str) -> str:
    return name_label(f"{prefix}-{suffix}")


def probe_job(namespace: str, name: str, template: Json) -> Json:
    template = merged(template, {"spec": {"restartPolicy": "Never"}})
    job = JOB.build(namespace, name, template["metadata"]["labels"], spec={"backoffLimit": 0, "template": template})
    return merged(job, {"metadata": {"annotations": {_REQUEST: digest(template)}}})


def observe_probe(job: Json, live: Live) -> Probe:
    """Reads how far the Job has come, and its output once it has ended."""
    pod = _pod_of(job, live)
    statuses = dig(pod, "status", "containerStatuses", default=())
    container: Json = statuses[0] if statuses else {}
    ended = dig(container, "state", "terminated")
    if pod is None or not ended:
        return Probe(job, _phase_without_an_exit(job, container))
    if _was_interrupted(ended):
        return Probe(job, Phase.LOST)

    output = _log_of(pod, container["name"], live)
    if output is None:
        return Probe(job, Phase.LOST)
    if ended["exitCode"]:
        cause = f"exit code {ended['exitCode']} {ended.get('reason', '')} {ended.get('message', '')}"
        return Probe(job, Phase.FAILED, f"{output.strip()}\n{cause.strip()}")
    if not output.strip() or output.startswith(_NO_LOG):
        return Probe(job, Phase.LOST)
    return Probe(job, Phase.SUCCEEDED, output, container.get("imageID", ""))


def _pod_of(job: Json, live: Live) -> Json | None:
    owner_kind, _owner_name = owner_of(job)
    pods = live.of_kind(POD, job["metadata"]["namespace"], owner_kind or "")
    return next((pod for pod in pods if selects(job, pod)), None)


def _phase_without_an_exit(job: Json, container: Json) -> Phase:
    is_over = any(condition(job, name).get("status") == "True" for name in ("Failed", "Complete"))
    if is_over:
        return Phase.LOST
    if dig(container, "state", "running"):
        return Phase.RUNNING
    return Phase.PENDING


def _was_interrupted(ended: Json) -> bool:
    """Whether the container was ended from outside, as by an eviction or a reboot, and not by a fault of its own."""
    was_killed = ended["exitCode"] == _KILLED and ended.get("reason") != "OOMKilled"
    return was_killed or ended.get("reason") in ("Unknown", "ContainerStatusUnknown")


def _log_of(pod: Json, container: str, live: Live) -> str | None:
    """Reads the container's log. None if it is gone."""
    try:
        return read_log(live.client, Ref.of(pod), container)
    except ApiError as error:
        if error.status not in (400, 404):
            raise
        return None
