"""Keeps a file in place for as long as every placement group has all its copies.

Usage: recovery_watcher.py USER KEYRING FILE
"""

import json
import logging
import os
import signal
import sys
import time
from pathlib import Path
from typing import Any, Dict

POLL_SECONDS = 2
# Data that is only misplaced has all its copies, so the balancer's work holds up no drain.
SHORT_OF_COPIES = {"degraded", "undersized", "recovering", "recovery_wait", "stale"}


def obstacle(status: Dict[str, Any]) -> str:
    if not status["mgrmap"]["available"]:
        return "no manager reports on the placement groups"
    for each in status["pgmap"].get("pgs_by_state", []):
        states = set(each["state_name"].split("+"))
        if "active" not in states or states & SHORT_OF_COPIES:
            return "placement groups are {}".format(each["state_name"])
    return ""


def main() -> None:
    import rados

    signal.signal(signal.SIGTERM, lambda *_details: os._exit(0))
    user, keyring, file = sys.argv[1:]
    settings = {"mon_host": os.environ["ROOK_CEPH_MON_HOST"], "keyring": keyring, "rados_mon_op_timeout": "10"}
    cluster = rados.Rados(name=user, conf=settings)
    cluster.connect()
    sign, said = Path(file), None
    while True:
        code, output, message = cluster.mon_command(json.dumps({"prefix": "status", "format": "json"}), b"")
        found = "Ceph does not answer: {}".format(message or code) if code else obstacle(json.loads(output.decode()))
        if not found:
            sign.touch()
        elif sign.exists():
            sign.unlink()
        if found != said:
            logging.warning("no OSD may be evicted: " + found if found else "one OSD may be evicted")
            said = found
        time.sleep(POLL_SECONDS)


if __name__ == "__main__":
    main()
