"""The folders of a recovery's pod, and the notes by which a later run knows what an earlier one has found."""

import contextlib
import fcntl
import json
from pathlib import Path
from typing import Any, Iterator

from ..block_devices import Json

# The node's dataDirHostPath, or a monitor's claim.
DATA = Path("/host")
# Room for copies. It goes with the pod.
WORK = Path("/work")
# In memory, because what is in here holds keys.
MEMORY = Path("/var/lib/ceph/osd")


@contextlib.contextmanager
def alone() -> Iterator[None]:
    """The program of a run that was killed may still be at work."""
    with open(str(MEMORY / "lock"), "wb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def note(subject: str, findings: Any) -> None:
    draft = MEMORY / "draft"
    draft.write_text(json.dumps(findings))
    draft.rename(MEMORY / (subject + ".json"))


def notes() -> Json:
    return {path.stem: json.loads(path.read_text()) for path in MEMORY.glob("*.json")}
