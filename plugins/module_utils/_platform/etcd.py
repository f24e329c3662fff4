"""Defragmenting etcd. It takes no Lease, because a full etcd could not store one."""

from __future__ import annotations

import json
import time
from dataclasses import dataclass

from .._core.errors import DaytwoError, InvalidInput, Refusal
from .._core.objects import Json, Ref, condition
from .._engine.context import Context, Operation
from .._engine.options import WAIT_OPTIONS
from .._engine.plan import Action, Outcome, module_result
from .._kube import connection
from .._kube.api_types import ApiType
from . import etcdctl
from .etcdctl import Etcdctl, NoAnswer

_OPENSHIFT = ApiType("operator.openshift.io/v1", "Etcd", "etcds", namespaced=False)
# etcd's number for the alarm NOSPACE.
_NO_SPACE = 1
_MIB = 2**20


class Unhealthy(Refusal):
    pass


@dataclass(frozen=True)
class Member:
    name: str
    endpoint: str
    size: int
    in_use: int
    is_leader: bool

    @property
    def fragmentation(self) -> float:
        """The share of its database that is free, in percent."""
        return 100 * (self.size - self.in_use) / self.size


@dataclass(frozen=True)
class EtcdState:
    members: list[Member]
    has_space_alarm: bool


@dataclass(frozen=True)
class Command(Action):
    run: Etcdctl
    arguments: tuple[str, ...]
    endpoint: str = ""
    shown: tuple[Json, Json] | None = None

    def perform(self, context: Context) -> None:
        context.require_alive()
        try:
            self.run(*self.arguments, at=self.endpoint, seconds=context.params["wait_timeout"])
        except NoAnswer as error:
            raise DaytwoError(f"could not {self.verb} {self.target}: {error}") from None

    def before_and_after(self) -> tuple[Json, Json] | None:
        return self.shown


def _member(run: Etcdctl, listed: Json) -> Member:
    name = listed.get("name") or f"{listed['ID']:x}"
    if listed.get("isLearner") or not listed.get("clientURLs"):
        raise Unhealthy(f"the member {name} is still joining")
    endpoint = listed["clientURLs"][0]
    try:
        status = json.loads(run("endpoint", "status", at=endpoint))[0]["Status"]
        # A read that needs the quorum. `endpoint health` also fails for the alarm that we came to clear.
        run("get", "health", at=endpoint)
    except NoAnswer as error:
        raise Unhealthy(f"the member {name} is not healthy: {error}") from None
    if status["header"]["member_id"] != listed["ID"]:
        raise Refusal(f"{endpoint} leads to another member than {name}, so it cannot be defragmented alone")
    return Member(name, endpoint, status["dbSize"], status["dbSizeInUse"], status.get("leader") == listed["ID"])


def observe(run: Etcdctl) -> EtcdState:
    """Reads the members and the alarms. It raises unless all members are healthy."""
    try:
        members = [_member(run, listed) for listed in json.loads(run("member", "list"))["members"]]
        alarms = {entry["alarm"] for entry in json.loads(run("alarm", "list")).get("alarms", ())}
    except NoAnswer as error:
        raise Unhealthy(f"etcd does not answer at {run.endpoints}: {error}") from None
    if alarms - {_NO_SPACE}:
        raise Refusal("etcd has raised an alarm for corruption, which defragmenting does not mend")
    return EtcdState(sorted(members, key=lambda member: member.name), has_space_alarm=bool(alarms))


def due(members: list[Member], has_space_alarm: bool, params: Json) -> list[Member]:
    """Returns the members that are worth defragmenting, with the leader last."""
    smallest = 0 if has_space_alarm else params["min_size_mib"] * _MIB
    fragmented = [
        member for member in members if member.size >= smallest and member.fragmentation >= params["threshold_percent"]
    ]
    return sorted(fragmented, key=lambda member: member.is_leader)


def _defragmentation(run: Etcdctl, member: Member) -> Command:
    reason = f"{member.fragmentation:.0f}% of {member.size / _MIB:.0f} MiB is free"
    if member.is_leader:
        reason += ", the leader"
    sides = ({"bytes": member.size}, {"bytes": member.in_use})
    return Command("defragment", f"the member {member.name}", reason, run, ("defrag",), member.endpoint, sides)


