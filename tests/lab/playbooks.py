"""Running the collection's playbooks against the lab, as a user would."""

from __future__ import annotations

import contextlib
import json
import os
import re
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import audit, lifecycle
from .layout import CHECKOUT, SETTINGS
from .processes import descendants

# So that a test that is stuck fails soon.
_PATIENCE_SECONDS = 200
_VERBS = (
    "create|update|repair|restart|delete|adopt|store|forget|set|unset|enable|disable|format|purge|require|mute|unmute"
    "|retire|add|allow|start|stop|rotate|remove|drain|wipe|keep|approve|defragment|clear|replace|protect"
    "|destroy|expand|take in|give|write"
)
_ACTION = re.compile(rf"^(?:\w+ [\w/.-]+: )?(would )?((?:{_VERBS}) .*)$", re.MULTILINE)


def environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """The caller's own cluster settings must never reach a run that is meant for the lab."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("K8S_AUTH_", "KUBERNETES_"))}
    # Ansible on a user's machine keeps its bytecode.
    inherited.pop("PYTHONDONTWRITEBYTECODE", None)
    ours = {
        "PATH": f"{lifecycle.PATH}:{os.environ['PATH']}",
        "ANSIBLE_SHOW_CUSTOM_STATS": "true",
        "PYTHONUNBUFFERED": "1",
    }
    return {**inherited, **lifecycle.ENVIRONMENT, **ours, "no_proxy": "*", **(extra or {})}


def command(playbook: str | Path, *arguments: str, **variables: Any) -> list[str]:
    name = str(playbook) if isinstance(playbook, Path) else f"daytwo.operators.{playbook}"
    extra_vars = json.dumps({"wait_timeout": _PATIENCE_SECONDS, **variables}, default=str)
    return ["ansible-playbook", name, "-e", f"@{SETTINGS}/vars.yml", "-e", extra_vars, *arguments]


@dataclass
class Run:
    """A playbook that has been started."""

    process: subprocess.Popen[str]
    audit_mark: int
    started: float = field(default_factory=time.monotonic)
    # Each line, with the seconds since the start.
    lines: list[tuple[float, str]] = field(default_factory=list)
    seconds: float = 0.0
    requests: list[audit.Request] = field(default_factory=list)
    echo: bool = False
    # The run with --check that came before it, if any did.
    plan: Run | None = None

    def read_until(self, pattern: str | None = None) -> Run:
        for line in self.process.stdout or ():
            self.lines.append((time.monotonic() - self.started, line))
            if self.echo:
                print(line, end="", flush=True)
            if pattern and re.search(pattern, line):
                return self
        self.process.wait()
        self.seconds = time.monotonic() - self.started
        self.requests = [each for each in audit.requests_since(self.audit_mark) if not each.is_the_operators]
        if pattern:
            raise AssertionError(f"the run ended before it printed {pattern!r}:\n{self.output}")
        return self

    def finish(self) -> Run:
        return self.read_until(None)

    def kill(self, whole_tree: bool) -> list[int]:
        """Returns the workers, which live on unless `whole_tree`."""
        self.process.send_signal(signal.SIGSTOP)
        workers = descendants(self.process.pid)
        for pid in [self.process.pid, *(workers if whole_tree else [])]:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.process.wait()
        return workers

    @property
    def output(self) -> str:
        return "".join(line for _seconds, line in self.lines)

    def says(self, text: str) -> bool:
        """Whatever the spacing, since ansible-core 2.18 wraps warnings."""
        return "".join(text.split()) in "".join(self.output.split())

    @property
    def failed(self) -> bool:
        return self.process.returncode != 0

    @property
    def changed(self) -> int:
        return int(re.findall(r"ok=\d+ +changed=(\d+)", self.output)[-1])

    @property
    def actions(self) -> list[str]:
        """What it did, or in check mode would do."""
        return [action for _would, action in _ACTION.findall(self.output)]

    @property
    def stats(self) -> Any:
        return json.loads(re.findall(r"RUN: (\{.*\})", self.output)[-1])

    @property
    def message(self) -> str:
        """Why it failed."""
        return str(self.results_after("FAILED! => ")[-1]["msg"])

    def results_after(self, pattern: str) -> list[Any]:
        """The results of tasks, which from -vvv on take several lines each."""
        output = self.output
        starts = [found.end() for found in re.finditer(rf"{pattern}(?=\{{)", output, re.MULTILINE)]
        return [json.JSONDecoder().raw_decode(output, start)[0] for start in starts]

    @property
    def writes(self) -> list[audit.Request]:
        return [request for request in self.requests if request.is_write]


def start(arguments: Sequence[str], cwd: Path = CHECKOUT, env: Mapping[str, str] | None = None) -> Run:
    mark = audit.mark()
    process = subprocess.Popen(
        arguments,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        cwd=cwd,
        env=environment(env),
    )
    return Run(process, mark)


def play(playbook: str | Path, *arguments: str, **variables: Any) -> Run:
    return start(command(playbook, *arguments, **variables)).finish()
