"""Disks with logical volumes, made up for the pure planners."""

from dataclasses import replace

from plugins.module_utils._ceph.osd.disks import program_calls
from plugins.module_utils._ceph.osd.disks.disk import Disk, Part
from plugins.module_utils._ceph.osd.disks.surveys import Survey
from plugins.module_utils._ceph.osd.state import OsdState
from plugins.module_utils._ceph.osd.step import OsdStep
from tests.unit.ceph.world import decide, edited, running

GIB = 2**30


def blank(name, gibibytes=100):
    return Disk(f"/dev/{name}", [f"/dev/{name}"], gibibytes * GIB)


def volume(osd_id, role="block", gibibytes=50):
    uuid = f"uuid-{osd_id}"
    return Part(uuid, "fsid", True, gibibytes * GIB, role, volume=f"ceph-a/osd-{role}-{uuid}")


def with_volumes(disk, *volumes):
    """As a disk that is all ours."""
    group = {"bytes": disk.bytes, "free_bytes": disk.bytes - sum(each.bytes for each in volumes)}
    return replace(disk, volumes=volumes, group=group, obstacle="holds an OSD's logical volume")


def planned(disks, selection, cluster=None, node="n3", **storage):
    """The plan of the OSDs' step, when a node has these disks."""
    cluster = edited(cluster or running(), storage={"nodes": [{"name": node, **selection}], **storage})
    return decide(OsdStep(), OsdState, cluster, fresh={node: Survey(tuple(disks))})


def orders_in(plan):
    jobs = [action.means.wanted for action in plan.actions if action.verb in ("format", "wipe")]
    return [order for job in jobs for order in program_calls.orders_of(job)]
