"""The steps of a CephCluster, in the order of playbooks/tasks/ceph_steps.yml."""

from __future__ import annotations

from .cluster_wide.config import ConfigStep
from .cluster_wide.health import HealthStep
from .cluster_wide.monitoring import MonitoringStep
from .cluster_wide.toolbox import ToolboxStep
from .csi.step import CsiStep
from .lifecycle.recovery.old_disks import CarefulIdentityStep
from .mgr.dashboard import DashboardStep
from .mgr.step import ManagerStep
from .mon.step import MonitorStep
from .osd.step import OsdStep
from .services.filesystem.mds_step import MetadataServerStep
from .services.object_store.rgw_step import GatewayStep
from .upgrade.key_rotation import KeyRotation
from .upgrade.version import VersionStep

STEPS = (
    VersionStep(),
    CarefulIdentityStep(),
    MonitorStep(),
    ConfigStep(),
    CsiStep(),
    ManagerStep(),
    OsdStep(),
    MetadataServerStep(),
    GatewayStep(),
    KeyRotation(),
    MonitoringStep(),
    DashboardStep(),
    ToolboxStep(),
    HealthStep(),
)
