"""Running the user's own helm, kubectl and sops."""

from __future__ import annotations

import contextlib
import os
import shutil
import signal
import subprocess
from collections.abc import Sequence

from .errors import InvalidInput
from .secrets.redaction import masked_text

PATIENCE_SECONDS = 120
_MAX_REASON_LENGTH = 1500


class ToolFailed(InvalidInput):
    """A tool ended with an error. The message is its own reason, and the caller adds what was being done."""


def require(tool: str, purpose: str) -> None:
    if not shutil.which(tool):
        raise InvalidInput(f"{purpose} needs {tool}, which is not on the PATH; install it where Ansible runs")


def run_tool(command: Sequence[str], stdin: bytes = b"") -> bytes:
    """Runs a tool and returns its output. Secrets go in through `stdin`, since any user can read a command line."""
    pipe = subprocess.PIPE
    # In a session of its own it cannot ask at the terminal, and what it starts, such as git, ends with it.
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True) as process:
        try:
            output, complaints = process.communicate(stdin, timeout=PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            raise ToolFailed(f"{command[0]} did not finish in {PATIENCE_SECONDS} s") from None
        finally:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
    if process.returncode:
        raise ToolFailed(_reason(complaints.decode(errors="replace")))
    return output


def _reason(complaints: str) -> str:
    """Picks the reason out of what a tool wrote to stderr, as one line with its secrets hidden."""
    # Notices come before the word "Error", where there is one.
    _notices, error_mark, after_the_mark = f"\n{complaints}".partition("\nError: ")
    reason = after_the_mark if error_mark else complaints
    reason = reason.partition("\nUse --debug")[0]
    one_line = " ".join(masked_text(reason).split())
    return one_line[:_MAX_REASON_LENGTH]
