"""The command line of disks.py.

Usage: disks.py survey [DEVICE...] | format ORDERS_AS_JSON [DEVICE...] | wipe METHOD SOURCE PASSES [DEVICE...]
       disks.py activate|activate-lvm ID UUID [LAST_KNOWN_DEVICE] | close UUID [LAST_KNOWN_DEVICE]

Loop, RAID, ZFS and device-mapper devices are looked at only if they are among the DEVICEs.
"""

import json
import os
import sys
from typing import Callable, Dict, Sequence

from .block_devices import Json, claimed_devices, holders, mapper_kind, sysfs_of
from .disk_preparation import prepare
from .disk_survey import survey
from .disk_tools import Failed, run
from .disk_wipe import read_receipts, wipe
from .osd_activation import activate, activate_lvm, close

# The variable without which nothing is formatted or wiped.
MAY_WRITE = "DAYTWO_MAY_WRITE"


def say(result: Json) -> None:
    sys.stdout.write(json.dumps(result) + "\n")


def say_findings(listed: Sequence[str], failures: Dict[str, str]) -> None:
    say({"disks": survey(listed), "failures": failures, "node": os.environ.get("NODE_NAME", "")})


def survey_command(*listed: str) -> None:
    say_findings(listed, {})


def format_command(orders: str, *listed: str) -> None:
    say_findings(listed, prepare(json.loads(orders), listed))


def wipe_command(method: str, source: str, passes: str, *listed: str) -> None:
    wipe(method, source, passes, listed)
    say({"wiped": read_receipts()})


def close_command(uuid: str, last_known: str = "") -> None:
    close(uuid, last_known)
    say({"closed": uuid})


COMMANDS: Dict[str, Callable[..., None]] = {
    "survey": survey_command,
    "format": format_command,
    "wipe": wipe_command,
    "activate": activate,
    "activate-lvm": activate_lvm,
    "close": close_command,
}


def fill_dev_mapper() -> None:
    """A pod on claims has a /dev of its own. lsblk and cryptsetup fail if the claims' names are missing from it."""
    folders = [sysfs_of(path) for path in claimed_devices().values()]
    if any(mapper_kind(folder) or holders(folder, "crypt") for folder in folders):
        run("dmsetup", "mknodes")


def main() -> None:
    verb, *arguments = sys.argv[1:]
    if verb not in COMMANDS:
        raise SystemExit("nothing is done: another release of the collection has started this Job. Run again")
    if verb in ("wipe", "format") and not os.environ.get(MAY_WRITE):
        raise SystemExit("nothing is written: this Job was started without leave to " + verb)
    try:
        fill_dev_mapper()
        COMMANDS[verb](*arguments)
    except Failed as failure:
        raise SystemExit(str(failure)) from None
