"""The `cleanupPolicy` part of a CephCluster."""

from __future__ import annotations

from typing import Any, Literal

from ..._core.spec import Section, ignored, option, retired


class Sanitize(Section):
    method: Literal["quick", "complete"] = option("Only what marks a disk as an OSD, or every byte.", default="quick")
    data_source: Literal["zero", "random"] = "zero"
    iteration: int = option(default=1, ge=1)


class CleanupPolicy(Section):
    confirmation: Literal["", "yes-really-destroy-data"] = option("`delete` wipes disks, folders and keys.", default="")
    sanitize_disks: Sanitize = option(default=Sanitize)
    wipe_devices_from_other_clusters: bool = option(
        "A selected disk with another cluster's OSD is wiped and used, once `confirm_wipe` names it.", default=False
    )
    delete_data_dir_on_hosts: Any = retired("Rook 1.3", "write confirmation")
    allow_uninstall_with_volumes: Any = ignored("deleting a cluster that has pools takes confirm_delete")
