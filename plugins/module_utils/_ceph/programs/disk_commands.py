"""The command line of disks.py.

Usage: disks.py survey [DEVICE...] | prepare ORDERS_AS_JSON [DEVICE...] | wipe METHOD SOURCE PASSES [DEVICE...]
       disks.py activate ID UUID [LAST_KNOWN_DEVICE]

Loop, RAID, ZFS and device-mapper devices are looked at only if they are among the DEVICEs.
"""

import json
import os
import sys

from .disk_preparation import prepare
from .disk_survey import survey
from .disk_wipe import read_receipts, wipe
from .osd_activation import activate

# The variable without which nothing is formatted or wiped.
MAY_WRITE = "DAYTWO_MAY_WRITE"


def main() -> None:
    verb, *arguments = sys.argv[1:]
    if verb == "activate":
        activate(*arguments)
        return
    if verb in ("wipe", "prepare") and not os.environ.get(MAY_WRITE):
        raise SystemExit("nothing is written: this Job was started without leave to " + verb)
    if verb == "wipe":
        method, source, passes, *listed = arguments
        wipe(method, source, passes, listed)
        sys.stdout.write(json.dumps({"wiped": read_receipts()}) + "\n")
        return
    listed, failures = arguments, {}
    if verb == "prepare":
        orders, *listed = arguments
        failures = prepare(json.loads(orders))
    findings = {"disks": survey(listed), "failures": failures, "node": os.environ.get("NODE_NAME", "")}
    sys.stdout.write(json.dumps(findings) + "\n")
