"""Talking to Ceph: many commands in one exec, through the image's own `rados` binding in a monitor's pod."""

from __future__ import annotations

import inspect
import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ..._core.errors import DaytwoError, NotNow
from ..._core.objects import Json, encoded
from ..._engine.actions import refuse_foreign
from ..._engine.context import Context
from ..._engine.plan import Action
from ..._kube import destruction_guard
from ..._kube.client import Client
from ..._kube.live import Live
from ..._kube.pod_exec import ExecFailed, run_in_pod
from ..programs import admin as program
from .destructive import name_if_destructive
from .keys import Identity, keyring

_TIMEOUT_SECONDS = 60
# Ceph answers with Linux's error numbers, whatever the controller runs on.
ENOENT = -2
EINTR = -4
EAGAIN = -11
EBUSY = -16
EEXIST = -17
ESHUTDOWN = -108
ETIMEDOUT = -110
_TEMPORARY_ERRORS = (EINTR, EAGAIN, EBUSY, ETIMEDOUT)
# The first line of stdin is the program, and the second is its request.
_RUN_FROM_STDIN = ("python3", "-c", "import json,sys;exec(json.loads(sys.stdin.buffer.readline().decode()))")
# The arguments by which a message names a command.
_NAMING_ARGUMENTS = ("prefix", "who", "name", "module", "pool")

_Key = TypeVar("_Key")


class Rejected(DaytwoError):
    """Ceph has answered a command with no."""


def mon(prefix: str, stdin: str = "", **arguments: Any) -> Json:
    """Builds a command for the monitors."""
    return {"arguments": {"prefix": prefix, "format": "json", **arguments}, "input": stdin}


def mgr(prefix: str, stdin: str = "", **arguments: Any) -> Json:
    """Builds a command for the active manager."""
    return {**mon(prefix, stdin, **arguments), "manager": True}


def tool(*arguments: str, harmless: Sequence[int] = ()) -> Json:
    """Builds a call of a tool such as radosgw-admin. The exit codes in `harmless` count as success."""
    return {"tool": arguments, "harmless": harmless, "arguments": {"prefix": " ".join(arguments[:3])}}


def flat_caps(caps: Mapping[str, str]) -> list[str]:
    """Returns capabilities as `ceph auth` takes them: a type of daemon, its capability, the next type, and so on."""
    words = []
    for daemon_type, cap in caps.items():
        words += [daemon_type, cap]
    return words


def refuse_unguarded(commands: Sequence[Json]) -> None:
    """Refuses a destructive command unless it is sent by a `Destroy` action."""
    for command in commands:
        if name := name_if_destructive(command):
            destruction_guard.require_allowed(f"run '{name}'")


@dataclass(frozen=True)
class Reply:
    # 0, or a negative error number.
    code: int
    output: str = field(repr=False)
    message: str
    read_at: float = field(default_factory=time.monotonic, compare=False, repr=False)

    @property
    def objection(self) -> str:
        """Why Ceph said no to a question such as ok-to-stop. Empty if it agrees."""
        if not self.code:
            return ""
        return self.message or "no reason given"

    def json(self) -> Any:
        """Returns the parsed output, or None if the command failed or printed nothing."""
        if self.code or not self.output:
            return None
        return json.loads(self.output)


@dataclass(frozen=True)
class Admin:
    """A client of one cluster, with the administrator's key."""

    identity: Identity
    # The option mon_host.
    monitors: str
    # The monitors' pods in which commands can run, in the order in which they are tried.
    pods: Sequence[Json] = field(repr=False)
    # How long one exec may take.
    seconds: int = _TIMEOUT_SECONDS

    def ask(self, client: Client, commands: Sequence[Json]) -> list[Reply]:
        """Runs commands that only read, and returns a reply for each, failed or not."""
        if not commands:
            return []
        return self._send(client, commands, stop_at_error=False)

    def ask_by_key(self, client: Client, questions: Mapping[_Key, Json]) -> dict[_Key, Reply]:
        """Like `ask`, with each reply under its question's key."""
        replies = self.ask(client, list(questions.values()))
        return dict(zip(questions, replies, strict=True))

    def change(self, client: Client, commands: Sequence[Json]) -> list[Reply]:
        """Runs commands that write, and raises an error at the first that fails."""
        client.before_write()
        replies = self._send(client, commands, stop_at_error=True)
        if replies[-1].code:
            raise _error_for(commands[len(replies) - 1], replies[-1])
        return replies

    def _send(self, client: Client, commands: Sequence[Json], stop_at_error: bool) -> list[Reply]:
        refuse_unguarded(commands)
        request = {
            "monitors": self.monitors,
            "user": self.identity.user,
            "key": self.identity.admin_key,
            "commands": commands,
            "stop_at_error": stop_at_error,
            "seconds": self.seconds,
        }
        stdin = f"{json.dumps(inspect.getsource(program))}\n{json.dumps(request)}\n"
        failure = "no monitor is in quorum"
        for pod in self.pods:
            try:
                output = run_in_pod(client, pod, "mon", _RUN_FROM_STDIN, stdin, self.seconds)
            except ExecFailed as error:
                failure = str(error)
                if stop_at_error:  # a change may have gone through, so look again before repeating it
                    break
            else:
                return [Reply(**reply) for reply in json.loads(output)]
        raise NotNow(f"Ceph to answer ({failure})")


def _error_for(command: Json, reply: Reply) -> DaytwoError:
    """Returns NotNow if the failed command may yet succeed, and else Rejected."""
    arguments = command["arguments"]
    name = " ".join(str(arguments[key]) for key in _NAMING_ARGUMENTS if key in arguments)
    # The monitors take a few seconds to notice that a key type has been allowed.
    if reply.code in _TEMPORARY_ERRORS or "insecure key type" in reply.message:
        return NotNow(f"Ceph to accept '{name}' ({reply.message or 'no answer yet'})")
    last_line = reply.message.strip().split("\n")[-1]
    return Rejected(f"Ceph rejected '{name}': {last_line or reply.code}")


@dataclass(frozen=True)
class CephCommands(Action):
    """Commands that change Ceph. Each must be safe to repeat."""

    admin: Admin
    commands: Sequence[Json] = field(repr=False)
    diff: tuple[Json, Json] | None = None

    def vet(self, context: Context, live: Live) -> None:
        refuse_unguarded(self.commands)

    def perform(self, context: Context) -> None:
        self.admin.change(context.client, self.commands)

    def before_and_after(self) -> tuple[Json, Json] | None:
        return self.diff


@dataclass(frozen=True)
class IssueKey(Action):
    """Has Ceph make a key, and stores it in a Secret.

    Ceph keeps the key, so a run that dies before the Secret is stored gets the same one again.
    """

    admin: Admin
    entity: str
    caps: Mapping[str, str]
    secret: Json

    def vet(self, context: Context, live: Live) -> None:
        refuse_foreign(self.secret, context, live, adoptable=False)

    def perform(self, context: Context) -> None:
        command = mon("auth get-or-create-key", entity=self.entity, caps=flat_caps(self.caps))
        (reply,) = self.admin.change(context.client, [command])
        data = {"keyring": keyring(self.entity, reply.json()["key"])}
        context.client.create({**self.secret, "data": encoded(data)})

    def before_and_after(self) -> tuple[Json, Json]:
        return {}, self.secret
