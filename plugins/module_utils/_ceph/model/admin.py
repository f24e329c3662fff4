"""Talking to Ceph: many commands in one exec, through the image's own `rados` binding in a monitor's pod."""

from __future__ import annotations

import inspect
import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .._core.errors import DaytwoError, NotNow
from .._core.objects import Json, encoded
from .._engine.actions import refuse_foreign
from .._engine.context import Context
from .._engine.plan import Action
from .._kube import door
from .._kube.client import Client
from .._kube.live import Live
from .._kube.pod_exec import ExecFailed, run_in_pod
from .destructive import name_if_destructive
from .keys import Identity, keyring
from .programs import admin as program

_SECONDS = 60
EBUSY, EEXIST, ENOENT, ESHUTDOWN = -16, -17, -2, -108
# Linux's EINTR, EAGAIN, EBUSY and ETIMEDOUT, whatever the controller runs on.
_PASSING_ERRORS = (-4, -11, -16, -110)
_READ_FROM_STDIN = "import json,sys;exec(json.loads(sys.stdin.buffer.readline().decode()))"


class Rejected(DaytwoError):
    """Ceph has answered a command with no."""


def mon(prefix: str, stdin: str = "", **arguments: Any) -> Json:
    return {"arguments": {"prefix": prefix, "format": "json", **arguments}, "input": stdin}


def mgr(prefix: str, stdin: str = "", **arguments: Any) -> Json:
    return {**mon(prefix, stdin, **arguments), "manager": True}


def tool(*arguments: str, harmless: Sequence[int] = ()) -> Json:
    return {"tool": arguments, "harmless": harmless, "arguments": {"prefix": " ".join(arguments[:3])}}


def flat_caps(caps: Mapping[str, str]) -> list[str]:
    return [word for pair in caps.items() for word in pair]


def refuse_unguarded(commands: Sequence[Json]) -> None:
    for name in filter(None, map(name_if_destructive, commands)):
        door.require_open(f"run '{name}'")


@dataclass(frozen=True)
class Reply:
    code: int
    output: str = field(repr=False)
    message: str
    read_at: float = field(default_factory=time.monotonic, compare=False, repr=False)

    def json(self) -> Any:
        return json.loads(self.output) if self.output and not self.code else None


@dataclass(frozen=True)
class Admin:
    """What it takes to reach one cluster."""

    identity: Identity
    monitors: str
    pods: Sequence[Json] = field(repr=False)

    def _send(self, client: Client, commands: Sequence[Json], stop_at_error: bool = False) -> list[Json]:
        refuse_unguarded(commands)
        request = {
            "monitors": self.monitors,
            "user": self.identity.user,
            "key": self.identity.admin_key,
            "commands": commands,
            "stop_at_error": stop_at_error,
            "seconds": _SECONDS,
        }
        stdin = f"{json.dumps(inspect.getsource(program))}\n{json.dumps(request)}\n"
        failure = "no monitor is in quorum"
        for pod in self.pods:
            try:
                return list(
                    json.loads(run_in_pod(client, pod, "mon", ("python3", "-c", _READ_FROM_STDIN), stdin, _SECONDS))
                )
            except ExecFailed as error:
                failure = str(error)
                if stop_at_error:  # a change may have gone through, so look again before repeating it
                    break
        raise NotNow(f"Ceph to answer ({failure})")

    def ask(self, client: Client, commands: Sequence[Json]) -> list[Reply]:
        """For commands that only read."""
        return [Reply(**reply) for reply in self._send(client, commands)] if commands else []

    def change(self, client: Client, commands: Sequence[Json]) -> list[Reply]:
        client.before_write()
        replies = [Reply(**reply) for reply in self._send(client, commands, stop_at_error=True)]
        if (last := replies[-1]).code:
            arguments = commands[len(replies) - 1]["arguments"]
            what = " ".join(
                str(arguments[key]) for key in ("prefix", "who", "name", "module", "pool") if key in arguments
            )
            # The monitors take a few seconds to notice that a key type has been allowed.
            if last.code in _PASSING_ERRORS or "insecure key type" in last.message:
                raise NotNow(f"Ceph to accept '{what}' ({last.message or 'no answer yet'})")
            raise Rejected(f"Ceph rejected '{what}': {last.message.strip().rpartition(chr(10))[2] or last.code}")
        return replies


@dataclass(frozen=True)
class Tell(Action):
    """Commands that change Ceph. Each must be safe to repeat."""

    admin: Admin
    commands: Sequence[Json] = field(repr=False)
    diff: tuple[Json, Json] | None = None

    def vet(self, context: Context, live: Live) -> None:
        refuse_unguarded(self.commands)

    def perform(self, context: Context) -> None:
        self.admin.change(context.client, self.commands)

    def sides(self) -> tuple[Json, Json] | None:
        return self.diff


@dataclass(frozen=True)
class IssueKey(Action):
    """Ceph keeps the key, so a run that dies before the Secret is stored gets the same one again."""

    admin: Admin
    entity: str
    caps: Mapping[str, str]
    secret: Json

    def vet(self, context: Context, live: Live) -> None:
        refuse_foreign(self.secret, context, live, adoptable=False)

    def perform(self, context: Context) -> None:
        (reply,) = self.admin.change(
            context.client, [mon("auth get-or-create-key", entity=self.entity, caps=flat_caps(self.caps))]
        )
        context.client.create({**self.secret, "data": encoded({"keyring": keyring(self.entity, reply.json()["key"])})})

    def sides(self) -> tuple[Json, Json]:
        return {}, self.secret
