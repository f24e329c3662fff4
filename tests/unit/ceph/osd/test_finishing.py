"""What the OSDs' step does when nothing is left to wait for."""

from dataclasses import replace

import pytest

from plugins.module_utils._ceph.osd.disks import surveys
from plugins.module_utils._ceph.osd.disks.disk import Disk
from plugins.module_utils._ceph.osd.disks.surveys import Survey
from plugins.module_utils._ceph.osd.state import OsdState
from plugins.module_utils._ceph.osd.step import OsdStep
from plugins.module_utils._core.errors import Refusal
from tests.unit.ceph.world import (
    NEW,
    OLD,
    decide,
    edited,
    osds,
    reporting,
    running,
    targets,
    upgraded,
    with_objects,
    with_osd,
)

BLANK = Disk("/dev/sdb", ["/dev/sdb"], 10**10)


def plan_after(survey, cluster, node, **storage):
    cluster = edited(cluster, storage={"nodes": [{"name": node, "useAllDevices": True}], **storage})
    survey = replace(survey, task="now")
    cluster = with_objects(cluster, [surveys.config_map(cluster, node, survey)])
    return decide(OsdStep(), OsdState, cluster, stored={node: survey}, task="now")


def test_a_disk_that_ceph_volume_could_not_prepare_fails_the_run():
    with pytest.raises(Refusal, match="could not prepare /dev/sdb on n3:\nno luck"):
        plan_after(Survey((BLANK,), failures={"/dev/sdb": "no luck"}), running(), "n3")


def test_a_cluster_with_no_usable_disk_fails_and_says_why():
    with pytest.raises(Refusal, match="no disk could become an OSD\n/dev/sdb on n3 was skipped: it holds xfs"):
        plan_after(Survey((replace(BLANK, obstacle="holds xfs"),)), running(0), "n3")


def test_a_device_class_changes_only_where_the_spec_allows_it():
    survey = Survey((replace(BLANK, label={"uuid": "uuid-0", "fsid": "fsid", "finished": True}),))
    kept = plan_after(survey, running(), "n0", config={"deviceClass": "ssd"})
    assert (targets(kept.actions), kept.warnings[0][:25]) == ([], "osd.0 keeps the class hdd")
    changed = plan_after(survey, running(), "n0", config={"deviceClass": "ssd"}, allowDeviceClassUpdate=True)
    assert targets(changed.actions) == ["set the device class of osd.0"]
    afterwards = osds(with_osd(running(), 0, device_class="ssd"), inactive=1)
    assert targets(changed.later) == targets(afterwards.later)[:1] == ["restart osd-0"]


def test_the_new_release_is_required_only_when_every_osd_reports_it():
    assert targets(osds(upgraded()).actions) == ["require the release squid of all OSDs"]
    mixed = reporting(upgraded(), versions={**upgraded().report.versions, "osd": {OLD: 1, NEW: 5}})
    assert (targets(osds(mixed).actions), osds(mixed).waiting_for) == ([], "every osd to report Ceph 19.2.3")
