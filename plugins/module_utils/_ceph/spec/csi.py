"""The `csi` part of a CephCluster."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.spec import Finding, Section, option

# The keys for the drivers' pods in `placement`, `resources` and the other maps that go by component.
CONTROLLER = "csi-ctrlplugin"
NODE_PLUGIN = "csi-nodeplugin"
# In `resources` only: each container beside the plugin.
SIDECARS = "csi-sidecar"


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
