"""The `csi` part of a CephCluster."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.spec import Finding, Section, option

# The keys for the drivers' pods in `placement`, `resources` and the other maps that go by component.
CONTROLLER = "csi-ctrlplugin"
NODE_PLUGIN = "csi-nodeplugin"
# In `resources` only: each container beside the plugin.
SIDECARS = "csi-sidecar"


def split_options(text: str) -> list[str]:
    return [option.strip() for option in text.split(",") if option.strip()]


def kernel_mode_in(mount_options: str) -> str:
    """Their `ms_mode`, if it is one of the newer protocol. Otherwise it is empty."""
    modes = [each.removeprefix("ms_mode=") for each in split_options(mount_options) if each.startswith("ms_mode=")]
    return next((mode for mode in modes if mode != "legacy"), "")


class ReadAffinity(Section):
    enabled: bool = option("Clients read from the nearest OSD. It needs kernel 5.8.", default=False)
    crush_location_labels: tuple[str, ...] = option("Default: the host name and the topology labels.", default=())


class CephFsMounts(Section):
    kernel_mount_options: str = option("Separated by commas. `ms_mode` is added where Ceph needs it.", default="")
    fuse_mount_options: str = option("Separated by commas.", default="")


class Csi(Section):
    skip_user_creation: bool = option("Make no Ceph users and Secrets for the drivers.", default=False)
    skip_drivers: bool = option("Deploy no driver. This field is not Rook's.", default=False)
    kubelet_dir_path: str = option(
        "The kubelet's folder, if it is not the distribution's usual one. This field is not Rook's.",
        default="",
        pattern=r"^(/\S+)?$",
    )
    read_affinity: ReadAffinity = option(default=ReadAffinity)
    cephfs: CephFsMounts = option(default=CephFsMounts)

    once_ignored = ("cephfs",)

    def findings(self) -> Iterator[Finding]:
        if ".." in self.kubelet_dir_path.split("/"):
            yield Finding(("kubeletDirPath",), "must not contain '..'")
