"""What the doctor reads of a Ceph cluster. Every question is bounded, and none goes to a pod on a dead node."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ..._core.errors import DaytwoError, NotNow, Refusal
from ..._core.objects import Json, Ref, annotation, dig, labels_of
from ..._engine.context import Context
from ..._engine.doctor.causes.leases import holder_of
from ..._engine.doctor.commands import Commands
from ..._engine.doctor.parts import Parts, containers_of, observe_parts
from ..._engine.record import record_ref
from ..._kube.api_types import CONFIG_MAP, DAEMON_SET, DEPLOYMENT, LEASE
from ..._kube.client import ApiError
from ..._kube.diagnosis import read_log
from ..._kube.live import Live, unless_forbidden
from ..._kube.ownership import UID_ANNOTATION
from ..._kube.workloads import is_terminating
from .. import names
from ..csi import drivers
from ..model.admin import mon
from ..model.cluster import ExistingCluster
from ..model.daemon_pods import pods_of
from ..model.observe import observe_existing
from ..model.record_repair import repaired_record
from ..model.report import QUESTIONS, Report
from ..mon import pod_reports
from ..osd.disks.surveys import Survey, stored_surveys
from ..step import cluster_lease

HEALTH = "health-detail"
CLOCKS = "time-sync-status"
# The monitors answer these by themselves. A question for a manager would hang if that had just died.
_MORE_QUESTIONS = {
    HEALTH: mon("health", detail="detail"),
    CLOCKS: mon("time-sync-status"),
    "status": mon("status"),
    "osd-tree": mon("osd tree"),
    "df": mon("df"),
    "versions": mon("versions"),
}
_EXEC_SECONDS = 20
# The first may be on a node that has died so recently that Kubernetes does not know it yet.
_MONITORS_TRIED = 2
_LOG_LINES = 500


@dataclass(frozen=True, kw_only=True)
class CephState(ExistingCluster):
    parts: Parts
    # Of the CSI drivers that this cluster runs.
    driver_parts: Parts
    commands: Commands = field(default_factory=Commands)
    # The answers to the doctor's own questions, as far as Ceph has given them.
    answers: Mapping[str, Any] = field(default_factory=dict)
    # Why this user may not ask Ceph, or "".
    forbidden: str = ""
    # One that Kubernetes takes for ready has not answered. The services' questions would go to it too, and hang.
    has_a_silent_monitor: bool = False
    # The monitors that say that they are out of quorum. They are asked only if Ceph does not answer.
    out_of_quorum: frozenset[str] = frozenset()
    # The log of the container that has failed, by the id of its OSD.
    osd_logs: Mapping[str, str] = field(default_factory=dict, repr=False)
    surveys: Mapping[str, Survey] = field(default_factory=dict)
    # A run holds the Lease, or the operator has the cluster and takes the Lease whenever there is work.
    is_worked_on: bool = False
    is_being_recovered: bool = False

    def deployment_ref(self, daemon_type: str, daemon_id: str | int) -> Ref:
        """Also for a daemon whose Deployment is missing."""
        return Ref(DEPLOYMENT.kind, self.ref.namespace, names.daemon(daemon_type, daemon_id))

    def pods_of_daemon(self, daemon_type: str, daemon_id: str | int) -> list[Json]:
        deployment = self.daemons(daemon_type).get(str(daemon_id))
        return self.parts.pods_of(deployment) if deployment else []

    @property
    def running_monitors(self) -> dict[str, Json]:
        """The pod of each monitor that runs on a live node."""
        return {
            monitor.name: pod
            for monitor in self.monitors
            for pod in self.pods_of_daemon("mon", monitor.name)
            if pod_reports.is_running(pod) and not is_terminating(pod) and not self.parts.is_on_a_dead_node(pod)
        }

    def is_a_majority(self, count: int) -> bool:
        return 2 * count > len(self.monitors)

    def details_of(self, code: str) -> list[str]:
        """The lines of `ceph health detail` for one check."""
        return [line["message"] for line in dig(self.answers, HEALTH, "checks", code, "detail", default=())]

    def is_raised(self, code: str) -> bool:
        """Whether Ceph has this health check, and nobody has muted it."""
        return self.report is not None and any(check.code == code for check in self.report.checks)

    @property
    def is_serving(self) -> bool:
        """Whether a client that reads or writes gets an answer."""
        if not self.report or not self.report.managers.available or "pausewr" in self.report.flags:
            return False
        return self.report.codes.isdisjoint(("PG_AVAILABILITY", "OSD_FULL"))

    @property
    def is_all_data_clean(self) -> bool:
        if not self.report:
            return False
        return all("clean" in each["state_name"].split("+") for each in self.report.groups.get("pgs_by_state", ()))

    def checks(self, *codes: str) -> frozenset[Ref]:
        """Health checks, in the form in which a finding accounts for them."""
        return frozenset(Ref("HealthCheck", self.ref.namespace, code) for code in codes)

    def ceph(self, *words: str) -> str:
        """The command that runs `ceph` in the toolbox."""
        return self.commands.kubectl(self.ref.namespace, "exec", f"deploy/{names.TOOLBOX}", "--", "ceph", *words)

    def logs(self, daemon_type: str, daemon_id: str) -> str:
        """The command that shows the end of a daemon's log."""
        deployment = f"deploy/{names.daemon(daemon_type, daemon_id)}"
        return self.commands.kubectl(self.ref.namespace, "logs", deployment, "--tail=100")

    def playbook(self, name: str, **variables: str) -> str:
        """A playbook that goes by the accepted spec."""
        return self.commands.playbook(name, target_namespace=self.ref.namespace, **variables)