def _is_openshifts_job(context: Context) -> bool:
    operator = context.client.get(_OPENSHIFT, "", "cluster")
    return condition(operator or {}, "DefragControllerDisabled").get("status") == "False"


class Defragment(Operation):
    options = {
        **connection.OPTIONS,
        "wait_timeout": WAIT_OPTIONS["wait_timeout"],
        "endpoints": {"type": "list", "elements": "str", "default": []},
        "etcd_ca_cert": {"type": "path"},
        "etcd_cert": {"type": "path"},
        "etcd_key": {"type": "path", "no_log": False},
        "threshold_percent": {"type": "float", "default": 45},
        "min_size_mib": {"type": "int", "default": 100},
        "pause_seconds": {"type": "int", "default": 60},
        "despite_openshift": {"type": "bool", "default": False},
    }

    def run(self, context: Context) -> Json:
        params = context.params
        outcome = Outcome(Ref("Etcd", "", "cluster"), details={"members": []})
        if not 0 < params["threshold_percent"] < 100:
            raise InvalidInput("threshold_percent must be above 0 and below 100")
        files = {"cacert": params["etcd_ca_cert"], "cert": params["etcd_cert"], "key": params["etcd_key"]}
        try:
            if params["endpoints"]:
                _Maintenance(etcdctl.here(params["endpoints"], files), outcome, context).carry_out()
            elif params["despite_openshift"] or not _is_openshifts_job(context):
                _Maintenance(etcdctl.in_cluster(context.client), outcome, context).carry_out()
            else:
                reason = "OpenShift's etcd operator defragments this cluster itself"
                outcome.details["skipped"] = reason
                context.say(f"{outcome.ref}: nothing to do: {reason}")
        except DaytwoError as error:
            outcome.error = context.safe_text(error)
        return module_result([outcome], context)


class _Maintenance:
    """Defragments one member at a time, and then clears the space alarm."""

    def __init__(self, run: Etcdctl, outcome: Outcome, context: Context) -> None:
        self._run = run
        self._outcome = outcome
        self._context = context
        self._defragmented: set[str] = set()

    def carry_out(self) -> None:
        state = self._defragment_members()
        warnings = self._outcome.warnings
        if state.has_space_alarm:
            self._perform(Command("clear", "the space alarm", "", self._run, ("alarm", "disarm")))
            if not self._defragmented:
                warnings.append("no member had much to free; if the alarm returns, compact etcd or raise its quota")
        if self._defragmented and len(state.members) < 3:
            warnings.append("with fewer than three members, etcd serves nobody while one is defragmented")
        self._outcome.details["members"] = [
            {**vars(member), "fragmentation": round(member.fragmentation, 1)} for member in state.members
        ]

    def _defragment_members(self) -> EtcdState:
        """Defragments each member that is due, once. It returns the state afterwards."""
        state = observe(self._run)
        while self._next_member(state):
            if self._has_disturbed_etcd():
                self._pause()
                state = self._observe_once_healthy()
            if member := self._next_member(state):
                self._perform(_defragmentation(self._run, member))
                self._defragmented.add(member.name)
        if self._has_disturbed_etcd():
            return self._observe_once_healthy()
        return state

    def _next_member(self, state: EtcdState) -> Member | None:
        members = due(state.members, state.has_space_alarm, self._context.params)
        return next((member for member in members if member.name not in self._defragmented), None)

    def _has_disturbed_etcd(self) -> bool:
        return bool(self._defragmented) and not self._context.check_mode

    def _perform(self, action: Action) -> None:
        context = self._context
        if context.check_mode:
            line = f"would {action}"
        else:
            action.perform(context)
            line = str(action)
        self._outcome.actions.append(action)
        context.say(f"{self._outcome.ref}: {line}")

    def _pause(self) -> None:
        for _second in range(self._context.params["pause_seconds"]):
            self._context.require_alive()
            time.sleep(1)

    def _observe_once_healthy(self) -> EtcdState:
        deadline = time.monotonic() + self._context.params["wait_timeout"]
        while True:
            try:
                return observe(self._run)
            except Unhealthy:
                self._context.require_alive()
                if time.monotonic() > deadline:
                    raise
                time.sleep(1)
