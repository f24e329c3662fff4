"""Running the image's tools: lvm, cryptsetup and ceph-volume."""

import configparser
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Dict

# ceph-volume prints the commands that it runs, and some have a key of Ceph among their arguments.
CEPH_KEY = re.compile(r"\bA[A-Za-z0-9+/]{37,}={1,2}|(?<=--add-key )\S+|(?<=lockbox_secret=)[^\s,\"]+")


class Failed(Exception):
    """Says why, in words that are fit for the user."""


def last_lines(output: bytes) -> str:
    lines = output.decode(errors="replace").strip().splitlines()[-12:]
    return CEPH_KEY.sub("(hidden)", "\n".join(lines))


def cause_of_failure(status: int, output: bytes) -> str:
    return last_lines(output) or ("killed" if status < 0 else "exit status {}, with no message".format(status))


def tools_environment() -> Dict[str, str]:
    # The node's udev cannot signal into a pod, so the tools must make their device files themselves.
    return {**os.environ, "DM_DISABLE_UDEV": "1", "LVM_SUPPRESS_FD_WARNINGS": "1"}


def run(*command: str) -> str:
    """What the command prints."""
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=tools_environment(),
            check=False,
        )
    except FileNotFoundError:
        raise Failed("the image has no program " + command[0]) from None
    if done.returncode:
        raise Failed("{} failed: {}".format(" ".join(command[:2]), cause_of_failure(done.returncode, done.stderr)))
    return done.stdout.decode(errors="replace")


def run_ceph_volume(*arguments: str, lvm_settings: str) -> None:
    """It sees only the disks that `lvm_settings` lets it see."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "lvm.conf").write_text(lvm_settings)
        done = subprocess.run(
            ["ceph-volume", *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**tools_environment(), "LVM_SYSTEM_DIR": folder},
            check=False,
        )
    if done.returncode:
        # What follows is about the rollback, which `restrain_ceph_volume` has stopped.
        output = done.stdout.partition(b"--> Was unable to complete a new OSD")[0]
        raise Failed(cause_of_failure(done.returncode, output))


def write_configuration(options: Dict[str, str]) -> None:
    settings = configparser.ConfigParser(strict=False, interpolation=None)
    override = Path("/etc/ceph/ceph.conf")
    if override.exists():
        settings.read_string("\n".join(line.strip() for line in override.read_text(encoding="utf-8").splitlines()))
    settings.read_dict({"global": {"fsid": os.environ["ROOK_FSID"], "mon_host": os.environ["ROOK_CEPH_MON_HOST"]}})
    settings.read_dict({"osd": options})
    with open("/tmp/ceph.conf", "w", encoding="utf-8") as file:
        settings.write(file)
    # Which disks to use is decided before ceph-volume is asked.
    os.environ.update(CEPH_CONF=file.name, CEPH_VOLUME_ALLOW_LOOP_DEVICES="true", CEPH_VOLUME_SKIP_RESTORECON="1")


def restrain_ceph_volume() -> None:
    """Puts two commands in front of the real ones, so that ceph-volume writes only to the disks that it is given.

    It would run `nvme format`, which on some drives erases every namespace. And after a failure it would purge the new
    id, and then zap every device that has this id, of whichever cluster. It zaps nothing if the purge fails.
    """
    real_ceph = shlex.quote(shutil.which("ceph") or "/usr/bin/ceph")
    scripts = {
        "nvme": "exit 1",
        "ceph": 'case " $* " in *" purge-new "*) exit 1;; esac\nexec {} "$@"'.format(real_ceph),
    }
    folder = tempfile.mkdtemp()
    for name, script in scripts.items():
        Path(folder, name).write_text("#!/bin/sh\n{}\n".format(script))
        Path(folder, name).chmod(0o755)
    os.environ["PATH"] = folder + os.pathsep + os.environ["PATH"]
