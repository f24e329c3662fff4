"""An optional fifth node: a virtual machine, whose kernel has the device mapper, RBD and CephFS."""

from __future__ import annotations

import base64
import contextlib
import fcntl
import hashlib
import itertools
import json
import os
import shlex
import shutil
import signal
import socket
import string
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from . import guest_system, images, layout, network, nodes, processes, programs
from .layout import GUEST, HUB, RUN
from .processes import LabError, say, wait_until

NAME = GUEST.name
# Only pods that tolerate this land on the guest, which may be slow.
TAINT = {"key": "daytwo.io/lab-guest", "effect": "NoSchedule"}
TOLERATION = {**TAINT, "operator": "Exists"}

# The one folder that the guest can write to. It sees it as /lab.
_SHARED = GUEST.folder / "shared"
_DISK_LIST = GUEST.folder / "disks.json"
_PID_FILE = GUEST.folder / "qemu.pid"
_AGENT = GUEST.folder / "agent.sock"
_MONITOR = GUEST.folder / "monitor.sock"
_BOOT_SECONDS = 400


@dataclass(frozen=True)
class Disk:
    serial: str
    gibibytes: int = 8
    # With two, the guest's multipathd joins them as /dev/mapper/mpatha, and so on.
    paths: int = 1

    @property
    def world_wide_name(self) -> int:
        return 0x5000000000000000 + int(hashlib.sha256(self.serial.encode()).hexdigest()[:12], 16)

    @property
    def by_id(self) -> str:
        """The name that stays the same whatever the kernel calls the disk."""
        return f"/dev/disk/by-id/wwn-{self.world_wide_name:#x}"

    @property
    def file(self) -> Path:
        return GUEST.disk_file(self.serial)


def start(disks: Sequence[Disk] = ()) -> None:
    """Adds the guest to the running lab, with these blank disks."""
    programs.from_apt({"qemu-system-x86": "qemu-system-x86_64"})
    system = guest_system.built()
    say(f"starting {NAME}, a virtual machine")
    _write_settings()
    processes.run("cp", "--sparse=always", system / "root.img", GUEST.folder)
    network.add_tap(GUEST)
    power_on(disks)


def reboot_with_other_device_names() -> None:
    """A power cut, after which the kernel finds the disks in another order."""
    old_names = {disk: _kernel_names(disk) for disk in attached_disks()}
    order = min(itertools.permutations(old_names), key=lambda order: _names_that_stay(order, old_names))
    run("sync")
    power_off()
    power_on(order)


def _kernel_names(disk: Disk) -> set[str]:
    """One for each path to it."""
    rows = [line.split() for line in run("lsblk --scsi --noheadings --output=KNAME,WWN").splitlines()]
    return {name for name, *world_wide_name in rows if world_wide_name == [f"{disk.world_wide_name:#x}"]}


def _names_that_stay(order: Sequence[Disk], old_names: Mapping[Disk, set[str]]) -> int:
    paths = [disk for disk in order for _path in range(disk.paths)]
    return sum(f"sd{letter}" in old_names[disk] for letter, disk in zip(string.ascii_lowercase, paths, strict=False))


def power_on(disks: Sequence[Disk]) -> None:
    """The disks come one by one while it boots. The kernel would name by chance those that it finds at once."""
    _store_disks([])
    processes.start(NAME, HUB, *_qemu_command())
    wait_until(_agent_answers, f"{NAME} to boot", _BOOT_SECONDS)
    for disk in disks:
        plug_in(disk)
    boot_id = run("cat /proc/sys/kernel/random/boot_id").strip()
    wait_until(lambda: nodes.is_ready_since(GUEST, boot_id), f"{NAME} to be ready", _BOOT_SECONDS)


def power_off() -> None:
    pid = int(_PID_FILE.read_text())
    if pid in processes.processes_in(HUB):
        os.kill(pid, signal.SIGKILL)
    # It holds this lock until its last thread has ended, and the next one would not start before that.
    with _PID_FILE.open("a") as file:
        fcntl.lockf(file, fcntl.LOCK_EX)


def run(script: str, check: bool = True) -> str:
    """Runs a shell script as root in the guest, and returns its output."""
    request = {"path": "/bin/bash", "arg": ["-ec", script], "capture-output": True}
    pid = _ask(_AGENT, "guest-exec", request)["pid"]
    while not (status := _ask(_AGENT, "guest-exec-status", {"pid": pid}))["exited"]:
        time.sleep(0.2)
    output, errors = (base64.b64decode(status.get(stream, "")).decode() for stream in ("out-data", "err-data"))
    if check and status.get("exitcode") != 0:
        raise LabError(f"{script} failed on {NAME}:\n{errors[-3000:]}")
    return output


def attached_disks() -> list[Disk]:
    return [Disk(**fields) for fields in json.loads(_DISK_LIST.read_text())]


def pull_out(disk: Disk) -> None:
    """While the guest runs."""
    for _drive, device in _drives_and_devices(disk):
        _ask(_MONITOR, "device_del", {"id": device["id"]})
    _store_disks([other for other in attached_disks() if other != disk])
    wait_until(lambda: not run(f"ls {disk.by_id}", check=False), f"{disk.serial} to go")


def plug_in(disk: Disk) -> None:
    """While the guest runs. The disk is blank, unless it was in the guest before."""
    if not disk.file.exists():
        processes.run("truncate", f"--size={disk.gibibytes}G", disk.file)
    for drive, device in _drives_and_devices(disk):
        open_files = [node["node-name"] for node in _ask(_MONITOR, "query-named-block-nodes", {})]
        if drive["node-name"] not in open_files:
            _ask(_MONITOR, "blockdev-add", drive)
        _ask(_MONITOR, "device_add", device)
    _store_disks([*attached_disks(), disk])
    wait_until(lambda: len(_kernel_names(disk)) == disk.paths, f"{disk.serial} to appear")
    run("udevadm settle")


