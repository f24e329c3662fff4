"""The guest's operating system: Debian with its own kernel, built once and kept in the cache."""

from __future__ import annotations

import hashlib
import shutil
from pathlib import Path

from . import images
from .layout import CACHE
from .processes import run, say

PACKAGES = (
    *("linux-image-amd64", "systemd-sysv", "udev", "kmod", "qemu-guest-agent"),
    *("lvm2", "cryptsetup-bin", "multipath-tools", "e2fsprogs", "fdisk", "procps"),
    *("containerd", "runc", "containernetworking-plugins", "nftables", "iptables", "conntrack", "iproute2"),
)
NODE_SERVICE = """[Unit]
After=local-fs.target
[Service]
ExecStart=/bin/bash /lab/guest-init.sh
Delegate=yes
[Install]
WantedBy=multi-user.target
"""
FILES = {
    "etc/systemd/system/lab-node.service": NODE_SERVICE,
    "etc/fstab": "/dev/vda / ext4 defaults 0 0\nlab /lab 9p trans=virtio 0 0\n",
    "etc/multipath.conf": "defaults {\n  find_multipaths on\n  user_friendly_names yes\n}\n",
    "etc/resolv.conf": "",
}
_ROOT_DISK_SIZE = "12G"


def built() -> Path:
    """The folder with `kernel`, `initrd` and `root.img`. Its name changes with this file."""
    folder = CACHE / "guest" / hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:16]
    if not folder.exists():
        say("building the guest's system, which takes minutes")
        shutil.rmtree(folder.parent, ignore_errors=True)
        unfinished = folder.with_suffix(".unfinished")
        unfinished.mkdir(parents=True)
        _build(unfinished)
        unfinished.rename(folder)
    return folder


def _build(folder: Path) -> None:
    root = folder / "root"
    images.debian(root, "trixie", ",".join(PACKAGES))
    (root / "lab").mkdir()
    for name, text in FILES.items():
        (root / name).write_text(text)
    run("chroot", root, "systemctl", "enable", "lab-node")
    # The lab starts containerd itself, once the images are there.
    run("chroot", root, "systemctl", "mask", "containerd")
    shutil.copy(next(root.glob("boot/vmlinuz-*")), folder / "kernel")
    shutil.copy(next(root.glob("boot/initrd.img-*")), folder / "initrd")
    run("mkfs.ext4", "-q", "-d", root, folder / "root.img", _ROOT_DISK_SIZE)
    shutil.rmtree(root)