def title_of(pod: Json) -> str:
    """A daemon as an administrator would name it."""
    labels = labels_of(pod)
    daemon_type = labels.get(names.DAEMON_TYPE)
    daemon_id = labels.get(names.DAEMON_ID)
    if daemon_type in ("osd", "mds"):
        return f"{daemon_type}.{daemon_id}"
    if daemon_type == "mon":
        return f"monitor {daemon_id}"
    if daemon_type == "mgr":
        return f"manager {daemon_id}"
    if daemon_type == "rgw":
        return f"a gateway of {daemon_id}"
    return "the toolbox" if labels.get("app") == names.TOOLBOX else f"the pod {pod['metadata']['name']}"


def observe(ref: Ref, live: Live, context: Context) -> CephState:
    cluster = observe_existing(ref, live, context, ask_ceph=False)
    parts = observe_parts(ref, live, [DEPLOYMENT], more_pods=pods_of(cluster, live))
    state = CephState(
        **cluster.as_fields(),
        parts=replace(parts, title_of=title_of),
        driver_parts=observe_parts(ref, live, [DEPLOYMENT, DAEMON_SET], labelled=drivers.owner(ref.namespace)),
        commands=Commands.of(context.params),
        is_worked_on=_is_worked_on(cluster, live),
        is_being_recovered=bool(live.get(CONFIG_MAP, ref.namespace, names.RECOVERY)),
    )
    with contextlib.suppress(Refusal):  # a damaged survey costs only the name of a disk
        state = replace(state, surveys=stored_surveys(cluster))
    try:
        state = _with_cephs_answers(state, live)
        state = replace(state, record=repaired_record(state, nodes={}))
        state = replace(state, out_of_quorum=_ask_each_monitor(state, live))
    except ApiError as error:
        state = replace(state, forbidden=str(error))
    return replace(state, osd_logs=_logs_of_failed_osds(state, live))


def _is_worked_on(cluster: ExistingCluster, live: Live) -> bool:
    if annotation(cluster.existing.get(record_ref(cluster.ref)), UID_ANNOTATION):
        return True
    ref = cluster_lease(cluster.ref)
    lease = unless_forbidden(lambda: live.get(LEASE, ref.namespace, ref.name))
    return bool(holder_of(lease, live.client.now()))


def _with_cephs_answers(state: CephState, live: Live) -> CephState:
    pods = [pod for pod in state.admin.pods if not state.parts.is_on_a_dead_node(pod)]
    for pod in pods[:_MONITORS_TRIED]:
        admin = replace(state.admin, pods=[pod], seconds=_EXEC_SECONDS)
        try:
            replies = admin.ask(live.client, [*QUESTIONS, *_MORE_QUESTIONS.values()])
            report = Report.of(replies[: len(QUESTIONS)])
        except NotNow as obstacle:
            state = replace(state, waiting_for_report=str(obstacle), has_a_silent_monitor=True)
            continue
        answers = dict(zip(_MORE_QUESTIONS, (reply.json() for reply in replies[len(QUESTIONS) :]), strict=True))
        return replace(state, report=report, answers=answers)
    return state


def _ask_each_monitor(state: CephState, live: Live) -> frozenset[str]:
    """Tells a lost quorum from a slow one. If too few monitors run, that is known without asking."""
    pods = state.running_monitors
    if state.report or not state.is_a_majority(len(pods)):
        return frozenset()
    with ThreadPoolExecutor(len(pods)) as pool:
        answers = pool.map(partial(pod_reports.says_it_is_out_of_quorum, live.client), pods.values())
        return frozenset(name for name, is_out in zip(pods, answers, strict=True) if is_out)


def _logs_of_failed_osds(state: CephState, live: Live) -> dict[str, str]:
    logs = {}
    for pod in state.parts.stuck_pods:
        labels = labels_of(pod)
        is_an_osd = labels.get(names.DAEMON_TYPE) == "osd" and labels[names.DAEMON_ID] in state.daemons("osd")
        if is_an_osd and (log := _log_of_its_failure(pod, live)):
            logs[labels[names.DAEMON_ID]] = log
    return logs


def _log_of_its_failure(pod: Json, live: Live) -> str:
    """Empty if no container has failed, or if the log cannot be had. The pod is then reported as one that is stuck."""
    for container in containers_of(pod):
        ending = dig(container, "state", "terminated") or dig(container, "lastState", "terminated")
        if ending and ending["exitCode"]:
            runs_again = dig(container, "state", "running") is not None
            query = {"tailLines": _LOG_LINES, "previous": str(runs_again).lower()}
            with contextlib.suppress(DaytwoError):
                return read_log(live.client, Ref.of(pod), container["name"], **query)
    return ""