def _store_disks(disks: Sequence[Disk]) -> None:
    _DISK_LIST.write_text(json.dumps([asdict(disk) for disk in disks]))


def _write_settings() -> None:
    (_SHARED / "cni").mkdir(parents=True)
    images.give_store_to(_SHARED / "containerd")
    shutil.copy(layout.SOURCE / "guest-init.sh", _SHARED)
    shutil.copy(layout.SYSTEM_KUBECONFIG, _SHARED / "kubeconfig")
    shutil.copy(RUN / "ca.crt", _SHARED)
    settings = {
        "NAME": NAME,
        "ADDRESS": GUEST.address,
        "POD_NETWORK": layout.POD_NETWORK,
        "IMAGE_STORE": str(layout.IMAGE_STORE),
    }
    kubelet = {"authentication": {"x509": {"clientCAFile": "/lab/ca.crt"}}, "registerWithTaints": [TAINT]}
    files = {
        "settings": "".join(f"{name}={shlex.quote(value)}\n" for name, value in settings.items()),
        "network": "\n".join(network.setup_of(GUEST)),
        "cni/lab.conflist": json.dumps(nodes.pod_network_of(GUEST)),
        "kubelet.json": json.dumps(nodes.KUBELET | kubelet),
        "containerd.toml": nodes.CONTAINERD.format(folder="/var/lib/lab", pause=images.PAUSE),
    }
    for name, text in files.items():
        (_SHARED / name).write_text(text)


def _drives_and_devices(disk: Disk) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """For each path to the disk, what QEMU calls its file and what the guest sees."""
    pairs = []
    for path in range(disk.paths):
        name = f"{disk.serial}-{path}"
        drive = {
            "driver": "file",
            "node-name": f"drive-{name}",
            "filename": str(disk.file),
            "locking": "off",
            "discard": "unmap",
        }
        device = {
            "driver": "scsi-hd",
            "id": f"disk-{name}",
            "drive": drive["node-name"],
            "serial": disk.serial,
            "wwn": disk.world_wide_name,
        }
        pairs.append((drive, device))
    return pairs


def _qemu_command() -> list[str]:
    system = guest_system.built()
    kernel_options = "root=/dev/vda rw console=ttyS0 net.ifnames=0 quiet mitigations=off"
    shared_folders = {
        "lab": f"path={_SHARED}",
        "images": f"path={layout.IMAGE_STORE},readonly=on",
        "programs": f"path={layout.PROGRAMS},readonly=on",
    }
    command = [
        *("qemu-system-x86_64", "-nodefaults", "-display", "none", "-serial", "stdio", "-pidfile", str(_PID_FILE)),
        *("-machine", "q35", "-m", "6G", *_processor()),
        *("-kernel", f"{system}/kernel", "-initrd", f"{system}/initrd", "-append", kernel_options),
        *("-drive", f"file={GUEST.folder}/root.img,format=raw,if=virtio,cache=unsafe"),
        *("-netdev", f"tap,id=lab,ifname={NAME},script=no,downscript=no"),
        *("-device", f"virtio-net-pci,netdev=lab,mac={GUEST.hardware_address}"),
        *("-qmp", f"unix:{_MONITOR},server=on,wait=off"),
        *("-chardev", f"socket,id=agent,path={_AGENT},server=on,wait=off"),
        *("-device", "virtio-serial", "-device", "virtserialport,chardev=agent,name=org.qemu.guest_agent.0"),
        *("-device", "virtio-rng-pci", "-device", "virtio-scsi-pci"),
    ]
    for tag, folder in shared_folders.items():
        command += ["-virtfs", f"local,{folder},mount_tag={tag},security_model=passthrough"]
    return command


def _processor() -> list[str]:
    """KVM where the machine's processor helps it. Some machines have /dev/kvm without that, and it fails there."""
    flags = set(Path("/proc/cpuinfo").read_text().split())
    if Path("/dev/kvm").exists() and flags & {"vmx", "svm"}:
        return ["-accel", "kvm", "-cpu", "host", "-smp", "2"]
    # A newer model's vector instructions are slower to emulate than the plain ones.
    # With two emulated cores, one can run code that the other has just patched, and the kernel panics.
    return ["-accel", "tcg", "-cpu", "Westmere", "-smp", "1"]


def _agent_answers() -> bool:
    with contextlib.suppress(OSError):  # it has not started yet
        _ask(_AGENT, "guest-ping", {}, seconds=2)
        return True
    return False


def _ask(where: Path, command: str, arguments: dict[str, Any], seconds: float = 60) -> Any:
    """One request to QEMU's monitor or to its agent in the guest, which speak the same protocol."""
    request = {"execute": command, "arguments": arguments, "id": time.monotonic_ns()}
    greeting = [{"execute": "qmp_capabilities"}] if where == _MONITOR else []
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(seconds)
        connection.connect(str(where))
        connection.sendall("".join(f"{json.dumps(each)}\n" for each in [*greeting, request]).encode())
        with connection.makefile() as lines:
            # Events, and answers to requests that timed out, come on the same line.
            for reply in map(json.loads, lines):
                if reply.get("id") != request["id"]:
                    continue
                if "error" in reply:
                    raise LabError(f"{command} failed on {NAME}: {reply['error']['desc']}")
                return reply["return"]
    raise ConnectionError(f"{NAME} did not answer {command}")
