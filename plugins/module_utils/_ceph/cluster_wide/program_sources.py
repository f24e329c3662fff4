"""The ConfigMap that brings `_ceph/programs` into the pods."""

from __future__ import annotations

import inspect

from ..._core.objects import Json
from ..._kube.api_types import CONFIG_MAP
from ..._kube.ownership import owner_labels
from .. import names
from ..model.cluster import ExistingCluster
from ..programs import (
    block_devices,
    bluestore_labels,
    crash_post,
    daemon_probe,
    disk_commands,
    disk_encryption,
    disk_erasing,
    disk_lvm,
    disk_lvm_preparation,
    disk_preparation,
    disk_survey,
    disk_tools,
    disk_wipe,
    disks,
    manager_role,
    monitor_store,
    osd_activation,
    recovery_watcher,
)

_FOR_DAEMONS = (crash_post, daemon_probe, manager_role, monitor_store, recovery_watcher)
_FOR_DISKS = (disks, disk_commands, disk_survey, disk_preparation, disk_lvm_preparation, osd_activation, disk_wipe)
_SHARED = (block_devices, bluestore_labels, disk_encryption, disk_erasing, disk_lvm, disk_tools)
PROGRAMS = (*_FOR_DAEMONS, *_FOR_DISKS, *_SHARED)


def programs_config_map(cluster: ExistingCluster) -> Json:
    """Builds the ConfigMap. It is outside the pods' templates, so a new release of this collection restarts nothing."""
    sources = {}
    for program in PROGRAMS:
        module_name = program.__name__.split(".")[-1]
        sources[f"{module_name}.py"] = inspect.getsource(program)
    labels = owner_labels(cluster.ref, names.IDENTITY_PART)
    return CONFIG_MAP.build(cluster.ref.namespace, names.PROGRAMS, labels, data=sources)
