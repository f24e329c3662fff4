"""Installing the programs that the lab runs."""

from __future__ import annotations

import asyncio
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from .layout import CACHE, PROGRAMS, RECIPES
from .processes import SEARCH_PATH, run, say

# Each package, with a program or file that shows it is there under whatever name.
SYSTEM_PACKAGES = {
    "containerd": "containerd",
    "runc": "runc",
    "containernetworking-plugins": "/usr/lib/cni/bridge",
    "nftables": "nft",
    "iptables": "iptables",
    "conntrack": "conntrack",
    "iproute2": "ip",
    "e2fsprogs": "mkfs.ext4",
    "fdisk": "sfdisk",
    "openssl": "openssl",
    "mmdebstrap": "mmdebstrap",
    "tini": "tini-static",
}
ALWAYS_BY_NAME = ("busybox-static", "debian-archive-keyring")


def from_apt(packages: Mapping[str, str], by_name: Iterable[str] = ()) -> None:
    missing = [name for name, program in packages.items() if not shutil.which(program, path=SEARCH_PATH)]
    missing += [
        name for name in by_name if run("dpkg-query", "-Wf=${db:Status-Status}", name, check=False) != "installed"
    ]
    if missing:
        say(f"installing with apt: {' '.join(missing)}")
        run("apt-get", "update", check=False)  # one broken third-party source must not stop us
        run("apt-get", "install", "--yes", "--no-install-recommends", *missing)


def from_conda_forge(recipe: str, prefix: Path) -> Path:
    locked, installed = (RECIPES / f"{recipe}.lock").read_text(), prefix / "conda.lock"
    if not installed.exists() or installed.read_text() != locked:
        say(f"installing {recipe} from conda-forge into {prefix}")
        asyncio.run(_install(locked.splitlines(), prefix))
        installed.write_text(locked)
    return prefix


def install() -> None:
    from_apt(SYSTEM_PACKAGES, ALWAYS_BY_NAME)
    kubectl()
    helm()


def kubectl() -> Path:
    return from_conda_forge("kubernetes", PROGRAMS) / "bin/kubectl"


def helm() -> Path:
    return from_conda_forge("helm", CACHE / "helm") / "bin/helm"


def sops() -> Path:
    """With age-keygen beside it."""
    return from_conda_forge("sops", CACHE / "sops") / "bin/sops"


async def _install(specs: list[str], prefix: Path) -> None:
    import rattler

    gateway = rattler.Gateway(cache_dir=CACHE / "conda-index")
    records = await rattler.solve(
        ["conda-forge"], specs, gateway=gateway, virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, prefix, cache_dir=CACHE / "conda-packages", show_progress=False)
